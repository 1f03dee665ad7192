"""The store against a plain model, under any mix of actions, shell edits and reopening."""

import sqlite3
import tempfile
from itertools import count
from pathlib import Path

import pytest
from holographic_files import faults, story
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from holostore import DuplicateError, Store

WORDS = ["zorbak", "quillon", "vextra", "jumbrix", "kwyjib", "phlogm"]
words = st.sampled_from(WORDS)
picks = st.integers(0, 20)
has_facts = precondition(lambda self: self.current)


def text(word):
    return f"The crate is labelled {word}"


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "store.db")
        self.store = Store(self.path)
        self.shell = sqlite3.connect(self.path, isolation_level=None)
        self.current, self.trust, self.past = {}, {}, {}  # by id: word, hundredths, (event, word) pairs
        self.ids = count(1)

    def teardown(self):
        try:
            self.agrees()
        finally:
            self.store.close()
            self.shell.close()
            self.folder.cleanup()

    def pick(self, n):
        return sorted(self.current)[n % len(self.current)]

    def holder(self, word):
        return next((fact_id for fact_id, held in self.current.items() if held == word), None)

    def begin(self, word):
        fact_id = next(self.ids)
        self.current[fact_id], self.trust[fact_id], self.past[fact_id] = word, 50, []
        return fact_id

    def end(self, fact_id, event):
        self.past[fact_id].append((event, self.current.pop(fact_id)))

    @rule(word=words, by_shell=st.booleans())
    def add(self, word, by_shell):
        if holder := self.holder(word):
            assert self.store.add(text(word))[:2] == (holder, "duplicate")
        elif by_shell:
            if any(("retired", word) in steps for steps in self.past.values()):
                self.store.flush()  # or the DELETE and this would count as one INSERT OR REPLACE
            added = self.shell.execute("INSERT INTO facts (content) VALUES (?)", (text(word),))
            assert added.lastrowid == self.begin(word)
        else:
            assert self.store.add(text(word))[:2] == (self.begin(word), "added")

    @has_facts
    @rule(n=picks, word=words, by_shell=st.booleans())
    def update(self, n, word, by_shell):
        fact_id = self.pick(n)
        taken = self.holder(word) not in (None, fact_id)
        if by_shell:
            self.shell.execute(
                "UPDATE OR IGNORE facts SET content = ? WHERE fact_id = ?", (text(word), fact_id)
            )
        elif taken:
            with pytest.raises(DuplicateError):
                self.store.update(fact_id, text(word))
        else:
            self.store.update(fact_id, text(word))
        if self.holder(word) is None:
            self.end(fact_id, "updated")
            self.current[fact_id] = word

    @has_facts
    @rule(n=picks, word=words)
    def replace(self, n, word):
        old = self.pick(n)
        if self.holder(word) is None:
            new = self.begin(word)
            assert self.store.add(text(word), replaces=old).fact_id == new
            self.end(old, "replaced")
            self.past[new] = self.past.pop(old)

    @has_facts
    @rule(n=picks)
    def insert_or_replace(self, n):
        old = self.pick(n)
        self.store.flush()
        self.shell.execute("REPLACE INTO facts (content) VALUES (?)", (text(self.current[old]),))
        self.store.flush()
        self.past[self.begin(self.current.pop(old))] = self.past.pop(old)

    @has_facts
    @rule(n=picks, by_shell=st.booleans())
    def retire(self, n, by_shell):
        fact_id = self.pick(n)
        if by_shell:
            self.shell.execute("DELETE FROM facts WHERE fact_id = ?", (fact_id,))
        else:
            self.store.retire(fact_id)
        self.end(fact_id, "retired")

    @has_facts
    @rule(n=picks, helpful=st.booleans())
    def rate(self, n, helpful):
        fact_id = self.pick(n)
        self.trust[fact_id] = min(100, max(0, self.trust[fact_id] + (5 if helpful else -10)))
        self.store.rate(fact_id, "helpful" if helpful else "unhelpful")

    @precondition(lambda self: self.past)
    @rule(n=picks)
    def remove(self, n):
        fact_id = sorted(self.past)[n % len(self.past)]
        erased = {word for _, word in self.past.pop(fact_id)} | {self.current.pop(fact_id, None)} - {None}
        assert self.store.remove(fact_id).scrubbed
        past = {n: [step for step in steps if step[1] not in erased] for n, steps in self.past.items()}
        self.past = {n: steps for n, steps in past.items() if steps or n in self.current}
        held = self.path.read_bytes()
        assert [word for word in erased - {*self.current.values()} if word[1:].encode() in held] == []

    @precondition(lambda self: any(self.past.values()))
    @rule(n=picks)
    def restore(self, n):
        with_past = sorted(fact_id for fact_id, steps in self.past.items() if steps)
        fact_id = with_past[n % len(with_past)]
        word = self.past[fact_id][0][1]
        if self.holder(word) is None:
            past = self.store.history(fact_id, restore=self.store.history(fact_id).versions[0].version_id)
            if fact_id in self.current:
                self.end(fact_id, "updated")
            else:
                self.trust[fact_id] = round(past.fact.trust_score * 100)
            self.current[fact_id] = word

    @rule(background=st.booleans(), reindex=st.booleans())
    def reopen(self, background, reindex):
        self.store.close()
        self.store = Store(self.path, background=background)
        if reindex:
            self.store.reindex()

    @rule()
    def agrees(self):
        """A rule rather than an invariant, so that the shell's edits also pile up unseen."""
        assert {fact.fact_id: (fact.content, fact.trust_score) for fact in self.store.list(limit=99)} == {
            fact_id: (text(word), self.trust[fact_id] / 100) for fact_id, word in self.current.items()
        }
        for word in WORDS:
            holder = self.holder(word)
            hits = [hit.fact.fact_id for hit in self.store.search(word) if word in hit.fact.content]
            assert hits == ([holder] if holder and self.trust[holder] >= 30 else [])
        for fact_id, steps in self.past.items():
            assert story(self.store, fact_id) == [(event, text(word)) for event, word in steps]
        assert len(self.store.past(limit=999)) == sum(map(len, self.past.values()))
        assert faults(self.path) == []


TestMemory = Memory.TestCase
# Shrinking a failure would take minutes.
TestMemory.settings = settings(max_examples=25, stateful_step_count=30, phases=[Phase.generate])
