// Child processes for tests: their output as events to wait on, and what they leave behind.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessGone } from "./files.mjs";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const CLI = path.join(ROOT, "bin/hibana.js");

const PATIENCE_MS = 45_000;

/** Polls for what gives no event, such as a file's absence. Resolves with the first truthy value. */
export async function eventually(check, what = check.toString()) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
}

function statOf(pid) {
  try {
    const [state, parent] = fs.readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1).split(" ");
    return { pid: Number(pid), parent: Number(parent), running: state !== "Z" };
  } catch {
    return { running: false };
  }
}

/** This and `descendantsOf` read Linux's /proc, and see no process elsewhere. */
export const isRunning = pid => statOf(pid).running;

export function descendantsOf(pid) {
  const all = fs.existsSync("/proc/self") ? fs.readdirSync("/proc").filter(Number).map(statOf) : [];
  const below = parent => all.filter(p => p.running && p.parent === parent).flatMap(p => [p.pid, ...below(p.pid)]);
  return below(pid);
}

const TICKS_PER_SECOND = 100;

/** Of a process and all that it has started, living or not. */
export function cpuSecondsOf(root) {
  const ticksOf = pid => {
    try {
      const times = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
      return times.reduce((sum, ticks) => sum + Number(ticks), 0);
    } catch {
      return 0;
    }
  };
  return [root, ...descendantsOf(root)].reduce((sum, pid) => sum + ticksOf(pid), 0) / TICKS_PER_SECOND;
}

export const commandOf = pid => unlessGone(() => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8"), "");

/** An executor's slots, spare ones included. */
export const slotsOf = ({ pid }) => descendantsOf(pid).filter(below => commandOf(below).includes("slot"));

const unfinished = new Set();
process.on("exit", () => {
  for (const child of unfinished) child.kill("SIGKILL");
});

export class TestProcess extends EventEmitter {
  stdout = "";
  stderr = "";
  /** Every process that was below it when it was sent a signal. */
  offspring = new Set();

  /** `env` is added to this process's variables, less any of hibana's. */
  constructor([command, ...args], { env, cwd } = {}) {
    super();
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("HIBANA_"));
    this.child = spawn(command, args.map(String), { cwd, env: { ...Object.fromEntries(inherited), ...env } });
    this.pid = this.child.pid;
    unfinished.add(this.child);
    for (const stream of ["stdout", "stderr"]) {
      this.child[stream].setEncoding("utf8").on("data", text => {
        this[stream] += text;
        this.emit("change");
      });
    }
    this.exited = once(this.child, "exit").finally(() => unfinished.delete(this.child));
    /** Resolves with `{ code, signal, stdout, stderr }`. */
    this.done = once(this.child, "close").then(([code, signal]) => {
      this.closed = true;
      this.emit("change");
      return { code, signal, stdout: this.stdout, stderr: this.stderr };
    });
  }

  get running() {
    return unfinished.has(this.child);
  }

  /** A daemon's log entries. */
  get log() {
    return [...this.stdout.matchAll(/^(\{.*\})\n/gm)].map(([, line]) => JSON.parse(line));
  }

  /** Resolves with the first truthy value of `find`, which is asked again at each output. */
  async until(find) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (let found = find(); ; found = find()) {
      if (found) return found;
      if (this.closed || signal.aborted) throw new Error(`Never saw ${find} in:\n${this.stdout}${this.stderr}`);
      await once(this, "change", { signal }).catch(() => {});
    }
  }

  /** Resolves with the match. */
  printed(pattern) {
    return this.until(() => pattern.exec(this.stdout) ?? pattern.exec(this.stderr));
  }

  /** Resolves with the `count`th log entry that has this message. */
  logged(message, count = 1) {
    return this.until(() => this.log.filter(({ msg }) => msg === message)[count - 1]);
  }

  signal(name) {
    if (this.running) for (const pid of descendantsOf(this.pid)) this.offspring.add(pid);
    this.child.kill(name);
  }

  /** Resolves when it has exited. */
  async kill(signal = "SIGKILL") {
    this.signal(signal);
    this.resume();
    await this.exited;
  }

  pause() {
    this.signal("SIGSTOP");
  }

  resume() {
    this.child.kill("SIGCONT");
  }
}

/** `under` is a command that runs it, such as `unshare`. */
export const hibana = (args, { under = [], ...options } = {}) =>
  new TestProcess([...under, process.execPath, CLI, ...args], options);

/** Runs a command to its end, and resolves with what it printed. Rejects unless it succeeds. */
export async function output(command, options) {
  const { code, signal, stdout, stderr } = await new TestProcess(command, options).done;
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code ?? signal}:\n${stdout}${stderr}`);
  return stdout;
}
