// What the dialects share in moving staged rows to their target.

import { HibanaError } from "#base";
import type { Dialect, Session, TableName, Transfer } from "./contract.ts";

/** It ends within its WHERE clause. */
export function insertion({ assigned }: Pick<Dialect, "assigned">, transfer: Transfer): string {
  const { target, staging, columns, isAccepted } = transfer;
  const names = columns.map(({ name }) => name);
  return `INSERT INTO ${target} (${names}) SELECT ${columns.map(assigned)} FROM ${staging} s WHERE ${isAccepted}`;
}

/** `keys` are SQL for the staged keys, which compare as the target's do. */
export async function refuseRepeatedKeys(session: Session, transfer: Transfer, keys: string[]): Promise<void> {
  const [repeated] = await session.run(
    `SELECT ${keys} FROM ${transfer.staging} s WHERE ${transfer.isAccepted} GROUP BY ${keys} HAVING count(*) > 1 LIMIT 1`,
  );
  if (!repeated) return;
  throw new HibanaError(
    `Several rows have the key (${repeated.join(", ")}), so an upsert cannot tell which to keep. Use dropDuplicates first.`,
  );
}

/** `indexes` are the columns of each of the table's unique indexes. */
export function requireUniqueIndex(table: TableName, indexes: string[][], keys: string[]): void {
  const isOnKeys = (index: string[]): boolean =>
    index.length === keys.length && index.every(name => keys.includes(name));
  if (keys.length === 0 || indexes.some(isOnKeys)) return;
  throw new HibanaError(
    `An upsert needs a primary key or a unique index on just (${keys.join(", ")}), and ${table.join(".")} has none. Create one.`,
  );
}
