"""The name or word in a statement that another might rival, and whether its place takes only one."""

from typing import NamedTuple

from . import grammar as g
from .grammar import Token
from .statements import Statement, Terms, traits_of

RARE_ZIPF = 4.3

_PLACES = frozenset("in at on under inside behind".split())
_ROUTES = _PLACES | set("to into from through via by for".split())


class Slot(NamedTuple):
    link: str  # the preposition before it, if any
    words: list[Token]
    is_named: bool
    is_subject: bool
    is_single: bool  # another value there would contradict the statement rather than add to it


def slot(s: Statement, known: Terms) -> Slot | None:
    """The phrase around the first name that is not known, or else around the first such word."""
    fresh = [t for t in s.tail if t.traits & (g.CONTENT | g.PLACING) == g.CONTENT and t.term not in known]
    names = [t for t in fresh if t.traits & g.NAME]
    if not names and is_named_subject(s) and not s.subject <= known:
        return Slot("", [t for t in s.head if t.traits & g.CONTENT], True, True, holds_role(s))
    if not fresh:
        return None
    tail = s.tail
    start = end = tail.index((names or fresh)[0])
    while start and not _is_link(tail, start - 1):
        start -= 1
    while end < len(tail) and not _is_link(tail, end):
        end += 1
    link, words = tail[start - 1].plain if start else "", tail[start:end]
    # Hosts and programs are often named with a rare word, in lower case and with no article.
    is_bare = bool(link or s.verb.plain == ":") and not words[0].plain.endswith(("s", "ing"))
    is_named = bool(names) or (is_bare and len(words) == 1 and words[0].zipf < RARE_ZIPF)
    if link == "of" and start > 2 and tail[start - 3].plain == "the":  # "holds the rank of major"
        link = f"{tail[start - 2].term} of"
        is_single = end == len(tail) and (is_named or len(words) <= 2)
    else:
        is_single = _is_single(s, link, words, is_named=is_named)
    return Slot(link, [t for t in words if t.traits & g.CONTENT], is_named, False, is_single)


def is_named_subject(s: Statement) -> bool:
    words = [t for t in s.head if t.traits & (g.CONTENT | g.DETERMINER)]
    return bool(s.subject) and all(
        t.traits & g.CONTENT and (t.traits & g.NAME or t.text.istitle()) for t in words
    )


def holds_role(s: Statement) -> bool:
    """Whether the subject fills a place for one, as in "Ines is the treasurer" or "Ines leads the team"."""
    if s.verb.traits & g.HOLDING:
        return bool(traits_of(s.tail[:2]) & (g.DEFINITE | g.NAME))
    opening = traits_of([t for t in s.tail[:3] if not t.traits & g.CHANGE][:2])
    is_role = s.verb.traits & g.COPULA and opening & (g.DEFINITE | g.PREPOSITION) == g.DEFINITE
    return bool(is_role) and not traits_of(s.tail) & g.MANY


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


def _is_single(s: Statement, link: str, words: list[Token], *, is_named: bool) -> bool:
    verb = s.verb.traits
    if s.traits & g.FOREIGN:  # a script without capitals does not show which words are names
        is_uncased = words[0].text.upper() == words[0].text.lower()
        return bool(
            (traits_of(words if link else words[:1]) & g.NAME or is_uncased) and (link or verb & g.COPULA)
        )
    if verb & g.COPULA and not link:  # the subject must be a property, and not the thing that has it
        in_head, last = traits_of(s.head), s.head[-1] if s.head else s.verb
        is_label = (len(s.subject) > 1 or s.verb.plain == ":") and not last.traits & g.NAME
        is_property = (in_head & g.DEFINITE or is_label or last.text.isupper()) and not last.traits & g.MANY
        is_colour = words[0].traits & g.COLOUR and len(words) == 1 and in_head & g.DEFINITE
        return bool(in_head & g.ATTRIBUTE or is_colour or (is_named and s.subject and is_property))
    if verb & (g.MANY | g.LIKING) or s.verb.plain.endswith("ing"):
        return False
    if verb & g.COPULA and not (s.subject and s.tail[0].traits & (g.PREPOSITION | g.CHANGE)):
        return False  # "is available on"; and the user can be in a choir and in a hurry
    if verb & g.CHANGE and link in ("to", "into"):
        return True
    if not is_named:
        return link in _PLACES and bool(verb & (g.COPULA | g.PLACING) and traits_of(s.head) & g.DEFINITE)
    if s.verb.term == "use":
        return any(t.plain in ("for", "as") for t in s.tail)
    if link == "with":  # "banks with" and "is insured with", but not "works with"
        return not verb & (g.PLACING | g.AFFILIATION) and not traits_of(s.head) & g.MANY and bool(s.verb.text)
    if s.verb.term == "go" and (not s.subject or is_named_subject(s)):
        return False
    return link in _ROUTES and bool(verb & (g.PAST | g.COPULA | g.PLACING | g.AFFILIATION | g.CHANGE))


def _is_link(tail: list[Token], at: int) -> bool:
    is_inside_name = tail[at].plain == "of" and at and tail[at - 1].traits & g.NAME
    return bool(tail[at].traits & g.PREPOSITION and not is_inside_name)
