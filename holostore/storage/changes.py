"""Work off the change queue. holostore's own edits and the shell's both reach history this way."""

from itertools import groupby
from typing import Any

from .sql import Db, column, value

_RECORDS = ("hs_history", "hs_ratings", "hs_sources", "hs_mirror", "hs_dismissed", "fact_entities")


def is_behind(db: Db, index_version: str) -> bool:
    """Whether the index has anything to catch up with."""
    return bool(
        value(
            db,
            """SELECT EXISTS (SELECT 1 FROM hs_changes) OR EXISTS (SELECT 1 FROM hs_pending)
               OR (SELECT max(entity_id) FROM entities) > (SELECT coalesce(max(entity_id), 0) FROM hs_names)
               OR (SELECT value FROM hs_meta WHERE key = 'index') IS NOT ?""",
            index_version,
        )
    )


def queue(db: Db, fact_id: int) -> None:
    """Have a fact indexed again, after a change to its records that no trigger sees."""
    columns = "fact_id, content, category, tags"
    db.execute(
        f"INSERT INTO hs_changes ({columns}) SELECT {columns} FROM facts WHERE fact_id = ?", (fact_id,)
    )


def are_queued(db: Db) -> bool:
    return bool(value(db, "SELECT 1 FROM hs_changes LIMIT 1"))


def settle(db: Db, *, full_text: bool = True) -> list[int]:
    """Record old wordings, correct facts_fts and mark the changed facts for indexing. Return their ids."""
    changed = column(db, "SELECT DISTINCT fact_id FROM hs_changes")
    if not changed:
        return []
    if full_text:
        # A fact's first row in the queue is what facts_fts last saw of it.
        db.execute(
            """INSERT INTO facts_fts (facts_fts, rowid, content, tags)
               SELECT 'delete', fact_id, content, tags FROM hs_changes WHERE content IS NOT NULL
               AND rowid IN (SELECT min(rowid) FROM hs_changes GROUP BY fact_id) ORDER BY fact_id"""
        )
        db.execute(
            """INSERT INTO facts_fts (rowid, content, tags) SELECT fact_id, content, tags FROM facts
               WHERE fact_id IN (SELECT fact_id FROM hs_changes) ORDER BY fact_id"""
        )
    _record_old_wordings(db)
    db.execute("INSERT OR IGNORE INTO hs_pending SELECT fact_id FROM hs_changes")
    db.execute("DELETE FROM hs_changes")
    return changed


def _record_old_wordings(db: Db) -> None:
    rows: list[Any] = db.execute(
        """SELECT c.fact_id, c.rowid, CAST(c.content AS BLOB), CAST(f.content AS BLOB),
                  (SELECT fact_id FROM facts WHERE content = c.content)
           FROM hs_changes c LEFT JOIN facts f USING (fact_id) WHERE c.content IS NOT NULL ORDER BY 1, 2"""
    ).fetchall()
    if not rows:
        return
    # A bare column beside min() comes from the row that has the minimum.
    firsts = db.execute("SELECT fact_id, content IS NULL, min(rowid) FROM hs_changes GROUP BY fact_id")
    new_ids = {fact_id for fact_id, is_new, _ in firsts if is_new}
    ended, renumbered = [], []
    for fact_id, group in groupby(rows, key=lambda row: row[0]):
        states = list(group)
        *_, current, holder = states[-1]
        for (_, change, wording, *_), following in zip(
            states, [*(s[2] for s in states[1:]), current], strict=True
        ):
            if following is None and holder in new_ids:
                renumbered.append((fact_id, holder))  # INSERT OR REPLACE gave the same text a new id
            elif following != wording:
                ended.append(("retired" if following is None else "updated", change))
    db.executemany(
        """INSERT INTO hs_history (fact_id, former_id, event, content, category, tags, trust_score,
                                   retrieval_count, helpful_count, created_at, ended_at)
           SELECT fact_id, fact_id, ?, CAST(content AS TEXT), category, tags, trust_score, retrieval_count,
                  helpful_count, created_at, changed_at FROM hs_changes WHERE rowid = ?""",
        ended,
    )
    for change in (change for event, change in reversed(ended) if event == "updated"):
        db.execute(  # a rewording moves the date, unless its statement set one
            """UPDATE facts SET updated_at = c.changed_at FROM hs_changes c
               WHERE c.rowid = ? AND facts.fact_id = c.fact_id AND facts.updated_at IS c.updated_at""",
            (change,),
        )
    for old, new in renumbered:
        for table in _RECORDS:
            db.execute(f"UPDATE OR IGNORE {table} SET fact_id = ? WHERE fact_id = ?", (new, old))
        db.execute("UPDATE OR IGNORE hs_dismissed SET other_id = ? WHERE other_id = ?", (new, old))
    # AUTOINCREMENT does not see an id set by UPDATE, and would hand it out again with its history.
    db.execute("UPDATE sqlite_sequence SET seq = ?1 WHERE name = 'facts' AND seq < ?1", (rows[-1][0],))
