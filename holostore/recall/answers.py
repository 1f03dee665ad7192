"""Turn one store's ranked facts into hits, and merge the hits of several stores."""

from collections.abc import Iterable

from ..models import Filters, Hit
from ..storage import facts, history
from ..storage.sql import Db
from .gate import helpful, relevant
from .question import Question
from .search import Search

NOTE = "note"
_NOTE_WEIGHT = 0.85  # a passage is longer and less deliberate than a fact
MOST_RESULTS = 1000
_DEPTHS = (10, 200, MOST_RESULTS)


def find(
    db: Db,
    question: Question,
    filters: Filters,
    count: int,
    *,
    gated: bool = False,
    explain: bool = False,
    half_life_days: float = 0,
) -> list[Hit]:
    """The best facts; if `gated`, only those good enough to be shown unasked."""
    search = Search(db, question, filters, half_life_days)
    # The depth moves in a few steps, so that the pages of one search come from one ranking.
    best = search.best(max(count, 8) + 4 if gated else next(depth for depth in _DEPTHS if depth >= count))
    best = helpful(search.ranker, best, count) if gated else relevant(best)[:count]
    rows = facts.by_id(db, [scored.entry.fact_id for scored in best])
    earlier = history.versions(db, rows) if question.about_past else []
    return [
        Hit(
            rows[scored.entry.fact_id],
            scored.entry.stated,
            round(scored.score, 4),
            scored.outdated_by,
            earlier=tuple(version for version in earlier if version.fact_id == scored.entry.fact_id),
            why=scored.explained() if explain else (),
        )
        for scored in best
    ]


def merged(hits: Iterable[Hit], count: int) -> list[Hit]:
    """One list, best first. Notes take at most a third of it, unless facts leave more room."""
    by_text: dict[str, Hit] = {}
    for hit in hits:
        by_text.setdefault(
            hit.fact.content,
            hit._replace(score=round(hit.score * _NOTE_WEIGHT, 4)) if hit.origin == NOTE else hit,
        )
    ranked = sorted(by_text.values(), key=lambda hit: -hit.score)
    notes = [hit for hit in ranked if hit.origin == NOTE]
    crowding = notes[max(1, count // 3, count - (len(ranked) - len(notes))) :]
    return [hit for hit in ranked if hit not in crowding][:count]
