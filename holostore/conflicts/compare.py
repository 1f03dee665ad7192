"""Whether two claims can both hold. Each rule returns what differs, or None."""

from . import grammar as g
from .claims import Claim
from .grammar import Token
from .slots import Slot, occupation, slot, takes_one_value, turned
from .statements import Statement, terms, traits_of
from .topics import (
    are_opposites,
    lacking,
    other_people,
    other_subjects,
    same_subject,
    same_topic,
    unexplained,
)
from .values import DATE_KINDS, OCCASION_KINDS, unmatched

_OPPOSITE_PARTICLES = ({"on", "off"}, {"up", "down"}, {"with", "without"}, {"before", "after"})
_TURNING = frozenset("from before after until above below under without off or - + < >".split())
_LIGHT = g.PLACING | g.COPULA


def difference(older: Claim, newer: Claim) -> str | None:
    """Why both claims cannot be true now, or None if they can."""
    for b in newer.statements:
        for a in older.statements:
            if a.subject and not b.rejected and a.terms.isdisjoint(b.terms):
                continue
            reason = None if (a.traits | b.traits) & g.HEDGE else _difference(a, b)
            if reason and not _says(older, b):
                return reason
    return None


def restates(a: Claim, b: Claim) -> bool:
    """Whether the claims say one thing, in other words or units."""
    a_terms, b_terms = terms(a.tokens), terms(b.tokens)
    if a_terms.isdisjoint(b_terms) or not (a.statements and b.statements) or a.unread != b.unread:
        return False
    ours, theirs = lacking(a.tokens, b_terms), lacking(b.tokens, a_terms)
    if unexplained(ours, theirs) or unexplained(theirs, ours) or _adds_a_name(a, b) or _adds_a_name(b, a):
        return False
    if unmatched(a.values, b.values) or unmatched(b.values, a.values) or _stance(a) != _stance(b):
        return False
    return not (_is_reordered(a, b) or difference(a, b) or difference(b, a))


def _says(claim: Claim, s: Statement) -> bool:
    """Whether a claim makes this statement too, so that any clash lies within it."""
    plain = [t.text for t in s.words]
    return any(
        [t.text for t in own.words] == plain and own.rejected == s.rejected for own in claim.statements
    )


def _adds_a_name(a: Claim, b: Claim) -> bool:
    """Names are compared by spelling, since Roberts has the stem of Robert."""
    known = {t.plain.replace("-", "") for t in b.tokens}
    names = [t for t in a.tokens if t.traits & g.NAME]
    return any(t.plain.replace("-", "") not in known for t in names)


def _stance(claim: Claim) -> list[object]:
    """The small words and cues that can turn a claim around."""
    cues = g.DENIAL | g.HEDGE | g.PAST
    clauses = [
        (s.traits & cues, terms(s.rejected)) for s in claim.statements if s.traits & cues or s.rejected
    ]
    turning = _TURNING.intersection([t.plain for t in claim.tokens])
    return [traits_of(claim.tokens) & g.NEGATOR, turning, *clauses]


def _is_reordered(a: Claim, b: Claim) -> bool:
    """Whether the same names or values play other parts, as in "Ana owes Ben" and "Ben owes Ana"."""
    x, y = a.statements[0], b.statements[0]
    ours, theirs = ([t.term for t in claim.tokens if t.traits & g.NAME] for claim in (a, b))
    if x.verb.plain == y.verb.plain and (ours != theirs or (x.subject.isdisjoint(y.subject) and x.subject)):
        return (
            not x.verb.traits & g.COPULA or x.subject == y.subject or turned(x).subject != turned(y).subject
        )
    return any(v.kind == w.kind and not v.equals(w) for v, w in zip(a.values, b.values, strict=False))


def _difference(a: Statement, b: Statement) -> str | None:
    either = a.traits | b.traits
    if either & g.DENIAL:
        if not a.traits & g.DENIAL:
            return _denial(b, a)
        return None if b.traits & g.DENIAL or a.verb.traits & g.ENDING else _denial(a, b)
    if b.traits & g.ADDITION or (a.traits & g.ADDITION and not b.traits & g.CHANGE):
        return None
    if either & g.PAST:  # only two accounts of one dated event can disagree
        return _changed_value(a, b) if a.terms == b.terms and _dates(a) == _dates(b) != [] else None
    if a.verb.traits & b.verb.traits & g.CHANGE and _dates(a) and _dates(b) and _is_logged(a):
        return None
    if b.rejected and (reason := _replacement(a, b)):
        return reason
    if a.values and b.values and (reason := _changed_value(a, b)):
        return reason
    if a.subject == b.subject and (reason := _reversal(a, b) or _opposite(a, b) or _changed_job(a, b)):
        return reason
    return _changed_slot(turned(a), turned(b))


def _dates(s: Statement) -> list[float | str]:
    return [v.amount for v in s.values if v.kind in DATE_KINDS]


def _is_logged(s: Statement) -> bool:
    """Whether a date says when a change happened, and is not the new value."""
    return any(t.plain in ("on", "in") for t in s.tail)


