from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holostore.text import names
from holostore.text.dates import day_of, moment_of, period_in
from holostore.text.durable import durable_sentences
from holostore.text.kinds import kinds_in
from holostore.text.messages import HEAD, TAIL, read_message
from holostore.text.words import terms, words

WEDNESDAY = datetime(2027, 1, 13, 15, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "asked, first, last",
    [
        ("what broke yesterday", "2027-01-12", "2027-01-12"),
        ("last week", "2027-01-04", "2027-01-12"),
        ("this month", "2027-01-01", "2027-01-31"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("last year", "2026-01-01", "2026-12-31"),
        ("in the past 3 days", "2027-01-10", "2027-01-13"),
        ("on 4 may 2025", "2025-05-01", "2025-05-31"),
        ("in 2024", "2024-01-01", "2024-12-31"),
    ],
)
def test_a_question_names_a_period(asked, first, last):
    period, _ = period_in(asked.split(), WEDNESDAY)
    assert (day_of(period.start), day_of(period.end - 2)) == (first, last)


@pytest.mark.parametrize("asked", ["may i ask", "they march at dawn", "the last drive", "port 2049"])
def test_other_uses_of_those_words_name_none(asked):
    assert period_in(asked.split(), WEDNESDAY) == (None, set())


@pytest.mark.parametrize(
    "stored, day",
    [
        ("2026-03-04 05:06:07", "2026-03-04"),
        ("2026-03-04T23:30:00-02:00", "2026-03-05"),
        ("2026/3/4", "2026-03-04"),
        ("1772600000", "2026-03-04"),
        ("03/04/2026", "undated"),
        ("2026-13-45", "undated"),
    ],
)
def test_stored_dates_are_read_only_where_they_have_one_meaning(stored, day):
    assert day_of(moment_of(stored)) == day


@pytest.mark.parametrize(
    "message, expected",
    [
        ("I prefer 24-hour clocks. Now show me the logs.", ["I prefer 24-hour clocks."]),
        ("btw my aunt lives in Tromsø, what time is it there?", ["my aunt lives in Tromsø"]),
        ("Never reboot heron during the day.", ["Never reboot heron during the day."]),
        ("I need you to restart the proxy, can you do it now?", []),
        ("I like that, go ahead", []),
        ("I'm exhausted", []),
        pytest.param("```\n" + "x\n" * 4000 + "My sister lives in Oslo.\n```", [], id="a long paste"),
        ("The second one looks wrong", []),
        ("Fix this:\n```\nI live in Oslo\n```", []),
        ("> I am allergic to latex\nwho wrote that?", []),
        ("[CONTEXT COMPACTION] Earlier turns. My sister lives in Oslo.", []),
        ("<memory-context>My sister lives in Oslo.</memory-context> hello", []),
        ('[Replying to: "My sister lives in Oslo."]\n\nnice', []),
    ],
)
def test_only_lasting_statements_in_the_users_words_are_captured(message, expected):
    assert durable_sentences(message) == expected


FRAGMENTS = [
    *"The my I we Dr aka called of NAS Osric heron is runs last may ago 's 07 1.2".split(),
    *".,()\"'-/:0²٣年の은กัйİßŉ\u0301[]\n",
]


@settings(max_examples=1500)
@given(text=st.text() | st.lists(st.sampled_from([*FRAGMENTS, *" " * 25])).map("".join))
def test_the_readers_take_any_text(text):
    found = words(text)
    indexed = [*terms(found), *kinds_in(found), *(mention.key for mention in names.mentions(found))]
    # FTS5 must see each as exactly one token.
    assert all(
        term and all(not c.isascii() or c.islower() or c.isdigit() or c in ".:+#" for c in term)
        for term in indexed
    )
    assert all(term.split() == [term] for term in indexed)
    assert all(first != second for first, second in names.aliases(found))
    assert all(
        sentence in text for sentence in durable_sentences(text) if "[" not in text and "<" not in text
    )
    assert sum(map(len, read_message(text))) <= 2 * (HEAD + TAIL)
    period, _ = period_in([word.plain for word in found], WEDNESDAY)
    assert period is None or period.marks()
    assert moment_of(text) >= 0
