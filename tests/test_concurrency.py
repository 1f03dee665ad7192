import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from holographic_files import OLD_SCHEMA, faults, found, rows, run

from holostore import BusyError, Store
from holostore.storage import connection

ROOT = Path(__file__).resolve().parent.parent
KILN = "The kiln is in the barn"
WORKER = """
import sys
from holostore import Store
print(flush=True)
sys.stdin.read()
with Store(sys.argv[1], background=int(sys.argv[2]) % 2) as store:
    shared = store.add("The kiln is in the barn").fact_id
    for n in range(12):
        content = f"Crate w{sys.argv[2]}n{n} is full"
        added = store.add(content).fact_id
        store.update(shared, trust_delta=0.001)
        assert store.search(content)[0].fact.fact_id == added
    store.remove(added)
"""


@pytest.mark.parametrize(
    "script, others, trust", [("", 1, 0.596), (OLD_SCHEMA, 2, 0.496)], ids=["new", "old"]
)
def test_eight_processes_open_one_file_and_lose_no_update(path, home, script, others, trust):
    if script:
        run(path, script)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, path, str(n)], cwd=ROOT, **pipes) for n in range(8)
    ]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    for worker in workers:
        with worker:
            assert worker.stderr.read().decode() == ""
    assert len(rows(path)) == 8 * 11 + others
    assert rows(path, f"SELECT trust_score FROM facts WHERE content = '{KILN}'") == [(trust,)]
    assert len([*home.glob("*before*")]) == bool(script)
    assert faults(path) == []


HOLD_A_READ = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("BEGIN")
print(db.execute("SELECT count(*) FROM facts").fetchall(), flush=True)
sys.stdin.read()
"""


def test_many_threads_lose_no_update_while_backups_are_made(store, path):
    def work(n):
        added = store.add(f"Crate c{n} is full").fact_id
        store.rate(1, "helpful")
        assert store.search(f"c{n}")[0].fact.fact_id == added
        if n % 25 == 0:
            backup = store.backup(path.with_name(f"copy{n}.db"))
            assert added in [row[0] for row in rows(backup)] and faults(backup) == []

    store.add(KILN)
    with ThreadPoolExecutor(16) as pool:
        [*pool.map(work, range(100))]
    assert (store.stats().facts, store.history(1).fact.helpful_count) == (101, 100)
    assert faults(path) == []


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("queued", [False, True])
def test_recall_answers_while_a_shell_holds_a_write_transaction(path, sql, background, queued):
    with Store(path, background=background) as store:
        store.add(KILN)
        if queued:
            sql.execute("INSERT INTO facts (content) VALUES ('The mower is electric')")
        sql.execute("BEGIN")
        sql.execute("UPDATE facts SET content = 'The kiln is in the shed' WHERE fact_id = 1")
        assert KILN in store.recall("where is the kiln?")[0]
        assert len(store.warnings) == queued
        store.flush()
        sql.execute("COMMIT")
        assert "shed" in store.recall("where is the kiln?")[0]
    assert rows(path, "SELECT retrieval_count FROM facts WHERE fact_id = 1") == [(2,)]


def test_prefetch_answers_while_a_shell_holds_a_write_transaction(provider, sql):
    plugin = provider()
    plugin.act("add", content=KILN)
    sql.executescript("BEGIN; DELETE FROM facts;")
    assert KILN in plugin.prefetch("where is the kiln?")
    sql.execute("ROLLBACK")


@pytest.mark.parametrize("holding", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM facts"])
def test_an_action_that_a_shell_blocks_says_so_and_changes_nothing(store, sql, path, monkeypatch, holding):
    store.add(KILN)
    for impatient in (Store._editing.__wrapped__, connection.Database.write.__wrapped__):
        monkeypatch.setattr(impatient, "__defaults__", (0.05,))
    with Store(path, background=True) as blocked:
        sql.executescript(holding)
        with pytest.raises(BusyError, match="such as a sqlite3 shell, has a transaction open"):
            blocked.add("The mower is electric")
        sql.execute("ROLLBACK")
        assert blocked.add("The mower is electric")[:2] == (2, "added")


def test_a_repeated_add_leaves_no_transaction_open(store, path):
    assert [store.add(KILN)[:2] for _ in range(2)] == [(1, "added"), (1, "duplicate")]
    with Store(path) as second:
        second.add("The mower is electric")
    plain = sqlite3.connect(path, timeout=0, isolation_level=None)
    plain.execute("INSERT INTO facts (content) VALUES ('The mower is red')")
    plain.close()
    assert sorted(found(store, "mower")) == ["The mower is electric", "The mower is red"]


def test_a_write_that_waits_for_a_shells_read_does_not_stop_recall(store, path):
    store.add("The ladder is behind the shed")
    reader = [sys.executable, "-c", HOLD_A_READ, path]
    with subprocess.Popen(reader, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        writer = threading.Thread(target=store.add, args=["Tea at four"])
        writer.start()
        writer.join(0.2)
        blocks = [store.recall("where is the ladder?")[0] for _ in range(5)]
        other.stdin.close()
        writer.join()
    assert all("behind the shed" in block for block in blocks)
    assert len(store.list()) == 2
