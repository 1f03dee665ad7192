"""Every argument of every action, read for its plain meaning. All four front ends share these rules."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .errors import InputError
from .text.dates import moment_of
from .text.display import shortened

_MAX_INTEGER = 2**61  # an offset plus a limit still fits SQLite
_MAX_LABEL = 500
_MAX_ITEMS = 200
_BLANK: tuple[object, ...] = ("", "null", "None", [])
_MEANT: dict[str, tuple[object, ...]] = {"tags": ("", []), "query": ("null", "None")}


class Unreadable(Exception):  # noqa: N818 - its text says what to send
    pass


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise Unreadable("text")
    return str(value)


def stored_text(value: object, longest: int | None = None) -> str:
    stripped = text(value).strip()
    if longest and len(stripped) > longest:
        raise Unreadable(f"at most {longest} characters")
    if "\0" in stripped or stripped.encode(errors="replace").count(b"?") != stripped.count("?"):
        raise Unreadable("text without NUL characters or broken Unicode")
    return stripped


def label(value: object) -> str:
    return stored_text(value, _MAX_LABEL)


def number(value: object) -> float:
    try:
        read = float(text(value))
    except (Unreadable, ValueError):
        raise Unreadable("a number") from None
    if not math.isfinite(read):
        raise Unreadable("a finite number")
    return read


def whole(value: object, least: int = 0) -> int:
    wanted = "a whole number" if least < 0 else f"a whole number, {least} or more"
    try:
        read = int(value) if isinstance(value, str) and value.isdecimal() else value
        read = read if type(read) is int else number(read)
    except (Unreadable, ValueError):
        raise Unreadable(wanted) from None
    if read != int(read) or not least <= read <= _MAX_INTEGER:
        raise Unreadable(wanted)
    return int(read)


def positive(value: object) -> int:
    return whole(value, 1)


def identifier(value: object) -> int:
    if isinstance(value, str) and ":" in value:
        raise Unreadable(
            "the id of a fact in this store. Notes and other stores are only read, never changed"
        )
    # The shell lets a fact have any id, zero and below too.
    return whole(value.strip().removeprefix("#") if isinstance(value, str) else value, -_MAX_INTEGER)


def fraction(value: object) -> float:
    if not 0 <= (read := number(value)) <= 1:
        raise Unreadable("a number from 0 to 1")
    return read


def flag(value: object) -> bool:
    spelled = str(value).strip().lower()
    if spelled not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise Unreadable("true or false")
    return spelled in ("true", "yes", "on", "1")


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (spelled := str(value).strip().lower()) not in choices:
            raise Unreadable(" or ".join(choices))
        return spelled

    return read


def items(value: object) -> list[Any]:
    """A list, a list sent as a JSON string, or comma-separated text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = [item.strip(" '\"") for item in str(value).strip(" []").split(",")]
    listed = list(value) if isinstance(value, (list, tuple)) else text(value).split(",")
    if len(listed) > _MAX_ITEMS:
        raise Unreadable(f"at most {_MAX_ITEMS} items")
    return [item for item in listed if item is not None and str(item).strip()]


def labels(value: object) -> list[str]:
    return [label(item) for item in items(value)]


def _tags(value: object) -> str:
    return label(",".join(dict.fromkeys(labels(value))))


def _entities(value: object) -> list[str]:
    if not 1 <= len(listed := labels(value)) <= 10:
        raise Unreadable("a list of 1 to 10 names")
    return listed


def _ids(value: object) -> list[int]:
    return [identifier(item) for item in items(value)]


def _pair(value: object) -> list[int]:
    if len(set(listed := _ids(value))) != 2 or len(listed) != 2:
        raise Unreadable("the two fact ids of one pair")
    return listed


def _date(value: object) -> str:
    if not moment_of(spelled := label(value)):
        raise Unreadable("a date such as 2027-03-31")
    return spelled


class Argument(NamedTuple):
    read: Callable[[object], Any]
    kind: str  # a JSON Schema type; "strings" and "integers" are arrays
    help: str


ARGUMENTS = {
    "content": Argument(stored_text, "string", "One self-contained statement that names its subject"),
    "tags": Argument(_tags, "string", "A few words that a later question might use, comma-separated"),
    "category": Argument(label, "string", "user_pref, project, tool or general"),
    "replaces": Argument(identifier, "integer", "Id of the fact that this one makes outdated"),
    "query": Argument(text, "string", "What to look for, in plain words"),
    "message": Argument(text, "string", "A chat message"),
    "topic": Argument(label, "string", "What the briefing is about"),
    "entity": Argument(label, "string", "A person, host, product or other name"),
    "entities": Argument(_entities, "strings", "The names to connect"),
    "aliases": Argument(labels, "strings", "Its other names; none clears them"),
    "fact_id": Argument(identifier, "integer", "Id of a fact"),
    "trust_delta": Argument(number, "number", "Amount to add to its trust"),
    "min_trust": Argument(fraction, "number", "Lowest trust to include, 0 to 1"),
    "since": Argument(_date, "string", "First day, YYYY-MM-DD"),
    "until": Argument(_date, "string", "Last day, YYYY-MM-DD"),
    "restore": Argument(identifier, "integer", "version_id of a wording to make current again"),
    "dismiss": Argument(_pair, "integers", "Ids of two facts that the user says are both true"),
    "accept": Argument(_ids, "integers", "Inbox ids to store as facts"),
    "reject": Argument(_ids, "integers", "Inbox ids to drop for good"),
    "rating": Argument(one_of("helpful", "unhelpful"), "string", "helpful or unhelpful"),
    "limit": Argument(positive, "integer", "Most results (default 10)"),
    "offset": Argument(whole, "integer", "next_offset of the reply before"),
    "explain": Argument(flag, "boolean", "Show the parts of each score"),
}


def read_value(name: str, value: object, read: Callable[[object], Any]) -> Any:
    try:
        return read(value)
    except Unreadable as wanted:
        sent = shortened(ascii(value[:80] if isinstance(value, str) else value), 60)
        raise InputError(f"{name} must be {wanted}, not {sent}.") from None


def read_arguments(given: Mapping[str, object]) -> dict[str, Any]:
    """The arguments that were really given. Small models send null or "" for those they do not mean."""
    return {
        name: read_value(name, value, ARGUMENTS[name].read) if name in ARGUMENTS else value
        for name, value in given.items()
        if value is not None and (value not in _BLANK or value in _MEANT.get(name, ()))
    }
