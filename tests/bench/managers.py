"""The experience managers: their speed, and the tables of docs/evaluation.md."""

import json
from typing import Any

from harness import ROOT, Bench, header, measure, median_of, row
from small import WORLDS

MANAGERS = ["idle", "mediation", "mcts", "exact"]
GAMES = 1000
# From the paper's tables 1 and 2: the dead-ends at each depth with their share of the branches,
# and mean depth, goal %, dead-end % and value.
PAPER_BREADTH = {
    "office": {"GME": ([0, 0, 0, 1, 5, 25, 105, 421], 2.5), "AEM": ([0] * 8, 0)},
    "monster": {"GME": ([0, 0, 3, 12, 48, 174, 633, 2268], 8.8), "AEM": ([0] * 8, 0)},
    "thief": {"GME": ([0, 1, 3, 12, 40, 147], 7.1), "AEM": ([0, 1, 1, 1, 1, 1], 0.06)},
    "house": {"GME": ([0, 1, 4, 15, 50, 161], 14.4), "AEM": ([0, 0, 1, 1, 1, 1], 0.1)},
}
PAPER_TRACES = {
    "office": {"GME": (32.73, 34, 36, 13), "AEM": (37.39, 54, 0, 77)},
    "monster": {"GME": (17.06, 11, 81, -66), "AEM": (47.36, 13, 0, 56.5)},
    "thief": {"GME": (18.74, 9, 87, -76), "AEM": (43.95, 8, 11, 37.5)},
    "house": {"GME": (16.68, 17, 75, -54), "AEM": (27.53, 76, 2, 85)},
    "apprentice": {"GME": (35.97, 18, 32, 11), "AEM": (40.30, 32, 15, 43.5)},
}


def command(bench: Bench, world: str, options: str) -> list[Any]:
    return [bench.aem, "eval", ROOT / "examples" / world, "--format", "json", *options.split()]


def speed(bench: Bench) -> None:
    header("World", "Solving with `exact`", "Fast Downward", "Ratio", "Moves a second, `idle`")
    for world in WORLDS:
        files = [ROOT / "examples" / world / f"{part}.pddl" for part in ("domain", "problem")]
        ours = median_of(21, command(bench, world, "--manager exact --games 1"))
        theirs = median_of(5, bench.planner("up_fast_downward", *files, "--search", "astar(blind())"))
        played = median_of(3, command(bench, world, "--manager idle --games 400000 --threads 1"))
        rate = json.loads(played.output)["managers"][0]["moves"] / played.seconds
        row(world, f"{ours.seconds * 1000:.1f} ms", f"{theirs.seconds * 1000:.0f} ms",
            f"1/{theirs.seconds / ours.seconds:.0f}", f"{rate / 1e6:.0f} million")


def evaluation(bench: Bench) -> None:
    results = {}
    for world in PAPER_TRACES:
        depth = len(PAPER_BREADTH[world]["GME"][0]) if world in PAPER_BREADTH else 1
        options = f"--manager {','.join(MANAGERS)} --games {GAMES} --breadth {depth}"
        results[world] = json.loads(measure(command(bench, world, options), 1200).output)["managers"]

    header("World", "Manager", *map(str, range(1, 9)), "% of branches")
    for world, paper in PAPER_BREADTH.items():
        rows = {f"*paper: {name}*": figures for name, figures in paper.items()}
        for ours in results[world]:
            last = ours["breadth"][-1]
            rows[f"`{ours['name']}`"] = [int(it["dead_ends"]) for it in ours["breadth"]], 100 * last["dead_ends"] / last["branches"]
        for name, (counts, share) in rows.items():
            row(world, name, *counts, *[""] * (8 - len(counts)), f"{share:.2f}")
    print()
    header("World", "Manager", "Mean rounds", "Goal %", "Dead-end %", "Value", "Exact value")
    for world, paper in PAPER_TRACES.items():
        for name, figures in paper.items():
            row(world, f"*paper: {name}*", *figures, "")
        for ours in results[world]:
            exact, margin = ours["expected_value"], ours["value_ci95"][1] - ours["value"]
            row(world, f"`{ours['name']}`", f"{ours['mean_rounds']:.1f}", f"{100 * ours['goal_rate']:.0f}",
                f"{100 * ours['dead_end_rate']:.0f}", f"{ours['value']:.1f} ± {margin:.1f}", "" if exact is None else f"{exact:.1f}")
