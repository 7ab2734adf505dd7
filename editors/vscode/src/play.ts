import { type ChildProcess, spawn } from "node:child_process";
import * as readline from "node:readline";

import * as vscode from "vscode";

import { findProgram, offerToInstall } from "./program";
import type { World } from "./status";

/** Runs `aem play --web` for one world at a time, and opens its page. */
export class Playtest implements vscode.Disposable {
  private process: ChildProcess | undefined;

  async open(worlds: World[]): Promise<void> {
    const program = findProgram();
    if (program === undefined) {
      await offerToInstall();
      return;
    }
    const world = await choose(worlds);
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
    // A notification would turn a link in the author's text into a command.
    throw new Error(`The world cannot be played. ${complaint.split("\n")[0]?.replaceAll("](", "] (") ?? ""}`);
  }

  dispose(): void {
    this.process?.kill();
  }
}

async function choose(worlds: World[]): Promise<World | undefined> {
  if (worlds.length === 0) {
    void vscode.window.showInformationMessage("Open a file of a world to play it.");
  }
  const items = worlds.map((world) => ({ label: world.name, description: world.verdict, world }));
  return worlds.length > 1 ? (await vscode.window.showQuickPick(items))?.world : worlds[0];
}
