"""Typed values: numbers with their units, addresses, times and dates, each in one spelling."""

import re
from typing import NamedTuple

from .grammar import CONTENT, NAME, VALUE, Token

# Kinds that can say when the rest of a fact holds, as well as be what it states.
DATE_KINDS = frozenset(("year", "month", "date"))
OCCASION_KINDS = DATE_KINDS | {"day", "period"}

_UNIT_SIZES = {
    "size": "kb kib=1e3, mb mib=1e6, gb gib gigabyte gig=1e9, tb tib terabyte=1e12",
    "speed": "kbit kbps=1e3, mbit mbps=1e6, gbit gbps gbe gigabit=1e9",
    "weight": "mcg ug μg microgram=1e-6, mg milligram=1e-3, g gram=1, kg kilo kilogram=1e3, oz ounce=28.35,"
    "lb lbs=453.6, stone=6350",
    "length": "mm=1e-3, cm=.01, m metre meter=1, km kilometre kilometer=1e3, inch inches=.0254,"
    "ft foot feet=.3048, mi mile=1609",
    "volume": "ml=1e-3, l litre liter=1, gallon=3.785",
    "duration": "ms=1e-3, s sec second=1, min minute=60, h hr hour=3600, day night=86400, week=604800,"
    "fortnight=1209600, month=2629800, year yr=31557600",
    "power": "w watt=1, kw=1e3",
    "percentage": "% percent=1",
    "temperature": "° c celsius degree=1, f fahrenheit=1",
    "frequency": "time x=1",
    "pounds": "£ gbp pound quid=1",
    "dollars": "$ usd dollar buck=1",
    "euros": "€ eur euro=1",
    "yen": "¥ jpy yen=1",
}
_UNITS = {
    name + plural: (kind, float(entry.partition("=")[2]))
    for kind, entries in _UNIT_SIZES.items()
    for entry in entries.split(",")
    for name in entry.partition("=")[0].split()
    for plural in (("", "s") if len(name) > 1 else ("",))
}
_CURRENCY_SIGNS = frozenset("£$€¥")
_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SPELLED = {name: str(n) for n, name in enumerate(_NUMBERS)} | {
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "forty": "40",
    "fifty": "50",
    "sixty": "60",
    "ninety": "90",
}
_PERIODS = {"hour": 1, "day": 24, "night": 24, "morning": 24, "evening": 24, "week": 168, "month": 730}
_PERIODS |= {"year": 8766, "annum": 8766}
_SINGLE_WORDS: dict[str, tuple[str, float]] = {
    **{name + plural: ("day", n) for n, name in enumerate(_WEEKDAYS) for plural in ("", "s")},
    **{name + "ly": ("period", hours) for name, hours in _PERIODS.items()},
    "daily": ("period", 24),
    "quarterly": ("period", 2191),
    "annual": ("period", 8766),
    "annually": ("period", 8766),
    "twice": ("frequency", 2),
    "noon": ("time", 720),
    "midnight": ("time", 0),
}
_VALUE_WORDS = frozenset((*_SINGLE_WORDS, *_SPELLED, *_MONTH_NUMBERS, *_PERIODS, "once"))
_NUMBER = re.compile(r"(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,15})?)-?([^\W\d]*)(-old)?")
_WHOLE = re.compile(
    r"(?P<address>\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5})"
    r"|(?P<date>\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{4})|(?P<time>\d\d?:\d\d)|(?P<version>v?\d+(?:\.\d+)+|v\d+)"
)


class Value(NamedTuple):
    kind: str
    amount: float | str
    unit: float  # the size of the unit that it was written in
    shown: str

    def equals(self, other: "Value") -> bool:
        a, b = self.amount, other.amount
        if isinstance(a, str) or isinstance(b, str) or self.unit == other.unit:
            return a == b
        if self.kind == "time":  # only one of them says am or pm
            return a % 720 == b % 720
        # People round when they convert, and a terabyte is 1,000 or 1,024 gigabytes.
        return abs(a - b) <= 0.03 * max(abs(a), abs(b))


Reading = tuple[int, int, list[tuple[str, float | str, float]]]  # first and last token; kind, amount, unit


def take_values(tokens: list[Token]) -> dict[Token, list[Value]]:
    """Put one token in place of the words of each value, and return the values of each such token."""
    found: dict[Token, list[Value]] = {}
    starts = [at for at, t in enumerate(tokens) if t.traits & VALUE or t.plain in _VALUE_WORDS]
    if not starts:
        return found
    plain = [t.plain for t in tokens] + ["", "", "", ""]  # also what a negative index finds
    kept: list[Token] = []
    done = 0
    for at in starts:
        if at >= done and (reading := _read(plain, at)):
            first, last, amounts = reading
            first = max(first, done)
            shown = " ".join([t.text for t in tokens[first : last + 1]])
            if plain[first] in _CURRENCY_SIGNS or plain[last] == "%" or plain[first + 1] in ("/", ","):
                shown = shown.replace(" ", "")
            marker = Token(shown, str(at), plain[at], 0.0, VALUE)
            found[marker] = [Value(*amount, shown) for amount in amounts]
            kept += [*tokens[done:first], marker]
            done = last + 1
        elif at >= done and tokens[at].traits & VALUE:  # 1080p, 4th-floor
            tokens[at] = tokens[at]._replace(traits=CONTENT | NAME)
    tokens[:] = kept + tokens[done:]
    return found


