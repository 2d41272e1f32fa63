"""Measures Keycleave against its targets. Each figure is a ratio between runs on the same server."""

import argparse
import collections
import csv
import io
import itertools
import json
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from servers import Server, saturated, start_server

BUILD = Path(__file__).resolve().parents[2] / "build"
CLI = BUILD / "bin" / "keycleave-cli"
WINDOW = BUILD / "tests" / "bench_window"


@dataclass
class Setup:
    program: Path
    peer: Path  # a redis-cli that has --keystats and --count
    keys: int
    rounds: int


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def records_of(*command: object) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(output_of(CLI, *command, "--csv", "-"))))


def timed(server: Server, *command: object) -> tuple[float, float]:
    """Wall time, and the server's CPU time."""
    cpu, start = server.cpu_seconds(), time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start, server.cpu_seconds() - cpu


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


def busy(setup: Setup) -> None:
    with start_server(setup.program) as server:
        server.fill(setup.keys)
        with saturated(server):
            cpu = server.cpu_seconds()
            alone, seconds = throughput(server, lambda: time.sleep(5))
            print(f"load: {alone:,.0f} calls a second, server {(server.cpu_seconds() - cpu) / seconds:.0%} busy")
            jobs: dict[str, list[object]] = {"scan": ["scan", server.url, "--big-only"],
                                             "hot watch": ["hot", server.url, "--seconds", 10]}
            for name, job in jobs.items():
                during, seconds = throughput(server, lambda: records_of(*job))
                before, (alone, _) = alone, throughput(server, lambda: time.sleep(5))
                print(f"{name}: keeps {2 * during / (before + alone):.1%} of the throughput, for {seconds:.1f} s")
            start = time.perf_counter()
            assert records_of("hot", server.url, "--seconds", 1)[0]["key"] == "hottest"
            print(f"the hottest key: named after {time.perf_counter() - start:.1f} s")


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


def main() -> None:
    benchmarks = {bench.__name__: bench for bench in (idle, busy, slowlog, zipf, window)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}; all by default")
    parser.add_argument("--redis8", type=Path, required=True, help="a redis-server 8, with its redis-cli beside it")
    parser.add_argument("--keys", type=int, default=1_000_000, help="the window benchmark uses ten times as many")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    cast(io.TextIOWrapper, sys.stdout).reconfigure(line_buffering=True)
    for program in (Path(shutil.which("redis-check-rdb") or "/usr/bin/redis-server"), options.redis8):
        with start_server(program) as server:
            print(f"== Redis {server.info()['redis_version']}")
        for name in options.names or benchmarks:
            benchmarks[name](Setup(program, options.redis8.with_name("redis-cli"), options.keys, options.rounds))


if __name__ == "__main__":
    main()
