// Runs the driver of one submitted application and keeps its log. It ends the driver and deletes its folder as soon as
// the executor lets go, which a killed executor does too.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { asSubmitted } from "#plan";
import { SecretMask } from "#settings";
import type { DriverLaunch, SupervisorReport } from "./hosted-driver.ts";

const TAIL_BYTES = 64 * 2 ** 10;
/** A process that has left the driver's group may hold its output open. */
const OUTPUT_GRACE_MS = 1000;

const [folder] = process.argv.slice(2);
let driver: ChildProcess | undefined;

const report = (message: SupervisorReport): unknown => process.send!(message, () => {});

function killDriverGroup(): void {
  try {
    if (driver?.pid) process.kill(-driver.pid, "SIGKILL");
  } catch {
    // All of the group has ended already.
  }
  driver = undefined;
}

function launch({ args, cwd, env, root, logFile, secrets, maxLogBytes }: DriverLaunch): void {
  const log = fs.openSync(logFile, "a", 0o600);
  let outputBytes = 0;
  let tail = Buffer.alloc(0);
  // Latin-1 takes any bytes to text and back unchanged.
  const rootAsBytes = Buffer.from(root).toString("latin1");
  const mask = new SecretMask(secrets, "latin1");
  const record = (printed: string): void => {
    const output = Buffer.from(asSubmitted(mask.apply(printed), rootAsBytes), "latin1");
    const room = Math.max(0, maxLogBytes - outputBytes);
    outputBytes += output.length;
    if (output.length > room) tail = Buffer.concat([tail, output.subarray(room)]).subarray(-TAIL_BYTES);
    if (!room || !output.length) return;
    fs.writeSync(log, output.subarray(0, room));
    report({ type: "logged" });
  };

  const child = (driver = spawn(process.execPath, args, {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  }));
  const outputs = [child.stdout, child.stderr].map(stream => ({ stream, held: "" }));
  for (const output of outputs) {
    output.stream.setEncoding("latin1").on("data", (chunk: string) => {
      const text = output.held + chunk;
      const settled = mask.settledLength(text);
      output.held = text.slice(settled);
      record(text.slice(0, settled));
    });
  }
  child.on("exit", () => {
    killDriverGroup();
    setTimeout(() => outputs.map(({ stream }) => stream.destroy()), OUTPUT_GRACE_MS);
  });
  child.on("close", (code, signal) => {
    for (const { held } of outputs) record(held);
    const skippedBytes = outputBytes - maxLogBytes - tail.length;
    if (skippedBytes > 0) fs.writeSync(log, `\n[${skippedBytes} bytes left out: see hibana.executor.maxDriverLog]\n`);
    fs.writeSync(log, tail);
    report({ type: "exited", exitCode: code ?? 128 + os.constants.signals[signal!] });
  });
}

process.on("exit", () => {
  killDriverGroup();
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
process.on("disconnect", () => process.exit());
process.once("message", (wanted: DriverLaunch) => {
  try {
    launch(wanted);
  } catch (error) {
    report({ type: "unstartable", cause: (error as Error).message });
  }
});
if (!process.connected) process.exit();
