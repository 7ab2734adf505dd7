import * as path from "node:path";

import { chromium, type Page } from "playwright-core";
import which from "which";

export const EXTENSION = path.join(__dirname, "..");
export const REPOSITORY = path.join(EXTENSION, "..", "..");
/** In milliseconds. */
export const TIMEOUT = 60_000;

export async function screenshot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: path.join(REPOSITORY, "target", "screenshots", `${name}.png`) });
}

/** A page that can reach only loopback. A failure leaves a screenshot named `onFailure`. */
export async function withPage(onFailure: string, use: (page: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({ executablePath: which.sync("chromium"), args: ["--disable-gpu", "--disable-quic"] });
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage();
  try {
    await page.context().route((url) => url.protocol !== "file:" && url.hostname !== "127.0.0.1", (route) => route.abort());
    page.setDefaultTimeout(TIMEOUT);
    await use(page);
  } catch (error) {
    await screenshot(page, onFailure);
    throw error;
  } finally {
    await browser.close();
  }
}
