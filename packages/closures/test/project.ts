import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { build } from "esbuild";

export const INSTALLED = path.resolve(import.meta.dirname, "../../../node_modules");

/** A user's project in a temporary folder, with the test harness installed as hibana. */
export async function createProject(): Promise<string> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-closures-")));
  const modules = path.join(folder, "node_modules");
  fs.cpSync(path.join(import.meta.dirname, "project"), folder, { recursive: true });
  await build({
    entryPoints: {
      inside: `${import.meta.dirname}/../src/driver/inside.entry.ts`,
      "fresh-packages": `${import.meta.dirname}/../src/set-up/fresh-packages.entry.ts`,
      index: `${import.meta.dirname}/harness.ts`,
      slot: `${import.meta.dirname}/slot.ts`,
    },
    outdir: path.join(modules, "hibana/dist"),
    bundle: true,
    format: "esm",
    platform: "node",
    conditions: ["hibana-source"],
  });
  const exports = { ".": "./dist/index.js", "./package.json": "./package.json" };
  fs.writeFileSync(path.join(modules, "hibana/package.json"), JSON.stringify({ type: "module", exports }));
  for (const name of ["acorn", "eslint-scope", "@jridgewell", "lodash", "decimal.js", "zod", "nanoid", "vitest"]) {
    fs.symlinkSync(path.join(INSTALLED, name), path.join(modules, name), "junction");
  }
  return folder;
}
