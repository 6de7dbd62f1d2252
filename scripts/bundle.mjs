// Bundles each process's entry point into dist/. Dependencies stay outside, and `import()` stays lazy.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, "dist");

/** The library, and every `packages/NAME/src/ENTRY.entry.ts`: a process or thread that starts from dist/ENTRY.js. */
function entryPoints() {
  const others = fs
    .readdirSync(path.join(root, "packages"), { recursive: true })
    .filter(file => file.endsWith(".entry.ts"))
    .map(file => [path.basename(file, ".entry.ts"), `packages/${file}`]);
  return [["index", "packages/hibana/src/index.ts"], ...others];
}

// Entries are bundled one by one, so that a slot never loads a chunk made for the driver.
const bundle = ([name, file]) =>
  build({
    absWorkingDir: root,
    entryPoints: { [name]: file },
    outdir: dist,
    chunkNames: `${name}.[name]-[hash]`,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    conditions: ["hibana-source"],
    external: Object.keys(JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8")).dependencies),
    logLevel: "warning",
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
    logLevel: "warning",
  });

/** Also vitest's global set-up, so that tests always run the current source. */
export async function setup() {
  fs.mkdirSync(dist, { recursive: true });
  for (const file of fs.readdirSync(dist)) if (file.endsWith(".js")) fs.rmSync(path.join(dist, file));
  await Promise.all([...entryPoints().map(bundle), bundlePages()]);
}

if (process.argv[1] === import.meta.filename) await setup();
