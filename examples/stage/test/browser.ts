import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import * as path from "node:path";

import * as esbuild from "esbuild";
import { chromium, type Page, type Route } from "playwright-core";
import which from "which";

const STAGE = path.join(import.meta.dirname, "..");
const TARGET = path.join(STAGE, "..", "..", "target");
const MODEL_FOLDER = execFileSync(path.join(STAGE, "test", "install"), { encoding: "utf8" }).trim();
export const MODEL_URL = "https://huggingface.co/Xenova/whisper-tiny.en/resolve/main/";

export interface Visit {
  page: Page;
  /** Every URL that the page or its workers have asked for. */
  requests: string[];
  open: (seed: number, speed?: number) => Promise<void>;
}

export async function screenshot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: path.join(TARGET, "screenshots", `stage-${name}.png`) });
}

/** Chromium's flags for a microphone that hears this sentence once each time that it is opened. */
export function speaking(sentence: string): string[] {
  const file = path.join(TARGET, "stage-speech.wav");
  mkdirSync(TARGET, { recursive: true });
  execFileSync("flite", ["-voice", "rms", "-t", sentence, "-o", file]);
  return ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${file}%noloop`];
}

async function answerFromDisk(route: Route): Promise<void> {
  const file = path.join(MODEL_FOLDER, route.request().url().slice(MODEL_URL.length));
  const headers = { "access-control-allow-origin": "*" };
  await route.fulfill(existsSync(file) ? { path: file, headers } : { status: 404, headers });
}

/** Serves dist to a page that can reach only loopback. A failure leaves a screenshot. */
export async function withStage(flags: string[], use: (visit: Visit) => Promise<void>): Promise<void> {
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", ...flags];
  const browser = await chromium.launch({ executablePath: which.sync("chromium"), args });
  const server = await esbuild.context({ logLevel: "silent" });
  const page = await (await browser.newContext({ viewport: { width: 1200, height: 720 } })).newPage();
  try {
    const { port } = await server.serve({ servedir: path.join(STAGE, "dist"), host: "127.0.0.1", port: 0 });
    const requests: string[] = [];
    const errors: Error[] = [];
    page.context().on("request", (request) => requests.push(request.url()));
    page.on("pageerror", (error) => errors.push(error));
    await page.context().route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    await page.context().route(`${MODEL_URL}**`, answerFromDisk);
    page.setDefaultTimeout(90_000);
    const open = async (seed: number, speed = 30): Promise<void> => {
      await page.goto(`http://127.0.0.1:${String(port)}/?seed=${String(seed)}&speed=${String(speed)}`);
      await page.locator("#pause:enabled").waitFor();
    };
    await use({ page, requests, open });
    assert.deepEqual(errors, []);
  } catch (error) {
    await screenshot(page, "failure");
    throw error;
  } finally {
    await browser.close();
    await server.dispose();
  }
}
