// What a name in an expression refers to.

import { translate } from "#builtins";
import { fail, sameName, suggest } from "#schema";
import type { ExpressionOf } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";
import { extract, updated } from "../values/extraction.ts";
import { isSame, marked, print, sql } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { described, fieldsOf, text, type Value } from "../values/value.ts";
import type { Context, Scope } from "./context.ts";
import { METADATA, METADATA_CURE, metadataOf, requireMetadata } from "./file-metadata.ts";

type Reference = ExpressionOf<"column">;

const namesMetadata = (path: string[]): boolean => path.slice(0, 2).some(name => sameName(name, METADATA));
const fullName = ({ qualifier, name }: Attribute): string => (qualifier ? `${qualifier}.${name}` : name);
const isQualifiedBy = (column: Attribute, name: string): boolean =>
  column.qualifier !== undefined && sameName(column.qualifier, name);

/** Whether a name such as `t` or `db.t` is that of the column's table. */
function isInTable(column: Attribute, path: string[]): boolean {
  const names = (column.namespace ?? []).slice((column.namespace?.length ?? 0) - path.length + 1);
  return (
    names.length === path.length - 1 &&
    names.every((name, i) => sameName(name, path[i])) &&
    isQualifiedBy(column, path.at(-1)!)
  );
}

/** Where a column was in `origin`, and how many steps ago. */
function placeIn(origin: Relation, { history }: Attribute): { index?: number; steps: number } {
  let steps = 0;
  for (let step = history; step; step = step.earlier, steps++)
    if (step.relation === origin) return { index: step.index, steps };
  return { steps };
}

function hasPassed(origin: Relation, { history }: Attribute): boolean {
  for (let step = history; step; step = step.earlier) if (step.relation === origin) return true;
  return false;
}

/**
 * Those of the columns that are `origin`'s own, in its order.
 * When a frame is joined to one made from it, those are the ones that have come the shortest way.
 */
function ownedBy(origin: Relation, columns: Attribute[]): Attribute[] {
  const found = columns
    .map(column => ({ column, ...placeIn(origin, column) }))
    .filter(({ index }) => index !== undefined);
  return found
    .filter(({ index, steps }) => !found.some(other => other.index === index && other.steps < steps))
    .sort((a, b) => a.index! - b.index!)
    .map(({ column }) => column);
}

/** The columns that a name may mean, and the rest of its path, which names fields inside them. */
export function candidates(
  { path, origin }: Reference,
  { table, seesHidden }: Pick<Scope, "table" | "seesHidden">,
): [Attribute[], string[]] {
  const named = (columns: Attribute[], name: string): Attribute[] =>
    columns.filter(column => sameName(column.name, name));
  for (let length = Math.min(path.length - 1, 3); length > 0; length--) {
    for (const columns of [table.columns, table.hidden]) {
      const qualified = named(columns, path[length]).filter(column => isInTable(column, path.slice(0, length)));
      if (qualified.length > 0) return [qualified, path.slice(length + 1)];
    }
  }
  const visible = named(table.columns, path[0]);
  const metadata = visible.length === 0 ? named(metadataOf(table), path[0]) : [];
  if (metadata.length > 0) return [metadata.filter(column => !origin || hasPassed(origin, column)), path.slice(1)];
  if (origin) return [ownedBy(origin, [...visible, ...named(table.hidden, path[0])]), path.slice(1)];
  return [visible.length === 0 && seesHidden ? named(table.hidden, path[0]).slice(0, 1) : visible, path.slice(1)];
}

export const hasColumn = ({ columns }: Scope["table"], name: string): boolean =>
  columns.some(column => sameName(column.name, name));

export function ambiguous(name: string, choices: string[]): never {
  const areAlike = new Set(choices).size === 1;
  const cure = areAlike
    ? 'Give each side of the join an alias, as in df.alias("a"), or rename a column.'
    : `Write ${choices.map(choice => `\`${choice}\``).join(" or ")}.`;
  return fail(
    "AMBIGUOUS_REFERENCE",
    `The column \`${name}\` is ambiguous: ${choices.length} columns have that name. ${cure}`,
  );
}

