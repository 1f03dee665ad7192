"""Read text as a few statements: a subject, a verb, what is said of the subject, and any cues."""

from typing import NamedTuple

from ..text.words import Word, words
from . import grammar as g
from .grammar import Token
from .values import DATE_KINDS, Value, take_values

MAX_STATEMENTS = 3
NO_WORD = Token("", "", "", 0.0, 0)

Terms = frozenset[str]
Values = dict[Token, list[Value]]

_ABBREVIATIONS = frozenset("dr mr mrs ms prof st vs approx inc ltd jr".split())
_LABEL_KINDS = DATE_KINDS | {"number", "port", "address", "day"}
_CUES = g.NEGATOR | g.ADDITION | g.HEDGE | g.VALUE | g.FOREIGN


class Statement(NamedTuple):
    """One clause."""

    head: list[Token]  # its subject
    verb: Token
    tail: list[Token]  # what is said of the subject
    rejected: list[Token]  # what follows "instead of", "switched from" or "prefers ... over"
    subject: Terms  # empty for the user
    terms: Terms  # of the head, verb and tail
    values: list[Value]
    traits: int  # its cues; PAST for a past event, FOREIGN if it is not in English


def read_statements(text: str) -> tuple[list[Statement], list[Token], list[Value]]:
    """The statements that a text opens with, all its words, and all its values."""
    found = words(text)
    if not found:
        return [], [], []
    tokens = list(map(g.token, found))
    tokens[0] = g.opening(found[0])
    _read_in_pairs(tokens, found)
    if not text.isascii():
        tokens = g.with_unspaced_runs_split(tokens, found)
    values = take_values(tokens)
    statements: list[Statement] = []
    for clause in _clauses(tokens)[:MAX_STATEMENTS]:
        statements.append(_statement(clause, values, statements[-1].head if statements else []))
    return statements, tokens, [value for some in values.values() for value in some]


def terms(tokens: list[Token], trait: int = g.CONTENT) -> Terms:
    return frozenset([t.term for t in tokens if t.traits & trait])


def traits_of(tokens: list[Token]) -> int:
    traits = 0
    for word in tokens:
        traits |= word.traits
    return traits


def _read_in_pairs(tokens: list[Token], found: list[Word]) -> None:
    """Correct the traits that depend on the next or the previous word."""
    for at in [at for at, t in enumerate(tokens[:-1]) if t.traits & (g.BREAK | g.JOINT)]:
        word, following = tokens[at], tokens[at + 1]
        before = tokens[at - 1] if at else NO_WORD
        is_initial = before.text.isupper() and len(before.plain.rpartition(".")[2]) == 1
        if word.plain == "." and (is_initial or before.plain in _ABBREVIATIONS):
            tokens[at] = NO_WORD
        elif word.plain in ".!?":
            tokens[at + 1] = g.opening(found[at + 1])
        elif (pair := (word.plain, following.plain)) in g.PHRASES and not (
            word.plain == "used" and before.traits & g.FINITE
        ):
            text, traits = f"{word.text} {following.text}", g.PHRASES[pair]
            tokens[at] = Token(text, text.lower(), "like" if traits & g.LIKING else "", 6.0, traits)
            tokens[at + 1] = following if traits & g.CHANGE and following.plain == "to" else NO_WORD


def _clauses(tokens: list[Token]) -> list[list[Token]]:
    """The clauses that assert something: not questions, exclamations or reasons."""
    clauses = []
    start, is_aside = 0, False
    for at in [at for at, t in enumerate(tokens) if t.traits & (g.BREAK | g.ASIDE | g.JOINT)]:
        word = tokens[at]
        if word.traits & g.JOINT and not _joins_clauses(tokens, at):
            continue
        if at > start and not is_aside and word.plain not in "?!":
            clauses.append(tokens[start:at])
        start, is_aside = at + 1, bool(word.traits & g.ASIDE) and at > start
    return [*clauses, tokens[start:]] if start < len(tokens) and not is_aside else clauses


