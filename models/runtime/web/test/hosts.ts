// The three places in which a story can run. `aem` is on the PATH, and the C library has been built.

import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import * as readline from "node:readline";

import { chromium, type Page } from "playwright-core";
import which from "which";

export const PACKAGE = path.join(import.meta.dirname, "..", "..");
export const REPOSITORY = path.join(PACKAGE, "..", "..", "..");
const LIBRARIES = path.join(process.env.CARGO_TARGET_DIR ?? path.join(REPOSITORY, "target"), "release");

export interface Pipe {
  call(request: string): Promise<string>;
  close(): void;
}

export function pipeTo(program: string, options: string[]): Pipe {
  const child = spawn(program, options, { cwd: REPOSITORY, stdio: ["pipe", "pipe", "ignore"] });
  const lines = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async call(request) {
      child.stdin.write(`${request}\n`);
      return String((await lines.next()).value);
    },
    close: () => child.stdin.end(),
  };
}

/** Gives the program, which is in `folder`. */
export function compile(source: string, folder: string, ...flags: string[]): string {
  const program = path.join(folder, path.basename(source, ".c") + flags.join(""));
  const library = [`-L${LIBRARIES}`, `-Wl,-rpath,${LIBRARIES}`, "-laem_runtime"];
  execFileSync("cc", ["-Wall", "-Wextra", "-Werror", ...flags, `-I${PACKAGE}/../include`, source, "-o", program, ...library]);
  return program;
}

/** A page on which `runtime` is the package, `module` its WebAssembly, and the files of `folder` can be fetched. */
export async function withBrowser(folder: string, use: (page: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({ executablePath: which.sync("chromium") });
  try {
    const page = await browser.newPage();
    await page.route("**/*", (route) => {
      const name = path.basename(new URL(route.request().url()).pathname);
      const file = [path.join(PACKAGE, "dist", name), path.join(folder, name)].find((it) => name !== "" && fs.existsSync(it));
      return route.fulfill(file === undefined ? { contentType: "text/html", body: "" } : { path: file });
    });
    await page.goto("http://127.0.0.1/");
    await page.evaluate(`(async () => {
      window.runtime = await import("/index.js");
      window.module = await WebAssembly.compileStreaming(fetch("/aem.wasm"));
    })()`);
    await use(page);
  } finally {
    await browser.close();
  }
}

declare global {
  interface Window {
    runtime: typeof import("../src/index");
    module: WebAssembly.Module;
  }
}
