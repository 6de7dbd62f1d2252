// Tasks never touch the target. They add their rows to a staging table, each row marked with the attempt that wrote it.
// The driver then takes the rows of the attempts that the scheduler accepted, in one transaction or one rename. So an
// attempt may fail, finish twice or outlive its executor, and the target gets every row once or stays as it was.

import { HibanaError } from "#base";
import type { DatabaseAccess, DatabaseLoad, LoadReport } from "#plan";
import { column, type Field, LONG } from "#schema";
import { dialectOf, withSession } from "./connect.ts";
import {
  ATTEMPT_COLUMN,
  ATTEMPT_VALUE,
  ConnectionLost,
  type Dialect,
  type Session,
  type TableName,
  type TargetColumn,
  type Transfer,
} from "./contract.ts";
import { fitted } from "./fitting.ts";
import { qualified, refuseRepeatedNames } from "./names.ts";
import { existingColumns, fieldNamed, newColumns } from "./targets.ts";
import { insertion } from "./transfer.ts";
import { dropAbandoned, workTableNames } from "./work-tables.ts";

export interface WriteOrder {
  access: DatabaseAccess;
  table: TableName;
  fields: Field[];
  mode: "error" | "overwrite" | "append" | "ignore";
  /** Whether an overwrite keeps even a table that has nothing but rows. */
  truncates: boolean;
  cascades: boolean;
  /** With any, rows that have the same values in these columns are replaced. */
  keys: string[];
  columnTypes: string;
  tableOptions: string;
  stagingSchema?: TableName;
}

/** Runs the tasks, and gives the report of one attempt for each partition. */
type Loader = (load: DatabaseLoad) => Promise<LoadReport[]>;

class StagedWrite {
  readonly #order: WriteOrder;
  readonly #dialect: Dialect;
  readonly #keys: Field[];
  readonly #staging: TableName;
  /** A new table, until it is complete. */
  readonly #draft: TableName;
  /** What must be dropped in the end, unless it has been renamed. */
  readonly #made: TableName[] = [];
  #exists = false;
  #keepsTable = false;
  #adoptsStaging = false;
  #columns: Transfer["columns"] = [];

  constructor(order: WriteOrder) {
    const [{ staging, draft }, schema] = [workTableNames(), order.table.slice(0, -1)];
    this.#order = order;
    this.#dialect = dialectOf(order.access);
    this.#keys = order.keys.map(key => fieldNamed(order.fields, key, "upsertKeyColumns"));
    this.#staging = [...(order.stagingSchema ?? schema), staging];
    this.#draft = [...schema, draft];
  }

