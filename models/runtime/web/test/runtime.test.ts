// One game over `--stdio`, through C and in a browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";

import type { Page } from "playwright-core";

import type { Op, SavedGame, State } from "../src/index";
import { PACKAGE, type Pipe, REPOSITORY, compile, pipeTo, withBrowser } from "./hosts";

const ROUNDS = 24;
const MODEL = ["--model", "tests/models/office-1.safetensors"];
/** Listed, solved by diagrams and hunted; with motives, numbers, plot points and roles. */
const WORLDS = [
  { name: "office", flags: MODEL, managers: ["idle", "mediation", "safe", "exact", "mcts", "learned"], set: "(furnace-lit cellar)" },
  { name: "princess", flags: [], managers: ["mediation"] },
  { name: "great-house", flags: [], managers: ["safe"] },
  { name: "gullwrack", flags: ["--effort", "0.2"], managers: ["safe", "mcts"], set: "(lamp-lit)" },
  { name: "mystery", flags: ["--max-states", "0"], managers: ["drama", "ttd"], set: "(noticed lamp)" },
  { name: "comedy", flags: [], managers: ["cast"], set: "(offended bea)" },
];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "aem-runtime-"));
after(() => {
  fs.rmSync(folder, { recursive: true });
});

interface Game {
  requests: string[];
  answers: string[];
  /** How many requests came before the save. */
  saved: number;
  save: SavedGame | undefined;
}

/** Every sort of request, with moves picked by a fixed rule. `fact` is turned over near the end. */
async function play(pipe: Pipe, fact: string | undefined): Promise<Game> {
  const game: Game = { requests: [], answers: [], saved: 0, save: undefined };
  const call = async (op: Op, fields = {}): Promise<{ state: State; save?: SavedGame }> => {
    const request = JSON.stringify({ op, ...fields });
    const answer = await pipe.call(request);
    game.requests.push(request);
    game.answers.push(answer);
    return JSON.parse(answer) as { state: State };
  };
  await call("start", { seed: 7 });
  await call("map");
  for (let round = 1; round <= ROUNDS; round++) {
    const { state } = await call("state");
    const move = state.moves.at((round * round) % (state.moves.length + 1));
    if (state.outcome !== "playing" || round % 7 === 0) {
      await call("undo");
    } else if (round % 3 === 0) {
      await call("say", { text: `maybe ${move?.text ?? "wait"}` });
      if (game.save === undefined && round >= ROUNDS / 3) {
        game.save = (await call("save")).save;
        game.saved = game.requests.length;
      }
      await call("say", { text: "1" });
    } else {
      await call("foresee", { move: move?.move ?? "(none)" });
      await call("act", { move: move?.move ?? null });
      await call("reply");
    }
    if (fact !== undefined && round === ROUNDS - 6) await call("set", { facts: { [fact]: !state.facts.includes(fact) } });
  }
  for (const op of ["moves", "log", "plan", "save", "insight", "next"] as const) await call(op);
  return game;
}

function inBrowser(page: Page, file: string, manager: string, requests: string[]): Promise<string[]> {
  return page.evaluate(
    async (given) => {
      const story = await window.runtime.Story.open(window.module, await (await fetch(given.file)).arrayBuffer(), given.manager);
      return given.requests.map((it) => story.requestJson(it));
    },
    { file, manager, requests },
  );
}

function assertSame(answers: string[], expected: string[], requests: string[], where: string): void {
  assert.equal(answers.length, expected.length, where);
  expected.forEach((it, index) => {
    assert.deepEqual(JSON.parse(answers[index]), JSON.parse(it), `${where}: request ${String(index)}, ${requests[index].slice(0, 80)}`);
  });
}

void test("every manager is tried", () => {
  const help = execFileSync("aem", ["export", "-h"], { encoding: "utf8" }).replaceAll(/\s+/g, " ");
  const managers = /possible values: (idle[^\]]*)/.exec(help)?.[1].split(", ");
  assert.deepEqual(new Set(WORLDS.flatMap((it) => it.managers)), new Set(managers));
});

