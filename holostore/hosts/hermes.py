"""The Hermes memory provider. This is the only module that imports Hermes."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

from ..config import MODES, Settings, read_settings, section, settings_in
from ..errors import BusyError, HolostoreError, InputError, StoreError
from ..profile import Profile
from ..storage.connection import PATIENCE, sqlite_problem
from ..store import Store
from ..text.display import shortened
from . import tools
from .conversation import BuiltInMemory, Conversation, Message, user_texts
from .opening import Opener
from .prompt import prompt_block
from .scope import Admissions, Chat, own_chat

# Seconds that a hook on the turn's own thread waits.
_RECALL_WAIT = 0.1
_HOOK_WAIT = 1.0
# Here the "user" is a program, so its words are not captured, and it mirrors nothing.
_UNATTENDED = frozenset("cron subagent curator homeassistant webhook msgraph_webhook".split())

logger = logging.getLogger("holostore")


class HolostoreProvider(MemoryProvider):  # type: ignore[misc]
    name = "holostore"

    def __init__(self) -> None:
        self._settings: Settings | None = None
        self._problems: list[str] = []
        self._opener: Opener | None = None
        self._why_stopped = "holostore has not been started for this session."
        self._home = ""
        self._chat: Chat | None = None
        self._built_in: BuiltInMemory | None = None
        self._is_primary = True
        self._conversation = Conversation()
        self._prompt_block: str | None = None
        self._captures: list[threading.Thread] = []

    def is_available(self) -> bool:
        return sqlite_problem() is None

    def initialize(self, session_id: str, **kwargs: Any) -> None:
        self.shutdown()
        try:
            self._configure(kwargs)
        except Exception as error:  # without knowing whose chat this is, no store may be opened
            logger.exception("holostore could not start")
            self._why_stopped = f"holostore could not start: {error} Run `hermes holostore doctor`."
        self.on_session_switch(session_id, reset=True)
        with _never_raising("open its store"):
            self._opened(_HOOK_WAIT)
        for problem in self._problems:
            logger.warning("%s", problem)
            if warn := kwargs.get("warning_callback"):
                with _never_raising("warn"):
                    warn(f"holostore: {problem}")

    def _configure(self, identity: dict[str, Any]) -> None:
        profile = Profile(identity.get("hermes_home") or _active_home())
        config = _read_config(profile)
        settings, problems = resolve_settings(profile, config)
        aliases = {"user_aliases": _whatsapp_aliases(identity)}
        chat = own_chat(profile, settings, identity | aliases, Admissions(profile, config, _variable))
        platform = str(identity.get("platform") or "cli")
        if chat:
            settings, problems = settings._replace(notes_dirs=(), also_search=()), []

        def open_store() -> Store:
            path = chat.path(profile) if chat else profile.present_store(settings)
            return Store(path, settings, home=profile.home, source=f"hermes {platform}", background=True)

        self._is_primary = identity.get("agent_context") in (None, "primary") and platform not in _UNATTENDED
        self._home, self._chat, self._settings, self._problems = str(profile.home), chat, settings, problems
        self._built_in = None if chat else BuiltInMemory(profile.home)
        self._opener = Opener(open_store, then=self._mirror)

    def _opened(self, wait: float = PATIENCE + 1) -> Store:
        """By default this outwaits a lock, so that the error can name it."""
        if opener := self._opener:
            return opener.store(wait)
        raise StoreError(self._why_stopped)

    def _mirror(self, store: Store, *patience: float) -> Store:
        if self._built_in and self._is_primary:
            with _never_raising("mirror the built-in memory"):
                self._built_in.mirror(store, *patience)
        return store

    def _mode(self) -> str:
        # Hermes asks for the tools before it initialises the provider.
        return (self._settings or _active_settings()).memory_mode

    def system_prompt_block(self, **kwargs: Any) -> str:
        if self._prompt_block is None:
            notices = list(self._problems)
            try:
                store = self._opened(_HOOK_WAIT)
                state = store.summary()
                notices += [*store.warnings, *(self._built_in.problems.values() if self._built_in else ())]
            except BusyError as error:
                state = f"Memory was busy as this chat began. {error}"
            except Exception as error:
                state = f"Memory is unavailable; tell the user why: {error}"
            if self._home:  # a long path would push the remedy out of the block
                state, *notices = (text.replace(self._home + os.sep, "") for text in (state, *notices))
            self._prompt_block = prompt_block(state, self._mode(), self._chat, notices)
        return self._prompt_block

    def on_turn_start(self, turn_number: int, message: str, **kwargs: Any) -> None:
        if self._prompt_block is None:
            # Hermes has put back a resumed session's old system prompt, which may lack today's entries.
            self._conversation.in_prompt = frozenset()

    def prefetch(self, query: str, *, session_id: str = "", **kwargs: Any) -> str:
        with _never_raising("recall"):
            if self._mode() != "tools":
                return self._conversation.recall(self._mirror(self._opened(_RECALL_WAIT)), query)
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
        with _never_raising("note the turn's tools"):
            self._conversation.note_tools(messages or ())
        with _never_raising("finish the turn"):
            self._mirror(self._opened(), _HOOK_WAIT).flush()
        self._capture([{"role": "user", "content": user_content}])

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: Any = None, **kwargs: Any
    ) -> None:
        with _never_raising("open its store"):
            self._mirror(self._opened(_HOOK_WAIT), _HOOK_WAIT)

    def on_pre_compress(self, messages: list[Message], **kwargs: Any) -> str:
        self._capture(messages)
        return ""

    def on_session_end(self, messages: list[Message], **kwargs: Any) -> None:
        self._capture(messages)
        with _never_raising("finish the conversation"):
            self._mirror(self._opened(_HOOK_WAIT), _HOOK_WAIT).flush()

    def on_session_switch(self, new_session_id: str, *, rewound: bool = False, **kwargs: Any) -> None:
        """The conversation has lost what it was shown, and may have a new system prompt."""
        old, self._conversation = self._conversation, Conversation()
        compacted = kwargs.get("reason") == "compression"
        self._conversation.previous_turn = old.previous_turn if compacted else ""
        if not (rewound or compacted):
            self._prompt_block = None
        if self._built_in and self._settings:
            with _never_raising("read the built-in memory"):
                entries = frozenset(self._built_in.entries_in(self._settings.prompt_files))
                # After /undo Hermes either keeps the old prompt or builds a new one.
                self._conversation.in_prompt = entries & old.in_prompt if rewound else entries

    def _capture(self, messages: list[Message]) -> None:
        """Behind a lock this goes on after the hook has returned."""

        def capture(texts: list[str]) -> None:
            with _never_raising("capture statements"):
                self._opened().capture(texts)

        if self._settings and self._settings.auto_extract and self._is_primary:
            with _never_raising("capture statements"):
                texts = [text for said in user_texts(messages) if (text := _without_skill(said))]
                thread = threading.Thread(target=partial(capture, texts), name="holostore-inbox", daemon=True)
                thread.start()
                self._captures = [*filter(threading.Thread.is_alive, self._captures), thread]
                thread.join(_HOOK_WAIT)

    def shutdown(self, **kwargs: Any) -> None:
        for thread in self._captures:
            thread.join(_HOOK_WAIT)
        opener, self._opener = self._opener, None
        self._why_stopped = "holostore is not running for this session."
        if opener:
            with _never_raising("close its store"):
                opener.close()

    def get_status_config(self, given: object) -> dict[str, Any]:
        """What `hermes memory status` prints: the settings in force, and what is wrong."""
        profile = Profile(_active_home())
        settings, problems = resolve_settings(profile, _read_config(profile))
        shown = {name: getattr(settings, name) for name in ("memory_mode", "top_k", "prefetch_budget")}
        shown["store"] = str(profile.store_path(settings))
        problems = [*filter(None, [sqlite_problem()]), *problems]
        return shown | ({"problems": " ".join(problems)} if problems else {})

    def get_config_schema(self) -> list[dict[str, Any]]:
        now = _active_settings()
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
                # The wizard does not find a saved boolean among these, and then offers the first.
                "choices": ["true", "false"] if now.auto_extract else ["false", "true"],
            },
        ]

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        from hermes_cli.config import save_config

        profile = Profile(hermes_home)
        config = _read_config(profile)
        typed, problems = dict(section(config, "memory", "holostore")), []
        asked = {field["key"] for field in self.get_config_schema()}
        for name, value in values.items():  # one wrong answer must not cost the others
            settings, wrong = read_settings({name: value})
            problems += wrong
            if wrong and name in asked:
                typed.pop(name, None)  # the wizard may have saved it already
            elif not wrong and isinstance(value, str) and value:
                typed[name] = list(read) if isinstance(read := getattr(settings, name), tuple) else read
            elif not wrong:
                typed[name] = value
        config["memory"] = {**section(config, "memory"), "holostore": typed}
        with _in_profile(profile):
            save_config(config)
        resolve_settings(profile, config)
        if problems:
            raise InputError(" ".join(problems))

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
        with _never_raising("read its settings"):
            resolve_settings(profile, _read_config(profile))
    return profile.home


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
        config = dict(read_raw_config())
    # Hermes reads a broken file as an empty one, and the defaults may name another store.
    if not config and profile.is_active():
        raise StoreError(f"{profile.home / 'config.yaml'} is not valid YAML. Correct it.")
    return config


def _active_settings() -> Settings:
    with _never_raising("read its settings"):
        return settings_in(_read_config(Profile(_active_home())))[0]
    return Settings()


def _without_skill(message: str) -> str | None:
    """Hermes puts the whole text of an invoked skill into the user's message."""
    from agent.skill_commands import extract_user_instruction_from_skill_message

    own: str | None = extract_user_instruction_from_skill_message(message)
    return own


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
