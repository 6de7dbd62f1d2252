import type { Conversion } from "#plan";
import { column, type DataType, type Field, isDatetime, SHORT, STRING } from "#schema";
import type { Dialect } from "../contract.ts";
import { qualified } from "../names.ts";
import { insertion, refuseRepeatedKeys, requireUniqueIndex } from "../transfer.ts";
import { isPlain } from "../values.ts";

/** As `format_type` spells them. */
const TYPES: Partial<Record<DataType["kind"], string>> = {
  boolean: "boolean",
  byte: "smallint",
  short: "smallint",
  integer: "integer",
  long: "bigint",
  float: "real",
  double: "double precision",
  string: "text",
  binary: "bytea",
  date: "date",
  timestamp: "timestamp with time zone",
  timestamp_ntz: "timestamp without time zone",
};

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** It means the same whatever `standard_conforming_strings` is. */
export const textLiteral = (text: string): string =>
  `${text.includes("\\") ? "E" : ""}'${text.replace(/['\\]/g, "$&$&")}'`;

const oidOf = (table: string): string => `to_regclass(${textLiteral(table)})`;

function typeFor(type: DataType): string | undefined {
  if (type.kind === "decimal") return `numeric(${type.precision},${type.scale})`;
  if (type.kind !== "array") return TYPES[type.kind];
  const element = typeFor(type.element.kind === "null" ? STRING : type.element);
  return element && `${element}[]`;
}

const stagingTypeFor = (type: DataType): string => (type.kind === "array" ? "text" : typeFor(type)!);

/** DuckDB's SQL for an array as PostgreSQL spells it, or for one of its items. */
function arrayText(sql: string, type: DataType): string {
  if (type.kind === "array") {
    const items = `list_transform(${sql}, lambda item: coalesce(${arrayText("item", type.element)}, 'NULL'))`;
    return `('{' || array_to_string(${items}, ',') || '}')`;
  }
  const text = type.kind === "binary" ? `'\\x' || hex(${sql})` : `CAST(${sql} AS VARCHAR)`;
  return `('"' || replace(replace(${text}, '\\', '\\\\'), '"', '\\"') || '"')`;
}

function sent({ field: { name, type }, sql }: { field: Field; sql: string }): Conversion {
  if (type.kind === "array") return { wire: column(name, STRING), sql: arrayText(sql, type) };
  return { wire: column(name, type.kind === "byte" ? SHORT : type), sql };
}

export const postgres: Dialect = {
  fold: name => name.replace(/[A-Z]/g, letter => letter.toLowerCase()),
  quote,
  typeFor,
  stagingTypeFor,
  sent: values => values.map(sent),

  literal(type, value) {
    if (!isPlain(type, value)) return undefined;
    return isDatetime(type) ? `${TYPES[type.kind]} '${value}'` : value;
  },

  createStaging: (name, definitions, isKept) => `CREATE ${isKept ? "" : "UNLOGGED "}TABLE ${name} (${definitions})`,

  /** Logical replication would publish a staging table's rows, unless it is unlogged. */
  adoptsStaging: async session => (await session.run("SELECT 1 FROM pg_publication")).length === 0,

  async exists(session, table) {
    const [[oid]] = await session.run(`SELECT ${oidOf(qualified(table, postgres))}`);
    return oid !== null;
  },

  async tablesBeside(session, table) {
    const schema = table.length > 1 ? textLiteral(table.at(-2)!) : "current_schema";
    const found = await session.run(
      `SELECT tablename FROM pg_tables WHERE schemaname = ${schema} AND tablename LIKE 'hibana%'`,
    );
    return found.map(([name]) => name!);
  },

  async isBare(session, table) {
    // Indexes, constraints, defaults, triggers, policies, views and publications all depend on their table.
    const found = await session.run(`
      SELECT 1 FROM pg_class c WHERE oid = ${oidOf(qualified(table, postgres))}
        AND relkind = 'r' AND relpersistence = 'p' AND relacl IS NULL AND reloptions IS NULL AND reltablespace = 0
        AND NOT relrowsecurity AND relreplident = 'd' AND pg_get_userbyid(relowner) = current_user
        AND ${table.length > 1 ? "true" : "relnamespace = to_regnamespace(quote_ident(current_schema))"}
        AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND deptype <> 'i')
        AND NOT EXISTS (SELECT FROM pg_publication_tables WHERE tablename = c.relname)
        AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid)
        AND NOT EXISTS (SELECT FROM pg_description WHERE classoid = 'pg_class'::regclass AND objoid = c.oid)
        AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND (attnotnull OR attacl IS NOT NULL))`);
    return found.length > 0;
  },

  async checkTarget(session, table, keys) {
    const indexes = await session.run(`
      SELECT (SELECT json_agg(attname) FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1]))
      FROM pg_index WHERE indrelid = ${oidOf(qualified(table, postgres))} AND indisunique AND indpred IS NULL AND indexprs IS NULL`);
    requireUniqueIndex(
      table,
      indexes.map(([names]) => JSON.parse(names!)),
      keys,
    );
  },

  async stopLoads(session, staging) {
    await session.run(`
      SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE relation = ${oidOf(staging)} AND datname = current_database() AND mode = 'RowExclusiveLock'
        AND usename = session_user AND query LIKE 'COPY %' AND pid <> pg_backend_pid()`);
  },

  assigned: ({ name, target, staged }) =>
    stagingTypeFor(staged) === target.declared ? `s.${name}` : `CAST(s.${name} AS ${target.unlimited})`,

  async upsert(session, transfer, keys) {
    const isKey = ({ target }: (typeof transfer.columns)[number]): boolean => keys.includes(target.name);
    await refuseRepeatedKeys(session, transfer, transfer.columns.filter(isKey).map(postgres.assigned));
    const changes = transfer.columns.filter(own => !isKey(own)).map(({ name }) => `${name} = excluded.${name}`);
    const action = changes.length > 0 ? `UPDATE SET ${changes}` : "NOTHING";
    await session.run(`${insertion(postgres, transfer)} ON CONFLICT (${keys.map(quote)}) DO ${action}`);
  },

  empty: (table, cascades) => `TRUNCATE ${table}${cascades ? " CASCADE" : ""}`,

  async install(session, from, to, replaces) {
    if (replaces) await session.run(`DROP TABLE ${qualified(to, postgres)}`);
    await session.run(`ALTER TABLE ${qualified(from, postgres)} RENAME TO ${quote(to.at(-1)!)}`);
  },
};
