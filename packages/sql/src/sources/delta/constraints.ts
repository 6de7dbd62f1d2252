// CHECK constraints, which are table properties. The rows that a table has must keep a rule before it is added.

import { fail } from "#schema";
import { CONSTRAINT_PREFIX, DeltaDefinition } from "#tables";
import { call, type Expression, not, STAR } from "../../model/expression.ts";
import { filter, select } from "../../model/relation.ts";
import { parseExpression } from "../../parser/statements.ts";
import { collect } from "../contract.ts";
import { TableEdit } from "./edit.ts";
import { isTrue } from "./fitting.ts";
import { type Answer, NO_ANSWER } from "./rewrite.ts";
import type { TablePlace } from "./scan.ts";

/** `rule` names the test in a message. */
export async function requireOfAllRows(edit: TableEdit, test: Expression, rule: string): Promise<void> {
  const failing = filter((await edit.allRows()).relation, not(isTrue(test)));
  const [[count]] = await collect<[number]>(edit.place.host, "check rows", select(failing, [call("count", STAR)]));
  if (count > 0) fail(`${rule} does not hold for ${count} of the Delta table's rows. Update or delete them first.`);
}

export async function addConstraint(place: TablePlace, name: string, text: string): Promise<Answer> {
  await TableEdit.run(place, await place.log.latest(), async edit => {
    const [key, { configuration }] = [CONSTRAINT_PREFIX + name.toLowerCase(), edit.table.metadata];
    if (key in configuration)
      fail(`The Delta table has a constraint ${name} already. Drop it first, or choose another name.`);
    await requireOfAllRows(edit, parseExpression(text), `CHECK (${text})`);
    edit.transaction.define(DeltaDefinition.of({ properties: { ...configuration, [key]: text } }, edit.table));
    await edit.commit({ operation: "ADD CONSTRAINT", parameters: { name, expr: text } });
  });
  return NO_ANSWER;
}

export async function dropConstraint(place: TablePlace, name: string, ifExists: boolean): Promise<Answer> {
  await TableEdit.run(place, await place.log.latest(), async edit => {
    const { [CONSTRAINT_PREFIX + name.toLowerCase()]: text, ...properties } = edit.table.metadata.configuration;
    if (text === undefined && ifExists) return;
    if (text === undefined)
      fail(`The Delta table has no constraint ${name}. DESCRIBE DETAIL lists them among its properties.`);
    edit.transaction.define(DeltaDefinition.of({ properties }, edit.table));
    await edit.commit({ operation: "DROP CONSTRAINT", parameters: { name, expr: text, existed: true } });
  });
  return NO_ANSWER;
}
