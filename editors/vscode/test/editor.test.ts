import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";

import type { Locator } from "playwright-core";
import which from "which";

import { BUNDLED, PATIENCE, withWorkbench } from "./workbench";

/** In pixels. */
const SMALLEST_LABEL = 11;

/** The size on the screen of a picture's smallest text. */
function smallestLabel(picture: Locator): Promise<number> {
  return picture.evaluate((image: HTMLImageElement) => {
    const sizes = [...decodeURIComponent(image.src).matchAll(/font-size: ?([\d.]+)px/g)].map((found) => Number(found[1]));
    return sizes.length === 0 ? 0 : (Math.min(...sizes) * image.getBoundingClientRect().width) / image.naturalWidth;
  });
}

void test("office shows its dead-end, its witness as a plan, a value and a mediation plan", () =>
  withWorkbench(which.sync("aem"), async (workbench) => {
    await workbench.open("domain.pddl");
    await workbench.sees(".statusbar-item", "aem: can be finished in 6 moves, dead-ends avoidable");
    await workbench.sees(".codelens-decoration", "enter-the-office: can be finished");
    await workbench.goTo(29, 13);
    await workbench.hoverShows("1 can lead into a dead-end", async (hover) => {
      assert.match(await hover.innerText(), /caretaker can prevent it with `put-out`/);
    });
    await workbench.screenshot("dead-end");

    await workbench.page.keyboard.press("Escape");
    await workbench.focusQuickFix("Open the witness as a plan");
    await workbench.page.keyboard.press("Enter");
    await workbench.sees(".tab.active", "problem-dead-end.plan");
    await workbench.page.locator(".squiggly-warning").first().waitFor();
    await workbench.goTo(7, 3);
    await workbench.hoverShows("This is a dead-end");
    await workbench.screenshot("plan");

    await workbench.page.keyboard.press("Escape");
    await workbench.sees(".view-line", "-100.0 (exact)");
    await workbench.open("problem.pddl");
    await workbench.sees(".codelens-decoration", "value 71.1 (exact)");
    await workbench.goTo(7, 5);
    await workbench.hoverShows("Value 71.1 (exact)", async (hover) => {
      assert.match(await hover.innerText(), /Mediation plan:\s+\(move visitor porch hall\)/);
      await workbench.screenshot("value");
      await hover.getByText("What these numbers and terms mean").click();
    });
    await workbench.webview().getByText("Higher is better for the player").waitFor();
    await workbench.screenshot("explanation");
    await workbench.command("View: Close All Editors");

    await workbench.open("domain.pddl");
    const opened = workbench.page.context().waitForEvent("page");
    await workbench.command("aem: Play the Story");
    // In a browser, VS Code would reach the port through its proxy, which is off.
    const tab = await opened;
    await tab.waitForURL(/proxy/);
    await tab.goto(tab.url().replace(/:\d+\/proxy\//, ":"));
    await tab.getByText("Before you begin").waitFor();
  }));

void test("the picture can be read and zoomed, names its world, and follows edits in one tab", () =>
  withWorkbench(which.sync("aem"), async (workbench) => {
    workbench.write("cold.pddl", workbench.read("problem.pddl").replace("(furnace-lit cellar)", ""));
    await workbench.open("domain.pddl");
    await workbench.sees(".statusbar-item", "aem: 2 worlds");
    await workbench.goTo(29, 13);
    await workbench.hoverShows("53.5% in a loss", async (hover) => {
      assert.match(await hover.innerText(), /\(cold\.pddl\):[^]*\(problem\.pddl\):/);
      await hover.getByText("(problem.pddl):").scrollIntoViewIfNeeded();
    });
    await workbench.screenshot("two-worlds");
    await workbench.page.keyboard.press("Escape");

    const panel = workbench.webview();
    for (const file of ["cold.pddl", "problem.pddl"]) {
      await workbench.command("aem: Show a Picture of the Story");
      await (await workbench.sees(".quick-input-list .monaco-list-row", file)).click();
      await panel.getByText(`enter-the-office (${file})`).waitFor();
    }
    assert.equal(await workbench.page.locator(".tab", { hasText: "Story" }).count(), 1);
    const picture = panel.locator('img[src*="DEAD-END"]');
    await picture.waitFor();
    const size = await smallestLabel(picture);
    assert.ok(size >= SMALLEST_LABEL, String(size));
    await workbench.screenshot("picture");

    await workbench.goTo(29, 12);
    await workbench.page.keyboard.type(")");
    await panel.getByText("This picture is out of date. This world cannot be analysed").waitFor();
    await workbench.screenshot("picture-stale");
    await workbench.page.keyboard.press("Backspace");
    await workbench.page.keyboard.type("over");
    await panel.locator('img[src*="overburn"]:not(.stale)').waitFor();
    await panel.getByRole("button", { name: "Zoom in" }).click();
    assert.ok((await smallestLabel(picture)) > size);
  }));

void test("a large world's picture is its puzzle chart, which can be read", () =>
  withWorkbench(
    which.sync("aem"),
    async (workbench) => {
      await workbench.open("problem.pddl");
      await workbench.sees(".statusbar-item", "aem: can be finished");
      await workbench.command("aem: Show a Picture of the Story");
      const chart = workbench.webview().locator('img[src*="ENDING"]');
      await chart.waitFor({ timeout: PATIENCE });
      assert.ok((await smallestLabel(chart)) >= SMALLEST_LABEL);
      await workbench.screenshot("puzzles");
    },
    "gullwrack",
  ));

void test("a losing move is not preselected, and a mended witness can be deleted", () =>
  withWorkbench(which.sync("aem"), async (workbench) => {
    const steps = "(move visitor porch hall)\n(take visitor brass-key hall)\n(move visitor hall cellar)\n";
    workbench.write("walk.plan", steps);
    workbench.write("burn.plan", `;;!witness: dead-end, 4 steps\n${steps}(burn visitor brass-key cellar)\n`);
    await workbench.open("walk.plan");
    await workbench.sees(".view-line", "(exact)");
    await workbench.goTo(4, 1);
    await workbench.sees(".statusbar-item", "Ln 4, Col 1");
    await workbench.page.keyboard.type("(");
    const moves = await workbench.sees(".suggest-widget", "dead-end");
    assert.doesNotMatch(await moves.locator(".focused").innerText(), /burn/);
    const texts = moves.locator(".details-label, .monaco-icon-label-container").filter({ visible: true });
    const whole = await texts.evaluateAll((all) => all.filter((it) => it.scrollWidth <= it.clientWidth).map((it) => it.textContent));
    for (const text of ["dead-end", "manager", "(move caretaker lounge kitchen)"]) assert.ok(whole.includes(text), text);
    await workbench.screenshot("completion");
    await workbench.page.keyboard.press("Enter");

    workbench.write("problem.pddl", workbench.read("problem.pddl").replace("(furnace-lit cellar)", ""));
    await workbench.open("burn.plan");
    await workbench.sees(".statusbar-item:has(.codicon-check)", "no dead-ends");
    await workbench.goTo(5, 3);
    await workbench.hoverShows("is mended, so this witness can be deleted");
    await workbench.screenshot("mended");
    await workbench.page.keyboard.press("Escape");
    await workbench.focusQuickFix("Delete this witness");
    await workbench.page.keyboard.press("Enter");
    await workbench.page.getByRole("treeitem", { name: "burn.plan" }).waitFor({ state: "hidden" });
  }));

void test("a newcomer is told what comes next, and why something is refused, once", async () => {
  // With no trainer beside it.
  const programs = fs.mkdtempSync(path.join(os.tmpdir(), "aem-alone-"));
  const aem = path.join(programs, "aem");
  fs.copyFileSync(which.sync("aem"), aem);
  try {
    await withWorkbench(aem, async (workbench) => {
      await workbench.open("domain.pddl");
      await (await workbench.sees(".codelens-decoration a", "Train experience manager")).click();
      await workbench.sees(".notification-list-item-message", "is not installed");

      workbench.write("new.pddl", "");
      await workbench.open("new.pddl");
      await workbench.sees(".statusbar-item:has(.codicon-info)", "aem: no world yet");
      await workbench.page.keyboard.insertText("(define (domain new))");
      await workbench.sees(".statusbar-item:has(.codicon-info)", "aem: next, write a problem");
      assert.equal(await workbench.page.locator(".notification-toast").count(), 1);
      await workbench.screenshot("newcomer");

      await workbench.page.keyboard.insertText(")");
      await workbench.sees(".statusbar-item:has(.codicon-error)", "aem: not analysed");
      await workbench.command("Format Document");
      await (await workbench.sees(".notification-list-item-message", "syntax error on line 1")).hover();
      await workbench.screenshot("not-formatted");
    });
  } finally {
    fs.rmSync(programs, { recursive: true });
  }
});

void test("gullwrack says why the apple matters, and a quick fix mends that", () =>
  withWorkbench(
    which.sync("aem"),
    async (workbench) => {
      await workbench.open("domain.pddl");
      await workbench.command("View: Focus Problems");
      await workbench.page.locator(".markers-panel-container, .part.panel").getByPlaceholder(/Filter/).fill("eat wren apple");
      const finding = await workbench.sees(".markers-panel .monaco-list-row", "`feed-goat` needs");
      await finding.click();
      await workbench.command("View: Focus Active Editor Group");
      await workbench.focusQuickFix("Forbid `(eat ?p apple)`");
      await workbench.screenshot("repair");

      await workbench.page.keyboard.press("Enter");
      await workbench.sees(".view-line", "(not (= ?i apple))");
      await finding.waitFor({ state: "hidden" });
    },
    "gullwrack",
  ));

void test("the code action trains a manager, whose value then shows in a hover", () =>
  withWorkbench(which.sync("aem"), async (workbench) => {
    await workbench.open("domain.pddl");
    await workbench.sees(".codelens-decoration", "Train experience manager");
    await workbench.goTo(29, 13);
    await workbench.focusQuickFix("Train experience manager");
    await workbench.page.keyboard.press("Enter");
    await workbench.page.locator(".action-widget").first().waitFor({ state: "hidden" });
    await workbench.goTo(1, 1);
    const stop = await workbench.sees(".codelens-decoration a", "Stop training (value");
    await workbench.screenshot("training");
    await stop.click();
    await workbench.sees(".notification-list-item-message", "What it had learned is kept");

    await workbench.open("problem.pddl");
    await workbench.sees(".codelens-decoration", "Train experience manager further");
    await workbench.goTo(7, 5);
    await workbench.hoverShows("(learned)", async (hover) => {
      assert.match(await hover.innerText(), /Value 71\.1 \(exact\) and -?\d+\.\d \(learned\)/);
    });
    await workbench.screenshot("learned");

    await workbench.page.keyboard.press("Escape");
    workbench.write("walk.plan", "(move visitor porch hall)\n(take visitor brass-key hall)\n");
    await workbench.open("walk.plan");
    await workbench.page.locator(".view-line", { hasText: /brass-key.*reply:.(pass|\(.*\))/ }).waitFor();
    await workbench.screenshot("reply");
  }));

void test("the package for this platform needs no other program, and the Test Explorer runs a story's tests", () =>
  withWorkbench(
    BUNDLED,
    async (workbench) => {
      await workbench.open("domain.pddl");
      await workbench.goTo(100, 1);
      await workbench.page.locator(".squiggly-error").first().waitFor();
      await workbench.open("problem.story");
      await workbench.sees(".codelens-decoration", "passes: no play wins without (has wren oar)");

      await workbench.command("Testing: Focus on Test Explorer View");
      await workbench.sees(".test-explorer .monaco-list-row", "the-bell");
      await workbench.command("Test: Run All Tests");
      await workbench.page.locator(".test-explorer .monaco-list-row", { hasText: "the-bell" }).click();
      const passed = workbench.page.locator(".test-explorer .monaco-list-row", { hasText: "the-oar-is-needed" });
      await passed.locator(".codicon-testing-passed-icon").waitFor();
      await workbench.screenshot("tests");

      await (await workbench.sees(".codelens-decoration a", "passes: a play that avoids")).click();
      await workbench.sees(".tab.active", "problem-test.plan");
    },
    "gullwrack",
  ));

void test("a missing program gets the install command", () =>
  withWorkbench("/no/such/aem", async (workbench) => {
    await workbench.open("domain.pddl");
    const message = await workbench.sees(".notification-list-item-message", "aem.path is not");
    assert.match(await message.innerText(), /cargo install --path server/);
  }));
