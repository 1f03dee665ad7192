"""Pick out the sentences of a chat message that will still be worth knowing in a few months.

A sentence is kept if it states a lasting state, a habit, a life event or a standing rule, and nothing in it
ties it to this moment or this conversation. A miss costs less than junk in the inbox.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .. import lexicon
from .function_words import ARTICLES, AUXILIARIES, NEGATIONS, PREPOSITIONS, QUESTION_WORDS
from .messages import own_words
from .names import is_distinctive
from .words import Word, words

MAX_SENTENCE = 300

_MARKER = re.compile(r"\s*\[(?:[A-Z]{4}|System)")
_QUOTING = re.compile(r"(?i)(?:from|to|subject|date|dear)\b:? |-+ ?(?:forwarded|original)|on .{5,80} wrote:")
_MACHINE_OUTPUT = re.compile(r"\s*[$>#{\[<|]|\t| {4}|\d{4}-\d\d-\d\d[ T]\d|.*(?:[{};=]$|\b(?:ERROR|WARN|INFO)\b)")
_ABOUT_OTHER_TEXT = re.compile(
    r"(?i)\b(?:pretend|imagine|suppose|role-?play|hypothetical|fictional|let'?s say|translate|proofread|rewrite"
    r"|recap|summary|so far|says|said|wrote|sent|this (?:email|message|text|bio|letter|post|review|note))\b"
)
_LEAD_IN = re.compile(
    r"(?i)(?:\W*\b(?:btw|fyi|also|and|but|oh|ok|okay|yes|yeah|no(?=,)|well|so|anyway|actually|by the way|ps"
    r"|(?:just )?so you know|for (?:future |your )?(?:reference|context|the record)|heads up"
    r"|(?:please )?(?:remember|note|keep in mind|bear in mind)(?: th(?:is|at))?|correction|update)\b)*[\s,:*•–-]*"
)
# Where a statement runs on into a request, as people type without stops.
_REQUEST = re.compile(
    r"(?i)[,;:]? (?:(?:so|and|but) )?(?:(?:can|could|would|will) you\b|(?:should|can|do|shall) (?:i|we)\b"
    r"|what(?:'?s)? (?!i\b|we\b)|how (?:do|much|many|long|should)\b|is (?:it|that|there)\b|any (?:idea|tip)"
    r"|which \w+ (?:should|do|would)\b|please\b|(?:remind|tell|give|find|help|show) me\b)"
    r"|,? so (?!i\b|we\b|\w+ (?:is|are)\b)"
)
_PASSING = frozenset(
    """today tonight tomorrow yesterday later moment atm earlier again already soon yet minutes mins sec bit lol
    ugh haha might maybe probably perhaps if wish gonna 'll will would could sorry thanks here this these
    those so too nearly almost""".split()
)
_PASSING_PAIRS = frozenset(("right now", "for now", "last night", "next week", "i just", "we just"))
_CONVERSATION = frozenset(
    """it that them one you your answer reply response question draft version option paragraph sentence line
    step output result error bug test build link file attachment code script function command screenshot log
    message idea point guess mistake bad fault problem issue title intro wording plan way""".split()
)
_PASSING_VERBS = frozenset(
    """think guess mean see need want feel wonder hope agree understand know suppose reckon believe remember
    forget owe appreciate look seem sound try get fail pass throw say show keep""".split()
)
_LIFE_EVENTS = frozenset(
    """born grew moved relocated married divorced retired graduated diagnosed adopted bought built joined
    switched quit gave studied started founded inherited named called""".split()
)
_STANDING_RULE = re.compile(
    r"(?i)(?:please )?(?:always|never|don't ever|do not ever|call me|when(?:ever)? (?:you|i (?:say|ask|mention))|in future)\b"
    r"|.*\b(?:from now on|going forward|as a (?:general )?rule|by default|ever\W*$|my approval)"
)
_HABIT = frozenset("always never every usually normally generally each only mostly since".split())
_BE = frozenset("am is are 'm 're 's im".split())
_PERSONAL = frozenset("i we my our im ive".split())


def durable_sentences(message: str) -> list[str]:
    if _MARKER.match(message) and not message.lstrip().startswith("[System note:"):
        return []
    return list(dict.fromkeys(sentence for sentence in _statements(own_words(message)[0]) if _lasts(sentence)))


def _statements(text: str) -> Iterator[str]:
    """The declarative sentences that the user typed, as opposed to pasted or quoted."""
    for line in re.sub(r"(?s)```.*?(?:```|\Z)", "\n", text).splitlines():
        if _QUOTING.match(line):
            return
        if _MACHINE_OUTPUT.match(line):
            continue
        for sentence in re.split(r"(?<![A-Z]r\.)(?<!Mrs\.)(?<=[.!?]) +| [-–—] ", line):
            if _ABOUT_OTHER_TEXT.search(sentence):
                return
            sentence = _LEAD_IN.sub("", sentence, count=1)
            request = _REQUEST.search(sentence)
            statement = sentence[: request.start()] if request and not _STANDING_RULE.match(sentence) else sentence
            if len(statement) <= MAX_SENTENCE and not statement.rstrip().endswith(("?", ":")):
                yield statement.strip()
        if line.rstrip().endswith(":") and re.search(r"(?i)\b(?:this|these|here|below|following)\b", line):
            return


def _lasts(sentence: str) -> bool:
    found = [word for word in words(sentence) if word.spelling or word.plain[0] == "'"]
    plain = [word.plain for word in found]
    if len(found) < 3 or (sentence.count('"') > 1 and ":" in sentence):
        return False
    if _STANDING_RULE.match(sentence):
        gives_order = found[1].flags & lexicon.VERB or plain[0] not in ("always", "never")
        return bool(gives_order) and plain[1] != "mind" and not _is_passing(plain, _PASSING - {"if", "so", "too"})
    verb_at = next((at for at in range(1, min(7, len(found))) if _is_main_verb(found, at)), None)
    if plain[0] == "im":
        verb_at = 0
    if verb_at is None or plain[0] in QUESTION_WORDS or plain[0] in AUXILIARIES or _is_passing(plain, _PASSING):
        return False
    subject, rest = found[: verb_at or 1], found[verb_at:]
    return _is_lasting_subject(subject, rest) and _is_lasting_predicate(subject, rest)


def _is_passing(plain: Sequence[str], signs: frozenset[str]) -> bool:
    return not signs.isdisjoint(plain) or not _PASSING_PAIRS.isdisjoint(map(" ".join, pairwise(plain)))


def _is_main_verb(found: Sequence[Word], at: int) -> bool:
    word, before = found[at], found[at - 1]
    if word.plain == "'s":  # "my phone's on 4%" against "my wife's name"
        return at + 1 < len(found) and not found[at + 1].term
    if word.plain in AUXILIARIES or word.plain in NEGATIONS - {"no", "never"}:
        return True
    if before.plain in ("i", "we") or (before.plain in _HABIT | {"also", "both", "all"} and at > 1):
        return bool(word.term and word.flags & lexicon.VERB) or word.plain == "like"
    follows_noun = bool(before.term) or before.plain in ("he", "she")
    is_verb = word.flags & lexicon.MOSTLY_VERB or (word.flags & lexicon.VERB and word.flags & lexicon.INFLECTED and not _verb_follows(found, at))
    return follows_noun and bool(is_verb) and not word.plain.endswith("ing")


def _verb_follows(found: Sequence[Word], at: int) -> bool:
    return any(word.plain in AUXILIARIES or word.flags & lexicon.MOSTLY_VERB for word in found[at + 1 : at + 2])


def _is_lasting_subject(subject: Sequence[Word], rest: Sequence[Word]) -> bool:
    first = subject[0]
    if len(subject) == 1 and is_distinctive(first):
        return True
    if any(word.plain in _CONVERSATION or word.term in _CONVERSATION for word in subject):
        return False
    if first.plain in _PERSONAL:
        return True
    # Anything else has to be told apart from a remark by a name, a figure, a habit or the user's own tie to it.
    anchored = any(_is_specific(word) or word.plain in _HABIT | {"my", "our", "me", "us"} for word in rest)
    is_noun = first.plain in ("the", "all", "every", "anything", "there", "she", "he") or (first.term and not first.flags & lexicon.MOSTLY_VERB)
    return bool(is_noun) and anchored


def _is_lasting_predicate(subject: Sequence[Word], rest: Sequence[Word]) -> bool:
    plain = [word.plain for word in rest]
    habitual = not _HABIT.isdisjoint([*plain, *(word.plain for word in subject)])
    head_at = next((at for at, word in enumerate(rest) if word.term), None)
    if head_at is None or plain[0] in ("should", "may", "'d", "can") or plain[:2] in (["have", "to"], ["has", "to"]):
        return plain[0] == "'d" and "rather" in plain and habitual
    head, helpers, after = rest[head_at], set(plain[:head_at]), rest[head_at + 1 :]
    has_article = not ARTICLES.isdisjoint(helpers) and PREPOSITIONS.isdisjoint(helpers)
    first_object = next((word for word in after if word.plain not in ARTICLES), None)
    talks_of_chat = any(word.plain in _CONVERSATION for word in rest[: head_at + 4] if word.plain not in ("you", "one", "that"))
    if (talks_of_chat and not habitual) or (first_object and first_object.plain in ("that", "it", "you", "how", "what", "where")):
        return False
    if head.plain in _LIFE_EVENTS:
        return bool(after)
    if helpers & {"been", "'ve", "have", "has"} and head.flags & lexicon.INFLECTED and head.flags & lexicon.MOSTLY_VERB:
        return "since" in plain or "years" in plain or "never" in plain
    if helpers & {"was", "were", "did", "didn't", "had"} or (head.flags & lexicon.PAST and head.flags & lexicon.INFLECTED and not helpers):
        return False
    if helpers & _BE and not has_article:
        return not (head.plain.endswith("ing") and head.flags & lexicon.VERB) and _is_lasting_state(head, rest, habitual)
    if head.term in _PASSING_VERBS and not has_article:
        return habitual or (head.term in ("keep", "get") and bool(first_object and not first_object.plain.endswith("ing")) and any(map(_is_specific, after)))
    return "can't" not in helpers or head.term in ("stand", "eat", "drink", "drive", "swim", "have", "take")


def _is_lasting_state(head: Word, rest: Sequence[Word], habitual: bool) -> bool:
    """After "is": a name, a figure or a trait lasts, while "tired" or "in the mood" does not."""
    is_trait = head.plain.endswith(("ic", "ian", "an", "ist", "ant", "blind", "handed")) or head.plain in ("deaf", "left", "self")
    return habitual or is_trait or any(map(_is_specific, rest))


def _is_specific(word: Word) -> bool:
    return bool(word.term) and (word.text[0].isupper() or word.text[0].isdigit() or is_distinctive(word))
