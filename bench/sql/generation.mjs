// What the generators that are written in SQL share: their arguments, seeded random values and the writing of tables.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";

const { values, positionals } = parseArgs({ options: { scale: { type: "string" } }, allowPositionals: true });
const [dir, scale] = [positionals[0], Number(values.scale ?? 1)];
if (!dir || !(scale > 0)) throw new Error(`usage: node ${path.basename(process.argv[1])} DIR [--scale 1]`);
fs.mkdirSync(dir, { recursive: true });

const connection = await (await DuckDBInstance.create()).connect();

export const scaled = rows => Math.ceil(rows * scale);

let draws = 0;

/** SQL for a random integer. Each call makes another series, whose value is the same wherever `seed` is. */
export const between = (least, most, seed = "n") =>
  `(${least} + (hash((${seed}) * 1000::BIGINT + ${++draws}) % ${most - least + 1})::INTEGER)`;

/** `words` are parted by commas. */
export function oneOf(words, seed) {
  const list = words.split(/,\s*/);
  return `[${list.map(word => `'${word}'`)}][${between(1, list.length, seed)}]`;
}

/** The numbers from 1, in the column `n`. */
export const numbers = count => `range(1, ${count + 1}) AS t(n)`;

/** `columns` has the SQL for each name. */
export async function writeTable(name, from, columns) {
  const list = Object.entries(columns).map(([column, sql]) => `${sql} AS ${column}`);
  const file = path.join(dir, `${name}.parquet`);
  await connection.run(`COPY (SELECT ${list} FROM ${from}) TO $file (FORMAT parquet)`, { file });
}

/** Marks the folder as complete, so it is called last. */
export const finish = () => fs.writeFileSync(path.join(dir, "scale"), String(scale));
