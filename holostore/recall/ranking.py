"""How well a fact answers a question. Pure formulas, with the weights that docs/recall.md explains."""

from collections.abc import Iterable

from .. import lexicon
from ..models import Entry
from .concepts import Query
from .question import Question

MEANING = 0.6
LENGTH = 0.08
PERIOD = 0.3
PREFERENCE = 0.08
SAME_DAY = 0.1
NEIGHBOUR = 0.2
LINK = 0.6
LATEST = 0.05
RIVAL = 0.5  # what is left of a fact about pve-02 when pve-01 was asked for
TRUST = 0.4
OUTDATED = 0.7

_TYPICAL_TERMS = 10
_DAY = 86400


class Scored:
    """A candidate, with the parts of its score."""

    __slots__ = (
        "context",
        "earned",
        "entry",
        "factor",
        "link",
        "meaning",
        "outdated_by",
        "restated_by",
        "score",
        "situation",
        "via",
        "words",
    )

    def __init__(self, entry: Entry, earned: dict[int, float], words: float, meaning: float) -> None:
        self.entry = entry
        self.earned = earned  # weight earned of each concept, by its position in the query
        self.words = words
        self.meaning = meaning
        self.situation = 0.0  # in the period asked about, or a preference that bears on the task
        self.context = 0.0  # saved together with a better answer
        self.link = 0.0  # about something that a better answer names
        self.via = ""
        self.factor = 1.0  # trust, age, a rival identifier, a newer fact
        self.outdated_by: int | None = None
        self.restated_by: int | None = None
        self.score = words + MEANING * meaning

    def total(self) -> None:
        self.score = (
            self.words + MEANING * self.meaning + self.situation + self.context + self.link
        ) * self.factor

    def explained(self) -> tuple[tuple[str, float], ...]:
        parts = {
            "words": self.words,
            "meaning": MEANING * self.meaning,
            "date or preference": self.situation,
            "saved together": self.context,
            f"link through {self.via}": self.link,
        }
        return (
            *((name, round(part, 3)) for name, part in parts.items() if part),
            ("times", round(self.factor, 3)),
        )


class Ranker:
    def __init__(self, question: Question, query: Query, half_life_days: float, now: float) -> None:
        self.question, self.query = question, query
        self._half_life, self._now = half_life_days * _DAY, now
        self.weight = sum(concept.weight for concept in query.concepts) or 1.0
        self._earns: dict[str, list[tuple[int, float]]] = {}
        for at, concept in enumerate(query.concepts):
            for term, gain in concept.gains.items():
                self._earns.setdefault(term, []).append((at, gain * concept.weight))
        self._terms = frozenset(self._earns)
        self._numbered = [word for word in question.words if word.parts and word.term[-1:].isdigit()]

    def score(self, entry: Entry) -> Scored:
        terms = entry.terms.split()
        earned: dict[int, float] = {}
        for term in self._terms.intersection(terms):
            for at, weight in self._earns[term]:
                if weight > earned.get(at, 0.0):
                    earned[at] = weight
        words = sum(earned.values()) / self.weight * (_TYPICAL_TERMS / max(4, len(terms))) ** LENGTH
        scored = Scored(entry, earned, words, max(0.0, lexicon.similarity(self.query.vector, entry.vector)))
        period = self.question.period
        if period and period.holds(entry.stated):
            scored.situation = PERIOD
        elif self.question.is_task and entry.marks.endswith("!"):
            scored.situation = PREFERENCE
        scored.factor = 1 + TRUST * (entry.trust - 0.5)
        if self._numbered and self._has_rival(terms):
            scored.factor *= RIVAL
        if self._half_life and entry.stated:
            scored.factor *= 0.5 ** (max(0.0, self._now - entry.stated) / self._half_life)
        scored.total()
        return scored

    def _has_rival(self, terms: list[str]) -> bool:
        if any(word.term in terms for word in self._numbered):
            return False
        families = [word.term.rstrip("0123456789") for word in self._numbered]
        return any(term[-1].isdigit() and term.rstrip("0123456789") in families for term in terms)

    def credit_link(self, source: Scored, target: Scored, via: str) -> bool:
        """Credit a fact about something that `source` names, for the part of the question that is still open."""
        joint = source.earned | {at: w for at, w in target.earned.items() if w > source.earned.get(at, 0.0)}
        added = (sum(joint.values()) - sum(source.earned.values())) / self.weight
        own = target.words + MEANING * target.meaning
        link = min(LINK * source.score + LINK_ADDED * added + LINK_OWN * own, 0.98 * source.score) - own
        if link <= target.link:
            return False
        target.link, target.via, target.earned = link, via, joint
        target.total()
        return True


LINK_ADDED = 1.0
LINK_OWN = 0.2


def credit_company(found: dict[int, Scored]) -> None:
    """Facts saved together are about one matter, and those saved in a row even more so."""
    best_of_day: dict[int, float] = {}
    for scored in found.values():
        day = scored.entry.stated // _DAY
        best_of_day[day] = max(best_of_day.get(day, 0.0), scored.score)
    for fact_id, scored in found.items():
        day = scored.entry.stated // _DAY
        beside = 0.0
        for other in (found.get(fact_id - 1), found.get(fact_id + 1)):
            if other and other.score > beside and other.entry.stated // _DAY == day:
                beside = other.score
        scored.context = SAME_DAY * best_of_day[day] + NEIGHBOUR * max(
            0.0, beside - scored.score * NEIGHBOUR_OWN
        )
    for scored in found.values():
        scored.total()


NEIGHBOUR_OWN = 0.0


def prefer_latest(best: list[Scored]) -> None:
    """For "the last test": among answers that are about as good, the newest comes first."""
    close = [scored for scored in best if scored.score >= 0.8 * best[0].score]
    newest = max(close, key=lambda scored: (scored.entry.stated, scored.entry.fact_id))
    newest.situation += (best[0].score - newest.score) / newest.factor + 0.001
    newest.total()


def best_first(found: Iterable[Scored]) -> list[Scored]:
    return sorted(
        found, key=lambda scored: (scored.score, scored.entry.stated, scored.entry.fact_id), reverse=True
    )
