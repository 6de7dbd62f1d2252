import { expect, onTestFinished, test } from "vitest";
import { fileOf } from "../files/folder.ts";
import { descendantsOf, hibana } from "../support/processes.mjs";

test.each([
  ["no handler", "", 143],
  ["a handler of its own", 'process.once("SIGTERM", () => setImmediate(() => process.exit(9)));', 9],
])("as a container's first process, a program with %s ends at SIGTERM", async (_, handler, code) => {
  const job = fileOf("job.mjs", `${handler} setInterval(() => {}, 1000); console.log("up as", process.pid);`);
  const container = hibana(["submit", job], { under: ["unshare", "--pid", "--fork", "--kill-child"] });
  onTestFinished(() => container.kill());
  await container.printed(/up as 1\n/);
  process.kill(descendantsOf(container.pid)[0], "SIGTERM");
  expect((await container.done).code).toBe(code);
});
