"""The simulated players in full-size games, and `safe` in worlds that cannot be listed."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, header, measure, row
from play import latencies

GAMES = ["gullwrack", "barrow", "saltmarket"]
FLIP = """(:action flip :parameters (?p - player ?s - switch)
    :effect (and (when (on ?s) (not (on ?s))) (when (not (on ?s)) (on ?s))))"""


def evaluate(bench: Bench, world: Path, options: str) -> list[dict[str, Any]]:
    run = measure([bench.aem, "eval", world, "--format", "json", *options.split()], 3600)
    return json.loads(run.output)["managers"]


def rate(result: dict[str, Any], name: str) -> str:
    low, high = result[f"{name}_rate_ci95"]
    return f"{100 * result[f'{name}_rate']:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def full_size(bench: Bench) -> None:
    header("Game", "`cooperative` wins, mended: `idle`", "`mediation`", "`adversarial` is stuck: `idle`",
           "`curious` is stuck: `mediation`", "`safe`", "`curious` wins: `mediation`", "`safe`")
    for game in GAMES:
        mended, buggy = (bench.corpus.parent / "games" / game / it for it in ("mended", "buggy"))
        cooperative = evaluate(bench, mended, "--player cooperative --manager idle,mediation")
        stuck = evaluate(bench, buggy, "--player adversarial --manager idle")
        curious = evaluate(bench, buggy, "--player curious --manager mediation,safe")
        row(game, *[rate(it, "goal") for it in cooperative], *[rate(it, "dead_end") for it in stuck + curious],
            *[rate(it, "goal") for it in curious])


def add_switches(example: str, folder: Path) -> None:
    domain, problem = ((ROOT / "examples" / example / f"{it}.pddl").read_text() for it in ("domain", "problem"))
    for section, more in [(":requirements", ":adl"), (":types", "switch - object"), (":predicates", "(on ?s - switch)")]:
        domain = domain.replace(f"({section}", f"({section} {more}")
    (folder / "domain.pddl").write_text(domain.replace("(:action", f"{FLIP} (:action", 1))
    switches = " ".join(f"switch{number}" for number in range(40))
    (folder / "problem.pddl").write_text(problem.replace("(:objects", f"(:objects {switches} - switch"))


def safety(bench: Bench) -> None:
    header("World", "`idle`, dead-end %", "`safe`, dead-end %", "Reply at p95, ms")
    for world in ["office", "monster", "castle"]:
        with tempfile.TemporaryDirectory() as folder:
            if world == "castle":
                subprocess.run([bench.corpus.parent / "make-castle", folder, *"avoidable 4 5 6 3".split()], check=True)
            else:
                add_switches(world, Path(folder))
            results = evaluate(bench, Path(folder), "--player adversarial --manager idle,safe --games 1000")
            manager, seconds = latencies(bench, folder)
        assert manager == "safe"
        row(world, *[rate(it, "dead_end") for it in results], f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.1f}")
