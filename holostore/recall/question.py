"""Read a message as a question: its words, the period it names, and what kind of message it is."""

from datetime import datetime
from typing import NamedTuple

from .. import lexicon
from ..text.dates import Period, period_in
from ..text.function_words import AUXILIARIES, COURTESIES, FIRST_PERSON, QUESTION_WORDS
from ..text.messages import read_message
from ..text.words import Word, words

MAX_WORDS = 24
MAX_BACKGROUND = 60

_POINTING_BACK = frozenset("it its they them their he him his she her that those there one".split())
_ABOUT_THE_PAST = frozenset(
    "before previous previously earlier old former formerly originally was were".split()
)
_ABOUT_THE_LATEST = frozenset("last latest recent recently lately newest current currently now".split())
_LEAD_INS = COURTESIES | {"can", "could", "would", "will", "you", "now", "and", "also", "just", ","}


class Question(NamedTuple):
    words: list[Word]
    background: list[Word]  # from what was pasted or, for a follow-up, from the turn before
    follows_up: bool
    period: Period | None
    personal: bool  # it says "I", "my" or "we"
    is_task: bool  # it asks for something to be done
    about_past: bool
    wants_latest: bool
    points_at: frozenset[str]  # the terms that follow "the" or "my", as things that both sides know


def read_question(message: str, previous_turn: str, now: datetime) -> Question:
    asked, pasted, quoted = read_message(message)
    found = words(asked)
    plain = [word.plain for word in found]
    present = set(plain)
    period, spent = period_in(plain, now)
    own = _distinct([word for at, word in enumerate(found) if at not in spent])[-MAX_WORDS:]
    refers_back = plain[:1] == ["and"] or plain[:2] in (["what", "about"], ["how", "about"])
    refers_back |= len(own) <= 3 and not _POINTING_BACK.isdisjoint(present)
    asks = "?" in present or not QUESTION_WORDS.isdisjoint(present)
    follows_up = bool(refers_back and asks and not pasted and (quoted or previous_turn))
    background = _distinct(words(quoted or previous_turn if follows_up else pasted))
    asked_terms = {word.term for word in own}
    background = [w for w in background if w.term not in asked_terms and w.term and not w.text[0].isdigit()]
    opening = next((word for word in found if word.plain not in _LEAD_INS), None)
    return Question(
        own,
        sorted(background, key=lambda word: word.zipf)[:MAX_BACKGROUND],
        follows_up,
        period,
        personal=not FIRST_PERSON.isdisjoint(present - {"me"}),
        is_task=opening is not None and _is_command(opening) and len(own) > 1,
        about_past=not _ABOUT_THE_PAST.isdisjoint(present) or " used to " in asked.lower(),
        wants_latest=not _ABOUT_THE_LATEST.isdisjoint(present) and not period,
        points_at=_pointed_at(found),
    )


def _distinct(found: list[Word]) -> list[Word]:
    return list({word.term or word.parts: word for word in found if word.term or word.parts}.values())


def _is_command(word: Word) -> bool:
    plain_verb = word.flags & lexicon.VERB and not word.flags & (lexicon.INFLECTED | lexicon.NAME)
    return bool(plain_verb) and word.plain not in AUXILIARIES


def _pointed_at(found: list[Word]) -> frozenset[str]:
    pointed, inside = set(), False
    for word in found:
        if word.term and inside:
            pointed.add(word.term)
        inside = word.plain in ("the", "my", "our", "'s") or (inside and bool(word.term))
    return frozenset(pointed)
