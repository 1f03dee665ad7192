"""Whether two statements are about the same thing, judged by the words that they do not share."""

from .. import lexicon
from . import grammar as g
from .grammar import Token
from .statements import Statement, Terms, terms, traits_of

SYNONYM_STRENGTH = 0.65
MAX_REWORDED = 4  # beyond this many unshared words, two sentences are not one in other words


def same_topic(a: Statement, b: Statement) -> bool:
    """Whether two values of one kind belong to one attribute of one thing."""
    if a.terms == b.terms:
        return bool(a.terms) or a.verb.term == b.verb.term != ""
    shared = len({t.term for t in a.words if t.term in b.terms and not t.traits & g.GENERIC})
    is_recast = shared >= 3 and _shape(a) != _shape(b) and not other_people(a, b)
    if a.terms.isdisjoint(b.terms) or (other_subjects(a, b) and not is_recast):
        return False
    ours, theirs = lacking(a.words, b.terms), lacking(b.words, a.terms)
    if traits_of(ours) & traits_of(theirs) & g.NAME or any(are_opposites(x, y) for x in ours for y in theirs):
        return False
    old, new = unexplained(ours, theirs), unexplained(theirs, ours)
    if shared < 2 and (_is_narrowed(a, old) or _is_narrowed(b, new)):
        return False
    if b.traits & g.CHANGE:
        return not (old and new) or min(len(old), len(new)) < shared + (a.subject == b.subject)
    if traits_of(old + new) & g.CONTRAST or (shared < 2 and a.subject != b.subject and _has_other_verb(a, b)):
        return False
    # In sentences of one shape, the words that differ mark two things. In two shapes they may be rewording.
    if _shape(a) == _shape(b) and ours and theirs and (old or new):
        return False
    if old and new:
        return shared >= 2 and len(old + new) <= shared + 1
    return len(old + new) <= shared + 1


def same_subject(a: Statement, b: Statement) -> bool:
    """Whether two subjects mean one thing, though one may have a word more."""
    if a.subject == b.subject or _run_together(a.head) == _run_together(b.head):
        return True
    if not a.subject or other_subjects(a, b):
        return False
    if not unexplained(lacking(a.head, b.terms) + lacking(b.head, a.terms), []):
        return bool(b.subject or b.traits & g.CHANGE)
    return bool(b.traits & g.CHANGE and a.subject & b.subject) and len(a.terms & b.terms) > 1


def other_subjects(a: Statement, b: Statement) -> bool:
    """Whether the subjects are plainly two things."""
    if a.subject == b.subject:
        return False
    ours, theirs = lacking(a.head, b.terms), lacking(b.head, a.terms)
    if not (a.subject and b.subject) and _is_somebody(ours + theirs, a.head + b.head):
        return True
    if traits_of(ours + theirs) & g.CONTRAST or other_people(a, b):
        return True
    return bool(ours and theirs and unexplained(ours, theirs) and unexplained(theirs, ours))


def other_people(a: Statement, b: Statement) -> bool:
    """Whether either is about a relative, or about somebody's thing, that the other does not mention."""
    for s, other in ((a, b), (b, a)):
        for word in lacking(s.head, other.terms | terms(other.rejected)):
            at = s.head.index(word)
            is_owner = [t.plain for t in s.head[at + 1 : at + 2]] == ["'s"]
            if is_owner or (word.traits & g.PERSON and not (at and word.traits & g.NAME)):
                return True
    return False


def lacking(tokens: list[Token], others: Terms) -> list[Token]:
    return [t for t in tokens if t.traits & g.CONTENT and t.term not in others]


def unexplained(ours: list[Token], theirs: list[Token]) -> list[Token]:
    """Our words that add something: those that are not generic and have no synonym among theirs."""
    ours = [t for t in ours if not t.traits & g.GENERIC]
    if max(len(ours), len(theirs)) > MAX_REWORDED:
        return ours
    return [t for t in ours if not any(_are_synonyms(t, other) for other in theirs)]


def are_opposites(a: Token, b: Token) -> bool:
    return not (a.traits | b.traits) & g.NAME and b.term in lexicon.opposites(a.term)


def _are_synonyms(a: Token, b: Token) -> bool:
    if (a.traits | b.traits) & (g.NAME | g.CONTRAST | g.PERSON | g.COLOUR) or are_opposites(a, b):
        return False
    strengths = (dict(lexicon.related(x.term)).get(y.term, 0.0) for x, y in ((a, b), (b, a)))
    return min(strengths) >= SYNONYM_STRENGTH


def _is_somebody(unshared: list[Token], heads: list[Token]) -> bool:
    """Whether a subject is a name, or a lone word that may be one, and so is not the user's own affair."""
    is_lone = len(unshared) == len(terms(heads)) == 1 and not traits_of(heads) & g.DETERMINER
    return bool(traits_of(unshared) & g.NAME) or (is_lone and not unshared[0].plain.endswith("s"))


def _is_narrowed(s: Statement, unshared: list[Token]) -> bool:
    """Whether a common word makes the subject another thing, as in "return flight" or "car insurance"."""
    has_alias = any(t.plain in (",", "(") for t in s.head)
    narrowing = [t for t in unshared if t.term in s.subject and not t.traits & g.NAME]
    return bool(narrowing) and len(s.subject) > 1 and not has_alias


def _has_other_verb(a: Statement, b: Statement) -> bool:
    return a.verb.term != b.verb.term and not (_shape(a) or _shape(b))


def _shape(s: Statement) -> bool:
    return bool(s.verb.traits & g.COPULA or not s.verb.text)


def _run_together(head: list[Token]) -> str:
    return "".join([t.plain for t in head if t.traits & g.CONTENT])
