"""The closed classes of words that give a sentence its shape, as traits of each word."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from .. import lexicon
from ..text import function_words
from ..text.scripts import is_unspaced
from ..text.words import Word, fold

# Bits of a plain int: enum.IntFlag is far slower.
(
    CONTENT,  # says what the sentence is about
    NAME,  # a particular person, place, product or host
    PLACE,
    MEDICINE,
    PERSON,
    OCCUPATION,
    VERB,  # may be a sentence's verb
    SURE_VERB,  # and is seldom anything else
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
    BREAK,  # ends a statement
    ASIDE,  # starts a reason or a remark, which claims nothing of its own
    NEGATOR,
    ENDING,
    CHANGE,
    ADDITION,
    HEDGE,
    LIKING,
    PLACING,  # a verb that says where its subject is or what it relies on, and little else
    HOLDING,  # a verb whose object has one such subject at a time
    AFFILIATION,  # a verb that ties its subject to one body or person
    MANY,  # a verb or role that takes any number of values
    ONCE,  # happens once, so that its past tense states a lasting fact
    CONTRAST,  # tells one thing from another of its kind
    ATTRIBUTE,  # a property with one value at a time, which may be any word
    GENERIC,  # only names the kind of a value, as "price" does
    COLOUR,
    VALUE,
    JOINT,  # may join two clauses, or start a phrase of PHRASES
) = (1 << bit for bit in range(37))
FINITE = AUXILIARY | COPULA
DENIAL = NEGATOR | ENDING
ROLE = PERSON | MANY | OCCUPATION

_INFLECTING = {
    CHANGE: """move switch change upgrade downgrade increase decrease raise reduce lower replace migrate
        relocate rename reschedule transfer bump swap become became rise rose risen postpone extend shorten
        promote reassign slip push delay cut revise adjust pass grow grew grown shift update
        convert double halve renumber correct reset""",
    ENDING: """stop quit cancel remove uninstall retire decommission discontinue abandon ditch drop cease
        unsubscribe resign scrap terminate sold left ended dissolved withdrew withdrawn""",
    PLACING: """run ran live go went gone come came use host keep kept store locate base send sent sit
        reside stay take took taken get got put set handle reach reachable serve
        stand hang lie lay""",
    HOLDING: "own lead led manage head chair maintain coach teach taught supervise",
    LIKING: "like love enjoy adore prefer favour favor fond",
    LIKING | NEGATOR: "hate dislike detest loathe despise",
    AFFILIATION: "work report belong",
    MANY: """want need know visit meet speak read watch play buy include contain support follow attend study
        learn travel talk help volunteer interest inspire motivate excite depend try make think believe feel
        look share involve subscribe allow permit accept sell offer connect link invite translate friend
        colleague coworker neighbour neighbor brother sister sibling son daughter child kid cousin aunt
        uncle niece nephew grandson granddaughter parent client customer member hobby pet dog cat allergy
        goal note todo task idea tip reminder lesson fact rule project""",
    GENERIC: """address ip number amount price cost fee bill charge pay rate dose dosage time day date
        version port size listen provider supplier location fare due deadline subscription account
        membership contract temperature length duration long""",
}
_INVARIANT = {
    COPULA: """am is are was were 'm 're isn't aren't wasn't weren't : = ist sind heißt es esta llama est
        sont appelle è sao chiama chama jest heet ar зовут это — 是 叫 は""",
    PAST: "was were did had didn't wasn't weren't",
    USER: "i we me us user im",
    PRONOUN: "he she it they",
    DEFINITE: "the my our his her its their 's",
    DETERMINER: "die das 的 了 の を る ます です",
    PREPOSITION: "bei auf nach um en chez dans sur em na w op bij naar в во на у 在 に",
    BREAK: ". ; ! ? 。 but however",
    ASIDE: "because so although though whereas which who",
    NEGATOR: """nobody none neither nicht kein keine keinen keinem keiner nie ne n' pas jamais non nao nunca
        niet geen nooit inte ikke не нет degil 不 没 沒 不再 ない ません 않 안 ไม่""",
    ENDING: "anymore former formerly",
    CHANGE: """now correction actually nowadays instead henceforth jetzt nun ahora maintenant desormais
        adesso agora teraz теперь сейчас тепер 现在 現在""",
    ADDITION: "also too another additionally extra auch tambien aussi anche tambem ook тоже также 也",
    HEDGE: "might maybe perhaps could sometimes occasionally hopes considering if wouldn't you your",
    CONTRAST: """first second third secondary primary main spare other old previous next last minimum
        maximum min max upper front back rear upstairs downstairs guest staging production test internal
        external public private target summer winter spring autumn weekend weekends personal fallback standby
        previously originally initially""",
    PERSON: """mum mom mother dad father wife husband partner brother sister son daughter grandma grandpa
        grandmother grandfather parents boss""",
    ATTRIBUTE: """favourite favorite preferred default colour color name nickname surname type language
        theme status size title profession occupation religion nationality brand model""",
    ONCE | PAST: "born died founded created developed invented married built established",
    COLOUR: "red orange yellow green blue purple pink brown black white grey gray silver",
    JOINT: "and , get gets",
}
_FILLERS = frozenset(
    """completely entirely longer usually typically approximately roughly called named new currently
    yesterday today recently dr mr mrs ms prof
    mehr plus ya piu mais meer juz больше уже""".split()
)
_SAME_TERM = dict.fromkeys("price fee fare bill charge pay rate".split(), "cost")
_SAME_TERM |= {"deadline": "due", "live": "home", "reside": "home"}
_UNSPACED_PIECE = "ません|ない|ます|です|现在|現在|不再|ไม่|."

_ACTS = VERB | SURE_VERB
_PHRASAL_VERBS = {
    ENDING: """gave up, given up, shut down, came off, come off, taken off, paid off, called off, gave away,
        stepped down, dropped out, passed away, moved out, closed down, threw out, phased out""",
    CHANGE: """took over, taken over, takes over, went up, gone up, went down, gone down, dropped to, fell
        to, put up, brought forward, handed over, down to, up from, down from""",
}
# Pairs of words that act as one, and the traits that they then have.
PHRASES = {
    ("no", "longer"): DENIAL,
    ("not", "only"): ADDITION,
    ("used", "to"): ENDING,
    ("rid", "of"): ENDING,
    ("gone", "off"): ENDING | _ACTS,
    ("these", "days"): CHANGE,
    ("from", "now"): CHANGE,
    ("dropped", "off"): PAST | _ACTS,
    ("one", "who"): 0,
    ("as", "of"): CHANGE,
    ("any", "more"): ENDING,
    ("as", "well"): ADDITION,
    ("for", "good"): 0,
    **{(which, period): 0 for which in ("first", "last") for period in ("night", "week", "month", "year")},
    ("no", "."): 0,
    ("can't", "stand"): NEGATOR | LIKING | CONTENT | _ACTS,
    ("rather", "have"): LIKING | CONTENT | _ACTS,
    ("rather", "use"): LIKING | CONTENT | _ACTS,
    **{
        (pair.split()[0], pair.split()[1]): cue | PAST | _ACTS
        for cue, pairs in _PHRASAL_VERBS.items()
        for pair in pairs.split(",")
    },
}
_GRAMMAR = USER | ENDING | CHANGE | ADDITION | HEDGE | BREAK | ASIDE | COPULA | PREPOSITION | DETERMINER
_PROPER = lexicon.NAME | lexicon.PLACE | lexicon.MEDICINE


class Token(NamedTuple):
    text: str
    plain: str
    term: str
    zipf: float
    traits: int


@lru_cache(maxsize=20_000)
def token(word: Word) -> Token:
    """A word inside a sentence, where a capital makes a name even of "Not" or "Moving", as in a title."""
    text, plain, term, zipf = word.text, word.plain, word.term, word.zipf
    usual = opening(word)
    if not text.istitle() or usual.traits & USER or plain in _FILLERS:
        return usual
    kept = usual.traits & (PLACE | MEDICINE | PERSON | OCCUPATION | VALUE | DEFINITE | DETERMINER)
    return Token(text, plain, term, zipf, kept | (CONTENT | NAME if term else 0))


@lru_cache(maxsize=20_000)
def opening(word: Word) -> Token:
    """A word at the start of a sentence, where a capital means nothing."""
    text, plain, term, zipf, flags = word.text, word.plain, word.term, word.zipf, word.flags
    if (
        plain.startswith(("on-", "in-", "re-", "self-"))
        and word.parts
        and (known := lexicon.lookup(word.parts[-1]))
    ):
        term, zipf, flags = known  # "on-call" and "re-addressed" are no identifiers
    traits = PREPOSITION if text == "à" else _classes().get(plain, 0)
    if text.isupper() and len(text) > 1 and traits & (COPULA | PREPOSITION | USER | PRONOUN):  # EST, US, IT
        return Token(text, plain, term or plain, 4.0, CONTENT | NAME)
    if flags & lexicon.VERB:
        traits |= VERB | (SURE_VERB if flags & lexicon.MOSTLY_VERB else 0)
        # Where one form is both, as "rent" and "set" are, the present is the likelier in a stored fact.
        if flags & lexicon.INFLECTED and (plain != term or plain.endswith("ed")):
            traits |= INFLECTED | (PAST if flags & lexicon.PAST else 0)
    if traits & LIKING:
        return Token(text, plain, "like", 6.0, traits | CONTENT)
    if traits & PLACING:
        return Token(text, plain, _SAME_TERM.get(term, term), 6.5, traits | CONTENT)
    if plain[:1].isdecimal():
        return Token(text, plain, term, zipf, VALUE)
    if term and not traits & (_GRAMMAR | NEGATOR) and plain not in _FILLERS:
        traits |= CONTENT | (OCCUPATION if flags & lexicon.OCCUPATION else 0)
        traits |= (PLACE if flags & lexicon.PLACE else 0) | (MEDICINE if flags & lexicon.MEDICINE else 0)
        is_identifier = (text[1:] != text[1:].lower() and not traits & GENERIC) or not (
            flags or plain.isalpha()
        )
        if is_identifier or (flags & _PROPER and not traits & SURE_VERB) or (not flags and text.istitle()):
            traits |= NAME
        elif not flags and zipf < 3.5:
            traits |= FOREIGN
    return Token(text, plain, _SAME_TERM.get(term, term) if traits & GENERIC else term, zipf, traits)


def with_unspaced_runs_split(tokens: list[Token], found: list[Word]) -> list[Token]:
    """Take Chinese, Japanese, Korean and Thai a character at a time, since no space marks their words."""
    split = []
    for whole, word in zip(tokens, found, strict=True):
        if word.term or not is_unspaced(word.plain):
            split.append(whole)
            continue
        for piece in re.findall(_UNSPACED_PIECE, word.text):
            split.append(
                Token(piece, piece, piece, word.zipf, FOREIGN | _classes().get(fold(piece), CONTENT))
            )
    return split


@cache
def _classes() -> dict[str, int]:
    classes = [(traits, fold(text).split()) for traits, text in _INVARIANT.items()]
    for traits, text in _INFLECTING.items():
        classes.append((traits, [form for word in text.split() for form in _forms(word)]))
    classes += [
        (AUXILIARY, [*function_words.AUXILIARIES]),
        (AUXILIARY, [word for word in function_words.NEGATIONS if word.endswith("t") and word != "not"]),
        (NEGATOR, [*function_words.NEGATIONS]),
        (PREPOSITION, [*function_words.PREPOSITIONS]),
        (DETERMINER, [*function_words.DETERMINERS]),
        (JOINT, [first for first, _ in PHRASES]),
    ]
    table: dict[str, int] = {}
    for traits, members in classes:
        for member in members:
            table[member] = table.get(member, 0) | traits
    return table


def _forms(word: str) -> tuple[str, ...]:
    """Every regular inflection, among some that no text will hold."""
    roots = (word.removesuffix("e"), word + word[-1], word.removesuffix("y") + "i")
    return (word, word + "s", *(root + ending for root in roots for ending in ("es", "ed", "ing")))
