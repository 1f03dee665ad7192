"""The part of a statement that has one value at a time, where that value is a name or a word."""

from . import grammar as g
from .grammar import Token
from .statements import Statement, terms, traits_of

_IS = Token("is", "is", "", 7.0, g.COPULA)
_PLACES = frozenset("in at on under inside behind".split())
_ROUTES = _PLACES | set("to into from through via by".split())
_AFFILIATIONS = ("work", "report", "belong")


def turned(s: Statement) -> Statement:
    """Put the role first: "Ines is the treasurer" and "Ines leads the team" both have Ines as their value."""
    if not (s.tail and s.verb.traits & (g.COPULA | g.HOLDING)):
        return s
    if s.verb.traits & g.HOLDING and s.tail[0].plain == "by":
        return s._replace(
            head=[*s.head, s.verb], verb=_IS, tail=s.tail[1:], subject=s.subject | {s.verb.term}
        )
    opening = [t for t in s.tail[:3] if not t.traits & g.CHANGE][:2]
    is_definite = opening and (opening[0].traits & g.DEFINITE or opening[-1].plain == "'s")
    if (
        not (is_definite and s.subject and s.subject == terms(s.head, g.NAME))
        or traits_of(s.head) & g.DEFINITE
    ):
        return s
    role = [*s.tail, s.verb._replace(traits=g.CONTENT)] if s.verb.traits & g.HOLDING else s.tail
    return s._replace(head=role, verb=_IS, tail=s.head, subject=terms(role))


def occupation(s: Statement) -> Token | None:
    """The job in "is a bus driver" or "works as a nurse"."""
    job = None
    if s.verb.traits & (g.COPULA | g.CHANGE) or s.verb.plain.startswith("work"):
        for word in s.tail:
            if word.traits & (g.PREPOSITION | g.DEFINITE) and word.plain != "as":
                break
            if word.traits & g.CONTENT:
                job = word if word.traits & g.OCCUPATION and not word.traits & (g.MANY | g.PERSON) else None
    return job


def filler(s: Statement, candidates: list[Token]) -> tuple[str, list[Token]]:
    """The phrase of the tail that holds the first name among these words, and the word that leads to it."""
    tail = s.tail
    start = end = tail.index(next((t for t in candidates if t.traits & g.NAME), candidates[0]))
    while start and not (tail[start - 1].traits & g.PREPOSITION and not _joins_a_name(tail, start - 1)):
        start -= 1
    while end < len(tail) and not (tail[end].traits & g.PREPOSITION and tail[end].plain != "of"):
        end += 1
    link = tail[start - 1].plain if start else ""
    if (
        link == "of"
        and start > 2
        and tail[start - 3].plain == "the"
        and (start > 3 or s.subject == terms(s.head, g.NAME))
    ):
        link = f"the {tail[start - 2].term} of"
    return link, tail[start:end]


def takes_one_value(s: Statement, link: str, phrase: list[Token]) -> bool:
    """Whether a second value in place of this phrase would contradict it rather than add to it."""
    verb, is_named = s.verb, traits_of(phrase) & g.NAME
    if link.startswith("the "):  # "holds the rank of major", but not "stresses the need of a long rest"
        return phrase[-1] is s.tail[-1] and (len(phrase) <= 2 or bool(is_named))
    if s.traits & g.FOREIGN:  # a script without capitals does not show which words are names
        is_named = is_named or phrase[0].text.upper() == phrase[0].text.lower()
        return bool(is_named and (link or verb.traits & g.COPULA))
    if verb.traits & g.COPULA and not link:
        return _is_attribute(s, phrase)
    if verb.traits & (g.MANY | g.LIKING) or verb.plain.endswith("ing") and link != "on":
        return False
    if verb.traits & g.COPULA and not s.tail[0].traits & g.PREPOSITION:
        return False  # "is available on", "is proud of"
    if not is_named:
        is_stored = verb.traits & g.COPULA or verb.traits & g.PLACING and verb.traits & g.PAST
        return bool(is_stored and link in _PLACES and traits_of(s.head) & g.DEFINITE)
    if verb.traits & g.PAST:
        return link in _ROUTES or link == "with"
    if verb.traits & (g.PLACING | g.COPULA) or verb.plain.startswith(_AFFILIATIONS):
        has_purpose = any(t.plain in ("for", "as") for t in s.tail)
        return link in _ROUTES or (has_purpose and link in ("", "for"))
    return bool(verb.text and s.subject) and link in ("to", "from") and s.tail[0].plain != link


def _is_attribute(s: Statement, phrase: list[Token]) -> bool:
    """Whether the subject of "is" or a colon names a property, and not the thing that has it."""
    in_head = traits_of(s.head)
    if in_head & g.ATTRIBUTE:
        return True
    nouns = [t for t in s.head if t.traits & g.CONTENT]
    if not nouns or nouns[-1].traits & g.MANY or not traits_of(phrase[:3]) & g.NAME:
        return False
    if phrase[0].plain in ("a", "an") or phrase[0].traits & g.DEFINITE and phrase[0].plain != "the":
        return bool(in_head & g.DEFINITE) and phrase[0].plain in ("a", "an")
    is_labelled = s.verb.plain == ":" and all(t.traits & (g.NAME | g.VALUE) for t in phrase)
    return (
        bool(in_head & g.DEFINITE)
        or len(nouns) > 1
        and not nouns[-1].traits & g.NAME
        or nouns[0].text.isupper()
        or is_labelled
        and not in_head & g.NAME
    )


def _joins_a_name(tail: list[Token], at: int) -> bool:
    return tail[at].plain == "of" and at > 0 and bool(tail[at - 1].traits & g.NAME)
