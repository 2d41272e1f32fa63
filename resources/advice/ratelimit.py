"""Caps the calls that this process makes to a hot key, and answers the rest without the server.

    reader = LimitedReader(redis.Redis(...))    # one for the whole process
    value = reader.read("GET", key, default=None)

    limit = RateLimit()
    limit.call(lambda: client.incr(key), fallback=queue_for_later)

The count is kept here, because a counter in Redis would be one more hot key. It needs redis-py.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import redis  # type: ignore

# For each process: divide it by the number of processes on a host.
PER_SECOND = 100
MOST_ANSWERS = 10_000

T = TypeVar("T")


class RateLimit:
    """A token bucket, which allows a burst of a tenth of a second's calls."""

    def __init__(self, per_second: float = PER_SECOND) -> None:
        self._per_second = per_second
        self._burst = self._tokens = max(1.0, per_second / 10)
        self._filled = time.monotonic()
        self._lock = threading.Lock()

    def allows(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._tokens = min(self._burst, self._tokens + (now - self._filled) * self._per_second)
            self._filled = now
            if self._tokens < 1:
                return False
            self._tokens -= 1
            return True

    def call(self, action: Callable[[], T], fallback: Callable[[], T]) -> T:
        """Errors are passed on: a write that failed may still have happened."""
        return action() if self.allows() else fallback()


class LimitedReader:
    """Falls back on the last answer to the same read, or else the default, also while the server is unreachable."""

    def __init__(self, client: Any, per_second: float = PER_SECOND) -> None:
        self._client = client
        self._limit = RateLimit(per_second)
        self._answers: dict[tuple[Any, ...], Any] = {}

    def read(self, *command: Any, default: Any) -> Any:
        def ask() -> Any:
            answer = self._client.execute_command(*command)
            if len(self._answers) >= MOST_ANSWERS:
                self._answers.clear()
            self._answers[command] = answer
            return answer

        def recall() -> Any:
            return self._answers.get(command, default)

        try:
            return self._limit.call(ask, recall)
        except redis.AuthenticationError:
            raise
        except (redis.ConnectionError, redis.TimeoutError):
            return recall()
