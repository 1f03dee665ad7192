"""Bring a file to the current format: create it, adopt holographic's, or refuse what is not ours."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from ..errors import DamagedError, StoreError
from ..resources import shipped
from . import changes
from .connection import PAGE_SIZE, copy_file, transaction
from .sql import Db, column, object_names, set_meta, value

_HOLOGRAPHIC_TRIGGERS = {"facts_ai", "facts_ad", "facts_au"}
_FACT_COLUMNS = {"fact_id", "content", "category", "tags", "trust_score", "helpful_count", "created_at"}
_DERIVED = ("hs_index", "hs_terms", "hs_names", "hs_aliases", "hs_claims", "hs_pairs", "hs_pending")
_FULL_TEXT = ("hs_search", "facts_fts")


def _back_up_holographic(db: Db, path: Path) -> None:
    if "facts" in object_names(db):
        names = (f"{path.stem}.before-holostore{f'-{n}' if n > 1 else ''}.db" for n in count(1))
        copy_file(path, next(target for name in names if not (target := path.with_name(name)).exists()))


# Step n takes a file from format n to n + 1, before schema.sql adds the objects that are missing.
MIGRATIONS: list[Callable[[Db, Path], None]] = [_back_up_holographic]
FORMAT = len(MIGRATIONS)


def prepare(db: Db, path: Path, may_create: bool) -> None:
    if not is_current(db, path, may_create):
        db.execute(f"PRAGMA page_size={PAGE_SIZE}")
        with transaction(db):
            if not is_current(db, path, may_create):  # another process may have been first
                _upgrade(db, path)
    # These need sole access or ownership, so they are tried again at each opening.
    with suppress(OSError):
        if path.stat().st_mode & 0o077:
            os.chmod(path, path.stat().st_mode & 0o700)
    with suppress(sqlite3.OperationalError):
        _make_greppable(db)


def require_current(db: Db, path: Path, _may_create: bool) -> None:
    """For a store that is only read."""
    _check_format(db, path, may_create=False)
    if not object_names(db) >= _schema().keys():
        raise StoreError(f"{path} has no holostore index yet. Run `holostore doctor --fix --db {path}` once.")


def is_current(db: Db, path: Path, may_create: bool) -> bool:
    version = _check_format(db, path, may_create)
    names = object_names(db)
    return version == FORMAT and names >= _schema().keys() and not names & _HOLOGRAPHIC_TRIGGERS


def drop_index(db: Db) -> None:
    """Drop all that is derived, however broken. The next connection builds it again."""
    # DROP TABLE cannot drop a full-text table whose own data is unreadable.
    db.execute("PRAGMA writable_schema=ON")
    db.execute("DELETE FROM sqlite_master WHERE name IN (?, ?)", _FULL_TEXT)
    db.execute("PRAGMA writable_schema=OFF")
    shadows = [f"{table}_{part}" for table in _FULL_TEXT for part in ("data", "idx", "docsize", "config")]
    for table in (*shadows, *_DERIVED):
        db.execute(f"DROP TABLE IF EXISTS {table}")


def _check_format(db: Db, path: Path, may_create: bool) -> int:
    version: int = value(db, "PRAGMA user_version")
    if version > FORMAT:
        raise StoreError(
            f"{path} has format {version}, from a newer holostore; this one reads up to {FORMAT}. "
            "Upgrade holostore. The file has not been touched."
        )
    columns = set(column(db, "SELECT name FROM pragma_table_info('facts')"))
    if columns >= _FACT_COLUMNS or (may_create and not object_names(db)):
        return version
    if version or not object_names(db):
        raise DamagedError(f"{path} is damaged: its facts table is gone or altered. Restore a backup.")
    raise StoreError(f"{path} is a database of some other program: it has no facts table that fits.")


def _upgrade(db: Db, path: Path) -> None:
    for step in MIGRATIONS[max(0, value(db, "PRAGMA user_version")) :]:
        step(db, path)
    found = object_names(db)
    for statement in _schema().values():
        db.execute(statement)
    # holographic puts its triggers back whenever it runs, and they would index each change twice.
    for trigger in _HOLOGRAPHIC_TRIGGERS:
        db.execute(f"DROP TRIGGER IF EXISTS {trigger}")
    if not found >= _schema().keys():
        for table in _DERIVED:
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO hs_search (hs_search) VALUES ('delete-all')")
        set_meta(db, "index", None)
    changes.settle(db, full_text=False)
    db.execute("INSERT INTO facts_fts (facts_fts) VALUES ('rebuild')")
    if found & _HOLOGRAPHIC_TRIGGERS:
        _drop_guessed_links(db)
    # Few segments keep each lookup short.
    db.execute("INSERT INTO hs_search (hs_search, rank) VALUES ('crisismerge', 4)")
    db.execute(f"PRAGMA user_version={FORMAT}")


def _drop_guessed_links(db: Db) -> None:
    """holographic takes sentence fragments for entities. Links that a person made, or gave aliases, stay."""
    db.execute(
        """DELETE FROM fact_entities WHERE fact_id NOT IN (SELECT fact_id FROM hs_index) AND NOT EXISTS (
               SELECT 1 FROM facts f, entities e
               WHERE f.fact_id = fact_entities.fact_id AND e.entity_id = fact_entities.entity_id
               AND (e.aliases != '' OR NOT instr(lower(f.content), lower(e.name))))"""
    )


def _make_greppable(db: Db) -> None:
    """With a write-ahead log grep misses new facts, and with small pages it misses long ones."""
    patience = value(db, "PRAGMA busy_timeout")
    db.execute("PRAGMA busy_timeout=0")
    try:
        if value(db, "PRAGMA journal_mode=DELETE") == "delete" and value(db, "PRAGMA page_size") < PAGE_SIZE:
            db.execute(f"PRAGMA page_size={PAGE_SIZE}")
            db.execute("VACUUM")
    finally:
        db.execute(f"PRAGMA busy_timeout={patience}")


@cache
def _schema() -> dict[str, str]:
    """The statements of schema.sql, by the name of what each creates."""
    statements, statement = {}, ""
    for line in shipped("schema.sql").read_text(encoding="utf-8").splitlines(keepends=True):
        statement += "" if line.startswith("--") else line
        if ";" in line and sqlite3.complete_statement(statement):
            statements[statement.partition("IF NOT EXISTS")[2].split()[0]] = statement
            statement = ""
    return statements
