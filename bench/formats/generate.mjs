// Writes the files that both engines read. Usage: node generate.mjs DIR [--scale 1]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const options = { scale: { type: "string", default: "1" } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [dir] = positionals;
if (!dir || !(Number(values.scale) > 0)) throw new Error("usage: node generate.mjs DIR [--scale 1]");

execFileSync(process.execPath, [path.join(import.meta.dirname, "workloads.mjs"), "input", dir, values.scale]);
// Written last, so it also marks the folder as complete.
fs.writeFileSync(path.join(dir, "scale"), values.scale);
