"""A fact as the detector sees it, and the keys that find the few facts worth comparing it with."""

from typing import NamedTuple

from . import grammar as g
from .grammar import Token
from .slots import holds_role, occupation
from .statements import Statement, Terms, read_statements, terms, traits_of
from .values import Value

MAX_TEXT = 4000
MAX_KEYS = 8
SHORT = 6  # topic words; a longer statement about a name is found only by its values or its wording


class Claim(NamedTuple):
    statements: list[Statement]
    tokens: list[Token]
    values: list[Value]
    terms: Terms
    unread: str  # what lies beyond MAX_TEXT

    @property
    def keys(self) -> tuple[str, ...]:
        """Facts that conflict share one of these. Worked out at each use: most claims read need none."""
        stated = [s for s in self.statements if (s.topic or s.values) and not s.traits & g.HEDGE]
        name = self.tokens[0].term if stated and self.tokens[0].traits & g.NAME else ""
        keys = [key for s in stated for key in _keys(s, name, len(self.terms))]
        return tuple(dict.fromkeys(keys))[:MAX_KEYS]


def read_claim(text: str) -> Claim:
    statements, tokens, values = read_statements(text[:MAX_TEXT])
    every = terms(tokens).union(*[s.subject for s in statements])  # with the 4 of "room 4"
    return Claim(statements, tokens, values, every, text[MAX_TEXT:])


def _keys(s: Statement, name: str, length: int) -> list[str]:
    """The keys of one statement, given the name that its fact opens with and the fact's count of terms."""
    ranked, subject = _rarest(s.topic), _rarest(s.head)
    owner = "".join(subject[:1])
    keys = [f"{owner}#job"] if occupation(s) else []
    keys += [f"{owner}#age" for v in s.values[:2] if v.kind == "age"]
    keys += _rarest(s.rejected)[:2]
    if s.verb.traits & (g.PLACING | g.CHANGE) and traits_of(s.tail) & g.NAME and len(s.tail) <= SHORT:
        keys.append(f"{owner}#place")  # no word is common to "I live in Leeds" and "I moved to Glasgow"
    if not name:
        return keys + ranked[:4] + subject[:2] + ranked[4:6]
    # A name selects far better than the words after it, so they are keys only where it may be replaced.
    said = [term for term in ranked if term != name]
    keys += [f"{name}#{v.sort}" for v in s.values[:1]] + [f"{name} {term}" for term in said[:1]]
    has_names = traits_of(s.tail) & g.NAME
    if has_names and len(s.topic) > 3:
        keys.append(" ".join([t.term for t in s.topic[:3]]))
    names = [name, *[term for term in subject[:2] if term in terms(s.head, g.NAME)]]
    if holds_role(s) or (s.traits & (g.CHANGE | g.ENDING) and length <= 2 * SHORT):
        return keys + names + said[:2]
    if length > SHORT or s.traits & g.PAST or s.verb.traits & (g.MANY | g.LIKING):
        return keys
    if s.values:
        return keys + names + said[:1]
    is_terse = length <= (4 if s.verb.traits & g.PLACING else 3)
    return keys + names if has_names or is_terse or s.traits & g.NEGATOR else keys


def _rarest(tokens: list[Token]) -> list[str]:
    """The terms from the most telling to the least, names first."""
    ranked = sorted([(not t.traits & g.NAME, t.zipf, t.term) for t in tokens if t.traits & g.CONTENT])
    return [term for _, _, term in ranked]
