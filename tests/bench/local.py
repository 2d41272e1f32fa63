"""Speed and harmlessness on a server next door."""

import collections
import itertools
import json
import random
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from measure import CLI, WINDOW, Setup, output_of, records_of, timed
from servers import Server, running, saturated, start_server


def idle(setup: Setup) -> None:
    with start_server(setup.program) as server, tempfile.TemporaryDirectory() as folder:
        server.fill(setup.keys)
        peer = [setup.peer, "-h", "127.0.0.1", "-p", server.port, "--count", 1000]
        commands: dict[str, list[object]] = {
            "memkeys": [*peer, "--memkeys"],
            "big": [CLI, "scan", server.url, "--big-only", "--csv", "-"],
            "keystats": [*peer, "--keystats"],
            "ledger": [CLI, "scan", server.url, "--csv", Path(folder) / "keys.csv"],
        }
        rounds = [{name: timed(server, *command) for name, command in commands.items()} for _ in range(setup.rounds)]
        wall = {name: statistics.median(run[name][0] for run in rounds) for name in commands}
        overhead = statistics.median(run["big"][0] / run["big"][1] for run in rounds)
        assert {row["key"] for row in records_of("scan", server.url, "--big-only")} == {"big:hash", "big:string"}
        print(f"every big key: {wall['memkeys'] / wall['big']:.2f}x --memkeys ({wall['big']:.2f} s against "
              f"{wall['memkeys']:.2f} s); {overhead:.2f}x the server's CPU time")
        print(f"the ledger, to a CSV file: {wall['keystats'] / wall['ledger']:.2f}x --keystats "
              f"({wall['ledger']:.2f} s against {wall['keystats']:.2f} s)")
        print(output_of(WINDOW, server.url).splitlines()[0])


def throughput(server: Server, during: Callable[[], object]) -> tuple[float, float]:
    calls, start = server.application_calls(), time.perf_counter()
    during()
    seconds = time.perf_counter() - start
    return (server.application_calls() - calls) / seconds, seconds


def share_kept(server: Server, job: list[object]) -> float:
    """Throughput drifts by several per cent, so short spells with and without the job alternate."""
    ratios = []
    for _ in range(30):
        alone, _ = throughput(server, lambda: time.sleep(1.5))
        with running(CLI, *job, "--csv", "-"):
            ratios.append(throughput(server, lambda: time.sleep(2))[0] / alone)
    return statistics.median(ratios)


def busy(setup: Setup) -> None:
    with start_server(setup.program) as server:
        server.fill(setup.keys)
        with saturated(server):
            cpu = server.cpu_seconds()
            alone, seconds = throughput(server, lambda: time.sleep(3))
            print(f"load: {alone:,.0f} calls a second, server {(server.cpu_seconds() - cpu) / seconds:.0%} busy")
            scan: list[object] = ["scan", server.url, "--big-only"]
            print(f"a scan keeps {share_kept(server, scan):.1%} of the throughput; "
                  f"every big key after {timed(server, CLI, *scan)[0]:.1f} s")
            kept = share_kept(server, ["hot", server.url])
            start = time.perf_counter()
            assert records_of("hot", server.url, "--seconds", 1)[0]["key"] == "hottest"
            print(f"a hot watch keeps {kept:.1%}; the hottest key after {time.perf_counter() - start:.1f} s")


def slowlog(setup: Setup) -> None:
    with start_server(setup.program) as server:
        server.fill(setup.keys)
        server.call("EVAL", "for i = 1, 1000000 do redis.call('hset', 'huge:hash', 'field:' .. i, i) end", 0)
        server.call("SETRANGE", "huge:string", 200_000_000, "x")
        server.call("CONFIG", "SET", "slowlog-log-slower-than", 200, "slowlog-max-len", 100_000)
        server.call("SLOWLOG", "RESET")
        assert {"huge:hash", "huge:string"} <= {row["key"] for row in records_of("scan", server.url)}
        output_of(WINDOW, server.url, "huge:hash", "huge:string")
        log = server.call("--json", "SLOWLOG", "GET", 100_000)
        took, words = max((entry[2], entry[3]) for entry in json.loads(log))
        print(f"scanning, refining and reading huge keys: the slowest command took {took / 1000:.1f} ms "
              f"({' '.join(words)})")


def zipf_at(server: Server, calls_per_second: int) -> None:
    chosen = random.Random(1)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, 100_001)))
    beats = [chosen.choices(range(100_000), cum_weights=weights, k=calls_per_second // 1000) for _ in range(12_000)]
    wires = [b"".join(b"GET k:%d\r\n" % key for key in beat) for beat in beats]
    sent_at: list[float] = []

    def send() -> None:
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            start = time.perf_counter()
            for index, wire in enumerate(wires):
                time.sleep(max(0, start + index / 1000 - time.perf_counter()))
                sent_at.append(time.perf_counter())
                client.sendall(wire)
                client.recv(len(b"$-1\r\n") * len(beats[index]), socket.MSG_WAITALL)

    sender = threading.Thread(target=send)
    sender.start()
    time.sleep(0.5)
    start = time.perf_counter()
    found = {row["key"]: float(row["calls_per_s"]) for row in records_of("hot", server.url, "--seconds", 10)}
    end = time.perf_counter()
    sender.join()
    true = collections.Counter(f"k:{key}" for at, beat in zip(sent_at, beats) if start <= at <= end for key in beat)
    hits = len({key for key, _ in true.most_common(10)} & set(list(found)[:10]))
    error = max(abs(found[key] * (end - start) / calls - 1) for key, calls in true.items() if calls >= true.total() / 50)
    print(f"Zipf at {true.total() / (end - start):,.0f} calls a second: {hits} of the top 10; rates within {error:.1%}")


def zipf(setup: Setup) -> None:
    with start_server(setup.program) as server:
        for calls_per_second in (2_000, 50_000, 1_000_000):
            zipf_at(server, calls_per_second)


def window(setup: Setup) -> None:
    with start_server(setup.program) as server:
        server.fill(10 * setup.keys)
        print(output_of(WINDOW, server.url), end="")
