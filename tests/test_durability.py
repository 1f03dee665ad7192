import os
import resource
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from holographic_files import OLD_SCHEMA, faults, found, rows, run

from holostore import Store, StoreError

ROOT = Path(__file__).resolve().parent.parent
SOAK = runpy.run_path(str(ROOT / "scripts" / "soak.py"))
KILN, MOWER = "The kiln is in the barn", "The mower is electric"


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("scenario", SOAK["SCENARIOS"])
def test_a_confirmed_write_survives_kill_9(scenario, tmp_path):
    assert SOAK["soak"](scenario, 2, tmp_path)["kills"] == 2


def test_on_a_full_disk_exactly_the_confirmed_adds_are_stored(store, path):
    store.add(KILN)
    script = """
import sys
from holostore import Store, StoreError
with Store(sys.argv[1]) as store:
    for n in range(30):
        try:
            print(store.add(f"Note {n} " + "long " * 700).fact_id)
        except StoreError as error:
            print(error)
    print(store.search("kiln")[0].fact.content)
"""
    limit = room_for(path.stat().st_size + 40_000)
    said = subprocess.check_output(
        [sys.executable, "-c", script, path], cwd=ROOT, text=True, preexec_fn=limit
    )
    *answers, last = said.splitlines()
    confirmed = [int(answer) for answer in answers if answer.isdigit()]
    errors = [answer for answer in answers if not answer.isdigit()]
    assert confirmed and errors and last == KILN
    assert all("space" in error and "Nothing was changed" in error for error in errors)
    assert [row[0] for row in rows(path)] == [1, *confirmed]
    assert faults(path) == []


@pytest.mark.parametrize("room", [0, 100_000])
@pytest.mark.parametrize("command", [("remove", 1), ("update", 1, MOWER), ("import", "LIST"), ("backup",)])
def test_an_error_on_a_full_disk_means_that_nothing_changed(store, home, path, cli, tmp_path, command, room):
    store.add(KILN)
    (listed := tmp_path / "list.txt").write_text(MOWER)
    before = store.export()
    done = cli(*(listed if word == "LIST" else word for word in command), preexec_fn=room_for(room))
    assert done.returncode == 1 and "space" in done.stderr
    assert store.export() == before
    assert faults(path) == []
    assert [*home.iterdir()] == [path]


def test_adoption_on_a_full_disk_is_put_off(path, home, cli):
    run(path, OLD_SCHEMA)
    before = rows(path)
    for room in (20_000, 70_000, 70_000):
        assert "space" in cli("list", preexec_fn=room_for(room)).stderr
    assert cli("list", "--json").reply["count"] == 2
    assert [rows(file) for file in home.glob("*.db")] == [before, before]


@pytest.fixture
def without_override():
    """What to put before a command so that file modes bind it, even for root."""
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    if prefix and (not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root can write to any file here")
    return prefix


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_store_answers_refuses_changes_and_recovers(store, path, without_override, locked):
    store.add(KILN)
    script = """
import os, sys
from holostore import Store, StoreError
with Store(sys.argv[1]) as store:
    print(store.search("kiln")[0].fact.content, len(store.export()))
    for act, *given in ((store.add, "Hay is in the loft"), (store.remove, 1), (store.rate, 1, "helpful")):
        try:
            act(*given)
        except StoreError as error:
            print(error)
    os.chmod(sys.argv[2], 0o700)
    print(store.add("The mower is electric").fact_id)
"""
    target = path if locked == "file" else path.parent
    target.chmod(0o500)
    python = [*without_override, sys.executable]
    doctor = subprocess.run([*python, "-m", "holostore", "doctor"], cwd=ROOT, capture_output=True, text=True)
    assert doctor.returncode == 1 and "read-only" in doctor.stdout
    said = subprocess.check_output([*python, "-c", script, path, target], cwd=ROOT, text=True)
    refusal = f"{path} is read-only. Make the file and its folder writable. Nothing was changed."
    assert said.splitlines() == [f"{KILN} 1", *[refusal] * 3, "2"]
    assert [(row[1], row[4]) for row in rows(path)] == [(KILN, 0.5), (MOWER, 0.5)]


@pytest.mark.parametrize("put", [os.replace, shutil.copyfile, shutil.copy2])
@pytest.mark.parametrize("kind", ["holostore", "holographic"])
def test_a_file_replaced_under_an_open_store_is_picked_up(store, path, tmp_path, put, kind):
    store.add(MOWER)
    assert found(store, "mower") == [MOWER]
    other = tmp_path / "other.db"
    if kind == "holographic":
        run(other, OLD_SCHEMA)
    else:
        with Store(other) as restored:
            restored.add(KILN)
    put(other, path)
    assert (found(store, "mower"), found(store, "kiln")) == ([], [KILN])
    store.add("Hay is in the loft")
    assert rows(path)[-1][1] == "Hay is in the loft"
    assert faults(path) == []


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_file_that_vanishes_is_not_replaced_by_an_empty_store(store, path, lose):
    store.add(KILN)
    saved = path.read_bytes()
    lose(path)
    with pytest.raises(StoreError, match="backup"):
        store.add(MOWER)
    assert not (path.exists() and path.read_bytes())
    path.write_bytes(saved)
    assert found(store, "kiln") == [KILN]
