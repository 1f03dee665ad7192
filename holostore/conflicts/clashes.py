"""The ways in which two facts may disagree, each with the evidence that it does."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from .. import lexicon
from . import grammar as g
from .alignment import Features, alignment, lacking, opposed
from .claims import Claim
from .grammar import Token
from .slots import Slot, is_named_subject, occupation, slot
from .statements import Statement, Terms, terms, traits_of
from .values import DATE_KINDS, OCCASION_KINDS, Value, unmatched

MAX_LOOSE = 8  # words; in long sentences, a few that are shared show little

_OPPOSITE_PARTICLES = ({"on", "off"}, {"up", "down"}, {"with", "without"}, {"before", "after"})
_LABELS = dict.fromkeys(DATE_KINDS, "date") | {"weight": "amount"}
_OBJECT = g.DETERMINER | g.USER | g.NAME
_SAME_THING = (
    g.GENERIC | g.ATTRIBUTE | g.PLACING | g.NAME | g.ROLE
)  # may join a subject and leave it the same
_NOTHING: Terms = frozenset()


class Clash(NamedTuple):
    reason: str
    features: Features  # empty where a rule leaves no doubt


class _Pair(NamedTuple):
    a: Statement  # of the older fact
    b: Statement
    older: Claim
    newer: Claim

    def weighed(self, kind: str, reason: str, aside: Terms, features: Features) -> Clash:
        """Add the evidence that every kind of clash has. `aside` holds the terms that clash."""
        a, b, older, newer = self
        settings = [v for v in a.values if v.kind not in DATE_KINDS]
        if kind == "denial" and not b.traits & g.DENIAL:  # the denial is always the second
            features |= alignment(b, a, newer.terms, older.terms, aside)
        else:
            features |= alignment(a, b, older.terms, newer.terms, aside)
        features |= {
            kind: 1,
            "change": bool(b.traits & g.CHANGE),
            "older event": bool(a.traits & g.PAST),
            "newer event": bool(b.traits & g.PAST),
            "same value": len(unmatched(settings, b.values)) < len(settings),
        }
        return Clash(reason, features)


def clashes(older: Claim, newer: Claim) -> Iterator[Clash]:
    for b in newer.statements:
        if b.traits & g.PAST and traits_of(b.head) & g.CONTRAST:
            continue  # "the old address was ..." says nothing of now
        for a in older.statements:
            either = a.traits | b.traits
            if either & g.HEDGE or _are_apart(a, b, older, newer):
                continue
            pair = _Pair(a, b, older, newer)
            if either & g.DENIAL:
                found = [_denial(pair)]
            elif b.traits & g.ADDITION or (a.traits & g.ADDITION and not b.traits & g.CHANGE):
                continue
            else:
                found = [_certain(a, b), _value(pair), _replacement(pair), _opposite(pair), _rival(pair)]
            if any(found) and not _says(older, b):
                yield from filter(None, found)


def _are_apart(a: Statement, b: Statement, older: Claim, newer: Claim) -> bool:
    """Whether too little is shared for any clash to count."""
    shared = len(a.terms & newer.terms) or len(b.terms & older.terms)
    if not shared:
        return bool(a.subject or b.subject)
    if a.subject and a.subject < b.subject and not (a.traits | b.traits) & g.DENIAL:
        added = [t for t in lacking(b.head, older.terms) if not t.traits & _SAME_THING]
        is_part = terms(added) & terms(b.head[-2:] if b.head[-1].traits & g.CHANGE else b.head[-1:])
        if (is_part and not b.values) or (added and a.verb.plain == b.verb.plain and not b.traits & g.CHANGE):
            return True  # "the car's insurance" and "the second car" are not "the car"
    ours, theirs = len(a.terms) - shared, len(b.terms) - shared
    return min(ours, theirs) > shared + 2 and not b.rejected


def _says(claim: Claim, s: Statement) -> bool:
    """Whether a claim makes this statement too, so that any clash lies within it."""
    texts = [t.text for t in s.words + s.rejected]
    return any([t.text for t in own.words + own.rejected] == texts for own in claim.statements)


def _certain(a: Statement, b: Statement) -> Clash | None:
    """One subject has another age or job, or all is the same but for "on" and "off"."""
    if a.subject != b.subject or (a.traits | b.traits) & g.PAST:
        return None
    ages = [v for s in (a, b) for v in s.values if v.kind == "age"]
    if len(ages) == 2 and ages[0] in a.values and ages[1] in b.values and not ages[0].equals(ages[1]):
        return Clash(f"age: {ages[0].shown} then {ages[1].shown}", {})
    old, new = occupation(a), occupation(b)
    if old and new and old.term not in b.terms and new.term not in a.terms:
        return Clash(f"occupation: {old.text} then {new.text}", {})
    if a.terms == b.terms and not unmatched(a.values, b.values):
        swapped = {t.plain for t in a.tail} ^ {t.plain for t in b.tail}
        if swapped in _OPPOSITE_PARTICLES:
            particles = [t.text for t in a.tail + b.tail if t.plain in swapped]
            return Clash(f"opposite: {particles[0]} then {particles[-1]}", {})
    return None


def _value(pair: _Pair) -> Clash | None:
    """Each has a number, address, time or date of one kind that the other lacks."""
    a, b, older, newer = pair
    if not (a.values and b.values):
        return None
    come = {v.sort: v for v in reversed(unmatched(b.values, a.values))}
    gone = {v.sort: v for v in reversed(unmatched(a.values, b.values)) if v.sort in come}
    if not gone:
        return None
    amounts = [sort for sort in gone if sort not in OCCASION_KINDS]
    sort = (amounts or [*gone])[-1]
    old, new = gone[sort], come[sort]
    reason = f"{_LABELS.get(old.kind, old.kind)}: {old.shown} then {new.shown}"
    is_corrected = bool(b.old_values) and not unmatched(b.old_values, a.values)
    if is_corrected and a.topic and min(a.topic, key=lambda t: t.zipf).term in newer.terms:
        return Clash(reason, {})
    if not is_corrected and _are_occasions(a, b, gone, come):
        return None
    counted = old.nouns | new.nouns
    if (
        sort == "number"
        and counted
        and not ((old.nouns and new.nouns) or counted & older.terms & newer.terms)
    ):
        return None  # a count of something that the other does not mention
    features: Features = {
        "names old value": is_corrected,
        "names other value": bool(b.old_values) and not is_corrected,
        "other date": bool(amounts) and not DATE_KINDS.isdisjoint(gone),
        "other kinds": _has_other_kinds(a, b),
        "far apart": _distance(old, new),
    }
    return pair.weighed("value", reason, _NOTHING, features)


def _are_occasions(a: Statement, b: Statement, gone: dict[str, Value], come: dict[str, Value]) -> bool:
    """Whether the days, dates or periods that differ say when each statement holds, so that both can."""
    if "period" in gone and any(v.kind not in (*OCCASION_KINDS, "time") for v in a.values + b.values):
        return len(gone) > 1 or len(a.values) != len(b.values)  # two rates
    if gone.keys() <= OCCASION_KINDS:  # "the Monday shift", or two entries in a diary
        is_label = any(not old.nouns.isdisjoint(come[sort].nouns) for sort, old in gone.items())
        return (is_label or not b.verb.text) and not b.traits & (g.CHANGE | g.FOREIGN)
    if gone.keys() == {"time", "day"} and a.verb.traits & g.COPULA and not terms(a.tail):
        return False  # a weekly appointment
    is_news = b.traits & (g.CHANGE | g.FOREIGN) and not a.verb.traits & g.CHANGE
    return not (is_news or OCCASION_KINDS.isdisjoint(gone))


def _has_other_kinds(a: Statement, b: Statement) -> bool:
    """Whether only one has a value of some kind. News of a change may bring details."""
    ours, theirs = ({v.sort for v in s.values} - {"period", "year", "number"} for s in (a, b))
    return not ours <= theirs if b.verb.traits & g.CHANGE else ours != theirs


def _distance(old: Value, new: Value) -> float:
    """A value that changes tends to stay near where it was. This is 0 for near ones, and at most 2."""
    x, y = old.amount, new.amount
    if isinstance(x, str) or isinstance(y, str) or old.kind in OCCASION_KINDS or min(x, y) <= 0:
        return 0.0
    if old.sort == "number" and min(x, y) > 999:  # a code or a port
        return 0.0
    steps = min((x - y) % 1440, (y - x) % 1440) / 180 if old.kind == "time" else abs(math.log2(x / y))
    return min(2.0, max(0.0, steps - 1))


def _denial(pair: _Pair) -> Clash | None:
    """One denies or ends what the other holds."""
    a, b = pair.a, pair.b
    denied, stated = (b, a) if b.traits & g.DENIAL else (a, b)
    common = denied.terms & stated.terms
    if stated.traits & g.DENIAL or 2 * len(common) < len(denied.terms) - 1 or not common:
        return None
    if not terms(stated.rejected).isdisjoint(denied.terms - stated.terms):
        return None  # both reject it
    if len(denied.terms | stated.terms) > MAX_LOOSE and common != denied.terms:
        return None
    if _denies_another(denied, stated):
        return None
    if common <= stated.subject and stated.verb.traits & g.PAST and traits_of(stated.tail[:1]) & _OBJECT:
        return None  # what somebody did stays done
    if is_named_subject(stated) and stated.subject.isdisjoint(denied.terms) and not denied.subject:
        return None  # the user denies what holds of somebody else
    at, cue = next(((n, t.text) for n, t in enumerate(denied.words) if t.traits & g.DENIAL), (0, "not"))
    scope = terms(denied.words[at:])
    if scope and scope.isdisjoint(common) and not denied.traits & g.ENDING:
        return None
    features: Features = {
        "ends a name": bool(denied.traits & g.ENDING) and not terms(denied.tail, g.NAME).isdisjoint(common),
        "older denies": denied is a,
        "contained": denied.terms <= stated.terms,
        "object shared": not terms(denied.tail).isdisjoint(stated.terms),
        "verb unmentioned": bool(lacking([denied.verb], stated.terms)) and not denied.verb.traits & g.PLACING,
        "narrower": bool(unmatched(denied.values, stated.values)),
    }
    return pair.weighed("denial", f'negated: "{cue.lower()}"', _NOTHING, features)


def _denies_another(denied: Statement, stated: Statement) -> bool:
    """Whether what is denied or ended is another value, another object, or only one case."""
    tail, other = denied.tail, {v.sort for v in unmatched(denied.values, stated.values)}
    at = next((n for n, t in enumerate(tail) if t.traits & g.PREPOSITION and t.plain != "of"), len(tail))
    if not denied.traits & g.ENDING:  # "not after 3pm", "not with milk"
        case = terms(tail[at:])
        return bool(other or (case and case.isdisjoint(stated.terms) and terms(tail[:at]) & stated.terms))
    if any(v.sort in other and v.sort not in DATE_KINDS for v in stated.values):
        return True  # "used to take 10 mg"
    if not (tail and tail[0].plain.endswith("ing") and tail[0].term == stated.verb.term):
        return False
    ended = terms(tail[1:at]) or terms(tail[1:], g.NAME)  # "stopped taking iron"
    return bool(ended and ended.isdisjoint(stated.terms) and lacking(stated.tail, denied.terms))


def _opposite(pair: _Pair) -> Clash | None:
    a, b = pair.a, pair.b
    if len(a.terms ^ b.terms) > 4 or a.terms.isdisjoint(b.terms) or unmatched(b.values, a.values):
        return None
    words = opposed(lacking([a.verb, *a.tail], b.terms), lacking([b.verb, *b.tail], a.terms))
    if not words:
        return None
    features: Features = {"contained": len(a.terms ^ b.terms) == 2}
    return pair.weighed("denial", f"opposite: {words[0].text} then {words[1].text}", terms(words), features)


def _replacement(pair: _Pair) -> Clash | None:
    """The newer rejects what the older holds, or prefers what the older liked less."""
    a, b = pair.a, pair.b
    if not (a.rejected or b.rejected):
        return None
    replaced, passed_over = terms(b.rejected) - b.terms, terms(a.rejected) - a.terms
    held = [t for t in a.topic if t.term in replaced]
    liked = [t for t in b.topic if t.term in passed_over and a.traits & b.traits & g.LIKING]
    old, new = held or lacking(a.tail, b.terms), liked or lacking(b.tail, a.terms) or lacking(b.head, a.terms)
    if not ((held or liked) and old and new):
        return None
    if b.traits & g.LIKING and a.subject != b.subject:
        return None
    is_subject = not a.subject.isdisjoint(terms(held))
    # A former holder has other affairs that go on, and something else may have left the same place.
    is_evident = a.verb.traits & (g.PLACING | g.HOLDING) if is_subject else not (a.subject and b.subject)
    is_successor = is_named_subject(b) and not is_named_subject(a)
    if a.terms.isdisjoint(b.terms) and not (is_evident or is_successor):
        return None
    features: Features = {
        "older rejects": not held,
        "contained": terms(b.rejected if held else a.rejected) <= a.terms | b.terms,
    }
    aside = terms(held + liked) | terms(new if held else old, g.NAME)
    return pair.weighed("replacement", f"replaced: {_quote(old)} by {_quote(new)}", aside, features)


def _rival(pair: _Pair) -> Clash | None:
    """Each has another name or word, in a place that may take only one."""
    a, b = pair.a, pair.b
    if (
        (a.traits | b.traits) & g.PAST
        or (a.traits ^ b.traits) & g.LIKING
        or (a.rejected and a.traits & g.LIKING)
    ):
        return None
    new = slot(b, a.terms)
    old = slot(a, b.terms) if new and (new.is_single or new.is_named or b.traits & g.CHANGE) else None
    if not (old and new and _may_compete(a, b, old, new)):
        return None
    gone, come = terms(old.words) - b.terms, terms(new.words) - a.terms
    aside = gone | come | (terms(old.words, g.NAME) & terms(new.words, g.NAME))
    if not (old.is_subject or new.is_subject):
        aside -= a.subject ^ b.subject
    reason = f"changed: {_quote(old.words)} then {_quote(new.words)}"
    differing = {v.sort for v in unmatched(a.values, b.values)} & {v.sort for v in b.values} - {"number"}
    if differing and (a.verb.traits & g.CHANGE or not b.traits & g.CHANGE):
        return None  # two occasions
    is_same_frame = (a.subject, a.terms - aside, old.link) == (b.subject, b.terms - aside, new.link)
    if is_same_frame and old.is_single and new.is_single:
        return Clash(reason, {})
    if len((a.terms ^ b.terms) - aside) > MAX_LOOSE:
        return None
    features: Features = {
        "older not single": not old.is_single,
        "abbreviation": all(map(_is_abbreviation, old.words)) != all(map(_is_abbreviation, new.words)),
        "same link": old.link == new.link,
        "alike": max(0.0, lexicon.similarity(lexicon.embed(gone), lexicon.embed(come))),
        "other kinds": _has_other_kinds(a, b),
        "names other value": bool(b.rejected) and terms(b.rejected).isdisjoint(a.terms),
    }
    clash = pair.weighed("rival", reason, aside, features)
    return (
        None if old.is_subject and new.is_subject and clash.features["two modifiers"] else clash
    )  # two posts


def _may_compete(a: Statement, b: Statement, old: Slot, new: Slot) -> bool:
    """Whether the slots can be one. Most pairs of facts about a thing just say two things of it."""
    if new.is_subject and unmatched(b.values, a.values) and (old.is_subject or not new.is_single):
        return False  # two things, each with its own value
    if old.is_subject != new.is_subject and (old.link or new.link) not in ("", "by"):
        return False  # who does a thing is no rival to where or how it is done
    was, now = traits_of(old.words), traits_of(new.words)
    if a.verb.traits & ~b.verb.traits & g.AFFILIATION and old.link != "in" and now & ~was & g.PLACE:
        return False  # a town is no rival of an employer
    is_same_place = old.link == new.link and a.verb.term == b.verb.term
    is_task = a.verb.traits & g.HOLDING or (a.verb.traits & g.PLACING and not (old.is_named or new.is_named))
    if is_same_place and not (old.link or old.is_subject) and (is_task or was & now & g.MEDICINE):
        return False  # one more duty or medicine
    if not b.traits & g.CHANGE:
        if old.link == new.link == "on" and _is_numbered(old) != _is_numbered(new):
            return False  # a program runs on a numbered host and on a system at once
        is_holder = new.is_subject and b.verb.term in a.subject  # "my coach is Ben", "Ana coaches me"
        has_other_noun = old.link != new.link and (" " in old.link or " " in new.link)
        return old.is_single and (new.is_single or is_holder) and not has_other_noun
    if old.is_single:
        return new.is_single or new.is_subject or is_same_place or len(a.terms & b.terms - a.subject) > 0
    return len(a.terms | b.terms) <= MAX_LOOSE and (is_same_place or new.is_single)


def _is_abbreviation(word: Token) -> bool:
    """Such as RAM or VAT, which says what kind of thing is meant and not which."""
    return word.text.isalpha() and word.text.isupper() and word.zipf > 3.5


def _is_numbered(filled: Slot) -> bool:
    return any("-" in t.plain or t.plain[-1].isdecimal() for t in filled.words)


def _quote(tokens: list[Token]) -> str:
    return " ".join([t.text for t in tokens[:4]])
