"""How far two statements are about the same thing, once the words that clash are set aside."""

from functools import lru_cache
from itertools import pairwise, product

from .. import lexicon
from ..text.words import rarity
from . import grammar as g
from .grammar import Token
from .statements import Statement, Terms, terms, traits_of

MAX_ALIGNED = 8  # unshared words of a statement that are matched by meaning
UNRELATED = 0.25  # the cosine that words with nothing in common reach

_LIGHT = g.GENERIC | g.PLACING

Features = dict[str, float]


def alignment(a: Statement, b: Statement, a_fact: Terms, b_fact: Terms, aside: Terms) -> Features:
    """Measure the shared and unshared words. A word counts as shared anywhere in the other fact."""
    aside |= _introduction(a, b) | _introduction(b, a)
    ours, theirs = ([t for t in s.topic if t.term not in aside] for s in (a, b))
    a_own, b_own = lacking(ours, b_fact), lacking(theirs, a_fact)
    shared = {t.term: t for t in ours + theirs if t.term in a_fact and t.term in b_fact}
    common = sum(map(_weight, shared.values()))
    a_near, b_near = _nearness(a_own, b_own)
    a_left, b_left = (sum(_weight(t) * (1 - n) for t, n in near.items()) for near in (a_near, b_near))
    a_far, b_far = _distinct(a_near, 0.6), _distinct(b_near, 0.6)
    a_traits, b_traits = traits_of(a_own), traits_of(b_own)
    return {
        "shared": min(common, 2.5),
        "related": min(1.0, sum(a_near.values()), sum(b_near.values())),
        "first left": min(a_left, 3.0),
        "second left": min(b_left, 3.0),
        "subject unmentioned": _is_new(a.subject - aside, a_far) + _is_new(b.subject - aside, b_far),
        "other owner": _has_owner(a, a_own) or _has_owner(b, b_own),
        "one name": bool((a_traits | b_traits) & g.NAME),
        "two names": bool(a_traits & b_traits & g.NAME),
        "one modifier": _narrows(a, a_far, b_fact) or _narrows(b, b_far, a_fact),
        "two modifiers": bool(a_own and b_own and _narrowed(a, a_near) & _narrowed(b, b_near)),
        "parallel": bool(a_far and b_far and _positions(a, a_far) & _positions(b, b_far)),
        "one frame": a.verb.plain == b.verb.plain and all(_distinct(near, 0.8) for near in (a_near, b_near)),
        "two verbs": a.verb in a_far and b.verb in b_far,
        "contrast": bool((a_traits | b_traits) & g.CONTRAST),
        "opposites": bool(opposed(a_own, b_own)),
        "identical": not (a_own or b_own),
        "only subject": shared.keys() <= a.subject & b.subject and bool(a_far or b_far),
        "user and other": (_is_user(a) and _is_somebody(b, b_own))
        or (_is_user(b) and _is_somebody(a, a_own)),
    }


def lacking(tokens: list[Token], others: Terms) -> list[Token]:
    return [t for t in tokens if t.traits & g.CONTENT and t.term not in others]


def opposed(ours: list[Token], theirs: list[Token]) -> list[Token]:
    """One of our words and its opposite among theirs, if there is such a pair."""
    for a in ours[:MAX_ALIGNED]:
        for b in theirs[:MAX_ALIGNED]:
            if b.term in lexicon.opposites(a.term) and not (a.traits | b.traits) & g.NAME:
                return [a, b]
    return []


def _closeness(a: Token, b: Token) -> float:
    """How well one word can stand for the other, from 0 to 1."""
    if (a.traits | b.traits) & (g.CONTRAST | g.PERSON | g.COLOUR) or a.traits & b.traits & g.NAME:
        return 0.0
    (a_related, a_vector), (b_related, b_vector) = _meaning(a.term), _meaning(b.term)
    cosine = (lexicon.similarity(a_vector, b_vector) - UNRELATED) / (1 - UNRELATED)
    return max(cosine, a_related.get(b.term, 0.0), b_related.get(a.term, 0.0))


