// The page of `aem play --web`, in a real browser.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as net from "node:net";
import * as os from "node:os";
import * as path from "node:path";
import * as readline from "node:readline";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { REPOSITORY, screenshot, withPage } from "./browser";

interface Playtest {
  outcome: string;
  moves: unknown[];
  ratings: { overall: { rating: number } | null };
}

/** `aem play --web` on a copy of an example. */
class Site {
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), "aem-page-"));
  address = new URL("http://127.0.0.1:0/");
  private server: ChildProcess | undefined;

  constructor(example: string, private readonly flags: string[]) {
    fs.cpSync(path.join(REPOSITORY, "examples", example), this.folder, { recursive: true, filter: (it) => !it.endsWith(".playtests") });
  }

  /** On the port that it had before, if any. */
  async start(): Promise<void> {
    const server = spawn("aem", ["play", this.folder, "--web", "--port", this.address.port, ...this.flags], { stdio: ["ignore", "pipe", "inherit"] });
    this.server = server;
    const [line] = (await once(readline.createInterface(server.stdout), "line")) as [string];
    this.address = new URL(/http:\S+/.exec(line)?.[0] ?? "");
  }

  async stop(): Promise<void> {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  playtests(): Playtest[] {
    const folder = path.join(this.folder, "problem.playtests");
    const names = fs.readdirSync(folder).filter((it) => it.endsWith(".json"));
    return names.map((it) => JSON.parse(fs.readFileSync(path.join(folder, it), "utf8")) as Playtest);
  }
}

/** With the welcome dialog open. */
async function visiting(site: Site, use: (page: Page) => Promise<void>): Promise<void> {
  try {
    await site.start();
    await withPage("page-failure", async (page) => {
      const errors: unknown[] = [];
      page.context().on("weberror", (error) => errors.push(error.error()));
      await page.goto(site.address.href);
      await page.locator("#welcome[open]").waitFor();
      await use(page);
      assert.deepEqual(errors, []);
    });
  } finally {
    await site.stop();
    fs.rmSync(site.folder, { recursive: true, force: true });
  }
}

async function begin(page: Page): Promise<void> {
  const earlier = page.url();
  await page.locator("#welcome[open]").waitFor();
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.href !== earlier);
  await page.locator("#unrecorded").waitFor({ state: "hidden" });
}

function playing(example: string, flags: string[], use: (page: Page, site: Site) => Promise<void>): Promise<void> {
  const site = new Site(example, flags);
  return visiting(site, async (page) => {
    await begin(page);
    await use(page, site);
  });
}

const IDLE = ["--manager", "idle"];
const TO_THE_GOAL = "go to hall, then take key, then go to kitchen, then go to lounge, then unlock office, then enter office";

const told = (page: Page, text: string): Locator => page.locator("#log p", { hasText: text }).last();

/** In pixels on the screen, whatever a picture is scaled by. */
function smallestLabel(page: Page): Promise<number> {
  return page.evaluate<number>(`Math.min(...[...document.querySelectorAll("body *")]
    .filter((it) => it.checkVisibility() && [...it.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()))
    .map((it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.().a ?? 1)))`);
}

async function rate(page: Page, score: string): Promise<void> {
  await page.getByRole("button", { name: "Rate this story" }).click();
  await page.getByRole("radio", { name: score }).check();
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("Your ratings are saved").waitFor();
}

async function say(page: Page, line: string, answer: string): Promise<void> {
  await page.locator("#command:focus").waitFor();
  await page.keyboard.type(line);
  await page.keyboard.press("Enter");
  await told(page, answer).waitFor();
}

