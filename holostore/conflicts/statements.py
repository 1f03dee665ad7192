"""Read words as a few statements: who or what, which attribute, which value, and whether it is denied."""

from typing import NamedTuple

from ..text.words import Word, words
from . import grammar as g
from .grammar import Token
from .values import DATE_KINDS, Value, take_values

MAX_STATEMENTS = 3

Terms = frozenset[str]

_TITLES = frozenset("dr mr mrs ms prof st vs etc approx no".split())
# Pairs of words that act as one cue, by the traits that the first takes.
_PHRASES = {
    ("no", "longer"): g.NEGATOR | g.ENDING,
    ("used", "to"): g.ENDING,
    ("these", "days"): g.CHANGE,
    ("from", "now"): g.CHANGE,
    ("for", "good"): g.CHANGE,
    ("rid", "of"): g.ENDING,
    **{(verb, "up"): g.ENDING | g.VERB | g.SURE_VERB for verb in ("gave", "given")},
    **{(verb, "down"): g.ENDING | g.VERB | g.SURE_VERB for verb in ("shut", "closed")},
    **{(verb, "off"): g.ENDING | g.VERB | g.SURE_VERB for verb in ("came", "come", "taken", "paid")},
    **{(verb, "over"): g.CHANGE | g.VERB | g.SURE_VERB for verb in ("took", "taken")},
    **{(verb, way): g.CHANGE | g.VERB | g.SURE_VERB for verb in ("went", "gone") for way in ("up", "down")},
    ("dropped", "to"): g.CHANGE | g.VERB | g.SURE_VERB,
    ("can't", "stand"): g.NEGATOR | g.LIKING | g.CONTENT | g.VERB | g.SURE_VERB,
    **{("rather", verb): g.LIKING | g.CONTENT | g.VERB | g.SURE_VERB for verb in ("have", "use")},
}
_PHRASE_STARTS = frozenset(first for first, _ in _PHRASES)
_FINITE = g.AUXILIARY | g.COPULA
_CUES = g.NEGATOR | g.ENDING | g.CHANGE | g.ADDITION | g.HEDGE | g.LIKING | g.FOREIGN | g.VALUE
_NO_WORD = Token("", "", "", 0.0, 0)


class Statement(NamedTuple):
    """One clause. Its three lists of words are in the order written."""

    head: list[Token]  # the subject
    verb: Token
    tail: list[Token]  # what is said of the subject
    rejected: list[Token]  # what follows "instead of", "switched from" or "prefers ... over"
    subject: Terms
    terms: Terms  # of all but the rejected words
    values: list[Value]
    traits: int  # those of all its words; PAST for a past event, USER where the user is the subject


def read_statements(text: str) -> tuple[list[Statement], list[Token], list[Value]]:
    """The statements that a text opens with, all its words, and all its values."""
    found = words(text)
    if not found:
        return [], [], []
    tokens = list(map(g.token, found))
    tokens[0] = g.opening(found[0])
    _mark(tokens, found)
    if not text.isascii():
        tokens = g.with_unspaced_runs_split(tokens, found)
    values = take_values(tokens)
    statements: list[Statement] = []
    for clause in _clauses(tokens)[:MAX_STATEMENTS]:
        statements.append(_statement(clause, values, statements[-1] if statements else None))
    return statements, tokens, [value for some in values.values() for value in some]


def turned(s: Statement) -> Statement:
    """Read "Ines is the treasurer" as "The treasurer is Ines"."""
    if s.verb.traits & g.COPULA and s.subject and s.subject == terms(s.head, g.NAME):
        opening = [t for t in s.tail[:3] if not t.traits & g.CHANGE][:2]
        is_definite = opening and (opening[0].traits & g.DEFINITE or opening[-1].plain == "'s")
        if is_definite and not any(t.traits & g.DEFINITE for t in s.head):
            return s._replace(head=s.tail, tail=s.head, subject=terms(s.tail))
    return s


def occupation(s: Statement) -> Token | None:
    """The job in "is a bus driver" or "works as a nurse"."""
    job = None
    if s.verb.traits & (g.COPULA | g.CHANGE) or s.verb.plain.startswith("work"):
        for word in s.tail:
            if word.traits & g.OCCUPATION and not word.traits & (g.MANY | g.PERSON):
                job = word
            elif word.traits & (g.PREPOSITION | g.DEFINITE) and word.plain != "as":
                break
            elif word.traits & g.CONTENT:
                job = None
    return job


