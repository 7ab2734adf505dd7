"""Installs the peers, and times whole processes."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "aem"
# These are GPL-3: they are run, and never linked or copied.
PEERS = ["fast-downward-translate==26.6.0", "up-fast-downward==1.0.0", "up-symk==1.7.0"]

Command = list[str | Path]


@dataclass
class Run:
    seconds: float
    megabytes: float
    status: int
    output: str


@dataclass
class Bench:
    aem: Path
    corpus: Path

    @cached_property
    def peers(self) -> Path:
        return install_peers()

    def python(self, *arguments: str | Path) -> Command:
        return [self.peers / "bin" / "python", *arguments]

    def planner(self, package: str, *arguments: str | Path) -> Command:
        driver = next(self.peers.glob(f"lib/*/site-packages/{package}/*/fast-downward.py"))
        return self.python(driver, *arguments)


def install_peers() -> Path:
    folder = CACHE / "peers"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS], check=True)
    return folder


def measure(command: Command, timeout: float = 120) -> Run:
    """Runs in a scratch folder. The memory is the peak of the largest process."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
        timer = threading.Timer(timeout, os.killpg, [process.pid, signal.SIGKILL])
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, process.returncode, log.read())


def median_of(count: int, command: Command) -> Run:
    return sorted((measure(command) for _ in range(count)), key=lambda run: run.seconds)[count // 2]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row("---", *["---:"] * (len(titles) - 1))
