"""Time and memory past the ledger's budget."""

import statistics

from measure import BUILD, CLI, WINDOW, Setup, output_of, time_and_peak
from servers import start_server


def scale(setup: Setup) -> None:
    first: dict[str, float] = {}
    jobs: dict[str, list[str]] = {"every big key": ["--big-only"], "every key, to CSV": []}
    for times, rounds in ((1, setup.rounds), (20, 1)):
        with start_server(setup.program) as server:
            server.fill(times * setup.keys)
            for name, option in jobs.items():
                cpu = server.cpu_seconds()
                runs = [time_and_peak(CLI, "scan", server.url, *option, "--csv", "-") for _ in range(rounds)]
                seconds, cpu = statistics.median(run[0] for run in runs), (server.cpu_seconds() - cpu) / rounds
                first.setdefault(name, seconds)
                print(f"{times * setup.keys:,} keys, {name}: {seconds:.1f} s, "
                      f"{seconds / times / first[name]:.2f}x the time per key; server CPU {cpu:.1f} s; "
                      f"{max(run[1] for run in runs):.0f} MiB")
            if times > 1:
                lines = output_of(WINDOW, server.url).splitlines()
                print(lines[0], lines[-1], sep="\n")


def synthetic(setup: Setup) -> None:
    first = None
    for times, rounds in ((1, setup.rounds), (100, 1)):
        runs = [output_of(BUILD / "tests" / "bench_ledger", times * setup.keys).split() for _ in range(rounds)]
        *steps, peak = (statistics.median(map(float, column)) for column in zip(*runs))
        first = first or sum(steps)
        print(f"{times * setup.keys:,} synthetic keys: {sum(steps) / first:.2f}x the time per key (filling, deriving and "
              f"exporting: {', '.join(f'{step:.0f}' for step in steps)} ns); {peak / 2**20:.0f} MiB")
