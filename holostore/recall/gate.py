"""Decide which of the best facts are good enough to be shown unasked."""

from collections.abc import Sequence
from math import inf, log10
from operator import mul
from typing import NamedTuple

from ..text.kinds import RULE
from ..text.words import Word, rarity
from .question import Question, is_name
from .ranking import Ranker, Scored

LEAST_ODDS = -0.6  # below even, since a marked, dated line costs less than a forgotten allergy
LEAST_SHARE = 0.5  # of the best score, for the facts after the first
LEAST_OWN_SHARE = 0.25
WHOLE, OWN_SHARE_OF_WHOLE = 0.9, 0.55  # beside a fact that holds the whole question, others need more
SURE_ODDS, WHEN_UNSURE = 0.0, 4
LEAST_RELEVANCE = 0.1
LEAST_COSINE = 0.25
_HELD = 0.6  # a fact that earns this much of a word holds it, and not just a related word
_HINTED = 0.3
_EVERYDAY_ZIPF = 5.3


class Evidence(NamedTuple):
    """What tells a message that memory helps with from one that merely shares a word with a fact."""

    always: float
    words: float  # the share of the message that the best fact holds
    related: float  # how much it holds through related words
    meaning: float  # the best cosine
    two_words: float  # it holds two different words
    name: float  # it holds a name or identifier of the message
    unknown_name: float  # the message names something that no good fact holds
    pointed_at: float  # it holds a word after "the" or "my"
    lacks_mine: float  # no good fact holds a word after "my"
    any_such: float  # it holds a word after "a"
    in_period: float
    personal: float
    task: float
    rule: float  # a standing preference holds a word of the task
    general: float
    remark: float  # the message neither asks nor orders
    background: float  # it holds words of a paste or of the turn before
    foreign: float  # the lexicon cannot speak for this message
    size: float  # log10 of the number of facts: chance matches grow with it


# Log-odds for each. scripts/fit_gate.py fits and cross-validates them.
WEIGHTS = Evidence(
    always=-3.5,
    words=2.9,
    related=5.7,
    meaning=3.6,
    two_words=2.8,
    name=2.4,
    unknown_name=-0.7,
    pointed_at=0.3,
    lacks_mine=-0.6,
    any_such=-2.2,
    in_period=2.0,
    personal=2.3,
    task=0.7,
    rule=1.0,
    general=-3.2,
    remark=-2.1,
    background=2.4,
    foreign=2.1,
    size=-0.5,
)


def helpful(ranker: Ranker, best: Sequence[Scored], count: int) -> list[Scored]:
    best = _on_the_subject(ranker, [scored for scored in best if not scored.has_rival])
    if not best or is_small_talk(ranker.question):
        return []
    leader = lead(best)
    odds = inf if is_plainly_asked_for(ranker, leader) else sum(map(mul, WEIGHTS, evidence(ranker, best)))
    if odds < LEAST_ODDS:
        return []
    count = min(count, WHEN_UNSURE) if odds < SURE_ODDS else count
    least_own = leader.own * (OWN_SHARE_OF_WHOLE if leader.words >= WHOLE else LEAST_OWN_SHARE)
    chosen: list[Scored] = []
    for scored in best:
        close = scored.score >= LEAST_SHARE * best[0].score or scored.outdated_by or scored is leader
        stands = scored.own + scored.in_period >= least_own or scored.source in chosen or scored.lift
        if close and stands and not any(_repeats(scored, other) for other in chosen):
            chosen.append(scored)
    # A long line of outdated values must not push out facts that hold.
    crowding = [scored for scored in chosen if scored.outdated_by][1:]
    return ([scored for scored in chosen if scored not in crowding] + crowding[:2])[:count]


def _on_the_subject(ranker: Ranker, best: list[Scored]) -> list[Scored]:
    """For "and its port?", another service's port would be a wrong answer."""
    question, concepts = ranker.question, ranker.query.concepts
    if not question.follows_up:
        return best
    both = [s for s in best if len({concepts[at].own for at in s.earned}) == 2]
    kept = [scored for scored in best if scored in both or scored.source in both]
    return kept if kept or question.lacks_subject else best


def lead(best: Sequence[Scored]) -> Scored:
    """The fact that answers best by its own words, whatever has been ranked above it."""
    return max(best, key=lambda scored: scored.own + scored.situation)


def relevant(best: Sequence[Scored]) -> list[Scored]:
    """Those with some claim of their own, and not just the luck of being saved beside a good answer."""
    least = LEAST_RELEVANCE * lead(best).own if best else 0.0
    return [
        s
        for s in best
        if s.source or s.in_period or (s.own >= least and (s.words or s.cosine >= LEAST_COSINE))
    ]


def is_small_talk(question: Question) -> bool:
    """Everyday words about the conversation itself: "did that work?"."""
    tied = question.personal or question.definite or question.period or question.background
    everyday = all(word.zipf >= _EVERYDAY_ZIPF for word in question.words)
    return everyday and not tied and (question.points_back or question.is_remark)


def is_plainly_asked_for(ranker: Ranker, leader: Scored) -> bool:
    """One ordinary word is enough where it is all that is asked about: "where is the ladder?"."""
    question, concepts = ranker.question, ranker.query.concepts
    own = [(at, concept) for at, concept in enumerate(concepts) if concept.own]
    return (
        all(leader.earned.get(at, 0.0) >= _HELD * concept.weight for at, concept in own)
        and any(c.word.zipf < _EVERYDAY_ZIPF or c.word.term in question.definite for _, c in own)
        and not (question.indefinite or question.is_remark)
    )


def evidence(ranker: Ranker, best: Sequence[Scored]) -> Evidence:
    question, query, leader = ranker.question, ranker.query, lead(best)
    held: set[Word] = set()
    related = pointed_at = any_such = 0.0
    background = unknown_name = lacks_mine = False
    for at, (word, weight, _, own) in enumerate(query.concepts):
        share = leader.earned.get(at, 0.0) / weight
        if not own:
            background |= share > 0
            continue
        if share >= _HELD:
            held.add(word if word.term else word._replace(term=str(at // 3)))
        else:
            related += share * rarity(word.zipf) / (len(word.parts) or 1)
            if all(scored.earned.get(at, 0.0) < _HINTED * weight for scored in best):
                unknown_name |= is_name(word)
                lacks_mine |= word.term in question.mine
        pointed_at = max(pointed_at, share * (word.term in question.definite))
        any_such = max(any_such, share * (word.term in question.indefinite))
    foreign = not query.vector or not all(word.plain.isascii() for word in question.words)
    return Evidence(
        always=1,
        words=leader.words,
        related=min(related, 1.0),
        meaning=max(scored.cosine for scored in best),
        two_words=len(held) > 1,
        name=any(map(is_name, held)),
        unknown_name=unknown_name and not foreign,
        pointed_at=pointed_at,
        lacks_mine=lacks_mine,
        any_such=any_such * (not question.is_task),
        in_period=leader.in_period,
        personal=question.personal,
        task=question.is_task,
        rule=question.is_task and any(RULE in scored.entry.terms and scored.words > 0.15 for scored in best),
        general=question.is_general,
        remark=question.is_remark,
        background=background,
        foreign=foreign,
        size=log10(query.frequencies.get("", 1)),
    )


def _repeats(scored: Scored, other: Scored) -> bool:
    """Whether a fact only rewords one that is already chosen."""
    if scored.outdated_by:
        return False
    return not {*scored.restated_by, scored.entry.fact_id}.isdisjoint(
        (*other.restated_by, other.entry.fact_id)
    )
