"""Benchmarks of the remedies."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import CLI, Setup, output_of, time_and_peak
from servers import Server, saturated
from splits import server_with_key

Command = list[object]


def planned(server: Server, kind: str, *options: object) -> str:
    return output_of(CLI, "remedy", kind, server.url, *options, "--plan-only").strip()


def step(name: str, job: str) -> Command:
    return [CLI, "remedy", name, job, "--yes"]


def steps_for_key(server: Server, kind: str) -> Iterator[tuple[str, Command]]:
    """Each remedy that suits the key "big". Every step must have run before the next is asked for."""
    if kind in ("list", "zset", "stream"):
        job = planned(server, "trim", "big", "--keep", 1000, "--keep-end", "tail")
        yield "trim", step("apply", job)
        yield "undo the trim", step("undo", job)
    archive = Path(os.environ["XDG_DATA_HOME"]) / "big.jsonl"
    yield "archive", step("apply", planned(server, "archive", "big", "--out", archive))
    job = planned(server, "delete", "big")
    yield "delete", step("apply", job)
    yield "purge", step("purge", job)
    yield "restore", step("apply", planned(server, "restore", archive))


def steps_for_many(server: Server) -> Iterator[tuple[str, Command]]:
    yield "preview", [CLI, "remedy", "delete", server.url, "--match", "small:*", "--dry-run"]
    for kind, *options in (("expire", "--ttl", "1d"), ("delete",)):
        job = planned(server, kind, "--match", "small:*", *options)
        yield kind, step("apply", job)
        yield f"undo the {kind}", step("undo", job)
    yield "copies of one", step("apply", planned(server, "copies", "small:1", "--copies", 8))


def report(server: Server, subject: str, steps: Iterator[tuple[str, Command]]) -> None:
    for name, command in steps:
        server.call("SLOWLOG", "RESET")
        seconds, peak = time_and_peak(*command)
        print(f"{subject}, {name}: {seconds:.2f} s, {peak:.0f} MiB, {server.call('SLOWLOG', 'LEN')} in a 10 ms slow log")


def fill_stream(server: Server, entries: int) -> None:
    server.call("EVAL", f"for i = 1, {entries} do redis.call('xadd', 'big', '*', 'event', 'value:' .. i) end", 0)


def remedies(setup: Setup) -> None:
    for kind in ("hash", "list", "zset", "stream", "string"):
        with server_with_key(setup, kind, 0 if kind == "stream" else setup.keys) as server:
            if kind == "stream":
                fill_stream(server, setup.keys)
            report(server, f"{kind} of {setup.keys:,}", steps_for_key(server, kind))
    with server_with_key(setup, "hash", 0) as server:
        count = setup.keys // 10
        server.call("EVAL", f"for i = 1, {count} do redis.call('set', 'small:' .. i, i) end", 0)
        report(server, f"{count:,} keys", steps_for_many(server))


def calls_a_second(server: Server, seconds: float, process: subprocess.Popen[bytes] | None = None) -> float:
    calls, start = server.application_calls(), time.perf_counter()
    while time.perf_counter() - start < seconds and (not process or process.poll() is None):
        time.sleep(0.05)
    return (server.application_calls() - calls) / (time.perf_counter() - start)


def remedies_under_load(setup: Setup) -> None:
    """Runs each for a while beside a saturating load, and compares with the spells before and after."""
    with server_with_key(setup, "list", setup.keys) as server, tempfile.TemporaryDirectory() as folder:
        server.call("EVAL", f"for i = 1, {setup.keys // 5} do redis.call('set', 'small:' .. i, i) end", 0)
        output_of(CLI, "remedy", "archive", server.url, "big", "--out", f"{folder}/whole")
        jobs = {"archive": planned(server, "archive", "big", "--out", f"{folder}/part"),
                "restore": planned(server, "restore", f"{folder}/whole", "--as", "restored"),
                "trim": planned(server, "trim", "big", "--keep", 1000, "--keep-end", "tail"),
                "expire": planned(server, "expire", "--match", "small:*", "--ttl", "1d"),
                "delete": planned(server, "delete", "--match", "small:*")}
        with saturated(server):
            before = calls_a_second(server, 2)
            for name, job in jobs.items():
                with subprocess.Popen(list(map(str, step("apply", job))), stderr=subprocess.DEVNULL) as process:
                    during = calls_a_second(server, 4, process)
                    process.terminate()
                after = calls_a_second(server, 2)
                print(f"{name}: the server keeps {2 * during / (before + after):.0%} of its throughput")
                before = after
