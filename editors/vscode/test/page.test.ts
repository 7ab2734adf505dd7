// The page of `aem play --web`, in a real browser, by keyboard alone.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as readline from "node:readline";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { REPOSITORY, screenshot, withPage } from "./browser";

async function playing(example: string, story: string, flags: string[], use: (page: Page, folder: string) => Promise<void>): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "aem-page-"));
  fs.cpSync(path.join(REPOSITORY, "examples", example), folder, { recursive: true, filter: (it) => !it.endsWith(".playtests") });
  if (story !== "") fs.writeFileSync(path.join(folder, "problem.story"), `(define (story s) ${story})`);
  const server = spawn("aem", ["play", folder, "--web", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [line] = (await once(readline.createInterface(server.stdout), "line")) as [string];
    await withPage("page-failure", async (page) => {
      const errors: Error[] = [];
      page.on("pageerror", (error) => errors.push(error));
      await page.goto(/http:\S+/.exec(line)?.[0] ?? "");
      await page.locator("#welcome[open]").waitFor();
      await page.keyboard.press("Enter");
      await use(page, folder);
      assert.deepEqual(errors, []);
    });
  } finally {
    server.kill();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function say(page: Page, line: string, answer: string): Promise<void> {
  await page.locator("#command:focus").waitFor();
  await page.keyboard.type(line);
  await page.keyboard.press("Enter");
  await page.locator("#log p", { hasText: answer }).last().waitFor();
}

async function tabTo(page: Page, target: Locator, key: string): Promise<void> {
  await target.waitFor();
  for (let presses = 0; (await target.and(page.locator(":focus")).count()) === 0; presses++) {
    assert.ok(presses < 40, "Tab does not reach it");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press(key);
}

void test("office is lost, undone, won and rated", () =>
  playing("office", "", ["--manager", "idle"], async (page, folder) => {
    await say(page, "go into the hall", "You see the brass key");
    await say(page, "pick up the key please", "You take the brass key");
    await say(page, "down to the basement", "You move to the cellar");
    await say(page, "throw the key in the furnace", "This is a dead-end");
    await tabTo(page, page.locator("#author"), "Enter");
    await page.locator("#moments li", { hasText: "impossible" }).waitFor();
    await screenshot(page, "page-dead-end");

    await tabTo(page, page.locator("#undo"), "Enter");
    await page.locator("#log p", { hasText: "This is a dead-end" }).waitFor({ state: "detached" });
    await say(page, "kitchen", "You move to the kitchen");
    await say(page, "Could you take me to the living room", "You move to the lounge");
    await say(page, "unlock the door", "You unlock the office");
    await say(page, "enter the office", "You have won");

    await tabTo(page, page.getByRole("button", { name: "Rate this story" }), "Enter");
    await tabTo(page, page.getByRole("radio", { name: "1" }), "ArrowLeft");
    await screenshot(page, "page-rating");
    await tabTo(page, page.getByRole("button", { name: "Send" }), "Enter");
    await page.getByText("Your ratings are saved").waitFor();
    const playtests = path.join(folder, "problem.playtests");
    const stored = fs.readdirSync(playtests).map((it) => fs.readFileSync(path.join(playtests, it), "utf8"));
    assert.equal(stored.filter((it) => /"outcome": "won"[^]*"overall": \{\s*"rating": 5/.test(it)).length, 1);
  }));

void test("the author's and the player's text stay text", () =>
  playing("office", '(:description hall "<img src=x> <b>Dust</b>.")', [], async (page) => {
    await say(page, "hall", "<b>Dust</b>");
    await say(page, "<i>hello</i>", "<i>hello</i>");
    assert.equal(await page.locator("img, b, i").count(), 0);
  }));

void test("the mystery shows its map, and what the drama manager does", () =>
  playing("mystery", "", [], async (page) => {
    await tabTo(page, page.getByRole("button", { name: "walk to the inn" }), "Enter");
    await say(page, "take the ticket", "You take the ticket");
    await tabTo(page, page.locator("#author"), "Enter");
    await page.locator("#moments li", { hasText: "ticket" }).first().waitFor();
    assert.match((await page.locator("#map").textContent()) ?? "", /lighthouse/);
    await screenshot(page, "page-mystery");
  }));
