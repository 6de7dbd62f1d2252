import { HibanaError } from "#base";
import { column, type DataType, type Field, isFloating, isTimestamp, STRING } from "#schema";
import { ATTEMPT_COLUMN, type Dialect, type TableName } from "../contract.ts";
import { qualified } from "../names.ts";
import { insertion, refuseRepeatedKeys, requireUniqueIndex } from "../transfer.ts";
import { isPlain, raise } from "../values.ts";

const TYPES: Partial<Record<DataType["kind"], string>> = {
  boolean: "BIT(1)",
  byte: "TINYINT",
  short: "SMALLINT",
  integer: "INT",
  long: "BIGINT",
  float: "FLOAT",
  double: "DOUBLE",
  string: "LONGTEXT CHARACTER SET utf8mb4",
  binary: "LONGBLOB",
  date: "DATE",
  timestamp: "TIMESTAMP(6) NULL",
  timestamp_ntz: "DATETIME(6)",
};

/** An index cannot hold the long types, and keys that differ in case are different keys to Spark. */
const KEY_TYPES: typeof TYPES = {
  string: "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
  binary: "VARBINARY(255)",
  // With no default, older servers would set it anew at each update.
  timestamp: "TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6)",
};

const quote = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** In hexadecimal, text means the same in every SQL mode. */
export const bytesLiteral = (text: string): string => `x'${Buffer.from(text).toString("hex")}'`;
export const textLiteral = (text: string): string => `_utf8mb4 ${bytesLiteral(text)}`;

const typeFor = (type: DataType, isKey = false): string | undefined =>
  type.kind === "decimal"
    ? `DECIMAL(${type.precision},${type.scale})`
    : (isKey && KEY_TYPES[type.kind]) || TYPES[type.kind];

const schemaOf = (table: TableName): string => (table.length > 1 ? textLiteral(table.at(-2)!) : "database()");

/** The condition that finds a table in a view of `information_schema`. */
const rowsAbout = (table: TableName, schema = "table_schema", name = "table_name"): string =>
  `${schema} = ${schemaOf(table)} AND ${name} = ${textLiteral(table.at(-1)!)}`;

/** DuckDB's SQL for a value as a literal of MySQL's. */
function literalSql({ name, type }: Field, sql: string): string {
  if (type.kind === "string" || type.kind === "binary") return `'x''' || hex(${sql}) || ''''`;
  if (type.kind === "boolean") return `CAST(CAST(${sql} AS TINYINT) AS VARCHAR)`;
  if (type.kind === "date") return `'''' || CAST(${sql} AS VARCHAR) || ''''`;
  if (isTimestamp(type)) return `'''' || CAST(make_timestamp(epoch_us(${sql})) AS VARCHAR) || ''''`;
  if (!isFloating(type)) return `CAST(${sql} AS VARCHAR)`;
  const refusal = raise(`The column ${name} holds NaN or infinity, which MySQL cannot. Make such values null first.`);
  return `CASE WHEN NOT isfinite(${sql}) THEN ${refusal} ELSE CAST(CAST(${sql} AS DOUBLE) AS VARCHAR) END`;
}

