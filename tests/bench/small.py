"""A whole check of each small example, against one plan from Fast Downward."""

from harness import ROOT, Bench, header, median_of, row

WORLDS = ["ferry", "mansion", "office", "thief", "monster", "apprentice", "house"]


def table(bench: Bench) -> None:
    header("World", "`aem check`", "Memory", "Fast Downward", "Ratio")
    for name in WORLDS:
        files = [ROOT / "examples" / name / f"{part}.pddl" for part in ("domain", "problem")]
        ours = median_of(21, [bench.aem, "check", *files])
        theirs = median_of(5, bench.planner("up_fast_downward", *files, "--search", "astar(blind())"))
        assert ours.status in (0, 1) and "Solution found" in theirs.output
        row(name, f"{ours.seconds * 1000:.1f} ms", f"{ours.megabytes:.0f} MB",
            f"{theirs.seconds * 1000:.0f} ms", f"1/{theirs.seconds / ours.seconds:.0f}")
