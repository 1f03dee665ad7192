# Hermes looks here for `hermes holostore`.
from .holostore.cli import holostore_command, register_cli  # noqa: F401
