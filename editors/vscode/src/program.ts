import * as os from "node:os";
import * as path from "node:path";

import * as vscode from "vscode";
import which from "which";

const INSTALL = "cargo install --path server";

/** Only an absolute path counts, so that no file in the workspace can pose as the program. */
export function findProgram(): string | undefined {
  const configured = vscode.workspace.getConfiguration("aem").get<string>("path");
  // An editor started from the desktop often lacks the shell's PATH.
  const cargo = path.join(process.env.CARGO_HOME ?? path.join(os.homedir(), ".cargo"), "bin");
  // The package for one platform has the program beside this script.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), cargo, __dirname];
  const candidates = configured ? [configured] : folders.map((folder) => path.join(folder, "aem"));
  return candidates
    .filter((candidate) => path.isAbsolute(candidate))
    .map((candidate) => which.sync(candidate, { nothrow: true }))
    .find((found) => found !== null);
}

export async function offerToInstall(): Promise<void> {
  const isConfigured = Boolean(vscode.workspace.getConfiguration("aem").get<string>("path"));
  const cause = isConfigured ? "aem.path is not the absolute path of a program." : "The aem program was not found.";
  const [copy, settings] = ["Copy Command", "Set aem.path"];
  const choice = await vscode.window.showErrorMessage(
    `${cause} To install it, run this in a checkout of aem: ${INSTALL}`,
    copy,
    settings,
  );
  if (choice === copy) {
    await vscode.env.clipboard.writeText(INSTALL);
  } else if (choice === settings) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "aem.path");
  }
}
