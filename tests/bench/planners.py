"""Grounding, exhaustive search and proofs of unsolvability, against Fast Downward and SymK."""

import json
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from harness import Bench, header, measure, median_of, row

TRANSLATOR_SECONDS = 10
PEER_SECONDS = 10
# Fast Downward's exit codes for a proof by its translator and by its search. SymK ends its
# exhausted search with 12.
UNSOLVABLE = {10, 11}


def tasks(bench: Bench, suite: str) -> Iterator[tuple[list[Path], dict[str, object]]]:
    for line in (bench.corpus.parent / "expected.jsonl").read_text().splitlines():
        if (task := json.loads(line))["suite"] == suite:
            yield [bench.corpus.parent / task[part] for part in ("domain", "problem")], task


def grounding(bench: Bench) -> None:
    """A translator run that is stopped counts as if it had finished then."""
    rows = []
    for files, _ in tasks(bench, "ipc"):
        ours = median_of(3, [bench.aem, "explore", *files, "--max-states", "0"])
        theirs = measure(bench.python("-m", "fast_downward.translate", *files), TRANSLATOR_SECONDS)
        assert ours.status == 0, ours.output
        rows.append((theirs.seconds / ours.seconds, f"{files[1].parent.name}/{files[1].stem}", ours, theirs))
    rows.sort(key=lambda it: it[0])
    header("Task", "aem", "Translator", "Times as fast")
    for label, (ratio, name, ours, theirs) in [("worst", rows[0]), ("median", rows[len(rows) // 2]), ("best", rows[-1])]:
        row(f"{label}: {name}", f"{ours.seconds * 1000:.0f} ms", f"{theirs.seconds * 1000:.0f} ms", f"{ratio:.1f}")
    row(f"geometric mean of {len(rows)}", "", "", f"{geometric_mean(it[0] for it in rows):.1f}")


def shuffle(folder: Path, tiles: int, rooms: int) -> list[Path]:
    """Turning three tiles at a time cannot swap two, which nothing short of every state shows."""
    (folder / "domain.pddl").write_text("""(define (domain shuffle) (:requirements :strips :typing)
      (:types tile room) (:predicates (on ?t ?u - tile) (next ?t ?u - tile) (at ?r - room) (door ?r ?s - room))
      (:action turn :parameters (?a ?b ?c ?x ?y ?z - tile)
        :precondition (and (next ?x ?y) (next ?y ?z) (on ?a ?x) (on ?b ?y) (on ?c ?z))
        :effect (and (not (on ?a ?x)) (not (on ?b ?y)) (not (on ?c ?z)) (on ?a ?y) (on ?b ?z) (on ?c ?x)))
      (:action walk :parameters (?r ?s - room) :precondition (and (at ?r) (door ?r ?s))
        :effect (and (not (at ?r)) (at ?s))))""")
    objects = [f"t{at} - tile" for at in range(tiles)] + [f"r{at} - room" for at in range(rooms)]
    init = [f"(on t{at} t{at}) (next t{at} t{(at + 1) % tiles})" for at in range(tiles)]
    init += ["(at r0)"] + [f"(door r{at} r{(at + 1) % rooms})" for at in range(rooms)]
    goal = [f"(on t{1 - at if at < 2 else at} t{at})" for at in range(tiles)] + ["(at r0)"]
    (folder / "problem.pddl").write_text(f"(define (problem p) (:domain shuffle) (:objects {' '.join(objects)})"
                                         f" (:init {' '.join(init)}) (:goal (and {' '.join(goal)})))")
    return [folder / "domain.pddl", folder / "problem.pddl"]


def exhaustive(bench: Bench) -> None:
    """The peer's time is that of its search alone."""
    header("Task", "States", "aem, one thread", "Rate", "Fast Downward", "Times as fast", "Memory", "Two threads")
    with tempfile.TemporaryDirectory() as scratch:
        for tiles, rooms in [(10, 1), (9, 6), (9, 60)]:
            name, files = f"{tiles} tiles, {rooms} room{'s' * (rooms > 1)}", shuffle(Path(scratch), tiles, rooms)
            command = [bench.aem, "explore", *files, "--engine", "explicit", "--effort", "10", "--format", "json", "--threads"]
            one, two = (median_of(3 if rooms < 60 else 1, [*command, threads]) for threads in "12")
            theirs = measure(bench.planner("up_fast_downward", *files, "--search", "astar(blind())"), 600)
            states = json.loads(one.output)["states"]
            expanded, seconds = (float(re.findall(it, theirs.output)[-1]) for it in (r"Expanded (\d+) state", r"Search time: ([\d.]+)"))
            ours_rate, their_rate = states / one.seconds, expanded / seconds
            row(name, f"{states:,}", f"{one.seconds:.2f} s", f"{ours_rate / 1e6:.2f} M/s", f"{their_rate / 1e6:.2f} M/s", f"{ours_rate / their_rate:.1f}",
                f"{one.megabytes:.0f} MB to {theirs.megabytes:.0f} MB", f"{one.seconds / two.seconds:.2f}")


def castles(bench: Bench) -> None:
    header("Castle", "States, `safe`", "`safe`", "`avoidable`", "`forced`", "`sealed`")
    for size in ["3 4 3 2", "4 5 6 3", "6 8 10 4"]:
        cells = []
        for variant in ["safe", "avoidable", "forced", "sealed"]:
            with tempfile.TemporaryDirectory() as folder:
                measure([bench.corpus.parent / "make-castle", folder, variant, *size.split()])
                if variant == "safe":
                    counted = json.loads(measure([bench.aem, "explore", folder, "--format", "json"]).output)
                    cells.append(f"{counted['states']:.0e}" if counted["complete"] else "not counted")
                run = measure([bench.aem, "check", folder, "--format", "json", "--threads", "1"])
                world = json.loads(run.output)["worlds"][0]
                cells.append(f"{world['goal' if variant == 'sealed' else 'dead_ends']}, {run.seconds:.1f} s")
        row(size, *cells)


def unsolvable(bench: Bench) -> None:
    """Two runs at a time, each on one thread, and each stopped after the same time."""
    def proves(job: tuple[str, list[Path]]) -> bool:
        match job:
            case "aem", files:
                run = measure([bench.aem, "check", *files, "--format", "json", "--threads", "1"], PEER_SECONDS)
                return '"goal": "unreachable"' in run.output
            case "Fast Downward, blind", files:
                run = measure(bench.planner("up_fast_downward", *files, "--search", "astar(blind())"), PEER_SECONDS)
                return run.status in UNSOLVABLE
            case _, files:
                return measure(bench.planner("up_symk", *files, "--search", "sym_bd()"), PEER_SECONDS).status in UNSOLVABLE | {12}

    hopeless = [files for files, task in tasks(bench, "unsolve") if task["goal"] == "unreachable"]
    header("Prover", f"Proved unsolvable, of {len(hopeless)}")
    with ThreadPoolExecutor(2) as pool:
        for prover in ["aem", "Fast Downward, blind", "SymK"]:
            row(prover, sum(pool.map(proves, ((prover, files) for files in hopeless))))
