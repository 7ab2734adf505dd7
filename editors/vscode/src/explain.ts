import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as vscode from "vscode";

import { findProgram } from "./program";

const SCHEME = "aem-explain";

/** The command behind a hover's link. It shows what `aem explain` prints, which fits the program in use. */
export function registerExplanations(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent: explanation }),
    vscode.commands.registerCommand("aem.explain", (topic: string) =>
      vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.from({ scheme: SCHEME, path: `/${topic}.md`, query: topic })),
    ),
  );
}

async function explanation({ query: topic }: vscode.Uri): Promise<string | undefined> {
  const program = findProgram();
  return program && (await promisify(execFile)(program, ["explain", "--", topic])).stdout;
}
