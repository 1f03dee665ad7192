"""How well a fact answers a question. Pure formulas, with the weights that docs/recall.md explains."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from .. import lexicon
from ..models import Entry
from ..text.kinds import CHANGE, FORMER, RULE, WHEN
from .concepts import Query
from .question import Question

# Added to the share of the question's words that a fact holds.
MEANING = 0.45  # times the cosine of their vectors
PERIOD = 0.3
SUBJECT = 0.15
KIND = 0.05
SAME_DAY = 0.15  # times the best score of that day
NEIGHBOUR = 0.2  # times the score of the fact saved just before or after
LINK = 0.6  # times the score of the fact that leads to it
LINK_OWN = 0.3  # times its own score, in place of all of it

# Factors of the sum, beside trust plus 0.5.
RIVAL = 0.5  # for a fact about pve-02 when pve-01 was asked for
OUTDATED = 0.6

# A later fact comes first if it has this share of the best score, and a vector this alike.
CLOSE = 0.6
CLOSE_IF_A_CHANGE = 0.5
ALIKE = 0.5

_DIGITS = "0123456789"
_HOUR, _DAY = 3600, 86400


class Scored:
    """A candidate, with the parts of its score."""

    context = 0.0  # saved together with a good answer
    link = 0.0  # about something that a good answer names
    lift = 0.0  # newer than a better answer
    via = ""
    source: "Scored | None" = None  # the answer that its link or lift comes from
    in_period = False
    has_rival = False
    outdated_by: int | None = None
    restated_by: tuple[int, ...] = ()

    def __init__(self, entry: Entry, earned: dict[int, float], words: float, cosine: float) -> None:
        self.entry = entry
        self.earned = earned  # weight earned of each concept, by its position in the query
        self.words = words
        self.cosine = cosine
        self.own = words + MEANING * cosine
        self.situation = 0.0  # its date, subject or kind fits the question
        self.factor = 0.5 + entry.trust
        self.score = 0.0

    def total(self) -> None:
        self.score = (self.own + self.situation + self.context + self.link + self.lift) * self.factor

    def lift_above(self, other: "Scored") -> None:
        self.lift += (other.score - self.score) / self.factor + 0.001
        self.source = other
        self.total()

    def explained(self) -> tuple[tuple[str, float], ...]:
        parts = {
            "words": self.words,
            "meaning": MEANING * self.cosine,
            "date, subject or kind": self.situation,
            "saved together": self.context,
            f"link through {self.via}": self.link,
            "newer": self.lift,
        }
        nonzero = [(name, round(part, 3)) for name, part in parts.items() if part]
        return (*nonzero, ("times", round(self.factor, 3)))


class Ranker:
    def __init__(self, question: Question, query: Query, half_life_days: float, now: float) -> None:
        self.question, self.query = question, query
        self._half_life, self._now = half_life_days * _DAY, now
        self._weight = query.weight
        self._earns: dict[str, list[tuple[int, float]]] = {}
        for at, concept in enumerate(query.concepts):
            for term, gain in concept.gains.items():
                self._earns.setdefault(term, []).append((at, gain * concept.weight))
        self._terms = frozenset(self._earns)
        self._subjects = {word.spelling for word in question.words}
        self._kind = RULE if question.is_task else WHEN if question.asks_when else None
        self._numbered = {
            word.term: word.term.rstrip(_DIGITS)
            for word in question.words
            if word.parts and word.term[:1].isalpha() and word.term[-1].isdigit()
        }

    def score(self, entry: Entry) -> Scored:
        terms = entry.terms.split()
        earned: dict[int, float] = {}
        for term in self._terms.intersection(terms):
            for at, weight in self._earns[term]:
                if weight > earned.get(at, 0.0):
                    earned[at] = weight
        cosine = lexicon.similarity(self.query.vector, entry.vector)
        scored = Scored(entry, earned, sum(earned.values()) / self._weight, max(cosine, 0.0))
        period = self.question.period
        if period and period.holds(entry.stated):
            scored.situation, scored.in_period = PERIOD, True
        if entry.marks.partition("^")[2] in self._subjects:
            scored.situation += SUBJECT
        if self._kind and self._kind in entry.terms:
            scored.situation += KIND
        if self._numbered and self._has_rival(entry.terms, terms):
            scored.has_rival = True
            scored.factor *= RIVAL
        if FORMER in entry.terms and self.question.wants_latest and not self.question.about_past:
            scored.factor *= OUTDATED
        if self._half_life and entry.stated:
            scored.factor *= max(1e-9, 0.5 ** (max(0.0, self._now - entry.stated) / self._half_life))
        scored.total()
        return scored

    def _has_rival(self, text: str, terms: Sequence[str]) -> bool:
        """Whether a fact names another member of a numbered family, and not the one asked about."""
        families = [family for family in self._numbered.values() if family in text]
        if not families or not self._numbered.keys().isdisjoint(terms):
            return False
        return any(term[-1] in _DIGITS and term.rstrip(_DIGITS) in families for term in terms)

    def credit_link(self, source: Scored, target: Scored, via: str, earned: dict[int, float]) -> bool:
        """Credit a fact about something that `source` names, and more if it adds to what is `earned`."""
        added = sum(max(0.0, weight - earned.get(at, 0.0)) for at, weight in target.earned.items())
        worth = min(LINK * source.score + added / self._weight + LINK_OWN * target.own, 0.98 * source.score)
        link = worth - target.own - target.situation - target.context
        if link <= target.link:
            return False
        target.link, target.via, target.source = link, via, source
        target.total()
        return True

    def prefer_latest(self, best: Sequence[Scored]) -> None:
        """Of answers about as good and about the same thing, the newest comes first."""
        first = newest = best[0]
        gist = max(first.earned, key=first.earned.__getitem__, default=None)
        for other in best[1:]:
            least = CLOSE_IF_A_CHANGE if CHANGE in other.entry.terms else CLOSE
            if (
                other.entry.stated > newest.entry.stated + _HOUR
                and other.factor >= first.factor
                and other.own >= least * first.own
                and gist in other.earned
                and lexicon.similarity(first.entry.vector, other.entry.vector) >= ALIKE
            ):
                newest = other
        if newest is not first:
            newest.lift_above(first)


def credit_company(found: dict[int, Scored]) -> None:
    """Facts saved together are about one matter, and those saved in a row even more so."""
    scores = {(scored.entry.stated // _DAY, fact_id): scored.score for fact_id, scored in found.items()}
    best_of_day: dict[int, float] = {}
    for (day, _), score in scores.items():
        if score >= best_of_day.get(day, 0.0):
            best_of_day[day] = score
    for (day, fact_id), scored in zip(scores, found.values(), strict=True):
        beside = max(scores.get((day, fact_id - 1), 0.0), scores.get((day, fact_id + 1), 0.0))
        scored.context = SAME_DAY * best_of_day[day] + NEIGHBOUR * beside
        scored.total()


def best_first(found: Iterable[Scored], count: int) -> list[Scored]:
    """Of equal scores, the newest comes first."""
    ranked = sorted(found, key=attrgetter("score"), reverse=True)[: 2 * count]
    return sorted(ranked, key=attrgetter("score", "entry.stated", "entry.fact_id"), reverse=True)[:count]
