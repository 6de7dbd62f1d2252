// Starting, measuring and stopping the processes that the benchmarks run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { reservePort } from "../test/support/network.mjs";

const started = new Set();

/** Starts a command as the leader of a new process group, so that it can be stopped with its children. */
function start([command, ...args], { env, cwd } = {}) {
  const child = spawn(command, args.map(String), {
    env: { ...process.env, ...env },
    cwd,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const job = { pid: child.pid, stdout: "", log: "", running: true };
  const log = chunk => (job.log = (job.log + chunk).slice(-4000));
  child.stdout
    .setEncoding("utf8")
    .on("data", chunk => (job.stdout += chunk))
    .on("data", log);
  child.stderr.setEncoding("utf8").on("data", log);
  job.drained = once(child, "close").catch(() => {});
  job.exit = once(child, "exit")
    .then(
      ([code, signal]) => signal ?? code,
      error => error.message,
    )
    .finally(() => (job.running = false));
  if (job.pid) started.add(job);
  return job;
}

function signal(job, name) {
  try {
    process.kill(-job.pid, name);
  } catch {} // the whole group has already ended
}

/** Runs a command to its end and returns its output and wall time; throws unless it succeeds. */
export async function run(command, { timeout = 3600, ...options } = {}) {
  const begin = performance.now();
  const job = start(command, options);
  const status = await Promise.race([job.exit, sleep(timeout * 1000, `no end after ${timeout} s`, { ref: false })]);
  const seconds = (performance.now() - begin) / 1000;
  await stop(job);
  if (status !== 0) throw new Error(`${command[0]} failed (${status})\n${job.log}`);
  return { stdout: job.stdout, seconds };
}

/** Starts a daemon, waits until it listens on a loopback port, and gives it two seconds to settle. */
export async function serve(command, port, options) {
  const job = start(command, options);
  for (let attempt = 0; job.running && attempt < 600; attempt++) {
    const socket = net.connect(port, "127.0.0.1");
    const listening = await once(socket, "connect").then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (listening) return sleep(2000);
    await sleep(100);
  }
  throw new Error(`${command[0]} did not listen on port ${port}\n${job.log}`);
}

/** Starts a hibana master and 2 executors of 1 core with the command `cli`, and returns the master's URL. */
export async function startCluster(cli, cwd, memory) {
  const port = await reservePort();
  const args = ["cluster", "--executors", 2, "--cores", 1, "--port", port, "--ui-port", await reservePort()];
  await serve([...cli, ...args, ...(memory ? ["--memory", memory] : [])], port, { cwd });
  return `hibana://127.0.0.1:${port}`;
}

async function stop(job) {
  if (!started.has(job)) return;
  if (job.running) signal(job, "SIGINT");
  await Promise.race([job.exit, sleep(10_000, null, { ref: false })]);
  signal(job, "SIGKILL");
  started.delete(job);
  await Promise.race([job.drained, sleep(2000, null, { ref: false })]);
}

export const stopAll = () => Promise.all([...started].map(stop));

process.on("exit", () => {
  for (const job of started) signal(job, "SIGKILL");
});
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(130));

/** The resident memory in MB of everything started here and its descendants. Needs Linux's /proc. */
function residentMB() {
  const all = fs
    .readdirSync("/proc")
    .filter(Number)
    .flatMap(pid => {
      try {
        const status = fs.readFileSync(`/proc/${pid}/status`, "latin1");
        return {
          pid: Number(pid),
          parent: Number(/PPid:\s*(\d+)/.exec(status)[1]),
          kB: Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0),
        };
      } catch {
        return []; // it has just ended
      }
    });
  const below = parent => all.filter(p => p.parent === parent).reduce((kB, p) => kB + p.kB + below(p.pid), 0);
  return below(process.pid) / 1024;
}

/** Samples resident memory, often at first so that short programs are seen, then twice a second. */
export function memoryMeter() {
  let peak = 0,
    timer;
  const sample = delay =>
    (timer = setTimeout(() => {
      peak = Math.max(peak, residentMB());
      sample(Math.min(500, delay * 1.2));
    }, delay));
  if (process.platform === "linux") sample(40);
  return { peakMB: () => Math.round(peak) || undefined, stop: () => clearTimeout(timer) };
}