void test("a seed and its requests give one game everywhere, also across a save", (context) =>
  withBrowser(folder, async (page) => {
    const source = path.join(PACKAGE, "test", "pipe.c");
    const programs = [compile(source, folder, "-fsanitize=leak"), compile(source, folder, "-DISOLATED", "-rdynamic")];
    for (const { name, flags, managers, set } of WORLDS) {
      const [world, file] = [`examples/${name}`, path.join(folder, `${name}.aem`)];
      execFileSync("aem", ["export", world, ...flags, "--output", file], { cwd: REPOSITORY });
      for (const manager of managers) {
        await context.test(`${manager} in ${name}`, async () => {
          const stdio = pipeTo("aem", ["play", world, ...flags, "--stdio", "--manager", manager]);
          const { requests, answers, saved, save } = await play(stdio, set);
          assert.ok(save !== undefined && answers.filter((it) => it.startsWith('{"error"')).length < ROUNDS / 2);
          const resumed = [JSON.stringify({ op: "restore", save }), ...requests.slice(saved)];
          const again = [];
          for (const request of resumed) again.push((await stdio.call(request)).replace('"game":"2"', '"game":"1"'));
          stdio.close();
          assertSame(again.slice(1), answers.slice(saved), requests.slice(saved), "restored over --stdio");

          for (const [all, expected] of [[requests, answers], [resumed, again]]) {
            for (const program of programs) {
              const output = execFileSync(program, [file, manager], { input: all.join("\n"), encoding: "utf8", maxBuffer: 1 << 28 });
              assertSame(output.trimEnd().split("\n"), expected, all, "C");
            }
            assertSame(await inBrowser(page, `${name}.aem`, manager, all), expected, all, "browser");
          }
        });
      }
    }
  }));

void test("the package has the state's fields, and refuses with a `Refusal`", () =>
  withBrowser(path.join(REPOSITORY, "tests", "models"), async (page) => {
    const found = await page.evaluate(async () => {
      const { Story, Refusal } = window.runtime;
      const file = new Uint8Array(await (await fetch("office-1.aem")).arrayBuffer());
      const refusal = async (work: () => unknown): Promise<string> => {
        try {
          return `no refusal: ${String(await work())}`;
        } catch (error) {
          return error instanceof Refusal ? error.message : "another error";
        }
      };
      const story = await Story.open(window.module, file);
      // A function that traps stands in for a panic.
      const trap = (): never => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
      const broken = await Story.open(window.module, file);
      const { exports } = broken as unknown as { exports: object };
      Object.assign(broken, { exports: { ...exports, aem_request: trap } });
      return {
        imports: WebAssembly.Module.imports(window.module).length,
        fields: Object.keys(story.request({ op: "state" }).state),
        refusals: [
          await refusal(() => story.request({ op: "undo" })),
          await refusal(() => Story.open(window.module, file.subarray(0, 100))),
          await refusal(() => broken.request({ op: "state" })),
        ],
      };
    });
    assert.equal(found.imports, 0);
    const declared = /interface State \{([^]*?)\n\}/.exec(fs.readFileSync(path.join(PACKAGE, "src", "protocol.ts"), "utf8"))?.[1] ?? "";
    assert.deepEqual(new Set(found.fields), new Set([...declared.matchAll(/^ {2}(\w+):/gm)].map((it) => it[1])));
    assert.match(found.refusals.join("\n"), /^There is nothing to undo.\n.*damaged.*\nthis is a bug in aem/);
  }));

void test("the C example plays to the end", () => {
  const program = compile(path.join(REPOSITORY, "examples", "client", "play.c"), folder, "-fsanitize=leak");
  const input = 'hall\ntake "key"\nkitchen\nlounge\nunlock the office\noffice\n';
  const told = execFileSync(program, [path.join(REPOSITORY, "tests", "models", "office-1.aem")], { input, encoding: "utf8" });
  assert.match(told, /^Your aim: reach the office.\n[^]*You take the brass key.\n[^]*You have won.\n$/);
});
