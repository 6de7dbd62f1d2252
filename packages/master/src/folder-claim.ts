// A master shows that it is using a work folder by holding a named pipe open there. The kernel lets go of it when the
// process ends, however it does, and a process id, which another container may repeat, plays no part.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Logger } from "pino";
import { HibanaError } from "#base";

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;

/** The host and the process id are there for the refusal's message. */
const SIGN = /^\.master-(.*)-(\d+)-[0-9a-f]{12}$/;

function isHeld(sign: string): boolean {
  try {
    fs.closeSync(fs.openSync(sign, O_WRONLY | O_NONBLOCK));
    return true;
  } catch (error) {
    if (["ENXIO", "ENOENT"].includes((error as NodeJS.ErrnoException).code!)) return false;
    throw error;
  }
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
  const own = `.master-${os.hostname().replace(/[^\w.-]/g, "_")}-${process.pid}-${randomBytes(6).toString("hex")}`;
  let descriptor: number | undefined;
  const release = (): void => {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    descriptor = undefined;
    fs.rmSync(path.join(folder, own), { force: true });
  };
  try {
    descriptor = holdSign(path.resolve(folder, own));
  } catch (error) {
    const cause = (error as Error).message;
    log.warn({ folder, cause }, "cannot make a named pipe in the work folder, so a second master would not be refused");
  }
  // Each shows its own sign before it looks for others, so of two that start together at least one sees the other.
  for (const name of fs.readdirSync(folder)) {
    const [, host, pid] = SIGN.exec(name) ?? [];
    if (!pid || name === own) continue;
    if (isHeld(path.join(folder, name))) {
      release();
      throw new HibanaError(
        `Another master (process ${pid} on ${host}) is using the work folder ${folder}. ` +
          "Stop it, or give this one a folder of its own with --work-dir.",
      );
    }
    fs.rmSync(path.join(folder, name), { force: true });
  }
  return release;
}
