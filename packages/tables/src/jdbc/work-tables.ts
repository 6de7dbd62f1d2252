// A write's own tables have names that say who made them and when, so that a later write can drop those of a driver
// that was killed. A write that loses them by mistake fails, and leaves its target as it was.

import { randomBytes } from "node:crypto";
import { stateOfOwner } from "#base";
import { hostTag } from "#storage";
import type { Dialect, Session, TableName } from "./contract.ts";
import { qualified } from "./names.ts";

/** Of a driver on another machine, nothing is known but its age. */
const LONGEST_WRITE_MS = 7 * 24 * 3_600_000;

const WORK_TABLE = /^hibana_(?:staging|table)_([0-9a-f]{8})_(\d+)_([0-9a-z]+)_[0-9a-f]{8}$/;

/** Short enough for PostgreSQL's 63 bytes. */
export function workTableNames(): { staging: string; draft: string } {
  const id = [hostTag(), process.pid, Date.now().toString(36), randomBytes(4).toString("hex")].join("_");
  return { staging: `hibana_staging_${id}`, draft: `hibana_table_${id}` };
}

function isAbandoned(name: string): boolean {
  const [, host, pid, time] = WORK_TABLE.exec(name) ?? [];
  if (!host) return false;
  if (Date.now() - Number.parseInt(time, 36) > LONGEST_WRITE_MS) return true;
  return stateOfOwner({ pid: Number(pid), isOnThisHost: host === hostTag() }) === "dead";
}

/** Drops the abandoned tables in the schema of `own`. Tidying is a courtesy, so one that is another user's is left. */
export async function dropAbandoned(session: Session, dialect: Dialect, own: TableName): Promise<void> {
  for (const name of (await dialect.tablesBeside(session, own)).filter(isAbandoned)) {
    const table = qualified(own.with(-1, name), dialect);
    await dialect
      .stopLoads(session, table)
      .then(() => session.run(`DROP TABLE IF EXISTS ${table}`))
      .catch(() => {});
  }
}