def _denial(denied: Statement, stated: Statement) -> str | None:
    """One statement denies or ends all or part of what the other holds."""
    if (denied.traits ^ stated.traits) & g.PAST or (stated.rejected and stated.verb.traits & g.CHANGE):
        return None
    missing = lacking(denied.words, stated.terms)
    if missing and (
        len(missing) == len(denied.terms) or unexplained(missing, lacking(stated.words, denied.terms))
    ):
        return None
    amounts = [v.amount for v in stated.values]
    if any(v.amount not in amounts for v in unmatched(denied.values, stated.values)):
        return None
    if other_subjects(denied, stated) or not _is_in_scope(denied, stated):
        return None
    cue = next((t.text.lower() for t in denied.words if t.traits & g.DENIAL), "not")
    return f'negated: "{cue}"'


def _is_in_scope(denied: Statement, stated: Statement) -> bool:
    """Whether the denial is of what the other statement says, and does not just share its words."""
    if not denied.verb.text:
        return bool(denied.terms) and len(stated.terms - denied.terms) <= 1
    if denied.terms == denied.subject:  # "X was shut down", "no longer runs"
        is_same_act = denied.verb.term == stated.verb.term != "" and denied.subject == stated.subject
        is_gone = denied.verb.traits & g.ENDING and denied.subject
        return bool(is_gone or (is_same_act and (denied.traits & g.ENDING or denied.terms == stated.terms)))
    if denied.verb.traits & (g.ENDING | g.PLACING) and (denied.traits & g.ENDING or not denied.subject):
        return True
    if (
        denied.subject.isdisjoint(stated.subject)
        and (denied.subject or stated.subject)
        and not denied.traits & g.ENDING
    ):
        return False
    if denied.verb.traits & g.CONTENT or not stated.verb.traits & g.CONTENT:
        return denied.verb.term in stated.terms or len(stated.terms) <= len(denied.terms) + 2
    return stated.verb.term in denied.terms


def _replacement(a: Statement, b: Statement) -> str | None:
    """The newer statement names what the older one holds as replaced, or as liked less."""
    if b.traits & g.LIKING and not (a.traits & g.LIKING and a.subject == b.subject):
        return None
    old = [t for t in b.rejected if t.traits & g.NAME] or [t for t in b.rejected if t.traits & g.CONTENT]
    held = [t for t in old if t.term in a.terms]
    new = lacking(b.tail, a.terms) or lacking(b.head, a.terms)
    if not (held and new) or other_people(a, b):
        return None
    if len(held) < len(old) and not (held[0] is old[0] and old[0].traits & g.NAME):
        return None
    rest = a.terms - terms(old)
    if a.subject <= terms(old) and a.subject:  # the old holder has other affairs that go on
        is_about_it = a.verb.traits & g.PLACING or not rest.isdisjoint(b.terms)
    elif a.subject & terms(old):
        is_about_it = not rest.isdisjoint(b.terms - terms(new))
    else:  # unless it is something else that has left the same place
        is_about_it = not (a.subject and b.subject and b.tail) or not rest.isdisjoint(b.terms)
    return f"replaced: {_quote(held)} by {_quote(new)}" if is_about_it else None


def _changed_value(a: Statement, b: Statement) -> str | None:
    """The same attribute of the same thing has another number, address, time or date."""
    changes = {}
    for kind in dict.fromkeys([v.kind for v in b.values]):
        old, new = [v for v in a.values if v.kind == kind], [v for v in b.values if v.kind == kind]
        if (gone := unmatched(old, new)) and (come := unmatched(new, old)):
            changes[kind] = f"{'date' if kind in DATE_KINDS else kind}: {gone[0].shown} then {come[0].shown}"
    if "age" in changes and a.subject == b.subject:
        return changes["age"]
    amounts = [kind for kind in changes if kind not in OCCASION_KINDS]
    is_rate = any(v.kind not in OCCASION_KINDS and v.kind != "time" for v in a.values + b.values)
    if not changes or ("period" in changes and (amounts or (is_rate and len(a.values) != len(b.values)))):
        return None
    if not b.traits & (g.CHANGE | g.FOREIGN) and not (amounts or b.verb.text):
        return None  # two entries in a diary
    if amounts and len(amounts) < len(changes) and not b.traits & g.CHANGE:
        is_appointment = amounts == ["time"] and "day" in changes and a.tail and a.tail[0].plain == "on"
        if not (is_appointment and a.verb.traits & g.COPULA):
            return None  # another amount on another occasion
    return changes[(amounts or [*changes])[0]] if same_topic(a, b) else None


def _reversal(a: Statement, b: Statement) -> str | None:
    """What the older statement likes less is what the newer one prefers."""
    liked = lacking(a.rejected, a.terms)
    if liked and a.traits & g.LIKING and b.verb.plain.startswith("prefer") and terms(a.rejected) <= b.terms:
        return f"preference: {_quote(lacking(a.tail, terms(a.rejected)))} then {_quote(liked)}"
    return None


