// Whether the process that made a folder is alive. A process id means something only on its own host, and another
// container may repeat it. So an owner may also have a sign of life: a named pipe that is held open, which the kernel
// lets go of however the holder ends. Windows and some file systems have no such pipes, and there the id must do.
import fs from "node:fs";

export interface Owner {
  pid: number;
  isOnThisHost: boolean;
  /** When it last changed what it owns. A restarted container often has the process id that it had before. */
  seenAtMs?: number;
  /** A watcher is another process, which starts after the owner and may die before it. */
  sign?: { path: string; heldBy: "owner" | "watcher" };
}

/** For this long, a watcher may not have made its sign yet. */
const STARTING_MS = 10_000;

function errorOf(attempt: () => void): NodeJS.ErrnoException | undefined {
  try {
    attempt();
  } catch (error) {
    return error as NodeJS.ErrnoException;
  }
}

function stateOfSign(path: string): "held" | "dropped" | "none" {
  const { O_WRONLY, O_NONBLOCK } = fs.constants;
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isFIFO()) return "none";
  const error = errorOf(() => fs.closeSync(fs.openSync(path, O_WRONLY | O_NONBLOCK)));
  // Another user's pipe cannot be opened, and is taken to be held.
  return error?.code === "ENXIO" || error?.code === "ENOENT" ? "dropped" : "held";
}

export function stateOfOwner({ pid, isOnThisHost, seenAtMs = Infinity, sign }: Owner): "alive" | "dead" | "unknown" {
  const shown = sign && stateOfSign(sign.path);
  if (shown === "held") return "alive";
  if (shown === "dropped" && sign?.heldBy === "owner") return "dead";
  const mayBeStarting = shown === "none" && sign?.heldBy === "watcher" && Date.now() - seenAtMs <= STARTING_MS;
  if (!isOnThisHost || mayBeStarting) return "unknown";
  const isGone =
    pid === process.pid ? seenAtMs < performance.timeOrigin : errorOf(() => process.kill(pid, 0))?.code === "ESRCH";
  return isGone ? "dead" : "alive";
}
