"""The kinds of thing that a fact can state, and the words with which a question asks for each.

"The NAS is at 10.0.0.5" holds an IP address without the word, so it is indexed under a term for the kind.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from .dates import MONTHS, WEEKDAYS
from .words import Word, words

CHANGE, FORMER, RULE, WHEN = "#change", "#former", "#rule", "#when"
_ADDRESS, _HOST, _MONEY = "#ip", "#host", "#money"

_SHOWN_BY = {
    CHANGE: """now longer anymore instead moved switched changed replaced upgraded downgraded increased raised
        reduced lowered stopped removed cancelled renamed migrated transferred correction started""",
    RULE: """prefer prefers preferred preference likes dislikes hates wants insists avoid avoids always never
        must should every cannot can't allergic allergy intolerant vegetarian vegan""",
    WHEN: f"yesterday tomorrow ago last next recently weekend {' '.join(MONTHS + WEEKDAYS)}",
    _MONEY: "$ £ € ¥ ₹ euro euros dollar dollars usd eur gbp",
}
_ASKED_BY = {
    CHANGE: "change",
    RULE: "preference rule",
    _ADDRESS: "ip address subnet",
    _HOST: "url domain hostname link address",
    _MONEY: "cost price pay spend earn expensive money fee charge",
}
_KIND_OF_WORD = {word: kind for kind, listed in _SHOWN_BY.items() for word in listed.split()}


def kinds_in(found: Sequence[Word]) -> list[str]:
    plain = [word.plain for word in found]
    return sorted({*filter(None, map(_kind_of, plain)), *[FORMER] * _is_about_the_past(plain)})


def _is_about_the_past(plain: list[str]) -> bool:
    """As in "the old address was" and "I used to", but not "is used to" or "the old laptop is"."""
    if "was" in plain or "were" in plain:
        return not {"old", "previous", "former", "formerly", "previously"}.isdisjoint(plain)
    at = plain.index("used") if "used" in plain else 0
    return (
        at > 0 and plain[at + 1 : at + 2] == ["to"] and plain[at - 1] not in ("is", "are", "be", "get", "am")
    )


def asked_by(term: str) -> list[str]:
    return _kinds_by_term().get(term, [])


@lru_cache(maxsize=8192)
def _kind_of(plain: str) -> str | None:
    if plain[:1].isdigit():
        is_time = ":" in plain[:3] or plain.endswith(("am", "pm")) or (len(plain) == 4 and plain[:2] == "20")
        return _ADDRESS if plain.count(".") == 3 else WHEN if is_time else None
    return _HOST if len(plain.rpartition(".")[0]) > 1 and plain[-2:].isalpha() else _KIND_OF_WORD.get(plain)


@cache
def _kinds_by_term() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for kind, listed in _ASKED_BY.items():
        for word in words(listed):
            found.setdefault(word.term, []).append(kind)
    return found
