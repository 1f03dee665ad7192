"""A fact as the detector sees it, and the keys that find the few facts worth comparing it with."""

from operator import attrgetter
from typing import NamedTuple

from . import grammar as g
from .grammar import Token
from .statements import Statement, occupation, read_statements, turned
from .values import OCCASION_KINDS, Value

MAX_TEXT = 4000
MAX_KEYS = 8
SHORT = 6  # terms; a longer statement is found only by its values or its wording

_ZIPF = attrgetter("zipf")


class Claim(NamedTuple):
    statements: list[Statement]
    tokens: list[Token]
    values: list[Value]

    @property
    def keys(self) -> tuple[str, ...]:
        """Facts that conflict share one of these. Worked out at each use: most claims read need none."""
        return tuple(dict.fromkeys([key for s in self.statements for key in _keys(s)]))[:MAX_KEYS]


def read_claim(text: str) -> Claim:
    return Claim(*read_statements(text[:MAX_TEXT]))


def _keys(s: Statement) -> list[str]:
    if s.traits & g.HEDGE or not (s.terms or s.values or s.rejected):
        return []
    if s.traits & g.PAST:
        return [" ".join(sorted(s.terms))[:80]]
    said = [t for t in (s.verb, *s.tail) if t.traits & g.CONTENT]
    anchors = _rarest(s.head, 3) or _rarest(said, 2)
    keys = []
    if s.values:
        kinds = [v.kind for v in s.values if v.kind not in OCCASION_KINDS][:2] or [s.values[0].kind]
        if any(v.kind == "day" for v in s.values):
            kinds.append("day")
        keys += [f"{anchor}#{kind}" for anchor in anchors for kind in kinds]
        if kinds[0] == "age" and not s.subject:
            keys.append("#age")
    del anchors[2:]
    if s.traits & (g.ENDING | g.CHANGE) or s.rejected:
        keys += _rarest(s.rejected, 2) + anchors
    if (
        len(s.terms) <= SHORT + len(s.subject)
        and not s.verb.traits & g.MANY
        and s.verb.traits & (g.PLACING | g.COPULA | g.PAST | g.ONCE)
        or len(said) < 3
        or not s.subject
        or s.traits & g.FOREIGN
    ):
        names = [t for t in s.tail if t.traits & g.NAME]
        if names or len(said) < 2 or any(t.traits & g.ATTRIBUTE for t in s.head):
            keys += anchors + _rarest(names, 1)
        elif not s.subject:
            keys += anchors
        if (other_way := turned(s)) is not s:
            keys += _rarest(other_way.head, 1)
        if occupation(s):
            keys.append(f"{min(s.subject, default='')}#job")
    subject = _rarest(s.head, 1) or [""]
    keys.append(f"{subject[0]} {said[0].term if said else ''}")
    if not s.subject and s.verb.traits & g.PLACING:
        keys.append(" " + s.verb.term)
    return keys


def _rarest(tokens: list[Token], count: int) -> list[str]:
    return [t.term for t in sorted([t for t in tokens if t.traits & g.CONTENT], key=_ZIPF)[:count]]
