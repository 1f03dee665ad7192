"""Tell a mended wording from a new statement."""

from .function_words import NEGATIONS
from .spelling import likeness
from .words import terms, words

_MAX_TEXT = 4000


def says_something_new(old: str, new: str) -> bool:
    """Whether an edit changes a word, a figure or a negation, rather than a typo, a stop or added detail."""
    before, after = words(old[:_MAX_TEXT]), words(new[:_MAX_TEXT])
    denials = ([word.plain in NEGATIONS for word in text].count(True) for text in (before, after))
    if len(set(denials)) > 1:
        return True
    gone, come = set(terms(before)) - set(terms(after)), set(terms(after)) - set(terms(before))
    mended = {term for term in gone if term.isalpha() and any(likeness(term, other) for other in come)}
    return bool(come and gone - mended)
