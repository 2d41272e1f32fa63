"""Keycleave's runtime for Python 3.10 and later: one logical key, whatever its layout. The same for every plan."""

from __future__ import annotations

import bisect
import contextlib
import json
import math
import random
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Protocol

Data = bytes | str  # text is sent as UTF-8
Command = tuple[Any, ...]

_MANIFEST = b"__manifest"
_NO_EXPIRY, _NO_KEY = -1, -2  # as PTTL has them
_LAST_MS = 253402300799999  # of the year 9999
_BUCKET_SAMPLE = 32  # a key that was worth splitting leaves hardly any bucket empty
_SCAN_COUNT = 500


class Client(Protocol):
    """Replies are None, int, bytes or lists of them, as in RESP2. Raise on an error reply, and never send twice."""

    def pipeline(self, commands: Sequence[Command]) -> list[Any]:
        """Each command has one key, its second word. The keys may be in different slots."""

    def transaction(self, commands: Sequence[Command]) -> list[Any]:
        """Runs them in MULTI and EXEC, on the node that holds the first command's key."""


class OutcomeUnknown(Exception):
    """The deadline passed. A write may or may not have been made."""


class MarkerLost(Exception):
    """The marker is gone, and the keys do not show which side to use."""


class PartMissing(Exception):
    """A piece of a string is gone."""


class Group(NamedTuple):
    name: bytes
    patterns: Sequence[bytes]  # none for the group that takes the rest
    ttl_ms: int  # 0 if it expires with the key


