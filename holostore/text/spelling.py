"""How alike two spellings are: a slip of the fingers, or another ending in a language the lexicon lacks."""

MIN_LENGTH = 4


def likeness(typed: str, stored: str) -> float:
    """From 0, for another word, towards 1."""
    shared = _shared_start(typed, stored)
    rest, other_rest = typed[shared:], stored[shared:]
    shorter = min(len(typed), len(stored))
    if _one_slip(rest, other_rest):
        return 0.9 if shorter > MIN_LENGTH else 0.6
    if shorter >= 7 and any(_one_slip(*_differing(a, b)) for a, b in _after_one_slip(rest, other_rest)):
        return 0.7
    if shared >= MIN_LENGTH and shorter - shared <= (shared - 2) // 2 and len(rest + other_rest) <= shared:
        return 0.7
    return 0.5 if shared == shorter > MIN_LENGTH else 0.0


def _shared_start(a: str, b: str) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _differing(a: str, b: str) -> tuple[str, str]:
    shared = _shared_start(a, b)
    return a[shared:], b[shared:]


def _after_one_slip(a: str, b: str) -> list[tuple[str, str]]:
    """What is left to compare if the first letter was mistyped, added, dropped or swapped with the next."""
    swapped = [(a[2:], b[2:])] if a[:2] == b[1::-1] else []
    return [(a[1:], b[1:]), (a[1:], b), (a, b[1:]), *swapped]


def _one_slip(a: str, b: str) -> bool:
    return any(left == right for left, right in _after_one_slip(a, b))
