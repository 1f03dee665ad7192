"""The closed classes of words that give a sentence its shape, as traits of each word."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from .. import lexicon
from ..text import function_words
from ..text.scripts import is_unspaced
from ..text.words import Word, fold

# Bits in a plain int: enum.IntFlag is some thirty times slower.
(
    CONTENT,  # says what the sentence is about
    NAME,  # a particular person, place, product or host
    PERSON,
    OCCUPATION,
    VERB,  # may be a sentence's verb
    SURE_VERB,  # and is rarely anything else
    INFLECTED,
    PAST,
    AUXILIARY,
    COPULA,
    PREPOSITION,
    DETERMINER,
    DEFINITE,
    USER,
    PRONOUN,
    FOREIGN,
    BREAK,  # starts another statement
    ASIDE,  # starts a reason or a remark, which claims nothing of its own
    NEGATOR,
    ENDING,
    CHANGE,
    ADDITION,
    HEDGE,
    LIKING,
    PLACING,  # says where its subject is or how it is reached, and little else
    MANY,  # a verb or role that takes any number of values
    ONCE,  # happens once, so that its past tense states a lasting fact
    CONTRAST,  # tells one thing from another of its kind
    ATTRIBUTE,  # a property that has one value at a time
    VALUE,  # a number, or may begin a typed value
) = (1 << bit for bit in range(30))

# Words that only carry these traits are not what a sentence is about.
_CUES = USER | NEGATOR | ENDING | CHANGE | ADDITION | HEDGE | PLACING | BREAK | ASIDE | COPULA | PREPOSITION

_VERBS = {
    CHANGE: """move switch change upgrade downgrade increase decrease raise reduce lower replace migrate
        relocate rename reschedule transfer bump swap become became rise rose risen postpone extend shorten
        promote renumber reassign""",
    ENDING: """stop quit cancel remove uninstall retire decommission discontinue abandon ditch drop cease
        unsubscribe resign scrap terminate sold left""",
    PLACING: """run ran live go goes went gone come came use host keep kept store locate base send sent sit
        reside stay take took taken get got put set handle reach reachable serve listen start begin""",
    LIKING: "like love enjoy adore prefer fond fan",
    LIKING | NEGATOR: "hate dislike detest loathe despise",
    MANY: """own want need know visit meet speak read watch eat drink play buy wear include contain support
        follow attend collect study learn teach travel talk help volunteer interest allergic inspire motivate
        excite depend connect access try make cook write think believe feel look share involve participate
        friend colleague coworker neighbour neighbor brother sister sibling son daughter child kid cousin aunt
        uncle niece nephew grandson granddaughter grandchild parent client customer member hobby pet dog cat
        allergy goal note todo task idea tip reminder lesson fact rule preference project skill""",
    ONCE: "born die found create develop invent marry married built establish graduate author",
}
_WORDS = {
    COPULA: """am is are was were 'm 're : = ist sind es esta son estan est sont sao jest zijn ar er — 是 は ：""",
    USER: "i we me us user im",
    DETERMINER: "的 了 の を ます です",
    PRONOUN: "he she it they",
    DEFINITE: "the my our his her its their 's",
    PREPOSITION: """bei auf nach um en chez dans sur em na w op bij naar в во на у 在 に""",
    BREAK: ". ; ! ? but however 。",
    ASIDE: "because so although though whereas which who since",
    NEGATOR: """nobody none neither nicht kein keine keinen keinem keiner nie pas jamais non nao nunca niet geen
        nooit inte ikke не нет ні degil 不 没 沒 不再 ない ません 않 안 ไม่""",
    ENDING: "anymore former formerly",
    CHANGE: "now nowadays currently instead henceforth jetzt ahora maintenant desormais agora teraz теперь 现在 現在",
    ADDITION: "also too another additionally extra auch tambien aussi anche tambem ook тоже также",
    HEDGE: "might maybe perhaps could sometimes occasionally plans planning hopes considering wants",
    CONTRAST: """first second third secondary primary main spare other old previous next last minimum maximum
        min max upper left right front back rear upstairs downstairs guest staging production test internal
        external public private target summer winter spring autumn weekend weekends morning evening
        afternoon work personal""",
    ATTRIBUTE: """favourite favorite preferred default colour color name nickname surname type language theme
        status password size job role title profession occupation religion nationality diet brand model""",
    PERSON: """mum mom mother dad father wife husband partner brother sister son daughter grandma grandpa
        grandmother grandfather boss""",
}
_UNSPACED_PIECE = "ません|ない|ます|です|现在|現在|不再|ไม่|."
_EMPTY = frozenset("completely entirely longer usually typically approximately roughly called named".split())


class Token(NamedTuple):
    text: str
    plain: str
    term: str
    zipf: float
    traits: int


@lru_cache(maxsize=20_000)
def token(word: Word) -> Token:
    """A word with its traits, as it reads inside a sentence."""
    text, plain, term, _, zipf, flags = word
    # A capital inside a sentence makes a name even of "The" and "Not", as in a title.
    if text[0].isupper() and text[1:].islower() and plain != "user" and "'" not in plain:
        if term or not word.parts:
            return Token(text, plain, term, zipf, _kind(word) | (CONTENT | NAME if term else 0))
    return opening(word)


@lru_cache(maxsize=20_000)
def opening(word: Word) -> Token:
    """A word with its traits, where a capital means nothing."""
    text, plain, term, _, zipf, flags = word
    traits = _classes().get(plain, 0) | _kind(word)
    if flags & lexicon.VERB:
        traits |= VERB | (SURE_VERB if flags & lexicon.MOSTLY_VERB else 0)
        traits |= (INFLECTED if flags & lexicon.INFLECTED else 0) | (PAST if flags & lexicon.PAST else 0)
    if traits & LIKING:
        term = "like"
    if term and not traits & _CUES & ~(NEGATOR if traits & LIKING else 0) and plain not in _EMPTY:
        traits |= CONTENT
        is_proper = flags & (lexicon.NAME | lexicon.PLACE | lexicon.MEDICINE) and not traits & SURE_VERB
        if is_proper or text[1:] != text[1:].lower() or not (flags or plain.isalpha() and text.islower()):
            traits |= NAME
    if not flags and plain.isalpha() and text.islower() and not (plain.isascii() and (term or traits)):
        traits |= FOREIGN
    return Token(text, plain, term, zipf, traits)


def with_unspaced_runs_split(tokens: list[Token], found: list[Word]) -> list[Token]:
    """Take Chinese, Japanese, Korean and Thai a character at a time, since no space marks their words."""
    split = []
    for whole, word in zip(tokens, found, strict=True):
        if word.term or not is_unspaced(word.plain):
            split.append(whole)
        else:
            for piece in re.findall(_UNSPACED_PIECE, word.text):
                split.append(Token(piece, piece, piece, word.zipf, FOREIGN | _classes().get(piece, CONTENT)))
    return split


def _kind(word: Word) -> int:
    traits = OCCUPATION if word.flags & lexicon.OCCUPATION else 0
    traits |= _classes().get(word.plain, 0) & PERSON
    return traits | (VALUE if word.plain[:1].isdecimal() else 0)


@cache
def _classes() -> dict[str, int]:
    classes = [(traits, fold(text).split()) for traits, text in _WORDS.items()]
    for traits, text in _VERBS.items():
        classes.append((traits, [form for verb in text.split() for form in _forms(verb)]))
    classes += [
        (AUXILIARY, [*function_words.AUXILIARIES]),
        (AUXILIARY, [word for word in function_words.NEGATIONS if word.endswith("t") and word != "not"]),
        (NEGATOR, [*function_words.NEGATIONS]),
        (COPULA, "isn't aren't wasn't weren't".split()),
        (PAST, "was were did had didn't wasn't weren't".split()),
        (PREPOSITION, [*function_words.PREPOSITIONS]),
        (DETERMINER, [*function_words.DETERMINERS]),
    ]
    table: dict[str, int] = {}
    for traits, members in classes:
        for member in members:
            table[member] = table.get(member, 0) | traits
    return table


def _forms(verb: str) -> tuple[str, ...]:
    """Every regular inflection, among some that no text will hold."""
    roots = (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return (verb, verb + "s", *(root + ending for root in roots for ending in ("es", "ed", "ing")))
