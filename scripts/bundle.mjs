// Bundles each process's entry point into dist/. Dependencies stay outside, and `import()` stays lazy.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, "dist");
const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
const LIBRARY = "packages/hibana/src/index.ts";

/** The library, and every `packages/NAME/src/ENTRY.entry.ts`: a process or thread that starts from dist/ENTRY.js. */
function entryPoints() {
  const others = fs
    .readdirSync(path.join(root, "packages"), { recursive: true })
    .filter(file => file.endsWith(".entry.ts"))
    .map(file => [path.basename(file, ".entry.ts"), `packages/${file}`]);
  return [["index", LIBRARY], ...others];
}

const optionsFor = (name, file) => ({
  absWorkingDir: root,
  entryPoints: { [name]: file },
  outdir: dist,
  bundle: true,
  platform: "node",
  target: "node20.19",
  conditions: ["hibana-source"],
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  write: false,
  inject: name === "index" ? ["packages/base/src/real-time.ts"] : [],
  logLevel: "warning",
});

/**
 * esbuild makes a chunk for each set of lazy modules that share some code, and Node takes half a millisecond to load a file.
 * If every lazy module also imports the entry, all that the entry needs at its start is one chunk. The entry must
 * not await at its top level.
 */
const oneStartingChunk = entry => ({
  name: "one-starting-chunk",
  setup(builder) {
    builder.onResolve({ filter: /^[.#]/ }, async ({ kind, path: specifier, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const { path: file, errors } = await builder.resolve(specifier, { kind: "import-statement", resolveDir });
      return { path: path.relative(root, file).replaceAll(path.sep, "/"), errors, namespace: "lazy" };
    });
    builder.onLoad({ filter: /./, namespace: "lazy" }, ({ path: file }) => ({
      contents: `import "./${entry}"; export * from "./${file}";`,
      resolveDir: root,
    }));
  },
});

const STARTED_BY_EVERY_JOB = ["index", "slot"];

// Entries are bundled one by one, so that a slot never loads a chunk made for the driver.
const bundle = ([name, file]) =>
  build({
    ...optionsFor(name, file),
    chunkNames: `${name}.[name]-[hash]`,
    splitting: true,
    format: "esm",
    plugins: STARTED_BY_EVERY_JOB.includes(name) ? [oneStartingChunk(file)] : [],
  });

/**
 * The library for loaders that cannot `require` an ES module, as Jest's cannot. Node itself never loads it. Some of the
 * dependencies are ES modules too, so Node's own `require` loads them.
 */
const bundleCommonJs = () =>
  build({
    ...optionsFor("index", LIBRARY),
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl" },
    banner: {
      js: `"use strict";
const moduleUrl = require("node:url").pathToFileURL(__filename).href;
const nodeRequire = require("node:vm").runInThisContext("process").getBuiltinModule("node:module").createRequire(__filename);
require = (own => name => (name.startsWith("node:") ? own : nodeRequire)(name))(require);`,
    },
  });

/** The web UI's script and style sheet, with their libraries inside, so that a browser asks no one else for anything. */
const bundlePages = () =>
  build({
    absWorkingDir: root,
    entryPoints: ["app.tsx", "app.css", "login.ts", "login.css", "icon.svg"].map(file => `packages/ui/web/${file}`),
    outdir: path.join(dist, "web"),
    loader: { ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
    logLevel: "warning",
  });

/** The scripts of a slot's Python child. */
const copyPython = () =>
  build({
    absWorkingDir: root,
    entryPoints: ["packages/runtime/python/*.py"],
    outdir: path.join(dist, "python"),
    loader: { ".py": "copy" },
    write: false,
    logLevel: "warning",
  });

/** A running cluster starts its slots from these files, so none is ever missing or half written. */
function replace({ path: file, contents }) {
  if (fs.existsSync(file) && fs.readFileSync(file).equals(contents)) return;
  const draft = `${file}.${process.pid}.new`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(draft, contents);
  fs.renameSync(draft, file);
}

/** Also vitest's global set-up, so that tests always run the current source. */
export async function setup() {
  const results = await Promise.all([...entryPoints().map(bundle), bundleCommonJs(), bundlePages(), copyPython()]);
  const outputs = results.flatMap(result => result.outputFiles);
  // Chunks go first, since the entries import them.
  const isEntry = output => Number(path.basename(output.path).split(".").length === 2);
  for (const output of outputs.sort((a, b) => isEntry(a) - isEntry(b))) replace(output);
  const current = new Set(outputs.map(output => output.path));
  for (const file of fs.readdirSync(dist).map(name => path.join(dist, name))) {
    if (file.endsWith(".js") && !current.has(file)) fs.rmSync(file, { force: true });
  }
}

if (process.argv[1] === import.meta.filename) await setup();
