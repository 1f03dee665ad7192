"""Which entries of MEMORY.md and USER.md have been seen, and which facts were made from them."""

from .sql import Db, value


def seen(db: Db, file: str) -> dict[str, int | None]:
    """Each entry's digest, with its fact if that is the mirror's."""
    return dict(db.execute("SELECT digest, fact_id FROM hs_mirror WHERE file = ?", (file,)))


def remember(db: Db, file: str, digest: str, fact_id: int | None) -> None:
    db.execute("INSERT OR REPLACE INTO hs_mirror VALUES (?, ?, ?)", (file, digest, fact_id))


def forget(db: Db, file: str, digest: str) -> None:
    db.execute("DELETE FROM hs_mirror WHERE file = ? AND digest = ?", (file, digest))


def owns(db: Db, fact_id: int) -> bool:
    return bool(value(db, "SELECT 1 FROM hs_mirror WHERE fact_id = ?", fact_id))


def release(db: Db, fact_id: int) -> None:
    """The fact now stands by itself, and stays when its entry goes."""
    db.execute("UPDATE hs_mirror SET fact_id = NULL WHERE fact_id = ?", (fact_id,))