def terms(tokens: list[Token], trait: int = g.CONTENT) -> Terms:
    return frozenset([t.term for t in tokens if t.traits & trait])


def _mark(tokens: list[Token], found: list[Word]) -> None:
    """Correct the traits that depend on the next or the previous word."""
    for at in [at for at, t in enumerate(tokens[:-1]) if t.traits & g.BREAK or t.plain in _PHRASE_STARTS]:
        word, following = tokens[at], tokens[at + 1]
        before = tokens[at - 1] if at else _NO_WORD
        if word.plain == "." and (
            before.plain in _TITLES or len(before.plain.rpartition(".")[2]) == 1 and before.text.isupper()
        ):
            tokens[at] = word._replace(traits=0)
        elif word.traits & g.BREAK:
            tokens[at + 1] = g.opening(found[at + 1])
        elif (traits := _PHRASES.get((word.plain, following.plain))) and not (
            word.plain == "used" and before.traits & _FINITE
        ):
            text = f"{word.text} {following.text}"
            tokens[at] = Token(text, text.lower(), "like" if traits & g.LIKING else "", 5.0, traits)
            tokens[at + 1] = following if following.plain == "to" else _NO_WORD


def _clauses(tokens: list[Token]) -> list[list[Token]]:
    """The clauses that assert something: not questions, and not reasons."""
    clauses = []
    start, is_aside, end = 0, False, len(tokens)
    for at in [
        at for at, t in enumerate(tokens) if t.traits & (g.BREAK | g.ASIDE) or t.plain in ("and", ",")
    ]:
        word = tokens[at]
        if word.plain in ("and", ",") and not (_starts_clause(tokens[at + 1 : at + 3], word, tokens[at - 1])):
            continue
        if at > start and not is_aside and word.plain != "?":
            clauses.append(tokens[start:at])
        start, is_aside = at + 1, bool(word.traits & g.ASIDE) and at > start
    return [*clauses, tokens[start:]] if start < end and not is_aside else clauses


def _starts_clause(following: list[Token], joint: Token, before: Token) -> bool:
    if len(following) < 2:
        return False
    first, second = following
    if joint.plain == ",":
        return bool(first.traits & g.PRONOUN)
    if before.plain == "," or first.traits & (g.AUXILIARY | g.PRONOUN) or first.plain == "i":
        return True
    is_verb = first.traits & g.SURE_VERB and first.plain.endswith("s")
    return bool(is_verb or first.traits & g.CHANGE and second.traits & g.VERB)


def _verb_at(clause: list[Token]) -> int:
    """Where the subject ends, or -1 if no verb is found."""
    before, in_relative = _NO_WORD, False
    for at, word in enumerate(clause):
        traits = word.traits
        if traits & _FINITE and not in_relative:
            return at
        if word.plain in ("that", "where") and before.traits & g.CONTENT:
            in_relative = True
        elif traits & (g.VERB | _FINITE) and not before.traits & (g.DETERMINER | g.PREPOSITION):
            following = clause[at + 1] if at + 1 < len(clause) else _NO_WORD
            if in_relative:
                in_relative = False
            elif not at:
                is_finite = traits & g.PAST or traits & g.SURE_VERB and not word.plain.endswith("ing")
                if is_finite and not following.traits & _FINITE:
                    return at
            elif before.traits & (g.USER | g.NEGATOR | g.PRONOUN) and not following.traits & g.COPULA:
                return at
            elif traits & (g.SURE_VERB | g.INFLECTED | g.PLACING) and not word.plain.endswith("ing"):
                is_noun = (
                    following.traits & _FINITE
                    or following.plain in ("of", "now")
                    and not traits & g.SURE_VERB
                )
                if not (is_noun or not traits & g.SURE_VERB and following.traits & g.SURE_VERB):
                    return at
        before = word
    return -1