export const descend = (value: Value, path: string[]): Value =>
  path.reduce((whole, name) => extract(whole, text(name)).with({ label: name }), value);

/** A column's value here: in a query that groups, that of its key, if it is one. */
export function valueIn(scope: Scope, column: Attribute, shown = column.name): Value | undefined {
  scope.onRead?.(column);
  const value = scope.grouping ? scope.grouping.keys.get(print(column.value)) : column.value;
  return value?.with({ shown, attribute: column });
}

export function notGrouped(name: string, scope?: Scope): never {
  return fail(
    scope?.grouping?.keys.size ? "MISSING_AGGREGATION" : "MISSING_GROUP_BY",
    `The column \`${name}\` is neither grouped nor aggregated. Group by it, or wrap it in an aggregate such as first or max.`,
  );
}

/** A value of the query around a subquery. In parentheses, so that it is not taken for a column of the subquery's FROM. */
export function readOuter(value: Value, outer: NonNullable<Context["outer"]>): Value {
  const fieldName = value.attribute ? value.name : value.fieldName;
  const read = value.with({ sql: marked(sql`(${value})`, { readsOuter: true }), attribute: undefined, fieldName });
  outer.reads.push(read);
  return read;
}

function outerColumn(reference: Reference, { context: { outer } }: Scope): Value | undefined {
  const value = outer && findColumn(reference, outer);
  return value && readOuter(value, outer);
}

/** Whether a name means a column of some query around this one. */
export function isOuter(reference: Reference, scope: Scope): boolean {
  const { outer } = scope.context;
  if (!outer || scope.variables?.has(reference.path[0].toLowerCase())) return false;
  const isIn = (some: Scope): boolean => candidates(reference, some)[0].length > 0;
  return !isIn(scope) && (isIn(outer) || isOuter(reference, outer));
}

export function findColumn(reference: Reference, scope: Scope): Value | undefined {
  const { path, origin } = reference;
  const [first, ...rest] = path;
  const local = (value: Value | undefined): Value | undefined =>
    value && descend(value.with({ shown: first, label: undefined }), rest);
  const output = (): Value | undefined => {
    const value = origin ? undefined : scope.output?.(first);
    return rest.length === 0 || value?.type.kind === "struct" ? local(value) : undefined;
  };
  const variable = scope.variables?.get(first.toLowerCase());
  const early = variable ? descend(variable, rest) : scope.prefersOutput && output();
  if (early) return early;
  const [found, fields] = candidates(reference, scope);
  if (found.some(column => !isSame(column.value, found[0].value)))
    return output() ?? ambiguous(path.join("."), found.map(fullName));
  if (found.length === 0 && namesMetadata(path)) requireMetadata(scope);
  if (found.length === 0) return output() ?? outerColumn(reference, scope);
  const value = valueIn(scope, found[0], path[path.length - fields.length - 1]);
  return value ? descend(value, fields) : (output() ?? notGrouped(path.join("."), scope));
}

export function unknownColumn({ path, origin }: Reference, scope: Scope): never {
  const known: string[] = [];
  for (let each: Scope | undefined = scope; each; each = each.context.outer) {
    known.push(...each.table.columns.map(column => (path.length > 1 ? fullName(column) : column.name)));
  }
  const name = path.join(".");
  if (namesMetadata(path)) fail(`There is no column \`${name}\`. ${METADATA_CURE}`);
  if (origin && known.includes(name))
    fail(
      "CANNOT_RESOLVE_DATAFRAME_COLUMN",
      `This \`${name}\` was taken from a DataFrame whose column is not here. Use col("${name}").`,
    );
  const hint = scope.table.columns.some(column => column.name === name)
    ? " Put a name that has a dot in backticks."
    : "";
  return fail(
    `UNRESOLVED_COLUMN.${known.length > 0 ? "WITH" : "WITHOUT"}_SUGGESTION`,
    `There is no column \`${name}\`.${hint || suggest(name, known)}`,
  );
}

