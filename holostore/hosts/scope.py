"""Decide whose memory a chat uses: the owner's file, or one of its own."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..config import Settings, section
from ..files import read_text, write_private
from ..profile import Profile

# Surfaces without chat users. Any other is taken for a chat, so a new platform starts out kept apart.
OWN_SURFACES = frozenset(
    "cli tui desktop webui acp api_server homeassistant cron local subagent curator".split()
)
_EVERYONE = "*"


class Chat(NamedTuple):
    platform: str
    kind: str  # user or group
    name: str

    @property
    def owners_entry(self) -> str:
        return f"{self.platform}:{self.name}"

    def path(self, profile: Profile) -> Path:
        stem = f"{self.platform}-{self.kind}-{self.name}"
        if not re.fullmatch(
            r"[a-z0-9_-]{1,80}", stem
        ):  # two names must not meet in one file, whatever its system
            readable = re.sub(r"[^a-z0-9_-]+", "_", stem.lower())[:60]
            stem = f"{readable}.{hashlib.sha256(stem.encode(errors='replace')).hexdigest()[:16]}"
        return profile.chats / f"{stem}.db"


class Admissions:
    """Who Hermes lets in, from its allow-lists and pairings."""

    def __init__(self, profile: Profile, config: Mapping[str, Any], variable: Callable[[str], str]) -> None:
        self._config, self._variable = config, variable
        dotenv = profile.home / ".env"
        lines = re.findall(
            r"(?m)^(?:export )?(\w+_ALLOW\w+) *=([^#\n]*)", read_text(dotenv) if dotenv.exists() else ""
        )
        self._dotenv = {name: value.strip(" \t'\"") for name, value in lines}
        folders = (profile.home / "pairing", profile.home / "platforms" / "pairing")
        self._pairings = [path for folder in folders for path in folder.glob("*-approved.json")]

    def platforms(self) -> set[str]:
        listed = {
            name.removesuffix("_ALLOWED_USERS").lower() for name in self._dotenv if name.endswith("_USERS")
        }
        paired = {path.name.removesuffix("-approved.json") for path in self._pairings}
        return {
            name for name in listed if name != "gateway" and not name.endswith(("_group", "_users"))
        } | paired

    def users(self, platform: str) -> set[str]:
        prefix = {"qqbot": "QQ"}.get(platform, platform.upper())
        found = [
            *self._setting(f"{prefix}_ALLOWED_USERS").split(","),
            *self._setting("GATEWAY_ALLOWED_USERS").split(","),
        ]
        listed = any(map(str.strip, found))
        flags = [
            self._setting(f"{prefix}_ALLOW_ALL_USERS"),
            "" if listed else self._setting("GATEWAY_ALLOW_ALL_USERS"),
        ]
        if self._setting(f"{prefix}_ALLOWED_ROLES") or any(
            flag.lower() in ("true", "1", "yes") for flag in flags
        ):
            return {_EVERYONE}
        for keys in (
            (platform,),
            ("platforms", platform, "extra"),
            ("gateway", "platforms", platform, "extra"),
        ):
            allowed = section(self._config, *keys).get("allow_from") or []
            found += map(str, allowed) if isinstance(allowed, list) else str(allowed).split(",")
        for path in self._pairings:
            if path.name == f"{platform}-approved.json":
                try:
                    found += json.loads(path.read_bytes())
                except (OSError, ValueError, TypeError):
                    return {_EVERYONE}
        return {_spelled(platform, user) for user in found if str(user).strip()}

    def _setting(self, name: str) -> str:
        return self._variable(name) or self._dotenv.get(name, "")


def own_chat(
    profile: Profile, settings: Settings, identity: Mapping[str, Any], admissions: Admissions
) -> Chat | None:
    """The chat whose own file serves this session, or None for the owner's."""
    if settings.scope == "profile":
        return None
    platform = str(identity.get("platform") or "cli").lower()
    user, other_id, chat_id = (str(identity.get(key) or "") for key in ("user_id", "user_id_alt", "chat_id"))
    names = {_spelled(platform, name) for name in (user, other_id, *identity.get("user_aliases", ())) if name}
    default_owner = not settings.owners and _is_default_owner(profile, platform, names, admissions)
    if platform in OWN_SURFACES:
        return None
    chat_type = identity.get("chat_type") or ("dm" if chat_id in ("", user) else "group")
    if chat_type in ("dm", "private", "direct", "webhook"):
        chat = Chat(platform, "user", user or chat_id or "unknown")
    else:
        chat, names, default_owner = Chat(platform, "group", chat_id or "unknown"), set(), False
    names |= {_spelled(platform, chat_id)} - {""}
    named = {
        _spelled(platform, re.sub(rf"(?i)^{re.escape(platform)}:", "", entry)) for entry in settings.owners
    }
    return None if default_owner or names & named else chat


def _is_default_owner(
    profile: Profile, platform: str, names: Collection[str], admissions: Admissions
) -> bool:
    """The only user admitted on a platform is its owner. That is written down, so it outlasts a second user."""
    record = profile.folder / "owners.json"
    saved = record.read_text(encoding="utf-8") if record.exists() else "{}"
    owners: dict[str, dict[str, Any]] = json.loads(saved)
    for each in (admissions.platforms() | {platform}) - OWN_SURFACES:
        admitted, owner = admissions.users(each), owners.get(each)
        if owner and not owner["seen"] and owner["user"] not in admitted and _EVERYONE not in admitted:
            del owners[each]  # a mistyped id, since corrected
        is_one_user = len(admitted) == 1 or (admitted and each == platform and admitted <= set(names))
        if each not in owners and is_one_user and _EVERYONE not in admitted:
            owners[each] = {"user": min(admitted), "seen": False}
    is_owner = platform in owners and owners[platform]["user"] in names
    if is_owner:
        owners[platform]["seen"] = True
    if owners != json.loads(saved):
        write_private(record, json.dumps(owners, indent=2))
    return is_owner


def _spelled(platform: str, user: object) -> str:
    """One spelling for an id as a gateway reports it and as an allow-list gives it."""
    text = str(user).strip().removeprefix("+")
    if platform.startswith("whatsapp") and not text.endswith("@g.us"):
        return re.split("[:@]", text)[0]
    return text.lower() if platform == "email" else text
