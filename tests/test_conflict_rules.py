"""Which pairs of facts conflict, which restate each other, and which are left alone."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holostore.conflicts import difference, read_claim, restates


def reported(older: str, newer: str) -> str | None:
    """What a store would report: it compares only facts that share a key."""
    a, b = read_claim(older), read_claim(newer)
    return difference(a, b) if set(a.keys) & set(b.keys) else None


def rows(text: str) -> list[list[str]]:
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


CHANGED_VALUES = """
    The till is at 172.16.0.4 | Moved the till to 172.16.0.9 | address: 172.16.0.4 then 172.16.0.9
    The wiki runs on port 8100 | wiki port: 8200 | port: 8100 then 8200
    The allotment rent is £45 a year | Allotment rent went up to £52 | pounds: £45 then £52
    Leo takes sertraline 50 mg daily | Leo's sertraline dose is now 0.1 g | weight: 50 mg then 0.1 g
    Standup is at 9:30 | Standup moved from 9:30 to 10:00 | time: 9:30 then 10:00
    Choir is on Wednesdays | Choir has moved to Mondays | day: Wednesdays then Mondays
    The thesis is due on 12 May | The thesis deadline was extended to 30 June | date: 12 May then 30 June
    The service uses Python 3.1 | The service uses Python 3.10 | number: 3.1 then 3.10
    The freezer is at -18 C | The freezer is at 18 C | temperature: -18 C then 18 C
    Backups run daily | Backups run weekly | period: daily then weekly
    Noor is 7 years old | Noor turned 8 | age: 7 years old then turned 8
    Elif was born in 1988 | Elif was born in 1989 | date: 1988 then 1989
"""
CHANGED_NAMES = """
    I live in Leeds | I moved to Glasgow | changed: Leeds then Glasgow
    Priya works at Halden Labs | Priya now works for Norvik | changed: Halden Labs then Norvik
    My manager is Dana Whitlock | Ravi Menon is my manager now | changed: Dana Whitlock then Ravi Menon
    Kaito owns the search service | Mirela owns the search service | changed: Kaito then Mirela
    We use Poetry for packaging | We use Hatch for packaging | changed: Poetry then Hatch
    The spare key is under the pot | The spare key is in the shed | changed: pot then shed
    mail server: postfix | mail server: exim | changed: postfix then exim
    Hana is a librarian | Hana works as a plumber | occupation: librarian then plumber
"""
REVERSALS = """
    User is vegetarian | User is no longer vegetarian | negated: "no longer"
    User doesn't eat meat | User eats meat | negated: "doesn't"
    I play squash on Fridays | I stopped playing squash | negated: "stopped"
    User pays $9 a month for Audible | Cancelled the Audible subscription | negated: "cancelled"
    I love horror films | I can't stand horror films | negated: "can't stand"
    We use Jira for tickets | We replaced Jira with Linear | replaced: Jira by Linear
    The team uses npm | The team uses pnpm instead of npm | replaced: npm by pnpm
    User prefers tabs to spaces | User prefers spaces over tabs | replaced: tabs by spaces
    The shop is open on Sundays | The shop is closed on Sundays | opposite: open then closed
    Auto-renew is on | Auto-renew is off | opposite: on then off
"""
OTHER_LANGUAGES = """
    Die Miete beträgt 900 Euro | Die Miete beträgt 950 Euro | euros: 900 Euro then 950 Euro
    Camille habite à Lyon | Camille habite à Nantes | changed: Lyon then Nantes
    Оля живёт в Казани | Оля живёт в Самаре | changed: Казани then Самаре
    Ich trinke Kaffee | Ich trinke keinen Kaffee mehr | negated: "keinen"
    房租是3000元。 | 房租是3500元。 | number: 3000 then 3500
    我喜欢咖啡。 | 我不喜欢咖啡。 | negated: "不"
