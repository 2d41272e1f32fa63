"""Private servers, data and load for the benchmarks. Everything stays on loopback."""

import contextlib
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Half are strings of 20 to 220 bytes, of which two in five expire; the rest are small hashes, lists, sets and zsets.
# On a cluster node, pcall passes over the keys of other nodes.
FILL = """
for i = tonumber(ARGV[1]), tonumber(ARGV[2]) do
    local kind = i % 10
    if kind < 5 then
        local key = 'session:' .. redis.sha1hex(i):sub(1, 16)
        redis.pcall('set', key, string.rep('x', 20 + i % 200))
        if kind < 2 then redis.pcall('expire', key, 100000) end
    elseif kind < 7 then redis.pcall('hset', 'user:' .. i .. ':profile', 'id', i, 'name', 'hello', 'city', 'world')
    elseif kind == 7 then redis.pcall('rpush', 'feed:' .. i, 'a', 'b', 'c', i)
    elseif kind == 8 then redis.pcall('sadd', 'tags:' .. i, 'a', 'b', 'c', i)
    else redis.pcall('zadd', 'rank:' .. i, 1, 'a', 2, 'b', 3, i) end
end"""


BIG_KEYS = """
for i = 1, 20000 do redis.pcall('hset', 'big:hash', i, 'value') end
redis.pcall('setrange', 'big:string', 3000000, 'x')"""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@dataclass
class Server:
    port: int

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}"

    def call(self, *command: object) -> str:
        words = ["redis-cli", "-h", "127.0.0.1", "-p", str(self.port), "-e", *map(str, command)]
        return subprocess.check_output(words, text=True, stderr=subprocess.STDOUT).strip()

    def info(self, section: str = "default") -> dict[str, str]:
        return dict(line.split(":", 1) for line in self.call("INFO", section).splitlines() if ":" in line)

    def cpu_seconds(self) -> float:
        info = self.info("cpu")
        return float(info["used_cpu_sys_main_thread"]) + float(info["used_cpu_user_main_thread"])

    def application_calls(self) -> int:
        """GETs served. Keycleave sends none."""
        return int(self.info("commandstats").get("cmdstat_get", "calls=0").split(",")[0].removeprefix("calls="))

    def fill(self, keys: int) -> None:
        for first in range(1, keys + 1, 250_000):
            self.call("EVAL", FILL, 0, first, min(keys, first + 249_999))
        self.call("EVAL", BIG_KEYS, 0)
        time.sleep(2)  # for the server to finish resizing its tables


@contextlib.contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def start_server(program: Path, *options: object) -> Iterator[Server]:
    server = Server(free_port())
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder) / "redis-server"  # Debian's redis-check-rdb is the server under this name
        link.symlink_to(program)
        with running(link, "--port", server.port, "--bind", "127.0.0.1", "--save", "", "--dir", folder, *options):
            for _ in range(200):
                with contextlib.suppress(subprocess.CalledProcessError):
                    server.call("PING")
                    break
                time.sleep(0.05)
            yield server


@contextlib.contextmanager
def start_cluster(program: Path, count: int) -> Iterator[list[Server]]:
    with contextlib.ExitStack() as stack:
        buses = [free_port() for _ in range(count)]
        nodes = [stack.enter_context(start_server(program, "--cluster-enabled", "yes", "--cluster-port", bus))
                 for bus in buses]
        for index, node in enumerate(nodes):
            node.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
            node.call("CLUSTER", "ADDSLOTSRANGE", 16384 * index // count, 16384 * (index + 1) // count - 1)
            node.call("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
        while not all("cluster_state:ok" in node.call("CLUSTER", "INFO") for node in nodes):
            time.sleep(0.1)
        yield nodes


@contextlib.contextmanager
def saturated(server: Server) -> Iterator[None]:
    """Fifty clients read one key, sixteen calls at a time."""
    server.call("SET", "hottest", "value")
    load = ["redis-benchmark", "-h", "127.0.0.1", "-p", server.port, "-q", "-c", 50, "-P", 16, "-n", 2_000_000_000]
    with running(*load, "GET", "hottest"):
        time.sleep(1)
        yield
