"""Runs the code that advice offers against a server on loopback: checks.py CHECK FILE PORT."""

import importlib.util
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import redis  # type: ignore

HOST, PORT = "127.0.0.1", int(sys.argv[3])
KEY = b'hot "\\\n\xff\0%1'
client = redis.Redis(HOST, PORT)


def soon(condition: Callable[[], object], seconds: float = 5) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def gets() -> int:
    return int(client.info("commandstats").get("cmdstat_get", {"calls": 0})["calls"])


def in_threads(work: Callable[[], object]) -> None:
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def follows_writes(cached: Any, writer: Any) -> None:
    soon(lambda: cached.listening)
    for number in range(20):
        writer.set(KEY, number)
        soon(lambda: cached.read("GET", KEY) == b"%d" % number)


def cache(code: Any) -> None:
    assert code.KEY == KEY
    cached = code.LocalCache(client, max_age=60)
    soon(lambda: cached.listening)
    in_threads(lambda: [cached.read("GET", KEY) for _ in range(500)])
    client.set(KEY + b":longer", 1)
    time.sleep(0.05)
    assert cached.read("GET", KEY) is None and gets() == 1, "a miss is cached, and threads share one call"
    follows_writes(cached, client)
    client.flushall()
    soon(lambda: cached.read("GET", KEY) is None)
    client.set(KEY, "brief", px=300)
    soon(lambda: cached.read("GET", KEY) == b"brief")
    soon(lambda: cached.read("GET", KEY) is None)

    # A write while the listener is cut off is announced to nobody.
    client.pipeline(transaction=False).client_kill_filter(_type="pubsub").set(KEY, "unheard").execute()
    soon(lambda: cached.read("GET", KEY) == b"unheard")
    follows_writes(cached, client)
    cached.close()

    class Overtaken(redis.Redis):  # type: ignore
        """Each answer arrives only after a newer write has been announced."""

        def execute_command(self, *command: Any) -> Any:
            answer = super().execute_command(*command)
            client.incr(KEY)
            time.sleep(0.2)
            return answer

    cached = code.LocalCache(Overtaken(HOST, PORT, decode_responses=True), max_age=60)
    soon(lambda: cached.listening)
    assert cached.read("GET", KEY) == "19"
    soon(lambda: cached.read("GET", KEY) != "19")

    client.execute_command("ACL", "SETUSER", "plain", "on", ">pw", "~*", "+get")
    cached = code.LocalCache(redis.Redis(HOST, PORT, username="plain", password="pw"))
    for value in (b"a", b"b"):
        client.set(KEY, value)
        assert cached.read("GET", KEY) == value, "nothing is cached where tracking is denied"


def cluster_cache(code: Any) -> None:
    cluster = redis.RedisCluster(HOST, PORT)
    cached = code.LocalCache(cluster, max_age=60)
    follows_writes(cached, cluster)
    assert cached.read("GET", KEY) is cached.read("GET", KEY)


def limit(code: Any) -> None:
    assert code.PER_SECOND == 1000
    client.set(KEY, "value")
    start = time.monotonic()
    reader = code.LimitedReader(client, per_second=100)
    answers = {reader.read("GET", KEY, default=None)}

    def rush() -> None:
        while time.monotonic() < start + 0.5:
            answers.add(reader.read("GET", KEY, default=None))

    in_threads(rush)
    assert answers == {b"value"} and 15 < gets() <= 10 + 100 * (time.monotonic() - start), gets()

    writes = code.RateLimit(per_second=0.01)
    assert [writes.call(lambda: client.incr("count"), lambda: "later") for _ in range(3)] == [1, "later", "later"]

    reader = code.LimitedReader(redis.Redis(HOST, PORT, socket_timeout=0.1))
    assert reader.read("GET", KEY, default=None) == b"value"
    client.client_pause(2000)
    assert reader.read("GET", KEY, default=None) == b"value", "the last answer stands in for a silent server"
    assert reader.read("GET", "other", default="fallback") == "fallback"


def compress(code: Any) -> None:
    for value in (b"", b"short", code.MARK + b"x", b"long" * 99):
        assert code.decode(code.encode(value)) == value
    assert code.decode(None) is None and code.decode(b"stored before") == b"stored before"
    client.hset("hash", mapping={field: code.encode(value) for field, value in client.hgetall("hash").items()})
    client.set("string", code.encode(client.get("string")))


def pack(code: Any) -> None:
    keys = client.keys(code.PATTERN)
    assert len({code.place(key) for key in keys}) == len(keys)
    pipeline = client.pipeline(transaction=False)
    for key, value in zip(keys, client.mget(keys)):
        pipeline.hset(*code.place(key), value).delete(key)
    pipeline.execute()
    assert client.hget(*code.place(b"user:100007:city")) == b"city-7"
    client.slowlog_reset()


spec = importlib.util.spec_from_file_location("offered", sys.argv[2])
assert spec and spec.loader
offered = importlib.util.module_from_spec(spec)
spec.loader.exec_module(offered)
globals()[sys.argv[1]](offered)
