import * as vscode from "vscode";

/** As the server's `aem/status` notification has it. */
export interface World {
  /** Its story file, or else its problem. */
  uri: string;
  files: string[];
  name: string;
  goal: string;
  dead_ends: string;
  verdict: string;
}

/** Asks which, if there are several. `purpose` ends the advice for when there is none. */
export async function choose(worlds: World[], purpose: string): Promise<World | undefined> {
  if (worlds.length === 0) {
    void vscode.window.showInformationMessage(`Open a file of a world to ${purpose}. A world needs a domain and a problem.`);
  }
  const items = worlds.map((world) => ({ label: world.name, description: fileName(world), detail: world.verdict, world }));
  return worlds.length > 1 ? (await vscode.window.showQuickPick(items))?.world : worlds[0];
}

/** It tells apart two worlds of one name. */
export function fileName(world: World): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(world.uri));
}
