"""The part of a statement that has one value at a time, where that value is a name or a word."""

from itertools import takewhile
from typing import NamedTuple

from . import grammar as g
from .grammar import Token
from .statements import Statement, terms, traits_of

RARE_ZIPF = 4.3

_IS = Token("is", "is", "", 7.0, g.COPULA)
_PLACES = frozenset("in at on under inside behind".split())
_ROUTES = _PLACES | set("to into from through via by".split())


class Slot(NamedTuple):
    link: str  # the preposition before it, if any
    words: list[Token]
    is_named: bool


def turned(s: Statement) -> Statement:
    """Put the role first: "Ines is the treasurer" and "Ines leads the team" both have Ines as their value."""
    if not (s.tail and s.subject and s.verb.traits & (g.COPULA | g.HOLDING)) or s.verb.plain == ":":
        return s
    verb = [s.verb] if s.verb.traits & g.HOLDING else []
    if verb and s.tail[0].plain == "by":
        return s._replace(head=s.head + verb, verb=_IS, tail=s.tail[1:], subject=terms(s.head + verb))
    opening = [t for t in s.tail[:3] if not t.traits & g.CHANGE][:2]
    is_role = any(t.traits & g.DEFINITE for t in opening) and not opening[0].traits & g.PREPOSITION
    holder = [t for t in s.head if t.traits & (g.CONTENT | g.DETERMINER)]
    is_name = all(t.traits & g.NAME or (t.text.istitle() and t.traits & g.CONTENT) for t in holder)
    if not (is_name and (is_role or (verb and s.tail[0].traits & g.NAME))):
        return s
    holder = [t._replace(traits=g.CONTENT | g.NAME) for t in holder]
    return s._replace(head=verb + s.tail, verb=_IS, tail=holder, subject=terms(verb + s.tail))


def occupation(s: Statement) -> Token | None:
    """The job in "is a bus driver" or "works as a nurse"."""
    job = None
    if s.verb.traits & (g.COPULA | g.CHANGE | g.AFFILIATION):
        for word in s.tail:
            if word.traits & (g.PREPOSITION | g.DEFINITE) and word.plain != "as":
                break
            if word.traits & g.CONTENT:
                job = word if word.traits & (g.OCCUPATION | g.MANY | g.PERSON) == g.OCCUPATION else None
    return job


def slot(s: Statement, candidates: list[Token]) -> Slot:
    """The phrase of the tail that holds the first name among these words, or else the first of them."""
    tail = s.tail
    start = end = tail.index(next((t for t in candidates if t.traits & g.NAME), candidates[0]))
    while start and not _is_link(tail, start - 1):
        start -= 1
    while end < len(tail) and not _is_link(tail, end):
        end += 1
    link, words = tail[start - 1].plain if start else "", tail[start:end]
    if link == "of" and start > 2 and tail[start - 3].plain == "the":
        link = f"the {tail[start - 2].term} of"
    # Hosts and programs are often named with a rare word, in lower case and with no article.
    word = words[0]
    is_bare = len(words) == 1 and (link or s.verb.plain == ":") and not word.plain.endswith(("s", "ing"))
    return Slot(link, words, bool(traits_of(words) & g.NAME or (is_bare and word.zipf < RARE_ZIPF)))


def takes_one_value(s: Statement, filled: Slot) -> bool:
    """Whether another value in this slot would contradict the statement rather than add to it."""
    verb, (link, words, is_named) = s.verb.traits, filled
    if link.startswith("the "):  # "holds the rank of major", but not "stresses the need of a long rest"
        return words[-1] is s.tail[-1] and (is_named or len(words) <= 2)
    if s.traits & g.FOREIGN:  # a script without capitals does not show which words are names
        is_uncased = words[0].text.upper() == words[0].text.lower()
        return bool((traits_of(words) & g.NAME or is_uncased) and (link or verb & g.COPULA))
    if verb & g.COPULA and not link:
        return _is_attribute(s, filled)
    if verb & (g.MANY | g.LIKING) or s.verb.plain.endswith("ing"):
        return False
    if verb & g.COPULA and not (s.subject and (s.tail[0].traits & (g.PREPOSITION | g.CHANGE))):
        return False  # "is available on"; and the user can be in a choir and in a hurry
    if not is_named:
        is_stored = verb & g.COPULA or (verb & g.PLACING and verb & g.PAST)
        return bool(is_stored and link in _PLACES and traits_of(s.head) & g.DEFINITE)
    if verb & (g.PAST | g.COPULA):
        return link in _ROUTES or link == "with"
    if s.verb.term == "use":
        return any(t.plain in ("for", "as") for t in s.tail)
    if verb & (g.PLACING | g.AFFILIATION):
        return link in _ROUTES and (bool(s.subject) or s.verb.term != "go")
    return bool(s.verb.text and s.subject) and link in ("to", "from") and s.tail[0].plain != link


def _is_attribute(s: Statement, filled: Slot) -> bool:
    """Whether the subject of "is" or of a colon names a property, and not the thing that has it."""
    in_head, nouns = traits_of(s.head), [t for t in s.head if t.traits & g.CONTENT]
    if in_head & g.ATTRIBUTE:
        return True
    if not (nouns and filled.is_named) or nouns[-1].traits & g.MANY:
        return False
    description = takewhile(lambda t: not t.traits & g.NAME, filled.words[:-1])
    if len([t for t in description if t.traits & g.CONTENT]) > 1 or (
        any(t.plain == "," for t in filled.words[:2]) and s.verb.plain == ":"
    ):
        return False  # a description that happens to hold a name
    if filled.words[0].plain in ("a", "an"):
        return bool(in_head & g.DEFINITE)
    is_label = (len(nouns) > 1 or s.verb.plain == ":") and not nouns[-1].traits & g.NAME
    return bool(in_head & g.DEFINITE) or is_label or nouns[-1].text.isupper()


def _is_link(tail: list[Token], at: int) -> bool:
    is_inside_name = tail[at].plain == "of" and at and tail[at - 1].traits & g.NAME
    return bool(tail[at].traits & g.PREPOSITION and not is_inside_name)
