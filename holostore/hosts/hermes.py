"""The Hermes memory provider. This is the only module that imports Hermes."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

from ..config import MODES, Settings, read_settings, section, settings_in
from ..errors import BusyError, HolostoreError, InputError, StoreError
from ..profile import Profile
from ..storage.connection import PATIENCE, sqlite_problem
from ..store import Store
from ..text.display import for_prompt, shortened
from . import tools
from .conversation import BuiltInMemory, Conversation, Message, user_texts
from .scope import Admissions, Chat, own_chat

MAX_PROMPT_BLOCK = 600
RETRY_PAUSE = 2.0

logger = logging.getLogger("holostore")


class HolostoreProvider(MemoryProvider):  # type: ignore[misc]
    name = "holostore"

    def __init__(self) -> None:
        self._settings: Settings | None = None
        self._problems: list[str] = []
        self._open: Callable[[], Store] | None = None
        self._store: Store | None = None
        self._opening = threading.Lock()
        self._failure = (0.0, "holostore has not been started for this session.")
        self._chat: Chat | None = None
        self._built_in: BuiltInMemory | None = None
        self._is_primary = True
        self._conversation = Conversation()
        self._prompt_block: str | None = None

    def is_available(self) -> bool:
        return sqlite_problem() is None

    def initialize(self, session_id: str, **kwargs: Any) -> None:
        self.shutdown()
        self._prompt_block = None
        try:
            self._configure(kwargs)
        except Exception as error:  # without knowing whose chat this is, no store may be opened
            logger.exception("holostore could not start")
            self._failure = (0.0, f"holostore could not start: {error}. Run `hermes holostore doctor`.")
        with _never_raising("open its store"):
            self._mirror(self._opened())
        self.on_session_switch(session_id, reset=True)
        for problem in self._problems:
            logger.warning("%s", problem)
            with _never_raising("warn"):
                kwargs.get("warning_callback", len)(f"holostore: {problem}")

    def _configure(self, identity: dict[str, Any]) -> None:
        profile = Profile(identity.get("hermes_home") or _active_home())
        config = _read_config(profile)
        settings, self._problems = resolve_settings(profile, config)
        aliases = {"user_aliases": _whatsapp_aliases(identity)}
        self._chat = own_chat(profile, settings, identity | aliases, Admissions(profile, config, _variable))
        platform = str(identity.get("platform") or "cli")
        self._is_primary = identity.get("agent_context", "primary") == "primary" and platform not in (
            "cron",
            "subagent",
        )
        if self._chat:
            settings, self._problems = settings._replace(notes_dirs=(), also_search=()), []
        path = self._chat.path(profile) if self._chat else profile.store_path(settings)
        self._built_in = None if self._chat else BuiltInMemory(profile.home)
        self._settings = settings
        self._open = lambda: Store(
            path, settings, home=profile.home, source=f"hermes {platform}", background=True
        )

    def _opened(self, wait: float = PATIENCE) -> Store:
        """The store, which after a failure is tried again once a pause has passed."""
        if self._store is None and self._opening.acquire(timeout=wait):
            try:
                if self._store is None and self._open and time.monotonic() >= self._failure[0]:
                    self._store = self._open()
            except HolostoreError as error:
                self._failure = (
                    time.monotonic() + RETRY_PAUSE * (not isinstance(error, BusyError)),
                    str(error),
                )
            finally:
                self._opening.release()
        if self._store is None:
            raise StoreError(self._failure[1])
        return self._store

    def _mirror(self, store: Store, *patience: float) -> Store:
        if self._built_in and self._is_primary:
            with _never_raising("mirror the built-in memory"):
                self._built_in.mirror(store, *patience)
        return store

    def _mode(self) -> str:
        if self._settings is None:  # Hermes asks for the tools before it initialises the provider
            with _never_raising("read its settings"):
                return settings_in(_read_config(Profile(_active_home())))[0].memory_mode
        return (self._settings or Settings()).memory_mode

    def system_prompt_block(self) -> str:
        if self._prompt_block is None:
            notices = list(self._problems)
            try:
                store = self._opened()
                state = store.summary()
                notices += [*store.warnings, *(self._built_in.problems.values() if self._built_in else ())]
            except Exception as error:
                state = f"Memory is unavailable; tell the user why: {error}"
            self._prompt_block = _prompt_block(state, self._mode(), self._chat, notices)
        return self._prompt_block

    def prefetch(self, query: str, *, session_id: str = "", **kwargs: Any) -> str:
        with _never_raising("recall"):
            if self._mode() != "tools":
                return self._conversation.recall(self._mirror(self._opened(0.1)), query)
        return ""

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [] if self._mode() == "context" else tools.schemas()

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        try:
            return tools.call(lambda: self._mirror(self._opened()), tool_name, args)
        except Exception as error:
            logger.exception("holostore failed in %s", tool_name)
            return tools.as_json(
                {"error": shortened(f"holostore failed: {error!r}. Run `holostore doctor`.", 500)}
            )

    def sync_turn(
        self,
        user_content: str,
        assistant_content: str,
        *,
        session_id: str = "",
        messages: list[Message] | None = None,
        **kwargs: Any,
    ) -> None:
        """Hermes calls this on a worker thread, so the writes that reads put off happen here."""
        with _never_raising("finish the turn"):
            self._conversation.note_tools(messages or ())
            self._mirror(self._opened(), PATIENCE).flush()
        self._capture([{"role": "user", "content": user_content}])

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: Any = None, **kwargs: Any
    ) -> None:
        with _never_raising("open its store"):
            self._mirror(self._opened(), 1.0)

    def on_pre_compress(self, messages: list[Message], **kwargs: Any) -> str:
        self._capture(messages)
        return ""

    def on_session_end(self, messages: list[Message], **kwargs: Any) -> None:
        self._capture(messages)
        with _never_raising("finish the conversation"):
            self._mirror(self._opened(), 1.0).flush()

    def on_session_switch(self, new_session_id: str, *, rewound: bool = False, **kwargs: Any) -> None:
        """The conversation has lost what it was shown. Except after /undo, it has a new system prompt."""
        old, self._conversation = self._conversation, Conversation()
        compacted = kwargs.get("reason") == "compression"
        self._conversation.previous_turn = old.previous_turn if compacted else ""
        if not (rewound or compacted):
            self._prompt_block = None
        with _never_raising("read the built-in memory"):
            if rewound:
                self._conversation.in_prompt = old.in_prompt
            elif self._built_in and self._settings:
                self._conversation.in_prompt = frozenset(
                    self._built_in.entries_in(self._settings.prompt_files)
                )

    def _capture(self, messages: list[Message]) -> None:
        if self._settings and self._settings.auto_extract and self._is_primary:
            with _never_raising("capture statements"):
                self._opened().capture(user_texts(messages))

    def shutdown(self) -> None:
        store, self._store, self._open = self._store, None, None
        self._failure = (0.0, "holostore is not running for this session.")
        if store:
            with _never_raising("close its store"):
                store.close()

    def get_config_schema(self) -> list[dict[str, Any]]:
        now = Settings()
        with _never_raising("read its settings"):
            now = settings_in(_read_config(Profile(_active_home())))[0]
        # No db_path: a literal one is how a cloned profile comes to share its source's file.
        return [
            {
                "key": "memory_mode",
                "description": "hybrid (recall and tools), context (recall) or tools",
                "default": now.memory_mode,
                "choices": list(MODES),
            },
            {"key": "top_k", "description": "Most facts recalled for one message", "default": str(now.top_k)},
            {
                "key": "prefetch_budget",
                "description": "Most characters recalled for one message",
                "default": str(now.prefetch_budget),
            },
            {
                "key": "auto_extract",
                "description": "Capture lasting statements into an inbox for review",
                "default": str(now.auto_extract).lower(),
                "choices": ["false", "true"],
            },
        ]

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        from hermes_cli.config import save_config

        settings, problems = read_settings(values)
        if problems:
            raise InputError(" ".join(problems))
        profile = Profile(hermes_home)
        config = _read_config(profile)
        typed = {
            name: list(value) if isinstance(value := getattr(settings, name), tuple) else value
            for name in values
        }
        config["memory"] = {
            **section(config, "memory"),
            "holostore": {**section(config, "memory", "holostore"), **typed},
        }
        with _in_profile(profile):
            save_config(config)
        resolve_settings(profile, config)

    def backup_paths(self) -> list[str]:
        with _never_raising("find its store"):
            profile = Profile(_active_home())
            path = profile.store_path(profile.localised(settings_in(_read_config(profile))[0])[0])
            return [] if path.is_relative_to(profile.home) else [str(path)]
        return []


def resolve_settings(profile: Profile, config: dict[str, Any]) -> tuple[Settings, list[str]]:
    """Read the settings, and leave them in the profile for the command line."""
    settings, wrong = settings_in(config)
    settings, ignored = profile.localised(settings)
    with suppress(OSError):  # a read-only profile can still be recalled from
        profile.save(settings, wrong + ignored)
    return settings, wrong + ignored


def refresh_profile(home: str | None) -> Path:
    """For `hermes holostore`: bring a profile's saved settings up to date, and return its folder."""
    profile = Profile(home or _active_home())
    if profile.home.is_dir():
        resolve_settings(profile, _read_config(profile))
    return profile.home


