import assert from "node:assert/strict";
import { test } from "node:test";

import which from "which";

import { BUNDLED, withWorkbench } from "./workbench";

void test("office shows its dead-end, its witness as a plan, a value and a mediation plan", () =>
  withWorkbench(which.sync("aem"), async (workbench) => {
    await workbench.open("domain.pddl");
    await workbench.sees(".statusbar-item", "aem: can be finished in 6 moves, dead-ends avoidable");
    await workbench.sees(".codelens-decoration", "enter-the-office: can be finished");
    await workbench.goTo(29, 13);
    const hover = await workbench.hoverShows("1 can lead into a dead-end");
    assert.match(await hover.innerText(), /caretaker can prevent it with `put-out`/);
    await workbench.screenshot("dead-end");

    await workbench.page.keyboard.press("Escape");
    await workbench.focusQuickFix("Open the witness as a plan");
    await workbench.page.keyboard.press("Enter");
    await workbench.sees(".tab.active", "problem-dead-end.plan");
    await workbench.page.locator(".squiggly-warning").first().waitFor();
    await workbench.goTo(6, 3);
    await workbench.hoverShows("This is a dead-end");
    await workbench.screenshot("plan");

    await workbench.page.keyboard.press("Escape");
    await workbench.sees(".view-line", "-100.0 (exact)");
    await workbench.open("problem.pddl");
    await workbench.sees(".codelens-decoration", "value 71.1 (exact)");
    await workbench.goTo(7, 5);
    const advice = await workbench.hoverShows("Value 71.1 (exact)");
    assert.match(await advice.innerText(), /Mediation plan:\s+\(move visitor porch hall\)/);
    await workbench.screenshot("value");

    await workbench.page.keyboard.press("Escape");
    await workbench.command("aem: Show a Picture of the Story");
    await workbench.sees(".tab.active", "Story");
    await workbench.page.locator("iframe.webview").waitFor();

    await workbench.open("domain.pddl");
    const opened = workbench.page.context().waitForEvent("page");
    await workbench.command("aem: Play the Story");
    // In a browser, VS Code would reach the port through its proxy, which is off.
    const tab = await opened;
    await tab.waitForURL(/proxy/);
    await tab.goto(tab.url().replace(/:\d+\/proxy\//, ":"));
    await tab.getByText("Before you begin").waitFor();
  }));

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
    const hover = await workbench.hoverShows("(learned)");
    assert.match(await hover.innerText(), /Value 71\.1 \(exact\) and -?\d+\.\d \(learned\)/);
    await workbench.screenshot("learned");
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
