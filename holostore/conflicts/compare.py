"""The verdicts: whether two claims conflict, or say one thing."""

from .. import lexicon
from . import grammar as g
from .alignment import MAX_ALIGNED, lacking, opposed
from .claims import Claim
from .clashes import clashes
from .grammar import Token
from .statements import terms, traits_of
from .values import unmatched
from .weights import THRESHOLD, WEIGHTS

SYNONYM_STRENGTH = 0.65

_TURNING = frozenset("from before after until above below under without off or - + < >".split())


def difference(older: Claim, newer: Claim) -> str | None:
    """Why both claims cannot be true now, or None if they can."""
    best, reason = THRESHOLD, None
    for clash in clashes(older, newer):
        if not clash.features:
            return clash.reason
        odds = sum([WEIGHTS.get(name, 0.0) * amount for name, amount in clash.features.items() if amount])
        if odds > best:
            best, reason = odds, clash.reason
    return reason


def restates(a: Claim, b: Claim) -> bool:
    """Whether the claims say one thing, in other words or units."""
    if len(a.terms ^ b.terms) > MAX_ALIGNED or a.terms.isdisjoint(b.terms) or a.unread != b.unread:
        return False
    if not (a.statements and b.statements and _covers(a, b) and _covers(b, a)) or _stance(a) != _stance(b):
        return False
    return not (_is_reordered(a, b) or difference(a, b) or difference(b, a))


def _covers(a: Claim, b: Claim) -> bool:
    """Whether the second claim adds no word, name or value to the first."""
    spare = lacking(a.tokens, b.terms)
    for word in lacking(b.tokens, a.terms):
        if not (word.traits & (g.GENERIC | g.PLACING) or any(_are_synonyms(word, t) for t in spare)):
            return False
    # Names are compared by spelling, since Roberts has the stem of Robert.
    known = {t.plain.replace("-", "") for t in a.tokens}
    names = {t.plain.replace("-", "") for t in b.tokens if t.traits & g.NAME}
    return names <= known and not unmatched(b.values, a.values)


def _are_synonyms(a: Token, b: Token) -> bool:
    if (a.traits | b.traits) & (g.NAME | g.CONTRAST | g.PERSON | g.COLOUR) or opposed([a], [b]):
        return False
    return all(dict(lexicon.related(x.term)).get(y.term, 0) >= SYNONYM_STRENGTH for x, y in ((a, b), (b, a)))


def _stance(claim: Claim) -> list[object]:
    """The small words and cues that can turn a claim around."""
    cues = g.DENIAL | g.HEDGE | g.PAST
    clauses = [
        (s.traits & cues, terms(s.rejected)) for s in claim.statements if s.traits & cues or s.rejected
    ]
    turning = _TURNING.intersection([t.plain for t in claim.tokens])
    return [traits_of(claim.tokens) & g.NEGATOR, turning, *clauses]


def _is_reordered(a: Claim, b: Claim) -> bool:
    """Whether the same names or values play other parts, as in "Ana owes Ben" and "Ben owes Ana"."""
    x, y = a.statements[0], b.statements[0]
    ours, theirs = ([t.term for t in claim.tokens if t.traits & g.NAME] for claim in (a, b))
    if x.verb.plain == y.verb.plain and (ours != theirs or (x.subject.isdisjoint(y.subject) and x.subject)):
        return not (x.verb.traits & g.COPULA and x.subject == terms(y.tail))
    return any(v.kind == w.kind and not v.equals(w) for v, w in zip(a.values, b.values, strict=False))
