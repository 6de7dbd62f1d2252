// Dates. One that compiled code makes and never changes is known by its time, and is made only if something needs it.
import type { Operand } from "../ir/nodes.ts";
import { constant, isNumeric } from "../ir/operands.ts";
import { clippedTime, isoTimeIn, isoTimeOf, UTC_PARTS } from "../support/dates.ts";
import type { Attempt } from "../values/attempt.ts";
import { rangeOf, timeOf } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { newText } from "../values/texts.ts";
import { scalar, typeOf, type Value } from "../values/value.ts";
import { allOf, type BuiltIn, type Call, native, nativeFunction, primitives, throwing } from "./definition.ts";

/** For a value of the type `string`. */
function parsedTime(attempt: Attempt, value: Value): Operand {
  const { code } = attempt;
  const time =
    value.kind === "text"
      ? code.call("number", "none", isoTimeIn, ...rangeOf(attempt, value))
      : code.call("number", "none", isoTimeOf, real(attempt, value));
  const result = code.declare("number", time);
  code.if(code.binary(time, "!==", time), () =>
    code.assign(result, code.call("number", "none", Date.parse, real(attempt, value))),
  );
  attempt.gains = true;
  return code.now(result);
}

export const parseDate: BuiltIn = call =>
  call.args.length === 1 && typeOf(call.args[0]) === "string"
    ? scalar(parsedTime(call.attempt, call.args[0]))
    : nativeFunction("number")(call);

function timeFor(call: Call): Operand {
  const { attempt, args } = call;
  const { code } = attempt;
  const type = args.length === 1 ? typeOf(args[0]) : "any";
  if (type === "date") return timeOf(attempt, args[0]);
  if (type === "string") return parsedTime(attempt, args[0]);
  if (isNumeric(type)) return code.call("number", "none", clippedTime, real(attempt, args[0]));
  return timeOf(attempt, scalar(code.define("date", "reads", { op: "new" }, constant(Date), ...primitives(call))));
}

export const newDate: BuiltIn = call => {
  const { attempt, site, args } = call;
  if (args.length === 0) attempt.refuse("reads the clock", "effect");
  const time = timeFor(call);
  const date = scalar(attempt.code.define("date", "reads", { op: "new" }, constant(Date), time));
  return attempt.decisions.has(site, "changes") ? { ...date, isOwn: true } : { ...date, date: { site, time } };
};

const setPart: BuiltIn = call => {
  const { attempt, self, fn } = call;
  if (self.kind === "scalar" && self.date) attempt.revise([self.date.site], "changes");
  attempt.willChangeReal(self, "a date");
  return scalar(attempt.code.method("number", "writes", real(attempt, self), fn.name, ...primitives(call)));
};

const methodsOfPart = ([part, ofTime]: [string, (time: number) => number]): [string, BuiltIn][] => [
  [`get${part}`, native("number")],
  [`getUTC${part}`, ({ attempt, self }) => scalar(attempt.code.call("number", "none", ofTime, timeOf(attempt, self)))],
  ...Object.entries(part === "Day" ? {} : allOf(`set${part} setUTC${part}`, setPart)),
];

export const DATE_METHODS: Record<string, BuiltIn> = {
  ...Object.fromEntries(Object.entries(UTC_PARTS).flatMap(methodsOfPart)),
  ...allOf("getTime valueOf", ({ attempt, self }) => scalar(timeOf(attempt, self))),
  ...allOf("toDateString toUTCString", native("string")),
  getTimezoneOffset: native("number"),
  setTime: setPart,
  toISOString: call =>
    newText(call.attempt, call.site, ["addIsoTime", timeOf(call.attempt, call.self)]) ?? throwing("string")(call),
};
