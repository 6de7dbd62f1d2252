// A master shows that it is using a work folder by a sign of life there, which names its host and its process.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Logger } from "pino";
import { HibanaError, stateOfOwner } from "#base";

const { O_RDONLY, O_NONBLOCK } = fs.constants;

const SIGN = /^\.master-(.*)-(\d+)-[0-9a-f]{12}$/;

const hostName = (): string => os.hostname().replace(/[^\w.-]/g, "_");

function isHeld(sign: string, host: string, pid: number): boolean {
  const seenAtMs = fs.lstatSync(sign, { throwIfNoEntry: false })?.mtimeMs;
  const owner = { pid, isOnThisHost: host === hostName(), seenAtMs, sign: { path: sign, heldBy: "owner" } } as const;
  return seenAtMs !== undefined && stateOfOwner(owner) === "alive";
}

/** Gets its name only once it is open, so that no one takes it for a dead master's. */
function holdSign(sign: string): number {
  const draft = `${sign}.new`;
  execFileSync("mkfifo", ["-m", "600", draft], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: "pipe" });
  const descriptor = fs.openSync(draft, O_RDONLY | O_NONBLOCK);
  fs.renameSync(draft, sign);
  return descriptor;
}

/** Throws if another master is using the folder. Gives the function that lets go of it. */
export function claimFolder(folder: string, log: Logger): () => void {
  const own = `.master-${hostName()}-${process.pid}-${randomBytes(6).toString("hex")}`;
  let descriptor: number | undefined;
  const release = (): void => {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    descriptor = undefined;
    fs.rmSync(path.join(folder, own), { force: true });
  };
  try {
    if (process.platform !== "win32") descriptor = holdSign(path.resolve(folder, own));
  } catch (error) {
    const cause = (error as Error).message;
    log.warn(
      { folder, cause },
      "cannot make a named pipe in the work folder, so a master in another container would not be refused",
    );
  }
  if (descriptor === undefined) fs.writeFileSync(path.join(folder, own), "");
  // Each shows its own sign before it looks for others, so of two that start together at least one sees the other.
  for (const name of fs.readdirSync(folder)) {
    const [, host, pid] = SIGN.exec(name) ?? [];
    if (!pid || name === own) continue;
    if (isHeld(path.join(folder, name), host, Number(pid))) {
      release();
      throw new HibanaError(
        `Another master (process ${pid} on ${host}) is using the work folder ${folder}. ` +
          `Stop it, or give this one a folder of its own with --work-dir. If that process is no master, remove ${name} there.`,
      );
    }
    fs.rmSync(path.join(folder, name), { force: true });
  }
  return release;
}
