"""holostore: offline memory for Hermes Agent, in one SQLite file."""

# Hermes takes this folder for a provider because this file mentions register_memory_provider.
from typing import Any

from .config import Settings
from .errors import (
    BusyError,
    DamagedError,
    DuplicateError,
    FactNotFoundError,
    HolostoreError,
    InputError,
    StoreError,
)
from .models import (
    Added,
    Candidate,
    Conflict,
    Fact,
    History,
    Hit,
    Imported,
    Page,
    Quote,
    Rated,
    Removed,
    Stats,
    Version,
)
from .store import Store

__all__ = [
    "Added", "BusyError", "Candidate", "Conflict", "DamagedError", "DuplicateError", "Fact",
    "FactNotFoundError", "History", "Hit", "HolostoreError", "Imported", "InputError", "Page", "Quote",
    "Rated", "Removed", "Settings", "Stats", "Store", "StoreError", "Version", "register",
]  # fmt: skip


def register(ctx: Any) -> None:
    """Hermes' entry point."""
    from .hosts.hermes import HolostoreProvider

    ctx.register_memory_provider(HolostoreProvider())
