"""Speed over a link with a 30 ms round trip."""

import contextlib
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator

from measure import BUILD, CLI, WINDOW, Setup, output_of, records_of, timed
from servers import Server, running, start_cluster, start_server


@contextlib.contextmanager
def far_away(servers: list[Server], round_trip_ms: int = 30) -> Iterator[list[Server]]:
    command = [BUILD / "tests" / "bench_link", round_trip_ms, *(server.port for server in servers)]
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:
        assert relay.stdout
        yield [Server(int(port)) for port in relay.stdout.readline().split()]


def link(setup: Setup) -> None:
    with start_server(setup.program) as server, far_away([server]) as (far,):
        server.fill(setup.keys)
        assert {row["key"] for row in records_of("scan", far.url, "--big-only")} == {"big:hash", "big:string"}
        ours = statistics.median(timed(server, CLI, "scan", far.url, "--big-only")[0] for _ in range(setup.rounds))
        peer, _ = timed(server, setup.peer, "-h", "127.0.0.1", "-p", far.port, "--count", 1000, "--memkeys")
        print(f"every big key, 30 ms away: {peer / ours:.1f}x --memkeys ({ours:.2f} s against {peer:.1f} s)")
        print(output_of(WINDOW, far.url).splitlines()[0])


def cluster_times(setup: Setup, count: int, keys_per_shard: int) -> tuple[float, float]:
    """Wall time, and the CPU time of all the servers."""
    with start_cluster(setup.program, count) as nodes, far_away(nodes) as far:
        for node in nodes:
            node.fill(count * keys_per_shard)
        pairs = ",".join(f"127.0.0.1:{node.port}=127.0.0.1:{way.port}" for node, way in zip(nodes, far))
        scan = ["scan", far[0].url, "--map", pairs, "--big-only"]
        assert len(records_of(*scan)) == 2
        cpu = sum(node.cpu_seconds() for node in nodes)
        wall = statistics.median(timed(nodes[0], CLI, *scan)[0] for _ in range(setup.rounds))
        return wall, (sum(node.cpu_seconds() for node in nodes) - cpu) / setup.rounds


def shards(setup: Setup) -> None:
    for keys_per_shard in (setup.keys // 20, setup.keys // 6, setup.keys):
        (one, _), (six, cpu) = (cluster_times(setup, count, keys_per_shard) for count in (1, 6))
        print(f"six shards of {keys_per_shard:,} keys, 30 ms away: {six / one:.2f}x the time for one "
              f"({six:.2f} s against {one:.2f} s; the six servers used {cpu:.2f} s of CPU)")


def stop(setup: Setup) -> None:
    with start_server(setup.program) as server, far_away([server], 60_000) as (dead,):
        waits = []
        for command in ("scan", "hot") * setup.rounds:
            with running(CLI, command, dead.url) as process:
                time.sleep(0.5)
                start = time.perf_counter()
                process.send_signal(signal.SIGINT)
                process.wait()
                waits.append(time.perf_counter() - start)
        print(f"Ctrl+C on a dead link: ended within {1000 * max(waits):.0f} ms")