def _joins_clauses(tokens: list[Token], at: int) -> bool:
    if tokens[at].plain not in ("and", ",") or at + 2 >= len(tokens):
        return False
    first = tokens[at + 1]
    if tokens[at].plain == ",":
        return bool(first.traits & g.PRONOUN)
    if (
        tokens[at - 1].plain == ","
        or first.traits & (g.AUXILIARY | g.PRONOUN)
        or first.plain in ("i", "no longer")
    ):
        return True
    if first.traits & g.SURE_VERB:
        return first.plain.endswith("s") or bool(first.traits & (g.ENDING | g.CHANGE))
    return bool(first.traits & g.CHANGE and tokens[at + 2].traits & g.VERB)


def _statement(clause: list[Token], values: Values, previous_head: list[Token]) -> Statement:
    every = traits_of(clause)
    head, verb, tail, is_past = _parts(clause)
    traits = every & _CUES | verb.traits & (g.CHANGE | g.ENDING | g.LIKING)
    if every & (g.CHANGE | g.ENDING):  # "now" is a cue anywhere, but not "the wall switch"
        traits |= traits_of([t for t in clause if not t.traits & g.VERB]) & (g.CHANGE | g.ENDING)
    if verb.traits & (g.VERB | g.AUXILIARY) or verb.plain == ":":
        traits &= ~g.FOREIGN
    if is_past and not (traits & (g.CHANGE | g.ENDING) or verb.traits & g.ONCE):
        traits |= g.PAST
    tail, rejected = (
        _split_rejected(verb, tail) if every & (g.PREPOSITION | g.NEGATOR | g.CHANGE) else (tail, [])
    )
    if rejected and not traits & g.LIKING:
        traits = traits & ~(g.NEGATOR if rejected[0].plain == "not" else 0) | g.CHANGE
    in_head = traits_of(head)
    if not in_head & g.CONTENT and verb.traits & g.CHANGE:  # "Moved the NAS to ..."
        end = next((at for at, t in enumerate(tail) if t.plain in ("to", "for", "with")), 0)
        head, tail = tail[:end], tail[end:]
    elif not in_head & (g.CONTENT | g.USER | g.VALUE):
        head = head + [t for t in previous_head if not t.traits & g.DENIAL]
    stated = []
    if every & g.VALUE:
        head = [_label(t) if t.traits & g.VALUE and values[t][0].kind in _LABEL_KINDS else t for t in head]
        stated = [value for t in head + tail if t.traits & g.VALUE for value in values[t]]
    subject = terms(head)
    return Statement(head, verb, tail, rejected, subject, subject | terms([verb, *tail]), stated, traits)


def _label(value: Token) -> Token:
    """A number or date in a subject is part of its name, as in "room 20"."""
    return value._replace(term=value.text.lower(), zipf=3.0, traits=g.CONTENT | g.NAME)


def _parts(clause: list[Token]) -> tuple[list[Token], Token, list[Token], bool]:
    """A clause's subject, main verb and the rest, and whether it is in the past."""
    at = _verb_at(clause)
    if at is None:  # a note such as "printer at 10.0.0.7", or another language
        starts = (n for n, t in enumerate(clause) if n and t.traits & (g.PREPOSITION | g.VALUE))
        at = next(starts, len(clause))
        return clause[:at], NO_WORD, clause[at:], False
    head, verb, tail = clause[:at], clause[at], clause[at + 1 :]
    if (
        verb.plain == ":"
        and traits_of(tail) & (g.AUXILIARY | g.USER | g.PRONOUN)
        and ":" not in [t.plain for t in tail]
    ):
        inner, verb, tail, is_past = _parts(tail)  # a heading or a speaker, then a sentence
        return head + inner, verb, tail, is_past
    if verb.traits & g.COPULA and head and head[-1].plain == "there" and tail:
        return _existence(tail)
    # With no auxiliary, a participle is a note's passive: "thermostat set to 18".
    is_past = bool(verb.traits & g.PAST) and verb.plain not in ("set", "kept", "stored", "based", "located")
    if verb.traits & g.AUXILIARY:
        for n, word in enumerate(tail):
            if word.traits & (g.PAST | g.SURE_VERB | g.COPULA) or (
                word.traits & g.VERB
                and (
                    word.plain.endswith("ing")
                    or not verb.traits & g.COPULA
                    and verb.plain not in ("has", "have")
                )
            ):
                is_past |= verb.plain in ("has", "have", "'ve") and tail[n - 1].plain != "been"
                head, verb, tail = (
                    head + [t for t in (verb, *tail[:n]) if t.traits & g.DENIAL],
                    word,
                    tail[n + 1 :],
                )
                break
            if word.traits & (g.CONTENT | g.DETERMINER | g.PREPOSITION | g.VALUE):
                break
    if head and head[0].traits & g.PREPOSITION:  # "After the review, the salary is ..."
        comma = next((n for n, t in enumerate(head) if t.plain == ","), 0)
        head, tail = head[comma:], tail + head[:comma]
    return head, verb, tail, is_past


