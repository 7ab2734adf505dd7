"""The language server on a world of 5,000 lines, among many small ones, and on a full-size game."""

import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, header, median_of, row

Json = Any
QUESTS = 700
WORLDS = 400


def world(folder: Path, is_hard: bool) -> Path:
    """A chain of quests. The hard one adds a puzzle with no solution, which takes any budget."""
    lines = ["(define (domain saga)", "  (:requirements :adl)", "  (:types player npc - character character room tile)",
             "  (:predicates", "    (at ?c - character ?r - room) (door ?a ?b - room) (on ?t ?u - tile) (next ?t ?u - tile)"]
    lines += [f"    (done{quest})" for quest in range(QUESTS + 1)]
    lines += ["  )"]
    for quest in range(QUESTS):
        lines += ["", f"  ; Quest {quest}.", f"  (:action quest{quest}", "    :parameters (?p - player ?n - npc ?r - room)",
                  f"    :precondition (and (done{quest}) (at ?p ?r) (at ?n ?r))",
                  f"    :effect (and (not (done{quest})) (done{quest + 1})))"]
    lines += ["  (:action walk :parameters (?c - character ?a ?b - room)",
              "    :precondition (and (at ?c ?a) (door ?a ?b)) :effect (and (not (at ?c ?a)) (at ?c ?b)))",
              "  (:action turn :parameters (?a ?b ?c ?x ?y ?z - tile)",
              "    :precondition (and (next ?x ?y) (next ?y ?z) (on ?a ?x) (on ?b ?y) (on ?c ?z))",
              "    :effect (and (not (on ?a ?x)) (not (on ?b ?y)) (not (on ?c ?z)) (on ?a ?y) (on ?b ?z) (on ?c ?x))))"]
    tiles = range(14 if is_hard else 0)
    init = [f"(door r{a} r{b}) (door r{b} r{a})" for a, b in zip(range(4), range(1, 5))]
    init += [f"(on t{at} t{at}) (next t{at} t{(at + 1) % 14})" for at in tiles]
    goal = [f"(on t{1 - at if at < 2 else at} t{at})" for at in tiles]
    (folder / "problem.pddl").write_text(
        f"(define (problem p) (:domain saga) (:objects hero - player sage - npc r0 r1 r2 r3 r4 - room"
        f" {' '.join(f't{at} - tile' for at in tiles)})\n(:init (done0) (at hero r0) (at sage r4) {' '.join(init)})\n"
        f"(:goal (and (done{QUESTS}) {' '.join(goal)})))")
    (folder / "domain.pddl").write_text("\n".join(lines) + "\n")
    return folder