def _read(plain: list[str], at: int) -> Reading | None:
    word, before = plain[at], plain[at - 1]
    if word in _SINGLE_WORDS:
        return at, at, [(*_SINGLE_WORDS[word], 1)]
    if word in _PERIODS:
        is_period = before in ("a", "an", "per", "every", "each", "/")
        return (at - 1, at, [("period", _PERIODS[word], 1)]) if is_period else None
    if word == "once":
        return (at, at, [("frequency", 1, 1)]) if plain[at + 2] in _PERIODS else None
    if date := _date(plain, at):
        return date
    whole = _WHOLE.fullmatch(word)
    if whole and whole.lastgroup == "address":
        return (
            at,
            at,
            [("address", word.replace("-", ":"), 1) if "." in word else ("MAC", word[::3] + word[1::3], 1)],
        )
    if whole and whole.lastgroup == "date":
        parts = word.split("-") if "-" in word else word.split(".")[::-1]
        return at, at, [(kind, int(n), 1) for kind, n in zip(("year", "month", "date"), parts, strict=True)]
    if whole and whole.lastgroup == "time":
        return _time(at, word, plain[at + 1])
    if before in ("version", "v") or word.count(".") > 1:
        return (at, at, [("version", re.sub(r"(\.0)+$", "", word), 1)]) if word[0].isdecimal() else None
    return _quantity(plain, at)


def _date(plain: list[str], at: int) -> Reading | None:
    """Read "9 February 2027", "9th of Feb", "February 9, 2027", "in March" or "9/2/2027"."""
    if plain[at + 1] == "/" == plain[at + 3] and plain[at + 2].isdecimal():
        return at, at + 4, [("date", "".join(plain[at : at + 5]), 1)]
    day = _day(plain[at])
    last = at + (2 if plain[at + 1] == "of" else 1) if day else at
    if not (month := _MONTH_NUMBERS.get(plain[last])):
        return None
    if not day and (day := _day(plain[last + 1])):
        last += 1
    amounts: list[tuple[str, float | str, float]] = [("month", month, 1)] + [("date", day, 1)] * bool(day)
    year_at = last + (2 if plain[last + 1] == "," else 1)
    if _is_year(plain[year_at]):
        last = year_at
        amounts.append(("year", int(plain[last]), 1))
    # Alone, "may", "march" and "Jan" are as often something else.
    return (at, last, amounts) if last > at or plain[at - 1] in ("in", "until", "to", "since") else None


def _day(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if digits.isdecimal() and len(digits) < 3 and int(digits) < 32 else 0


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdecimal() and "1800" < word < "2100"


def _time(at: int, clock: str, half: str, *, attached: bool = False) -> Reading:
    hours, _, minutes = clock.replace(".", ":").replace(",", "").partition(":")
    hour, half = int(hours), half.replace(".", "")
    has_half = half in ("am", "pm")
    if has_half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    is_certain = has_half or hour > 12 or hours[0] == "0"
    return at, at + (has_half and not attached), [("time", hour * 60 + int(minutes or 0), is_certain)]


def _quantity(plain: list[str], at: int) -> Reading | None:
    match = _NUMBER.fullmatch(_SPELLED.get(plain[at], plain[at]))
    if not match:
        is_code = plain[at].replace("-", "").isdecimal()
        return (at, at, [("number", plain[at], 1)]) if is_code else None
    digits, suffix, old = match.groups()
    amount, before, last = float(digits.replace(",", "")), plain[at - 1], at
    if (suffix or plain[at + 1]) in ("am", "pm", "a.m", "p.m"):
        return _time(at, digits, suffix or plain[at + 1], attached=bool(suffix))
    if suffix == "k":
        amount, suffix = amount * 1000, ""
    elif plain[at + 1] == "," and plain[at + 2].isdecimal() and plain[at + 3] in _UNITS:  # a decimal comma
        amount, last = amount + float("0." + plain[at + 2]), at + 2
    if before in _CURRENCY_SIGNS:
        return at - 1, last, [(_UNITS[before][0], amount, 1)]
    if not suffix and plain[last + 1] in _UNITS:
        last += 2 if plain[last + 1] == "°" and plain[last + 2] in ("c", "f") else 1
        suffix = plain[last]
    if old or plain[last + 1] == "old" or before in ("aged", "age", "turned"):
        first = at - (before in ("aged", "age", "turned"))
        return (
            first,
            last + (plain[last + 1] == "old"),
            [("age", amount * _UNITS.get(suffix, ("", 31557600))[1], 1)],
        )
    if suffix in _UNITS:
        kind, size = _UNITS[suffix]
        if suffix in ("f", "fahrenheit"):
            amount, size = (amount - 32) * 1.8**-2, 1.8
        if plain[last + 1] == "/" and plain[last + 2] == "s":
            last += 2
        return (
            at - (before == "every"),
            last,
            [("interval" if before == "every" else kind, amount * size, size)],
        )
    if suffix in ("st", "nd", "rd", "th"):
        return (
            at,
            at,
            [("date" if before == "the" and plain[at + 1] in ("of", ".", "") else "number", amount, 1)],
        )
    if suffix or plain[at] == "one":
        return None
    if before == "port" or (before == ":" and plain[at - 2] == "port"):
        return at, at, [("port", amount, 1)]
    if before == "at" and amount <= 24 and plain[at + 1] in ("", ".", ",", "on", "in", "every", "o'clock"):
        return _time(at, digits, "")
    return (
        at,
        last,
        [("year" if _is_year(digits) and before in ("in", "since", "until") else "number", amount, 1)],
    )