def _statement(
    clause: list[Token], values: dict[Token, list[Value]], previous: Statement | None
) -> Statement:
    traits = 0
    for word in clause:
        traits |= word.traits
    traits &= _CUES
    at = _verb_at(clause)
    verb = _NO_WORD
    if at < 0:  # a note such as "printer at 10.0.0.7", or another language
        at = next(
            (n for n, t in enumerate(clause) if n and t.traits & (g.PREPOSITION | g.VALUE)), len(clause)
        )
    else:
        verb = clause[at]
    head, tail = clause[:at], clause[at + (verb is not _NO_WORD) :]
    if verb.traits & g.PAST:
        traits |= g.PAST
    if verb.traits & _FINITE and verb.plain != ":":
        for n, word in enumerate(tail):
            if word.traits & (g.VERB | g.COPULA) and (
                word.traits & (g.PAST | g.SURE_VERB | g.COPULA) or word.plain.endswith("ing")
            ):
                if (
                    verb.plain in ("has", "have", "'ve")
                    and word.traits & g.PAST
                    and tail[n - 1].plain != "been"
                ):
                    traits |= g.PAST
                verb, tail = word, tail[n + 1 :]
                break
            if word.traits & (g.CONTENT | g.DETERMINER | g.PREPOSITION | g.VALUE):
                break
    if head and head[0].traits & g.PREPOSITION:  # "After the review, the salary is ..."
        comma = next((n for n, t in enumerate(head) if t.plain == ","), 0)
        head, tail = head[comma:], tail + head[:comma]
    if not verb.traits & (g.CHANGE | g.ENDING) and not any(
        t.traits & (g.CHANGE | g.ENDING) and not t.traits & g.VERB for t in clause
    ):
        traits &= ~(g.CHANGE | g.ENDING)  # "the wall switch", "the left knee"
    if traits & g.CHANGE or verb.traits & (g.ONCE | g.ENDING):
        traits &= ~g.PAST
    rejected: list[Token] = []
    if traits & (g.CHANGE | g.LIKING | g.NEGATOR) or "rather" in [t.plain for t in tail]:
        tail, rejected = _split_rejected(verb, tail)
        if rejected and rejected[0].plain == "not":
            traits = traits & ~g.NEGATOR | g.CHANGE
    if traits & g.VALUE:
        head = _with_labels(head, values)
    subject = terms(head)
    if not subject and verb.traits & g.CHANGE:  # "Moved the NAS to ..."
        end = next((n for n, t in enumerate(tail) if t.plain in ("to", "for", "with")), 0)
        head, tail = _with_labels(tail[:end], values), tail[end:]
        subject = terms(head)
    elif not subject and previous and not any(t.traits & g.USER for t in head):
        head, subject = previous.head, previous.subject
    if not subject:
        traits |= g.USER
    said = subject | terms([verb, *tail])
    stated = [v for t in head + tail if t.traits & g.VALUE for v in values[t]] if traits & g.VALUE else []
    return Statement(head, verb, tail, rejected, subject, said, stated, traits)


def _with_labels(head: list[Token], values: dict[Token, list[Value]]) -> list[Token]:
    """A number or date in a subject names it, as in "VLAN 20" or "the March invoice"."""
    return [
        t._replace(term=t.text.lower(), traits=g.CONTENT | g.NAME)
        if t.traits & g.VALUE and values[t][0].kind in _LABEL_KINDS
        else t
        for t in head
    ]


_LABEL_KINDS = DATE_KINDS | {"number", "port", "address", "day"}


def _split_rejected(verb: Token, tail: list[Token]) -> tuple[list[Token], list[Token]]:
    """Part the words that hold now from those that name what was replaced or is liked less."""
    plain = [t.plain for t in tail] + [""]
    start = None
    for at, word in enumerate(plain[:-1]):
        if (
            (word, plain[at + 1]) in (("instead", "of"), ("rather", "than"))
            or (word == "not" and plain[at - 1] == ",")
            or (word == "from" and verb.traits & g.CHANGE)
            or (word in ("over", "than") and verb.traits & g.LIKING)
            or (word == "to" and at and verb.plain.startswith("prefer") and tail[0].plain != "to")
        ):
            start = at
            break
    if start is None and verb.plain.startswith(("replac", "swap")) and "by" not in plain:
        start = 0
    if start is None:
        return tail, []
    ends = (n for n in range(start + 2, len(tail)) if plain[n] in ("to", "with", "for", "as", ",", "and"))
    end = next(ends, len(tail))
    return tail[:start] + tail[end:], tail[start:end]
