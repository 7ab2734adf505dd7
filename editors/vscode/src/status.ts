import * as vscode from "vscode";

import { fileName, type World } from "./worlds";

/** The server's `aem/status` notification. */
export interface Status {
  busy: boolean;
  worlds: World[];
  lone_domains: string[];
}

export type ServerState = Status | "missing" | "stopped";

interface Look {
  icon: string;
  summary: string;
  tooltip: string;
}

const WRITE_A_PROBLEM =
  "A domain has the rules. To check a story, aem also needs a problem: its objects, its start and its goal. " +
  "Make a .pddl file beside this one, and take `problem` from the completions.";

/** Shows the verdict on the worlds of the file being edited. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("aem.status", vscode.StatusBarAlignment.Left);
  private readonly listeners = [vscode.window.onDidChangeActiveTextEditor, vscode.languages.onDidChangeDiagnostics].map((event) =>
    event(() => {
      this.show(this.state);
    }),
  );
  private state: ServerState = { busy: true, worlds: [], lone_domains: [] };

  /** Those of the file being edited. */
  worlds(): World[] {
    return typeof this.state === "string" ? [] : this.state.worlds.filter((world) => world.files.some(isEdited));
  }

  show(state: ServerState): void {
    this.state = state;
    const document = vscode.window.activeTextEditor?.document;
    if (document === undefined || !["pddl", "plan"].includes(document.languageId)) {
      this.item.hide();
    } else if (typeof state === "string") {
      this.set({ icon: "error", summary: state, tooltip: "Click to try again." }, "aem.restart");
    } else {
      const worlds = this.worlds();
      const look = worlds.length > 0 ? ofWorlds(worlds) : ofLoneFile(document.uri, state);
      this.set(state.busy ? { ...look, icon: "sync~spin" } : look, "workbench.actions.view.problems");
    }
  }

  private set({ icon, summary, tooltip }: Look, command: string): void {
    Object.assign(this.item, { name: "aem", text: `$(${icon}) aem: ${summary}`, tooltip, command });
    this.item.show();
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.item).dispose();
  }
}

function isEdited(file: string): boolean {
  return vscode.Uri.parse(file).toString() === vscode.window.activeTextEditor?.document.uri.toString();
}

function hasError(file: vscode.Uri): boolean {
  return vscode.languages.getDiagnostics(file).some((it) => it.source === "aem" && it.severity === vscode.DiagnosticSeverity.Error);
}

function ofWorlds(worlds: World[]): Look {
  const summary = worlds.length > 1 ? `${String(worlds.length)} worlds` : (worlds[0]?.verdict ?? "");
  const tooltip = worlds.map((world) => `${world.name} (${fileName(world)}): ${world.verdict}`).join("\n");
  const isBroken = (world: World): boolean =>
    world.goal === "unreachable" ||
    ["forced", "stalled"].includes(world.dead_ends) ||
    world.files.some((file) => hasError(vscode.Uri.parse(file)));
  if (worlds.some(isBroken)) {
    return { icon: "error", summary, tooltip };
  }
  const isClean = worlds.every((world) => world.goal === "reachable" && world.dead_ends === "none");
  return { icon: isClean ? "check" : "warning", summary, tooltip };
}

/** Nothing is proved of a file that is in no world, so it never gets a tick. */
function ofLoneFile(file: vscode.Uri, status: Status): Look {
  if (hasError(file)) {
    return { icon: "error", summary: "not analysed: see the findings", tooltip: "Click to list them." };
  }
  if (status.lone_domains.some(isEdited)) {
    return { icon: "info", summary: "next, write a problem for this domain", tooltip: WRITE_A_PROBLEM };
  }
  return { icon: "info", summary: "no world yet", tooltip: "A world needs a domain and a problem." };
}