def _opposite(a: Statement, b: Statement) -> str | None:
    """All is the same but for one word and its opposite."""
    if len(a.terms ^ b.terms) > 2 or unmatched(a.values, b.values):
        return None
    if a.terms == b.terms:
        swapped = {t.plain for t in a.tail} ^ {t.plain for t in b.tail}
        particles = [t.text for t in a.tail + b.tail if t.plain in swapped]
        return f"opposite: {particles[0]} then {particles[-1]}" if swapped in _OPPOSITE_PARTICLES else None
    ours, theirs = lacking(a.words, b.terms), lacking(b.words, a.terms)
    takes_both = a.verb.traits & (g.MANY | g.LIKING) and not a.verb.plain.startswith("prefer")
    if ours and theirs and not (takes_both and a.verb.term == b.verb.term):
        is_recoloured = ours[0].traits & theirs[0].traits & g.COLOUR and a.verb.traits & g.COPULA
        if is_recoloured or are_opposites(ours[0], theirs[0]):
            return f"opposite: {ours[0].text} then {theirs[0].text}"
    return None


def _changed_job(a: Statement, b: Statement) -> str | None:
    old, new = occupation(a), occupation(b)
    if old and new and old.term not in b.terms and new.term not in a.terms:
        return f"occupation: {old.text} then {new.text}"
    return None


def _changed_slot(a: Statement, b: Statement) -> str | None:
    """A predicate that takes one value has another name or word as that value."""
    if a.subject == b.subject:
        ours, theirs = lacking(a.tail, terms(b.tail)), lacking(b.tail, terms(a.tail))
    elif (b.traits & g.CHANGE or (a.verb.traits | b.verb.traits) & g.COPULA) and same_subject(a, b):
        ours, theirs = lacking(a.tail, b.terms), lacking(b.tail, a.terms)
    else:
        return None
    if not (ours and theirs):
        return None
    old, new = slot(a, ours), slot(b, theirs)
    if b.traits & g.CHANGE and not terms(b.rejected, g.NAME):
        is_rival = _supersedes(a, b, old, new)
    else:
        has_own_setting = terms(ours) - terms(old.words) and terms(theirs) - terms(new.words)
        is_rival = not has_own_setting and _competes(a, b, old, new)
    if not is_rival or not (old.is_named or new.is_named or unexplained(ours, theirs)):
        return None
    return f"changed: {_quote(old.words)} then {_quote(new.words)}"


def _competes(a: Statement, b: Statement, old: Slot, new: Slot) -> bool:
    """With no word of change, both must fill one single-valued slot on the same occasion."""
    if a.verb.term == b.verb.term and old.link == new.link:
        is_one_slot = True
    elif a.verb.traits & _LIGHT and b.verb.traits & _LIGHT and old.is_named and new.is_named:
        is_label = ":" in (a.verb.plain, b.verb.plain) or a.subject != b.subject
        is_one_slot = is_label or (
            old.link == new.link != "" and (a.verb.traits | b.verb.traits) & g.COPULA > 0
        )
    else:  # "under the mat", "in the shed"
        is_one_slot = a.verb.term == b.verb.term and not (old.is_named or new.is_named or " " in old.link)
        is_one_slot &= bool(old.link and new.link)
    if not (is_one_slot and takes_one_value(a, old) and takes_one_value(b, new)):
        return False
    if old.link == "on" and _is_numbered(old) != _is_numbered(new):
        return False  # a program runs on a host and on a system at once
    differing = unmatched(a.values, b.values) + unmatched(b.values, a.values)
    return not any(v.kind in OCCASION_KINDS for v in differing)


def _supersedes(a: Statement, b: Statement, old: Slot, new: Slot) -> bool:
    """After "now" or "moved", the newer statement may fill the older one's slot in other words."""
    if a.verb.term == b.verb.term and old.link == new.link:
        if a.verb.plain.startswith("prefer"):  # "short answers", "detailed answers"
            return old.words[-1].term == new.words[-1].term
        is_named = old.is_named and new.is_named and not a.verb.traits & (g.MANY | g.LIKING | g.COPULA)
        return is_named or (takes_one_value(a, old) and takes_one_value(b, new))
    if old.is_named != new.is_named or not takes_one_value(a, old) or a.verb.traits & g.ONCE:
        return False
    if any(v.kind == "day" for v in a.values) or not (old.is_named or b.subject):
        return False
    is_attribute = a.verb.traits & g.COPULA and not old.link
    if b.verb.traits & g.CHANGE:
        return new.link in ("to", "into") and bool(
            is_attribute or (old.link and not a.verb.traits & g.AFFILIATION)
        )
    if a.verb.term == b.verb.term or a.verb.term in b.terms:
        return bool(old.link) == bool(new.link)
    if b.verb.traits & g.COPULA and not new.link:
        return bool(a.verb.traits & g.PLACING) and takes_one_value(b, new)
    return bool(
        b.verb.traits & _LIGHT
        and a.verb.traits & (_LIGHT | g.PAST)
        and new.link
        and (old.link or is_attribute)
    )


def _is_numbered(filled: Slot) -> bool:
    return any(t.plain[-1:].isdecimal() for t in filled.words if t.traits & g.NAME)


def _quote(tokens: list[Token]) -> str:
    return " ".join([t.text for t in tokens if t.traits & (g.CONTENT | g.VALUE)][:4])
