"""Scripts that the English lexicon does not cover: those written without spaces, and Cyrillic."""

import re
from itertools import pairwise

# Kept as strings: compiling wide ranges is slow, so only text that needs them pays.
_UNSPACED_RUN = "[\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uff66-\uff9f]+"
_HAN = "[\u3005\u3400-\u9fff]"
_GRAMMAR = (
    "什么时候|为什么|怎么样|什么|什麼|怎么|怎麼|哪里|哪裡|哪儿|哪个|多少|我们|我們|谢谢|謝謝|你好|[的了吗嗎呢吧是在我你他她和很请何私]"
    "|[\u3041-\u309f]+"
    "|ที่ไหน|เมื่อไหร่|เท่าไหร่|อะไร|ขอบคุณ|สวัสดี|ครับ|ค่ะ|ของ|อยู่|ฉัน|ไหม"
    "|^(?:어디|언제|무엇|뭐|누구|얼마|어떻게|있|없|고마|감사|안녕).*"
    "|(?<=.)(?:에서는|에서|에는|으로|에게|부터|까지|입니다|이다|한다|이야|[은는이가을를에의도로와과만야])$"
)
_THAI_LETTER = ".[\u0e31\u0e33-\u0e3a\u0e47-\u0e4e]*"
_CYRILLIC_ENDING = (
    "(?<=...)(?:[аеиоуыяюі]?(?:ться|тся|ть|ти)|[аеиоуяю](?:ет|ют|ем|ешь|ла|ли|ло)|[еиуюя]т|[иая]?ми|ого|его|ому|ему"
    "|ыми|ими|[оеі]в|[аяыи]х|[аеиоыя]м|[аеиоуыяюіїєь]{1,2})$"
)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(_UNSPACED_RUN, word) is not None


def set_apart(text: str) -> str:
    """Put spaces around each run of Chinese, Japanese, Korean or Thai, so that it becomes one word."""
    return re.sub(_UNSPACED_RUN, r" \g<0> ", text)


def pieces(run: str) -> tuple[str, ...]:
    """Searchable pieces of such a run: pairs of letters, and single Chinese characters, less the grammar."""
    found: list[str] = []
    for stretch in re.split(_GRAMMAR, run):
        letters = re.findall(_THAI_LETTER, stretch)
        pairs = [first + second for first, second in pairwise(letters)]
        found += [*pairs, *re.findall(_HAN, stretch)] if pairs else letters
    # A word in hiragana alone is still a word.
    return tuple(dict.fromkeys(found)) or ((run,) if "\u3041" <= run[0] <= "\u309f" and len(run) > 1 else ())


def without_ending(word: str) -> str:
    """A Russian or Ukrainian word less its case or verb ending."""
    return re.sub(_CYRILLIC_ENDING, "", word, count=1)
