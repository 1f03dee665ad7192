"""From a message to the few facts that help with it."""
