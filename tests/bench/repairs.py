"""`aem repair --write` on copies of worlds, against a check of each."""

import json
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from harness import Bench, Run, header, measure, row

MAX_BRACKETS = 30


def brackets(folder: Path) -> int:
    return sum(path.read_bytes().count(b"(") for path in folder.glob("*.pddl"))


def check(bench: Bench, folder: Path, *options: str) -> tuple[Run, dict]:
    run = measure([bench.aem, "check", folder, "--format", "json", *options])
    return run, json.loads(run.output)


def has_dead_ends(report: dict) -> bool:
    """Those that are all known, in a world that can be won."""
    is_settled = all(it["code"] != "incomplete" for it in report["diagnostics"])
    return is_settled and any(it["goal"] == "reachable" and it["dead_ends"] != "none" for it in report["worlds"])


def small_worlds(bench: Bench) -> None:
    """Those that a tenth of the budget settles. Each problem is taken without the others of its domain."""
    header("World", "Dead-ends afterwards", "New brackets", "Repair", "Times a check")
    shared = bench.corpus.parent
    freed: list[bool] = []
    sizes: list[int] = []
    for line in (shared / "expected.jsonl").read_text().splitlines():
        world = json.loads(line)
        if world["suite"] not in ("worlds", "story"):
            continue
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for part in ("domain", "problem"):
                shutil.copyfile(shared / world[part], folder / f"{part}.pddl")
            if not has_dead_ends(check(bench, folder, "--effort", "0.1")[1]):
                continue
            before = brackets(folder)
            checking, _ = check(bench, folder)
            repair = measure([bench.aem, "repair", folder, "--write"], 600)
            verdict = check(bench, folder)[1]["worlds"][0]["dead_ends"]
            added = brackets(folder) - before
        freed.append(verdict == "none" and added <= MAX_BRACKETS)
        if verdict == "none":
            sizes.append(added)
        row(world["problem"], f"`{verdict}`", added, f"{repair.seconds:.2f} s", f"{repair.seconds / checking.seconds:.0f}")
    print(f"\n{sum(freed)} of {len(freed)} are freed with at most {MAX_BRACKETS} new brackets;",
          f"the median is {statistics.median(sizes):.0f}.")


def games(bench: Bench) -> None:
    """A bug is mended if no finding of a later check ends in its fatal move."""
    header("Game", "Bugs mended", "Repairs", "New brackets", "Dead-ends afterwards", "Walkthrough", "Repair", "Times a check")
    for source in sorted(bench.corpus.parent.glob("games/*/buggy")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for path in source.iterdir():
                shutil.copyfile(path, folder / path.name)
            before = brackets(folder)
            checking, _ = check(bench, folder)
            repair = measure([bench.aem, "repair", folder, "--write"], 600)
            _, report = check(bench, folder)
            added = brackets(folder) - before
        fatal = [it["witness"][-1] for it in report["diagnostics"] if it["code"] in ("softlock", "dead-end")]
        bugs = json.loads((source.parent / "bugs.json").read_text())
        mended = sum(not any(re.search(bug["fatal"], move) for move in fatal) for bug in bugs)
        is_intact = not any(it["file"].endswith(".plan") for it in report["diagnostics"])
        row(source.parent.name, f"{mended} of {len(bugs)}", repair.output.count("  Repair: "), added,
            f"`{report['worlds'][0]['dead_ends']}`", "intact" if is_intact else "broken",
            f"{repair.seconds:.0f} s", f"{repair.seconds / checking.seconds:.0f}")
