"""Typed values: numbers with their units, addresses, times and dates, each in one spelling."""

import re
from itertools import takewhile
from typing import NamedTuple

from ..text.words import fold
from .grammar import CONTENT, NAME, VALUE, Token

# Kinds that can say when the rest of a fact holds, as well as be what it states.
DATE_KINDS = frozenset(("year", "month", "date"))
OCCASION_KINDS = DATE_KINDS | {"day", "period"}

MAX_CONVERTED = 16  # values of a fact that are compared across units; a pasted table may hold hundreds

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
    "energy": "wh=1, kwh=1e3",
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
_WEEKDAYS = fold("""monday tuesday wednesday thursday friday saturday sunday
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miércoles jueves viernes sábado domingo""").split()
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SPELLED = {name: str(n) for n, name in enumerate(_NUMBERS)} | {
    name: f"{n}0" for n, name in enumerate(_TENS, 2)
}
_PERIODS = {"hour": 1, "day": 24, "night": 24, "morning": 24, "evening": 24, "week": 168, "month": 730}
_PERIODS |= {"year": 8766, "annum": 8766}
_SINGLE_WORDS: dict[str, tuple[str, float]] = {
    **{name + plural: ("day", n % 7) for n, name in enumerate(_WEEKDAYS) for plural in ("", "s")},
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
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}")
_CLOCK = re.compile(r"\d\d?:\d\d")
_NUMERIC_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(\d\d?)\.(\d\d?)\.(\d{4})")
_NEEDLESS_SPACE = re.compile(r"(?<=[-£$€¥/°]) | (?=[%/,°])")
_AGE_CUES = ("aged", "age", "turned")
_YEAR = _UNITS["year"][1]


class Value(NamedTuple):
    kind: str
    amount: float | str
    unit: float  # the size of the unit that it was written in
    shown: str
    nouns: frozenset[str] = frozenset()  # the terms of what it counts or measures

    @property
    def sort(self) -> str:
        """The kind, but a port or a version is often written as a plain number."""
        return "number" if self.kind in ("port", "version") else self.kind

    def equals(self, other: "Value") -> bool:
        a, b = self.amount, other.amount
        if isinstance(a, str) or isinstance(b, str) or self.unit == other.unit:
            return a == b
        if self.kind == "time":  # only one of them says am or pm
            return a % 720 == b % 720
        # People round when they turn miles into kilometres, and a terabyte is 1,000 or 1,024 gigabytes.
        ratio = max(self.unit, other.unit) / min(self.unit, other.unit)
        is_exact = round(ratio, 6) % 1 == 0 and self.kind != "size"
        return abs(a - b) <= (1e-9 if is_exact else 0.03) * max(abs(a), abs(b))


Amount = tuple[str, float | str, float]  # kind, amount, unit
Reading = tuple[int, int, list[Amount]]  # with the first and last token that it takes


def unmatched(ours: list[Value], theirs: list[Value]) -> list[Value]:
    exact, first = {v[:3] for v in theirs}, theirs[:MAX_CONVERTED]
    return [
        v for v in ours if v[:3] not in exact and not any(v.sort == w.sort and v.equals(w) for w in first)
    ]


def take_values(tokens: list[Token]) -> dict[Token, list[Value]]:
    """Put one token in place of the words of each value, and return the values of each such token."""
    found: dict[Token, list[Value]] = {}
    starts = [at for at, t in enumerate(tokens) if t.traits & VALUE or t.plain in _VALUE_WORDS]
    if not starts:
        return found
    plain = [t.plain for t in tokens] + [""] * 5  # also what a negative index finds
    kept: list[Token] = []
    done = 0
    for at in starts:
        if at >= done and (reading := _read(plain, at)):
            first, last, amounts = reading
            first = max(first, done)
            shown = " ".join([t.text for t in tokens[first : last + 1]])
            shown = _NEEDLESS_SPACE.sub("", shown)
            marker = Token(shown, str(at), plain[at], 0.0, VALUE)
            following = takewhile(
                lambda t: t.traits & CONTENT or t.plain == "of", tokens[last + 1 : last + 4]
            )
            nouns = frozenset([t.term for t in following if t.term])
            found[marker] = [Value(*amount, shown, nouns) for amount in amounts]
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
    if _ADDRESS.fullmatch(word):
        return at, at, [("address" if "." in word else "MAC address", word.replace("-", ":"), 1)]
    if _CLOCK.fullmatch(word):
        return _time(at, word, plain[at + 1])
    if date := _date(plain, at):
        return date
    if word[0].isdecimal() and (before in ("version", "v") or word.count(".") > 1):
        return at, at, [("version", word.removesuffix(".0").removesuffix(".0"), 1)]
    return _quantity(plain, at)


