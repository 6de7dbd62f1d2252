// Signatures, and fitting arguments to them.
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  fail,
  INT,
  isDatetime,
  isIntegral,
  isNested,
  isNumeric,
  LONG,
  mapOf,
  NULL,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  VARIANT,
} from "#schema";
import { cast, unify } from "../values/casts.ts";
import { described, type Value } from "../values/value.ts";

export interface Parameter {
  name: string;
  type: keyof typeof PARAMETER_TYPES;
  optional: boolean;
  repeats: boolean;
  /** SQL for the default value. */
  fallback?: string;
}

/** The type that an argument is cast to, or nothing if it is not allowed. Nulls and strings are cast to `usual`. */
interface ParameterType {
  wanted: string;
  usual?: DataType;
  fit(type: DataType): DataType | false;
}

const number = (usual: DataType): ParameterType => ({
  wanted: "a number",
  usual,
  fit: type => isNumeric(type) && usual,
});
const only = (wanted: string, usual: DataType): ParameterType => ({
  wanted,
  usual,
  fit: type => type.kind === usual.kind && type,
});
const anything: ParameterType = { wanted: "a value", fit: type => type };
const string: ParameterType = { wanted: "a string", usual: STRING, fit: type => !isNested(type) && STRING };

const PARAMETER_TYPES = {
  any: anything,
  /** In `functions`, a JavaScript string given for `value` or `text` is a literal, and not the name of a column. */
  value: anything,
  text: string,
  string,
  /** All the arguments of this type are cast to the one that they widen to. */
  alike: anything,
  lambda: { wanted: "a lambda", fit: () => false },
  boolean: only("a boolean", BOOLEAN),
  binary: only("a string or binary", BINARY),
  int: number(INT),
  long: number(LONG),
  double: number(DOUBLE),
  number: { wanted: "a number", usual: DOUBLE, fit: type => isNumeric(type) && type },
  integral: { wanted: "a whole number", usual: INT, fit: type => isIntegral(type) && type },
  date: { wanted: "a date", usual: DATE, fit: type => isDatetime(type) && DATE },
  timestamp: {
    wanted: "a timestamp",
    usual: TIMESTAMP,
    fit: type => isDatetime(type) && (type.kind === "timestamp_ntz" ? TIMESTAMP_NTZ : TIMESTAMP),
  },
  variant: { wanted: "a variant", fit: type => (type.kind === "variant" || type.kind === "null") && VARIANT },
  array: only("an array", arrayOf(NULL)),
  map: only("a map", mapOf(NULL, NULL)),
} satisfies Record<string, ParameterType>;

export function parametersOf(signature: string): Parameter[] {
  return [...signature.matchAll(/(\.\.\.)?(\w+)(\?)? (\w+)(?: = ('[^']*'|[^,]+))?/g)].map(
    ([, dots, name, mark, type, fallback]) => ({
      name,
      type: type as Parameter["type"],
      optional: Boolean(mark ?? fallback),
      repeats: Boolean(dots),
      fallback,
    }),
  );
}

export const parameterAt = (parameters: Parameter[], index: number): Parameter | undefined =>
  parameters[index] ?? (parameters.at(-1)?.repeats ? parameters.at(-1) : undefined);

/** As the documentation and errors write a call: `lpad(str, length, [pad])`. */
export function usage(name: string, signature: string): string {
  const written = parametersOf(signature).map(({ name, optional, repeats }) =>
    repeats ? `${name}…` : optional ? `[${name}]` : name,
  );
  return `${name}(${written.join(", ")})`;
}

function fitted(value: Value, parameter: Parameter, name: string): Value {
  if (parameter.type === "lambda" && value.apply) return value;
  const { wanted, usual, fit }: ParameterType = PARAMETER_TYPES[parameter.type];
  const isLoose =
    value.type.kind === "null" || (value.type.kind === "string" && usual !== undefined && !isNested(usual));
  const type = !value.apply && ((isLoose && usual) || fit(value.type));
  return type
    ? cast(value, type)
    : fail(
        "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
        `The ${parameter.name} of ${name} must be ${wanted}, not ${value.apply ? "a lambda" : described(value)}.`,
      );
}

export function fitArguments(name: string, signature: string, args: Value[]): Value[] {
  const parameters = parametersOf(signature);
  if (
    args.length < parameters.filter(each => !each.optional).length ||
    (args.length > 0 && !parameterAt(parameters, args.length - 1))
  ) {
    fail(
      "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
      `${name} cannot take ${args.length} argument${args.length === 1 ? "" : "s"}. It is called as ${usage(name, signature)}.`,
    );
  }
  const values = args.map((value, index) => fitted(value, parameterAt(parameters, index)!, name));
  const isAlike = (_: Value, index: number): boolean => parameterAt(parameters, index)!.type === "alike";
  const alike = unify(values.filter(isAlike), `arguments of ${name}`);
  return values.map((value, index) => (isAlike(value, index) ? alike.shift()! : value));
}
