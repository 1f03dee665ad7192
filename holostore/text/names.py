"""Find the people, products, hosts and addresses that a sentence names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .. import lexicon
from .dates import MONTHS, WEEKDAYS
from .function_words import AUXILIARIES, DETERMINERS, NEGATIONS, POSSESSIVES, TITLES
from .words import UNKNOWN_ZIPF, Word, is_english, name_key, words

_NEVER_NAMES = TITLES.union(
    [*MONTHS, *WEEKDAYS, *(day + "s" for day in WEEKDAYS), "user", "users", "e.g", "i.e"]
)
_JOINERS = frozenset("of de del da di van von der la le bin al &".split())
_NAMING = frozenset("called named hostname aka alias nicknamed".split())
_SENTENCE_BREAKS = frozenset('.!?:;"(—–-*>')
_BEFORE_A_VERB = AUXILIARIES | NEGATIONS | {"now", "still", "also", "only", "always"}
_BEFORE_A_KIND = frozenset(("a", "an", "via", "over"))  # "a USB drive" and "via USB" name no one thing
_ORDINARY_ENDINGS = ("ed", "ing", "ly", "able", "ers", "ness", "ment", "tion", "ish")
_RARE_ZIPF = 3.8
_MAX_WORDS = 7
# Scripts without capitals show a name by katakana or by a form of address.
_UNSPACED_NAME = (
    "[\u30a1-\u30fa\u30fc]{3,20}|^[\uac00-\ud7a3]{2,3}(?=씨|님)"
    "|(?:^|(?<=[\u3041-\u309f的是和给]))[\u3400-\u9fff]{1,3}(?=さん|様|先生|医生|醫生|老师|老師|女士)"
)


class Mention(NamedTuple):
    name: str
    key: str  # shared by all its spellings
    sure: bool  # if not, it counts only where another fact makes it an entity


def is_distinctive(word: Word) -> bool:
    """Whether it is no everyday dictionary word."""
    return bool(word.flags & (lexicon.NAME | lexicon.MEDICINE)) or word.zipf == UNKNOWN_ZIPF


def mentions(found: Sequence[Word]) -> list[Mention]:
    """The names in a text, in order. The first is usually its subject."""
    [edge] = words(".")
    text = [edge, *found, edge, edge]
    english = is_english(found)  # elsewhere a word is no name just because the lexicon lacks it
    by_key: dict[str, Mention] = {}
    at = 1
    while at <= len(found):
        word, end, new = text[at], at + 1, []
        if not word.term:
            spelled = re.findall(_UNSPACED_NAME, word.text) if word.parts else ()
            new = [Mention(name, name_key(name), True) for name in spelled]
        elif word.plain not in _NEVER_NAMES and not _is_unit_or_path(text, at):
            end, new = _capitalised(text, at, english) or _lower_case(text, at, english)
        for mention in new:
            if mention.sure or mention.key not in by_key:
                by_key[mention.key] = mention
        at = end
    return [mention for mention in by_key.values() if len(mention.key) > 1]


def aliases(found: Sequence[Word]) -> list[tuple[str, str]]:
    """Pairs of names for one thing: "the NAS, hostname badger", "Robert (aka Bob)", "the desktop, stoat,"."""
    pairs = []
    plain = ["", *(word.plain for word in found), ".", "."]
    for at, word in enumerate(found):
        if word.plain in _NAMING or (word.plain == "as" and plain[at] == "known"):
            first, second = _phrase_before(found, at), _phrase_after(found, at + 1)
        elif word.plain in ",(" and plain[at + 3] in ",)" and plain[at + 4] not in ("and", "or"):
            first, second = _phrase_before(found, at), _phrase_after(found, at + 1)
            if not (first and second and _is_definite(found, at - 1) and _could_be_name(second[0])):
                continue
        else:
            continue
        if first and second and name_key(_written(first)) != name_key(_written(second)):
            pairs.append((_written(first), _written(second)))
    return pairs


def _is_unit_or_path(text: list[Word], at: int) -> bool:
    word, before = text[at], text[at - 1]
    if before.plain in ("/", "-"):
        return word.text.islower() and word.text.isalpha() and at > 2
    return before.text.isdigit() and len(word.text) <= 5 and not (word.text.istitle() and word.flags)


def _capitalised(text: list[Word], at: int, english: bool) -> tuple[int, list[Mention]] | None:
    """The name that starts here and shows itself by capitals or digits, and where it ends."""
    word = text[at]
    if not _stands_out(word):
        return None
    end = _end_of_name(text, at)
    name = text[at:end]
    opens = text[at - 1].plain in _SENTENCE_BREAKS and text[at - 2].plain not in TITLES
    # Any word is capitalised at the start of a sentence.
    if opens and word.text.istitle() and word.text.isalpha() and not (english and is_distinctive(word)):
        if len(name) == 1:
            return None if english else (end, [_mention(name, False)])
        leads_in = word.flags & lexicon.PAST or name[1].plain in _JOINERS or _is_generic(name[1])
        if (leads_in and not _is_verb(text[end])) or (not english and word.zipf > 5):
            return at + 1, []
    if (
        len(name) == 1
        and word.text.isupper()
        and word.text.isalpha()
        and text[at - 1].plain in _BEFORE_A_KIND
    ):
        return end, []
    if len(name) == 1 and _is_generic(word):
        # "the NAS" is one thing; "32 GB of RAM" and "the USB stick" name nothing.
        is_head = not text[end].term or _is_verb(text[end])
        return end, [_mention(name, True)] if is_head and (opens or _is_definite(text, at)) else []
    short = (
        [_mention(name[:1], False)]
        if len(name) > 1 and is_distinctive(word) and not word.text.isupper()
        else []
    )
    return end, [_mention(name, True), *short]


def _end_of_name(text: list[Word], at: int) -> int:
    end = at + 1
    if text[at].text.islower() or _is_address(text[at]):
        return end
    while end - at < _MAX_WORDS:
        last, between, after = text[end - 1 : end + 2]
        if between.plain == "'s":  # Hartley's Bakery is one name; Maria's Toyota is two
            linked = after.text.istitle() and not is_distinctive(after)
        else:
            is_initial = between.plain == "." and len(last.text) == 1
            linked = is_initial or (between.plain in _JOINERS and not _is_generic(last))
        if not _is_capitalised(after if linked else between):
            break
        end += 1 + linked
    is_numbered = text[end].text.replace(".", "", 1).isdigit()
    return end + (is_numbered and (not text[end + 1].term or _is_verb(text[end + 1])))


def _lower_case(text: list[Word], at: int, english: bool) -> tuple[int, list[Mention]]:
    """A name that only its rarity or its place in the sentence shows."""
    word, before = text[at], text[at - 1]
    if not word.text[0].isalpha() or word.plain in _NAMING:
        return at + 1, []
    if not english:
        return at + 1, [_mention([word], False)]
    quoted = before.plain == '"' == text[at + 1].plain
    is_coined = is_distinctive(word) and not word.parts and not word.plain.endswith(_ORDINARY_ENDINGS)
    if before.plain in _NAMING or quoted or is_coined:
        return at + 1, [_mention([word], True)]
    if _is_verb(word) and not _is_verb(text[at + 1]):
        return at + 1, []
    end = at + 1
    while _is_plain_noun(text[end]):
        end += 1
    name, last = text[at:end], text[end - 1]
    is_noun = last.flags & lexicon.NOUN or last.zipf < _RARE_ZIPF
    if not is_noun or last.flags & lexicon.INFLECTED or len(name) > 2 or before.text[:1].isdigit():
        return end, []
    if before.plain not in DETERMINERS:
        # English leaves out the article before a singular noun mostly where it is a name.
        subject = before.plain in _SENTENCE_BREAKS and _is_verb(text[end])
        return end, [_mention(name, subject and (word.text.islower() or word.zipf < _RARE_ZIPF))]
    # "The emergency fund" and "the borehole" each pick out one thing; "the kitchen" is a common word.
    if not _is_definite(text, at) or (len(name) == 1 and word.zipf >= _RARE_ZIPF):
        return end, []
    return end, [_mention(name, _is_verb(text[end]) and text[at - 2].plain in _SENTENCE_BREAKS)]


def _mention(name: Sequence[Word], sure: bool) -> Mention:
    return Mention(_written(name), "".join([word.spelling for word in name]), sure)


def _written(name: Sequence[Word]) -> str:
    return " ".join([word.text for word in name]).replace(" .", ".")


def _stands_out(word: Word) -> bool:
    if not word.text[0].isalpha():
        return _is_address(word)
    return not word.text.islower() or "." in word.text or any(map(str.isdigit, word.text))


def _is_address(word: Word) -> bool:
    return word.text.count(".") == 3 or (len(word.text) == 17 and len(word.term) == 12)


def _is_capitalised(word: Word) -> bool:
    return (
        word.text[0].isupper()
        and word.plain not in _NEVER_NAMES
        and (word.term != "" or word.text.isupper())
        and word.text != "I"
    )


def _is_generic(word: Word) -> bool:
    """An abbreviation such as RAM or VMs, as opposed to a name such as IBM."""
    letters = word.text.removesuffix("s")
    short = len(letters) <= 2
    return letters.isalpha() and (letters.isupper() or short) and (short or not is_distinctive(word))


def _is_verb(word: Word) -> bool:
    inflected_verb = word.flags & lexicon.MOSTLY_VERB and word.flags & lexicon.INFLECTED
    return word.plain in _BEFORE_A_VERB or bool(inflected_verb)


def _is_plain_noun(word: Word) -> bool:
    plain = word.text.isalpha() and word.text.islower() and not is_distinctive(word)
    return plain and bool(word.flags & lexicon.NOUN) and not _is_verb(word) and word.plain not in _NAMING


def _could_be_name(word: Word) -> bool:
    return word.text[0].isalpha() and (_stands_out(word) or word.zipf < _RARE_ZIPF)


def _is_definite(found: Sequence[Word], at: int) -> bool:
    """Whether "the" or "my" opens the noun phrase that this word is in."""
    before = (
        word.plain for word in found[max(0, at - 4) : at][::-1] if not word.term and word.plain != "and"
    )
    opener = next(before, "")
    return opener == "the" or opener in POSSESSIVES


def _phrase_before(found: Sequence[Word], end: int) -> Sequence[Word]:
    """The noun phrase that a naming word refers to. "User called Bob" has none."""
    cue = found[end].plain
    while end and found[end - 1].plain in (
        ",",
        "(",
        "is",
        "also",
        "known",
        "whose",
        "has",
        "with",
        "the",
        "'s",
    ):
        end -= 1
    start = end
    while start and end - start < 3 and found[start - 1].term and not _is_verb(found[start - 1]):
        start -= 1
    introduced = start > 0 and found[start - 1].plain in DETERMINERS
    phrase = found[start:end]
    if cue in ("called", "named") and not introduced:
        return ()
    return () if any(word.plain in _NEVER_NAMES for word in phrase) else phrase


def _phrase_after(found: Sequence[Word], start: int) -> Sequence[Word]:
    while start < len(found) and found[start].plain in (":", '"', "'", "is"):
        start += 1
    if start == len(found) or not found[start].term:
        return ()
    end = start + 1
    while (
        end < len(found) and end - start < 3 and _is_capitalised(found[start]) and _is_capitalised(found[end])
    ):
        end += 1
    return found[start:end]
