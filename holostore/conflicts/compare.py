"""Whether two claims can both hold. Each rule returns what differs, or None."""

from .. import lexicon
from . import grammar as g
from .claims import Claim
from .grammar import Token
from .slots import filler, occupation, takes_one_value, turned
from .statements import Statement, Terms, terms, traits_of
from .values import DATE_KINDS, OCCASION_KINDS, Value

SYNONYM_STRENGTH = 0.65
MAX_REWORDED = 4  # words on either side that are worth looking up as synonyms

_COLOURS = frozenset("red orange yellow green blue purple pink brown black white gray silver".split())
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
            if a.subject and not b.rejected and a.terms.isdisjoint(b.terms):
                continue
            if not (a.traits | b.traits) & g.HEDGE and (reason := _difference(a, b)):
                return reason
    return None


def restates(a: Claim, b: Claim) -> bool:
    """Whether the claims say one thing, in other words or units."""
    if (
        not (a.statements and b.statements)
        or _unmatched(a.values, b.values)
        or _unmatched(b.values, a.values)
    ):
        return False
    a_terms, b_terms = terms(a.tokens), terms(b.tokens)
    ours, theirs = _lacking(a.tokens, b_terms), _lacking(b.tokens, a_terms)
    if traits_of(ours + theirs) & (g.NAME | g.CONTRAST | g.PERSON) or not (a_terms and b_terms):
        return False
    if _unexplained(ours, theirs) or _unexplained(theirs, ours) or _stance(a) != _stance(b):
        return False
    return not (_has_roles_swapped(a, b) or difference(a, b) or difference(b, a))


def _stance(claim: Claim) -> list[object]:
    cues = g.DENIAL | g.HEDGE | g.PAST
    return [(s.traits & cues, terms(s.rejected)) for s in claim.statements if s.traits & cues or s.rejected]


def _has_roles_swapped(a: Claim, b: Claim) -> bool:
    """Whether the same names or values come in another order, as in "Ana owes Ben" and "Ben owes Ana"."""
    x, y = ([t.term for t in claim.tokens if t.traits & g.NAME] for claim in (a, b))
    if x != y and a.statements[0].verb.plain == b.statements[0].verb.plain:
        return (
            turned(a.statements[0]).subject != turned(b.statements[0]).subject
            or not a.statements[0].verb.traits & g.COPULA
        )
    return any(v.kind == w.kind and not v.equals(w) for v, w in zip(a.values, b.values, strict=False))


def _difference(a: Statement, b: Statement) -> str | None:
    either = a.traits | b.traits
    if either & g.DENIAL:
        if not a.traits & g.DENIAL:
            return _denial(b, a)
        # What ended earlier may have started again, but "is not" and "is" disagree in either order.
        return None if b.traits & g.DENIAL or a.traits & g.ENDING else _denial(a, b)
    if b.traits & g.ADDITION:
        return None
    if either & g.PAST:
        return _changed_value(a, b) if a.terms == b.terms and _dates(a) == _dates(b) != [] else None
    return (
        (_replacement(a, b) if b.rejected else None)
        or (_changed_value(a, b) if a.values and b.values else None)
        or (_opposite(a, b) or _changed_job(a, b) if a.subject == b.subject else None)
        or _changed_slot(turned(a), turned(b))
    )


def _denial(denied: Statement, stated: Statement) -> str | None:
    """One statement denies or ends all or part of what the other holds."""
    has_ended = denied.traits & g.ENDING
    if (denied.traits ^ stated.traits) & g.PAST or (
        has_ended and stated.verb.traits & g.CHANGE and stated.rejected
    ):
        return None
    missing = _lacking(_words(denied), stated.terms)
    if missing and (
        len(missing) > 1
        or len(denied.terms) < 3
        or _unexplained(missing, _lacking(_words(stated), denied.terms))
    ):
        return None
    if denied.terms == denied.subject and not (denied.verb.traits & g.ENDING and denied.subject):
        if denied.verb.term != stated.verb.term or not denied.verb.term or denied.subject != stated.subject:
            return None
    amounts = [v.amount for v in stated.values]
    if _other_subjects(denied, stated) or any(
        v.amount not in amounts for v in _unmatched(denied.values, stated.values)
    ):
        return None
    if not has_ended and not _is_flatly_denied(denied, stated):
        return None
    cue = next((t.text.lower() for t in _words(denied) if t.traits & g.DENIAL), "not")
    return f'negated: "{cue}"'


