// `_metadata`, the hidden column that says which file a row is from. A query is first lowered without it, so that those
// which never name it pay nothing. On meeting the name, lowering starts again, and each source of files then has it.

import { fail } from "#schema";
import type { Source } from "../execution/contract.ts";
import { type Attribute, struct } from "../values/value.ts";
import type { Lowering, Scope } from "./context.ts";
import type { LoweredRelation } from "./lowered-relation.ts";

export const METADATA = "_metadata";

/** Thrown to have the query lowered again. */
export class NeedsMetadata {}

export function requireMetadata({ context }: Scope): void {
  if (!context.lowering.hasMetadata) throw new NeedsMetadata();
}

export const metadataOf = ({ hidden }: Scope["table"]): Attribute[] => hidden.filter(column => column.isMetadata);

export function readTable(source: Source, lowering: Lowering): LoweredRelation {
  const wider = lowering.hasMetadata ? source.withMetadata() : undefined;
  if (!wider) return lowering.read(source);
  const { from, columns } = lowering.read(wider.source);
  const whole = struct(columns.splice(source.fields.length).map(({ value }, i) => [wider.fields[i].name, value]));
  const value = lowering.freshColumn(whole);
  return { from: from.add(value.sql, whole), columns, hidden: [{ name: METADATA, value, isMetadata: true }] };
}

export const METADATA_CURE =
  "Only rows that come straight from files have one, so select it just after reading: before a grouping, a cache or a checkpoint.";

/** The `_metadata` of the one source of files that some rows come from. */
export function onlyMetadata(caller: string, scope: Scope): Attribute {
  requireMetadata(scope);
  const found = metadataOf(scope.table);
  if (found.length > 1) fail(`${caller} cannot choose between the sides of a join. Select it before the join.`);
  return found[0] ?? fail(`${caller} finds no file for these rows. ${METADATA_CURE}`);
}
