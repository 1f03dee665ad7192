"""Captured sentences that wait for review, and the texts that must not come back by themselves."""

from collections.abc import Iterable

from ..models import Candidate
from .sql import Db, among, value


def digest(text: str) -> str:
    """Stands for a text, whatever its case, spacing and full stop, without holding its words."""
    import hashlib  # slow to import, and no search needs it

    return hashlib.sha256(
        " ".join(text.casefold().split()).rstrip(".!").encode(errors="replace")
    ).hexdigest()[:32]


def offer(db: Db, content: str) -> None:
    db.execute(
        """INSERT INTO hs_inbox (content) SELECT :text WHERE NOT EXISTS (
               SELECT 1 FROM hs_inbox WHERE lower(rtrim(content, '.!')) = lower(rtrim(:text, '.!')))""",
        {"text": content},
    )


def waiting(db: Db, limit: int = -1, offset: int = 0) -> list[Candidate]:
    rows = db.execute("SELECT * FROM hs_inbox ORDER BY inbox_id LIMIT ? OFFSET ?", (limit, offset))
    return [Candidate(*row) for row in rows]


def size(db: Db) -> int:
    return int(value(db, "SELECT count(*) FROM hs_inbox"))


def take(db: Db, inbox_id: int) -> str | None:
    content: str | None = value(db, "SELECT content FROM hs_inbox WHERE inbox_id = ?", inbox_id)
    db.execute("DELETE FROM hs_inbox WHERE inbox_id = ?", (inbox_id,))
    return content


def mark_unwanted(db: Db, texts: Iterable[str]) -> None:
    digests = {digest(text) for text in texts}
    db.executemany("INSERT OR IGNORE INTO hs_unwanted VALUES (?)", [(each,) for each in digests])
    same = [candidate.inbox_id for candidate in waiting(db) if digest(candidate.content) in digests]
    among(db, "DELETE FROM hs_inbox WHERE inbox_id IN ({})", same)


def is_unwanted(db: Db, text: str) -> bool:
    return bool(value(db, "SELECT 1 FROM hs_unwanted WHERE digest = ?", digest(text)))
