// `unionByName`. Both sides are brought to one shape, the left's, with names matched at every depth. Then the union is
// an ordinary one, by position, which also widens the types.
import { column, type DataType, type Field, fail, sameName, structOf } from "#schema";
import { alias, type Expression, fieldOf, literal, ordinal } from "../model/expression.ts";
import { partOf, structFrom, withParts } from "../model/nested.ts";
import { type Described, type Relation, select } from "../model/relation.ts";

interface Side {
  name: "left" | "right";
  allowsMissing: boolean;
}

/** The left's fields, and then those that only the right has. */
function shapeOfFields(left: Field[], right: Field[]): Field[] {
  const partner = (fields: Field[], name: string): Field | undefined =>
    fields.find(field => sameName(field.name, name));
  return [
    ...left.map(({ name, type }) => column(name, shapeOf(type, partner(right, name)?.type ?? type))),
    ...right.filter(({ name }) => !partner(left, name)),
  ];
}

function shapeOf(left: DataType, right: DataType): DataType {
  if (left.kind === "struct" && right.kind === "struct") return structOf(shapeOfFields(left.fields, right.fields));
  if (left.kind === "array" && right.kind === "array")
    return { ...left, element: shapeOf(left.element, right.element) };
  if (left.kind !== "map" || right.kind !== "map") return left;
  return { ...left, key: shapeOf(left.key, right.key), value: shapeOf(left.value, right.value) };
}

function hasShape(type: DataType, shape: DataType): boolean {
  if (type.kind === "array" && shape.kind === "array") return hasShape(type.element, shape.element);
  if (type.kind === "map" && shape.kind === "map")
    return hasShape(type.key, shape.key) && hasShape(type.value, shape.value);
  if (type.kind !== "struct" || shape.kind !== "struct") return true;
  const isInPlace = ({ name, type: own }: Field, i: number): boolean =>
    sameName(name, shape.fields[i].name) && hasShape(own, shape.fields[i].type);
  return type.fields.length === shape.fields.length && type.fields.every(isInPlace);
}

/** One of the `own` fields, in the shape of `wanted`. `path` names it in errors. */
function member(
  own: Field[],
  valueAt: (place: number) => Expression,
  wanted: Field,
  path: string,
  side: Side,
): Expression {
  const [place, another] = own.flatMap(({ name }, i) => (sameName(name, wanted.name) ? i : []));
  if (another !== undefined)
    fail(
      "COLUMN_ALREADY_EXISTS",
      `The ${side.name} side of unionByName has two columns named \`${path}\`. Rename one.`,
    );
  if (place !== undefined) return reshaped(valueAt(place), own[place].type, wanted.type, path, side);
  if (side.allowsMissing) return literal(null);
  return fail(
    "UNRESOLVED_COLUMN.WITH_SUGGESTION",
    `The ${side.name} side of unionByName has no column \`${path}\`. Pass true to fill it with nulls.`,
  );
}

function reshaped(value: Expression, type: DataType, shape: DataType, path: string, side: Side): Expression {
  if (hasShape(type, shape)) return value;
  if (type.kind !== "struct" || shape.kind !== "struct")
    return withParts(value, type, (part, key) => reshaped(part, partOf(type, key), partOf(shape, key), path, side));
  const valueAt = (place: number): Expression => fieldOf(value, type.fields[place].name);
  return structFrom(value, shape.fields, field => member(type.fields, valueAt, field, `${path}.${field.name}`, side));
}

export function unionByName(left: Described, right: Described, allowsMissing: boolean): Relation {
  const shape = shapeOfFields(left.fields, right.fields);
  const arranged = ({ relation, fields }: Described, name: Side["name"]): Relation => {
    const items = shape.map(field => {
      const item = member(fields, ordinal, field, field.name, { name, allowsMissing });
      // A column that is passed on as it is can still be found by `df.col`.
      return item.kind === "ordinal" ? item : alias(item, field.name);
    });
    return select(relation, items);
  };
  return { kind: "set", operator: "UNION", all: true, left: arranged(left, "left"), right: arranged(right, "right") };
}
