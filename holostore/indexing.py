"""Keep the index in step with the facts: terms, vectors, entity links and suspected conflicts."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from . import lexicon
from .conflicts import difference, read_claim, restates
from .models import Entry, Fact
from .storage import changes, entities, facts, history, index, pairs
from .storage.sql import Db
from .text import names
from .text.dates import moment_of, month_marks
from .text.kinds import RULE, kinds_in
from .text.words import name_key, terms, words

_MAX_TEXT = 50_000  # only adopted facts can be longer, and the rest of one is not searchable
_COMPARED_PER_KEY = 12

_claim = lru_cache(maxsize=2048)(read_claim)


def index_changes(db: Db, limit: int, *, notes: bool = False) -> None:
    """Settle every queued change, and index up to `limit` facts: those just changed, else the oldest."""
    changed = changes.settle(db)
    entities.set_keys(db, [(n, name_key(name)) for n, name in entities.without_key(db)])
    chosen = changed if 0 < len(changed) <= limit else index.pending(db, limit)
    current = facts.by_id(db, chosen)
    before = index.remove(db, chosen)
    maybe_unused: list[int] = []
    for fact_id in chosen:
        marks, keys = before.get(fact_id, ("", b""))
        if fact_id in before or fact_id not in current:
            pairs.remove(db, fact_id, array("i", keys))
            named = [mark[1:] for mark in marks.split() if mark[0] == "="]
            maybe_unused += entities.unlink(db, fact_id, named if fact_id in current else None)
    _add(db, sorted(current.values()), notes)
    finished_backlog = chosen is not changed and not index.pending(db, 1)
    entities.drop_unused(db, None if finished_backlog else maybe_unused)
    if finished_backlog and len(chosen) > 100:
        index.compact(db)


def _add(db: Db, new: Sequence[Fact], notes: bool) -> None:
    reworded = {
        version.fact_id: moment_of(version.ended_at)
        for version in history.versions(db, [fact.fact_id for fact in new])
        if version.event == "updated"
    }
    entries, mentions, aliases = [], {}, []
    for fact in new:
        text = words(fact.content[:_MAX_TEXT])
        stated = max(moment_of(fact.created_at) or moment_of(fact.updated_at), reworded.get(fact.fact_id, 0))
        marks, keys = month_marks(stated), array("i")
        if not notes:
            mentions[fact.fact_id] = named = names.mentions(text)
            marks += [f"={mention.key}" for mention in named] + [f"^{first.key}" for first in named[:1]]
            for pair in names.aliases(text):
                aliases += [(name_key(a), b, fact.fact_id) for a, b in (pair, pair[::-1])]
            keys.extend({crc32(key.encode(errors="replace")) >> 1 for key in _claim(fact.content).keys})
        found = terms(text + words(fact.tags[:_MAX_TEXT]))
        found += {*kinds_in(text), *[RULE] * (fact.category == "user_pref")}
        entry = Entry(fact.fact_id, stated, " ".join(found), " ".join(marks), lexicon.embed(found), 0.0)
        entries.append((entry, keys))
    index.add(db, [(entry, keys.tobytes()) for entry, keys in entries])
    _link_entities(db, mentions)
    entities.add_stated_aliases(db, aliases)
    for fact, (entry, keys) in zip(new, entries, strict=True):
        pairs.add(db, fact.fact_id, keys, _compare(db, fact, entry.stated, keys))


def _link_entities(db: Db, mentions: dict[int, list[names.Mention]]) -> None:
    every = [mention for named in mentions.values() for mention in named]
    known = dict(entities.by_key(db, {mention.key for mention in every}))
    links = []
    for name, key, sure in every:
        if sure and key not in known:
            known[key] = entities.create(db, name, key)
            # Earlier facts may have used the name before anything showed that it is one.
            links += [(fact_id, known[key]) for fact_id in index.holding(db, [f"={key}"])]
    links += [(n, known[m.key]) for n, named in mentions.items() for m in named if m.key in known]
    entities.link(db, links)


def _compare(db: Db, fact: Fact, stated: int, keys: Sequence[int]) -> list[pairs.Pair]:
    found = []
    own = (stated, fact.fact_id, fact.content)
    for other in {row for key in keys for row in pairs.sharing_key(db, key, _COMPARED_PER_KEY)}:
        (_, older_id, older_text), (_, newer_id, newer_text) = sorted((own, other))
        older, newer = _claim(older_text), _claim(newer_text)
        if (reason := difference(older, newer)) or restates(older, newer):
            found.append((older_id, newer_id, reason or ""))
    return found
