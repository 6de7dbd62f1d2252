import { Dice } from "./dice.ts";

export type Kind = "integer" | "string" | "decimal" | "double" | "date" | "timestamp" | "boolean";

/** What can follow FROM. Its columns are `c0` to `cN`, and `rows` is the most that it can have. */
export interface Relation {
  sql: string;
  kinds: Kind[];
  rows: number;
}

const WORDS = ["", "é'q", "K1", " k2 ", "k1", "k2", "k3", "k4", "a,b", "12", "-3", "4.5", "2024-02-29"];

/** Few values of each kind, so that joins match and groups have several rows. */
export function constantOf(dice: Dice, kind: Kind): string {
  const day = () => dice.pick(["2023-12-31", "2024-01-01", "2024-01-31", "2024-02-29", "2024-03-10", "2024-11-03"]);
  return {
    integer: () => `${dice.below(10) - 2}`,
    string: () => `'${dice.pick(WORDS).replace("'", "\\'")}'`,
    decimal: () => dice.pick(["-7.35", "-1.00", "0.00", "0.05", "1.00", "2.50", "3.00", "19.99", "104.13"]),
    double: () => `${(dice.below(16) - 4) / 4}D`,
    date: () => `DATE'${day()}'`,
    timestamp: () => `TIMESTAMP'${day()} ${dice.pick(["00:00:00", "12:30:00", "23:59:59.25"])}'`,
    boolean: () => dice.pick(["true", "false"]),
  }[kind]();
}

const KINDS: Kind[] = ["integer", "integer", "string", "decimal", "double", "date", "timestamp", "boolean"];

/** A relation that is a view, and the query that gives its rows. */
function table(name: string, rows: number, decimal: string): Relation & { query: string } {
  const dice = new Dice(rows);
  const types = ["INT", "BIGINT", "STRING", decimal, "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN"];
  const row = () => `(${KINDS.map(kind => (dice.oneIn(6) ? "NULL" : constantOf(dice, kind)))})`;
  const columns = types.map((type, at) => `CAST(col${at + 1} AS ${type}) AS c${at}`);
  const query = `SELECT ${columns} FROM VALUES ${Array.from({ length: rows || 1 }, row)} LIMIT ${rows}`;
  return { sql: name, kinds: KINDS, rows, query };
}

export const TABLES = [
  table("large", 60, "DECIMAL(9,2)"),
  table("medium", 25, "DECIMAL(15,4)"),
  table("small", 12, "DECIMAL(7,2)"),
  table("tiny", 5, "DECIMAL(22,3)"),
  table("nothing", 0, "DECIMAL(9,2)"),
];
