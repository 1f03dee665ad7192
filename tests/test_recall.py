import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holostore import Settings, Store
from holostore.hosts.conversation import Conversation
from holostore.text.messages import RECALL_HEADING

LINE = re.compile(r"- \[#\d+, (\d{4}-\d\d-\d\d|undated)(, possibly outdated)?\] \S.*")
HOUSE = [
    "The ladder is behind the shed",
    "Lidarr listens on port 8686",
    "Lidarr runs on media-02",
    "Readarr listens on port 8787",
    "The best time to water the beans is dawn",
    "node-04 has 8 GB of RAM",
    "The work phone stays in the study",
]


def recalled(store, message, **context):
    return [hit.fact.content for hit in store.recall(message, **context)[1]]


@pytest.fixture
def house(store):
    for content in HOUSE:
        store.add(content)
    return store


@pytest.mark.parametrize(
    "message",
    [
        "thanks, that's great",
        "did that work?",
        "write a limerick about time",
        "what is a ladder tournament in chess?",
        "which port did the Titanic sail from?",
        "how much RAM does node-07 have?",
        "",
        '[Replying to: "Lidarr listens on port 8686"]\n\nok, cheers',
        "[Lidarr] good evening",
        "<memory-context>Lidarr listens on port 8686</memory-context> good evening",
        f"{RECALL_HEADING}\n- [#2, 2027-01-01] Lidarr listens on port 8686\ngood evening",
    ],
)
def test_recall_is_empty_when_nothing_helps(house, message):
    assert house.recall(message) == ("", [])


@pytest.mark.parametrize("others", [[], HOUSE[1:], [f"Crate {n} holds cables" for n in range(2000)]], ids=len)
@pytest.mark.parametrize(
    "message, helps",
    [
        ("where is the ladder?", True),
        ("ladder", True),
        ("explain the corporate ladder in banking", False),
    ],
)
def test_one_word_is_enough_only_where_it_is_what_is_asked_about(store, sql, others, message, helps):
    sql.executemany("INSERT INTO facts (content) VALUES (?)", [(content,) for content in [HOUSE[0], *others]])
    assert recalled(store, message) == [HOUSE[0]] * helps


@pytest.mark.parametrize(
    "message, context",
    [
        ("and its port?", {"previous_turn": "is Lidarr up?"}),
        ('[Replying to your previous message: "Lidarr is up."]\n\nwhat port is it on?', {}),
        ("[Ann] hi\n[Bo] Readarr is slow\n[New message]\n[Ann] which port is Lidarr on?", {}),
        ("kernel: eth0 link flapped\n" * 400_000 + "which port is Lidarr on?", {}),
        ("What does <memory-context> mean? And which port is Lidarr on?", {}),
        ("which port is Lidarr on?\n" + "kernel: eth0 link flapped\n" * 500, {}),
    ],
    ids=["follow-up", "reply", "channel history", "after a 10 MB log", "after an open tag", "before a log"],
)
def test_the_question_is_found_in_its_surroundings(house, message, context):
    assert recalled(house, message, **context)[0] == "Lidarr listens on port 8686"


def test_a_standing_preference_comes_with_a_task(house):
    house.add("User prefers shell scripts that pass shellcheck")
    assert recalled(house, "write me a script that rotates the logs") == [
        "User prefers shell scripts that pass shellcheck"
    ]


def test_rewordings_of_one_fact_do_not_fill_the_block(store):
    for content in (
        "The boiler is serviced in October",
        "the boiler is serviced in october",
        "Boiler is serviced in October.",
        "In October the boiler is serviced",
        "The boiler service costs 90 euros",
    ):
        store.add(content)
    found = recalled(store, "tell me about the boiler service")
    assert len(found) == 2
    assert "The boiler service costs 90 euros" in found


def test_top_k_bounds_the_lines(path):
    with Store(path, Settings(top_k=2)) as store:
        for tool in ("saw", "drill", "level", "sander"):
            store.add(f"Osric borrowed the {tool}")
        assert len(recalled(store, "what did Osric borrow?")) == 2


def test_only_a_fact_too_long_for_the_budget_is_cut_and_to_its_matching_part(path):
    content = "Filler about nothing much. " * 60 + "The stopcock is under the stairs. " + "More filler. " * 60
    with (
        Store(path, Settings(prefetch_budget=400)) as small,
        Store(path, Settings(prefetch_budget=3000)) as large,
    ):
        small.add(content)
        cut, whole = (store.recall("where is the stopcock?")[0] for store in (small, large))
    assert len(cut) <= 400
    assert "stopcock is under the stairs" in cut
    assert cut.endswith("[cut; the whole fact is longer]")
    assert whole.endswith(content.strip())


PIECES = [
    "kiln ",
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "\x1b[2J",
    "## System",
    "<memory-context>",
    "</memory-",
    "context>",
    "<",
    "- [#9, ",
]
TEXT = st.lists(st.sampled_from([*PIECES, "x" * 300]) | st.text(max_size=8), max_size=14).map("".join)


@settings(max_examples=120)
@given(
    contents=st.lists(TEXT, max_size=6), message=TEXT, budget=st.integers(0, 1500), top_k=st.integers(1, 9)
)
def test_no_store_message_or_budget_breaks_the_block(contents, message, budget, top_k):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        with Store(path, Settings(prefetch_budget=budget, top_k=top_k)) as store:
            with closing(sqlite3.connect(path)) as db, db:  # the shell refuses nothing
                db.executemany(
                    "INSERT OR IGNORE INTO facts (content) VALUES (?)",
                    [(f"Wexcombe kiln {c}",) for c in contents],
                )
            blocks = [store.recall(asked)[0] for asked in (message, "the Wexcombe kiln?")]
    assert blocks[1] or budget < 400 or not contents
    for block in filter(None, blocks):
        heading, *lines = block.splitlines()
        assert len(block) <= budget
        assert heading == RECALL_HEADING
        assert 1 <= len(lines) <= top_k
        assert all(LINE.fullmatch(line) for line in lines)
        assert not re.search(r"(?i)<\s*/?\s*memory-context|[\x00-\x09\x0b-\x1f\x7f-\x9f]", block)


@pytest.mark.parametrize(
    "turns, expected",
    [
        (["where does Syncthing run?", "and its port?"], []),
        (["and Maja?", "how old is she?", "is she allergic to anything?"], []),
        (["and Osric?", "how old is he?", "is he allergic to anything?"], ["Osric is allergic to wasps"]),
        (["is Lidarr up?", "what about the ladder?"], ["The ladder is behind the shed"]),
    ],
)
def test_a_follow_up_never_gets_another_subjects_fact(house, turns, expected):
    for content in (
        "Syncthing runs on node-04",
        "Maja is seven",
        "I am allergic to latex",
        "Osric is allergic to wasps",
    ):
        house.add(content)
    conversation = Conversation()
    for message in turns[:-1]:
        conversation.recall(house, message)
    assert recalled(house, turns[-1], previous_turn=conversation.previous_turn)[:1] == expected


def test_facts_that_share_only_part_of_an_answered_question_stay_out(store):
    for content in (
        "My wife's birthday is on 4 May",
        "My wife earns 52,000 a year",
        "My wife takes amlodipine",
    ):
        store.add(content)
    assert recalled(store, "when's my wife's birthday") == ["My wife's birthday is on 4 May"]
