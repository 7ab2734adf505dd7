import * as vscode from "vscode";

import { registerExplanations } from "./explain";
import { Picture } from "./picture";
import { Playtest } from "./play";
import { Server } from "./server";
import { StatusItem } from "./status";
import { TestExplorer } from "./tests";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("aem");
  const status = new StatusItem();
  const playtest = new Playtest();
  const tests = new TestExplorer();
  const started: Server = new Server(log, (state) => {
    status.show(state);
    tests.refreshSoon();
    picture.refreshSoon();
  });
  const picture = new Picture(context.extensionUri, started);
  server = started;
  context.subscriptions.push(
    log,
    status,
    playtest,
    tests,
    picture,
    registerExplanations(),
    vscode.commands.registerCommand("aem.play", () => playtest.open(status.worlds())),
    vscode.commands.registerCommand("aem.restart", () => started.restart()),
    vscode.commands.registerCommand("aem.showPicture", () => picture.show(status.worlds())),
    vscode.commands.registerCommand("aem.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("aem.path")) {
        await started.restart();
      } else if (event.affectsConfiguration("aem")) {
        await started.sendSettings();
      }
    }),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
