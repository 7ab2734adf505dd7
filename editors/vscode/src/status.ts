import * as vscode from "vscode";

/** The server's `aem/status` notification. */
export interface Status {
  busy: boolean;
  worlds: World[];
}

export interface World {
  files: string[];
  name: string;
  goal: string;
  dead_ends: string;
  verdict: string;
}

type Shown = Status | "missing" | "stopped";

/** Shows the verdict on the worlds of the file being edited. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("aem.status", vscode.StatusBarAlignment.Left);
  private readonly listener = vscode.window.onDidChangeActiveTextEditor(() => {
    this.show(this.shown);
  });
  private shown: Shown = { busy: true, worlds: [] };

  /** Those of the file being edited. */
  worlds(): World[] {
    const edited = vscode.window.activeTextEditor?.document.uri.toString();
    const isEdited = (file: string): boolean => vscode.Uri.parse(file).toString() === edited;
    return typeof this.shown === "string" ? [] : this.shown.worlds.filter((world) => world.files.some(isEdited));
  }

  show(shown: Shown): void {
    this.shown = shown;
    const document = vscode.window.activeTextEditor?.document;
    if (document === undefined || !["pddl", "plan"].includes(document.languageId)) {
      this.item.hide();
      return;
    }
    if (typeof shown === "string") {
      this.set(`$(error) aem: ${shown}`, "Click to try again.", "aem.restart");
    } else {
      const worlds = this.worlds();
      const [first] = worlds;
      const summary = worlds.length > 1 ? `${String(worlds.length)} worlds` : (first?.verdict ?? "no world");
      const tooltip = worlds.map((world) => `${world.name}: ${world.verdict}`).join("\n");
      this.set(`$(${icon(shown.busy, worlds)}) aem: ${summary}`, tooltip, "workbench.actions.view.problems");
    }
  }

  private set(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { name: "aem", text, tooltip, command });
    this.item.show();
  }

  dispose(): void {
    this.listener.dispose();
    this.item.dispose();
  }
}

function icon(busy: boolean, worlds: World[]): string {
  if (busy) {
    return "sync~spin";
  }
  if (worlds.some((world) => world.goal === "unreachable" || ["forced", "stalled"].includes(world.dead_ends))) {
    return "error";
  }
  return worlds.every((world) => world.dead_ends === "none") ? "check" : "warning";
}
