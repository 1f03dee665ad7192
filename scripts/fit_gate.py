# /// script
# dependencies = ["numpy"]
# ///
"""Fit the weights of the prefetch gate on the project's suites, and cross-validate them by store.

    python scripts/fit_gate.py

Each message is put to its own store, to a store of one fact and to all stores merged, so that one set of
weights serves every size. A question put to somebody else's store stands for one that memory cannot answer.
"""

import json
import random
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from holostore import Store  # noqa: E402
from holostore.models import Filters  # noqa: E402
from holostore.recall import gate  # noqa: E402
from holostore.recall.question import read_question  # noqa: E402
from holostore.recall.search import Search  # noqa: E402

TODAY = datetime(2027, 1, 2).astimezone()  # the day on which the suites' questions are asked
FOLDS = 5
RIDGE = 0.3


def indexed(facts, folder):
    """A connection to a new store of these facts."""
    path = Path(tempfile.mkdtemp(dir=folder), "store.db")
    with Store(path) as store, closing(sqlite3.connect(path, isolation_level=None)) as db:
        rows = [(fact["text"], fact.get("at", "2026-12-01")) for fact in facts]
        db.execute("BEGIN")
        db.executemany("INSERT OR IGNORE INTO facts (content, created_at) VALUES (?, ?)", rows)
        db.execute("COMMIT")
        store.stats()
    return sqlite3.connect(path)


def ranked(db, message):
    """The ranker, its best facts and their texts."""
    search = Search(db, read_question(message, "", TODAY), Filters(0.3))
    best = [scored for scored in search.best(8) if not scored.has_rival]
    text = "SELECT content FROM facts WHERE fact_id = ?"
    return search.ranker, best, [db.execute(text, (scored.entry.fact_id,)).fetchone()[0] for scored in best]


def examples(stores, folder):
    """Evidence, label, weight and fold of each message that the weights would have to decide."""
    chance = random.Random(1)
    own = [indexed(store["facts"], folder) for store in stores]
    merged = indexed([fact for store in stores for fact in store["facts"]], folder)
    for number, store in enumerate(stores):
        texts = {fact["key"]: fact["text"] for fact in store["facts"]}
        asked = [(q["q"], [texts[key] for key in q["want"]]) for q in store.get("questions", [])]
        for message, wanted in asked + [(message, []) for message in store.get("quiet", [])]:
            trials = [(own[number], wanted, 1.0), (merged, wanted, 0.3)]
            if alone := (wanted or ranked(own[number], message)[2])[:1]:
                trials.append((indexed([{"text": alone[0]}], folder), wanted, 0.4))
            if wanted:
                trials.append((chance.choice(own[:number] + own[number + 1 :]), [], 0.2))
            for db, answers, weight in trials:
                ranker, best, found = ranked(db, message)
                decided = not best or gate.is_plainly_asked_for(ranker, gate.lead(best))
                if not decided and (not answers or set(answers) & set(found)):
                    yield *gate.evidence(ranker, best), bool(answers), weight, number % FOLDS


def fit(evidence, helps, weight):
    """Logistic regression, by Newton's method."""
    weights = np.zeros(evidence.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-evidence @ weights))
        curvature = (evidence.T * (weight * p * (1 - p))) @ evidence + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, evidence.T @ (weight * (p - helps)) + RIDGE * weights)
    return weights


def main():
    suites = sorted(
        path for path in (ROOT / "benchmarks" / "suites").glob("*.jsonl") if path.stem != "unseen"
    )
    stores = [json.loads(line) for path in suites for line in path.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        rows = np.array(list(examples(stores, folder)), dtype=float)
    evidence, (helps, weight, fold) = rows[:, :-3], rows[:, -3:].T
    opens = np.zeros(len(rows), dtype=bool)
    for held_out in (fold == number for number in range(FOLDS)):
        opens[held_out] = (
            evidence[held_out] @ fit(evidence[~held_out], helps[~held_out], weight[~held_out])
            >= gate.LEAST_ODDS
        )
    for name, chosen in (("own store", weight == 1), ("one fact", weight == 0.4), ("merged", weight == 0.3)):
        passed, silent = opens[chosen & (helps == 1)].mean(), 1 - opens[chosen & (helps == 0)].mean()
        print(f"{name:10} opens for {passed:.2f} of questions, stays shut for {silent:.2f} of the rest")
    print(gate.Evidence(*fit(evidence, helps, weight).round(1).tolist()))


if __name__ == "__main__":
    main()
