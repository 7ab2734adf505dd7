// A real VS Code, served on loopback with the packaged extension, in a real browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as readline from "node:readline";

import type { FrameLocator, Locator, Page } from "playwright-core";

import { EXTENSION, REPOSITORY, screenshot, TIMEOUT, withPage } from "./browser";

/** In milliseconds, for what a full-size game takes to work out. */
export const PATIENCE = 240_000;
const ONE_TRY = 10_000;

/** In place of a path: the package that has the program inside, on a machine with no other. */
export const BUNDLED = Symbol();

export class Workbench {
  constructor(
    readonly page: Page,
    private readonly folder: string,
  ) {}

  read(file: string): string {
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  write(file: string, text: string): void {
    fs.writeFileSync(path.join(this.folder, file), text);
  }

  /** The inside of the one that is open. */
  webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async open(file: string): Promise<void> {
    const item = this.page.getByRole("treeitem", { name: file, exact: false }).first();
    await this.page.getByRole("treeitem").first().waitFor();
    // A file that is written before the editor watches its folder goes unseen.
    if (!(await item.isVisible())) await this.command("Refresh Explorer");
    await item.dblclick();
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  async command(name: string): Promise<void> {
    await this.palette(`>${name}`, name);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.palette(`:${String(line)}:${String(column)}`, "Press 'Enter'|Go to line");
  }

  private async palette(text: string, expected: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.locator(".quick-input-list .focused", { hasText: new RegExp(expected, "i") }).waitFor();
    await this.page.keyboard.press("Enter");
  }

  /** Waits for `text` to show within `selector`. */
  async sees(selector: string, text: string): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).first();
    await found.waitFor();
    return found;
  }

  /** Whatever needs the hover to be open goes in `use`. */
  hoverShows(text: string, use?: (hover: Locator) => Promise<void>): Promise<void> {
    return this.summon("Show or Focus Hover", ".monaco-hover", text, use);
  }

  /**
   * The editor closes a popup whenever its text shifts, as when lenses arrive or another extension starts.
   * So this tries more than once, and that includes the use of the popup.
   */
  private async summon(command: string, selector: string, text: string, use?: (popup: Locator) => Promise<void>): Promise<void> {
    const popup = this.page.locator(selector, { hasText: text }).first();
    for (let triesLeft = 5; ; triesLeft--) {
      await this.command(command);
      this.page.setDefaultTimeout(ONE_TRY);
      try {
        await popup.waitFor();
        await use?.(popup);
        return;
      } catch (error) {
        if (triesLeft === 0) throw error;
        await this.page.keyboard.press("Escape");
      } finally {
        this.page.setDefaultTimeout(TIMEOUT);
      }
    }
  }

  /** Opens the quick fixes once they include this one, and moves to it. */
  async focusQuickFix(title: string): Promise<void> {
    const deadline = Date.now() + PATIENCE;
    const fix = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    for (;;) {
      await this.summon("Quick Fix", ".action-widget", "Quick Fix", async () => {
        while ((await fix.isVisible()) && !(await fix.evaluate((row) => row.classList.contains("focused")))) {
          await this.page.keyboard.press("ArrowDown");
        }
      });
      if (await fix.and(this.page.locator(".focused")).isVisible()) return;
      if (Date.now() > deadline) throw new Error(`no quick fix "${title}"`);
      await this.page.keyboard.press("Escape");
      await this.page.waitForTimeout(1000);
    }
  }

  async screenshot(name: string): Promise<void> {
    await screenshot(this.page, `vscode-${name}`);
  }
}

export async function withWorkbench(
  aem: string | typeof BUNDLED,
  use: (workbench: Workbench) => Promise<void>,
  example = "office",
): Promise<void> {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "aem-vscode-"));
  const folder = path.join(home, example);
  fs.cpSync(path.join(REPOSITORY, "examples", example), folder, { recursive: true });
  const write = (file: string, settings: object): void => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify(settings));
  };
  write(path.join(home, "data", "Machine", "settings.json"), aem === BUNDLED ? {} : { "aem.path": aem });
  // Were this obeyed, no test would see a finding.
  write(path.join(folder, ".vscode", "settings.json"), { "aem.path": "/bin/false" });
  write(path.join(home, "data", "User", "settings.json"), {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
  });

  const folders = ["--config", path.join(home, "config.yaml"), "--user-data-dir", path.join(home, "data")];
  folders.push("--extensions-dir", path.join(home, "extensions"));
  const elsewhere = (process.env.PATH ?? "").split(path.delimiter).filter((it) => !fs.existsSync(path.join(it, "aem")));
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", PATH: elsewhere.join(path.delimiter), CARGO_HOME: home };
  const vsix = aem === BUNDLED ? `aem-${process.platform}-${process.arch}.vsix` : "aem.vsix";
  execFileSync("code-server", [...folders, "--install-extension", path.join(EXTENSION, "dist", vsix)], { env });
  const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
  // In a process group of its own, because its children outlive it and would hold the test open.
  const server = spawn("code-server", [...folders, ...flags.split(" "), "--disable-workspace-trust"], {
    env,
    detached: true,
  });
  try {
    await withPage("vscode-failure", async (page) => {
      for await (const line of readline.createInterface(server.stdout)) {
        const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
        if (address) {
          await page.goto(`${address[0]}/?folder=${encodeURIComponent(folder)}`);
          break;
        }
      }
      await use(new Workbench(page, folder));
    });
  } finally {
    if (server.pid !== undefined) process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
