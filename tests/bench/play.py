"""How long `aem play` takes to understand a typed command and answer it, manager included."""

import json
import random
import statistics
import subprocess
import time

from harness import ROOT, Bench, header, median_of, row

COMMANDS = 200


def latencies(bench: Bench, world: str) -> tuple[str, list[float]]:
    player, seconds = random.Random(0), []
    command = [bench.aem, "play", world, "--stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8") as aem:

        def call(**request: str) -> dict:
            print(json.dumps(request), file=aem.stdin, flush=True)
            return json.loads(aem.stdout.readline())["state"]

        state = call(op="start")
        for _ in range(COMMANDS):
            text = player.choice([move["text"] for move in state["moves"]] or ["wait"])
            start = time.perf_counter()
            state = call(op="say", text=f"could you {text} please")
            seconds.append(time.perf_counter() - start)
            if state["outcome"] != "playing":
                state = call(op="start")
    return state["manager"], seconds


def table(bench: Bench) -> None:
    header("World", "Manager", "Median, ms", "p95, ms", "p95 / one `aem check`")
    for problem in sorted(ROOT.glob("examples/*/problem.?ddl")):
        manager, seconds = latencies(bench, str(problem.parent))
        slow, check = statistics.quantiles(seconds, n=20)[-1], median_of(3, [bench.aem, "check", problem.parent])
        row(problem.parent.name, f"`{manager}`", f"{1000 * statistics.median(seconds):.1f}", f"{1000 * slow:.1f}", f"{slow / check.seconds:.2f}")
