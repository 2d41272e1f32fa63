"""Runs and times the programs."""

import csv
import io
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from servers import Server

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


def time_and_peak(*command: object) -> tuple[float, float]:
    """Wall time, and the most memory held, in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024
