"""Runs clang-tidy on every source file, skipping those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
CLANG = "clang++-22"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "keycleave" / "tidy"


def flags_of(command: str) -> list[str]:
    """The flags that decide what the code means."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std", "-fPIC"))]
    return flags + [f"-isystem{path}" for flag, path in zip(words, words[1:]) if flag == "-isystem"]


class Headers:
    """GCC's precompiled headers are of no use to Clang, so these are its own. Parsing is most of clang-tidy's time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()
        self.made: dict[str, Path] = {}

    def flags_for(self, command: str) -> list[str]:
        words = shlex.split(command)
        if "-include" not in words:
            return []
        header = words[words.index("-include") + 1]
        with self.lock:
            if header not in self.made:
                self.made[header] = self.folder / f"{len(self.made)}.pch"
                flags = [flag for flag in flags_of(command) if not flag.startswith(("-DKEYCLEAVE", "-DQT_TESTCASE"))]
                subprocess.run([CLANG, "-w", "-xc++-header", "-fpch-instantiate-templates", *flags, header, "-o",
                                self.made[header]], check=True)
        return ["-include-pch", str(self.made[header])]


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def with_own_includes(path: Path, found: set[Path]) -> set[Path]:
    if path not in found and path.is_file():
        found.add(path)
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith('#include "'):
                with_own_includes(ROOT / line.split('"')[1], found)
    return found


def check(source: Path, command: str, setup: bytes, headers: Headers) -> bool:
    flags = flags_of(command)
    inputs = hashlib.sha256(setup + " ".join(flags).replace(str(ROOT), "").encode())
    for path in sorted(with_own_includes(source, set())):
        inputs.update(digest_of(path))
    stamp = CACHE / inputs.hexdigest()
    if stamp.exists():
        return True
    flags += headers.flags_for(command)
    run = subprocess.run([TIDY, "--quiet", str(source), "--", *flags], capture_output=True, text=True, check=False)
    if run.returncode == 0:
        stamp.touch()
    else:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    CACHE.mkdir(parents=True, exist_ok=True)
    setup = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    setup += digest_of(ROOT / ".clang-tidy") + digest_of(ROOT / "tests" / ".clang-tidy")
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    entries = [entry for entry in entries if build not in Path(entry["file"]).parents]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        headers = Headers(Path(folder))
        passed = list(pool.map(lambda entry: check(Path(entry["file"]), entry["command"], setup, headers), entries))
    print(f"clang-tidy: {passed.count(True)} of {len(passed)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
