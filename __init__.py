# Hermes loads a clone of this repository as a plugin, if this file mentions register_memory_provider.
from .holostore import register  # noqa: F401
