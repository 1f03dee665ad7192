"""Whether two claims can both hold. Each rule returns what differs, or None."""

from .. import lexicon
from . import grammar as g
from .claims import Claim
from .grammar import Token
from .statements import Statement, Terms, occupation, terms, turned
from .values import DATE_KINDS, OCCASION_KINDS, Value

_LOCATING = frozenset("in at on to under inside into with from through via by".split())
_COLOURS = frozenset("red orange yellow green blue purple pink brown black white grey gray silver".split())
_OPPOSITE_PARTICLES = (
    {"on", "off"},
    {"up", "down"},
    {"with", "without"},
    {"before", "after"},
    {"above", "below"},
)


def difference(older: Claim, newer: Claim) -> str | None:
    """Why both claims cannot be true now, or None if they can."""
    for b in newer.statements:
        for a in older.statements:
            if a.subject and a.terms.isdisjoint(b.terms) and not b.rejected:
                continue
            if (a.traits | b.traits) & g.HEDGE:
                continue
            if reason := _difference(a, b):
                return reason
    return None


def restates(a: Claim, b: Claim) -> bool:
    """Whether the claims say one thing, in other words or units."""
    if not (a.statements and b.statements):
        return False
    a_terms, b_terms = terms(a.tokens), terms(b.tokens)
    shared = a_terms & b_terms
    if not shared or 2 * len(shared) < max(len(a_terms), len(b_terms)):
        return False
    if _unmatched(a.values, b.values) or _unmatched(b.values, a.values):
        return False
    ours, theirs = _lacking(a.tokens, b_terms), _lacking(b.tokens, a_terms)
    if any(t.traits & (g.NAME | g.CONTRAST | g.PERSON) for t in ours + theirs):
        return False
    if _unexplained(ours, theirs) or _unexplained(theirs, ours):
        return False
    if _stance(a) != _stance(b):
        return False
    x, y = a.statements[0], b.statements[0]
    if x.subject and y.subject and x.subject.isdisjoint(y.subject) and x.verb.term == y.verb.term != "":
        return False  # "Ana owes Ben" is not "Ben owes Ana"
    return not (difference(a, b) or difference(b, a))


def _stance(claim: Claim) -> list[object]:
    cues = {t.traits & (g.NEGATOR | g.ENDING | g.HEDGE) for t in claim.tokens}
    return [cues - {0}, [terms(s.rejected) for s in claim.statements if s.rejected]]


def _difference(a: Statement, b: Statement) -> str | None:
    a_denies, b_denies = a.traits & (g.NEGATOR | g.ENDING), b.traits & (g.NEGATOR | g.ENDING)
    if a_denies and b_denies:
        return None
    if a_denies or b_denies:
        return _denial(a, b, is_newer=False) if a_denies else _denial(b, a, is_newer=True)
    if b.traits & g.ADDITION:
        return None
    if (a.traits | b.traits) & g.PAST:
        return _changed_value(a, b) if a.traits & b.traits & g.PAST and _same_event(a, b) else None
    return (
        _replacement(a, b)
        or _changed_value(a, b)
        or _opposite(a, b)
        or _changed_job(a, b)
        or _changed_slot(a, b)
        or _changed_slot(turned(a), turned(b))
    )


def _denial(denied: Statement, stated: Statement, *, is_newer: bool) -> str | None:
    """One statement denies or ends what the other holds."""
    has_ended = denied.traits & g.ENDING
    if (has_ended and not is_newer) or (denied.traits ^ stated.traits) & g.PAST or not denied.terms:
        return None
    missing = _lacking(_words(denied), stated.terms)
    if _unexplained(missing, _lacking(_words(stated), denied.terms)) or len(missing) == len(denied.terms):
        return None
    if _other_subjects(denied, stated) or _unmatched(denied.values, stated.values):
        return None
    is_light = denied.verb.traits & g.PLACING and not has_ended
    if is_light and len(denied.terms - denied.subject) == 0 and denied.verb.term != stated.verb.term:
        return None
    if not has_ended and denied.subject and stated.subject and denied.subject.isdisjoint(stated.subject):
        return None
    cue = next((t for t in _words(denied) if t.traits & (g.NEGATOR | g.ENDING)), None)
    return f'negated: "{cue.text.lower() if cue else "not"}"'


