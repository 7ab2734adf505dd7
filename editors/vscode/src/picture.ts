import * as vscode from "vscode";

import { reason } from "./notice";
import type { Server } from "./server";
import { choose, fileName, type World } from "./worlds";

/** In milliseconds. The server has news after every keystroke. */
const PAUSE = 300;

/** What `page/picture.js` is told. With no `svg`, it dims the last one. */
interface Update {
  heading: string;
  svg?: string;
  remark?: string;
}

/** The one panel that draws a world, and follows its edits. */
export class Picture implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; world: World } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {}

  async show(worlds: World[]): Promise<void> {
    if (worlds.length === 0 && this.shown) {
      this.shown.panel.reveal();
      return;
    }
    const world = await choose(worlds, "draw it");
    if (world === undefined) {
      return;
    }
    const panel = this.shown?.panel ?? this.createPanel();
    this.shown = { panel, world };
    panel.title = `Story: ${world.name}`;
    panel.reveal(panel.viewColumn, true);
    await this.refresh();
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), PAUSE);
  }

  private async refresh(): Promise<void> {
    const shown = this.shown;
    if (shown === undefined) {
      return;
    }
    const update: Update = { heading: `${shown.world.name} (${fileName(shown.world)})` };
    try {
      const svg = await this.server.execute("aem.picture", shown.world.uri);
      if (typeof svg === "string") {
        update.svg = svg;
      } else {
        update.remark = "It is being drawn…";
      }
    } catch (error) {
      update.remark = reason(error);
    }
    if (shown === this.shown) {
      await shown.panel.webview.postMessage(update);
    }
  }

  private createPanel(): vscode.WebviewPanel {
    const folder = vscode.Uri.joinPath(this.extension, "dist", "page");
    const panel = vscode.window.createWebviewPanel(
      "aem.picture",
      "Story",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [folder] },
    );
    const { webview } = panel;
    const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
    webview.html = `<!doctype html>
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src ${webview.cspSource}; style-src ${webview.cspSource}">
      <link rel="stylesheet" href="${address("picture.css")}">
      <script defer src="${address("picture.js")}"></script>`;
    // The page speaks only to say that it has loaded.
    webview.onDidReceiveMessage(() => this.refresh());
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.shown?.panel.dispose();
  }
}
