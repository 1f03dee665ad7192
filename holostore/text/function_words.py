"""Words that carry grammar or courtesy, and no subject. All are folded as `words.fold` folds them."""

ARTICLES = frozenset("a an the".split())
POSSESSIVES = frozenset("my our your his her its their 's".split())
DETERMINERS = (
    ARTICLES | POSSESSIVES | set("this that these those each every any some no both another".split())
)
PREPOSITIONS = frozenset(
    """about above across after against along among around as at before behind below beside between by
    during for from in inside into near of off on onto out over per since than through to toward towards
    under until up upon via with within without""".split()
)
CONJUNCTIONS = frozenset(
    "and or but so because although though while whereas if unless when then nor".split()
)
AUXILIARIES = frozenset(
    """am is are was were be been being do does did doing done have has had having can could shall should
    will would may might must 'm 're 've 'll 'd""".split()
)
NEGATIONS = frozenset(
    """not no never cannot can't won't don't doesn't didn't isn't aren't wasn't weren't hasn't haven't
    hadn't shouldn't wouldn't couldn't mustn't cant wont dont doesnt didnt isnt arent""".split()
)
FIRST_PERSON = frozenset("i me my mine myself we us our ours ourselves im ive".split())
QUESTION_WORDS = frozenset(
    "what which who whom whose when where why how whats whos wheres hows whens".split()
)
PRONOUNS = frozenset(
    """you yours yourself he him himself she hers herself it itself they them theirs themselves there here
    something anything everything someone anyone everyone""".split()
)
_ADVERBS = frozenset(
    """again all already also always else even ever just many more most much now only other quite rather
    really same still such too very yet actually currently either""".split()
)
COURTESIES = frozenset(
    """please pls plz thanks thank thx cheers hi hello hey bye goodbye ok okay yes yeah yep nope sorry hmm
    oh ah um lol haha btw danke bitte hallo gracias hola merci bonjour salut grazie ciao obrigado obrigada
    bedankt dziekuje dzieki czesc спасибо пожалуиста привет дякую ласка""".split()
)
# These count only in text that is not English. Common English words, such as "die" and "son", are left out.
FIRST_PERSON_ELSEWHERE = frozenset(
    """ich wir mein meine meinen meinem meiner unser unsere mi mis tengo nuestro nuestra je j' nous mes
    notre mio mia miei meu minha ik mijn ons onze moj moja moje nasz я мы мои моя мое мою моего моеи меня
    мне наш наша наши міи""".split()
)
OTHER_LANGUAGES = FIRST_PERSON_ELSEWHERE.union(
    """der dem des ein eine einen einem einer und oder ist sind wird mit von zu zum zur auf fur bei nach aus
    wie wo wann wer welche welcher welchen welches warum nicht auch noch habe haben kann es sich el los las
    un una unos del al y que en esta estan con por para se lo como donde cuando cual quien cuanto cuanta
    tiene le la les une du de et est sont dans sur avec ou quand quel quelle quels qui combien pas ne ce
    cette au aux il elle l' d' n' c' m' t' qu' di che gli della nel nella sul sono quale quando quanto dell'
    all' nell' uma em onde qual nao het een zijn voor niet waar wanneer welke wat hoe och att pa som det og
    til ikke inte ett er ja sie jest na nie gdzie kiedy jak jaki jaka jakie czy ktory ktora ile в во на и с
    со у к о об по за из от до для а но не же ли бы это что как где когда кто какои какая какие какое
    сколько почему он она они есть был была все де що як коли якии яка хто скільки і з та це""".split()
)

FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | AUXILIARIES
    | NEGATIONS
    | FIRST_PERSON
    | QUESTION_WORDS
    | PRONOUNS
    | _ADVERBS
    | COURTESIES
    | OTHER_LANGUAGES
)

# Not function words, but no part of the name that they stand before.
TITLES = frozenset("dr mr mrs ms miss prof professor aunt auntie uncle frau herr".split())
