import {
  BYTE,
  DATE,
  type DataType,
  type DecimalType,
  DOUBLE,
  FLOAT,
  INT,
  Instant,
  interval,
  LONG,
  MS_PER_DAY,
  parseType,
  SHORT,
  TIMESTAMP_NTZ,
  utcText,
} from "#schema";
import { call, type Expression, literal, parseExpression } from "#sql";
import { dispatch, invalid } from "../errors.ts";
import type { Handlers, LiteralMessage, TypeMessage } from "../wire.ts";
import { typeOf } from "./types.ts";

type Items = { elements: LiteralMessage[] };

const numberOf =
  (type: DataType) =>
  (value: number | string): Expression => ({
    kind: "number",
    digits: Object.is(value, -0) ? "-0.0" : String(value),
    type,
  });

const written = (text: string, type: DataType): Expression => ({
  kind: "cast",
  value: literal(text),
  type,
  isLiteral: true,
});

const cast = (value: Expression, type?: DataType): Expression =>
  type && type.kind !== "null" ? { kind: "cast", value, type } : value;

/** As in Spark, the type is wide enough for both the digits and what the client declared. */
function decimalOf({
  value,
  precision = 0,
  scale = 0,
}: {
  value: string;
  precision?: number;
  scale?: number;
}): Expression {
  const parsed = /^-?[\d.]+(e[-+]?\d+)?$/i.test(value) ? parseExpression(`${value}BD`) : undefined;
  if (parsed?.kind !== "number") return invalid(`${value} is not a decimal.`);
  const own = parsed.type as DecimalType;
  const places = Math.max(own.scale, scale);
  const type = parseType(`decimal(${Math.max(own.precision - own.scale + places, precision)},${places})`);
  return { kind: "number", digits: parsed.digits, type };
}

/** The context is the type that the literal states beside its value, if it does. */
const LITERALS: Handlers<DataType | undefined, Expression> = {
  null: (type: TypeMessage) => cast(literal(null), type.kind ? typeOf(type) : undefined),
  binary: (bytes: Uint8Array) => literal(new Uint8Array(bytes)),
  boolean: literal,
  string: literal,
  byte: numberOf(BYTE),
  short: numberOf(SHORT),
  integer: numberOf(INT),
  long: numberOf(LONG),
  float: numberOf(FLOAT),
  double: numberOf(DOUBLE),
  decimal: decimalOf,
  date: (days: number) => written(utcText(new Instant(days * MS_PER_DAY)).split(" ")[0], DATE),
  timestamp: (micros: string) => literal(Instant.ofMicros(BigInt(micros))),
  timestampNtz: (micros: string) => written(utcText(Instant.ofMicros(BigInt(micros))), TIMESTAMP_NTZ),
  yearMonthInterval: (months: number) => ({ kind: "interval", months, micros: 0n, type: interval("year", "month") }),
  dayTimeInterval: (micros: string) => ({
    kind: "interval",
    months: 0,
    micros: BigInt(micros),
    type: interval("day", "second"),
  }),
  array: ({ elements, elementType }: Items & { elementType: TypeMessage | null }, type) => {
    const element = type?.kind === "array" ? type.element : elementType ? typeOf(elementType) : undefined;
    const items = call("array", ...elements.map(literalOf));
    return elements.length > 0 ? items : cast(items, element && { kind: "array", element, containsNull: true });
  },
  map: ({ keys, values }: { keys: LiteralMessage[]; values: LiteralMessage[] }, type) =>
    cast(call("map", ...keys.flatMap((key, index) => [key, values[index]].map(literalOf))), type),
  struct: ({ elements, structType }: Items & { structType: TypeMessage }, type) =>
    cast(call("struct", ...elements.map(literalOf)), type ?? typeOf(structType)),
};

export function literalOf(message: LiteralMessage): Expression {
  const stated = message?.dataType as TypeMessage | null;
  return dispatch("literal", message, "literalType", LITERALS, stated ? typeOf(stated) : undefined);
}

/** For the methods that take a plain number, string or boolean. */
export function plainValue(message: LiteralMessage): string | number | bigint | boolean | null {
  const kind = message?.literalType ?? "null";
  if (kind === "null") return null;
  if (kind === "long") return BigInt(message.long as string);
  const value = message[kind];
  return /^(boolean|string|byte|short|integer|float|double)$/.test(kind)
    ? (value as string | number | boolean)
    : invalid(`A ${kind} cannot stand here. Give a number, a string or a boolean.`);
}
