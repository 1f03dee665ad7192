"""Which facts cannot both be true now, and why. Pure: text in, verdicts out. See ``docs/conflicts.md``."""

from .claims import Claim, read_claim
from .compare import difference, restates

__all__ = ["Claim", "difference", "read_claim", "restates"]
