import assert from "node:assert/strict";
import { test } from "node:test";

import type { Locator, Page, Route } from "playwright-core";

import { MODEL_URL, screenshot, speaking, withStage } from "./browser";

// Left alone, Theo reads the diary with the one seed, and is rude to a friend with the other.
const NOSY_SEED = 3;
const RUDE_SEED = 4;
const AN_HOUR_MS = 3_600_000;

function button(page: Page, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
}

function script(page: Page): Promise<string> {
  return page.getByRole("log").innerText();
}

async function scriptAtEnding(page: Page): Promise<string> {
  await button(page, "Play again").waitFor();
  return `${await script(page)}\n${await page.locator("#verdict").innerText()}`;
}

/** Clicks the scene just above a label, where its thing or its floor is drawn. */
async function clickAt(page: Page, label: string): Promise<void> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const box = await page.locator(".label", { hasText: label }).boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + box.width / 2, box.y - 8);
}

async function useMicrophone(page: Page): Promise<string> {
  await button(page, "Microphone").click();
  await page.locator("#microphone[aria-pressed=false]").waitFor();
  return page.getByRole("status").innerText();
}

await test("the story plays to an ending, and taking the diary with the mouse changes it", () =>
  withStage([], async ({ page, open }) => {
    await open(NOSY_SEED);
    assert.match(await page.locator("#aim").innerText(), /^Theo wants to ask Noor out/);
    await screenshot(page, "opening");
    await button(page, "Play").click();
    assert.match(await scriptAtEnding(page), /Theo reads the diary[^]*You have won/);
    await screenshot(page, "ending");

    await open(NOSY_SEED);
    await clickAt(page, "diary");
    await clickAt(page, "kitchen");
    await screenshot(page, "moved");
    await clickAt(page, "diary");
    assert.match(await script(page), /take the diary from the bedroom\.\s+You put the diary in the kitchen\.\s+You take the diary from the kitchen/);
    await button(page, "Play").click();
    assert.doesNotMatch(await scriptAtEnding(page), /Theo reads the diary/);

    await button(page, "Play again").click();
    assert.match(await scriptAtEnding(page), /Theo reads the diary/);
  }));

await test("Whisper is fetched only for the microphone, and spoken advice changes what Theo does", (context) =>
  withStage(speaking("Theo, please be polite."), async ({ page, requests, open }) => {
    await open(RUDE_SEED);
    await button(page, "Play").click();
    assert.match(await scriptAtEnding(page), /Theo cuts \w+ off[^]*You have lost/);
    await open(RUDE_SEED);
    const files = new Set(requests.map((url) => new URL(url).pathname));
    assert.deepEqual(files, new Set(["/", "/style.css", "/main.js", "/aem.wasm", "/comedy.aem"]));
    assert.doesNotMatch(await (await fetch(new URL("main.js", page.url()))).text(), /onnx/i);

    assert.equal(await useMicrophone(page), "");
    context.diagnostic(`Whisper heard ${await page.locator(".typed").innerText()}`);
    assert.match(await script(page), /polite[^]*Theo takes that to heart/);
    await screenshot(page, "speech");
    await button(page, "Play").click();
    const advised = await scriptAtEnding(page);
    assert.match(advised, /Theo greets[^]*You have won/);
    assert.doesNotMatch(advised, /Theo cuts/);

    const { origin } = new URL(page.url());
    assert.ok(requests.includes(`${origin}/ort-wasm-simd-threaded.wasm`));
    assert.ok(requests.includes(`${MODEL_URL}onnx/encoder_model_quantized.onnx`));
    assert.deepEqual(requests.filter((url) => !url.startsWith(origin) && !url.startsWith(MODEL_URL)), []);
  }));

await test("it is played by keyboard at a phone's width, with captions, Pause and offers", () =>
  withStage([], async ({ page, open }) => {
    await page.setViewportSize({ width: 375, height: 740 });
    await page.clock.install({ time: 0 });
    await open(NOSY_SEED, 1);
    for (const key of ["Tab", "Tab", "Tab", "Enter", "Enter"]) await page.keyboard.press(key);
    assert.match(await script(page), /You take the diary[^]*You put the diary/);

    await page.clock.pauseAt(AN_HOUR_MS);
    await button(page, "Play").press("Enter");
    const caption = page.locator(".caption");
    for (let beat = 0; beat < 20 && !(await caption.isVisible()); beat++) await page.clock.fastForward(1000);
    const beforePause = await script(page);
    assert.ok(beforePause.includes(await caption.innerText()));
    await button(page, "Pause").press("Enter");
    for (let beat = 0; beat < 8; beat++) await page.clock.fastForward(5000);
    assert.equal(await script(page), beforePause);
    await screenshot(page, "phone");
    const boxes = await page.locator(".label:visible").evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON() as DOMRect));
    assert.ok(boxes.length > 10);
    for (const [index, box] of boxes.entries()) {
      assert.ok(boxes.slice(0, index).every((it) => it.right <= box.left || box.right <= it.left || it.bottom <= box.top || box.bottom <= it.top));
    }

    await page.getByRole("textbox").fill("<b>hello</b>");
    await page.keyboard.press("Enter");
    assert.match(await script(page), /<b>hello<\/b>/);
    await page.getByRole("textbox").fill("Tell Theo that Nier likes tulips.");
    await page.keyboard.press("Enter");
    await button(page, "yes").press("Enter");
    assert.match(await script(page), /Did you mean[^]*You tell Theo that Noor likes the tulips/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  }));

await test("with no WebGL and no microphone it says so, and still plays", () =>
  withStage(["--disable-3d-apis", "--deny-permission-prompts"], async ({ page, requests, open }) => {
    await open(NOSY_SEED);
    assert.ok(await page.getByText("This browser has no WebGL").isVisible());
    assert.match(await useMicrophone(page), /There is no microphone/);
    assert.deepEqual(requests.filter((url) => url.includes("whisper")), []);
    await screenshot(page, "no-webgl");
    await button(page, "Play").click();
    assert.match(await scriptAtEnding(page), /You have won/);
  }));

await test("with no model it says so, and the next press tries again", () =>
  withStage(speaking("Move the diary to the kitchen."), async ({ page, open }) => {
    const refuse = (route: Route): Promise<void> => route.abort();
    await page.context().route(`${MODEL_URL}**`, refuse);
    await open(NOSY_SEED);
    assert.match(await useMicrophone(page), /The speech model could not be loaded/);
    await page.context().unroute(`${MODEL_URL}**`, refuse);
    assert.equal(await useMicrophone(page), "");
    assert.match(await script(page), /You move the diary to the kitchen/);
  }));
