// What every file system that can be written must do. `folder` is a path in it that does not exist yet.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { baseName, chunksOf, type FileSystem, limiter } from "#storage";
import { interruptEachStep, read, save } from "../../packages/storage/test/interruptions.ts";

export interface Subject {
  files: FileSystem;
  folder: string;
}

export async function put(files: FileSystem, path: string, ...pieces: (string | Buffer)[]) {
  await files.makeFolder(path.slice(0, path.lastIndexOf("/")));
  const output = files.create(path);
  for (const piece of pieces) await output.write(Buffer.from(piece));
  await output.close();
}

async function bytesOf(files: FileSystem, file, start = 0, end = file.size) {
  const input = files.open(file);
  return buffer(chunksOf(input.range(start, end))).finally(input.close);
}

const textAt = async (files: FileSystem, path: string) => String(await bytesOf(files, await files.stat(path)));

/** A store with no conditional write refuses a path that is taken, but cannot keep apart writers that come at once. */
export function testContract(subject: () => Subject | Promise<Subject>, { hasConditionalWrite = true } = {}) {
  const check = (name: string, body: (files: FileSystem, folder: string) => Promise<void>) =>
    test(name, async ({ task }) => {
      const { files, folder } = await subject();
      await body(files, `${folder}/${task.id}`);
    });

  check("lists what is directly in a folder, whatever its name", async (files, folder) => {
    const names = ["a b+é&.txt", "empty", "k=%2F#?", "plain", "z"];
    expect([await files.stat(folder), await files.list(folder)]).toEqual([undefined, []]);
    for (const name of names) await put(files, `${folder}/${name}`, name === "empty" ? "" : name);
    await put(files, `${folder}/inner/deep/file`, "deep");
    await put(files, `${folder}-beside/file`, "beside");
    const entries = await files.list(folder);
    expect(entries.map(({ kind, path }) => `${kind} ${baseName(path)}`).sort()).toEqual([
      ...names.map(name => `file ${name}`),
      "folder inner",
    ]);
    for (const entry of entries) {
      const { modifiedMs, ...rest } = entry;
      expect(await files.stat(entry.path)).toMatchObject(rest);
      if (entry.kind === "folder") continue;
      expect(modifiedMs).toBeGreaterThan(Date.UTC(2020));
      expect(String(await bytesOf(files, entry))).toBe(baseName(entry.path).replace("empty", ""));
    }
  });

  check("reads a range, and only of the version that was listed", async (files, folder) => {
    const path = `${folder}/file`;
    await put(files, path, "0123", "456789");
    const listed = await files.stat(path);
    expect(String(await bytesOf(files, listed, 3, 7))).toBe("3456");
    await files.remove(listed);
    await expect(bytesOf(files, listed)).rejects.toThrow(`${path} was changed or removed`);
    await put(files, path, "9876543210");
    await expect(bytesOf(files, listed)).rejects.toThrow(`${path} was changed or removed`);
  });

  check("lets just one of several writers have a new path, and stamps each writing", async (files, folder) => {
    const path = `${folder}/lock`;
    await files.makeFolder(folder);
    const limited = limiter(hasConditionalWrite ? 3 : 1);
    const won = await Promise.all(["a", "b", "c"].map(text => limited(() => files.writeNew(path, text))));
    expect(won.filter(Boolean)).toHaveLength(1);
    const [text, stamp] = [await textAt(files, path), await files.stamp(path)];
    expect(text).toBe("abc"[won.indexOf(true)]);
    expect(await files.list(folder)).toHaveLength(1);
    await files.remove({ kind: "file", path });
    expect(await files.stamp(path)).toBeUndefined();
    expect(await files.writeNew(path, text)).toBe(true);
    expect([undefined, stamp]).not.toContain(await files.stamp(path));
  });

  check("moves a file over another, and leaves that alone if the first is missing", async (files, folder) => {
    await put(files, `${folder}/a b`, "first");
    await put(files, `${folder}/second`, "second");
    await files.move(`${folder}/a b`, `${folder}/new/to`);
    await files.move(`${folder}/second`, `${folder}/new/to`);
    await expect(files.move(`${folder}/absent`, `${folder}/new/to`)).rejects.toThrow();
    expect(await textAt(files, `${folder}/new/to`)).toBe("second");
  });

  check("removes a folder with all that is in it, and nothing beside it", async (files, folder) => {
    for (const name of ["out/a", "out/b/c", "out/b/d/e", "outer"]) await put(files, `${folder}/${name}`, name);
    for (const _ of ["there", "missing"]) await files.remove({ kind: "folder", path: `${folder}/out` });
    await files.remove({ kind: "file", path: `${folder}/absent` });
    expect((await files.list(folder)).map(({ path }) => baseName(path))).toEqual(["outer"]);
  });

  check("commits in each mode", async (files, folder) => {
    await save(files, folder, "error", { "day=1/part-00000": "one", "day=2/part-00000": "two" });
    await expect(save(files, folder, "error", {})).rejects.toThrow("already exists");
    await save(files, folder, "append", { "day=1/part-00000": "more" });
    await save(files, folder, "overwrite-partitions", { "day=2/part-00000": "again" });
    expect(await read(files, folder)).toEqual(["again", "more", "one"]);
    await save(files, folder, "overwrite", { "part-00000": "only" });
    expect((await files.list(folder)).map(({ path }) => baseName(path)).sort()).toEqual(["_SUCCESS", "part-00000"]);
  });
}

/** The rest of the contract, which takes many requests. */
export function testEndurance({ files, folder }: Subject) {
  test("writes a file of several parts", async () => {
    const pieces = Array.from({ length: 6 }, (_, index) => Buffer.alloc(3_000_001, `piece ${index}`));
    await put(files, `${folder}/large`, ...pieces);
    const digest = (bytes: Buffer) => createHash("md5").update(bytes).digest("hex");
    expect(digest(await bytesOf(files, await files.stat(`${folder}/large`)))).toBe(digest(Buffer.concat(pieces)));
  });

  test("does not mix overwrites that come at once", async () => {
    const outputs = [{ "part-00000": "a0", "part-00001": "a1" }, { "part-00000": "b0" }, { "part-00001": "c1" }];
    const outcomes = await Promise.allSettled(
      outputs.map(parts => save(files, `${folder}/shared`, "overwrite", parts)),
    );
    const saved = outputs.filter((_, index) => outcomes[index].status === "fulfilled");
    expect(saved.map(Object.values)).toContainEqual(await read(files, `${folder}/shared`));
  });

  test.each(["overwrite", "overwrite-partitions"] as const)(
    "leaves the old output or the new, wherever a save in the mode %s stops",
    async mode => {
      expect((await interruptEachStep(files, `${folder}/stops`, mode)).join(" ")).toMatch(/^(old )+(new ?)+$/);
    },
  );
}
