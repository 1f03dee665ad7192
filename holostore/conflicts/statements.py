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
_OUTCOMES = frozenset("to into from".split())
_PERFECT = frozenset("has have 've".split())
_SENTENCE = g.AUXILIARY | g.USER | g.PRONOUN
_FINITE_VERB = g.FINITE | g.SURE_VERB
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
    old_values: list[Value]  # among the rejected words
    topic: list[Token]  # the content words of the head, verb and tail
    traits: int  # its cues; PAST for a past event, FOREIGN if it is not in English

    @property
    def words(self) -> list[Token]:
        return [*self.head, self.verb, *self.tail]


def read_statements(text: str) -> tuple[list[Statement], list[Token], list[Value]]:
    """The statements that a text opens with, all its words, and all its values."""
    found = words(text)
    if not found:
        return [], [], []
    tokens = list(map(g.token, found))
    tokens[0] = g.opening(found[0])
    has_gaps = _read_in_pairs(tokens, found)
    if not text.isascii():
        tokens = g.with_unspaced_runs_split(tokens, found)
    if has_gaps:
        tokens = [t for t in tokens if t is not NO_WORD]
    values = take_values(tokens)
    statements: list[Statement] = []
    for clause in _clauses(tokens)[:MAX_STATEMENTS]:
        statements.append(_statement(clause, values, statements[-1].head if statements else []))
    has_speaker = any(t.plain == ":" for t in tokens[1:3]) and not traits_of(tokens[:1]) & g.CHANGE
    if has_speaker and ("!" in text or "?" in text or (". " in text and traits_of(tokens) & _SENTENCE)):
        statements = []  # a line of talk, which is too loose to judge
    return statements, tokens, [value for some in values.values() for value in some]


def terms(tokens: list[Token], trait: int = g.CONTENT) -> Terms:
    return frozenset([t.term for t in tokens if t.traits & trait])


def traits_of(tokens: list[Token]) -> int:
    traits = 0
    for word in tokens:
        traits |= word.traits
    return traits


def _read_in_pairs(tokens: list[Token], found: list[Word]) -> bool:
    """Correct the traits that depend on a neighbour. Return whether a word gave way to NO_WORD."""
    has_gaps = False
    for at in [at for at, t in enumerate(tokens[:-1]) if t.traits & (g.BREAK | g.JOINT)]:
        word, following = tokens[at], tokens[at + 1]
        before = tokens[at - 1] if at else NO_WORD
        is_initial = before.text.isupper() and len(before.plain.rpartition(".")[2]) == 1
        if word.plain == "." and (is_initial or before.plain in _ABBREVIATIONS):
            tokens[at], has_gaps = NO_WORD, True
        elif word.plain in ".!?":
            tokens[at + 1] = g.opening(found[at + 1])
        elif word.plain in ("get", "gets") and following.traits & g.PAST:  # a passive, as with "is"
            tokens[at] = word._replace(term="", traits=g.FINITE)
        elif (pair := (word.plain, following.plain)) in g.PHRASES and not (
            word.plain == "used" and before.traits & g.FINITE
        ):
            text, traits = f"{word.text} {following.text}", g.PHRASES[pair]
            tokens[at] = Token(text, text.lower(), "like" if traits & g.LIKING else "", 6.0, traits)
            tokens[at + 1] = following if traits & g.CHANGE and following.plain == "to" else NO_WORD
            has_gaps = True
    return has_gaps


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
        opens = first.traits & (g.DETERMINER | g.NAME) and traits_of(tokens[at + 2 : at + 5]) & _FINITE_VERB
        return bool(
            first.traits & g.PRONOUN or (opens and traits_of(tokens[max(0, at - 8) : at]) & _FINITE_VERB)
        )
    if tokens[at - 1].plain == "," or first.traits & (g.AUXILIARY | g.PRONOUN) or first.plain == "i":
        return True
    if first.traits & g.VERB:
        return bool(
            first.traits & (g.ENDING | g.CHANGE | g.PLACING)
            or (first.traits & g.SURE_VERB and first.plain[-1] == "s")
            or (first.traits & g.PAST and tokens[at + 2].traits & g.DETERMINER)
        )
    return bool(first.traits & (g.CHANGE | g.ENDING) and tokens[at + 2].traits & g.VERB)


def _statement(clause: list[Token], values: Values, previous_head: list[Token]) -> Statement:
    every = traits_of(clause)
    head, verb, tail, is_past = _parts(clause)
    traits = _cues(clause, every, verb, is_past=is_past)
    rejected: list[Token] = []
    if every & (g.CHANGE | g.LIKING | g.NEGATOR) or "rather" in [t.plain for t in tail]:
        tail, rejected = _split_rejected(verb, tail)
    if rejected and not traits & g.LIKING:
        traits = traits & ~(g.NEGATOR if rejected[0].plain == "not" else 0) | g.CHANGE
    in_head = traits_of(head)
    if verb.traits & g.COPULA and not in_head & g.MANY and "new" in [t.text for t in head[1:]]:
        traits |= g.CHANGE if in_head & g.DEFINITE and not is_past else 0  # "my new dentist is ..."
    if not in_head & g.CONTENT and verb.traits & g.CHANGE:  # "Moved the NAS to ..."
        end = next((at for at, t in enumerate(tail) if t.plain in ("to", "for", "with")), 0)
        head, tail = tail[:end], tail[end:]
    elif not in_head & (g.CONTENT | g.USER | g.VALUE):
        head = head + [t for t in previous_head if not t.traits & g.DENIAL]
    stated = []
    if every & g.VALUE:
        head = [_label(t) if t.traits & g.VALUE and _is_label(t, values[t][0]) else t for t in head]
        stated = [value for t in head + tail if t.traits & g.VALUE for value in values[t]]
    old = [value for t in rejected for value in values.get(t, ())]
    topic = [t for t in (*head, verb, *tail) if t.traits & g.CONTENT]
    return Statement(head, verb, tail, rejected, terms(head), terms(topic), stated, old, topic, traits)


