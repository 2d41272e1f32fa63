"""Keycleave's runtime for copies of a hot key, for Python 3.10 and later. The same for every job.

The key stays the truth. A copy is read only while the stamp beside it lives, which is for stale_ms from before the key
was read. So no read is older than that, even if a writer dies half way or knows nothing of the copies.
"""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Command = tuple[Any, ...]

# How to read all of a key, and how to write that again.
_TYPES: dict[bytes, tuple[Command, str]] = {
    b"string": (("GET",), "SET"),
    b"hash": (("HGETALL",), "HSET"),
    b"list": (("LRANGE", "0", "-1"), "RPUSH"),
    b"set": (("SMEMBERS",), "SADD"),
    b"zset": (("ZRANGE", "0", "-1", "WITHSCORES"), "ZADD"),
}

# A key that has outgrown these is not read whole, and answers for itself.
_MOST_BYTES, _MOST_ELEMENTS = 1 << 20, 5000
_LENGTHS = {"SET": "STRLEN", "HSET": "HLEN", "RPUSH": "LLEN", "SADD": "SCARD", "ZADD": "ZCARD"}


class Client(Protocol):
    """Replies are None, int, bytes or lists of them, as in RESP2. Raise on an error reply, and never send twice."""

    def pipeline(self, commands: Sequence[Command]) -> list[Any]:
        """Each command has one key, its second word. The keys may be in different slots."""

    def transaction(self, commands: Sequence[Command]) -> list[Any]:
        """Runs them in MULTI and EXEC, on the node that holds the first command's key."""


class Plan(NamedTuple):
    key: bytes
    marker: bytes
    job: bytes
    stale_ms: int
    copies: Sequence[bytes]


class Copies:
    """One hot key. Threads may share it."""

    def __init__(self, plan: Plan, client: Client) -> None:
        self._plan, self._client = plan, client
        self._marker = (False, float("-inf"))  # whether the copies are in use, and when that was asked

    def read(self, command: str, *arguments: Any) -> Any:
        """Runs a command that only reads on any one copy, or else on the key. Do not use it to scan."""
        if self._in_use():
            copy = random.choice(self._plan.copies)
            with contextlib.suppress(Exception):  # the key can still answer
                found, reply = self._client.pipeline([("EXISTS", copy + b":fresh", copy), (command, copy, *arguments)])
                if found == 2:
                    return reply
                lock = ("SET", copy + b":lock", "1", "NX", "PX", str(self._plan.stale_ms // 2))
                if self._client.pipeline([lock])[0] is not None:
                    self._refresh([copy])
        return self._client.pipeline([(command, self._plan.key, *arguments)])[0]

    def write(self, command: str, *arguments: Any) -> Any:
        """Runs a command on the key, and then refreshes every copy."""
        reply = self._client.pipeline([(command, self._plan.key, *arguments)])[0]
        with contextlib.suppress(Exception):  # the write is made, and a copy that missed it stops being read
            if self._in_use():
                self._refresh(self._plan.copies)
        return reply

    def _ms_left(self, start: float) -> int:
        return self._plan.stale_ms - 1 - int((time.monotonic() - start) * 1000)

    def _in_use(self) -> bool:
        in_use, asked = self._marker
        start = time.monotonic()
        if (start - asked) * 2000 > self._plan.stale_ms:
            in_use = self._client.pipeline([("HGET", self._plan.marker, "copies")])[0] == self._plan.job
            self._marker = (in_use, start)
        return in_use

    def _refresh(self, copies: Sequence[bytes]) -> None:
        key, start, asked = self._plan.key, time.monotonic(), self._marker[1]
        kind = self._client.pipeline([("TYPE", key)])[0]
        (read, *arguments), add = _TYPES.get(kind, _TYPES[b"string"])
        ttl, value = -1, None
        if self._client.pipeline([(_LENGTHS[add], key)])[0] <= (_MOST_BYTES if add == "SET" else _MOST_ELEMENTS):
            ttl, value = self._client.transaction([("PTTL", key), (read, key, *arguments)])
        words = value if isinstance(value, list) else [] if value is None else [value]
        if add == "ZADD":
            words.reverse()  # which puts each score before its member
        for copy in copies:
            if self._ms_left(asked) <= 0:  # the job may be removing the copies
                return
            commands: list[Command] = [("DEL", copy, copy + b":fresh")]
            if words:
                commands += [(add, copy, *words), ("SET", copy + b":fresh", "1", "PX", str(max(self._ms_left(start), 1)))]
                commands += [("PEXPIRE", copy, str(ttl))] if ttl >= 0 else []
            self._client.transaction(commands)
