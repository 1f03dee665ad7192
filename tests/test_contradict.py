import pytest

from holostore import Store

OLD, NEW = "The NAS is at 10.0.0.5", "Moved the NAS to 10.0.0.9"


def pairs(store):
    return [(conflict.older.content, conflict.newer.content) for conflict in store.contradict()]


@pytest.fixture
def moved(store):
    return store.add(OLD).fact_id, store.add(NEW).fact_id


def test_add_reports_conflicts_and_rewordings_at_once(store):
    store.add(OLD)
    assert [fact.content for fact in store.add("NAS is at 10.0.0.5.").similar] == [OLD]
    [conflict, _] = store.add(NEW).conflicts
    assert "10.0.0.5" in conflict.reason and "10.0.0.9" in conflict.reason


def test_the_newer_fact_ranks_first_and_the_older_is_marked_but_not_hidden(store, moved):
    for hits in (
        store.search("where is the NAS at?"),
        store.probe("NAS"),
        store.recall("what's the NAS ip?")[1],
    ):
        assert [(hit.fact.content, hit.outdated_by) for hit in hits] == [(NEW, None), (OLD, moved[1])]
    assert f"possibly outdated] {OLD}" in store.recall("what's the NAS ip?")[0]


def test_the_last_of_a_line_of_changes_ranks_first(store):
    for hour in range(1, 8):
        store.add(f"The sauna heats at {hour}:30" + " each evening before supper" * (hour == 7))
    assert "7:30" in store.search("when does the sauna heat?")[0].fact.content


def test_dates_decide_which_is_newer(store, sql):
    first, second = "The gym costs 30 euros a month", "The gym costs 35 euros a month"
    store.add(first), store.add(second)
    sql.execute("UPDATE facts SET created_at = '2020-01-01' WHERE content = ?", (second,))
    assert pairs(store) == [(second, first)]


def test_a_rating_does_not_make_a_fact_newer(store, sql, moved):
    sql.execute("UPDATE facts SET created_at = '2020-01-0' || fact_id")
    store.rate(moved[0], "helpful")
    assert pairs(store) == [(OLD, NEW)]


def test_a_dismissed_pair_stays_dismissed(path, store, moved):
    store.dismiss(moved)
    store.reindex()
    with Store(path) as reopened:
        assert pairs(reopened) == []
        assert [hit.outdated_by for hit in reopened.probe("NAS")] == [None, None]


@pytest.mark.parametrize(
    "settle",
    [
        lambda store, old, new: store.retire(old),
        lambda store, old, new: store.add(NEW, replaces=old),
        lambda store, old, new: store.update(old, "The NAS has six bays"),
        lambda store, old, new: store.update(new, trust_delta=-0.4),
    ],
)
def test_a_settled_conflict_is_gone(store, moved, settle):
    assert pairs(store) == [(OLD, NEW)]
    settle(store, *moved)
    assert pairs(store) == []
    assert not any(hit.outdated_by for hit in store.search("NAS"))


def test_contradict_reaches_across_the_whole_store(store, sql):
    rows = [OLD, *(f"host-{n} is at 10.1.{n // 250}.{n % 250}" for n in range(3000)), NEW]
    sql.executemany("INSERT INTO facts (content) VALUES (?)", [(row,) for row in rows])
    assert pairs(store) == [(OLD, NEW)]


def test_the_earlier_value_can_be_asked_for(store):
    store.add(NEW, replaces=store.add(OLD).fact_id)
    asked = "What was the NAS address before?"
    assert [version.content for version in store.search(asked)[0].earlier] == [OLD]
    assert OLD in store.recall(asked)[0]
    assert OLD not in store.recall("What is the NAS address?")[0]


@pytest.mark.parametrize(
    "wording, first",
    [
        ("The NAS is at 10.0.0.5 in the attic", 2),
        ("The NAS is at 10.0.0.5 in the atic.", 2),
        ("The NAS is at 10.0.0.7 in the atic", 1),
    ],
)
def test_only_an_edit_that_says_something_new_makes_a_fact_newer(store, sql, wording, first):
    store.add("The NAS is at 10.0.0.5 in the atic"), store.add("The NAS is at 10.0.0.9")
    sql.execute("UPDATE facts SET created_at = '2020-01-0' || fact_id")
    store.update(1, wording)
    assert [conflict.newer.fact_id for conflict in store.contradict()] == [first]


def test_going_back_to_an_earlier_value_makes_it_current(store, moved):
    assert store.add(OLD).status == "duplicate"
    store.reindex()
    assert pairs(store) == [(NEW, OLD)]
    store.add(NEW)
    assert pairs(store) == [(OLD, NEW)]


@pytest.mark.parametrize(
    "former", ["The old NAS address was 10.0.0.1", "The NAS address used to be 10.0.0.1"]
)
def test_a_fact_about_the_past_ranks_below_the_present(store, former):
    store.add(OLD), store.add(former)
    assert [
        store.search(f"what is the NAS address{when}?")[0].fact.content
        for when in ("", " that it had before")
    ] == [OLD, former]


def test_a_wrong_replacement_can_be_undone_without_losing_either_fact(store):
    first = store.add("Ingrid drives a van").fact_id
    store.add("Ingrid is vegetarian", replaces=first)
    store.history(first, restore=store.history(first).versions[0].version_id)
    assert [(fact.fact_id, fact.content) for fact in store.list()] == [
        (1, "Ingrid drives a van"),
        (2, "Ingrid is vegetarian"),
    ]


def test_the_earlier_value_can_be_asked_for_after_it_was_retired(store, moved):
    store.retire(moved[0])
    assert OLD in store.recall("What was the NAS address before?")[0]
    assert OLD not in store.recall("What is the NAS address?")[0]


def test_a_filter_can_keep_the_newer_facts_out(store):
    store.add(OLD, category="tool"), store.add(NEW), store.add("The NAS is now at 10.0.0.11")
    [hit] = store.search("NAS", category="tool")
    assert (hit.fact.content, hit.outdated_by is not None) == (OLD, True)
