// Fails if a package imports from its own row or one above, or reaches past another package's entry point.
import fs from "node:fs";
import path from "node:path";

const ROWS = [
  ["base"],
  ["schema", "settings"],
  ["plan"],
  ["records"],
  ["protocol"],
  ["storage", "closures"],
  ["duckdb"],
  ["formats"],
  ["runtime"],
  ["executor", "scheduler"],
  ["driver", "ui"],
  ["sql", "client", "master"],
  ["hibana"],
  ["cli"],
];

const packages = path.join(path.dirname(import.meta.dirname), "packages");
const rowOf = name => ROWS.findIndex(row => row.includes(name));

function* violations(name) {
  if (rowOf(name) < 0) yield `packages/${name} has no row in scripts/check-layers.mjs`;
  const source = path.join(packages, name, "src");
  for (const file of fs.readdirSync(source, { recursive: true }).filter(file => file.endsWith(".ts"))) {
    const text = fs.readFileSync(path.join(source, file), "utf8");
    for (const [, specifier] of text.matchAll(/(?:from |import\()"([#.][^"]*)"/g)) {
      const allowed = specifier.startsWith("#")
        ? rowOf(specifier.slice(1)) < rowOf(name)
        : path.resolve(source, path.dirname(file), specifier).startsWith(source);
      if (!allowed) yield `packages/${name}/src/${file} may not import ${specifier}`;
    }
  }
}

const found = fs.readdirSync(packages).flatMap(name => [...violations(name)]);
for (const message of found) console.error(message);
process.exitCode = found.length ? 1 : 0;