@dataclass(frozen=True)
class Plan:
    type: str
    strategy: str
    source: bytes
    template: bytes
    lock: bytes
    deadline_ms: int
    marker: bytes = b""  # empty in the final form
    is_family: bool = False
    dual_writes: bool = False
    buckets: int = 0
    java_hash: bool = False
    groups: Sequence[Group] = ()
    bounds: Sequence[float] = ()
    monthly: bool = False
    ms_per_unit: int = 1
    utc_offset_ms: int = 0
    time_after: bytes = b""
    page_size: int = 0
    pushes_left: bool = False
    chunk_bytes: int = 0

    @cached_property
    def fixed_labels(self) -> list[bytes]:
        """Empty where a manifest lists the labels."""
        if self.strategy == "json-hash":
            return [b"fields"]
        count = len(self.bounds) + 1 if self.strategy == "score-ranges" else self.buckets
        return [group.name for group in self.groups] + [b"%d" % number for number in range(count)]

    def own_ttl_ms(self, label: bytes) -> int:
        return next((group.ttl_ms for group in self.groups if group.name == label), 0)

    def label_for(self, element: bytes, score: float = 0) -> bytes:
        if self.strategy == "buckets":
            return b"%d" % ((_java_hash(element) if self.java_hash else zlib.crc32(element)) % self.buckets)
        if self.strategy == "groups":
            matching = (group for group in self.groups if any(_matches(each, element) for each in group.patterns))
            return (next(matching, None) or next(group for group in self.groups if not group.patterns)).name
        if self.strategy == "score-ranges":
            return b"%d" % bisect.bisect_right(self.bounds, score)
        return self._period_in(element) if self.type == "list" else self._period_of(score)

    def _period_of(self, moment: float) -> bytes:
        ms = int(min(max(float(moment) * self.ms_per_unit + self.utc_offset_ms, 0), _LAST_MS))
        return self._cut((date(1970, 1, 1) + timedelta(days=ms // 86_400_000)).isoformat().encode())

    def _period_in(self, item: bytes) -> bytes:
        start = item.find(self.time_after)
        found = start >= 0 and re.match(rb'[ ":=]*(?:(\d{4}-\d\d-\d\d)|(\d{1,15})(?!\d))',
                                        item[start + len(self.time_after):])
        if not found:
            return b"undated"
        return self._cut(found[1]) if found[1] else self._period_of(float(found[2]))

    def _cut(self, day: bytes) -> bytes:
        return day[:7] if self.monthly else day


@dataclass
class _Reading:
    asked_at: float
    state: str  # empty if there is no marker
    inferred: dict[bytes, str] = field(default_factory=dict)  # without one, by id


class Facade:
    """Make one for each plan and share it between threads. A family's keys take an id."""

    def __init__(self, plan: Plan, client: Client) -> None:
        self.plan = plan
        self.client = client
        self._reading = _Reading(-math.inf, "")
        self._last_state = "none"

    def hash(self, id: Data = b"") -> Hash:
        return Hash(self, "hash", id)

    def set(self, id: Data = b"") -> Set:
        return Set(self, "set", id)

    def sorted_set(self, id: Data = b"") -> SortedSet:
        return SortedSet(self, "zset", id)

    def list(self, id: Data = b"") -> List:
        return List(self, "list", id)

    def string(self, id: Data = b"") -> String:
        return String(self, "string", id)

    def _begin(self, id: bytes) -> _Operation:
        if not self.plan.marker:
            return _Operation(self, id, time.monotonic(), "done")
        reading = self._reading
        if time.monotonic() - reading.asked_at > self.plan.deadline_ms / 4000:
            reading = self._read_marker()
        op = _Operation(self, id, reading.asked_at, reading.state or reading.inferred.get(id, ""))
        if op.state:
            return op
        has_source, has_parts = op.find_sides()
        # A job may have begun since the marker was read.
        if has_parts and (again := self._read_marker()).state:
            return _Operation(self, id, again.asked_at, again.state)
        op.state = reading.inferred[id] = self._infer(has_source, has_parts)
        return op

    def _read_marker(self) -> _Reading:
        asked_at = time.monotonic()
        job, word = self.client.pipeline([("HMGET", self.plan.marker, "job", "state")])[0]
        state = word.decode("latin-1") if word else "none" if job else ""
        if state not in ("", "none", "done", *(("dual", "split", "parts") if self.plan.dual_writes else ())):
            raise ValueError("The marker belongs to another plan. Generate this code again.")
        self._last_state = state or self._last_state
        self._reading = reading = _Reading(asked_at, state)
        return reading

    def _infer(self, has_source: bool, has_parts: bool) -> str:
        # A rollback removes the parts before the marker, and a retired source does not exist.
        if has_source != has_parts:
            self._last_state = state = "done" if has_parts else "none"
            return state
        if has_parts or self._last_state == "done":
            raise MarkerLost("The split's marker is gone, and the keys do not show which side to use. "
                             "Restore it with Keycleave or, after a rollback, make a new facade.")
        return "none"


class _Operation:
    """All that is sent on the strength of one reading of the marker."""

    def __init__(self, facade: Facade, id: bytes, asked_at: float, state: str) -> None:
        self.plan = facade.plan
        self.state = state
        self.source = self.plan.source.replace(b"*", id) if self.plan.is_family else self.plan.source
        self.locked_at_ms = 0  # by the server's clock
        self._client = facade.client
        self._id = id
        self._deadline = asked_at + self.plan.deadline_ms / 1000
        self._is_unanswered = False
        self._kept_expiry: int | None = None

    @property
    def reads_source(self) -> bool:
        return self.state in ("none", "dual")

    def send(self, commands: Sequence[Command], atomic: bool = False) -> list[Any]:
        if not commands:
            return []
        if time.monotonic() > self._deadline:
            raise OutcomeUnknown("Outcome unknown: the operation passed its deadline.")
        self._is_unanswered = True
        replies = (self._client.transaction if atomic else self._client.pipeline)(commands)
        self._is_unanswered = False
        return replies

    def one(self, *command: Any) -> Any:
        return self.send([command])[0]

    def each(self, name: str, keys: Iterable[bytes], *args: Any) -> list[Any]:
        return self.send([(name, key, *args) for key in keys])

    def part(self, label: bytes) -> bytes:
        words = {b"<key>": self.source, b"<part>": label, b"<id>": self._id if self.plan.is_family else b"<id>"}
        return re.sub(rb"<key>|<part>|<id>", lambda found: words[found[0]], self.plan.template)

    def parts(self, labels: Iterable[bytes]) -> list[bytes]:
        return [self.part(label) for label in labels]

    def span(self) -> range:
        """The numbers of the pages or chunks."""
        head, tail = self.one("HMGET", self.part(_MANIFEST), "head", "tail")
        return range(0) if head is None else range(int(head), int(tail) + 1)

    def labels(self) -> list[bytes]:
        if self.plan.strategy in ("pages", "chunks"):
            return [b"%d" % number for number in self.span()]
        return self.plan.fixed_labels or sorted(self.one("HKEYS", self.part(_MANIFEST)))

    def keys_to_read(self) -> list[bytes]:
        return [self.source] if self.reads_source else self.parts(self.labels())

    def find_sides(self) -> tuple[bool, bool]:
        """Whether the source exists, and whether any part does."""
        labels = self.plan.fixed_labels or [_MANIFEST]
        sample = _BUCKET_SAMPLE if self.plan.buckets else len(labels)
        has_source, *found = self.each("EXISTS", [self.source, *self.parts(labels[:sample])])
        if not has_source and not any(found):
            found = self.each("EXISTS", self.parts(labels[sample:]))
        return bool(has_source), any(found)

    @contextlib.contextmanager
    def lock(self, member: bytes | None = None) -> Iterator[None]:
        """Excludes other facades from the key, or from one member. The lease outlasts the holder's deadline."""
        name = self.plan.lock + self._id + (b"" if member is None else b":" + member)
        while True:
            taken, now = self.send([("SET", name, 1, "NX", "PX", self.plan.deadline_ms * 3 // 2), ("TIME",)], True)
            if taken:
                break
            time.sleep(random.uniform(0, 0.002))
        self.locked_at_ms = _milliseconds(now)
        try:
            yield
        finally:
            # A command that got no answer may still arrive. Then, as when this fails, the lease runs out by itself.
            if not self._is_unanswered:
                with contextlib.suppress(Exception):
                    self.one("UNLINK", name)

    @contextlib.contextmanager
    def keeping_expiry(self, new_keys: Sequence[bytes] = ()) -> Iterator[None]:
        """Locks the key against renewals, and has every write give what it touches the key's present expiry."""
        with self.lock():
            self._kept_expiry = self._read_expiry(new_keys)
            try:
                yield
            finally:
                self._kept_expiry = None

    def write(self, on_source: Sequence[Command], on_parts: Sequence[Command]) -> list[Any]:
        """Writes the sides in use, and answers from the one that is read. Commands on parts name labels, not keys."""
        if self.state == "none":
            return self.send(on_source)
        if self.state == "done":
            on_source = []
        labels = list(dict.fromkeys(command[1] for command in on_parts))
        keys = self.parts(label for label in labels if not self.has_own_ttl(label))
        if on_source and self.state == "parts":
            keys.append(self.source)
        writes = [*on_source, *((name, self.part(label), *args) for name, label, *args in on_parts)]
        writes += [("PEXPIRE", self.part(own), self.plan.own_ttl_ms(own)) for own in filter(self.has_own_ttl, labels)]
        atomic = self.plan.dual_writes or self.plan.strategy == "json-hash"
        if self._kept_expiry is None:
            replies = self._write_and_mend(writes, keys, labels, atomic)
        else:
            replies = self.send(writes + _expiring(keys, self._kept_expiry), atomic)
        return replies[:len(on_source)] if self.reads_source else replies[len(on_source):][:len(on_parts)]

    def has_own_ttl(self, label: bytes) -> bool:
        return self.state == "done" and self.plan.own_ttl_ms(label) > 0

    def _write_and_mend(self, writes: list[Command], keys: list[bytes], labels: list[bytes], atomic: bool) -> list[Any]:
        # A part may lack its TTL if this write made it, or if its maker died and another key still has one.
        probes = [("PTTL", key) for key in keys]
        replies = self.send([*probes, *writes, *probes, ("PTTL", self._any_witness())], atomic)
        before, after = replies[:len(keys)], replies[len(keys) + len(writes):]
        bare = [key for key, old, new in zip(keys, before, after)
                if new == _NO_EXPIRY and (old != _NO_EXPIRY or replies[-1] >= 0)]
        if bare:
            with self.keeping_expiry(bare):
                if self.plan.strategy == "periods":  # the manifest may have gone with the part
                    self.write([], [("HSET", _MANIFEST, label, 1) for label in labels])
                if self._kept_expiry is not None and self._kept_expiry != _NO_EXPIRY:
                    self.send(_expiring(bare, self._kept_expiry))
        return replies[len(keys):]

    def _any_witness(self) -> bytes:
        if self.state in ("dual", "split"):
            return self.source
        labels = self.plan.fixed_labels or [_MANIFEST]
        if self.plan.groups:
            labels = [label for label in labels if not self.plan.own_ttl_ms(label)] or labels
        return self.part(random.choice(labels))

    def _witnesses(self) -> list[bytes]:
        if self.state in ("dual", "split"):
            return [self.source]
        if self.plan.strategy in ("chunks", "json-keys"):
            return [self.part(_MANIFEST)]
        # Not a collection's manifest: it outlives the last element, and the key's expiry must not.
        return self.parts(label for label in self.labels() if not self.plan.own_ttl_ms(label))

    def _read_expiry(self, new_keys: Sequence[bytes]) -> int:
        witnesses = list(set(self._witnesses()).difference(new_keys))
        while True:
            ttl, key = max(zip(self.each("PTTL", witnesses), witnesses), default=(_NO_KEY, b""))
            if ttl == _NO_KEY and self.state == "parts" and any(group.ttl_ms for group in self.plan.groups):
                ttl, key = self.one("PTTL", self.source), self.source
            if ttl < 0:
                return _NO_EXPIRY
            # Redis 6.2 has no PEXPIRETIME. The sum is exact if the clock did not tick in between.
            ttl, now, again = self.send([("PTTL", key), ("TIME",), ("PTTL", key)], True)
            if ttl == again >= 0:
                return _milliseconds(now) + int(ttl)


class Key:
    def __init__(self, facade: Facade, type: str, id: Data) -> None:
        self._facade = facade
        self._plan = facade.plan
        self._id = _bytes(id)
        if type != self._plan.type:
            raise ValueError(f"This plan is for a {self._plan.type}.")
        if bool(self._id) != self._plan.is_family or b":" in self._id:
            raise ValueError("A family's key takes an id with no colon, and any other key takes none.")

    def expire(self, ms: int) -> None:
        self._set_expiry(max(ms, 0))

    def persist(self) -> None:
        self._set_expiry(_NO_EXPIRY)

    def clear(self) -> None:
        """Deletes the whole key."""
        op = self._begin()
        if op.state == "none":
            op.one("UNLINK", op.source)
            return
        with op.lock():
            keys = self._all_keys(op, op.labels())
            if not self._plan.dual_writes:  # a manifest goes last
                op.each("UNLINK", keys[:-1])
                keys = keys[-1:]
            op.send([("UNLINK", key) for key in keys], self._plan.dual_writes)

    def _begin(self) -> _Operation:
        return self._facade._begin(self._id)

    def _all_keys(self, op: _Operation, labels: list[bytes]) -> list[bytes]:
        source = [] if op.state == "done" else [op.source]
        return source + op.parts(labels if self._plan.fixed_labels else [*labels, _MANIFEST])

    def _set_expiry(self, ms: int) -> None:
        op = self._begin()
        if op.state == "none":
            op.send([("PERSIST", op.source) if ms == _NO_EXPIRY else ("PEXPIRE", op.source, ms)])
            return
        with op.lock():
            keys = self._all_keys(op, [label for label in op.labels() if not op.has_own_ttl(label)])
            op.send(_expiring(keys, ms if ms == _NO_EXPIRY else op.locked_at_ms + ms), self._plan.dual_writes)

    def _count(self, name: str) -> int:
        op = self._begin()
        return sum(op.each(name, op.keys_to_read()))

    def _look_up(self, name: str, elements: Sequence[bytes]) -> list[Any]:
        op = self._begin()
        replies = op.send([(name, op.source if op.reads_source else op.part(self._plan.label_for(element)), element)
                           for element in elements])
        lacking = [at for at, reply in enumerate(replies) if op.state == "split" and reply in (None, 0)]
        for at, reply in zip(lacking, op.send([(name, op.source, elements[at]) for at in lacking])):
            replies[at] = reply
        return replies

    def _write(self, name: str, rows: Sequence[Sequence[Any]], element_at: int = 0) -> list[Any]:
        """Sends each part one command, with the rows of arguments that belong to it."""
        by_label: dict[bytes, list[Any]] = {}
        for row in rows:
            by_label.setdefault(self._plan.label_for(row[element_at]), []).extend(row)
        if not by_label:
            return []
        op = self._begin()
        return op.write([(name, op.source, *(word for row in rows for word in row))],
                        [(name, label, *words) for label, words in by_label.items()])

    def _scan(self, name: str) -> Iterator[list[bytes]]:
        # Each page is an operation of its own. If the side that is read changes, the scan starts again.
        reads_source, keys, cursor = None, [], b"0"
        while reads_source is None or keys:
            op = self._begin()
            if op.reads_source != reads_source:
                reads_source, keys, cursor = op.reads_source, op.keys_to_read(), b"0"
                continue
            cursor, page = op.one(name, keys[-1], cursor, "COUNT", _SCAN_COUNT)
            if cursor == b"0":
                keys.pop()
            yield page


class Fields(NamedTuple):
    values: dict[bytes, bytes]
    missing: list[bytes]  # groups with no field: never written, expired or evicted


class Hash(Key):
    def get(self, field: Data) -> bytes | None:
        return self.get_many([field])[0]

    def get_many(self, fields: Iterable[Data]) -> list[bytes | None]:
        return self._look_up("HGET", [_bytes(each) for each in fields])

    def get_groups(self, *names: Data) -> Fields:
        """Reads these field groups, or all of them."""
        known = [group.name for group in self._plan.groups]
        missing = [_bytes(name) for name in names] or known
        if not known or any(name not in known for name in missing):
            raise ValueError("The plan has no such group.")
        op = self._begin()
        values: dict[bytes, bytes] = {}
        if not op.reads_source:
            replies = op.each("HGETALL", op.parts(missing))
            values.update(pair for reply in replies for pair in _pairs(reply))
            missing = [name for name, reply in zip(missing, replies) if not reply]
        if missing and (op.reads_source or op.state == "split"):
            found = {key: value for key, value in _pairs(op.one("HGETALL", op.source))
                     if self._plan.label_for(key) in missing}
            values.update(found)
            present = {self._plan.label_for(key) for key in found}
            missing = [name for name in missing if name not in present]
        return Fields(values, missing)

    def contains(self, field: Data) -> bool:
        return bool(self._look_up("HEXISTS", [_bytes(field)])[0])

    def set(self, field: Data, value: Data) -> bool:
        """Says whether the field is new."""
        return self.set_many({field: value}) > 0

    def set_many(self, values: Mapping[Any, Data]) -> int:
        return sum(self._write("HSET", [(_bytes(key), _bytes(value)) for key, value in values.items()]))

    def delete(self, *fields: Data) -> int:
        return sum(self._write("HDEL", [(_bytes(each),) for each in fields]))

    def increment(self, field: Data, by: int = 1) -> int:
        return int(self._write("HINCRBY", [(_bytes(field), by)])[0])

    def count(self) -> int:
        return self._count("HLEN")

    def scan(self) -> Iterator[tuple[bytes, bytes]]:
        return (pair for page in self._scan("HSCAN") for pair in _pairs(page))


class Set(Key):
    def add(self, *members: Data) -> int:
        return sum(self._write("SADD", [(_bytes(each),) for each in members]))

    def remove(self, *members: Data) -> int:
        return sum(self._write("SREM", [(_bytes(each),) for each in members]))

    def contains(self, member: Data) -> bool:
        return bool(self._look_up("SISMEMBER", [_bytes(member)])[0])

    def count(self) -> int:
        return self._count("SCARD")

    def scan(self) -> Iterator[bytes]:
        return (member for page in self._scan("SSCAN") for member in page)


class Scored(NamedTuple):
    score: float
    member: bytes


class SortedSet(Key):
    def add(self, member: Data, score: float) -> None:
        self._change("ZADD", _bytes(member), score)

    def increment(self, member: Data, by: float = 1) -> float:
        return float(self._change("ZINCRBY", _bytes(member), by))

    def remove(self, member: Data) -> bool:
        member = _bytes(member)
        if self._plan.buckets:
            return bool(self._write("ZREM", [(member,)])[0])
        op = self._begin()
        if op.state == "none":
            return bool(op.one("ZREM", op.source, member))
        with op.lock(member):
            _, holders = self._find(op, op.labels(), member)
            return any(op.write([("ZREM", op.source, member)], [("ZREM", label, member) for label in holders]))

    def score(self, member: Data) -> float | None:
        member = _bytes(member)
        if self._plan.buckets:
            return _score(self._look_up("ZSCORE", [member])[0])
        op = self._begin()
        if op.reads_source:
            return _score(op.one("ZSCORE", op.source, member))
        score, _ = self._find(op, op.labels(), member)
        # A member that is moving between parts can slip past one look.
        return self._find(op, op.labels(), member)[0] if score is None else score

    def count(self) -> int:
        return self._count("ZCARD")

    def range_by_score(self, low: float, high: float, limit: int = -1) -> list[Scored]:
        """Lowest first, both ends included. A negative limit is none."""
        op = self._begin()
        keys = [op.source] if op.reads_source else op.parts(self._labels_between(op, low, high))
        return _merged(op.each("ZRANGEBYSCORE", keys, _number(low), _number(high), "WITHSCORES", "LIMIT", 0, limit),
                       limit, False)

    def top(self, count: int) -> list[Scored]:
        op = self._begin()
        return _merged(op.each("ZREVRANGE", op.keys_to_read(), 0, count - 1, "WITHSCORES") if count > 0 else [],
                       count, True)

    def scan(self) -> Iterator[Scored]:
        return (Scored(float(score), member) for page in self._scan("ZSCAN") for member, score in _pairs(page))

    def _labels_between(self, op: _Operation, low: float, high: float) -> list[bytes]:
        if self._plan.buckets:
            return op.labels()
        first, last = self._plan.label_for(b"", low), self._plan.label_for(b"", high)
        return [label for label in op.labels() if (len(first), first) <= (len(label), label) <= (len(last), last)]

    def _find(self, op: _Operation, labels: list[bytes], member: bytes) -> tuple[float | None, list[bytes]]:
        """The member's score, and every part that may hold it."""
        asks_source = op.state in ("dual", "split")
        replies = op.each("ZSCORE", op.parts(labels) + ([op.source] if asks_source else []), member)
        holders = [label for label, reply in zip(labels, replies) if reply is not None]
        score = _score(replies[-1] if op.reads_source else next((each for each in replies if each is not None), None))
        # Keycleave may be copying it there at this moment.
        if score is not None and (home := self._plan.label_for(member, score)) not in holders:
            holders.append(home)
        return score, holders

    def _change(self, name: str, member: bytes, amount: float) -> Any:
        if self._plan.buckets:
            return self._write(name, [(_number(amount), member)], 1)[0]
        op = self._begin()
        as_asked = (name, op.source, _number(amount), member)
        if op.state == "none":
            return op.one(*as_asked)
        with op.lock(member):
            labels = op.labels()
            old, holders = self._find(op, labels, member)
            score = amount + (old or 0) if name == "ZINCRBY" else amount
            row = (_number(score), member)
            label = self._plan.label_for(member, score)
            on_source = [as_asked if op.reads_source else ("ZADD", op.source, *row)]
            leaving = [("ZREM", holder, member) for holder in holders if holder != label]
            with op.keeping_expiry() if leaving or label not in labels else contextlib.nullcontext():
                if label not in labels:
                    op.write([], [("HSET", _MANIFEST, label, 1)])
                if self._plan.dual_writes:
                    replies = op.write(on_source, [("ZADD", label, *row), *leaving])
                else:  # a failure between the two must not lose the member
                    replies = op.write(on_source, [("ZADD", label, *row)])
                    if leaving:
                        op.write([], leaving)
            return replies[0] if op.reads_source else score


class List(Key):
    """A queue. Parts are only made and dropped under the lock, so that pushes and pops within one need none."""

    def push(self, item: Data) -> None:
        item = _bytes(item)
        name = "LPUSH" if self._plan.pushes_left else "RPUSH"
        op = self._begin()
        if op.reads_source:
            op.one(name, op.source, item)
        elif self._plan.strategy == "pages":
            self._push_to_page(op, name, item)
        elif not op.one(name + "X", op.part(label := self._plan.label_for(item)), item):
            with op.keeping_expiry():
                op.write([], [("HSET", _MANIFEST, label, 1)])
                op.write([], [(name, label, item)])

    def pop(self) -> bytes | None:
        """Takes the oldest item."""
        name = "RPOP" if self._plan.pushes_left else "LPOP"
        op = self._begin()
        item: bytes | None = op.one(name, op.source) if op.reads_source else None
        while not op.reads_source and (oldest := self._two_oldest(op)):
            item = op.one(name, op.part(oldest[0]))
            if item is not None or len(oldest) == 1:
                break
            with op.lock():
                if self._two_oldest(op) == oldest and not op.one("EXISTS", op.part(oldest[0])):
                    if self._plan.strategy == "pages":
                        op.one("HSET", op.part(_MANIFEST), "tail" if self._plan.pushes_left else "head", oldest[1])
                    else:
                        op.one("HDEL", op.part(_MANIFEST), oldest[0])
        return item

    def count(self) -> int:
        return self._count("LLEN")

    def items(self, offset: int, limit: int) -> list[bytes]:
        """Oldest first."""
        op = self._begin()
        left = self._plan.pushes_left
        keys = op.keys_to_read()[::-1 if left and self._plan.strategy == "pages" else 1]
        reads = []
        for key, length in zip(keys, op.each("LLEN", keys)):
            first, last = max(offset, 0), min(offset + limit, length) - 1
            if first <= last:
                reads.append(("LRANGE", key, -1 - last, -1 - first) if left else ("LRANGE", key, first, last))
            offset -= length
        return [item for reply in op.send(reads) for item in reply[::-1 if left else 1]]

    def _pages(self, op: _Operation) -> range:
        """Oldest first."""
        return op.span()[::-1 if self._plan.pushes_left else 1]

    def _two_oldest(self, op: _Operation) -> list[bytes]:
        return [b"%d" % page for page in self._pages(op)[:2]] if self._plan.strategy == "pages" else op.labels()[:2]

    def _push_to_page(self, op: _Operation, name: str, item: bytes) -> None:
        pages = self._pages(op)
        length = op.one(name + "X", op.part(b"%d" % pages[-1]), item) if pages else 0
        if not length:
            with op.keeping_expiry():
                pages = self._pages(op) or range(1)
                op.write([], [("HSET", _MANIFEST, "head", min(pages[0], pages[-1]), "tail", max(pages[0], pages[-1]))])
                length = op.write([], [(name, b"%d" % pages[-1], item)])[0]
        if length >= self._plan.page_size:
            # The item is in. If the page cannot be turned now, the next push turns it.
            with contextlib.suppress(OutcomeUnknown), op.keeping_expiry():
                if pages[-1] in self._pages(op)[-1:]:
                    end, step = ("head", -1) if self._plan.pushes_left else ("tail", 1)
                    op.write([], [("HSET", _MANIFEST, end, pages[-1] + step)])


class String(Key):
    """Writes keep the key's expiry. A property's value is JSON text."""

    def get(self) -> bytes | None:
        op = self._begin()
        if op.reads_source:
            value: bytes | None = op.one("GET", op.source)
            return value
        try:
            return self._assemble(op)
        except PartMissing:  # a writer may be half way
            with op.lock():
                return self._assemble(op)

    def set(self, value: Data) -> None:
        value = _bytes(value)
        if self._plan.strategy == "chunks":
            self._set_chunks(value)
            return
        properties = self._parse(value)
        op = self._begin()
        with op.lock() if op.reads_source else op.keeping_expiry():
            if op.reads_source:
                op.one("SET", op.source, value, "KEEPTTL")
            elif self._plan.strategy == "json-hash":
                op.write([], [("UNLINK", b"fields"), *(("HSET", b"fields", *pair) for pair in properties.items())])
            else:
                gone = [label for label in op.labels() if label not in properties]
                op.write([], [("HSET", _MANIFEST, name, place) for place, name in enumerate(properties)])
                op.write([], [("SET", *pair) for pair in properties.items()])
                self._drop_properties(op, gone)

    def get_property(self, name: Data) -> bytes | None:
        name, _ = self._property(name, b"0")
        op = self._begin()
        if op.reads_source:
            return self._parse(op.one("GET", op.source) or b"{}").get(name)
        is_hash = self._plan.strategy == "json-hash"
        value: bytes | None = op.one("HGET", op.part(b"fields"), name) if is_hash else op.one("GET", op.part(name))
        return value

    def set_property(self, name: Data, value: Data) -> None:
        name, value = self._property(name, value)
        op = self._begin()
        if op.reads_source:
            self._edit_source(op, name, value)
        elif self._plan.strategy == "json-hash":
            op.write([], [("HSET", b"fields", name, value)])
        elif not op.one("SET", op.part(name), value, "XX", "KEEPTTL"):
            with op.keeping_expiry():
                place = max(map(int, op.one("HVALS", op.part(_MANIFEST))), default=-1) + 1
                op.write([], [("HSETNX", _MANIFEST, name, place)])
                op.write([], [("SET", name, value)])

    def delete_property(self, name: Data) -> None:
        name, _ = self._property(name, b"0")
        op = self._begin()
        if op.reads_source:
            self._edit_source(op, name, None)
        elif self._plan.strategy == "json-hash":
            op.one("HDEL", op.part(b"fields"), name)
        else:
            with op.lock():
                self._drop_properties(op, [name])

    def _parse(self, text: bytes) -> dict[bytes, bytes]:
        properties = _split_object(text)
        if self._plan.strategy == "json-keys" and _MANIFEST in properties:
            raise ValueError("A property cannot be called __manifest.")
        return properties

    def _property(self, name: Data, value: Data) -> tuple[bytes, bytes]:
        if self._plan.strategy == "chunks":
            raise ValueError("This plan is not for a JSON object.")
        properties = self._parse(_join_object([(_bytes(name), _bytes(value))]))
        if len(properties) != 1:
            raise ValueError("This is not one JSON value.")
        return properties.popitem()

    def _edit_source(self, op: _Operation, name: bytes, value: bytes | None) -> None:
        with op.lock():
            properties = self._parse(op.one("GET", op.source) or b"{}")
            if value is not None:
                properties[name] = value
            elif properties.pop(name, None) is None:
                return
            op.one("SET", op.source, _join_object(properties.items()), "KEEPTTL")

    def _drop_properties(self, op: _Operation, names: list[bytes]) -> None:
        op.each("UNLINK", op.parts(names))
        op.send([("HDEL", op.part(_MANIFEST), name) for name in names])

    def _assemble(self, op: _Operation) -> bytes | None:
        if self._plan.strategy == "json-hash":
            properties = sorted(_pairs(op.one("HGETALL", op.part(b"fields"))))
            return _join_object(properties) if properties else None
        manifest = {name: int(number) for name, number in _pairs(op.one("HGETALL", op.part(_MANIFEST)))}
        if not manifest:
            return None
        if self._plan.strategy == "chunks":
            labels = [b"%d" % number for number in range(manifest[b"head"], manifest[b"tail"] + 1)]
        else:
            labels = sorted(manifest, key=manifest.__getitem__)
        values = op.each("GET", op.parts(labels))
        if None in values:
            raise PartMissing("A part of the value is gone. It may have been evicted.")
        return b"".join(values) if self._plan.strategy == "chunks" else _join_object(zip(labels, values))

    def _set_chunks(self, value: bytes) -> None:
        op = self._begin()
        if op.reads_source:
            op.one("SET", op.source, value, "KEEPTTL")
            return
        size = self._plan.chunk_bytes
        with op.keeping_expiry():
            old = op.span()
            # No number is used twice, even after a deletion, so a reader never mixes two values.
            head = old.stop if old else op.locked_at_ms
            chunks = [value[at:at + size] for at in range(0, max(len(value), 1), size)]
            op.write([], [("SET", b"%d" % (head + at), chunk) for at, chunk in enumerate(chunks)])
            op.write([], [("HSET", _MANIFEST, "head", head, "tail", head + len(chunks) - 1, "bytes", len(value))])
            op.each("UNLINK", op.parts(b"%d" % number for number in old))


def _bytes(data: Data) -> bytes:
    return data.encode() if isinstance(data, str) else data


def _pairs(reply: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    return zip(reply[::2], reply[1::2])


def _number(score: float) -> str:
    if math.isnan(score):
        raise ValueError("A score must be a number.")
    return repr(float(score))


def _score(reply: bytes | None) -> float | None:
    return None if reply is None else float(reply)


def _milliseconds(time_reply: list[bytes]) -> int:
    return int(time_reply[0]) * 1000 + int(time_reply[1]) // 1000


def _expiring(keys: Iterable[bytes], at_ms: int) -> list[Command]:
    return [("PERSIST", key) if at_ms == _NO_EXPIRY else ("PEXPIREAT", key, at_ms) for key in keys]


def _merged(replies: list[list[bytes]], limit: int, highest_first: bool) -> list[Scored]:
    scores = {member: float(score) for reply in replies for member, score in _pairs(reply)}
    merged = sorted((Scored(score, member) for member, score in scores.items()), reverse=highest_first)
    return merged if limit < 0 else merged[:limit]


def _java_hash(element: bytes) -> int:
    try:
        units = element.decode().encode("utf-16-be")
    except UnicodeDecodeError:
        units = element.decode("latin-1").encode("utf-16-be")
    code = 0
    for high, low in zip(units[::2], units[1::2]):
        code = (code * 31 + (high << 8 | low)) & 0xFFFFFFFF
    return code - (code >> 31 << 32)


def _matches(pattern: bytes, name: bytes) -> bool:
    if b"*" not in pattern:
        return pattern == name
    first, *middle, last = pattern.split(b"*")
    at = len(first)
    for piece in middle:
        at = name.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return name.startswith(first) and name[at:].endswith(last) and at <= len(name)


def _split_object(data: bytes) -> dict[bytes, bytes]:
    """Each property's decoded name, and its value as it was written."""
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON.")

    text = data.decode()
    decoder = json.JSONDecoder(parse_int=str, parse_constant=refuse)
    if not isinstance(decoder.decode(text), dict):
        raise ValueError("This is not a JSON object.")
    properties = {}
    next_token = re.compile(r"[^\s:]")
    end = 0
    while (start := text.find('"', end)) >= 0:
        name, end = decoder.raw_decode(text, start)
        start = next(next_token.finditer(text, end)).start()
        _, end = decoder.raw_decode(text, start)
        properties[name.encode()] = text[start:end].encode()
    return properties


def _join_object(properties: Iterable[tuple[bytes, bytes]]) -> bytes:
    def quoted(name: bytes) -> bytes:
        return b'"%s"' % re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\u%04x" % found[0][0], name)

    return b"{%s}" % b",".join(quoted(name) + b":" + value for name, value in properties)
