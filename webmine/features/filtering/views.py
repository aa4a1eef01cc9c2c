"""A stored page as a profile shows it, beside the form that edits the profile."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from flask import Blueprint, Response, make_response, render_template, request
from flask.typing import ResponseReturnValue

from webmine.errors import InputError
from webmine.features.explore import forms_of, sandboxed, stored_page, way_back
from webmine.features.filtering.stored import filter_stored
from webmine.pages.filter.profile import DEFAULT_PLACEHOLDER, Profile, split_terms
from webmine.store.prepared import digest_of
from webmine.store.profiles import delete_profile, list_profiles, load_profile, save_profile, saved_profiles
from webmine.toolkit.screens import collection, done, store, whole_number

views = Blueprint("filtered", __name__)
_BLANK_FORM = {"threshold": 0, "placeholder": DEFAULT_PLACEHOLDER}
_IN_USE = "webmine-profile"  # a cookie


@views.get("/page/filtered")
def page() -> ResponseReturnValue:
    """Without a `profile`, the one that this browser used last; with an empty one, a blank form."""
    saved, in_use = list_profiles(store()), request.cookies.get(_IN_USE)
    name = request.args.get("profile", in_use if in_use in saved else next(iter(saved), ""))
    if not name:
        return _render(_BLANK_FORM)
    try:
        profile = load_profile(store(), name)
    except InputError as error:
        return _render(_BLANK_FORM, problem=error.message)
    tracks = {"like": ", ".join(profile.like), "unlike": ", ".join(profile.unlike)}
    form = asdict(profile) | tracks | {"name": name, "seen": _stamp(name)}
    response = make_response(_render(form, profile))
    response.set_cookie(_IN_USE, name, timedelta(days=365), httponly=True, samesite="Strict")
    return response


@views.post("/page/filtered")
def save() -> ResponseReturnValue:
    form, row = request.form, stored_page()
    name = form["name"].strip()
    try:
        profile = Profile(
            like=split_terms([form["like"]]),
            unlike=split_terms([form["unlike"]]),
            threshold=whole_number("threshold", "The threshold"),
            strict="strict" in form,
            hide_links="hide_links" in form,
            placeholder=form["placeholder"].strip() or DEFAULT_PLACEHOLDER,
        )
        _refuse_overwriting(name, form.get("seen", ""))
        save_profile(store(), name, profile)
    except InputError as error:  # what was typed stays in the form
        return _render(form, problem=error.message), 400
    return done(f"Saved the profile {name!r}.", ".page", id=row.id, profile=name, back=way_back())


@views.post("/page/filtered/delete")
def delete() -> ResponseReturnValue:
    row, name = stored_page(), request.form["profile"]
    delete_profile(store(), name)
    return done(f"Deleted the profile {name!r}.", ".page", id=row.id, back=way_back())


@views.get("/page/filtered/frame")
def frame() -> Response:
    row, profile = stored_page(), load_profile(store(), request.args["profile"])
    return sandboxed(filter_stored(collection(), row.url, profile).html)


def _render(form: Mapping[str, Any], profile: Profile | None = None, problem: str | None = None) -> str:
    row, verdicts = stored_page(), None
    if profile:
        try:
            verdicts = filter_stored(collection(), row.url, profile).verdicts
        except InputError as error:
            problem = error.message
    return render_template(
        "filtering/filtered.html",
        page=row,
        forms=forms_of(row),
        title=profile.safe_title(row.title) if profile else row.title,
        profiles=list_profiles(store()),
        form=form,
        verdicts=verdicts,
        problem=problem,
    )


def _stamp(name: str) -> str:
    """Return a mark that changes whenever the profile does."""
    return digest_of(f"{name}\n{saved_profiles(store()).get(name)}")


def _refuse_overwriting(name: str, seen: str) -> None:
    """Raise if saving under the name would replace a profile, unless its stamp is the one `seen`."""
    saved = list_profiles(store())
    alike = [name] if name in saved else [other for other in saved if other.casefold() == name.casefold()]
    if alike and (alike[0] != name or _stamp(name) != seen):
        raise InputError(
            f"There is already a profile {alike[0]!r}, and this form was not showing it as it is now. "
            "Choose another name, or open that profile to change it."
        )
