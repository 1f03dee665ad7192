"""Read lists and notes out of Markdown or plain text, and write text into Markdown as text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_PASSAGE = 700

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_BULLET = re.compile(r"\s*(?:[-*+•◦▪–]|\d{1,6}[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[-=*_|:\s]+")
_FENCE = re.compile(r"\s*(?:`{3,}[^`]*$|~~~)")
_QUOTE = re.compile(r"^ {0,3}>(?: |$)")
# The rest of the line if it fits; else up to a sentence's end, a word's end, or the limit.
_PIECE = (
    rf"\S.{{0,{MAX_PASSAGE - 1}}}$|\S.{{0,{MAX_PASSAGE - 2}}}[.!?。](?!\S)"
    rf"|\S.{{0,{MAX_PASSAGE - 1}}}(?!\S)|\S{{1,{MAX_PASSAGE}}}"
)


class Block(NamedTuple):
    line: int
    heading: str
    text: str


def memory_entries(text: str) -> list[Block]:
    """The entries of Hermes' MEMORY.md or USER.md."""
    entries, line = [], 1
    for entry in re.split(r"(?m)^[ \t]*§[ \t]*$", text):
        if entry.strip():
            entries.append(
                Block(line + entry[: entry.index(entry.strip()[0])].count("\n"), "", entry.strip())
            )
        line += entry.count("\n")
    return entries


def list_items(text: str) -> list[Block]:
    """One block for each bullet or line, with the lines that continue it."""
    items: list[tuple[int, str, list[str]]] = []
    last_line, last_indent, in_bullet = "", 0, False
    for number, heading, line, fenced in _lines(text):
        line = line if fenced else _QUOTE.sub("", line)
        bullet, indent = _BULLET.match(line), len(line) - len(line.lstrip())
        wrapped = len(last_line) >= 60 and last_line[-1] not in ".!?" and line.lstrip()[:1].islower()
        continues = fenced or (not bullet and last_line and in_bullet and (indent > last_indent or wrapped))
        if items and continues and line.strip() and items[-1][1] == heading:
            items[-1][2].append(line.strip())
        elif content := line[bullet.end() if bullet else 0 :].strip():
            items.append((number, heading, [content]))
            last_indent, in_bullet = indent, bool(bullet)
        last_line = line.strip()
    return [Block(line, heading.rpartition(" › ")[2], " ".join(parts)) for line, heading, parts in items]


def passages(text: str) -> list[Block]:
    """Paragraphs, the long ones in pieces."""
    found: list[Block] = []
    open_paragraph = False
    for number, heading, line, _ in _lines(text):
        for piece in re.findall(_PIECE, line):
            if open_paragraph and len(found[-1].text) + len(piece) < MAX_PASSAGE:
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {piece.strip()}")
            else:
                found.append(Block(number, heading, piece.strip()))
            open_paragraph = True
        # "Steps:" belongs with the list after it.
        open_paragraph = bool(line.strip()) or (
            open_paragraph and found[-1].text[-1] == ":" and found[-1].heading == heading
        )
    return found


def escaped(line: str) -> str:
    line = re.sub(r"[\\`*_\[\]<>&~|]|^[#+-]", r"\\\g<0>", line)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


def unescaped(line: str) -> str:
    return re.sub(r"\\([\\`*_\[\]<>&~|#+.)-])", r"\1", line)


def _lines(text: str) -> Iterator[tuple[int, str, str, bool]]:
    """Each line's number, headings and text, and whether it is fenced code. Markup alone is a blank line."""
    front_matter = re.match(r"---\n(?=\w+:)(?:.*\n){1,100}?---\n", text)
    skipped = front_matter[0].count("\n") if front_matter else 0
    lines = [*text.split("\n"), ""]
    headings: dict[int, str] = {}
    fenced = commented = False
    last_comment_end = text.count("\n", 0, max(0, text.rfind("-->")))
    for at in range(skipped, len(lines) - 1):
        line, following = lines[at], lines[at + 1].strip()
        marked = _HEADING.match(line)
        underlined = (
            len(following) > 2 and not following.strip("=-") and line.strip() and not _BULLET.match(line)
        )
        if not fenced and (commented or line.lstrip().startswith("<!--")):
            _, ended, line = line.partition("-->")
            commented = not ended and at < last_comment_end
        elif _FENCE.match(line):
            fenced, line = not fenced, ""
        elif not fenced and (marked or (underlined and (at == skipped or not lines[at - 1].strip()))):
            level, title = (
                (len(marked[1]), marked[2].rstrip("# \t")) if marked else (1 + (following[0] == "-"), line)
            )
            headings = {n: above for n, above in headings.items() if n < level} | {level: title.strip()[:80]}
            line = ""
        elif _RULE.fullmatch(line):
            line = ""
        yield at + 1, " › ".join(headings.values()), line, fenced
