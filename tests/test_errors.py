import pickle
import re
from pathlib import Path

from webmine import errors
from webmine.errors import Hint, InputError, Message, WebmineError, in_app
from webmine.store.runs import Status, list_runs, start_run, update_run

HINT = Hint("Run `webmine cluster`.", "Sort the pages under Categories.")


def test_each_shell_words_its_own_hint():
    error = pickle.loads(pickle.dumps(InputError("No category '--x'.", HINT)))
    for said in (error, error.message, WebmineError(error.message)):
        assert (said.cause, said.hint) == ("No category '--x'.", HINT)
        assert str(said) == "No category '--x'. Run `webmine cluster`."
        assert in_app(said) == "No category '--x'. Sort the pages under Categories."
    assert in_app(Message("Made it.", Hint("Add --taxonomy a."))) == "Made it."
    assert in_app(Message("It failed.", "Try later.")) == "It failed. Try later."
    assert in_app("Removed “pip install --user”.") == "Removed “pip install --user”."


def test_a_run_keeps_the_hints_of_its_failure_and_warnings(any_store):
    failure, warnings = Message("It failed.", HINT), ["Plain.", Message("Slow.", Hint("Raise a setting."))]
    with any_store.write() as connection:
        run_id = start_run(connection, "site", "c", {}, None)
        update_run(connection, run_id, Status.FAILED, error=failure, warnings=warnings)
        [run] = list_runs(connection)
    assert (run["error"], run["error"].hint, run["warnings"]) == (failure, HINT, warnings)
    assert list(map(in_app, run["warnings"])) == ["Plain.", "Slow."]


def test_the_app_shows_a_fetchs_detail_without_settings_and_commands():
    """The details are found in the source, so that a reworded one cannot slip through."""
    folders = [Path(errors.__file__).parent / name for name in ("crawling", "pages")]
    source = "\n".join(path.read_text() for folder in folders for path in folder.rglob("*.py"))
    details = re.findall(r'(?:Outcome\.\w+, |unread\(|_refusal\(|detail = )f?"(.+)"', source)
    terminal = re.compile("[A-Z]_[A-Z]|`webmine").search
    assert len(list(filter(terminal, details))) > 10
    assert not list(filter(terminal, (in_app(re.sub("{.*?}", "", one)) for one in details)))
