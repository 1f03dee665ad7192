"""A fact as the detector sees it, and the keys that find the few facts worth comparing it with."""

from typing import NamedTuple

from .. import lexicon
from . import grammar as g
from .grammar import Token
from .slots import occupation, slot, takes_one_value, turned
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
    unread: str  # what lies beyond MAX_TEXT

    @property
    def keys(self) -> tuple[str, ...]:
        """Facts that conflict share one of these. Worked out at each use: most claims read need none."""
        keys = [key for s in self.statements if not s.traits & g.HEDGE for key in _keys(s)]
        return tuple(dict.fromkeys(keys))[:MAX_KEYS]


def read_claim(text: str) -> Claim:
    return Claim(*read_statements(text[:MAX_TEXT]), text[MAX_TEXT:])


def _keys(s: Statement) -> list[str]:
    said = [t for t in (s.verb, *s.tail) if t.traits & g.CONTENT]
    if s.traits & g.PAST:
        return _wording_keys(s, said)[:1]
    keys = _value_keys(s, said) + _wording_keys(s, said)
    if occupation(s):
        keys.append(f"{min(s.subject, default='')}#job")
    return keys + _topic_keys(s, said) if len(said) <= SHORT or s.rejected else keys


def _value_keys(s: Statement, said: list[Token]) -> list[str]:
    """What has a value, and the kind of that value."""
    if not s.values:
        return []
    kind = next((v.kind for v in s.values if v.kind not in OCCASION_KINDS), s.values[0].kind)
    if kind == "age":
        return [f"{min(s.subject, default='')}#age"]
    owners = _rarest(s.head, 3) if s.subject else _rarest(said, 2) or [s.verb.term]
    return [f"{term}#{kind}" for term in owners]


def _wording_keys(s: Statement, said: list[Token]) -> list[str]:
    """The subject and the start of what is said, which a denial, an opposite or a restatement repeats."""
    nouns = [t for t in s.head if t.traits & g.CONTENT]
    if not said:
        is_bare = s.verb.text and not s.values  # "runs", "is off"
        opening = s.verb.term or "is" if is_bare else "".join(_rarest(nouns, 2)[1:])
    elif said[0].zipf < COMMON_ZIPF or len(said) == 1 or (said[0].traits & g.PAST and not s.traits & g.PAST):
        opening = min((said[0].term, *lexicon.opposites(said[0].term)))
    else:
        opening = f"{said[0].term} {said[1].term}"
    subjects = _rarest(nouns, 1) or [""]
    if nouns and said and not traits_of(nouns) & g.NAME:
        subjects.append(nouns[-1].term)  # the same noun may come with another adjective
    return [f"{subject} {opening}" for subject in subjects if opening]


def _topic_keys(s: Statement, said: list[Token]) -> list[str]:
    """Lone terms, for facts that a short "moved X" or "cancelled X" can overturn. They select the least."""
    if (role := turned(s)) is not s:
        return _rarest(role.head, 2) + _rarest(role.tail, 1)
    subject = _rarest(s.head, 2)
    tail = [t for t in s.tail if t.traits & g.CONTENT]
    names = _rarest([t for t in tail if t.traits & g.NAME], 1)
    if not subject:
        # Nothing but the verb is common to "I drive a Fiat" and "I now drive a Volvo".
        verb = [f"@{s.verb.term if s.verb.traits & g.CONTENT else ''}"]
        is_filled = names and not s.verb.traits & (g.MANY | g.LIKING)
        return _rarest(s.rejected, 2) + _rarest(tail or said, 2) + (verb if is_filled else [])
    if s.traits & (g.CHANGE | g.ENDING) or s.rejected:
        return _rarest(s.rejected, 2) + subject + _rarest(tail, 1)
    if tail and takes_one_value(s, slot(s, tail)):
        return subject + names
    is_habit = s.verb.plain.endswith("s") and not s.verb.traits & (g.FINITE | g.MANY | g.LIKING)
    if is_habit and traits_of(s.tail[:2]) & g.NAME and len(said) <= 4 and not traits_of(s.tail) & g.DEFINITE:
        return subject[:1] + names
    is_state = s.verb.traits & g.PLACING or (s.verb.traits & g.COPULA and traits_of(s.head) & g.DEFINITE)
    is_routine = any(v.kind == "period" for v in s.values)
    return subject[:1] if is_routine or (is_state and len(said) < 3) else []


def _rarest(tokens: list[Token], count: int) -> list[str]:
    """The most telling terms, names first."""
    ranked = sorted([(not t.traits & g.NAME, t.zipf, t.term) for t in tokens if t.traits & g.CONTENT])
    return [term for _, _, term in ranked[:count]]
