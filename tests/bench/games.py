"""Full-size games: a plan against Fast Downward's `lama-first`, and a whole check."""

import json
import re
import tempfile
import time
from pathlib import Path

from editor import Session
from harness import Bench, header, measure, row

PEER_SECONDS = 60


def plans(bench: Bench, files: list[Path]) -> list[str]:
    """The peer reads what `aem compile` writes, and is not charged for the compiling."""
    ours = measure([bench.aem, "plan", *files, "--threads", "1"])
    with tempfile.TemporaryDirectory() as folder:
        assert measure([bench.aem, "compile", *files, "--output", folder]).status == 0
        compiled = [Path(folder, f"{part}.pddl") for part in ("domain", "problem")]
        theirs = measure(bench.planner("up_fast_downward", "--alias", "lama-first", *compiled), PEER_SECONDS)
    has_plan = [ours.status == 0, "Solution found" in theirs.output]
    times = [f"{run.seconds:.1f} s" if found else f"none in {run.seconds:.0f} s" for run, found in zip([ours, theirs], has_plan)]
    ratio = f"{'' if has_plan[1] else 'over '}{theirs.seconds / ours.seconds:.0f}" if has_plan[0] else ""
    return [*times, ratio]


def first_finding(bench: Bench, folder: Path) -> float:
    """From the start of the language server, as an editor would see it."""
    start = time.perf_counter()
    session = Session(bench.aem, folder)
    session.wait_for(lambda body: b'"code":"softlock"' in body or b'"code":"dead-end"' in body)
    session.process.kill()
    return time.perf_counter() - start


def table(bench: Bench) -> None:
    header("Game", "`aem plan`", "`lama-first`", "Times as fast", "Dead-ends", "Bugs found", "First finding", "Whole check", "Memory")
    for domain in sorted(bench.corpus.parent.glob("games/*/*/domain.pddl")):
        folder = domain.parent
        check = measure([bench.aem, "check", folder, "--format", "json", "--threads", "1"])
        report = json.loads(check.output)
        fatal = [it["witness"][-1] for it in report["diagnostics"] if it["code"] in ("softlock", "dead-end")]
        bugs = [] if folder.name == "mended" else json.loads((folder.parent / "bugs.json").read_text())
        found = sum(any(re.search(bug["fatal"], move) for move in fatal) for bug in bugs)
        row(f"{folder.parent.name}, {folder.name}", *plans(bench, [domain, folder / "problem.pddl"]),
            f"`{report['worlds'][0]['dead_ends']}`", f"{found} of {len(bugs)}" if bugs else "",
            f"{first_finding(bench, folder):.1f} s" if fatal else "", f"{check.seconds:.1f} s", f"{check.megabytes:.0f} MB")