def _replacement(a: Statement, b: Statement) -> str | None:
    """The newer statement names what the older one holds as replaced, or as liked less."""
    old = terms(b.rejected, g.NAME) or terms(b.rejected)
    if a.rejected and a.traits & b.traits & g.LIKING and not _other_subjects(a, b):
        liked_less = terms(a.rejected)
        if liked_less <= b.terms and not liked_less <= a.terms:
            return f"preference: {_quote(_lacking(a.tail, frozenset()))} then {_quote(_lacking(a.rejected, frozenset()))}"
    if (
        not old
        or 2 * len(old & a.terms) <= len(old) - (old == terms(b.rejected, g.NAME))
        or _other_people(a, b)
    ):
        return None
    new = _lacking(b.tail, a.terms) or _lacking(b.head, a.terms)
    if not new or (b.traits & g.LIKING and not a.traits & g.LIKING):
        return None
    if b.subject and a.subject and b.subject.isdisjoint(a.terms) and not a.subject & old:
        return None  # something else has left the same place
    return f"replaced: {_quote([t for t in b.rejected if t.term in old])} by {_quote(new)}"


def _changed_value(a: Statement, b: Statement) -> str | None:
    """The same attribute of the same thing has another number, address, time or date."""
    if not (a.values and b.values):
        return None
    changes = {}
    for kind in dict.fromkeys(v.kind for v in b.values):
        old, new = [v for v in a.values if v.kind == kind], [v for v in b.values if v.kind == kind]
        gone, come = _unmatched(old, new), _unmatched(new, old)
        if b.rejected and old and come and not gone and len(new) == 1:
            gone = old
        if gone and come:
            changes[kind] = f"{'date' if kind in DATE_KINDS else kind}: {gone[0].shown} then {come[0].shown}"
    if not changes:
        return None
    if "age" in changes and a.subject == b.subject:
        return changes["age"]
    stated = [kind for kind in changes if kind not in OCCASION_KINDS]
    if stated and len(stated) < len(changes) and ("period" in changes or not b.traits & g.CHANGE):
        return None  # another amount on another occasion
    return changes[(stated or [*changes])[0]] if _same_topic(a, b) else None


def _same_event(a: Statement, b: Statement) -> bool:
    dates = [[v[:2] for v in s.values if v.kind in DATE_KINDS] for s in (a, b)]
    return a.terms == b.terms and dates[0] == dates[1] != []


def _same_topic(a: Statement, b: Statement) -> bool:
    shared = a.terms & b.terms
    if not shared or _other_subjects(a, b):
        return False
    ours, theirs = _lacking(a.head + a.tail, b.terms), _lacking(b.head + b.tail, a.terms)
    if any(t.traits & g.CONTRAST for t in ours + theirs) and not b.traits & g.CHANGE:
        return False
    if terms(ours, g.NAME) and terms(theirs, g.NAME):
        return False
    ours, theirs = _unexplained(ours, theirs), _unexplained(theirs, ours)
    if b.traits & g.CHANGE:
        return min(len(ours), len(theirs)) <= len(shared) - 1 or not (ours and theirs)
    if (
        a.verb.term != b.verb.term
        and _lacking([a.verb], b.terms)
        and _lacking([b.verb], a.terms)
        and not _alike(a.verb, b.verb)
    ):
        return False
    return not (ours and theirs) and len(ours + theirs) <= len(shared) + 1


def _other_people(a: Statement, b: Statement) -> bool:
    """Whether one is about a person whom the other does not mention."""
    for s, other in ((a, b), (b, a)):
        for word, following in zip(s.head, [*s.head[1:], s.verb], strict=False):
            if (
                word.traits & g.CONTENT
                and word.term not in other.terms
                and word.term not in terms(other.rejected)
            ):
                if word.traits & g.PERSON or following.plain == "'s":
                    return True
    return False


def _other_subjects(a: Statement, b: Statement) -> bool:
    ours, theirs = _lacking(a.head, b.terms), _lacking(b.head, a.terms)
    if _unexplained(ours, theirs) and _unexplained(theirs, ours):
        return True
    if (not a.subject and terms(theirs, g.NAME)) or (not b.subject and terms(ours, g.NAME)):
        return True
    return _other_people(a, b) or any(t.traits & g.CONTRAST for t in ours + theirs)


def _opposite(a: Statement, b: Statement) -> str | None:
    """All is the same but for one word and its opposite."""
    if a.subject != b.subject or _unmatched(a.values, b.values):
        return None
    if a.terms == b.terms:
        swapped = {t.plain for t in a.tail} ^ {t.plain for t in b.tail}
        if swapped in _OPPOSITE_PARTICLES:
            return "opposite: " + " then ".join(t.text for t in a.tail + b.tail if t.plain in swapped)
    ours, theirs = _lacking(_words(a), b.terms), _lacking(_words(b), a.terms)
    if len(ours) == len(theirs) == 1 and not (ours[0].traits | theirs[0].traits) & g.NAME:
        x, y = ours[0], theirs[0]
        if y.term in lexicon.opposites(x.term) or {x.plain, y.plain} <= _COLOURS and a.verb.traits & g.COPULA:
            return f"opposite: {x.text} then {y.text}"
    return None


