// The type that stores the values of two others, where files or records disagree. What SQL casts operands to is another
// matter, since it may round: see `commonType`.
import { asDecimal } from "./coercion.ts";
import {
  arrayOf,
  column,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  isFloating,
  isIntegral,
  isNumeric,
  MAX_PRECISION,
  mapOf,
  STRING,
  sameName,
  sameType,
  structOf,
} from "./data-type.ts";

/** What to do where two types do not simply nest. */
export interface Widening {
  /** Gives the type for two that no type holds in full, or throws. `path` names the column or field. */
  onClash(a: DataType, b: DataType, path: string): DataType;
  /** Whether two fields are one. */
  matches(a: string, b: string): boolean;
}

/** The most digits of a whole number that each floating type is sure to hold. */
const EXACT_DIGITS: Record<string, number> = { float: 7, double: 15 };

function widerNumber(a: DataType, b: DataType): DataType | undefined {
  if (isFloating(a) && isFloating(b)) return a.kind === "double" ? a : b;
  if (isFloating(a) || isFloating(b)) {
    const [floating, exact] = isFloating(a) ? [a, b] : [b, a];
    const { precision, scale } = asDecimal(exact);
    return scale === 0 ? [floating, DOUBLE].find(({ kind }) => precision <= EXACT_DIGITS[kind]) : undefined;
  }
  const [x, y] = [asDecimal(a), asDecimal(b)];
  if (isIntegral(a) && isIntegral(b)) return x.precision >= y.precision ? a : b;
  const scale = Math.max(x.scale, y.scale);
  const wider = decimal(Math.max(x.precision - x.scale, y.precision - y.scale) + scale, scale);
  return wider.precision > MAX_PRECISION ? undefined : sameType(a, wider) ? a : wider;
}

function widerLeaf(a: DataType, b: DataType): DataType | undefined {
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (a.kind === b.kind) return a.kind !== "interval" || sameType(a, b) ? a : undefined;
  // A date is no instant until a zone is chosen, so only a timestamp with none holds it.
  if (a.kind === "timestamp_ntz" && b.kind === "date") return a;
  return a.kind === "date" && b.kind === "timestamp_ntz" ? b : undefined;
}

/** The type that holds the values of both. Gives `a` itself where it needs no change. */
export function widenType(a: DataType, b: DataType, how: Widening, path = ""): DataType {
  if (a === b || b.kind === "null") return a;
  if (a.kind === "null") return b;
  if (a.kind === "array" && b.kind === "array") {
    const element = widenType(a.element, b.element, how, path);
    return element === a.element ? a : arrayOf(element);
  }
  if (a.kind === "map" && b.kind === "map") {
    const [key, value] = [widenType(a.key, b.key, how, path), widenType(a.value, b.value, how, path)];
    return key === a.key && value === a.value ? a : mapOf(key, value);
  }
  if (a.kind === "struct" && b.kind === "struct") {
    const fields = widenFields(a.fields, b.fields, how, path && `${path}.`);
    return fields === a.fields ? a : structOf(fields);
  }
  return widerLeaf(a, b) ?? how.onClash(a, b, path);
}

/** Fields keep the order and the spelling in which they were first seen. Gives `a` itself where it needs no change. */
export function widenFields(a: Field[], b: Field[], how: Widening, prefix = ""): Field[] {
  let result = a;
  for (const [position, { name, type }] of b.entries()) {
    const index = a[position]?.name === name ? position : a.findIndex(field => how.matches(field.name, name));
    const known: Field | undefined = result[index];
    const wider = known ? widenType(known.type, type, how, prefix + name) : type;
    if (wider === known?.type) continue;
    if (result === a) result = [...a];
    result[known ? index : result.length] = column(known?.name ?? name, wider);
  }
  return result;
}

/**
 * The type that holds every value of both, or undefined if there is none, as for bigint and double. Structs get the
 * fields of both, matched whatever their case.
 */
export function losslessType(a: DataType, b: DataType): DataType | undefined {
  let clashes = false;
  const onClash = (first: DataType): DataType => {
    clashes = true;
    return first;
  };
  const wider = widenType(a, b, { onClash, matches: sameName });
  return clashes ? undefined : wider;
}

/** Makes strings of what held nothing but nulls, at any depth, as Spark does. */
export function settledType(type: DataType): DataType {
  switch (type.kind) {
    case "null":
      return STRING;
    case "array":
      return arrayOf(settledType(type.element));
    case "map":
      return mapOf(settledType(type.key), settledType(type.value));
    case "struct":
      return structOf(settledColumns(type.fields));
    default:
      return type;
  }
}

export const settledColumns = (columns: Field[]): Field[] =>
  columns.map(({ name, type }) => column(name, settledType(type)));