def _date(plain: list[str], at: int) -> Reading | None:
    """Read "2027-02-09", "9/2/2027", "9th of Feb", "February 9, 2027" or "in March"."""
    if match := _NUMERIC_DATE.fullmatch(plain[at]):
        parts = match.groups()[:3] if match[1] else match.groups()[:2:-1]
        return at, at, [(kind, int(n), 1) for kind, n in zip(("year", "month", "date"), parts, strict=True)]
    if plain[at + 1] == "/" == plain[at + 3] and plain[at + 2].isdecimal():
        return at, at + 4, [("date", "".join(plain[at : at + 5]), 1)]
    day = _day(plain[at])
    last = at + (2 if plain[at + 1] == "of" else 1) if day else at
    if not (month := _MONTH_NUMBERS.get(plain[last])):
        return None
    if not day and (day := _day(plain[last + 1])):
        last += 1
    amounts: list[Amount] = [("month", month, 1), ("date", day, 1)] if day else [("month", month, 1)]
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
    hours, _, minutes = clock.replace(",", "").replace(".", ":").partition(":")
    hour, half = int(hours), half.replace(".", "")
    has_half = half in ("am", "pm")
    if has_half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    is_certain = has_half or hour > 12 or hours[0] == "0"
    return at, at + (has_half and not attached), [("time", hour * 60 + int(minutes or 0), is_certain)]


def _quantity(plain: list[str], at: int) -> Reading | None:
    word, before = plain[at], plain[at - 1]
    match = _NUMBER.fullmatch(_SPELLED.get(word, word))
    if not match:
        return (at, at, [("number", word, 1)]) if word.replace("-", "").isdecimal() else None
    digits, suffix, old = match.groups()
    amount, last = float(digits.replace(",", "")), at
    if (suffix or plain[at + 1]) in ("am", "pm", "a.m", "p.m"):
        return _time(at, digits, suffix or plain[at + 1], attached=bool(suffix))
    if suffix == "k":
        amount, suffix = amount * 1000, ""
    elif plain[at + 1] == "," and plain[at + 2].isdecimal() and plain[at + 3] in _UNITS:  # a decimal comma
        amount, last = amount + float("0." + plain[at + 2]), at + 2
    if before in _CURRENCY_SIGNS:
        return at - 1, last, [(_UNITS[before][0], amount * (1e6 if suffix == "m" else 1), 1)]
    if not suffix and plain[last + 1] in _UNITS:
        last += 2 if plain[last + 1] == "°" and plain[last + 2] in ("c", "f") else 1
        suffix = plain[last]
    if old or plain[last + 1] == "old" or before in _AGE_CUES:
        age = amount * (_UNITS[suffix][1] if suffix in _UNITS else _YEAR)
        return at - (before in _AGE_CUES), last + (plain[last + 1] == "old"), [("age", age, 1)]
    if suffix not in _UNITS:
        return _bare_number(plain, at, amount, suffix)
    kind, size = _UNITS[suffix]
    if kind == "temperature":
        is_negative = before in ("-", "−", "minus")
        amount *= -1 if is_negative else 1
        celsius = (kind, (amount - 32) / 1.8, 1 / 1.8) if suffix[0] == "f" else (kind, amount, 1)
        return at - is_negative, last, [celsius]
    part_kind, part = _UNITS.get(plain[last + 2], ("", size))
    if part_kind == kind and part < size and plain[last + 1].isdecimal():  # "1 hour 30 minutes"
        amount, size, last = amount * size / part + float(plain[last + 1]), part, last + 2
    if before == "every":
        return at - 1, last, [("period", amount * size / 3600, size)]
    return at, last + 2 * (plain[last + 1 : last + 3] == ["/", "s"]), [(kind, round(amount * size, 9), size)]


def _bare_number(plain: list[str], at: int, amount: float, suffix: str) -> Reading | None:
    """A number with no unit takes its kind from the words around it."""
    word, before, after = plain[at], plain[at - 1], plain[at + 1]
    if suffix in ("st", "nd", "rd", "th"):
        kind = "date" if before == "the" and after in ("of", ".", "") else "number"
    elif suffix or (word == "one" and (before in ("the", "no", "this") or after == "of")):
        return None
    elif before == "port" or (plain[at - 2], before) in (("port", ":"), ("listens", "on")):
        kind = "port"
    elif before == "at" and amount <= 24 and after in ("", ".", ",", "on", "in", "every", "o'clock"):
        return _time(at, f"{amount:.2f}", "")
    else:
        kind = "year" if _is_year(word) and before in ("in", "since", "until", "for") else "number"
    # Read as an amount, release 3.10 would be release 3.1.
    is_code = "." in word[:-1] and word[-1] == "0" and word[-2:] != ".0"
    return at, at, [(kind, word if is_code else amount, 1)]
