import json
import shutil

import pytest
from holographic_files import faults, found, rows, story

from holostore import Store

OLD, NEW, OTHER = "Backups run on nas-01", "Backups run on nas-02", "The kiln is in the barn"
UPDATED, RETIRED = [("updated", OLD)], [("retired", OLD)]


def require(shell, *version):
    if tuple(map(int, shell("SELECT sqlite_version();").split("."))) < version:
        pytest.skip("this shell is too old for the statement")


@pytest.mark.parametrize(
    "edit, current, history",
    [
        (f"INSERT INTO facts (content) VALUES ('{NEW}')", {1: OLD, 3: NEW}, []),
        (f"UPDATE facts SET content = '{NEW}' WHERE fact_id = 1", {1: NEW}, UPDATED),
        ("UPDATE facts SET content = replace(content, '01', '02')", {1: NEW}, UPDATED),
        ("UPDATE facts SET tags = 'nightly', trust_score = 0.9", {1: OLD}, []),
        ("UPDATE facts SET fact_id = 9 WHERE fact_id = 1", {9: OLD}, []),
        ("DELETE FROM facts WHERE fact_id = 1", {}, RETIRED),
        ("DELETE FROM facts", {}, RETIRED),
        ("BEGIN; DELETE FROM facts; ROLLBACK", {1: OLD}, []),
        (f"INSERT OR REPLACE INTO facts (fact_id, content) VALUES (1, '{NEW}')", {1: NEW}, UPDATED),
        (f"INSERT OR REPLACE INTO facts (content) VALUES ('{OLD}')", {3: OLD}, []),
        (f"PRAGMA recursive_triggers=ON; REPLACE INTO facts (content) VALUES ('{OLD}')", {3: OLD}, []),
        (f"INSERT OR IGNORE INTO facts (content) VALUES ('{OLD}')", {1: OLD}, []),
        (f"UPDATE OR IGNORE facts SET content = '{OTHER}'", {1: OLD}, []),
        (f"UPDATE OR REPLACE facts SET content = '{OLD}' WHERE fact_id = 2", {2: OLD}, RETIRED),
        (
            f"INSERT INTO facts (content) VALUES ('{OLD}') "
            f"ON CONFLICT (content) DO UPDATE SET content = '{NEW}'",
            {1: NEW},
            UPDATED,
        ),
        (
            f"UPDATE facts SET content = '{NEW}' WHERE fact_id = 1; DELETE FROM facts WHERE fact_id = 1",
            {},
            [*UPDATED, ("retired", NEW)],
        ),
    ],
)
def test_an_edit_in_the_shell_shows_in_the_next_answer(store, shell, path, edit, current, history):
    store.add(OLD)
    store.add(OTHER)
    if "ON CONFLICT" in edit:
        require(shell, 3, 24)
    shell(edit + ";")
    assert dict(hit.fact[:2] for hit in store.search("backups") if hit.fact.content != OTHER) == current
    assert story(store, 1 if history else min(current)) == history
    assert rows(path, "SELECT rowid FROM facts_fts('backups') ORDER BY 1") == [(n,) for n in current]
    assert faults(path) == []


def test_replacing_a_row_by_its_own_text_keeps_its_history_and_ratings(store, shell):
    store.update(store.add(OLD).fact_id, NEW)
    store.rate(1, "helpful")
    shell(f"INSERT OR REPLACE INTO facts (content, tags) VALUES ('{NEW}', 'nightly');")
    assert story(store, 2) == UPDATED
    assert (store.history(2).source, len(store.history(2).ratings)) == ("python", 1)


@pytest.mark.parametrize("also, kept", [("", False), (", updated_at = '2021-01-01 00:00:00'", True)])
def test_a_rewording_moves_the_date_unless_it_sets_one(store, shell, also, kept):
    shell(f"INSERT INTO facts (content, updated_at) VALUES ('{OLD}', '2020-01-01 00:00:00');")
    shell(f"UPDATE facts SET content = '{NEW}' {also};")
    past = store.history(1)
    assert past.fact.updated_at == ("2021-01-01 00:00:00" if kept else past.versions[0].ended_at)


def test_a_slip_of_the_hand_can_be_undone_at_once(path, shell):
    with Store(path, background=True) as store:
        store.add(OLD, "tool", "nightly")
        store.rate(1, "helpful")
        shell("DELETE FROM facts;")
        assert store.history(1, restore=1).fact[:7] == (1, OLD, "tool", "nightly", 0.55, 0, 1)


