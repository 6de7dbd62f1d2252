import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { eventually, temporaryFolder } from "../../packages/executor/test/harness.ts";
import { isRunning } from "../support/processes.mjs";

test.each([
  ["a normal exit without stop()", "return", undefined, 0],
  ["process.exit", "exit", undefined, 5],
  ["an uncaught error", "throw", undefined, 1],
  ["Ctrl-C", "wait", "SIGINT", "SIGINT"],
  ["SIGKILL", "wait", "SIGKILL", "SIGKILL"],
  ["a Ctrl-C that the program handles by running another job", "handled", "SIGINT", 0],
])("a local program leaves no process and no file after %s", async (_name, ending, signal, status) => {
  const tmp = temporaryFolder();
  const driver = spawn(process.execPath, [`${import.meta.dirname}/busy-driver.mjs`, ending], {
    env: { ...process.env, TMPDIR: tmp, HIBANA_MASTER: "local[1]" },
    detached: true,
  });
  onTestFinished(() => void driver.kill("SIGKILL"));
  const closed = once(driver, "close");
  let output = "";
  for (const stream of [driver.stdout, driver.stderr]) stream.on("data", text => (output += text));
  if (ending !== "return") {
    await eventually(() => expect(output).toContain("looping"));
    expect(fs.readdirSync(tmp)).toHaveLength(1);
    // A terminal signals the whole group.
    if (signal) process.kill(-driver.pid!, signal);
    else driver.stdin.write("now");
  }
  const [code, endedBy] = await closed;
  expect(code ?? endedBy).toBe(status);
  expect(output.includes("handled 100")).toBe(ending === "handled");
  expect(fs.readdirSync(tmp)).toEqual([]);
  const pids = /pids (\d+) (\d+)/.exec(output)!.slice(1).map(Number);
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
});
