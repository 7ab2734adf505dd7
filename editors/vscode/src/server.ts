import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";

import { reason, withoutLinks } from "./notice";
import { findProgram, offerToInstall } from "./program";
import type { ServerState, Status } from "./status";

const ownCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { aemStatus: true, aemExplain: true };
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
    private readonly onNews: (state: ServerState) => void,
  ) {}

  async restart(): Promise<void> {
    await this.stop();
    const command = findProgram();
    if (command === undefined) {
      this.onNews("missing");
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
        markdown: { isTrusted: { enabledCommands: ["aem.explain"] } },
        middleware: {
          // Left alone, the client and the editor would each report a refusal.
          executeCommand: (name, args: unknown[]) =>
            this.execute(name, ...args).catch((error: unknown) => {
              // With no button, a notification shows only its first line.
              void vscode.window.showErrorMessage(withoutLinks(reason(error)), "Close");
            }),
        },
      },
    );
    client.registerFeature(ownCapabilities);
    client.onNotification("aem/status", (status: Status) => {
      this.onNews(status);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        this.onNews("stopped");
      }
    });
    this.client = client;
    await client.start();
  }

  /** Runs one of the server's commands. A refusal is for the caller to show. */
  async execute(command: string, ...args: unknown[]): Promise<unknown> {
    if (!this.client?.isRunning()) {
      throw new Error("the language server is not running");
    }
    return this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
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
