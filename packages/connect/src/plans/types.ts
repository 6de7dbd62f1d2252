import {
  arrayOf,
  CALENDAR,
  char,
  countsMonths,
  countsTime,
  type DataType,
  type Field,
  INTERVAL_UNITS,
  interval,
  isSized,
  mapOf,
  parseType,
  STRING,
  structOf,
  TIMESTAMP_NTZ,
  typeOfJson,
  varchar,
} from "#schema";
import { dispatch, refuse } from "../errors.ts";
import type { Handlers, TypeMessage } from "../wire.ts";

/** The kinds that have the same name in the protocol, and say no more. */
const PLAIN_KINDS = "null boolean byte short integer long float double binary date timestamp variant".split(" ");

/** The protocol counts a day-time interval's units from this one. */
const DAY = INTERVAL_UNITS.indexOf("day");

type Units = { startField?: number; endField?: number };

function intervalOf({ startField, endField }: Units, first: number, last: number): DataType {
  const end = endField ?? startField ?? last - first;
  return interval(INTERVAL_UNITS[first + (startField ?? 0)], INTERVAL_UNITS[first + end]);
}

const TYPES: Handlers<undefined, DataType> = {
  ...Object.fromEntries(PLAIN_KINDS.map(kind => [kind, () => ({ kind }) as DataType])),
  string: ({ collation }: { collation: string }) =>
    /^(UTF8_BINARY)?$/i.test(collation) ? STRING : refuse(`the collation ${collation}`),
  char: ({ length }: { length: number }) => char(length),
  varChar: ({ length }: { length: number }) => varchar(length),
  decimal: ({ precision = 10, scale = 0 }) => parseType(`decimal(${precision},${scale})`),
  timestampNtz: () => TIMESTAMP_NTZ,
  calendarInterval: () => CALENDAR,
  yearMonthInterval: (units: Units) => intervalOf(units, 0, DAY - 1),
  dayTimeInterval: (units: Units) => intervalOf(units, DAY, INTERVAL_UNITS.length - 1),
  array: (array: { elementType: TypeMessage; containsNull: boolean }) =>
    arrayOf(typeOf(array.elementType), array.containsNull),
  map: (map: { keyType: TypeMessage; valueType: TypeMessage; valueContainsNull: boolean }) =>
    mapOf(typeOf(map.keyType), typeOf(map.valueType), map.valueContainsNull),
  struct: ({ fields }: { fields: { name: string; dataType: TypeMessage; nullable: boolean; metadata?: string }[] }) =>
    structOf(
      fields.map(({ name, dataType, nullable, metadata }) => ({
        name,
        type: typeOf(dataType),
        nullable,
        ...(metadata && { metadata: JSON.parse(metadata) }),
      })),
    ),
  unparsed: ({ dataTypeString }: { dataTypeString: string }) => typeOfText(dataTypeString),
};

export const typeOf = (message: TypeMessage): DataType => dispatch("type", message, "kind", TYPES, undefined);

/** DDL, or Spark's JSON. */
export const typeOfText = (text: string): DataType =>
  /^\s*[{"]/.test(text) ? typeOfJson(JSON.parse(text)) : parseType(text);

/** A lone type is a column named `value`. */
export const fieldsOf = (type: DataType): Field[] =>
  type.kind === "struct" ? type.fields : [{ name: "value", type, nullable: true }];

export function typeMessage(type: DataType): object {
  if (isSized(type)) return { [type.isPadded ? "char" : "varChar"]: { length: type.length } };
  switch (type.kind) {
    case "decimal":
      return { decimal: type };
    case "timestamp_ntz":
      return { timestampNtz: {} };
    case "interval": {
      if (countsMonths(type) && countsTime(type)) return { calendarInterval: {} };
      const [name, first] = countsMonths(type) ? ["yearMonthInterval", 0] : ["dayTimeInterval", DAY];
      const [startField, endField] = [type.start, type.end].map(unit => INTERVAL_UNITS.indexOf(unit) - first);
      return { [name]: { startField, endField } };
    }
    case "array":
      return { array: { elementType: typeMessage(type.element), containsNull: type.containsNull } };
    case "map": {
      const [keyType, valueType] = [type.key, type.value].map(typeMessage);
      return { map: { keyType, valueType, valueContainsNull: type.valueContainsNull } };
    }
    case "struct": {
      const fields = type.fields.map(field => ({
        name: field.name,
        dataType: typeMessage(field.type),
        nullable: field.nullable,
        metadata: field.metadata && JSON.stringify(field.metadata),
      }));
      return { struct: { fields } };
    }
    default:
      return { [type.kind]: {} };
  }
}