def test_an_id_set_in_the_shell_is_never_handed_out_again(store, shell):
    store.add(OLD)
    shell("UPDATE facts SET fact_id = 2; DELETE FROM facts;")
    assert store.add(OTHER).fact_id == 3


def test_match_works_in_the_shell(store, shell):
    require(shell, 3, 24)
    store.add(OLD)
    shell(f"UPDATE facts SET content = '{OTHER}';")
    store.close()
    assert shell("SELECT content FROM facts_fts('kiln'); SELECT content FROM facts_fts('backups');") == OTHER


def test_a_dump_read_into_a_new_file_is_the_same_store(store, shell, path, home):
    require(shell, 3, 24)
    store.update(store.add(OLD).fact_id, NEW)
    store.close()
    shell(f"INSERT INTO facts (content) VALUES ('{OTHER}');")
    before, dump = rows(path), shell(".dump")
    wary = shell("SELECT sqlite_version();").startswith(("3.42.", "3.43.", "3.44."))  # of any full-text table
    path.unlink()
    shell(".dbconfig defensive off\n" * wary + dump)
    with Store(path) as again:
        assert rows(path) == before
        assert found(again, "kiln") == [OTHER]
        assert story(again, 1) == UPDATED
    assert faults(path) == []
    assert [*home.iterdir()] == [path]


@pytest.mark.parametrize("filler", ["", "x" * 3900, "漢" * 3900, "🔥" * 3900], ids=lambda text: text[:1])
def test_grep_finds_a_whole_sentence_as_soon_as_add_returns(store, path, filler):
    for n in range(4):
        store.add(content := f"Note {n} is about the café {filler} and ends here")
        assert content.encode() in path.read_bytes()


@pytest.mark.parametrize(
    "assignment",
    [
        *(f"trust_score = {odd}" for odd in ("NULL", "'high'", "x'00ff'", "7", "9e999")),
        *(f"{name} = {odd}" for name in ("tags", "category") for odd in ("NULL", "x'ff00'", "5")),
        *(f"retrieval_count = {odd}, helpful_count = {odd}" for odd in ("NULL", "'many'", "1e300")),
        *(
            f"created_at = {odd}, updated_at = {odd}"
            for odd in ("NULL", "'last May'", "'2025-01-02T03:04Z'", "1735787045", "2460677.5", "x'ff'", "-1")
        ),
        "content = CAST(content AS BLOB)",
        "content = content || CAST(x'20ff20fe' AS TEXT)",
        "content = content || CAST(x'2000' AS TEXT)",
        "fact_id = 0",
    ],
)
def test_odd_values_break_nothing(store, sql, path, tmp_path, assignment):
    store.add(OLD)
    sql.execute(f"UPDATE facts SET {assignment}")
    [hit] = store.search("backups")
    fact_id = hit.fact.fact_id
    assert OLD in store.recall("where do the backups run?")[0]
    assert [len(answer) for answer in (store.list(), store.probe("nas-01"))] == [1, 1]
    assert store.stats().facts == 1 and store.reflect("backups") and store.summary()
    assert 0 < store.rate(fact_id, "helpful").new_trust <= 1
    sql.execute(f"UPDATE facts SET {assignment}")
    store.update(fact_id, NEW)
    assert store.add(NEW)[:2] == (fact_id, "duplicate")
    store.flush()
    exported = store.export()
    assert [json.loads(line, parse_constant=pytest.fail) for line in exported]
    (tmp_path / "export.jsonl").write_text("\n".join(exported), encoding="utf-8")
    with Store(tmp_path / "other.db") as other:
        other.import_file(tmp_path / "export.jsonl")
        assert (other.list(), story(other, fact_id)) == (store.list(), story(store, fact_id))
    assert faults(path) == []
    store.remove(fact_id)
    assert b"nas" not in path.read_bytes()


@pytest.mark.parametrize("fact_id", [0, -1, -7, 2**60])
@pytest.mark.parametrize("content", ["''", "'   '", "x'ff'", "42", f"'{NEW}'"])
def test_an_odd_row_does_not_disturb_the_others(store, sql, path, tmp_path, fact_id, content):
    sql.execute(f"INSERT INTO facts (fact_id, content) VALUES ({fact_id}, {content})")
    store.add(OTHER)
    assert found(store, "kiln") == [OTHER]
    assert found(store, "backups") == [NEW] * (NEW in content)
    with Store(tmp_path / "other.db") as other:
        other.import_file(shutil.copy(path, tmp_path))
        assert other.list() == store.list()
    assert faults(path) == []
