"""Every error that holostore raises on purpose. Each message names the cause and the way forward."""


class HolostoreError(Exception):
    pass


class InputError(HolostoreError):
    """An argument, a setting or a file to import is wrong. Nothing was changed."""


class FactNotFoundError(InputError):
    def __init__(self, fact_id: int) -> None:
        super().__init__(f"No current fact has id {fact_id}. Use search, list or history to find its id.")


class DuplicateError(InputError):
    def __init__(self, fact_id: int) -> None:
        super().__init__(f"Fact {fact_id} already says this. Keep that one, and retire the other.")
        self.fact_id = fact_id


class StoreError(HolostoreError):
    """The file cannot be used as asked. Nothing was changed."""


class BusyError(StoreError):
    """Another program holds a lock on the file."""


class DamagedError(StoreError):
    """The file, or the index in it, is damaged."""
