import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import v8 from "node:v8";
import zlib from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { type PackagePlan, THIS_PLATFORM } from "../src/format.ts";
import { Packages } from "../src/slot/packages.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-packages-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const slot = () => new Packages(path.join(folder, "packages"), id => fs.readFileSync(path.join(folder, id)));

function plan(name: string, files: Record<string, string>, rest: Partial<PackagePlan> = {}): PackagePlan {
  const entries = Object.entries(files).map(([file, text]) => [file, false, Buffer.from(text)]);
  fs.writeFileSync(path.join(folder, `${name}.gz`), zlib.gzipSync(v8.serialize(entries)));
  return { key: `key-${name}`, name, archive: `${name}.gz`, dependencies: [], ...rest };
}

test("a dependency is loaded once, whoever asks for it, and a second slot reuses the files", () => {
  const inner = plan("inner", { "index.js": "exports.token = {}" });
  const outer = plan(
    "outer",
    { "index.js": 'exports.token = require("inner").token' },
    { dependencies: [["inner", inner.key]] },
  );
  slot().install([outer, inner]);
  fs.rmSync(path.join(folder, "inner.gz"));
  const packages = slot();
  packages.install([outer, inner]);
  const token = (key: string) => packages.get({ package: key, file: "index.js", path: ["token"] });
  expect(token(outer.key)).toBe(token(inner.key));
});

test("an entry that points outside its package is refused, and nothing is left", () => {
  expect(() => slot().install([plan("stray", { "../../../stray.js": "" })])).toThrow(/outside its folder/);
  expect(fs.readdirSync(path.join(folder, "packages")).filter(name => name.includes("stray"))).toEqual([]);
});

test("an addon for another platform or ABI is refused with the cure", () => {
  for (const native of [{ platform: "aix-ppc64" }, { platform: THIS_PLATFORM, abi: "1" }]) {
    const addon = plan("addon", {}, { native: { ...native, addons: ["build/a.node"] } });
    expect(() => slot().install([addon])).toThrow(/native addon for .*--external/);
  }
});

test("an external package is the executor's own, and one that it lacks is named", () => {
  const packages = slot();
  packages.install(["lodash", "not-installed"].map(name => ({ key: name, name, dependencies: [] })));
  expect(packages.get({ package: "lodash", file: "lodash.js", path: ["sum"] })).toBeTypeOf("function");
  expect(() => packages.get({ package: "not-installed", file: "index.js", path: [] })).toThrow(
    /not-installed is named as external/,
  );
});
