"""Rank one store's facts for a question."""

from collections.abc import Iterable
from time import time

from ..models import Filters
from ..storage import index, pairs
from ..storage.sql import Db
from . import ranking
from .candidates import likeliest_first
from .concepts import build_query
from .question import Question
from .ranking import Ranker, Scored, best_first

POOL = 30  # candidates scored in full
LEADERS = 3  # the best answers, whose neighbours are scored too
HOPS = 3
FACTS_PER_LINK = 6
LINK_LEADERS = 2


class Search:
    def __init__(self, db: Db, question: Question, filters: Filters, half_life_days: float = 0) -> None:
        self._db, self._filters = db, filters
        self.ranker = Ranker(question, build_query(db, question, filters.min_trust), half_life_days, time())
        self._found: dict[int, Scored] = {}

    def best(self, count: int, *, shortcuts: bool = True) -> list[Scored]:
        """Without `shortcuts` every fact is scored, which shows the benchmark what they cost."""
        question, found = self.ranker.question, self._found
        if shortcuts:
            self._score_likeliest(max(POOL, count + 10))
        else:
            self._score(index.all_ids(self._db))
        if not found:
            return []
        leaders = best_first(found.values())[:LEADERS]
        self._score(leader.entry.fact_id + step for leader in leaders for step in (-2, -1, 1, 2))
        ranking.credit_company(found)
        self._put_newer_first(best_first(found.values())[: count + 5])
        for leader in best_first(found.values())[:LINK_LEADERS]:
            self._follow_links(leader)
        best = best_first(found.values())[: count + 5]
        if question.wants_latest:
            ranking.prefer_latest(best)
        self._put_newer_first(best)
        return best_first(found.values())[:count]

    def _score(self, fact_ids: Iterable[int]) -> None:
        for entry in index.entries(self._db, set(fact_ids) - self._found.keys(), self._filters):
            self._found[entry.fact_id] = self.ranker.score(entry)

    def _score_likeliest(self, pool: int) -> None:
        period = self.ranker.question.period
        # A filter can reject most of what a bounded read would find.
        bounded = self._filters[1:] == (None, None, None)
        likeliest = likeliest_first(
            self._db, self.ranker.query, period.marks() if period else (), bounded=bounded
        )
        start, step = 0, pool
        while start < len(likeliest) and len(self._found) < pool * 0.8:
            self._score(likeliest[start : start + step])
            start, step = start + step, step * 2

    def _follow_links(self, source: Scored) -> None:
        """From "Sonarr runs on docker-01" to "docker-01 is a VM on pve-01", and on."""
        found = self._found
        asked = {word.spelling for word in self.ranker.question.words}
        visited = {source.entry.fact_id}
        for _ in range(HOPS):
            marks = source.entry.marks.split()
            names = [mark[1:] for mark in marks if mark[0] == "=" and mark[1:] not in asked]
            asked.update(names)
            linked = {
                fact_id: name
                for name in names[:3]
                for fact_id in index.holding(self._db, [f"^{name}"], limit=FACTS_PER_LINK)
                if fact_id not in visited
            }
            self._score(linked)
            credited = [
                found[n]
                for n, name in linked.items()
                if n in found and self.ranker.credit_link(source, found[n], name)
            ]
            if not credited:
                return
            source = best_first(credited)[0]
            visited.add(source.entry.fact_id)

    def _put_newer_first(self, best: list[Scored]) -> None:
        """A fact that seems to replace an answer takes its place, though it may share no word with the question."""
        found = self._found
        while best:
            later = pairs.with_newer(
                self._db, [scored.entry.fact_id for scored in best], self._filters.min_trust
            )
            self._score(newer for _, newer, difference in later if difference)
            best = []
            for older_id, newer_id, difference in later:
                older, newer = found[older_id], found.get(newer_id)
                if not difference:
                    older.restated_by = newer_id
                    continue
                if newer and newer.score <= older.score:
                    newer.link += (older.score - newer.score) / newer.factor + 0.001
                    newer.via = f"older fact {older_id}"
                    newer.total()
                    best.append(newer)
                if older.outdated_by is None and not self.ranker.question.about_past:
                    older.factor *= ranking.OUTDATED
                    older.total()
                older.outdated_by = newer_id