def _is_flatly_denied(denied: Statement, stated: Statement) -> bool:
    """Whether the other statement has the same subject doing the same thing, and not just the same words."""
    if denied.subject and stated.subject and denied.subject.isdisjoint(stated.subject):
        return False
    return not (
        stated.verb.traits & g.CONTENT
        and stated.verb.term not in denied.terms
        and not denied.verb.traits & g.CONTENT
        and len(stated.terms) > len(denied.terms) + 1
    )


def _replacement(a: Statement, b: Statement) -> str | None:
    """The newer statement names what the older one holds as replaced, or as liked less."""
    if _other_people(a, b) or (b.traits & g.LIKING and not (a.traits & g.LIKING and a.subject == b.subject)):
        return None
    old = [t for t in b.rejected if t.traits & g.NAME] or [t for t in b.rejected if t.traits & g.CONTENT]
    held = [t for t in old if t.term in a.terms]
    new = _lacking(b.tail, a.terms) or _lacking(b.head, a.terms)
    if not (held and new) or (len(held) < len(old) and not (held[0] is old[0] and old[0].traits & g.NAME)):
        return None
    rest = a.terms - terms(old)
    if a.subject & terms(old):
        is_about_it = not rest.isdisjoint(b.terms) or (a.subject <= terms(old) and a.verb.traits & g.PLACING)
    else:  # unless something else has left the same place
        is_about_it = not (a.subject and b.subject and b.tail) or not rest.isdisjoint(b.terms)
    return f"replaced: {_quote(held)} by {_quote(new)}" if is_about_it else None


def _changed_value(a: Statement, b: Statement) -> str | None:
    """The same attribute of the same thing has another number, address, time or date."""
    changes = {}
    for kind in dict.fromkeys([v.kind for v in b.values]):
        old, new = [v for v in a.values if v.kind == kind], [v for v in b.values if v.kind == kind]
        if (gone := _unmatched(old, new)) and (come := _unmatched(new, old)):
            changes[kind] = f"{'date' if kind in DATE_KINDS else kind}: {gone[0].shown} then {come[0].shown}"
    if "age" in changes and a.subject == b.subject:
        return changes["age"]
    stated = [kind for kind in changes if kind not in OCCASION_KINDS]
    if stated and len(stated) < len(changes) and ("period" in changes or not b.traits & g.CHANGE):
        return None  # another amount on another occasion
    if (
        not (stated or b.traits & g.CHANGE)
        and any(v.kind not in OCCASION_KINDS for v in a.values + b.values)
        and changes.keys() <= DATE_KINDS
        and not a.verb.term
    ):
        return None  # the same reading on another date
    if not (b.traits & g.CHANGE or b.verb.text or b.traits & g.FOREIGN or stated):
        return None  # two entries in a diary
    return changes[(stated or [*changes])[0]] if changes and _same_topic(a, b) else None


def _dates(s: Statement) -> list[float | str]:
    return [v.amount for v in s.values if v.kind in DATE_KINDS]


def _same_topic(a: Statement, b: Statement) -> bool:
    """Whether the words that two statements do not share leave them about one attribute of one thing."""
    shared = len(a.terms & b.terms)
    if not shared:
        return a.terms == b.terms and a.verb.term == b.verb.term != ""
    if _other_subjects(a, b):
        return False
    ours, theirs = _lacking(_words(a), b.terms), _lacking(_words(b), a.terms)
    if traits_of(ours) & traits_of(theirs) & g.NAME or any(
        _are_opposites(x, y) for x in ours for y in theirs
    ):
        return False
    ours, theirs = _unexplained(ours, theirs), _unexplained(theirs, ours)
    if shared == 1 and (_is_narrowed(a, ours) or _is_narrowed(b, theirs)):
        return False
    if b.traits & g.CHANGE:
        return min(len(ours), len(theirs)) < shared + (
            a.subject == b.subject or b.verb.traits & g.CHANGE != 0
        ) and (shared > 1 or not (ours and theirs) or bool(a.subject & b.subject or not a.subject))
    if traits_of(ours + theirs) & g.CONTRAST:
        return False
    if ours and theirs:  # in sentences of one shape, they mark two things and not two wordings
        return (
            shared >= 3 and len(ours + theirs) <= shared and (a.verb.traits ^ b.verb.traits) & g.COPULA != 0
        )
    return len(ours + theirs) <= shared + 1


