// Times every operation on every kind of record, and prints the cost for each record, worst first.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { median, printColumns } from "../figures.mjs";
import { run, startCluster, stopAll } from "../processes.mjs";
import { hibanaCommand, installHibana } from "../project.mjs";
import { OPERATIONS } from "./operations.mjs";
import { plainTupleFor, ROLES, SIZES, SKEWS, TYPES } from "./records.mjs";

const AXES = {
  type: Object.keys(TYPES),
  role: ROLES,
  size: Object.keys(SIZES),
  skew: Object.keys(SKEWS),
  mode: ["local", "cluster", "cli", "sdk"],
};
const GROUPS = [...new Set(Object.values(OPERATIONS).map(({ group }) => group))];
const BASE = { type: AXES.type, role: ["both"], size: ["large"], skew: ["uniform"], mode: ["local"] };

/** The default run: everything once, then one axis at a time where it matters most. */
const TOUR = [
  {},
  { type: ["tuple"], size: ["small"] },
  { type: ["tuple"], skew: ["skewed"], only: ["shuffles", "countByKey", "countByValue"] },
  { type: ["tuple"], mode: ["cluster"] },
  { type: ["tuple"], mode: ["cli", "sdk"], only: ["map", "reduceByKey", "join", "collect", "saveAsTextFile"] },
];

const USAGE = `usage: node run.mjs [options]
  --only LIST    operations, or groups of them: ${GROUPS}
${Object.entries(AXES)
  .map(([axis, values]) => `  --${axis} LIST    ${values} or all (default: ${axis === "type" ? "all" : BASE[axis]})`)
  .join("\n")}
  --runs N       timed runs after the warm-up (default: 1)
  --top N        rows to print in each table (default: 40)
  --project DIR  the built hibana repository (default: the current folder)
  --json         print every row as JSON
With any of the lists, all their combinations run. With none, a tour of every axis does.`;