async function tabTo(page: Page, target: Locator, key: string): Promise<void> {
  await target.waitFor();
  for (let presses = 0; (await target.and(page.locator(":focus")).count()) === 0; presses++) {
    assert.ok(presses < 40, "Tab does not reach it");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press(key);
}

void test("office is lost, undone, won and rated, by keyboard alone", () =>
  playing("office", IDLE, async (page, site) => {
    assert.equal(await page.locator("#aim").textContent(), "Your aim: reach the office.");
    await say(page, "go into the hall", "You see the brass key");
    await say(page, "pick up the key please", "You take the brass key");
    await say(page, "cellar", "You move to the cellar");
    await say(page, "throw the key in the furnace", "Did you mean: burn the brass key?");
    await screenshot(page, "page-offer");
    await tabTo(page, page.getByRole("button", { name: "yes" }), "Enter");
    await tabTo(page, page.locator("#author"), "Enter");
    await page.locator("#moments li", { hasText: "impossible" }).waitFor();
    await screenshot(page, "page-dead-end");

    await tabTo(page, page.locator("#undo"), "Enter");
    await told(page, "This is a dead-end").waitFor({ state: "detached" });
    await say(page, "kitchen", "You move to the kitchen");
    await say(page, "Could you take me to the lounge", "You move to the lounge");
    await say(page, "unlock the door", "You unlock the office");
    await say(page, "enter the office", "You have won");

    await tabTo(page, page.getByRole("button", { name: "Rate this story" }), "Enter");
    await tabTo(page, page.getByRole("radio", { name: "1" }), "ArrowLeft");
    await screenshot(page, "page-rating");
    await tabTo(page, page.getByRole("button", { name: "Send" }), "Enter");
    await page.getByText("Your ratings are saved").waitFor();
    assert.deepEqual(site.playtests().map((it) => [it.outcome, it.ratings.overall?.rating]), [["won", 5]]);
  }));

void test("a reopened rating form has its ratings, and sending it keeps them", () =>
  playing("office", IDLE, async (page, site) => {
    await say(page, TO_THE_GOAL, "You have won");
    await rate(page, "4");
    await page.reload();
    await page.getByRole("button", { name: "Rate this story" }).click();
    assert.ok(await page.getByRole("radio", { name: "4" }).isChecked());
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByText("Your ratings are saved").waitFor();
    assert.deepEqual(site.playtests().map((it) => it.ratings.overall?.rating), [4]);
  }));

void test("a rating that is given while the server is away is stored when it is back", () =>
  playing("office", IDLE, async (page, site) => {
    await say(page, TO_THE_GOAL, "You have won");
    await page.getByRole("button", { name: "Rate this story" }).click();
    await site.stop();
    await page.getByRole("radio", { name: "3" }).check();
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByText("aem play has stopped").waitFor();
    await site.start();
    await page.locator("#trouble").waitFor({ state: "hidden" });
    assert.deepEqual(site.playtests().map((it) => it.ratings.overall?.rating), [3]);
  }));

void test("a second tab follows the game, and its new game leaves the first alone", () =>
  playing("office", IDLE, async (page, site) => {
    const other = await page.context().newPage();
    await other.goto(site.address.href);
    await other.waitForURL(page.url());
    await say(page, TO_THE_GOAL, "You have won");
    await told(other, "You have won").waitFor();

    await other.locator("#again").click();
    await other.getByRole("button", { name: "Cancel" }).click();
    assert.equal(other.url(), page.url());
    await other.locator("#again").click();
    await begin(other);
    await say(other, "hall", "You move to the hall");
    await other.locator("#undo").click();
    await told(other, "You move to the hall").waitFor({ state: "detached" });

    await rate(page, "2");
    const stored = site.playtests().map((it) => `${it.outcome} ${String(it.ratings.overall?.rating)}`);
    assert.deepEqual(stored.sort(), ["playing undefined", "won 2"]);
  }));

void test("a tab that has fallen behind cannot undo what it has not seen", () =>
  playing("office", IDLE, async (page) => {
    await say(page, "hall", "You move to the hall");
    const behind = await page.context().newPage();
    await behind.addInitScript(`Object.defineProperty(document, "hidden", { value: true })`);
    await behind.goto(page.url());
    await told(behind, "You move to the hall").waitFor();
    await say(page, "take key", "You take the brass key");
    await behind.locator("#undo").click();
    await behind.getByText("The game has moved on elsewhere").waitFor();
    await told(behind, "You take the brass key").waitFor();
  }));

void test("a game outlives a restart of the server", () =>
  playing("office", ["--manager", "exact"], async (page, site) => {
    await say(page, "hall", "You move to the hall");
    await say(page, "take key", "You take the brass key");
    await site.stop();
    await page.getByText("aem play has stopped").waitFor();
    await site.start();
    await page.locator("#trouble").waitFor({ state: "hidden" });
    await say(page, "kitchen", "You move to the kitchen");
    assert.deepEqual(site.playtests().map((it) => it.moves.length), [3]);

    // With a new address, the dialog offers it.
    await page.goto("about:blank");
    await site.stop();
    await site.start();
    await page.goto(site.address.href);
    await page.locator("#welcome[open]").waitFor();
    await screenshot(page, "page-welcome");
    await page.getByRole("button", { name: "Go on with the last game" }).click();
    await told(page, "You move to the kitchen").waitFor();
  }));

void test("a game begun with Escape says that it is not recorded, and can be", () => {
  const site = new Site("office", IDLE);
  return visiting(site, async (page) => {
    await page.keyboard.press("Escape");
    await say(page, "hall", "You move to the hall");
    await page.getByText("This game is not being recorded").waitFor();
    await screenshot(page, "page-unrecorded");
    await page.locator("#record").click();
    await begin(page);
    assert.deepEqual(site.playtests().map((it) => it.moves.length), [1]);
  });
});

void test("the page works through a forwarded port", () =>
  playing("office", IDLE, async (page, site) => {
    const sockets: net.Socket[] = [];
    const forwarder = net.createServer((near) => {
      const far = net.connect(Number(site.address.port), "127.0.0.1");
      sockets.push(near, far);
      near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
    });
    await once(forwarder.listen(0, "127.0.0.1"), "listening");
    try {
      await page.goto(`http://127.0.0.1:${String((forwarder.address() as net.AddressInfo).port)}/`);
      await told(page, "You are at the porch").waitFor();
      await say(page, "hall", "You move to the hall");
    } finally {
      forwarder.close();
      sockets.forEach((it) => it.destroy());
    }
  }));

void test("real time can be paused, and leaves the scroll and the focus alone", () =>
  playing("comedy", ["--real-time=0.3"], async (page) => {
    const lines = page.locator("#log p");
    await page.setViewportSize({ width: 1280, height: 480 });
    await lines.nth(7).waitFor();
    await page.locator("#pause").click();
    await page.locator("#pause[aria-pressed=true]").waitFor();
    const paused = await lines.count();
    for (let polls = 0; polls < 4; polls++) await page.waitForResponse("**/api");
    assert.equal(await lines.count(), paused);

    await page.locator("#pause").click();
    await page.locator("#pause[aria-pressed=false]").waitFor();
    await page.waitForResponse("**/api");
    await page.locator("#save").focus();
    await page.evaluate(`document.getElementById("log").scrollTop = 0`);
    await lines.nth((await lines.count()) + 1).waitFor();
    assert.deepEqual(await page.evaluate(`[document.getElementById("log").scrollTop, document.activeElement.id]`), [0, "save"]);
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.locator("#author").click();
    await page.locator("#moments li", { hasText: "wants to" }).first().waitFor();
    await screenshot(page, "page-comedy");
  }));

void test("no label is under 11 px, on a desk or on a phone", () =>
  playing("gullwrack", IDLE, async (page) => {
    await say(page, "take all", "You take the crowbar");
    await say(page, "harbour road", "You are at the harbour road");
    await screenshot(page, "page-gullwrack");
    for (const width of [1280, 375]) {
      await page.setViewportSize({ width, height: 800 });
      await page.reload();
      await page.locator("#author").click();
      await page.locator("#chart text").first().waitFor();
      assert.ok((await smallestLabel(page)) >= 11, `at ${String(width)} px`);
      assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
    }
    await page.screenshot({ path: path.join(REPOSITORY, "target", "screenshots", "page-phone.png"), fullPage: true });
  }));

void test("the author's and the player's text stay text", () => {
  const site = new Site("office", []);
  fs.writeFileSync(path.join(site.folder, "problem.story"), '(define (story s) (:aim "<i>Win</i>") (:description hall "<img src=x> <b>Dust</b>."))');
  return visiting(site, async (page) => {
    await begin(page);
    await say(page, "hall", "<b>Dust</b>");
    await say(page, "<i>hello</i>", "<i>hello</i>");
    assert.equal(await page.locator("img, b, i").count(), 0);
  });
});

void test("the mystery shows its map, and what the drama manager does", () =>
  playing("mystery", [], async (page) => {
    await tabTo(page, page.getByRole("button", { name: "walk to the inn" }), "Enter");
    await say(page, "take the ticket", "You take the ticket");
    await tabTo(page, page.locator("#author"), "Enter");
    await page.locator("#moments li", { hasText: "ticket" }).first().waitFor();
    assert.match((await page.locator("#map").textContent()) ?? "", /lighthouse/);
    await screenshot(page, "page-mystery");
  }));
