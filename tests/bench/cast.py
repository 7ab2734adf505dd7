"""How fast the cast plays the comedy on one core, and with more and more neighbours in the same house."""

import json
import shutil
import tempfile
from pathlib import Path

from harness import ROOT, Bench, header, median_of, row

SIZES = [4, 10, 20, 40]


def crowded(size: int, folder: Path) -> Path:
    world = shutil.copytree(ROOT / "examples" / "comedy", folder / str(size))
    extras = [f"neighbour{number}" for number in range(size - 4)]
    edits = [
        ("problem.hddl", "gus - npc", f"gus {' '.join(extras)} - npc"),
        ("problem.hddl", "(:init", "(:init" + "".join(f" (at {it} hall)" for it in extras)),
        ("problem.story", "(:tags by-diary", "".join(f"(:role {it} (pass-time {it}))\n" for it in extras) + "(:tags by-diary"),
    ]
    for name, old, new in edits:
        (world / name).write_text((world / name).read_text().replace(old, new))
    return world


def table(bench: Bench) -> None:
    header("Characters", "Stories a second", "µs a round", "Round / that of 4", "Cast / 4")
    with tempfile.TemporaryDirectory() as folder:
        costs: list[float] = []
        for size in SIZES:
            command = [bench.aem, "eval", crowded(size, Path(folder)), "--threads", "1", "--effort", "0.05", "--format", "json"]
            games = 100_000 // size
            setup, run = (median_of(3, [*command, "--games", str(it)]) for it in (1, games))
            seconds = run.seconds - setup.seconds
            costs.append(seconds / games / json.loads(run.output)["managers"][0]["mean_rounds"])
            row(size, f"{games / seconds:,.0f}", f"{1e6 * costs[-1]:.1f}", f"{costs[-1] / costs[0]:.1f}", size / 4)
