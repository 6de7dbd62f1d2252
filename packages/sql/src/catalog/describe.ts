// The rows and texts of DESCRIBE and SHOW CREATE TABLE, laid out as Spark does.

import { declaredTypeName, sparkName, sparkString, typeDdl, withNullableParts } from "#schema";
import { hideSecrets } from "#settings";
import { isRemote } from "#storage";
import { keyOf, type Properties, type TableColumn, type TableEntry, type ViewEntry } from "#tables";
import { definitionOf } from "./contents.ts";
import type { CatalogHost } from "./metastore.ts";
import { CATALOG_NAME, columnNamed, fullName } from "./names.ts";

/** A table as its format says it is now, or a lasting view. */
export type Described = (TableEntry & { path?: string }) | ViewEntry;

export async function described(host: CatalogHost, entry: TableEntry | ViewEntry): Promise<Described> {
  if (entry.kind === "view") return entry;
  const { columns, partitionBy, properties, comment, path } = await definitionOf(host, entry);
  return { ...entry, columns, partitionBy, properties, comment, path };
}

export const uriOf = (path: string): string => (isRemote(path) ? path : `file:${path}`);

export const typeOf = (entry: Described): string =>
  entry.kind === "view" ? "VIEW" : entry.folder ? "MANAGED" : "EXTERNAL";

/** In order, with secrets hidden. As in Spark, a URL counts as one, since it may hold a password. */
export function shownProperties(properties: Properties): [string, string][] {
  const shown = hideSecrets(properties);
  return Object.keys(properties)
    .sort()
    .map(key => [key, shown[key] === properties[key] && !/^url$/i.test(key) ? shown[key] : "*********(redacted)"]);
}

const listed = (properties: Properties): string | undefined =>
  Object.keys(properties).length > 0
    ? `[${shownProperties(properties)
        .map(pair => pair.join("="))
        .join(", ")}]`
    : undefined;

export function detailsOf(entry: Described): [string, string][] {
  const own =
    entry.kind === "view"
      ? { "View Text": entry.text, "View Catalog and Namespace": `${CATALOG_NAME}.${entry.textDatabase}` }
      : {
          Provider: entry.format,
          Location: entry.path && uriOf(entry.path),
          "Storage Properties": listed(entry.options),
        };
  const { database: Database, name: Table, comment: Comment } = entry;
  const all = {
    Catalog: CATALOG_NAME,
    Database,
    Table,
    Type: typeOf(entry),
    Comment,
    "Table Properties": listed(entry.properties),
    ...own,
  };
  return Object.entries(all).filter((pair): pair is [string, string] => pair[1] !== undefined);
}

type Line = [string, string, string | null];

export const columnLine = ({ name, type, comment }: TableColumn): Line => [
  name,
  declaredTypeName(type),
  comment ?? null,
];

export function descriptionOf(entry: Described, isExtended: boolean): Line[] {
  const lines = entry.columns.map(columnLine);
  if (entry.kind === "table" && entry.partitionBy.length > 0) {
    lines.push(["# Partition Information", "", ""], ["# col_name", "data_type", "comment"]);
    lines.push(...entry.partitionBy.map(name => columnLine(columnNamed(entry.columns, name))));
  }
  if (!isExtended) return lines;
  lines.push(["", "", ""], ["# Detailed Table Information", "", ""]);
  lines.push(...detailsOf(entry).map(([name, value]): Line => [name, value, ""]));
  const defaults = entry.columns.filter(column => column.default !== undefined);
  if (defaults.length > 0) lines.push(["", "", ""], ["# Column Default Values", "", ""]);
  return [...lines, ...defaults.map((column): Line => [column.name, declaredTypeName(column.type), column.default!])];
}

const commentOf = ({ comment }: { comment?: string }): string =>
  comment === undefined ? "" : `COMMENT ${sparkString(comment)}`;
const words = (...parts: (string | false)[]): string => parts.filter(Boolean).join(" ");
const block = (items: string[]): string => `(\n  ${items.join(",\n  ")})`;

function clause(word: string, properties: Properties): string {
  const pairs = shownProperties(properties).map(pair => pair.map(sparkString).join(" = "));
  return pairs.length > 0 ? `${word} ${block(pairs)}` : "";
}

const columnSql = (column: TableColumn): string =>
  words(
    sparkName(column.name),
    typeDdl(withNullableParts(column.type)),
    !column.nullable && "NOT NULL",
    column.default !== undefined && `DEFAULT ${column.default}`,
    commentOf(column),
  );

export function creationOf(entry: Described): string {
  const lines =
    entry.kind === "view"
      ? [
          `CREATE VIEW ${keyOf(entry)} ${block(entry.columns.map(column => words(sparkName(column.name), commentOf(column))))}`,
          commentOf(entry),
          clause("TBLPROPERTIES", entry.properties),
          "WITH SCHEMA COMPENSATION",
          `AS ${entry.text}`,
        ]
      : [
          `CREATE TABLE ${fullName(entry)} ${block(entry.columns.map(columnSql))}`,
          `USING ${entry.format}`,
          clause("OPTIONS", entry.options),
          entry.partitionBy.length > 0 && `PARTITIONED BY (${entry.partitionBy.map(sparkName).join(", ")})`,
          commentOf(entry),
          entry.location !== undefined && `LOCATION ${sparkString(uriOf(entry.location))}`,
          clause("TBLPROPERTIES", entry.properties),
        ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}
