import * as vscode from "vscode";
import { LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";

import { findProgram, offerToInstall } from "./program";
import type { Status, StatusItem } from "./status";
import type { TestExplorer } from "./tests";

const askForStatus: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { aemStatus: true };
  },
  initialize: () => undefined,
  clear: () => undefined,
  getState: () => ({ kind: "static" }),
};

function settings(): object {
  const configuration = vscode.workspace.getConfiguration("aem");
  return { effort: configuration.get("effort"), device: configuration.get("device") };
}

export class Server {
  private client: LanguageClient | undefined;

  constructor(
    private readonly log: vscode.OutputChannel,
    private readonly status: StatusItem,
    private readonly tests: TestExplorer,
  ) {}

  async restart(): Promise<void> {
    await this.stop();
    const command = findProgram();
    if (command === undefined) {
      this.status.show("missing");
      void offerToInstall();
      return;
    }
    const documentSelector = ["pddl", "plan"].flatMap((language) =>
      ["file", "untitled"].map((scheme) => ({ language, scheme })),
    );
    const client = new LanguageClient(
      "aem",
      "aem",
      { command, args: ["lsp"] },
      {
        documentSelector,
        outputChannel: this.log,
        initializationOptions: settings(),
      },
    );
    client.registerFeature(askForStatus);
    client.onNotification("aem/status", (status: Status) => {
      this.status.show(status);
      this.tests.refreshSoon();
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        this.status.show("stopped");
      }
    });
    this.client = client;
    await client.start();
  }

  async sendSettings(): Promise<void> {
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings: settings() });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }
}
