"""Open a store on a thread of its own, so that no turn waits for a lock or an adoption."""

import threading
import time
from collections.abc import Callable

from ..errors import BusyError, HolostoreError, StoreError
from ..store import Store

RETRY_PAUSE = 2.0
_CLOSING_WAIT = 5.0
_WAITING = (
    "The store is still opening: it is being adopted, or a program such as a sqlite3 shell has it locked. "
    "Try again shortly."
)


class Opener:
    """After a failure the store is tried again, once a pause has passed. `then` runs when it has opened."""

    def __init__(self, open_store: Callable[[], Store], then: Callable[[Store], object]) -> None:
        self._open, self._then = open_store, then
        self._store: Store | None = None
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._failure: StoreError = BusyError(_WAITING)
        self._retry_at = 0.0
        self._closed = False

    def store(self, wait: float) -> Store:
        return self._store or self._awaited(wait)

    def close(self) -> None:
        if self._thread:
            self._thread.join(_CLOSING_WAIT)
        with self._lock:
            store, self._store, self._closed = self._store, None, True
        if store:
            store.close()

    def _awaited(self, wait: float) -> Store:
        with self._lock:
            if self._closed:
                raise StoreError("holostore is not running for this session.")
            is_due = self._store is None and time.monotonic() >= self._retry_at
            if self._thread is None or (is_due and not self._thread.is_alive()):
                self._thread = threading.Thread(target=self._attempt, name="holostore-open", daemon=True)
                self._thread.start()
            thread = self._thread
        thread.join(wait)
        if store := self._store:
            return store
        raise type(self._failure)(*self._failure.args)

    def _attempt(self) -> None:
        try:
            store = self._open()
        except BusyError as error:
            self._failure = error
            return
        except Exception as error:
            known = isinstance(error, HolostoreError)
            unknown = f"holostore could not start: {error!r}. Run `hermes holostore doctor`."
            self._failure = StoreError(str(error) if known else unknown)
            self._retry_at = time.monotonic() + RETRY_PAUSE
            return
        with self._lock:
            self._store = None if self._closed else store
        if self._store:
            self._then(store)
        else:
            store.close()
