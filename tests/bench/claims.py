"""Tests, the chart and the report of `gullwrack`, against a check of it with no tests."""

import json
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, header, measure, row

CLAIMS = [
    "(possible (ending keeper))",
    "(possible (ending smuggler))",
    "(possible (ending drowned))",
    "(possible (at wren tower)) :avoiding (has wren rope)",
    "(possible (ending keeper)) :avoiding (has wren cutlass)",
    "(never (and (sailed) (dead)))",
    "(never (and (has wren oar) (has wren apple)))",
    "(never (< (coins) 0))",
    "(never (and (has wren rope) (has wren music-box)))",
    "(before (goat-fed) (has wren oar))",
    "(before (has wren iron-key) (has wren locket))",
    "(before (has wren lantern) (has wren clapper))",
    "(before (bell-hung) (beacon-lit))",
    "(needed (has wren oar))",
    "(needed (has wren locket))",
    "(needed (has wren cutlass))",
    "(needed (has wren lens))",
    "(recoverable (has wren oar))",
    "(recoverable (at wren jetty))",
    "(recoverable (ending keeper))",
]


def table(bench: Bench) -> None:
    header("Command", "Time", "Times a check", "Result")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(ROOT / "examples" / "gullwrack", Path(name, "world")))
        story = folder / "problem.story"
        untested = re.split(r"\s+\(:test", story.read_text())[0]
        story.write_text(untested + ")")
        check = measure([bench.aem, "check", folder])

        def show(title: str, seconds: float, result: str = "") -> None:
            row(title, f"{seconds:.1f} s", f"{seconds / check.seconds:.2f}", result)

        show("`aem check`", check.seconds)
        chart = measure([bench.aem, "explore", folder, "--format", "dot"])
        show("`aem explore --format dot`", chart.seconds, f"{chart.output.count(' -> ')} arrows")
        show("`aem report`", measure([bench.aem, "report", folder, "--output", Path(name, "report.html")], 600).seconds)
        story.write_text(untested + "".join(f"\n(:test t{at} {claim})" for at, claim in enumerate(CLAIMS)) + ")")
        tested = measure([bench.aem, "check", folder, "--format", "json"])
        answers = Counter(test["answer"] for test in json.loads(tested.output)["worlds"][0]["tests"])
        show(f"`aem check` with {len(CLAIMS)} tests", tested.seconds, ", ".join(f"{n} {it}" for it, n in answers.items()))