class Session:
    """Has the `domain.pddl` of a folder open."""

    def __init__(self, aem: Path, folder: Path, effort: float = 1, root: Path | None = None) -> None:
        text = (folder / "domain.pddl").read_text()
        self.process = subprocess.Popen([aem, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.version = (folder / "domain.pddl").as_uri(), 0
        self.lines = [at for at, line in enumerate(text.splitlines()) if ":precondition (and (done" in line]
        self.send("initialize", {"rootUri": (root or folder).as_uri(), "initializationOptions": {"effort": effort},
                                 "capabilities": {"experimental": {"aemStatus": True}}}, id=0)
        self.send("initialized", {})
        self.send("textDocument/didOpen",
                  {"textDocument": {"uri": self.uri, "languageId": "pddl", "version": 0, "text": text}})

    def send(self, method: str, params: Json, **fields: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_it: Callable[[bytes], bool]) -> None:
        assert self.process.stdout
        while not is_it(self.process.stdout.read(int(self.process.stdout.readline().split()[1]) + 2)):
            pass

    def settle(self) -> None:
        self.send("workspace/symbol", {"query": "~"}, id=2)
        self.wait_for(lambda body: b'"id":2' in body)
        self.send("workspace/didChangeConfiguration", {"settings": {}})
        self.wait_for(lambda body: b'"busy":false' in body)

    def timed(self, is_answer: bytes, method: str, params: Json, **fields: int) -> float:
        start = time.perf_counter()
        self.send(method, params, **fields)
        self.wait_for(lambda body: is_answer in body)
        return time.perf_counter() - start

    def type_and_erase(self, chance: random.Random, line: int, column: int, pauses: bool) -> list[float]:
        """Misspells a predicate and mends it. In a pause, the engine analyses the misspelt world."""
        times = []
        for end, text in [(column, chance.choice("abcdefghijklmnopqrstuvwxyz")), (column + 1, "")]:
            self.version += 1
            place = {"start": {"line": line, "character": column}, "end": {"line": line, "character": end}}
            times.append(self.timed(b'"version":%d' % self.version, "textDocument/didChange", {
                "textDocument": {"uri": self.uri, "version": self.version},
                "contentChanges": [{"range": place, "text": text}]}))
            if pauses:
                self.settle()
        return times

    def hovers(self, chance: random.Random) -> list[float]:
        times = []
        for _ in range(400):
            time.sleep(0.002)
            place = {"line": chance.choice(self.lines) - 2, "character": 13}
            times.append(self.timed(b'"id":1}', "textDocument/hover",
                                    {"textDocument": {"uri": self.uri}, "position": place}, id=1))
        return times

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


def p95(times: list[float]) -> float:
    return sorted(times)[len(times) * 95 // 100] * 1000


def keystroke_among(aem: Path, count: int, chance: random.Random) -> float:
    """The median in milliseconds, in one of some offices that each have a room of their own and a plan."""
    domain, problem = ((ROOT / "examples" / "office" / name).read_text() for name in ["domain.pddl", "problem.pddl"])
    with tempfile.TemporaryDirectory() as name:
        for number in range(count):
            folder = Path(name, f"office{number}")
            folder.mkdir()
            (folder / "domain.pddl").write_text(domain)
            (folder / "problem.pddl").write_text(problem.replace("(:objects", f"(:objects attic{number} - room"))
            (folder / "start.plan").write_text("(move visitor porch hall)\n")
        session = Session(aem, folder, root=Path(name))
        session.settle()
        line, text = next(it for it in enumerate(domain.splitlines()) if ":precondition (and (" in it[1])
        column = text.index("(and (") + len("(and (")
        times = [it for _ in range(1000) for it in session.type_and_erase(chance, line, column, pauses=False)]
        session.process.kill()
    return statistics.median(times) * 1000


def mending(aem: Path) -> tuple[float, float]:
    """Stops the locket being given away. Gives the seconds until every other dead-end that the search
    ends with has its finding again, and until it does end."""
    def dead_ends(body: bytes) -> Counter[int] | None:
        message = json.loads(body)
        if message.get("method") != "textDocument/publishDiagnostics" or message["params"]["uri"] != session.uri:
            return None
        found = message["params"]["diagnostics"]
        return Counter(it["range"]["start"]["line"] for it in found if it["code"] in ("softlock", "dead-end"))

    def watch(body: bytes) -> bool:
        if (lines := dead_ends(body)) is not None:
            shown.append((time.perf_counter(), lines))
        return bool(shown) and b'"busy":false' in body

    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(ROOT / "examples" / "gullwrack", Path(name, "gullwrack")))
        session = Session(aem, folder)
        shown: list[tuple[float, Counter[int]]] = []
        session.wait_for(watch)
        before, shown = shown[-1][1], []
        text = (folder / "domain.pddl").read_text()
        mended = text.replace("(covets ?n ?i))", "(covets ?n ?i) (not (= ?i locket)))")
        start = time.perf_counter()
        session.send("textDocument/didChange", {
            "textDocument": {"uri": session.uri, "version": 1}, "contentChanges": [{"text": mended}]})
        session.wait_for(watch)
        end = time.perf_counter()
        session.process.kill()
    surviving = before & shown[-1][1]
    assert surviving and surviving != before
    last_lacking = max(at for at, (_, lines) in enumerate(shown) if not surviving <= lines)
    return shown[last_lacking + 1][0] - start, end - start


def table(bench: Bench) -> None:
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        session = Session(bench.aem, world(folder, is_hard=False))
        cold = median_of(5, [bench.aem, "check", folder]).seconds * 1000
        session.settle()
        idle, keystrokes, memory = p95(session.hovers(chance)), [], []
        for edits in range(2, 10_001, 2):
            pauses = edits % 20 == 0 and edits <= 100 or edits % 100 == 0
            keystrokes += session.type_and_erase(chance, chance.choice(session.lines), 26, pauses)
            if edits % 100 == 0:
                memory.append(session.megabytes())
        session.process.kill()

        session = Session(bench.aem, world(folder, is_hard=True), effort=100)
        time.sleep(1)
        busy = p95(session.hovers(chance))
        session.send("workspace/didChangeConfiguration", {"settings": {"effort": 100}})
        session.wait_for(lambda body: b'"busy":true' in body)
        session.process.kill()
    alone, among = (keystroke_among(bench.aem, count, chance) for count in [1, WORLDS])
    back, searched = mending(bench.aem)
    header("Measure", "aem", "Compared with", "Ratio")
    row("Keystroke to diagnostics, p95", f"{p95(keystrokes):.1f} ms", f"a cold check, {cold:.0f} ms", f"{p95(keystrokes) / cold:.2f}")
    row("Hover during a search, p95", f"{busy:.2f} ms", f"when idle, {idle:.2f} ms", f"{busy / idle:.2f}")
    row("Memory after 10,000 edits", f"{memory[-1]:.0f} MB", f"after 100, {memory[0]:.0f} MB", f"{memory[-1] / memory[0]:.2f}")
    row(f"Keystroke among {WORLDS} worlds, median", f"{among:.2f} ms", f"in one alone, {alone:.2f} ms", f"{among / alone:.2f}")
    row("`gullwrack`'s other findings back after one is mended", f"{back:.2f} s", f"the whole search, {searched:.1f} s", f"{back / searched:.2f}")