"""
COMPATIBLE = """
    User is allergic to latex | User is allergic to sesame
    User likes jazz | User likes techno
    User uses Docker | User uses Ansible
    Jo is my sister | Fran is my sister
    web-01 is at 172.16.0.4 | web-02 is at 172.16.0.5
    Room 4 has 12 seats | Room 5 has 20 seats
    My dentist is Dr Holm | Piet's dentist is Dr Sato
    Dad takes warfarin 5 mg | Mum takes warfarin 3 mg
    The flight is at 9:00 | The return flight is at 17:00
    The pool opens at 7:00 | The pool closes at 21:00
    The pool opens at 7:00 on Mondays | The pool opens at 9:00 on Sundays
    Hosting costs $10 a month | Hosting costs $120 a year
    Ran 5 km on 2 March | Ran 8 km on 9 March
    Electricity bill for January: £120 | Electricity bill for February: £98
    Jo moved to Berlin in 2015 | Jo moved to Madrid in 2019
    Swimming is on Tuesdays | Swimming is also on Fridays
    User lives in Hamburg | User might move to Berlin
    User lived in Leeds | User lives in Leeds
    User drinks coffee | User doesn't drink coffee after 3pm
    Sven drinks coffee | User doesn't drink coffee
    Redis runs on host-a | Moved Gitlab from host-a to host-b
    Ana owes Ben £5 | Ben owes Ana £5
    The train to Ghent is slow | The train from Ghent is slow
    User met Robert | User met Roberts
    Ines: Thanks, Olu! | Ines: Good morning, Pat!
    Ich mag Pizza | Ich mag Sushi
    房租是3000元。 | 押金是6000元。
"""
RESTATED = """
    The parcel weighs 2 kg | The parcel weighs 2000 g
    The trail is 10 miles | The trail is 16 km
    The class starts at 6pm | The class starts at 18:00
    Elif's birthday is 4 March | Elif's birthday is on March 4th
    Rent is £900 a month | Monthly rent: 900 pounds
    User is allergic to latex | User has a latex allergy
    The router's IP address is 172.16.0.1 | The router is at 172.16.0.1
    I live in Leeds | User lives in Leeds
    Ravi is my manager | My manager is Ravi
"""


@pytest.mark.parametrize(
    "older, newer, why", rows(CHANGED_VALUES) + rows(CHANGED_NAMES) + rows(REVERSALS) + rows(OTHER_LANGUAGES)
)
def test_a_conflict_is_found_and_quotes_what_differs(older, newer, why):
    assert reported(older, newer) == why
    assert not restates(read_claim(older), read_claim(newer))


@pytest.mark.parametrize("first, second", rows(COMPATIBLE))
def test_facts_that_can_both_hold_are_left_alone(first, second):
    a, b = read_claim(first), read_claim(second)
    assert (difference(a, b), difference(b, a), restates(a, b)) == (None, None, False)


@pytest.mark.parametrize("first, second", rows(RESTATED))
def test_other_words_or_units_restate_and_do_not_conflict(first, second):
    a, b = read_claim(first), read_claim(second)
    assert restates(a, b) and restates(b, a)
    assert difference(a, b) is None
    assert set(a.keys) & set(b.keys)


def test_long_facts_that_differ_only_at_the_end_are_not_restatements():
    opening = "The manual covers the boiler. " * 200
    assert not restates(read_claim(opening + "See page 4"), read_claim(opening + "See page 5"))


_WORDS = sorted(set((CHANGED_VALUES + CHANGED_NAMES + REVERSALS + COMPATIBLE).split()))
_ODD = ": , . ; / - 's there not the of and 0 00 1e9 ² ٣ 99:99 1.2.3 1,5 every at pm ° \u0301".split()
texts = st.text(max_size=60) | st.lists(st.sampled_from(_WORDS) | st.sampled_from(_ODD), max_size=12).map(
    " ".join
)


@settings(max_examples=300, deadline=None)
@given(texts, texts)
def test_any_text_is_read_and_never_conflicts_with_itself(first, second):
    a, b = read_claim(first), read_claim(second)
    difference(a, b), restates(a, b)
    assert len(a.keys) <= 8
    assert difference(a, read_claim(first)) is None


@pytest.mark.parametrize(
    "piece", ["1 ", "1,", "a:", "is ", "and the ", "Ana ", "5 kg 7 ", "no longer ", "日", "9"]
)
def test_repetitive_text_is_read_quickly(piece):
    start = time.process_time()
    a, b = read_claim("The size is " + piece * 100_000), read_claim("The size is now 2 " + piece * 100_000)
    difference(a, b), restates(a, b), a.keys
    assert time.process_time() - start < 0.5