def _is_narrowed(s: Statement, unshared: list[Token]) -> bool:
    """Whether the subject has a common word that makes it another thing: "return flight", "car insurance"."""
    is_aliased = any(t.plain in (",", "(") for t in s.head)
    return (
        not is_aliased
        and any(t.term in s.subject and not t.traits & g.NAME for t in unshared)
        and len(s.subject) > 1
    )


def _other_subjects(a: Statement, b: Statement) -> bool:
    if a.subject == b.subject:
        return False
    ours, theirs = _lacking(a.head, b.terms), _lacking(b.head, a.terms)
    if (not a.subject and traits_of(theirs) & g.NAME) or (not b.subject and traits_of(ours) & g.NAME):
        return True
    if traits_of(ours + theirs) & g.CONTRAST or _other_people(a, b):
        return True
    return bool(ours and theirs and _unexplained(ours, theirs) and _unexplained(theirs, ours))


def _other_people(a: Statement, b: Statement) -> bool:
    """Whether either is about a person, or a person's thing, that the other does not mention."""
    for s, other in ((a, b), (b, a)):
        for word, following in zip(s.head, [*s.head[1:], s.verb], strict=False):
            is_person = word.traits & g.CONTENT and (
                word.traits & g.PERSON
                and not (word.traits & g.NAME and s.head[0] is not word)
                or following.plain == "'s"
            )
            if is_person and word.term not in other.terms and word.term not in terms(other.rejected):
                return True
    return False


def _opposite(a: Statement, b: Statement) -> str | None:
    """All is the same but for one word and its opposite, or for the order of a preference."""
    if a.rejected and a.traits & b.traits & g.LIKING and terms(a.rejected) <= b.terms:
        if liked := _lacking(a.rejected, a.terms):
            return f"preference: {_quote(_lacking(a.tail, terms(a.rejected)))} then {_quote(liked)}"
    if len(a.terms ^ b.terms) > 2 or _unmatched(a.values, b.values):
        return None
    if a.terms == b.terms:
        swapped = {t.plain for t in a.tail} ^ {t.plain for t in b.tail}
        if swapped in _OPPOSITE_PARTICLES:
            return "opposite: " + " then ".join(t.text for t in a.tail + b.tail if t.plain in swapped)
    ours, theirs = _lacking(_words(a), b.terms), _lacking(_words(b), a.terms)
    if len(ours) == len(theirs) == 1 and not (
        a.verb.traits & g.MANY or a.verb.plain.startswith(("lik", "lov", "enj"))
    ):
        is_colour = {ours[0].term, theirs[0].term} <= _COLOURS and a.verb.traits & g.COPULA
        if is_colour or _are_opposites(ours[0], theirs[0]):
            return f"opposite: {ours[0].text} then {theirs[0].text}"
    return None


def _changed_job(a: Statement, b: Statement) -> str | None:
    if (
        (old := occupation(a))
        and (new := occupation(b))
        and old.term not in b.terms
        and new.term not in a.terms
    ):
        return f"occupation: {old.text} then {new.text}"
    return None


def _changed_slot(a: Statement, b: Statement) -> str | None:
    """A predicate that takes one value has another name or word as that value."""
    has_changed = b.traits & g.CHANGE
    is_labelled = (a.verb.traits | b.verb.traits) & g.COPULA
    if a.subject != b.subject and not ((has_changed or is_labelled) and _is_same_subject(a, b)):
        return None
    ours, theirs = (
        _lacking(a.tail, terms(b.tail) if a.subject == b.subject else b.terms),
        _lacking(b.tail, terms(a.tail) if a.subject == b.subject else a.terms),
    )
    if not (ours and theirs):
        return None
    (old_link, old), (new_link, new) = filler(a, ours), filler(b, theirs)
    is_named = traits_of(old) & traits_of(new) & g.NAME
    same_frame = a.verb.term == b.verb.term and (
        old_link == new_link or not is_named and old_link and new_link and " " not in old_link
    )
    if has_changed:
        if not (
            same_frame
            and is_named
            and not a.verb.traits & g.MANY
            or _is_moved(a, b, old_link, new_link)
            and takes_one_value(a, old_link, old)
            and (is_named or same_frame or not (traits_of(old) | traits_of(new)) & g.NAME and b.subject)
            or same_frame
            and a.verb.plain.startswith("prefer")
            and len(a.terms & b.terms) > 1
        ):
            return None
        if any(v.kind == "day" for v in a.values) and not same_frame:
            return None
    else:
        is_reworded = (
            is_named
            and all(s.verb.traits & (g.PLACING | g.COPULA) for s in (a, b))
            and is_labelled
            and (a.subject != b.subject or (old_link and new_link) or ":" in (a.verb.plain, b.verb.plain))
        )
        if not (
            (same_frame or is_reworded)
            and takes_one_value(a, old_link, old)
            and takes_one_value(b, new_link, new)
        ):
            return None
        if terms(ours) - terms(old) and terms(theirs) - terms(new) or _has_other_occasion(a, b):
            return None  # each holds in its own setting
        if old_link == "on" and _is_numbered(old) != _is_numbered(new):
            return None  # a program runs on a host and on a system at once
    if not is_named and not _unexplained(ours, theirs):
        return None
    return f"changed: {_quote(old)} then {_quote(new)}"


