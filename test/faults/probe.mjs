// How a test watches tasks and holds them up, through files that it shares with them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TaskContext } from "hibana";

export class Probe {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-probe-"));

  /** In a task: records that it got here. */
  note(name) {
    const { partitionId: partition, executorId: executor, attemptNumber: attempt } = TaskContext.get();
    const line = JSON.stringify({ partition, executor, attempt, pid: process.pid });
    fs.appendFileSync(path.join(this.folder, `${name}.log`), `${line}\n`);
  }

  notes(name) {
    const file = path.join(this.folder, `${name}.log`);
    const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n") : [];
    return lines.slice(0, -1).map(line => JSON.parse(line));
  }

  /** A partition function that notes each run, and changes nothing. */
  noting(name) {
    return items => {
      this.note(name);
      return items;
    };
  }

  /** In a task: blocks its thread until the gate is opened. */
  pass(gate) {
    this.note(gate);
    const never = new Int32Array(new SharedArrayBuffer(4));
    while (!fs.existsSync(path.join(this.folder, gate))) Atomics.wait(never, 0, 0, 5);
  }

  /** A partition function that holds up some partitions, or all, at the gate. */
  holding(gate, isHeld = _partition => true) {
    return items => {
      if (isHeld(TaskContext.get().partitionId)) this.pass(gate);
      return items;
    };
  }

  open(gate) {
    fs.writeFileSync(path.join(this.folder, gate), "");
  }

  remove() {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Ignores files that go while it looks. */
export function blockFiles(folder) {
  try {
    const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
    const blocks = entries.filter(entry => entry.isFile() && path.basename(entry.parentPath) === "blocks");
    return blocks.map(entry => path.join(entry.parentPath, entry.name)).sort();
  } catch (error) {
    if (error.code === "ENOENT" && fs.existsSync(folder)) return blockFiles(folder);
    if (error.code === "ENOENT") return [];
    throw error;
  }
}

/** The ways in which a disk spoils a file. `at` is a fraction of its length. */
export const DAMAGE = {
  deleted: file => fs.rmSync(file),
  emptied: file => fs.truncateSync(file, 0),
  truncated: (file, at = 0.5) => fs.truncateSync(file, Math.floor(fs.statSync(file).size * at)),
  altered(file, at = 0.5) {
    const bytes = fs.readFileSync(file);
    bytes[Math.floor(bytes.length * at)] ^= 0x10;
    fs.writeFileSync(file, bytes, { flag: "r+" });
  },
};

export const upTo = length => Array.from({ length }, (_, index) => index);

export const ascending = numbers => numbers.toSorted((a, b) => a - b);

/** A function for `map` that counts the records in an accumulator. */
export const counting = accumulator => record => {
  accumulator.add(1);
  return record;
};