@lru_cache(maxsize=1024)
def _meaning(term: str) -> tuple[dict[str, float], bytes]:
    return dict(lexicon.related(term)), lexicon.embed([term])


def _nearness(ours: list[Token], theirs: list[Token]) -> tuple[dict[Token, float], dict[Token, float]]:
    """For the words of each side, how well the best of the other's first few stands for them."""
    a_near, b_near = dict.fromkeys(ours, 0.0), dict.fromkeys(theirs, 0.0)
    a_short, b_short = len(ours) <= MAX_ALIGNED, len(theirs) <= MAX_ALIGNED
    for a, b in product(ours[:MAX_ALIGNED], theirs[:MAX_ALIGNED]) if a_short or b_short else ():
        near = _closeness(a, b)
        a_near[a], b_near[b] = max(a_near[a], near * a_short), max(b_near[b], near * b_short)
    return a_near, b_near


def _distinct(nearness: dict[Token, float], limit: float) -> list[Token]:
    return [t for t, near in nearness.items() if near < limit and not t.traits & _LIGHT]


def _weight(word: Token) -> float:
    """Rare words say more, and verbs are what rewording changes first."""
    if word.traits & g.NAME:
        return 1.0
    return rarity(word.zipf) * (0.3 if word.traits & _LIGHT else 0.6 if word.traits & g.SURE_VERB else 1.0)


def _is_new(subject: Terms, own: list[Token]) -> bool:
    return bool(subject) and subject <= terms(own)


def _narrows(s: Statement, own: list[Token], known: Terms) -> bool:
    """Whether one of these words comes right before a shared one, as in "return flight"."""
    marks = terms(own)
    return any(x.term in marks and y.term in known for part in (s.head, s.tail) for x, y in pairwise(part))


def _narrowed(s: Statement, nearness: dict[Token, float]) -> set[str]:
    """The nouns that these words narrow, as in "dev logs" and "logs in prod"."""
    own = {t.term for t, near in nearness.items() if near < 0.9}
    nouns = {y.term for part in (s.head, s.tail) for x, y in pairwise(part) if x.term in own and y.term}
    at = next((n for n, t in enumerate(s.head) if t.traits & g.PREPOSITION and t.plain != "of"), 0)
    return nouns | terms(s.head[:at]) if at and own & terms(s.head[at:]) else nouns


def _introduction(s: Statement, other: Statement) -> Terms:
    """The role in "my brother Nils", where the other's subject is only "Nils"."""
    for at, role in enumerate(s.head if other.subject and other.subject < s.subject else (), 1):
        if (
            role.traits & g.ROLE
            and other.subject <= terms(s.head[at:], g.NAME)
            and s.head[at].traits & g.NAME
        ):
            return terms(s.head[:at])
    return frozenset()


def _positions(s: Statement, own: list[Token]) -> set[tuple[str, bool]]:
    """Where these words stand. Two in one position mark two things, and not one thing reworded."""
    marks = terms(own)
    words = [t for t in s.words if t.text and not t.traits & (g.DETERMINER | g.CHANGE | g.USER)]
    places = [t.term or t.plain for t in words] + [""]
    return {
        (places[at - 1] if at else f"before {places[1]}", word.traits & g.SURE_VERB > 0)
        for at, word in enumerate(words)
        if word.term in marks
    }


def _is_somebody(s: Statement, own: list[Token]) -> bool:
    return any(t.traits & (g.NAME | g.PERSON) and t.term in s.subject for t in own)


def _is_user(s: Statement) -> bool:
    return any(t.traits & g.USER or t.plain == "my" for t in s.head)


def _has_owner(s: Statement, own: list[Token]) -> bool:
    """Whether one of these words is a relative, or somebody whose thing the subject is."""
    owners = [word for word, mark in pairwise(s.head) if mark.plain == "'s"]
    return any(t in owners or (t.traits & g.PERSON and t.term in s.subject) for t in own)
