// Fails if a package imports from its own row or one above or reaches past another package's entry point, or if files
// import each other in a circle.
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
  ["builtins", "compiler", "tables"],
  ["runtime"],
  ["executor", "scheduler"],
  ["driver", "ui"],
  ["sql", "client", "master"],
  ["hibana"],
  ["connect", "notebook"],
  ["cli"],
];

/**
 * Public classes whose methods give one another, and trees that hold one another.
 * A file under `from` may name the types of `to`, and no value.
 */
const MUTUAL_TYPES = [
  { from: "driver/src/rdd/", to: "driver/src/rdd/rdd.ts" },
  { from: "driver/src/rdd/base.ts", to: "driver/src/context/spark-context.ts" },
  { from: "sql/src/api/", to: "sql/src/api/frame/data-frame.ts" },
  { from: "sql/src/api/frame/base.ts", to: "sql/src/api/sql-context.ts" },
  { from: "sql/src/api/column.ts", to: "sql/src/api/window.ts" },
  { from: "sql/src/model/expression.ts", to: "sql/src/model/relation.ts" },
];

const packages = path.join(path.dirname(import.meta.dirname), "packages");
const rowOf = name => ROWS.findIndex(row => row.includes(name));
const packageOf = file => file.split("/")[0];

const IMPORT = /^(?:import|export) (type )?[^;]*?from "([^"]+)";|\bimport\("([^"]+)"\)/gm;

function importsOf(file) {
  return Array.from(fs.readFileSync(path.join(packages, file), "utf8").matchAll(IMPORT), ([, type, named, lazy]) => {
    const specifier = named ?? lazy;
    const target = specifier.startsWith(".") ? path.posix.join(path.posix.dirname(file), specifier) : undefined;
    return { specifier, target, isType: type !== undefined };
  });
}

function isAllowed(file, { specifier, target }) {
  if (specifier.startsWith("@duckdb/")) return packageOf(file) === "duckdb";
  if (target) return target.startsWith(`${packageOf(file)}/src/`);
  return !specifier.startsWith("#") || rowOf(specifier.slice(1)) < rowOf(packageOf(file));
}

function* circles(imports) {
  const done = new Set();
  function* visit(file, trail) {
    if (trail.includes(file)) yield [...trail.slice(trail.indexOf(file)), file];
    else if (!done.has(file) && imports.has(file)) {
      for (const { target, isType } of imports.get(file)) {
        const isMutual = isType && MUTUAL_TYPES.some(({ from, to }) => file.startsWith(from) && target === to);
        if (target && !isMutual) yield* visit(target, [...trail, file]);
      }
      done.add(file);
    }
  }
  for (const file of imports.keys()) yield* visit(file, []);
}

function* faults(imports) {
  for (const name of fs.readdirSync(packages)) {
    if (rowOf(name) < 0) yield `packages/${name} has no row in scripts/check-imports.mjs`;
  }
  for (const [file, its] of imports) {
    for (const each of its) if (!isAllowed(file, each)) yield `packages/${file} may not import ${each.specifier}`;
  }
  for (const circle of circles(imports)) {
    yield `These import each other. Move what they share below both, or take an interface:\n  ${circle.join("\n  ")}`;
  }
}

const sources = fs
  .readdirSync(packages, { recursive: true })
  .map(file => file.replaceAll(path.sep, "/"))
  .filter(file => /^\w+\/src\/.*\.ts$/.test(file));
const found = [...faults(new Map(sources.map(file => [file, importsOf(file)])))];
for (const message of found) console.error(message);
process.exitCode = found.length ? 1 : 0;
