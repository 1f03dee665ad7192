"""The current facts: the rows that users own."""

from collections.abc import Iterable, Mapping

from ..errors import FactNotFoundError
from ..models import Fact, Filters
from .sql import Db, among, column, value


def get(db: Db, fact_id: int) -> Fact | None:
    row = db.execute("SELECT * FROM hs_facts WHERE fact_id = ?", (fact_id,)).fetchone()
    return Fact(*row) if row else None


def require(db: Db, fact_id: int) -> Fact:
    if fact := get(db, fact_id):
        return fact
    raise FactNotFoundError(fact_id)


def by_id(db: Db, fact_ids: Iterable[int]) -> dict[int, Fact]:
    return {row[0]: Fact(*row) for row in among(db, "SELECT * FROM hs_facts WHERE fact_id IN ({})", fact_ids)}


def content_of(db: Db, fact_id: int) -> str:
    """Empty for a fact that has gone, and still waits to leave the index."""
    return str(value(db, "SELECT content FROM hs_facts WHERE fact_id = ?", fact_id) or "")


def id_of(db: Db, content: str) -> int | None:
    found: int | None = value(db, "SELECT fact_id FROM facts WHERE content = ?", content)
    return found


def most_trusted(db: Db, filters: Filters, limit: int, offset: int) -> list[Fact]:
    rows = db.execute(
        """SELECT h.* FROM facts f JOIN hs_facts h USING (fact_id)
           WHERE h.trust_score >= ?1 AND (?2 IS NULL OR h.category = ?2)
           ORDER BY f.trust_score DESC, f.fact_id LIMIT ?3 OFFSET ?4""",
        (filters.min_trust, filters.category, limit, offset),
    )
    return [Fact(*row) for row in rows]


def insert(db: Db, content: str, category: str, tags: str, trust: float, source: str) -> int:
    cursor = db.execute(
        "INSERT INTO facts (content, category, tags, trust_score) VALUES (?, ?, ?, ?)",
        (content, category, tags, trust),
    )
    assert cursor.lastrowid is not None
    db.execute("INSERT OR REPLACE INTO hs_sources VALUES (?, ?)", (cursor.lastrowid, source))
    return cursor.lastrowid


def change(db: Db, fact_id: int, **columns: str | float | None) -> None:
    """Set the columns that are not None."""
    given = {name: new for name, new in columns.items() if new is not None}
    assignments = "".join(f"{name} = :{name}, " for name in given)
    db.execute(
        f"UPDATE facts SET {assignments}updated_at = CURRENT_TIMESTAMP WHERE fact_id = :fact_id",
        {**given, "fact_id": fact_id},
    )


def delete(db: Db, fact_ids: Iterable[int]) -> None:
    among(db, "DELETE FROM facts WHERE fact_id IN ({})", fact_ids)


def count_retrievals(db: Db, counts: Mapping[int, int]) -> None:
    db.executemany(
        "UPDATE facts SET retrieval_count = coalesce(retrieval_count, 0) + ?2 WHERE fact_id = ?1",
        counts.items(),
    )


def source_of(db: Db, fact_id: int) -> str:
    return str(
        value(db, "SELECT CAST(source AS TEXT) FROM hs_sources WHERE fact_id = ?", fact_id) or "unknown"
    )


def from_source(db: Db, source: str) -> list[int]:
    return column(db, "SELECT fact_id FROM hs_sources WHERE source = ?", source)


def set_date_of_source(db: Db, source: str, moment: int) -> None:
    db.execute(
        """UPDATE facts SET created_at = datetime(?, 'unixepoch')
           WHERE fact_id IN (SELECT fact_id FROM hs_sources WHERE source = ?)""",
        (moment, source),
    )