def _is_same_subject(a: Statement, b: Statement) -> bool:
    """Whether two subjects that are not the same words mean one thing."""
    if "".join(t.plain for t in a.head if t.traits & g.CONTENT) == "".join(
        t.plain for t in b.head if t.traits & g.CONTENT
    ):
        return True
    if not a.subject or _other_subjects(a, b):
        return False
    extra = _unexplained(_lacking(a.head, b.terms), []) + _unexplained(_lacking(b.head, a.terms), [])
    if not b.traits & g.CHANGE:
        return not extra and bool(b.subject)
    return (
        not extra
        or (len(a.terms & b.terms) > 1 or a.verb.term in b.terms)
        and not a.subject.isdisjoint(b.subject)
    )


def _is_moved(a: Statement, b: Statement, old_link: str, new_link: str) -> bool:
    """Whether the newer statement changes, in other words, what the older one fills in."""
    if a.verb.term in b.terms or (a.verb.term == b.verb.term and bool(old_link) == bool(new_link)):
        return bool(old_link) == bool(new_link)
    if b.verb.traits & g.CHANGE:
        return (
            new_link in ("to", "into") and not a.verb.plain.startswith("work") and not a.verb.traits & g.ONCE
        )
    is_light = b.verb.traits & (g.PLACING | g.COPULA) and (
        a.verb.traits & (g.PLACING | g.COPULA | g.PAST) and not a.verb.traits & g.ONCE
    )
    return bool(is_light and old_link and new_link)


def _has_other_occasion(a: Statement, b: Statement) -> bool:
    return any(
        v.kind in OCCASION_KINDS for v in _unmatched(a.values, b.values) + _unmatched(b.values, a.values)
    )


def _is_numbered(phrase: list[Token]) -> bool:
    return any(t.plain[-1:].isdecimal() for t in phrase if t.traits & g.NAME)


def _words(s: Statement) -> list[Token]:
    return [*s.head, s.verb, *s.tail]


def _lacking(tokens: list[Token], others: Terms) -> list[Token]:
    return [t for t in tokens if t.traits & g.CONTENT and t.term not in others]


def _unexplained(ours: list[Token], theirs: list[Token]) -> list[Token]:
    """Our words that add something: those that are not generic and have no synonym among theirs."""
    ours = [t for t in ours if not t.traits & g.GENERIC]
    if len(ours) > MAX_REWORDED or len(theirs) > MAX_REWORDED:
        return ours
    return [t for t in ours if not any(_are_synonyms(t, other) for other in theirs)]


def _are_synonyms(a: Token, b: Token) -> bool:
    if (a.traits | b.traits) & (g.NAME | g.CONTRAST | g.PERSON) or _are_opposites(a, b):
        return False
    return (
        dict(lexicon.related(a.term)).get(b.term, 0) >= SYNONYM_STRENGTH
        or dict(lexicon.related(b.term)).get(a.term, 0) >= SYNONYM_STRENGTH
    )


def _are_opposites(a: Token, b: Token) -> bool:
    return not (a.traits | b.traits) & g.NAME and b.term in lexicon.opposites(a.term)


def _unmatched(ours: list[Value], theirs: list[Value]) -> list[Value]:
    return [v for v in ours if not any(v.kind == w.kind and v.equals(w) for w in theirs)]


def _quote(tokens: list[Token]) -> str:
    return " ".join([t.text for t in tokens if t.traits & (g.CONTENT | g.VALUE)][:4])