def _existence(words: list[Token]) -> tuple[list[Token], Token, list[Token], bool]:
    """Read what follows "there is" as a subject and what is said of it."""
    for at, word in enumerate(words):
        if word.traits & g.VERB and word.plain.endswith("ing") and words[at - 1].traits & g.CONTENT and at:
            return words[:at], word, words[at + 1 :], False
    at = next((n for n, t in enumerate(words) if t.traits & g.PREPOSITION), len(words))
    return words[:at], NO_WORD, words[at:], False


def _verb_at(clause: list[Token]) -> int | None:
    before, in_relative = NO_WORD, False
    for at, word in enumerate(clause):
        if word.plain in ("that", "where") and before.traits & g.CONTENT:
            in_relative = True
        elif in_relative and word.traits & (g.VERB | g.FINITE):
            in_relative = False
        elif word.traits & g.FINITE or (
            word.traits & g.VERB and _is_verb(before, word, clause[at + 1 : at + 2])
        ):
            return at
        before = word
    return None


def _is_verb(before: Token, word: Token, rest: list[Token]) -> bool:
    """Whether a word that can also be a noun or an adjective is the verb here."""
    following = rest[0] if rest else NO_WORD
    if before.traits & g.NEGATOR and before.traits & g.ENDING:
        return True
    if (
        before.traits & (g.DETERMINER | g.PREPOSITION)
        or following.traits & g.FINITE
        or word.plain.endswith("ing")
    ):
        return False
    if before.traits & (g.USER | g.NEGATOR | g.PRONOUN) or (
        word.traits & g.PAST and before.traits & ~g.VALUE
    ):
        return True
    if before is NO_WORD:
        is_plural = word.plain.endswith("s") and following.traits & (g.SURE_VERB | g.CHANGE)
        return bool(word.traits & (g.PAST | g.SURE_VERB)) and not (is_plural or following.traits & g.PAST)
    if word.traits & g.SURE_VERB:
        return True
    is_noun = following.traits & (g.SURE_VERB | g.CHANGE) or following.plain == "of"
    return (
        bool(
            word.traits & (g.INFLECTED | g.PLACING)
            or before.plain.endswith("s")
            and before.traits & g.CONTENT
        )
        and not is_noun
    )


def _split_rejected(verb: Token, tail: list[Token]) -> tuple[list[Token], list[Token]]:
    """Part the words that hold now from those that name what was replaced or is liked less."""
    plain = [t.plain for t in tail] + [""]
    markers = {"instead", "rather"}
    if verb.traits & g.CHANGE:
        markers.add("from")
    if verb.traits & g.LIKING:
        markers |= (
            {"over", "than", "to"}
            if verb.plain.startswith("prefer") and plain[0] != "to"
            else {"over", "than"}
        )
    start = next(
        (at for at, w in enumerate(plain) if w in markers or (w == "not" and plain[at - 1] == ",")), None
    )
    if start is None and verb.plain.startswith(("replac", "swap")) and "by" not in plain:
        start = 0
    if start is None:
        return tail, []
    ends = (at for at in range(start + 1, len(tail)) if plain[at] in ("to", "with", "for", "as", ",", "and"))
    end = next(ends, len(tail))
    return tail[:start] + tail[end:], tail[start:end]
