import { HibanaError } from "#base";
import { sameName } from "#schema";
import type { Dialect, TableName } from "./contract.ts";

const PART = /"((?:[^"\0]|"")+)"|`((?:[^`\0]|``)+)`|([\p{L}\p{N}_$]+)/gu;
const NAME = new RegExp(`^(?:${PART.source})(?:\\.(?:${PART.source})){0,2}$`, "u");

/** Reads a name such as `sales."Order lines"`. Nothing else that the text holds can reach the database. */
export function parseTableName(text: string, dialect: Dialect): TableName {
  if (!NAME.test(text.trim())) {
    throw new HibanaError(
      `${JSON.stringify(text)} is not the name of a table. Write it as table or schema.table, with double quotes ` +
        "around a part that has spaces or signs. To read a SELECT, use the option query.",
    );
  }
  return Array.from(
    text.matchAll(PART),
    ([, quoted, ticked, bare]) => quoted?.replaceAll('""', '"') ?? ticked?.replaceAll("``", "`") ?? dialect.fold(bare),
  );
}

export const qualified = (table: TableName, dialect: Pick<Dialect, "quote">): string =>
  table.map(dialect.quote).join(".");

export function refuseRepeatedNames(columns: { name: string }[], cure: string): void {
  const repeated = columns.find(({ name }, i) => columns.findIndex(other => sameName(name, other.name)) !== i);
  if (repeated) throw new HibanaError(`Two columns are named ${repeated.name}. ${cure}`);
}
