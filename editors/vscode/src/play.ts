import { type ChildProcess, spawn } from "node:child_process";
import * as readline from "node:readline";

import * as vscode from "vscode";

import { withoutLinks } from "./notice";
import { findProgram, offerToInstall } from "./program";
import { choose, type World } from "./worlds";

/** Runs `aem play --web` for one world at a time, and opens its page. */
export class Playtest implements vscode.Disposable {
  private process: ChildProcess | undefined;

  async open(worlds: World[]): Promise<void> {
    const program = findProgram();
    if (program === undefined) {
      await offerToInstall();
      return;
    }
    const world = await choose(worlds, "play it");
    if (world === undefined) {
      return;
    }
    // The game is played from the disk.
    const files = world.files.map((file) => vscode.Uri.parse(file));
    const shown = vscode.window.activeTextEditor?.document;
    const plans = shown?.languageId === "plan" ? [shown.uri] : [];
    await Promise.all([...files, ...plans].map(async (file) => vscode.workspace.save(file)));
    const paths = files.map((file) => file.fsPath).filter((path) => !path.endsWith(".plan"));
    const replay = plans.flatMap((plan) => ["--replay", plan.fsPath]);
    const address = await this.serve(program, ["play", "--web", ...replay, "--", ...paths]);
    await vscode.env.openExternal(vscode.Uri.parse(address));
  }

  private async serve(program: string, options: string[]): Promise<string> {
    this.dispose();
    const process = spawn(program, options, { stdio: ["ignore", "pipe", "pipe"] });
    this.process = process;
    let complaint = "";
    process.stderr.setEncoding("utf8").on("data", (text: string) => (complaint += text));
    process.on("error", (error) => (complaint += error.message));
    for await (const line of readline.createInterface(process.stdout)) {
      const address = /http:\S+/.exec(line);
      if (address) {
        return address[0];
      }
    }
    throw new Error(`The world cannot be played. ${withoutLinks(complaint.split("\n")[0] ?? "")}`);
  }

  dispose(): void {
    this.process?.kill();
  }
}
