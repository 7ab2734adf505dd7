import * as vscode from "vscode";

/** Shows the story of the current file's world. As an image, the SVG can run nothing. */
export async function showPicture(): Promise<void> {
  const file = vscode.window.activeTextEditor?.document.uri.toString();
  const svg = await vscode.commands.executeCommand<string | null>("aem.picture", file);
  if (!svg) {
    return;
  }
  const panel = vscode.window.createWebviewPanel("aem.picture", "Story", vscode.ViewColumn.Beside, {});
  panel.webview.html = `<!doctype html>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:">
    <img alt="The story's stages, and the actions between them" src="data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}">`;
}
