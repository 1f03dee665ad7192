"""What may not become a new fact."""

import json
import re

MAX_FACT = 4000

# Only forms that cannot be anything else. A password in a sentence is the user's own choice.
_CREDENTIAL = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|AGE-SECRET-KEY-1[0-9A-Z]{20}|PuTTY-User-Key-File"
    r"|(?<![\w-])(?:"
    r"(?:sk|rk)[-_](?:[\w-]{0,40}(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{20}|(?:live|test)_[A-Za-z0-9]{20}"
    r"|(?:proj|ant|svcacct)-(?=[\w-]{0,80}[A-Z])[\w-]{30})"
    r"|gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20}"
    r"|xox[abeprs]-[\w-]{20}|(?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35}"
    r"|(?:hf|npm|gsk|dop_v1|xai)[_-][A-Za-z0-9]{30}|pypi-AgE[\w-]{30}|tskey-[a-z]{3,8}-[\w-]{20}"
    r"|hvs\.[\w-]{24}|SG\.[\w-]{20,30}\.[\w-]{30}|\d{8,10}:AA[\w-]{30}"
    r"|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,2000}\.[\w-]{8})"
    r"|(?i:\bbearer |(?:api[ _-]?key|token|secret(?:[ _]access)?[ _]?key|private ?key)(?: is |\"? ?[=:] ?))"
    # Not the name of a file or variable, nor the public address of a coin.
    r"[\"']?(?!0x[0-9A-Fa-f]{40}\b)(?=[A-Za-z+]{0,60}\d)(?=[\d+]{0,60}[A-Za-z])[A-Za-z0-9][A-Za-z0-9+/]{31}"
)
_KEEP_IT_ELSEWHERE = (
    "This holds a private key or an API token, which memory would show to the model in later chats. "
    "Store where it is kept instead, such as the name of its entry in a password manager."
)
_CALL_KEYS = set(
    "action args arguments function function_call input parameters tool_call_id tool_calls tool_input".split()
)


def holds_credential(text: str) -> bool:
    return re.search(_CREDENTIAL, text) is not None


def without_private_keys(text: str) -> str:
    """A key's body is not recognisable once the text has been split, so it goes first."""
    return re.sub(r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [^\n]*|\Z)", "", text)


def refusal(text: str) -> str | None:
    """Why this text cannot be a new fact, and what to send instead."""
    if not text.strip():
        return "A fact cannot be empty. Send one plain statement."
    if len(text) > MAX_FACT:
        return (
            f"A fact has at most {MAX_FACT:,} characters, and this has {len(text):,}. "
            "Split it into statements."
        )
    if holds_credential(text):
        return _KEEP_IT_ELSEWHERE
    if _is_tool_call(text):
        return "This is a raw tool call, not a fact. Send what is worth remembering as a plain statement."
    return None


def label_refusal(*labels: str | None) -> str | None:
    """Why these cannot be a fact's tags and category."""
    long_enough = (label for label in labels if label and len(label) >= 20)
    return _KEEP_IT_ELSEWHERE if any(map(holds_credential, long_enough)) else None


def _is_tool_call(text: str) -> bool:
    bare = text.strip().strip("`").removeprefix("json").strip()
    if bare.startswith("<tool_call>"):
        return bare.removeprefix("<tool_call>").lstrip().startswith(("{", "[", "<"))
    if not bare.startswith(("{", "[")):
        return False
    try:
        value, end = json.JSONDecoder().raw_decode(bare)
    except (ValueError, RecursionError):
        return False
    if bare[end:].lstrip(", \n")[:1] not in ("", "{"):  # a sentence that starts by quoting JSON
        return False
    calls = value if isinstance(value, list) else [value]
    return any(isinstance(call, dict) and _CALL_KEYS & call.keys() for call in calls)