def _prompt_block(state: str, mode: str, chat: Chat | None, notices: list[str]) -> str:
    lines = ["# Memory (holostore)", for_prompt(state)]
    if chat:
        lines.append(
            "This chat has a memory of its own, apart from the owner's. "
            f"To join them, the owner adds {shortened(for_prompt(chat.owners_entry), 90)} to the setting memory.holostore.owners."
        )
    lines += [f"Tell the user: {for_prompt(notice)}" for notice in notices[:2]]
    usage = {
        "hybrid": "Relevant notes come with each message; fact_store finds the rest and saves lasting facts.",
        "context": "Relevant notes come with each message.",
        "tools": "Look things up and save lasting facts with fact_store.",
    }[mode]
    block = "\n".join(lines)
    return (
        shortened(block, MAX_PROMPT_BLOCK)
        if len(block) + len(usage) >= MAX_PROMPT_BLOCK
        else f"{block}\n{usage}"
    )


@contextmanager
def _never_raising(doing: str) -> Iterator[None]:
    try:
        yield
    except HolostoreError as error:
        logger.warning("holostore could not %s: %s", doing, error)
    except Exception:
        logger.exception("holostore could not %s", doing)


def _active_home() -> Path:
    from hermes_constants import get_hermes_home

    return Path(get_hermes_home())


@contextmanager
def _in_profile(profile: Profile) -> Iterator[None]:
    from hermes_constants import reset_hermes_home_override, set_hermes_home_override

    previous = set_hermes_home_override(profile.home)
    try:
        yield
    finally:
        reset_hermes_home_override(previous)


def _read_config(profile: Profile) -> dict[str, Any]:
    from hermes_cli.config import read_raw_config

    with _in_profile(profile):
        return dict(read_raw_config())


def _variable(name: str) -> str:
    """An allow-list, as the gateway reads it: a gateway that serves several profiles has one set for each."""
    with suppress(Exception):
        from agent.secret_scope import get_secret

        if value := get_secret(name):
            return str(value).strip()
    return os.getenv(name, "").strip()


def _whatsapp_aliases(identity: dict[str, Any]) -> set[str]:
    """WhatsApp reports a user by an opaque id, while allow-lists give the phone number."""
    if identity.get("platform") == "whatsapp" and identity.get("user_id"):
        with suppress(ImportError):
            from gateway.whatsapp_identity import expand_whatsapp_aliases

            return set(expand_whatsapp_aliases(str(identity["user_id"])))
    return set()
