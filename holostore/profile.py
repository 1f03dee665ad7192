"""A Hermes profile: where its stores are, and the settings that the provider leaves in it."""

import json
import os
import re
from pathlib import Path
from zlib import crc32

from .config import Settings, read_settings
from .errors import InputError, StoreError
from .files import read_text, write_private

STORE_NAME = "memory_store.db"


class Profile:
    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = Path(home or os.environ.get("HERMES_HOME") or "~/.hermes").expanduser().resolve()
        self.folder = self.home / "holostore"
        self.chats = self.folder / "chats"
        self._saved = self.folder / "settings.json"

    def resolve(self, path: str) -> Path:
        expanded = re.sub(r"\$HERMES_HOME\b|\$\{HERMES_HOME\}", lambda _: str(self.home), path)
        return (self.home / os.path.expanduser(os.path.expandvars(expanded))).resolve()

    def store_path(self, settings: Settings) -> Path:
        return self.resolve(settings.db_path or STORE_NAME)

    def localised(self, settings: Settings) -> tuple[Settings, list[str]]:
        """Settings whose paths survive a rename or clone of the profile, and what had to be ignored."""
        problems = []
        path = self.store_path(settings)
        if owner := self._other_owner(path):
            problems.append(f"db_path is ignored: {path} belongs to the profile {owner}. Remove the setting.")
            # A profile that was renamed or copied whole has that file under its own roof.
            path = own if (own := self.home / path.name).exists() else self.home / STORE_NAME
        return settings._replace(
            db_path=self._relative(path),
            notes_dirs=tuple(self._relative(self.resolve(folder)) for folder in settings.notes_dirs),
        ), problems

    def save(self, settings: Settings, problems: list[str]) -> None:
        """Leave localised settings for the command line and MCP, which cannot read YAML."""
        path = self.store_path(settings)
        if not path.is_relative_to(self.home) and self._claimant(path) != self.home:
            write_private(_claim_file(path), str(self.home))
        saved = {
            "settings": settings._asdict(),
            "problems": problems,
            "seen": _digest(self._configured_paths()),
        }
        text = json.dumps(saved, indent=2)
        if not self._saved.exists() or self._saved.read_text(encoding="utf-8") != text:
            write_private(self._saved, text)

    def saved(self) -> tuple[Settings, list[str]]:
        """The settings as the provider last resolved them, and what it found wrong."""
        try:
            saved = json.loads(self._saved.read_bytes())
            settings, problems, seen = read_settings(saved["settings"])[0], saved["problems"], saved["seen"]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            settings, problems, seen = Settings(), [], None
        configured = self._configured_paths()
        if _digest(configured) != seen:
            paths = {self.localised(Settings(db_path=path))[0].db_path for path in configured}
            if paths - {STORE_NAME}:
                raise StoreError(
                    f"The config.yaml in {self.home} sets a db_path that holostore has not seen yet. "
                    "Run `hermes holostore doctor` once, or name the store with --db."
                )
            settings = settings._replace(db_path="")
        settings, ignored = self.localised(settings)
        return settings, [*problems, *ignored]

    def is_active(self) -> bool:
        return (
            re.search(r"""(?m)^[^#\n]*\bprovider["']?:\s*["']?holostore\b""", self._config_text()) is not None
        )

    def family(self) -> list["Profile"]:
        """The default profile and every named one."""
        named = sorted(path for path in (self._root() / "profiles").glob("[!.]*") if path.is_dir())
        return [Profile(home) for home in (self._root(), *named)]

    def _root(self) -> Path:
        return self.home.parent.parent if self.home.parent.name == "profiles" else self.home

    def _config_text(self) -> str:
        try:
            return read_text(self.home / "config.yaml")
        except InputError:
            return ""

    def other_store(self, name: str) -> tuple[str, Path]:
        """Label and file of an also_search entry: a profile's name, a profile's folder or a file."""
        root, path = self._root(), self.resolve(name)
        if re.fullmatch(r"[\w-]+", name) and not path.exists():
            path = root if name == "default" else root / "profiles" / name
        if not path.is_dir():
            return path.parent.name.lstrip(".") if path.name == STORE_NAME else path.stem, path
        other = Profile(path)
        return path.name.lstrip("."), other.store_path(other.saved()[0])

    def _configured_paths(self) -> list[str]:
        text = self._config_text()
        if "db_path" not in text:
            return []
        uncommented = re.sub(r"(?m)(?:^|[ \t])#.*", "", text)
        found = re.findall(r"""\bdb_path["']?:\s*(?:"([^"]*)"|'([^']*)'|([^\n,]*))""", uncommented)
        return [path for groups in found if (path := "".join(groups).strip()) not in ("", "null", "~")]

    def _other_owner(self, path: Path) -> Path | None:
        for folder in path.parents:
            if folder == self.home:
                return None
            gone = not folder.exists() and (
                folder.parent.name == "profiles" or (self.home / path.name).exists()
            )
            if (folder / "config.yaml").exists() or (gone and folder.parent == self.home.parent):
                return folder
        claimant = self._claimant(path)
        still_there = claimant and claimant != self.home and Profile(claimant)._names(path)
        return claimant if still_there else None

    def _names(self, path: Path) -> bool:
        return any(self.resolve(configured) == path for configured in self._configured_paths())

    @staticmethod
    def _claimant(path: Path) -> Path | None:
        claim = _claim_file(path)
        return Path(read_text(claim).strip()) if claim.exists() else None

    def _relative(self, path: Path) -> str:
        return str(path.relative_to(self.home) if path.is_relative_to(self.home) else path)


def _claim_file(store: Path) -> Path:
    """Names the profile that uses a store outside any profile, so that a clone of it keeps out."""
    return store.with_name(store.name + ".profile")


def _digest(paths: list[str]) -> int:
    return crc32("\n".join(paths).encode())
