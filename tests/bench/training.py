"""The learned manager: how long it trains, and how it plays beside the others. It needs aem-train."""

import json
import tempfile
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, header, measure, row
from managers import command
from players import rate

WORLDS = ["office", "monster", "thief", "house", "apprentice", "princess", "great-house"]
SEEDS = [1, 2]
# Not one that training has used.
EVALUATION_SEED = 99


def train(bench: Bench, world: str, model: Path, options: str, device: str = "cpu") -> dict[str, Any]:
    arguments = ["--fresh", "--format", "json", "--model", model, "--device", device, *options.split()]
    run = measure([bench.aem, "train", ROOT / "examples" / world, *arguments], 1200)
    return {**json.loads(run.output.splitlines()[-1]), "wall": run.seconds, "megabytes": run.megabytes}


def play(bench: Bench, world: str, options: str) -> dict[str, Any]:
    output = measure(command(bench, world, f"{options} --seed {EVALUATION_SEED}"), 1200).output
    return json.loads(output)["managers"][0]


def value(result: dict[str, Any]) -> str:
    if result["expected_value"] is not None:
        return f"{result['expected_value']:.1f}"
    return f"{result['value']:.1f} ± {result['value_ci95'][1] - result['value']:.1f}"


def span(figures: list[float], digits: int = 0) -> str:
    low, high = (f"{figure:,.{digits}f}" for figure in (min(figures), max(figures)))
    return low if low == high else f"{low} to {high}"


def table(bench: Bench) -> None:
    header("World", "`mediation`", "`mcts`", "`learned`, by seed", "`exact`", "Dead-end %", "Value error",
           "Seconds", "Games a second", "MB", "After 10 s")
    for world in WORLDS:
        is_large, runs, results = world == "great-house", [], []
        with tempfile.TemporaryDirectory() as folder:
            for seed in SEEDS:
                model = Path(folder, "model.safetensors")
                runs.append(train(bench, world, model, f"--seed {seed}"))
                results.append(play(bench, world, f"--manager learned --model {model} --games {2000 if is_large else 10_000}"))
            hurried = []
            for seed in [] if is_large else SEEDS:
                train(bench, world, model, f"--seed {seed} --minutes {10 / 60}")
                hurried.append(play(bench, world, f"--manager learned --model {model} --games 1")["expected_value"])
        others = [value(play(bench, world, f"--manager {name} --games {200 if is_large else 1000}")) for name in ("mediation", "mcts")]
        row(world, *others, ", ".join(map(value, results)),
            "" if is_large else value(play(bench, world, "--manager exact")),
            span([100 * it["dead_end_rate"] for it in results], 2),
            "" if is_large else span([it["value_error"] for it in results], 2),
            span([it["wall"] for it in runs]), span([it["games"] / it["seconds"] for it in runs]),
            span([it["megabytes"] for it in runs]), span(hurried, 1) if hurried else "")


def foresight(bench: Bench) -> None:
    header("Manager", "Games", "Dead-end %", "Win %", "Value")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.safetensors")
        run = train(bench, "wintermoor", model, "")
        for manager in ["idle", "mediation", "mcts", "safe", "learned --no-shield", "learned"]:
            games = 200 if manager == "mcts" else 1000
            result = play(bench, "wintermoor", f"--manager {manager} --model {model} --games {games}")
            row(f"`{manager}`", games, rate(result, "dead_end"), rate(result, "goal"), value(result))
    print(f"\nTraining took {run['wall']:.0f} s, {run['games']:,} games and {run['megabytes']:.0f} MB.")


def devices(bench: Bench) -> None:
    header("World", "CPU, games a second", "GPU", "Ratio", "Value at the gate, CPU", "GPU")
    with tempfile.TemporaryDirectory() as folder:
        for world, minutes in [("office", 0.25), ("great-house", 1), ("wintermoor", 1)]:
            runs = [train(bench, world, Path(folder, "model.safetensors"), f"--minutes {minutes}", it) for it in ("cpu", "cuda")]
            cpu, gpu = (run["games"] / run["seconds"] for run in runs)
            row(world, f"{cpu:,.0f}", f"{gpu:,.0f}", f"{gpu / cpu:.1f}", *[f"{run['value']:.1f}" for run in runs])


def gates(bench: Bench) -> None:
    names = ["value", "paper", "open"]
    header("World", *[f"`{name}`" for name in names])
    with tempfile.TemporaryDirectory() as folder:
        for world in ["apprentice", "great-house"]:
            runs = [train(bench, world, Path(folder, "model.safetensors"), f"--gate {name} --iterations 30") for name in names]
            row(world, *[f"{run['value']:.1f}" for run in runs])