def _cues(clause: list[Token], every: int, verb: Token, *, is_past: bool) -> int:
    traits = every & _CUES | verb.traits & (g.CHANGE | g.ENDING | g.LIKING)
    if verb.traits & g.CHANGE and not verb.plain.startswith(("bec", "replac", "swap")):
        traits &= ~(g.CHANGE if _OUTCOMES.isdisjoint([t.plain for t in clause]) else 0)  # "changed the oil"
    if every & (g.CHANGE | g.ENDING):  # "now" is a cue anywhere, but not "the wall switch"
        traits |= traits_of([t for t in clause if not t.traits & g.VERB]) & (g.CHANGE | g.ENDING)
    if verb.traits & g.ENDING and (traits & g.NEGATOR or verb.plain.endswith("ing")):  # "won't quit"
        traits |= g.HEDGE
    if verb.traits & (g.VERB | g.AUXILIARY) or verb.plain == ":":
        traits &= ~g.FOREIGN
    is_event = is_past and not (traits & (g.CHANGE | g.ENDING) or verb.traits & g.ONCE)
    return traits | (g.PAST if is_event else 0)


def _is_label(word: Token, value: Value) -> bool:
    return value.kind in _LABEL_KINDS and (value.kind != "number" or word.text[0].isdecimal())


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
    is_heading = verb.plain == ":" and (traits_of(tail) & _SENTENCE or traits_of(head) & g.CHANGE)
    if is_heading and ":" not in [t.plain for t in tail]:
        inner, verb, tail, is_past = _parts(tail)  # a heading or a speaker, then a sentence
        return head + inner, verb, tail, is_past
    if verb.traits & g.COPULA and head and head[-1].plain == "there":
        return _existence(tail)
    is_past = verb.traits & g.PAST > 0 and verb.plain not in ("kept", "stored", "based", "located")
    if verb.traits & g.AUXILIARY and (main := _main_verb_at(verb, tail)) is not None:
        is_past |= verb.plain in _PERFECT and tail[main - 1].plain != "been"
        head += [t for t in (verb, *tail[:main]) if t.traits & g.DENIAL]
        verb, tail = tail[main], tail[main + 1 :]
    return head, verb, tail, is_past


def _main_verb_at(auxiliary: Token, tail: list[Token]) -> int | None:
    needs_participle = auxiliary.traits & g.COPULA or auxiliary.plain in _PERFECT
    for at, word in enumerate(tail):
        is_participle = word.traits & (g.PAST | g.PLACING | g.CHANGE | g.ENDING) or word.plain.endswith("ing")
        if word.traits & g.VERB and (is_participle or not needs_participle):
            return at
        if word.traits & (g.CONTENT | g.DETERMINER | g.PREPOSITION | g.VALUE):
            break
    return None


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
    if before.traits & (g.DETERMINER | g.PREPOSITION) or word.plain.endswith("ing"):
        return False
    if following.traits & g.FINITE or following.plain in (",", "of", "'s"):
        return bool(following.plain == "," and before.traits & g.USER)
    if before.traits & (g.USER | g.NEGATOR | g.PRONOUN) or word.traits & g.PAST:
        return True
    # Of two candidates in a row the second is the verb, unless the first can be little else.
    if following.traits & g.SURE_VERB and not following.plain.endswith("ing"):
        return before is not NO_WORD and word.traits & g.SURE_VERB > 0 and not following.traits & g.INFLECTED
    if before is NO_WORD:
        is_subject = following.traits & g.CHANGE or (following.traits & g.MANY and following.traits & g.VERB)
        return word.traits & g.SURE_VERB > 0 and not is_subject
    if word.traits & g.INFLECTED:
        return word.traits & g.SURE_VERB > 0 or not following.traits & g.CHANGE
    # A bare verb needs a plural subject.
    is_plural = before.plain.endswith("s") or not before.traits & g.CONTENT
    return is_plural or (
        word.traits & (g.PLACING | g.CHANGE | g.ENDING) > 0 and following.traits & g.PREPOSITION > 0
    )


def _split_rejected(verb: Token, tail: list[Token]) -> tuple[list[Token], list[Token]]:
    """Part the words that hold now from those that name what was replaced or is liked less."""
    plain = [t.plain for t in tail] + [""]
    markers = {"instead", "rather"}
    if traits_of([verb, *tail]) & g.CHANGE:
        markers |= {"from"} if verb.traits & g.CHANGE else {"was", "previously", "up from", "down from"}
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
