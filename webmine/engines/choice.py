"""Which engine answers a search."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from webmine.engines.apis import Brave, Mwmbl, Searxng, Serper, Wikipedia
from webmine.engines.base import Engine
from webmine.engines.opensearch import OpenSearch, is_opensearch_address
from webmine.engines.result_pages import DuckDuckGo, Google
from webmine.errors import InputError

Setting = Callable[[str], str | None]

ENGINES: dict[str, type[Engine]] = {
    engine.name: engine
    for engine in (Searxng, Mwmbl, Wikipedia, Brave, Serper, OpenSearch, DuckDuckGo, Google)
}


def choose_engines(name: str | None, engine_url: str | None, setting: Setting) -> list[Engine]:
    """The engines to try, in order: the named one, else the configured one, else Mwmbl and Wikipedia."""
    chosen = _normal(name) or _configured_name(engine_url, setting)
    if not chosen:
        return [_build(engine, None, setting) for engine in (Mwmbl, Wikipedia)]
    packaged = _packaged_engines()
    if chosen not in ENGINES and chosen not in packaged:
        names = ", ".join([*ENGINES, *packaged])
        raise InputError(f"There is no engine {chosen!r}. Choose one of {names} or local.")
    return [_build(ENGINES.get(chosen) or packaged[chosen].load(), engine_url, setting)]


@cache  # it reads the metadata of every installed package
def _packaged_engines() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group="webmine.engines")}


def _normal(name: str | None) -> str:
    return (name or "").strip().lower()


def _configured_name(engine_url: str | None, setting: Setting) -> str | None:
    if engine_url and is_opensearch_address(engine_url):
        return OpenSearch.name
    if name := _normal(setting("WEBMINE_ENGINE")):
        return name
    if address := engine_url or setting("WEBMINE_ENGINE_URL"):
        return OpenSearch.name if is_opensearch_address(address) else Searxng.name
    if setting("WEBMINE_SEARXNG_URL"):
        return Searxng.name
    return next((engine.name for engine in (Brave, Serper) if setting(engine.key_setting)), None)


def _build(engine: type[Engine], engine_url: str | None, setting: Setting) -> Engine:
    # The configured address is the configured engine's: another engine's key must not go there.
    if not engine_url and engine.name == _configured_name(None, setting):
        engine_url = setting("WEBMINE_ENGINE_URL")
    address = engine_url or setting(f"WEBMINE_{engine.name.upper()}_URL")
    return engine(address, setting(engine.key_setting) if engine.key_setting else None)
