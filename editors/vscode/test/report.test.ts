// The page that `aem report` writes, opened as a file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { REPOSITORY, screenshot, withPage } from "./browser";

/** In pixels. */
const SMALLEST_LABEL = 11;
const MARKUP = "</script><img src=x onerror=alert(1)> <b>burns</b>";

async function reporting(example: string, story: string, flags: string[], use: (page: Page) => Promise<void>): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "aem-report-"));
  try {
    fs.cpSync(path.join(REPOSITORY, "examples", example), folder, { recursive: true });
    if (story !== "") fs.writeFileSync(path.join(folder, "problem.story"), `(define (story s) ${story})`);
    execFileSync("aem", ["report", ".", "--output", "report.html", ...flags], { cwd: folder });
    await withPage("report-failure", async (page) => {
      const troubles: string[] = [];
      page.on("pageerror", (error) => troubles.push(error.message));
      page.on("request", (request) => troubles.push(...(/^(file|data):/.test(request.url()) ? [] : [request.url()])));
      await page.goto(`file://${folder}/report.html`);
      await use(page);
      assert.deepEqual(troubles, []);
    });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function tabTo(page: Page, selector: string): Promise<void> {
  for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
    assert.ok(presses < 200, `the keyboard never comes to ${selector}`);
    await page.keyboard.press("Tab");
  }
}

void test("a softlock can be stepped through by keyboard, on a desktop and on a phone", () =>
  reporting("gullwrack", "", ["--no-repairs", "--effort", "0.3"], async (page) => {
    for (const [device, width, height] of [["desktop", 1280, 900], ["phone", 390, 844]] as const) {
      await page.setViewportSize({ width, height });
      await page.reload();
      await screenshot(page, `report-${device}`);
      const apple = '.finding:has(h3:has-text("You eat the apple."))';
      await tabTo(page, `${apple} summary`);
      await page.keyboard.press("Enter");
      await page.locator(`${apple} .scene`, { hasText: "The story begins." }).waitFor();
      await tabTo(page, `${apple} button:has-text("Next")`);
      await page.keyboard.press("Enter");
      assert.match((await page.locator(`${apple} .here`).textContent()) ?? "", /harbour road/);
      await tabTo(page, `${apple} input`);
      await page.keyboard.press("End");
      await page.locator(`${apple} .scene`, { hasText: "You eat the apple. Now the story cannot be won." }).waitFor();

      const label = page.locator(`${apple} .here .place`);
      const before = (await label.boundingBox())?.height ?? 0;
      assert.ok(before >= SMALLEST_LABEL);
      await tabTo(page, `${apple} .window`);
      await screenshot(page, `report-softlock-${device}`);
      await page.keyboard.press("+");
      assert.ok(((await label.boundingBox())?.height ?? 0) > before);
      assert.ok(await page.evaluate<boolean>("document.documentElement.scrollWidth <= innerWidth"));
      await page.locator(".puzzles").scrollIntoViewIfNeeded();
      await screenshot(page, `report-chart-${device}`);
    }
  }));

void test("a dead-end has its repairs, and what the author wrote stays text", () =>
  reporting("office", `(:narration burn "${MARKUP}")`, [], async (page) => {
    await page.locator(".finding li", { hasText: "Forbid" }).first().waitFor();
    await page.locator(".finding summary").first().click();
    await page.locator(".finding input").press("End");
    await page.locator(".scene", { hasText: MARKUP }).waitFor();
    assert.equal(await page.locator(".finding img, .finding b").count(), 0);
  }));
