"""What a store takes and returns. Named tuples, since importing dataclasses doubles a cold start."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

_Row = TypeVar("_Row")


class Page(list[_Row]):
    """Up to `limit` results. If there are `more`, ask again with a higher `offset`."""

    def __init__(self, rows: Sequence[_Row], limit: int) -> None:
        super().__init__(rows[:limit])
        self.more = len(rows) > limit


class Fact(NamedTuple):
    fact_id: int
    content: str
    category: str
    tags: str
    trust_score: float
    retrieval_count: int
    helpful_count: int
    created_at: str
    updated_at: str


class Version(NamedTuple):
    """A wording that is no longer current."""

    version_id: int
    fact_id: int
    former_id: int
    event: str  # updated, replaced or retired
    content: str
    created_at: str
    ended_at: str


class Hit(NamedTuple):
    """A fact as an answer."""

    fact: Fact
    stated: int  # when it got this wording, in Unix time; 0 if unknown
    score: float = 1.0
    outdated_by: int | None = None  # a newer fact that seems to conflict with it
    via: str = ""  # the entity that links it to the fact before it, or to the one asked about
    origin: str = ""  # empty for this store, "note", or the name of a store in also_search
    earlier: tuple[Version, ...] = ()  # for a question about the past
    why: tuple[tuple[str, float], ...] = ()  # the parts of its score, if asked for

    @property
    def label(self) -> int | str:
        """Its id, which outside this store cannot be taken for a local one."""
        return f"{self.origin}:{self.fact.fact_id}" if self.origin else self.fact.fact_id


class Conflict(NamedTuple):
    older: Fact
    newer: Fact
    reason: str


class Added(NamedTuple):
    fact_id: int
    status: str  # added or duplicate
    conflicts: tuple[Conflict, ...] = ()
    similar: tuple[Fact, ...] = ()
    distrusted: bool = False  # its trust is below the floor, so it is not recalled


class Rated(NamedTuple):
    fact_id: int
    old_trust: float
    new_trust: float
    helpful_count: int


class Removed(NamedTuple):
    fact_id: int
    backups: tuple[str, ...]  # holostore's backups that still hold it
    scrubbed: bool  # False if the file could not be rewritten yet; that is tried again at each opening


class History(NamedTuple):
    fact_id: int
    fact: Fact | None  # None if it is retired
    source: str
    versions: tuple[Version, ...]  # oldest first
    ratings: tuple[tuple[str, str], ...]  # rating and date


class Candidate(NamedTuple):
    """A captured sentence that waits in the inbox."""

    inbox_id: int
    content: str
    created_at: str


class Quote(NamedTuple):
    """One line of a briefing."""

    section: str
    fact_id: int
    date: str
    content: str
    note: str = ""


class Stats(NamedTuple):
    facts: int
    retired: int
    entities: int
    file_bytes: int
    categories: dict[str, int]
    trust: dict[str, int]  # facts in each band
    months: dict[str, int]  # facts added in each
    top_entities: dict[str, int]
    upkeep: dict[str, int]


class Imported(NamedTuple):
    added: int
    duplicates: int


class Filters(NamedTuple):
    min_trust: float
    category: str | None = None
    since: int | None = None  # Unix time, inclusive
    until: int | None = None


class Entry(NamedTuple):
    """A fact as the index knows it; schema.sql describes the fields."""

    fact_id: int
    stated: int
    terms: str
    marks: str
    vector: bytes
    trust: float
