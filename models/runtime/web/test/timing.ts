// For tests/bench: times some requests in a browser. Arguments: an exported file, a manager, and a file of requests.

import * as fs from "node:fs";
import * as path from "node:path";

import { withBrowser } from "./hosts";

const [file, manager, lines] = process.argv.slice(2);
const requests = fs.readFileSync(lines, "utf8").split("\n");

await withBrowser(path.dirname(file), async (page) => {
  // A browser that has just started keeps the cores busy.
  await page.waitForTimeout(2000);
  const timing = await page.evaluate(
    async (given) => {
      const bytes = await (await fetch(given.name)).arrayBuffer();
      const began = performance.now();
      const story = await window.runtime.Story.open(window.module, bytes, given.manager);
      const result = { load: (performance.now() - began) / 1000, replies: 0, answers: [] as string[] };
      for (const request of given.requests) {
        const start = performance.now();
        result.answers.push(story.requestJson(request));
        if (request.includes('"reply"')) result.replies += (performance.now() - start) / 1000;
      }
      return result;
    },
    { name: path.basename(file), manager, requests },
  );
  console.log(JSON.stringify(timing));
});
