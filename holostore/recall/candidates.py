"""Choose the facts worth scoring, reading a bounded part of the index whatever the store's size."""

from collections.abc import Sequence
from itertools import combinations

from ..storage import index
from ..storage.sql import Db
from .concepts import Query

# For one question, the most telling terms are read until either of these is spent.
POSTINGS = 500
LOOKUPS = 10
_COMMON_TERMS = 3
_NEWEST = 40


def likeliest_first(db: Db, query: Query, marks: Sequence[str], bounded: bool) -> list[int]:
    """Facts that hold some of the query, by how much. `marks` are those of the period asked about."""
    worth: dict[str, float] = {}
    for concept in query.concepts:
        for term, gain in concept.gains.items():
            worth[term] = worth.get(term, 0.0) + gain * concept.weight
    postings = _postings(db, worth, query.frequencies) if bounded else index.each_holding(db, worth)
    totals: dict[int, float] = {}
    if marks:
        in_period = index.holding(db, marks, newest=3 * _NEWEST if bounded else -1)
        totals = dict.fromkeys(in_period, max(worth.values(), default=1.0) / 2)
    for _, weight, gains, _ in query.concepts:
        before = totals.copy()
        # A fact earns a concept once, by its best term, which therefore goes last.
        for term in sorted(gains.keys() & postings, key=gains.__getitem__):
            earned = gains[term] * weight
            totals.update(dict.fromkeys(postings[term], earned))
            for fact_id in before.keys() & postings[term]:
                totals[fact_id] = before[fact_id] + earned
    return sorted(sorted(totals, reverse=True), key=totals.__getitem__, reverse=True)


def _postings(db: Db, worth: dict[str, float], counts: dict[str, int]) -> dict[str, list[int]]:
    budget, readable, common = POSTINGS, [], []
    for term in sorted(worth, key=worth.__getitem__, reverse=True)[:LOOKUPS]:
        if counts[term] <= budget:
            readable.append(term)
            budget -= counts[term]
        else:
            common.append(term)
    postings = index.each_holding(db, readable)
    # Terms too common to read are still telling where two of them meet.
    least = max(worth.values(), default=0.0) * COMMON_SHARE
    common = [term for term in common[:_COMMON_TERMS] if worth[term] >= least]
    for meeting in [*combinations(common, 2), *zip(common[: not readable or len(common) == 1], strict=True)]:
        found = index.holding(db, *([term] for term in meeting), newest=_NEWEST)
        for term in meeting:
            postings[term] = postings.get(term, []) + found
    return postings


COMMON_SHARE = 0.3
