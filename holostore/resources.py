"""Files that ship with the package."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def shipped(name: str) -> Path:
    """schema.sql or plugin.yaml: inside an installed package, or beside it in a clone."""
    inside = PACKAGE / name
    return inside if inside.exists() else PACKAGE.parent / name


def version() -> str:
    return shipped("plugin.yaml").read_text(encoding="utf-8").partition("version:")[2].split()[0]
