"""Keeps the answers to reads of one hot key in this process, until the server says that the key has changed.

    cache = LocalCache(redis.Redis(...))    # or a RedisCluster; one for the whole process
    value = cache.read("GET", KEY)          # or any other read of it, such as "HGET", KEY, field

It needs redis-py, and CLIENT TRACKING (Redis 6 or Valkey). While it cannot listen, every read goes to the server.
Callers share an answer, so they must not change it.
"""

import logging
import threading
import time
from concurrent.futures import Future
from typing import Any

import redis  # type: ignore

KEY = b"example"
MAX_AGE = 5.0  # seconds; it also bounds what no message announces, such as SWAPDB
MOST_ANSWERS = 10_000
HEARTBEAT = 0.5  # seconds; a silent connection is given up after two


class LocalCache:
    def __init__(self, client: Any, key: bytes = KEY, max_age: float = MAX_AGE) -> None:
        self._client, self._key, self._max_age = client, key, max_age
        self._lock = threading.Lock()
        self._answers: dict[tuple[Any, ...], tuple[Future[Any], float]] = {}
        self._closed = threading.Event()
        self.listening = False
        self._listener = threading.Thread(target=self._keep_listening, daemon=True)
        self._listener.start()

    def read(self, *command: Any) -> Any:
        # An answer takes its place before it is asked for. So threads share one call, and a write that overtakes
        # the call removes the answer, however late it comes.
        mine: Future[Any] = Future()
        with self._lock:
            answer, expiry = self._answers.get(command, (mine, 0.0))
            if time.monotonic() >= expiry:
                answer = mine
                if len(self._answers) >= MOST_ANSWERS:
                    self._answers.clear()
                if self.listening:
                    self._answers[command] = (mine, time.monotonic() + self._max_age)
        if answer is mine:
            try:
                mine.set_result(self._client.execute_command(*command))
            except BaseException as error:
                self.forget()
                mine.set_exception(error)
        return answer.result()

    def forget(self) -> None:
        """Call this after a write of your own, to be sure of reading it back."""
        with self._lock:
            self._answers.clear()

    def close(self) -> None:
        self._closed.set()
        self._listener.join()

    def _set_listening(self, listening: bool) -> None:
        with self._lock:
            self.listening = listening
            self._answers.clear()

    def _pool(self) -> Any:
        if isinstance(self._client, redis.RedisCluster):
            return self._client.get_redis_connection(self._client.get_node_from_key(self._key)).connection_pool
        return self._client.connection_pool

    def _keep_listening(self) -> None:
        pause = HEARTBEAT
        while not self._closed.is_set():
            try:
                self._listen(self._pool())
            except Exception as error:
                logging.getLogger(__name__).warning("Not caching %r: %s", self._key, error)
            pause = HEARTBEAT / 5 if self.listening else min(2 * pause, 30)
            self._set_listening(False)
            self._closed.wait(pause)

    def _listen(self, pool: Any) -> None:
        # A connection that came back by itself would no longer be tracked, so it must not retry.
        settings = {name: value for name, value in pool.connection_kwargs.items()
                    if not name.startswith(("retry", "maint", "health_check"))}
        settings.update(decode_responses=False, socket_timeout=2 * HEARTBEAT)
        if redis.VERSION >= (5,):
            settings["protocol"] = 2
        connection = pool.connection_class(**settings)

        def call(*command: Any) -> Any:
            connection.send_command(*command)
            return connection.read_response()

        try:
            call("CLIENT", "TRACKING", "ON", "REDIRECT", call("CLIENT", "ID"), "BCAST", "PREFIX", self._key)
            call("SUBSCRIBE", "__redis__:invalidate")
            self._set_listening(True)
            while not self._closed.is_set() and pool is self._pool():
                if not connection.can_read(timeout=HEARTBEAT):
                    connection.send_command("PING")
                kind, *_, keys = connection.read_response()
                if kind == b"message" and (keys is None or self._key in keys):  # None is a flush
                    self.forget()
        finally:
            connection.disconnect()