def _changed_job(a: Statement, b: Statement) -> str | None:
    if a.subject == b.subject and (old := occupation(a)) and (new := occupation(b)):
        if old.term not in b.terms and new.term not in a.terms:
            return f"occupation: {old.text} then {new.text}"
    return None


def _changed_slot(a: Statement, b: Statement) -> str | None:
    """A predicate that takes one value has another name or word as that value."""
    has_changed = b.traits & g.CHANGE
    if a.subject != b.subject and not (
        has_changed
        and a.subject
        and b.subject
        and (b.subject <= a.terms or a.subject <= b.terms)
        and not _other_subjects(a, b)
    ):
        return None
    ours, theirs = _lacking(a.tail, b.terms), _lacking(b.tail, a.terms)
    if not (ours and theirs):
        return None
    (old_link, old), (new_link, new) = _filler(a, ours), _filler(b, theirs)
    is_light = all(s.verb.traits & (g.PLACING | g.COPULA | g.CHANGE) for s in (a, b))
    same_verb = a.verb.term == b.verb.term or a.verb.term in b.terms or b.verb.term in a.terms
    if not ((same_verb and old_link == new_link) or (has_changed and (is_light or same_verb))):
        return None
    if not has_changed and terms(ours) - terms(old) and terms(theirs) - terms(new):
        return None  # each holds in its own setting
    is_named = bool(terms(old, g.NAME) and terms(new, g.NAME))
    if not _takes_one_value(a, old_link, is_named=is_named, has_changed=bool(has_changed and same_verb)):
        return None
    if not is_named and not _unexplained(ours, theirs):
        return None
    return f"changed: {_quote(old)} then {_quote(new)}"


def _filler(s: Statement, unshared: list[Token]) -> tuple[str, list[Token]]:
    """The phrase that holds what a statement alone says, and the word that leads to it."""
    at = s.tail.index(next((t for t in unshared if t.traits & g.NAME), unshared[0]))
    start = end = at
    while start and not s.tail[start - 1].traits & g.PREPOSITION:
        start -= 1
    while end < len(s.tail) and (not s.tail[end].traits & g.PREPOSITION or s.tail[end].plain == "of"):
        end += 1
    link = s.tail[start - 1].plain if start else ""
    if link == "of" and start > 2 and s.tail[start - 3].plain == "the":
        link = f"the {s.tail[start - 2].term} of"
    return link, [t for t in s.tail[start:end] if t.traits & g.CONTENT]


def _takes_one_value(s: Statement, link: str, *, is_named: bool, has_changed: bool) -> bool:
    if link.startswith("the "):
        return True
    if s.verb.traits & g.COPULA and not link:
        if any(t.traits & g.ATTRIBUTE for t in s.head):
            return True
        is_thing = all(t.traits & g.NAME and not t.text.isupper() for t in s.head if t.traits & g.CONTENT)
        is_many = any(t.traits & g.MANY for t in s.head[-1:])
        return is_named and not (is_thing or is_many or s.tail[0].plain in ("a", "an"))
    if s.verb.traits & (g.MANY | g.LIKING) or any(t.traits & g.MANY for t in s.tail):
        return False
    if not is_named:
        return (
            link in ("in", "under", "inside")
            and bool(s.subject)
            and bool(s.verb.traits & (g.COPULA | g.PLACING))
        )
    return link in _LOCATING or has_changed or bool(s.traits & g.FOREIGN and link)


def _words(s: Statement) -> list[Token]:
    return [*s.head, s.verb, *s.tail]


def _lacking(tokens: list[Token], others: Terms) -> list[Token]:
    return [t for t in tokens if t.traits & g.CONTENT and t.term not in others]


def _unexplained(ours: list[Token], theirs: list[Token]) -> list[Token]:
    """Our words that have no synonym among theirs."""
    if len(ours) * len(theirs) > 25:
        return ours
    return [t for t in ours if not any(_alike(t, other) for other in theirs)]


def _alike(a: Token, b: Token) -> bool:
    if (a.traits | b.traits) & (g.NAME | g.CONTRAST):
        return False
    return any(stem == b.term and strength >= 0.6 for stem, strength in lexicon.related(a.term))


def _unmatched(ours: list[Value], theirs: list[Value]) -> list[Value]:
    return [v for v in ours if not any(v.kind == w.kind and v.equals(w) for w in theirs)]


def _quote(tokens: list[Token]) -> str:
    return " ".join(t.text for t in tokens[:4])