const ATOM = /(\\.|\[(?:\\.|[^\]])*\]|\((?:\\.|[^()])*\)|[^()])([*+?]\+)?/gs;

/** `(name)?+.+` is the usual way to leave a column out. A look-ahead never gives back what it took, either. */
const withoutPossessives = (pattern: string): string =>
  pattern.replace(ATOM, (whole, atom, repeat, at) =>
    repeat ? `(?=(?<held${at}>${atom}${repeat[0]}))\\k<held${at}>` : whole,
  );

function wholeNames(pattern: string): RegExp {
  const { script } = translate(`(?i)(?:${withoutPossessives(pattern.replace(/^\(\?i\)/, ""))})`, false);
  return new RegExp(`^${script.source}$`, script.flags);
}

/** The columns that `*`, `t.*` or `struct.*` stands for, if there is such a table or struct. */
function starred(star: ExpressionOf<"star">, scope: Scope): Value[] | undefined {
  const { path, pattern, origin } = star;
  const { columns, hidden } = scope.table;
  const all = [...hidden.filter(column => column.shadowed), ...columns];
  let chosen = columns;
  if (origin) chosen = ownedBy(origin, all);
  else if (path.length > 0) chosen = all.filter(column => isInTable(column, path));
  if (path.length === 0 || chosen.length > 0) {
    const names = pattern === undefined ? undefined : wholeNames(pattern);
    return chosen
      .filter(column => names?.test(column.name) ?? true)
      .map(column => valueIn(scope, column) ?? notGrouped(column.name, scope));
  }
  const whole = findColumn({ kind: "column", path, origin }, scope);
  const { outer } = scope.context;
  if (!whole) return outer && starred(star, outer)?.map(value => readOuter(value, outer));
  if (whole.type.kind !== "struct") fail(`Only a table or a struct has a *, and ${described(whole)} is neither.`);
  return fieldsOf(whole);
}

/** The values less the column, or the field of one, that EXCEPT names. */
function without(values: Value[], path: string[], scope: Scope): Value[] {
  const isQualified = ({ name, attribute }: Value): boolean =>
    attribute !== undefined && path.length > 1 && isQualifiedBy(attribute, path[0]) && sameName(name, path[1]);
  const qualified = values.filter(isQualified);
  const meant = qualified.length > 0 ? qualified : values.filter(value => sameName(value.name, path[0]));
  if (meant.length === 0) unknownColumn({ kind: "column", path }, scope);
  const fields = path.slice(qualified.length > 0 ? 2 : 1);
  if (fields.length === 0) return values.filter(value => !meant.includes(value));
  // Refuses a field that is not there. As in Spark, what is left of a null struct is a struct of nulls.
  for (const value of meant) descend(value, fields);
  const less = (whole: Value, [name, ...deeper]: string[]): Value =>
    updated(
      whole.with({ nullable: false }),
      [name],
      deeper.length > 0 ? less(descend(whole, [name]), deeper) : undefined,
    );
  return values.map(value => (meant.includes(value) ? less(value, fields).with({ shown: value.name }) : value));
}

export function expandStar(star: ExpressionOf<"star">, scope: Scope): Value[] {
  const { path, except = [] } = star;
  const values = starred(star, scope);
  if (values) return except.reduce((rest, unwanted) => without(rest, unwanted, scope), values);
  const known = scope.table.columns.flatMap(column => [column.qualifier ?? column.name, column.name]);
  return fail(
    "CANNOT_RESOLVE_STAR_EXPAND",
    `There is no table or struct \`${path.join(".")}\`.${suggest(path[0], known)}`,
  );
}
