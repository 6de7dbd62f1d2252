// The commit's contract, for any file system: wherever a writer stops, a reader finds one output whole.
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { baseName, chunksOf, type FileSystem, listInput, PendingOutput, type SaveMode } from "../src/index.ts";

export type Contents = Record<string, string>;

/** Begins a save, and writes each part as one attempt would. */
export async function staged(files: FileSystem, output: string, mode: SaveMode, contents: Contents) {
  const pending = await PendingOutput.begin(files, output, mode);
  const parts = [];
  for (const [index, [name, body]] of Object.entries(contents).entries()) {
    const file = files.create(`${pending.staging}/${index}-0`);
    await file.write(Buffer.from(body));
    await file.close();
    parts.push({ staged: `${index}-0`, name, bytes: body.length });
  }
  return { pending, parts };
}

export async function save(files: FileSystem, output: string, mode: SaveMode, contents: Contents) {
  const { pending, parts } = await staged(files, output, mode, contents);
  await pending.commit(parts).finally(() => pending.close());
}

/** The text of each file that a source would read. */
export async function read(files: FileSystem, output: string): Promise<string[]> {
  const found = await listInput([output], { subfolders: "all", workingFolder: "/", fileSystemOf: async () => files });
  const texts = [];
  for (const { file } of found) {
    const input = files.open(file);
    texts.push(await text(chunksOf(input.range(0, file.size))).finally(input.close));
  }
  return texts.sort();
}

/** Makes `changes` changes and then no other, ever, as a killed process would. `stopped` resolves when that is so. */
function stoppingAfter(changes: number, files: FileSystem) {
  const stopping = { ...files };
  const started: Promise<unknown>[] = [];
  const stopped = new Promise<"stopped">(resolve => {
    for (const name of ["makeFolder", "writeNew", "move", "remove"] as const) {
      stopping[name] = (...args) => {
        if (started.length < changes) return started[started.push(files[name](...args)) - 1];
        Promise.allSettled(started).then(() => resolve("stopped"));
        return new Promise(() => {});
      };
    }
  });
  return { stopping, stopped };
}

const OLD = { "part-00000": "old 0", "day=1/part-00000": "old day 1", "day=2/part-00001": "old day 2" };
const NEW = { "part-00000": "new 0", "day=2/part-00000": "new day" };

/** Stops a save at each of its steps in turn. Gives what a reader found after each. */
export async function interruptEachStep(patient: FileSystem, folder: string, mode: SaveMode): Promise<string[]> {
  // The stopped writer is this process, which lives on.
  const files = { ...patient, commitPatienceMs: 0 };
  const before = mode === "error" ? [] : Object.values(OLD).sort();
  const kept = mode === "append" ? before : mode === "overwrite-partitions" ? ["old 0", "old day 1"] : [];
  const after = [...kept, ...Object.values(NEW)].sort();
  const outcomes: string[] = [];
  for (let changes = 0; ; changes++) {
    const output = `${folder}/${mode}-${mode === "error" ? changes : "again"}/out`;
    // Each save after the first begins among what the one before it left.
    if (mode !== "error") await save(files, output, "overwrite", OLD);
    const { stopping, stopped } = stoppingAfter(changes, files);
    const ending = await Promise.race([save(stopping, output, mode, NEW), stopped]);

    // Another tool finishes no commit, but trusts _SUCCESS.
    const entries = await files.list(output);
    const names = entries.map(entry => baseName(entry.path));
    if (names.includes("_SUCCESS")) {
      const visible = entries.filter(entry => !baseName(entry.path).startsWith("_"));
      const texts = await Promise.all(visible.map(entry => read(files, entry.path)));
      expect([before, after], `with _SUCCESS after ${changes} changes`).toContainEqual(texts.flat().sort());
    }

    const found = await read(files, output).catch(error => {
      expect(error.message).toMatch(/does not exist/);
      return undefined;
    });
    expect([mode === "error" ? undefined : before, after], `after ${changes} changes`).toContainEqual(found);
    const isNew = found?.length === after.length && found.includes("new 0");
    if (isNew) expect(await files.stat(`${output}/_SUCCESS`)).toBeDefined();
    outcomes.push(isNew ? "new" : "old");

    if (!found) {
      await save(files, output, "error", NEW);
      expect(await read(files, output)).toEqual(after);
    }
    if (ending !== "stopped") return outcomes;
  }
}
