"""Keywords from the table that also makes the elements' properties and the command's flags."""

import difflib
import os
import textwrap
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from rpca import _native


class Option(NamedTuple):
    name: str
    help: str
    allowed: str
    adjustable: bool


OPTIONS = {row[0].replace("-", "_"): Option(*row) for row in _native.options()}


def all_but(*keywords: str) -> list[str]:
    return [keyword for keyword in OPTIONS if keyword not in keywords]


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    for keyword in given:
        if keyword not in known:
            close = difflib.get_close_matches(keyword, known, n=1)
            advice = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"there is no option '{keyword}' here; {advice}")


def to_text(value: object) -> str:
    """`value` as the command line would have it."""
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return "; ".join(f"{_name(name)}: {_rows(points, ' ')}" for name, points in value.items())
    if isinstance(value, list | tuple | np.ndarray) and np.ndim(value) > 0:
        return _rows(value, ";")
    return str(value)


def _rows(rows: Any, between: str) -> str:
    if not len(rows):
        return ""
    return between.join(",".join(map(str, row)) for row in np.atleast_2d(rows))


def _name(name: object) -> str:
    if set(str(name)) & set(":;\r\n"):
        raise ValueError(f"the name {name!r} may hold no colon, semicolon or line break")
    return str(name)


def make_settings(options: Mapping[str, object], known: Collection[str]) -> _native.Settings:
    """An option that is None keeps its default."""
    check_keywords(options, known)
    settings = _native.Settings()
    for keyword, value in options.items():
        if value is None:
            continue
        if keyword in ("empty_scene", "zones_picture") and isinstance(value, np.ndarray):
            raise ValueError(f"{keyword} takes the name of a picture file, not an array")
        settings.set(OPTIONS[keyword].name, os.fsencode(to_text(value)))
    return settings


def values_of(settings: _native.Settings, keywords: Iterable[str]) -> dict[str, object]:
    return {keyword: settings.get(OPTIONS[keyword].name) for keyword in keywords}


def describe(keyword: str, default: object, allowed: str, text: str) -> str:
    """One entry of a docstring."""
    heading = f"    {keyword}={default!r}" + (f" ({allowed})" if allowed else "")
    return "\n".join(
        [heading, *textwrap.wrap(text, 92, initial_indent=8 * " ", subsequent_indent=8 * " ")]
    )


def add_to_docstring(documented: object, entries: Iterable[str]) -> None:
    text = (documented.__doc__ or "").rstrip()
    documented.__doc__ = f"{text}\n\n    Options\n    -------\n" + "\n".join(entries)


def document(documented: object, keywords: Iterable[str]) -> None:
    """Lists the options at the end of a docstring."""
    defaults = values_of(_native.Settings(), keywords)
    add_to_docstring(
        documented,
        (describe(k, value, OPTIONS[k].allowed, OPTIONS[k].help) for k, value in defaults.items()),
    )
