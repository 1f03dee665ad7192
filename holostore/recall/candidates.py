"""Choose the facts worth scoring, reading a bounded part of the index whatever the store's size."""

from collections.abc import Sequence
from itertools import combinations

from ..storage import index
from ..storage.sql import Db
from .concepts import Query

POSTINGS = 800  # facts read from the index for one question, rarest terms first
_COMMON_PAIRS = 3
_NEWEST = 60


def likeliest_first(db: Db, query: Query, marks: Sequence[str], bounded: bool) -> list[int]:
    """Facts that hold some of the query, by how much. `marks` are those of the period asked about."""
    counts = query.frequencies
    worth: dict[str, float] = {}
    for concept in query.concepts:
        for term, gain in concept.gains.items():
            worth[term] = worth.get(term, 0.0) + gain * concept.weight
    budget = POSTINGS if bounded else float("inf")
    postings: dict[str, list[int]] = {}
    common = []
    for term in sorted(worth, key=lambda term: counts[term] / worth[term] ** 2):
        if counts[term] <= budget:
            postings[term] = index.holding(db, [term])
            budget -= counts[term]
        else:
            common.append(term)
    # Terms too common to read are still telling where two of them meet.
    common = sorted(common, key=worth.__getitem__, reverse=True)[:_COMMON_PAIRS]
    for pair in combinations(common, 2):
        both = index.holding(db, *([term] for term in pair), newest=_NEWEST)
        for term in pair:
            postings[term] = postings.get(term, []) + both
    for term in common[:1]:
        postings[term] = postings.get(term, []) + index.holding(db, [term], newest=_NEWEST)

    totals: dict[int, float] = {}
    if marks:
        share = max(worth.values(), default=1.0) / 2
        totals = dict.fromkeys(index.holding(db, marks, newest=_NEWEST * 4 if bounded else -1), share)
    for concept in query.concepts:
        best: dict[int, float] = {}
        for term in sorted(concept.gains.keys() & postings, key=concept.gains.__getitem__):
            best.update(dict.fromkeys(postings[term], concept.gains[term] * concept.weight))
        shared = {fact_id: totals[fact_id] + best[fact_id] for fact_id in totals.keys() & best.keys()}
        totals |= best
        totals |= shared
    return sorted(sorted(totals, reverse=True), key=totals.__getitem__, reverse=True)
