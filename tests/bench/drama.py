"""The drama managers on the mystery: the three findings of Nelson and Mateas, and a time limit."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from harness import ROOT, Bench, header, measure, row

GAMES = 100
RUNS = [
    (15, "idle", ""),
    (15, "drama", ""),
    (15, "ttd", ""),
    (15, "drama", "--depth 1 --simulations 1"),
    (15, "drama", "--think 100 --threads 1 --games 30"),
    (50, "drama", ""),
    (50, "ttd", ""),
]


def with_weight_of_choices(percent: int, folder: Path) -> Path:
    """The other weights add up to 85."""
    world = shutil.copytree(ROOT / "examples" / "mystery", folder / str(percent), dirs_exist_ok=True)
    story = world / "problem.story"
    story.write_text(re.sub(r"\(choices \d+\)", f"(choices {85 * percent / (100 - percent)})", story.read_text()))
    return world


def table(bench: Bench) -> None:
    header("Choices", "Manager", "Options", "Quality", "Percentile", "Plot points", "Interventions", "Different stories", "MB")
    with tempfile.TemporaryDirectory() as folder:
        for percent, manager, options in RUNS:
            games = "" if "--games" in options else f"--games {GAMES}"
            arguments = f"--manager {manager} --player plot --format json {games} {options}".split()
            run = measure([bench.aem, "eval", with_weight_of_choices(percent, Path(folder)), *arguments], 1200)
            it = json.loads(run.output)["managers"][0]
            figures = [f"{it[name]:.1f} ± {it[name] - it[name + '_ci95'][0]:.1f}" for name in ("quality", "quality_percentile")]
            row(f"{percent}%", f"`{manager}`", options and f"`{options}`", *figures, f"{it['plot_points']:.1f}",
                f"{it['interventions']:.1f}", f"{it['distinct_stories']} of {it['games']}", f"{run.megabytes:.0f}")
