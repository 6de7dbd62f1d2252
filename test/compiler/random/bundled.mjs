import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

const packages = path.join(import.meta.dirname, "../../../packages");

/** The exports of `run.ts`, bundled with the sources, which is faster than a test runner's modules. `bug` alters one file. */
export async function bundled(bug) {
  const plant = ({ path: file }) => {
    if (file !== path.join(packages, bug.file)) return undefined;
    const text = fs.readFileSync(file, "utf8");
    if (!text.includes(bug.from)) throw new Error(`${bug.file} no longer has: ${bug.from}`);
    return { contents: text.replace(bug.from, () => bug.to), loader: "ts" };
  };
  const { outputFiles } = await build({
    entryPoints: [path.join(import.meta.dirname, "run.ts")],
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    target: "node20",
    packages: "external",
    conditions: ["hibana-source"],
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
    logLevel: "error",
    plugins: bug ? [{ name: "plant", setup: builder => builder.onLoad({ filter: /\.ts$/ }, plant) }] : [],
  });
  const module = { exports: {} };
  compileFunction(outputFiles[0].text, ["module", "require"], { filename: "bundled.js" })(
    module,
    createRequire(import.meta.url),
  );
  return module.exports;
}
