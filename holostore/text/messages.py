"""Find what a chat message asks, apart from what a gateway added and what the user pasted."""

import re
from typing import NamedTuple

HEAD, TAIL = 1500, 4500  # of a longer message, only this much is read
MAX_QUESTION = 320

_WRAPPERS = (
    r"(?is)<memory-context>(?:.*?</memory-context>)?|\A.*</memory-context>|\A.*\[New message\]"
    r"|\[System note:[^\]]{0,2000}\]?"
)
_REPLY = r'(?s)\s*\[Replying to(?: your previous message)?: "(.{0,520}?)"\]'
_SENDER = r"\s*\[[^\[\]\n]{1,64}\] "
RECALL_HEADING = "Notes from memory that may be relevant (id, date):"


class Message(NamedTuple):
    question: str
    pasted: str  # the rest of a long message
    quoted: str  # the message that it replies to


def own_words(message: str) -> tuple[str, str]:
    """What the user typed, and the text that it replies to."""
    if len(message) > HEAD + TAIL:
        message = f"{message[:HEAD]}\n{message[-TAIL:]}"
    quoted = ""
    if "[" in message or "<" in message:
        if reply := re.match(_REPLY, message):
            quoted, message = reply[1], message[reply.end() :]
        message = re.sub(_WRAPPERS, "\n", message)
        if sender := re.match(_SENDER, message):
            message = message[sender.end() :]
    if RECALL_HEADING in message:
        message = re.sub(re.escape(RECALL_HEADING) + r"(?:\n- \[.*)*", "", message)
    return message.strip(), quoted


def read_message(message: str) -> Message:
    text, quoted = own_words(message)
    if len(text) <= MAX_QUESTION and text.count("\n") < 2:
        return Message(text, "", quoted)
    lines = [line for line in text.splitlines() if line.strip("` \t")] or [""]
    # People ask after what they paste or, less often, before it.
    opens_with_question = "?" in lines[0][:MAX_QUESTION] or lines[0].endswith(":")
    if len(lines) > 1 and opens_with_question and "?" not in lines[-1]:
        return Message(lines[0][:MAX_QUESTION], "\n".join(lines[1:]), quoted)
    question = lines[-1]
    if len(question) > MAX_QUESTION:
        sentences = re.split(r"(?<=[.!。！]) +", question[-MAX_QUESTION:])
        question = sentences[-1] if len(sentences[-1]) > 24 else " ".join(sentences[-2:])
    return Message(question, text[: text.rfind(question[:24])], quoted)