export const mysql: Dialect = {
  // Dropping a column would copy the table anyway.
  adoptsStaging: async () => false,
  fold: name => name,
  quote,
  typeFor,

  /** Every session is in UTC. */
  stagingTypeFor: type => (type.kind === "timestamp" ? "DATETIME(6)" : typeFor(type)!),

  literal(type, value) {
    if (!isPlain(type, value)) return undefined;
    if (type.kind === "date") return `DATE '${value}'`;
    return isTimestamp(type) ? `TIMESTAMP '${value.replace("+00", "")}'` : value;
  },

  /** DuckDB writes each row as it stands in an INSERT, after a comma. */
  sent(values) {
    const literals = values.map(({ field, sql }) => `coalesce(${literalSql(field, sql)}, 'NULL')`);
    return [{ wire: column("row", STRING), sql: `concat(',(', concat_ws(',', ${literals}), ')')` }];
  },

  // Some servers refuse a table that has no key.
  createStaging: (name, definitions) =>
    `CREATE TABLE ${name} (${definitions}, ${ATTEMPT_COLUMN}_row BIGINT AUTO_INCREMENT PRIMARY KEY) ENGINE = InnoDB`,

  async exists(session, table) {
    return (await session.run(`SELECT 1 FROM information_schema.tables WHERE ${rowsAbout(table)}`)).length > 0;
  },

  async tablesBeside(session, table) {
    const found = await session.run(`
      SELECT table_name FROM information_schema.tables WHERE table_schema = ${schemaOf(table)} AND table_name LIKE 'hibana%'`);
    return found.map(([name]) => name!);
  },

  /** Grants belong to a table's name, and so outlive it. */
  async isBare(session, table) {
    const about = rowsAbout(table);
    const extras = await session.run(`
      SELECT 1 FROM information_schema.tables WHERE ${about}
        AND (table_type <> 'BASE TABLE' OR table_comment <> '' OR create_options <> '')
      UNION SELECT 1 FROM information_schema.statistics WHERE ${about}
      UNION SELECT 1 FROM information_schema.table_constraints WHERE ${about}
      UNION SELECT 1 FROM information_schema.triggers WHERE ${rowsAbout(table, "event_object_schema", "event_object_table")}
      UNION SELECT 1 FROM information_schema.columns WHERE ${about}
        AND (is_nullable = 'NO' OR column_default <> 'NULL' OR extra <> '' OR column_comment <> '')`);
    return extras.length === 0;
  },

  async checkTarget(session, table, keys, emptiesAlone) {
    const [child] = await session.run(`
      SELECT table_name FROM information_schema.referential_constraints
      WHERE ${emptiesAlone} AND ${rowsAbout(table, "unique_constraint_schema", "referenced_table_name")}
        AND delete_rule IN ('CASCADE', 'SET NULL') AND table_name <> referenced_table_name`);
    if (child) {
      throw new HibanaError(
        `Emptying ${table.join(".")} would change ${child} too, through a foreign key. Upsert instead, or set cascadeTruncate.`,
      );
    }
    const [engine] = await session.run(`
      SELECT engine FROM information_schema.tables JOIN information_schema.engines USING (engine)
      WHERE ${rowsAbout(table)} AND transactions <> 'YES'`);
    if (engine) {
      throw new HibanaError(
        `The table ${table.join(".")} uses ${engine}, which cannot undo a write that fails. Alter it to ENGINE = InnoDB.`,
      );
    }
    const indexes = await session.run(`
      SELECT json_arrayagg(column_name) FROM information_schema.statistics
      WHERE ${rowsAbout(table)} AND non_unique = 0 GROUP BY index_name`);
    requireUniqueIndex(
      table,
      indexes.map(([names]) => JSON.parse(names!)),
      keys,
    );
  },

  // Each of a load's statements commits, so it holds no lock in between.
  stopLoads: async () => {},

  assigned: ({ name }) => `s.${name}`,

  /** ON DUPLICATE KEY would also replace a row that clashes in some other unique index. */
  async upsert(session, transfer, keys) {
    const { target, staging, columns, isAccepted } = transfer;
    const described = await session.run(`SHOW FULL COLUMNS FROM ${target}`);
    const staged = keys.map(key => {
      const [, , collation] = described.find(([name]) => name === key)!;
      const value = `s.${quote(key)}`;
      return collation ? `CONVERT(${value} USING ${collation.split("_")[0]}) COLLATE ${collation}` : value;
    });
    await refuseRepeatedKeys(session, transfer, staged);
    const matches = keys.map((key, index) => `t.${quote(key)} = ${staged[index]}`).join(" AND ");
    const changes = columns.filter(own => !keys.includes(own.target.name)).map(({ name }) => `t.${name} = s.${name}`);
    if (changes.length > 0) {
      await session.run(`UPDATE ${staging} s JOIN ${target} t ON ${matches} SET ${changes} WHERE ${isAccepted}`);
    }
    await session.run(`${insertion(mysql, transfer)} AND NOT EXISTS (SELECT 1 FROM ${target} t WHERE ${matches})`);
  },

  // TRUNCATE would commit.
  empty: table => `DELETE FROM ${table}`,

  async install(session, from, to, replaces) {
    const [draft, target, old] = [from, to, from.with(-1, `${from.at(-1)}_old`)].map(name => qualified(name, mysql));
    // The old table takes the draft's name, and is dropped as a draft would be.
    const swaps = replaces ? `${target} TO ${old}, ${draft} TO ${target}, ${old} TO ${draft}` : `${draft} TO ${target}`;
    await session.run(`RENAME TABLE ${swaps}`);
  },
};