  /** Gives nothing if there is nothing to write. */
  async prepare(session: Session): Promise<DatabaseLoad | undefined> {
    const { access, table, mode, fields, truncates, tableOptions, stagingSchema } = this.#order;
    const dialect = this.#dialect;
    await dropAbandoned(session, dialect, this.#draft);
    if (stagingSchema) await dropAbandoned(session, dialect, this.#staging);
    this.#exists = await dialect.exists(session, table);
    if (this.#exists && mode === "ignore") return undefined;
    if (this.#exists && mode === "error") {
      throw new HibanaError(`The table ${table.join(".")} exists. Choose the mode "append", "overwrite" or "ignore".`);
    }
    this.#keepsTable = this.#exists && (mode === "append" || truncates || !(await dialect.isBare(session, table)));
    const targets = await (this.#keepsTable ? this.#existingTargets(session) : this.#createDraft(session));
    const values = fields.map((field, index) => fitted(`c${index}`, field, targets[index]));
    this.#columns = targets.map((target, i) => ({ name: dialect.quote(target.name), target, staged: values[i].type }));
    const stagingTypes = values.map(({ type }) => dialect.stagingTypeFor(type));
    const isPlainTable = !this.#keepsTable && this.#keys.length === 0 && !tableOptions && !stagingSchema;
    this.#adoptsStaging =
      isPlainTable &&
      targets.every(({ declared }, i) => declared === stagingTypes[i]) &&
      (await dialect.adoptsStaging(session));

    const staging = this.#sqlOf(this.#staging);
    const definitions = this.#columns.map(({ name }, index) => `${name} ${stagingTypes[index]}`);
    await session.run(
      dialect.createStaging(staging, [...definitions, `${ATTEMPT_COLUMN} bigint`], this.#adoptsStaging),
    );
    this.#made.push(this.#staging);
    // Whatever is wrong with the statement or the user's privileges shows before the job runs.
    if (this.#keepsTable) await session.run(`EXPLAIN ${insertion(dialect, this.#transfer(table, []))}`);
    const columns = dialect.sent([
      ...values.map(({ type, sql }, index) => ({ field: column(fields[index].name, type), sql })),
      { field: column(ATTEMPT_COLUMN, LONG), sql: ATTEMPT_VALUE },
    ]);
    return { access, columns, into: `${staging} (${this.#columns.map(({ name }) => name)}, ${ATTEMPT_COLUMN})` };
  }

  async commit(session: Session, reports: LoadReport[]): Promise<void> {
    const { table, mode, cascades } = this.#order;
    const dialect = this.#dialect;
    const transfer = this.#transfer(this.#keepsTable ? table : this.#draft, reports);
    const { staging, target, isAccepted } = transfer;
    await dialect.stopLoads(session, staging);
    await session.run("BEGIN");
    if (this.#adoptsStaging) {
      await session.run(`LOCK TABLE ${staging}`);
      await session.run(`DELETE FROM ${staging} WHERE NOT ${isAccepted}`);
      await session.run(`ALTER TABLE ${staging} DROP COLUMN ${ATTEMPT_COLUMN}`);
    } else {
      await this.#checkStaged(session, transfer, reports);
      if (this.#keepsTable && mode === "overwrite") await session.run(dialect.empty(target, cascades));
      await (this.#keys.length > 0
        ? dialect.upsert(session, transfer, this.#keyNames)
        : session.run(insertion(dialect, transfer)));
    }
    try {
      if (!this.#keepsTable) {
        await dialect.install(session, this.#adoptsStaging ? this.#staging : this.#draft, table, this.#exists);
      }
      await session.run("COMMIT");
    } catch (error) {
      if (!(error instanceof ConnectionLost)) throw error;
      throw new HibanaError(`${error.message} It was committing, so see first whether the table has the new rows.`);
    }
  }

  /** The outcome of the write stands even if this fails. */
  async cleanUp(): Promise<void> {
    if (this.#made.length === 0) return;
    await withSession(this.#order.access, async session => {
      await this.#dialect.stopLoads(session, this.#sqlOf(this.#staging));
      await session.run(`DROP TABLE IF EXISTS ${this.#made.map(table => this.#sqlOf(table))}`);
    }).catch(error => {
      process.emitWarning(
        `The table ${this.#made.map(table => table.join("."))} may be left. Drop it. ${error.message}`,
      );
    });
  }

  #sqlOf(table: TableName): string {
    return qualified(table, this.#dialect);
  }

  /** As the table spells them. */
  get #keyNames(): string[] {
    return this.#keys.map(key => this.#columns[this.#order.fields.indexOf(key)].target.name);
  }

  #describe(session: Session, table: TableName): Promise<TargetColumn[]> {
    const preferences = { tinyIntIsBoolean: false, zeroDateIsNull: false };
    return session.describe(`SELECT * FROM ${this.#sqlOf(table)} LIMIT 0`, preferences);
  }

  async #existingTargets(session: Session): Promise<TargetColumn[]> {
    const { table, fields, mode, cascades } = this.#order;
    const targets = existingColumns(fields, await this.#describe(session, table), table.join("."));
    const keys = this.#keys.map(key => targets[fields.indexOf(key)].name);
    await this.#dialect.checkTarget(session, table, keys, mode === "overwrite" && !cascades);
    return targets;
  }

  /** The database says what the types that the user chose can hold. */
  async #createDraft(session: Session): Promise<TargetColumn[]> {
    const { fields, columnTypes, tableOptions } = this.#order;
    const { quote } = this.#dialect;
    const definitions = newColumns(this.#dialect, fields, columnTypes, this.#keys);
    if (this.#keys.length > 0) definitions.push(`PRIMARY KEY (${this.#keys.map(({ name }) => quote(name))})`);
    await session.run(`CREATE TABLE ${this.#sqlOf(this.#draft)} (${definitions.join(", ")}) ${tableOptions}`);
    this.#made.push(this.#draft);
    // A name that is too long for the database has been cut short, and so is not found.
    return existingColumns(fields, await this.#describe(session, this.#draft), this.#order.table.join("."));
  }

  #transfer(target: TableName, reports: LoadReport[]): Transfer {
    const attempts = [-1, ...reports.map(({ attempt }) => attempt)];
    return {
      target: this.#sqlOf(target),
      staging: this.#sqlOf(this.#staging),
      columns: this.#columns,
      isAccepted: `(${ATTEMPT_COLUMN} IN (${attempts}))`,
    };
  }

  /** A server that restarts may empty a staging table. */
  async #checkStaged(session: Session, { staging, isAccepted }: Transfer, reports: LoadReport[]): Promise<void> {
    const keys = this.#keyNames.map(this.#dialect.quote);
    const counts = ["*", ...keys].map(counted => `count(${counted})`);
    const [[found, ...keyed]] = await session.run(`SELECT ${counts} FROM ${staging} WHERE ${isAccepted}`);
    const sent = reports.reduce((sum, { rows }) => sum + rows, 0);
    if (Number(found) !== sent) {
      throw new HibanaError(
        `The database kept ${found} of the ${sent} rows that were staged. It may have restarted. Write again.`,
      );
    }
    const lacking = keyed.findIndex(count => count !== found);
    if (lacking >= 0) {
      throw new HibanaError(
        `The key ${this.#keyNames[lacking]} is null in some rows, which no upsert could find again. Filter them out.`,
      );
    }
  }
}

export async function writeStaged(order: WriteOrder, runTasks: Loader): Promise<void> {
  refuseRepeatedNames(order.fields, "Rename or drop one.");
  if (order.fields.length === 0) throw new HibanaError("A DataFrame with no columns cannot be a table. Select some.");
  const write = new StagedWrite(order);
  try {
    // No connection stays open, and idle, while the job runs.
    const load = await withSession(order.access, session => write.prepare(session));
    if (!load) return;
    const reports = await runTasks(load);
    await withSession(order.access, session => write.commit(session, reports));
  } finally {
    await write.cleanUp();
  }
}
