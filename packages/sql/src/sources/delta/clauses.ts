// What UPDATE, DELETE and the clauses of a MERGE make of each row.

import { type DataType, fail, INT, sameName, suggest, typeName } from "#schema";
import type { DeltaDefinition } from "#tables";
import type { Assignment, Clause } from "../../model/delta-statements.ts";
import {
  alias,
  binary,
  call,
  choice,
  type Expression,
  fieldOf,
  isDefaultWord,
  isNull,
  literal,
  not,
  ordinal,
  STAR,
} from "../../model/expression.ts";
import { filter, type Relation, select } from "../../model/relation.ts";
import type { SourceHost } from "../contract.ts";
import { byCasting, castLoosely, defaultOf, fitted, generatorOf } from "./fitting.ts";

/** One whose assignments are spelled out, with no alias of the table before a column. */
export type BoundClause = Clause & { assignments: Assignment[] };

type TypedAssignment = Assignment & { type: DataType };

export function withoutAlias(assignments: Assignment[], name: string | undefined): Assignment[] {
  const isAlias = (path: string[]): boolean => path.length > 1 && name !== undefined && sameName(path[0], name);
  return assignments.map(({ path, value }) => ({ path: isAlias(path) ? path.slice(1) : path, value }));
}

/** The number of the first clause whose condition holds, or null. */
export const clauseNumber = (clauses: Clause[]): Expression =>
  choice(
    clauses.map(({ condition = literal(true) }, index) => [condition, literal(index)]),
    castLoosely(literal(null), INT),
  );

/** `old`, of a `type`, with the assignments whose paths are from there on. */
function assigned(old: Expression, type: DataType, name: string, assignments: TypedAssignment[]): Expression {
  if (assignments.length === 0) return old;
  const whole = assignments.find(({ path }) => path.length === 0);
  if (whole && assignments.length > 1) fail(`\`${name}\` is given two values. Assign to it once.`);
  if (whole) return castLoosely(fitted(whole.value, whole.type, type, name, byCasting), type);
  if (type.kind !== "struct")
    return fail(`\`${name}\` is ${typeName(type)}, which has no fields to set. Set all of it.`);
  const names = type.fields.map(field => field.name);
  const unknown = assignments.find(({ path }) => !names.some(each => sameName(each, path[0])));
  if (unknown) fail(`\`${name}\` has no field \`${unknown.path[0]}\`.${suggest(unknown.path[0], names)}`);
  // Setting a field of a null struct makes a struct.
  const members = type.fields.flatMap(field => [
    literal(field.name),
    assigned(fieldOf(old, field.name), field.type, `${name}.${field.name}`, within(assignments, field.name)),
  ]);
  return call("named_struct", ...members);
}

const within = (assignments: TypedAssignment[], name: string): TypedAssignment[] =>
  assignments.filter(({ path }) => sameName(path[0], name)).map(each => ({ ...each, path: each.path.slice(1) }));

/** Puts a column's default in place of the word DEFAULT. */
function withDefault(table: DeltaDefinition, { path, value }: Assignment): Assignment {
  const field = table.field(path[0]);

  const isKeyword =
    isDefaultWord(value) && path.length === 1 && !table.fields.some(({ name }) => sameName(name, "default"));
  return { path, value: isKeyword ? defaultOf(field) : value };
}

export async function typed(host: SourceHost, rows: Relation, assignments: Assignment[]): Promise<TypedAssignment[]> {
  if (assignments.length === 0) return [];
  const { fields } = await host.lower(
    select(
      rows,
      assignments.map(({ value }, index) => alias(value, `\ufdd3${index}`)),
    ),
  );
  return assignments.map((assignment, index) => ({ ...assignment, type: fields[index].type }));
}

/**
 * The rows that the clauses leave or make, with the table's columns. Unless the clauses insert, `rows` begin with those
 * columns, and a row that no clause takes stays as it is.
 */
export async function afterClauses(
  host: SourceHost,
  table: DeltaDefinition,
  rows: Relation,
  clauses: BoundClause[],
): Promise<Relation> {
  const inserts = clauses.some(({ action }) => action === "insert");
  const number: Expression = { kind: "column", path: ["\ufdd3clause"] };
  const numbered = select(rows, [STAR, alias(clauseNumber(clauses), number.path[0])]);
  const branches = table.fields.map((): [Expression, Expression][] => []);
  let isDropped = inserts ? isNull(number) : literal(false);
  for (const [index, clause] of clauses.entries()) {
    const applies = binary("<=>", number, literal(index));
    if (clause.action === "delete") {
      isDropped = binary("OR", isDropped, applies);
      continue;
    }
    const assignments = await typed(
      host,
      rows,
      clause.assignments.map(each => withDefault(table, each)),
    );
    for (const [place, field] of table.fields.entries()) {
      const own = within(assignments, field.name);
      const old = inserts ? defaultOf(field) : ordinal(place);
      if (own.length > 0 || inserts) branches[place].push([applies, assigned(old, field.type, field.name, own)]);
      else if (generatorOf(field)) branches[place].push([applies, castLoosely(literal(null), field.type)]);
    }
  }
  const items = table.fields.map(({ type }, place) =>
    alias(choice(branches[place], inserts ? castLoosely(literal(null), type) : ordinal(place)), `\ufdd3${place}`),
  );
  return select(filter(numbered, not(isDropped)), items);
}