function parseOptions() {
  const lists = Object.fromEntries(["only", ...Object.keys(AXES)].map(name => [name, { type: "string" }]));
  const text = value => ({ type: "string", default: value });
  const flag = { type: "boolean" };
  const { values } = parseArgs({
    options: { ...lists, runs: text("1"), top: text("40"), project: text("."), json: flag, help: flag },
  });
  if (![values.runs, values.top].every(count => /^[1-9]\d*$/.test(count))) throw new Error(USAGE);
  const selection = {};
  for (const [name, known] of Object.entries({ only: [...GROUPS, ...Object.keys(OPERATIONS)], ...AXES })) {
    if (values[name] === undefined) continue;
    selection[name] = values[name] === "all" ? known : values[name].split(",");
    const unknown = selection[name].find(value => !known.includes(value));
    if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${known.join(", ")}`);
  }
  return { ...values, selections: Object.keys(selection).length > 0 ? [selection] : TOUR };
}

/** Every combination of a selection's axes. A case holds a plain tuple and the types that are compared with it. */
function casesOf(selection) {
  const { only = GROUPS, type: chosen, ...axes } = { ...BASE, ...selection };
  const operations = Object.keys(OPERATIONS).filter(
    name => only.includes(name) || only.includes(OPERATIONS[name].group),
  );
  const types = [...new Set(chosen.map(plainTupleFor))].map(plain => [
    ...new Set([plain, ...chosen.filter(type => plainTupleFor(type) === plain)]),
  ]);
  return Object.entries({ ...axes, types }).reduce(
    (cases, [axis, values]) => cases.flatMap(one => values.map(value => ({ ...one, [axis]: value }))),
    [{ operations }],
  );
}

/** Runs the cases in one application for each mode. */
async function measure(cases, { project, runs }, scratch) {
  const cli = hibanaCommand(project);
  installHibana(project, scratch);
  fs.cpSync(import.meta.dirname, scratch, { recursive: true });
  const node = [process.execPath];
  const runners = { local: node, cluster: node, cli: [...cli, "submit"], sdk: [...node, "submit.mjs"] };
  const casesFile = path.join(scratch, "cases.json");
  const rows = [];
  let cluster;
  for (const mode of AXES.mode.filter(mode => cases.some(one => one.mode === mode))) {
    const env = { HIBANA_MASTER: mode === "local" ? "local[2]" : (cluster ??= await startCluster(cli, scratch)) };
    fs.writeFileSync(casesFile, JSON.stringify(cases.filter(one => one.mode === mode)));
    const command = [...runners[mode], "measure.mjs", casesFile, scratch, runs];
    const { stdout, seconds } = await run(command, { env, cwd: scratch });
    const measured = Array.from(stdout.matchAll(/^ROW (.*)$/gm), ([, json]) => JSON.parse(json));
    console.error(`${mode}: ${measured.length} rows in ${seconds.toFixed(1)} s`);
    rows.push(...measured);
  }
  return rows;
}

const labelsOf = row => [row.operation, ...Object.keys(AXES).map(axis => row[axis])];

/** Adds each row's cost and its ratio to the plain tuple's, which must have produced as many records. */
function addCosts(rows) {
  const byLabels = new Map(rows.map(row => [String(labelsOf(row)), row]));
  const worked = rows.filter(row => !row.error);
  for (const row of worked) {
    row.ms = median(row.timesMs);
    row.nsPerRecord = (row.ms * 1e6) / row.records;
  }
  for (const row of worked) {
    const plain = byLabels.get(String(labelsOf({ ...row, type: plainTupleFor(row.type) })));
    if (!plain || plain.error || plain === row) continue;
    if (row.produced === plain.produced) row.ratio = row.ms / plain.ms;
    else row.error = `produced ${row.produced} records, but ${plain.produced} as ${plain.type}`;
  }
}

function printWorst(title, rows, field, top) {
  if (rows.length === 0) return;
  const header = ["operation", ...Object.keys(AXES), "first ms", "ms", "ns/record", "÷ tuple"];
  const lines = rows
    .toSorted((a, b) => b[field] - a[field])
    .slice(0, top)
    .map(row => [
      ...labelsOf(row),
      ...[row.firstMs.toFixed(1), row.ms.toFixed(1), row.nsPerRecord.toFixed(0), row.ratio?.toFixed(2) ?? "-"],
    ]);
  console.log(`\n${title} (${lines.length} of ${rows.length})`);
  printColumns([header, ...lines], labelsOf(rows[0]).length);
}

/** Small inputs and long records have tables of their own, or they would fill the top of every other. */
function printReport(rows, top) {
  const worked = rows.filter(row => !row.error);
  const tables = new Map();
  for (const row of worked) {
    const title = `Cost for each record: ${row.size} input, ${TYPES[row.type].bytes > 100 ? "long" : "short"} records`;
    tables.set(title, [...(tables.get(title) ?? []), row]);
  }
  for (const [title, table] of tables) printWorst(title, table, "nsPerRecord", top);
  printWorst(
    "Ratio to the plain tuple of the same bytes",
    worked.filter(row => row.ratio),
    "ratio",
    top,
  );
  for (const row of rows) if (row.error) console.log(`FAILED ${labelsOf(row).join(" ")}: ${row.error}`);
}

async function main() {
  const options = parseOptions();
  if (options.help) return console.log(USAGE);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-wide-"));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true })); // also after Ctrl-C
  try {
    const rows = await measure(options.selections.flatMap(casesOf), options, scratch);
    if (rows.length === 0) throw new Error("None of these operations applies to these types.");
    addCosts(rows);
    if (rows.some(row => row.error)) process.exitCode = 1;
    if (options.json) console.log(JSON.stringify(rows, null, 2));
    else printReport(rows, Number(options.top));
  } finally {
    await stopAll();
  }
}

await main().catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
