"""Pairs of facts that conflict or say the same, and the keys by which they are found."""

from collections.abc import Iterable, Sequence

from ..models import Conflict, Filters
from . import facts
from .sql import Db, among

_OPEN = """NOT EXISTS (SELECT 1 FROM hs_dismissed d
                       WHERE (d.fact_id = p.older_id AND d.other_id = p.newer_id)
                          OR (d.fact_id = p.newer_id AND d.other_id = p.older_id))"""
_WITH_FACTS = (
    "hs_pairs p CROSS JOIN hs_facts n ON n.fact_id = newer_id CROSS JOIN hs_facts o ON o.fact_id = older_id"
)

Pair = tuple[int, int, str]  # older, newer, and what differs: nothing for a restatement


def sharing_key(db: Db, key: int, limit: int) -> list[tuple[int, int, str]]:
    """Date, id and terms of the newest facts under a claim key."""
    return db.execute(
        """SELECT stated, fact_id, terms FROM hs_claims JOIN hs_index USING (fact_id)
           WHERE key = ? ORDER BY fact_id DESC LIMIT ?""",
        (key, limit),
    ).fetchall()


def add(db: Db, fact_id: int, keys: Iterable[int], pairs: Sequence[Pair]) -> None:
    db.executemany("INSERT OR IGNORE INTO hs_claims VALUES (?, ?)", [(key, fact_id) for key in keys])
    if pairs:
        db.executemany(
            "INSERT OR REPLACE INTO hs_pairs (older_id, newer_id, difference) VALUES (?, ?, ?)", pairs
        )


def remove(db: Db, fact_id: int, keys: Iterable[int]) -> None:
    db.executemany("DELETE FROM hs_claims WHERE key = ? AND fact_id = ?", [(key, fact_id) for key in keys])
    db.execute("DELETE FROM hs_pairs WHERE newer_id = ?1 OR older_id = ?1", (fact_id,))


def with_newer(db: Db, older_ids: Iterable[int], min_trust: float) -> list[Pair]:
    """The open pairs in which these facts are the older one, and the newer is trusted."""
    query = f"""SELECT older_id, newer_id, difference
                FROM hs_pairs p CROSS JOIN hs_facts n ON n.fact_id = newer_id
                WHERE older_id IN ({{}}) AND n.trust_score >= ? AND {_OPEN} ORDER BY newer_id"""
    return among(db, query, older_ids, (min_trust,))


def involving(db: Db, fact_id: int, min_trust: float) -> list[Pair]:
    return db.execute(
        f"""SELECT older_id, newer_id, difference FROM {_WITH_FACTS} WHERE (newer_id = ?1 OR older_id = ?1)
            AND iif(newer_id = ?1, o.trust_score, n.trust_score) >= ?2 AND {_OPEN} ORDER BY older_id DESC""",
        (fact_id, min_trust),
    ).fetchall()


def newest_first(
    db: Db, filters: Filters, limit: int, offset: int = 0, *, conflicting: bool = True
) -> list[Pair]:
    return db.execute(
        f"""SELECT older_id, newer_id, difference FROM {_WITH_FACTS}
            WHERE (difference != '') = ?1 AND min(n.trust_score, o.trust_score) >= ?2
            AND (?3 IS NULL OR ?3 IN (n.category, o.category)) AND {_OPEN}
            ORDER BY newer_id DESC, older_id DESC LIMIT ?4 OFFSET ?5""",
        (conflicting, filters.min_trust, filters.category, limit, offset),
    ).fetchall()


def dismiss(db: Db, fact_id: int, other_id: int) -> None:
    db.execute("INSERT OR IGNORE INTO hs_dismissed VALUES (?, ?)", sorted((fact_id, other_id)))


def with_facts(db: Db, found: list[Pair]) -> list[Conflict]:
    rows = facts.by_id(db, {fact_id for older, newer, _ in found for fact_id in (older, newer)})
    return [Conflict(rows[older], rows[newer], difference) for older, newer, difference in found]
