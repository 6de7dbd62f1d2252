// The global functions, and those of Math, Number, Object, Array and JSON.

import { crc32 } from "node:zlib";
import { ValueMap } from "#records";
import { isPrimitive, literal } from "../ir/operands.ts";
import { newList, newTuple } from "../values/aggregates.ts";
import { isTruthy, parsed, toInt, toNumber, toText } from "../values/conversions.ts";
import { iterated, mapped } from "../values/lists.ts";
import { real, snapshot } from "../values/making.ts";
import { typeName } from "../values/operators.ts";
import {
  ABSENT,
  isAbsent,
  isSpread,
  literalOf,
  primitive,
  read,
  type Scalar,
  scalar,
  type Text,
  typeOf,
  type Value,
} from "../values/value.ts";
import { newArray } from "./arrays.ts";
import { parseDate } from "./dates.ts";
import {
  allOf,
  type BuiltIn,
  type Call,
  callOrGiveUp,
  forEachArgument,
  nativeFunction,
  throwing,
  throwingFunction,
  variadic,
} from "./definition.ts";
import { parseJson } from "./json.ts";
import { OBJECT_FUNCTIONS } from "./objects.ts";
import { stringify } from "./stringify.ts";

const math =
  (type: "number" | "int"): BuiltIn =>
  ({ attempt, fn, args }) =>
    scalar(
      attempt.code.call(
        type,
        "none",
        fn,
        ...args.slice(0, fn === Math.hypot ? Infinity : fn.length).map(arg => toNumber(attempt, arg)),
      ),
    );

const extreme = variadic(call => {
  const { attempt, fn, args } = call;
  const { code } = attempt;
  if (!args.some(isSpread)) return scalar(code.call("number", "none", fn, ...args.map(arg => toNumber(attempt, arg))));
  const result = code.declare("number", fn() as number);
  forEachArgument(call, arg =>
    code.assign(result, code.call("number", "none", fn, code.now(result), toNumber(attempt, arg))),
  );
  return scalar(code.now(result));
});

const isUnknownString = (value: Value | undefined): value is Text | Scalar =>
  value !== undefined && typeOf(value) === "string" && !literalOf(value);

const parseWhole = (text: string): number => Number.parseInt(text, 10);

function parseInteger(call: Call): Value {
  const { attempt, args } = call;
  const isDecimal = isAbsent(args[1]) || literalOf(args[1])?.value === 10;
  if (!isUnknownString(args[0]) || !isDecimal) return nativeFunction("number")(call);
  // biome-ignore lint/correctness/useParseIntRadix: the user's call has none
  const parse = isAbsent(args[1]) ? (text: string): number => Number.parseInt(text) : parseWhole;
  return scalar(attempt.code.call("number", "none", Math.trunc, parsed(attempt, args[0], parse)));
}

/** A test that is false for anything but a number. */
const numberTest: BuiltIn = ({ attempt, fn, args: [value = ABSENT] }) =>
  typeName(value) && typeName(value) !== "number"
    ? primitive(false)
    : scalar(attempt.code.call("boolean", "none", fn, real(attempt, value)));

function arrayFrom({ attempt, site, args: [source = ABSENT, change], invoke }: Call): Value {
  const itemFor = (item: Value, index: Value): Value => (isAbsent(change) ? item : invoke(change, item, index));
  if (source.kind !== "fields" || source.prototype || source.names.join() !== "length") {
    return mapped(attempt, site, iterated(attempt, site, source), (item, index) => itemFor(item, scalar(index)));
  }
  const length = toInt(attempt, read(source.cells[0]));
  return newList(attempt, site, add => attempt.code.count(0, length, index => add(itemFor(ABSENT, scalar(index)))));
}

/** In the maps that actions such as `countByValue` give, whose keys are equal by value. */
const valueLookUp =
  (type: "any" | "boolean"): BuiltIn =>
  call => {
    const {
      attempt,
      fn,
      self,
      args: [key = ABSENT],
    } = call;
    if (self.kind !== "known" || !(self.example instanceof ValueMap))
      return attempt.refuse(`calls \`${fn.name}\` on what is no map`);
    attempt.willRead(self);
    const operand = snapshot(attempt, key);
    return scalar(
      isPrimitive(operand.type)
        ? attempt.code.method(type, "reads", self.operand, fn.name, operand)
        : callOrGiveUp(call, type, self.operand, [operand]),
    );
  };

const MATH = "abs ceil floor round trunc sign sqrt cbrt exp expm1 log log2 log10 log1p pow hypot fround";
const TRIGONOMETRY = "sin cos tan asin acos atan atan2 sinh cosh tanh";

/** By the object that holds them. */
export const FUNCTIONS: [owner: object, Record<string, BuiltIn>][] = [
  [
    Math,
    {
      ...allOf(`${MATH} ${TRIGONOMETRY}`, math("number")),
      ...allOf("imul clz32", math("int")),
      min: extreme,
      max: extreme,
    },
  ],
  [
    globalThis,
    {
      Number: ({ attempt, args }) => scalar(args.length > 0 ? toNumber(attempt, args[0]) : literal(0)),
      String: ({ attempt, args: [value = primitive("")] }) =>
        typeOf(value) === "string" ? value : scalar(toText(attempt, value)),
      Boolean: ({ attempt, args }) => scalar(isTruthy(attempt, args[0] ?? ABSENT)),
      Array: newArray,
      parseInt: parseInteger,
      parseFloat: call =>
        isUnknownString(call.args[0])
          ? scalar(parsed(call.attempt, call.args[0], Number.parseFloat))
          : nativeFunction("number")({ ...call, args: call.args.slice(0, 1) }),
      ...allOf("isNaN isFinite", ({ attempt, fn, args }) =>
        scalar(attempt.code.call("boolean", "none", fn, toNumber(attempt, args[0] ?? ABSENT))),
      ),
      ...allOf("encodeURI encodeURIComponent decodeURI decodeURIComponent", throwingFunction("string")),
    },
  ],
  [Number, allOf("isNaN isFinite isInteger isSafeInteger", numberTest)],
  [String, { fromCharCode: nativeFunction("string"), fromCodePoint: throwingFunction("string") }],
  [Date, { parse: parseDate, UTC: nativeFunction("number") }],
  [
    Array,
    {
      from: arrayFrom,
      of: ({ attempt, site, args }) => newTuple(attempt, site, args),
      isArray: ({ attempt, fn, args: [value = ABSENT] }) =>
        typeOf(value) === "any" && value.kind !== "fields"
          ? scalar(attempt.code.call("boolean", "none", fn, real(attempt, value)))
          : primitive(typeOf(value) === "array"),
    },
  ],
  [Object, OBJECT_FUNCTIONS],
  [JSON, { parse: parseJson, stringify }],
  [ValueMap.prototype, { get: valueLookUp("any"), has: valueLookUp("boolean") }],
  [{ crc32 }, { crc32: throwingFunction("number") }],
];

export const NUMBER_METHODS: Record<string, BuiltIn> = allOf(
  "toFixed toPrecision toString toExponential",
  throwing("string"),
);
