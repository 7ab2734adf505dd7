import * as vscode from "vscode";

/** One of those that the server's `aem.tests` command gives. */
interface StoryTest {
  name: string;
  claim: string;
  uri: string;
  range: Record<"start" | "end", { line: number; character: number }>;
  world: string;
  world_uri: string;
  /** `null` while it is being checked. */
  answer: "yes" | "no" | "unknown" | null;
  message: string;
}

/** In milliseconds. The server has news after every keystroke. */
const PAUSE = 300;

const idOf = (test: StoryTest): string => `${test.uri} ${test.name}`;

/** Story tests in the Test Explorer. The server answers them as the author types, so a run only waits for that. */
export class TestExplorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("aem", "aem");
  private timer: NodeJS.Timeout | undefined;

  constructor() {
    this.controller.createRunProfile("Check", vscode.TestRunProfileKind.Run, (request, token) => this.run(request, token), true);
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    // The server may have stopped meanwhile, which the status bar shows.
    this.timer = setTimeout(() => void this.refresh().catch(() => undefined), PAUSE);
  }

  /** Keeps the items that are still there, and with them their results. */
  private async refresh(): Promise<Map<vscode.TestItem, StoryTest>> {
    const found = new Map<vscode.TestItem, StoryTest>();
    const worlds = new Map<string, { item: vscode.TestItem; children: vscode.TestItem[] }>();
    for (const test of await vscode.commands.executeCommand<StoryTest[]>("aem.tests")) {
      const world = worlds.get(test.world_uri) ?? {
        item: this.item(this.controller.items, test.world_uri, test.world, test.world_uri),
        children: [],
      };
      worlds.set(test.world_uri, world);
      const item = this.item(world.item.children, idOf(test), test.name, test.uri);
      const { start, end } = test.range;
      item.range = new vscode.Range(start.line, start.character, end.line, end.character);
      item.description = test.claim;
      if (world.children.every((other) => other.id !== item.id)) {
        world.children.push(item);
        found.set(item, test);
      }
    }
    for (const { item, children } of worlds.values()) {
      item.children.replace(children);
    }
    this.controller.items.replace([...worlds.values()].map((world) => world.item));
    return found;
  }

  private item(siblings: vscode.TestItemCollection, id: string, label: string, uri: string): vscode.TestItem {
    const item = siblings.get(id) ?? this.controller.createTestItem(id, label, vscode.Uri.parse(uri));
    item.label = label;
    return item;
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const isAmong = (item: vscode.TestItem, items: readonly vscode.TestItem[]): boolean =>
      items.some((it) => it.id === item.id || it.id === item.parent?.id);
    const isWanted = (item: vscode.TestItem): boolean =>
      (request.include === undefined || isAmong(item, request.include)) && !isAmong(item, request.exclude ?? []);
    const run = this.controller.createTestRun(request);
    try {
      while (!token.isCancellationRequested) {
        const wanted = [...(await this.refresh())].filter(([item]) => isWanted(item));
        const isAnswered = wanted.every(([, test]) => test.answer !== null);
        for (const [item, test] of wanted) {
          report(run, item, isAnswered ? test : { ...test, answer: null });
        }
        if (isAnswered) break;
        await new Promise((resolve) => setTimeout(resolve, PAUSE));
      }
    } finally {
      run.end();
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.controller.dispose();
  }
}

function report(run: vscode.TestRun, item: vscode.TestItem, { answer, message }: StoryTest): void {
  const shown = new vscode.TestMessage(message);
  if (item.uri && item.range) {
    shown.location = new vscode.Location(item.uri, item.range);
  }
  if (answer === null) {
    run.started(item);
  } else if (answer === "yes") {
    run.passed(item);
  } else if (answer === "no") {
    run.failed(item, shown);
  } else {
    run.errored(item, shown);
  }
}
