"""The runtime: its size, how fast it loads beside a check, and its replies in a browser beside the C library's."""

import ctypes
import gzip
import json
import random
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, header, median_of, row

WEB = ROOT / "models" / "runtime" / "web"
CASES = [("gullwrack", "safe"), ("wintermoor", "safe"), ("wintermoor", "learned"), ("comedy", "cast")]
REPLIES = 1000
TRAINING_MINUTES = "0.3"


@dataclass
class Native:
    load: float
    replies: float
    restore: float
    requests: list[str]
    answers: list[str]


def play_natively(library: ctypes.CDLL, file: bytes, manager: str) -> Native:
    """A random player, who takes back what ends the game."""
    library.aem_open.restype, library.aem_request.restype = ctypes.c_void_p, ctypes.c_char_p
    start = time.perf_counter()
    story = ctypes.c_void_p(library.aem_open(file, ctypes.c_size_t(len(file)), manager.encode()))
    game = Native(time.perf_counter() - start, 0, 0, [], [])

    def call(**request: object) -> tuple[dict, float]:
        game.requests.append(json.dumps(request))
        start = time.perf_counter()
        answer = library.aem_request(story, game.requests[-1].encode())
        seconds = time.perf_counter() - start
        game.answers.append(answer.decode())
        return json.loads(answer), seconds

    player, state, replies = random.Random(0), call(op="start")[0]["state"], 0
    while replies < REPLIES:
        if state["outcome"] != "playing":
            state = call(op="undo")[0]["state"]
            continue
        state = call(op="act", move=player.choice(state["moves"] + [{"move": None}])["move"])[0]["state"]
        if state["outcome"] == "playing":
            answer, seconds = call(op="reply")
            state, replies, game.replies = answer["state"], replies + 1, game.replies + seconds
    game.restore = call(op="restore", save=call(op="save")[0]["save"])[1]
    library.aem_close(story)
    return game


def table(bench: Bench) -> None:
    for command in [["ci", "--ignore-scripts"], ["run", "build"], ["run", "bundle-tests"]]:
        subprocess.run(["npm", "--silent", *command], cwd=WEB, check=True, stdout=subprocess.DEVNULL)
    wasm = (WEB / "dist" / "aem.wasm").read_bytes()
    print(f"aem.wasm: {len(wasm) / 1e6:.2f} MB, or {len(gzip.compress(wasm)) / 1e6:.2f} MB with gzip\n")
    library = ctypes.CDLL(str(bench.aem.with_name("libaem_runtime.so")))
    header("World", "Manager", "File, KB", "Load, ms", "Check / load", "First load in a browser, ms", "Check / that", "Reply, ms", "In a browser / native", "Restore, s")
    with tempfile.TemporaryDirectory() as folder:
        for name, manager in CASES:
            world = shutil.copytree(ROOT / "examples" / name, Path(folder, f"{name}-{manager}"))
            file, lines = world / "story.aem", world / "requests"
            if manager == "learned":
                subprocess.run([bench.aem, "train", world, "--minutes", TRAINING_MINUTES], check=True, capture_output=True)
            subprocess.run([bench.aem, "export", world, "--manager", manager, "--output", file], check=True, capture_output=True)
            check = median_of(3, [bench.aem, "check", world])
            native = play_natively(library, file.read_bytes(), manager)
            lines.write_text("\n".join(native.requests))
            timing = subprocess.run(["node", WEB / "dist" / "test" / "timing.js", file, manager, lines], check=True, capture_output=True)
            web = json.loads(timing.stdout)
            assert web["answers"] == native.answers, f"the browser played another game of {name}"
            row(name, f"`{manager}`", f"{file.stat().st_size / 1e3:.0f}", f"{1000 * native.load:.0f}", f"{check.seconds / native.load:.0f}",
                f"{1000 * web['load']:.0f}", f"{check.seconds / web['load']:.0f}",
                f"{1000 * native.replies / REPLIES:.2f}", f"{web['replies'] / native.replies:.1f}", f"{native.restore:.2f}")
