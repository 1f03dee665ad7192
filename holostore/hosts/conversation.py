"""One conversation's view of a store: what it has been shown, and what its last turn was about."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..config import BUILT_IN_FILES
from ..errors import BusyError, InputError
from ..files import read_text
from ..models import Hit
from ..store import Store
from ..text.messages import own_words

_MIRROR_PATIENCE = 0.05
_CONTEXT = 400

Message = dict[str, Any]


class BuiltInMemory:
    """Hermes' MEMORY.md and USER.md. Its hook misses many changes, so the files themselves are watched."""

    def __init__(self, home: Path) -> None:
        self._paths = {name: str(home / "memories" / name) for name in BUILT_IN_FILES}
        self._stamps: dict[str, object] = {}
        self._unmirrored: set[str] = set()
        self.entries: dict[str, list[str]] = {}
        self.problems: dict[str, str] = {}

    def read(self) -> None:
        for name, path in self._paths.items():
            status = os.stat(path) if os.access(path, os.F_OK) else None
            stamp = status and (status.st_ino, status.st_mtime_ns, status.st_size)
            if self._stamps.get(name, ()) != stamp:
                self._stamps[name] = stamp
                self._load(name, Path(path) if status else None)

    def _load(self, name: str, path: Path | None) -> None:
        from ..text.markdown import memory_entries

        try:
            self.entries[name] = [entry.text for entry in memory_entries(read_text(path))] if path else []
        except InputError as error:  # an unreadable file is not an empty one
            self.problems[name] = str(error)
        else:
            self.problems.pop(name, None)
            self._unmirrored.add(name)

    def entries_in(self, names: Iterable[str]) -> list[str]:
        self.read()
        return [entry for name in names for entry in self.entries.get(name, ())]

    def mirror(self, store: Store, patience: float = _MIRROR_PATIENCE) -> None:
        self.read()
        for name in list(self._unmirrored):
            entries = self.entries[name]
            try:
                store.mirror(name, entries, patience)
            except BusyError:
                return  # the next call tries again
            if entries is self.entries[name]:
                self._unmirrored.discard(name)


class Conversation:
    def __init__(self, in_prompt: Iterable[str] = ()) -> None:
        self.in_prompt = frozenset(in_prompt)
        self.previous_turn = ""
        self._shown: set[tuple[object, ...]] = set()
        self._last: tuple[int, set[tuple[object, ...]], str] = (0, set(), "")

    def recall(self, store: Store, message: str) -> str:
        fingerprint = hash((len(message), message[-2000:]))
        if fingerprint == self._last[0]:  # a retry, which drops the last turn and its recall
            self._shown -= self._last[1]
            self.previous_turn = self._last[2]
        block, hits = store.recall(message, previous_turn=self.previous_turn, known=self._knows)
        self._last = (fingerprint, {_as_shown(hit) for hit in hits}, self.previous_turn)
        self._shown |= self._last[1]
        said = own_words(message)[0][-_CONTEXT:]
        # "and its port?" names nothing, so a second follow-up still needs the turn before it.
        self.previous_turn = (
            f"{self.previous_turn[:_CONTEXT]} {said}" if said.lower().startswith("and ") else said
        )
        return block

    def note_tools(self, messages: Sequence[Message]) -> None:
        """Add the tools and hosts that the last turn touched to its context."""
        touched = []
        for message in reversed(messages):
            if message.get("role") == "user":
                break
            for tool_call in message.get("tool_calls") or ():
                function = tool_call.get("function") or {}
                if not str(function.get("name")).startswith(("fact_", "memory")):
                    values = re.sub(r'"\w+":|\\[nt]', " ", str(function.get("arguments"))[:_CONTEXT])
                    touched.append(f"{str(function.get('name')).replace('_', ' ')} {values}")
        self.previous_turn = " ".join([self.previous_turn, *touched])[: 4 * _CONTEXT]

    def _knows(self, hit: Hit) -> bool:
        # What the system prompt holds needs no repeating, unless to say that it may be outdated.
        prompted = hit.fact.content in self.in_prompt and not (hit.outdated_by or hit.earlier)
        return prompted or _as_shown(hit) in self._shown


def _as_shown(hit: Hit) -> tuple[object, ...]:
    return hit.label, hit.fact.content, bool(hit.outdated_by), bool(hit.earlier)


def user_texts(messages: Iterable[Message]) -> list[str]:
    texts = []
    for message in messages:
        content = message.get("content")
        if message.get("role") == "user":
            parts = content if isinstance(content, list) else [{"text": content}]
            texts += [
                part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)
            ]
    return texts
