// How a test watches tasks and holds them up, through files that it shares with them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TaskContext } from "hibana";
import { filesIn } from "../support/files.mjs";

export function createProbe() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-probe-"));
  const logOf = name => path.join(folder, `${name}.log`);

  function note(name) {
    const { partitionId: partition, executorId: executor } = TaskContext.get();
    fs.appendFileSync(logOf(name), `${JSON.stringify({ partition, executor })}\n`);
  }

  return {
    folder,
    /** A partition function that notes each run under the name, and changes nothing. */
    noting: name => items => {
      note(name);
      return items;
    },
    /** A partition function that notes some partitions, or all, and blocks their thread until the gate is opened. */
    holding:
      (gate, isHeld = _partition => true) =>
      items => {
        if (!isHeld(TaskContext.get().partitionId)) return items;
        note(gate);
        while (!fs.existsSync(path.join(folder, gate))) block(5);
        return items;
      },
    notes(name) {
      const lines = fs.existsSync(logOf(name)) ? fs.readFileSync(logOf(name), "utf8").split("\n") : [];
      return lines.slice(0, -1).map(line => JSON.parse(line));
    },
    open: gate => fs.writeFileSync(path.join(folder, gate), ""),
    remove: () => fs.rmSync(folder, { recursive: true, force: true }),
  };
}

/** Holds the thread without using a core. */
export const block = ms => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

export const blockFiles = folder =>
  filesIn(folder)
    .filter(file => path.basename(path.dirname(file)) === "blocks")
    .sort();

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
