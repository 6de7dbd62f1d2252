// Expressions that bring values into a table's types, and that refuse the rows which break its rules.

import {
  arrayOf,
  column,
  type DataType,
  type Field,
  fail,
  isIntegral,
  isNested,
  isNumeric,
  losslessType,
  mapOf,
  STRING,
  sameName,
  sameType,
  structOf,
  typeName,
} from "#schema";
import { CONSTRAINT_PREFIX, type DeltaDefinition, fieldsAtAnyDepth } from "#tables";
import {
  binary,
  call,
  castTo,
  choice,
  type Expression,
  fieldOf,
  isNull,
  lambda,
  literal,
  not,
  ordinal,
} from "../../model/expression.ts";
import { partOf, structFrom, withParts } from "../../model/nested.ts";
import { parseExpression } from "../../parser/statements.ts";

export const isTrue = (test: Expression): Expression => binary("<=>", test, literal(true));
export const anyOf = (tests: Expression[]): Expression => tests.reduce((a, b) => binary("OR", a, b));

/** With no notes, and null allowed everywhere. `nameOf` may rename its fields. */
export function loosened(type: DataType, nameOf = (field: Field): string => field.name): DataType {
  if (type.kind === "struct")
    return structOf(type.fields.map(field => column(nameOf(field), loosened(field.type, nameOf))));
  if (type.kind === "array") return arrayOf(loosened(type.element, nameOf));
  return type.kind === "map" ? mapOf(loosened(type.key, nameOf), loosened(type.value, nameOf)) : type;
}

/** A cast that claims nothing about nulls, which the table's rules check. */
export const castLoosely = (value: Expression, type: DataType): Expression => castTo(value, loosened(type));

const refusal = (...parts: Expression[]): Expression => call("raise_error", call("concat", ...parts));
const shown = (value: Expression): Expression => call("coalesce", castLoosely(value, STRING), literal("NULL"));

/** What to do with a value whose type is not the column's. `path` names the column or field. */
export type Conversion = (value: Expression, from: DataType, to: DataType, path: string) => Expression;

/** As an assignment in SQL does. */
export const byCasting: Conversion = (value, _, to) => castLoosely(value, to);

/** As a save does: the value must arrive unchanged. JavaScript has one kind of number, so numbers are tried one by one. */
export const withoutLoss: Conversion = (value, from, to, path) => {
  const cure = "Cast the column, or replace the table with mode overwrite and the option overwriteSchema.";
  const wider = losslessType(from, to);
  if (wider && sameType(wider, to)) return castLoosely(value, to);
  if (!isNumeric(from) || !isNumeric(to) || (isIntegral(to) && !isIntegral(from)))
    fail(
      `The column \`${path}\` is ${typeName(to)} in the Delta table, but ${typeName(from)} in the rows to write. ${cure}`,
    );
  const tried = (inner: Expression, type: DataType): Expression => ({ kind: "cast", value: inner, type, orNull: true });
  const why = refusal(
    literal(`The column \`${path}\` is ${typeName(to)} in the Delta table, which cannot hold `),
    shown(value),
    literal(`. ${cure}`),
  );
  return choice([[binary("<=>", tried(tried(value, to), from), value), tried(value, to)]], why);
};

