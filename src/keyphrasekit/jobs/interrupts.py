"""Stop cleanly on Ctrl-C and on a request to terminate."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    """Within this block SIGTERM acts as Ctrl-C does, and within `held` both wait."""

    def __enter__(self) -> "Interrupts":
        self._holding = False
        self._pending = False
        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        self._before = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Put off an interrupt until the block has ended."""
        self._pending = False
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        if self._pending:
            raise KeyboardInterrupt

    def _handle(self, *details: object) -> None:
        self._pending = True
        if not self._holding:
            raise KeyboardInterrupt
