"""A fact as the detector sees it, and the keys that find the few facts worth comparing it with."""

from typing import NamedTuple

from .. import lexicon
from . import grammar as g
from .grammar import Token
from .slots import filler, occupation, takes_one_value, turned
from .statements import Statement, read_statements, traits_of
from .values import OCCASION_KINDS, Value

MAX_TEXT = 4000
MAX_KEYS = 8
SHORT = 6  # words said of a subject; a longer statement is found only by its values or its wording
COMMON_ZIPF = 5.0


class Claim(NamedTuple):
    statements: list[Statement]
    tokens: list[Token]
    values: list[Value]

    @property
    def keys(self) -> tuple[str, ...]:
        """Facts that conflict share one of these. Worked out at each use: most claims read need none."""
        keys = [key for s in self.statements if not s.traits & g.HEDGE for key in _keys(s)]
        return tuple(dict.fromkeys(keys))[:MAX_KEYS]


def read_claim(text: str) -> Claim:
    return Claim(*read_statements(text[:MAX_TEXT]))


def _keys(s: Statement) -> list[str]:
    if s.traits & g.PAST and not s.traits & g.NEGATOR and len(s.terms) > 3:
        return [" ".join(sorted(s.terms)[:SHORT])]
    said = [t for t in (s.verb, *s.tail) if t.traits & g.CONTENT]
    if s.traits & g.PAST:
        return _wording_keys(s, said)
    return (
        _wording_keys(s, said) + _value_keys(s, said) + (_topic_keys(s, said) if len(said) <= SHORT else [])
    )


def _wording_keys(s: Statement, said: list[Token]) -> list[str]:
    """The subject and the start of what is said, which a denial or a restatement repeats."""
    if not said:
        return (
            [f"{_rarest(s.head, 1)[0] if s.subject else ''} {s.verb.term}"]
            if s.verb.traits & g.PLACING
            else []
        )
    first = said[0]
    opening = (
        min((first.term, *lexicon.opposites(first.term)))
        if first.zipf < COMMON_ZIPF or len(said) < 2
        else f"{first.term} {said[1].term}"
    )
    nouns = [t for t in s.head if t.traits & g.CONTENT]
    return [
        f"{noun} {opening}"
        for noun in _rarest(nouns, 1) + [t.term for t in nouns[-1:] if not traits_of(nouns) & g.NAME] or [""]
    ]


def _value_keys(s: Statement, said: list[Token]) -> list[str]:
    """What has a value, and the kind of that value."""
    if not s.values:
        return []
    kinds = [v.kind for v in s.values if v.kind not in OCCASION_KINDS][:2] or [s.values[0].kind]
    if kinds[0] == "age":
        return [f"{min(s.subject, default='')}#age"]
    return [
        f"{term}#{kind}" for term in _rarest(s.head, 3) or _rarest(said, 2) or [s.verb.term] for kind in kinds
    ]


def _topic_keys(s: Statement, said: list[Token]) -> list[str]:
    """Single terms, for facts that a short "moved X" or "cancelled X" can overturn. They are the least selective."""
    keys = _rarest(s.rejected, 2)
    subject = _rarest(s.head, 2)
    if s.traits & (g.CHANGE | g.ENDING):
        return (
            keys
            + (subject or _rarest(said, 2))
            + ([] if s.subject else ["@"])
            + _rarest(turned(s).head, 1)
            + _job_keys(s)
        )
    tail = [t for t in s.tail if t.traits & g.CONTENT]
    role = turned(s)
    if role is not s:
        return keys + _rarest(role.head, 2)
    if tail and takes_one_value(s, *filler(s, tail)):
        keys += (subject or ["@"]) + _rarest([t for t in tail if t.traits & g.NAME], 1)
    elif not s.subject:
        keys += _rarest(tail or said, 2)
    elif (
        len(said) < 3
        and s.verb.traits & (g.PLACING | g.COPULA)
        and (s.verb.traits & g.PLACING or traits_of(s.head) & g.DEFINITE or not said)
    ):
        keys += subject[:1] + _rarest([t for t in tail if t.traits & g.NAME], 1)
    return keys + _job_keys(s)


def _job_keys(s: Statement) -> list[str]:
    return [f"{min(s.subject, default='')}#job"] if occupation(s) else []


def _rarest(tokens: list[Token], count: int) -> list[str]:
    """The most telling terms, names first."""
    ranked = sorted([(not t.traits & g.NAME, t.zipf, t.term) for t in tokens if t.traits & g.CONTENT])
    return [term for _, _, term in ranked[:count]]