export function refuseUnknown(given: Field[], own: Field[], prefix = ""): void {
  const extra = given.filter(({ name }) => !own.some(field => sameName(field.name, name)));
  if (extra.length === 0) return;
  fail(
    `The Delta table has no column ${extra.map(({ name }) => `\`${prefix}${name}\``).join(", ")}: its schema is ` +
      `${typeName(structOf(own))}. Drop what is new, or add it to the table with the option mergeSchema, or in a merge ` +
      "with schema evolution.",
  );
}

/** The fields of structs are found by name, and those that are missing are null. */
export function fitted(value: Expression, from: DataType, to: DataType, path: string, convert: Conversion): Expression {
  if (sameType(from, to)) return value;
  if (from.kind === "null") return castLoosely(value, to);
  if (from.kind !== to.kind || !isNested(to)) return convert(value, from, to, path);
  if (from.kind !== "struct" || to.kind !== "struct")
    return withParts(value, to, (part, key) => fitted(part, partOf(from, key), partOf(to, key), path, convert));
  refuseUnknown(from.fields, to.fields, `${path}.`);
  return structFrom(value, to.fields, ({ name, type }) => {
    const found = from.fields.find(field => sameName(field.name, name));
    return found
      ? fitted(fieldOf(value, found.name), found.type, type, `${path}.${name}`, convert)
      : castLoosely(literal(null), type);
  });
}

/** The key of a column's default in its metadata. */
export const DEFAULT_NOTE = "CURRENT_DEFAULT";

const noteOf = ({ metadata }: Field, name: string): string | undefined => metadata?.[name] as string | undefined;

export function generatorOf(field: Field): Expression | undefined {
  const text = noteOf(field, "delta.generationExpression");
  return text === undefined ? undefined : castLoosely(parseExpression(text), field.type);
}

/** What a new row gets in a column for which it has no value. */
export function defaultOf(field: Field): Expression {
  const text = noteOf(field, DEFAULT_NOTE);
  return castLoosely(text === undefined ? literal(null) : parseExpression(text), field.type);
}

/** Something that each row must make true. */
export interface Rule {
  test: Expression;
  /** What to say of a row that does not. */
  broken: string;
}

/** Tests for a null where the type allows none, at any depth. */
function nullsIn(value: Expression, type: DataType, nullable: boolean): Expression[] {
  const inList = (list: Expression, item: DataType, mayBeNull: boolean): Expression[] =>
    nullsIn(value, item, mayBeNull).length > 0
      ? [
          call(
            "exists",
            list,
            lambda(["item"], each => anyOf(nullsIn(each, item, mayBeNull))),
          ),
        ]
      : [];
  const inside =
    type.kind === "struct"
      ? type.fields.flatMap(field => nullsIn(fieldOf(value, field.name), field.type, field.nullable))
      : type.kind === "array"
        ? inList(value, type.element, type.containsNull)
        : type.kind === "map"
          ? inList(call("map_values", value), type.value, type.valueContainsNull)
          : [];
  return [...(nullable ? [] : [isNull(value)]), ...inside.map(test => binary("AND", not(isNull(value)), test))];
}

function rulesOfColumn(table: DeltaDefinition, field: Field, index: number): Rule[] {
  const { name, type, nullable } = field;
  const rules: Rule[] = [];
  // The log has one form for both.
  const mayBeEmpty = type.kind === "string" && table.partitionFields.includes(field);
  const nulls = nullsIn(mayBeEmpty ? call("nullif", ordinal(index), literal("")) : ordinal(index), type, nullable);
  if (nulls.length > 0)
    rules.push({
      test: not(isTrue(anyOf(nulls))),
      broken: `A row has a null in \`${name}\`, where the Delta table has NOT NULL`,
    });
  const generator = generatorOf(field);
  if (generator) {
    const broken = `A row's \`${name}\` differs from what the Delta table generates, ${noteOf(field, "delta.generationExpression")}`;
    rules.push({ test: binary("<=>", ordinal(index), generator), broken });
  }
  for (const note of fieldsAtAnyDepth([field]).flatMap(each => noteOf(each, "delta.invariants") ?? [])) {
    const text: string = JSON.parse(note).expression.expression;
    rules.push({ test: parseExpression(text), broken: `A row breaks the Delta table's invariant (${text})` });
  }
  return rules;
}

const constraintRule = (name: string, text: string): Rule => ({
  test: parseExpression(text),
  broken: `A row breaks the Delta table's CHECK constraint ${name} (${text})`,
});

/** For rows that have the table's columns, in its order. */
export function rulesOf(table: DeltaDefinition): Rule[] {
  const constraints = Object.entries(table.metadata.configuration).filter(([key]) => key.startsWith(CONSTRAINT_PREFIX));
  return [
    ...table.fields.flatMap((field, index) => rulesOfColumn(table, field, index)),
    ...constraints.map(([key, text]) => constraintRule(key.slice(CONSTRAINT_PREFIX.length), text)),
  ];
}

/** `value`, in a row that keeps the rules. A filter would not do, since the optimiser moves it to rows that are not written. */
export const checked = (value: Expression, rules: Rule[]): Expression =>
  choice(
    rules.map(({ test, broken }) => [
      not(isTrue(test)),
      refusal(literal(`${broken}. Nothing was changed. Mend or leave out such rows.`)),
    ]),
    value,
  );
