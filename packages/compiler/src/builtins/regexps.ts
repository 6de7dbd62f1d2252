// Regular expressions, and the methods of strings that take them. V8 matches all but those of one class of characters.
import type { Operand } from "../ir/nodes.ts";
import { constant, ownConstant } from "../ir/operands.ts";
import { CharacterClass, newEdges } from "../support/character-class.ts";
import { newView } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { boundValue } from "../values/captured.ts";
import { asText, rangeOf, toPrimitive, toText } from "../values/conversions.ts";
import { forEachItem } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { inBytes, newText } from "../values/texts.ts";
import { ABSENT, literalOf, NULL, PRESENT, scalar, type Text, typeOf, type Value } from "../values/value.ts";
import { type BuiltIn, type Call, callItself, callOrGiveUp } from "./definition.ts";

/** Nothing that is compiled changes a regular expression, so one serves every record. */
export const patternValue = (pattern: RegExp): Value => ({
  kind: "known",
  example: pattern,
  operand: constant(pattern, "regexp"),
  isConstant: true,
  isShared: true,
});

export function newPattern({ attempt, args }: Call): Value {
  const [source, flags] = args.map(
    arg =>
      (literalOf(arg) ?? attempt.refuse("makes a regular expression from text that is not known beforehand", "pattern"))
        .value as string,
  );
  try {
    return patternValue(new RegExp(source, flags));
  } catch {
    return attempt.giveUp();
  }
}

/** A regular expression whose use leaves it as it was, or else a primitive. */
function patternOf(attempt: Attempt, value: Value, mayBeGlobal = true): Operand {
  if (typeOf(value) !== "regexp") return toPrimitive(attempt, value);
  const { code } = attempt;
  const pattern = value.kind === "known" ? value.operand : real(attempt, value);
  const has = (flag: string): Operand => code.part("boolean", pattern, flag);
  attempt.guard(code.unary("!", mayBeGlobal ? has("sticky") : code.any(has("sticky"), has("global"))));
  if (value.kind === "known" && value.binding !== undefined)
    attempt.guard(code.binary(code.load("any", pattern, "lastIndex"), "===", 0));
  return pattern;
}

const operandsOf = ({ attempt, args }: Call): Operand[] =>
  args.map((arg, index) => (index === 0 ? patternOf(attempt, arg) : toPrimitive(attempt, arg)));

/** The first argument, if it is a regular expression that is the same in every task. */
function fixedPattern({ attempt, args: [value] }: Call): RegExp | undefined {
  if (value?.kind !== "known" || typeOf(value) !== "regexp") return undefined;
  patternOf(attempt, value);
  const isFixed = literalOf(boundValue(attempt, value, "wording", String(value.example), String));
  return isFixed && (value.example as RegExp);
}

/** Every attempt asks about the same expression. */
const classes = new WeakMap<RegExp, CharacterClass | undefined>();

interface Matches {
  count: Operand;
  edges: Operand;
  /** Absent if the string is not Latin-1. */
  text: Text | undefined;
  /** The part of the string from one edge to the next. */
  partFrom(edge: Operand): Value;
}

/** Finds the matches of the first argument, if that is one class of characters. */
function classMatches(call: Call, mustBeGlobal: boolean): Matches | undefined {
  const { attempt, site, self } = call;
  const { code } = attempt;
  const guess = `${site} class`;
  const pattern = attempt.guesses(guess) && fixedPattern(call);
  if (!pattern || (mustBeGlobal && !pattern.global)) return undefined;
  if (!classes.has(pattern)) classes.set(pattern, CharacterClass.of(pattern));
  const members = classes.get(pattern);
  if (!members) return undefined;
  const [text, edges] = [inBytes(attempt, `${site} bytes`, self), ownConstant(newEdges)];
  const count = text
    ? code.method("int", "reads", constant(members), "findInText", edges, ...rangeOf(attempt, text))
    : code.method("int", "reads", constant(members), "findInString", edges, real(attempt, self));
  attempt.guard(code.binary(count, ">=", 0), guess);
  attempt.gains = true;
  const partFrom = (edge: Operand): Value => {
    const [start, end] = [edge, code.plus(edge, 1)].map(at => code.load("int", edges, at));
    if (text) return { kind: "text", source: text.source, start, end };
    return scalar(code.method("string", "none", real(attempt, self), "slice", start, end));
  };
  return { count, edges, text, partFrom };
}

/** `split` by anything but a literal that is not empty. */
export function splitByPattern(call: Call): Value {
  const { attempt, site, args } = call;
  const { code } = attempt;
  const matches = args.length === 1 && classMatches(call, false);
  if (!matches) return { ...scalar(callItself(call, "array", operandsOf(call), true)), isOwn: true };
  return newView(attempt, site, code.plus(matches.count, 1), index => matches.partFrom(code.plus(index, index)));
}

/** The method itself. A string for its pattern may be no valid one, and so may throw. */
function search(call: Call, type: "string" | "int" | "any"): Value {
  const { attempt, self, fn } = call;
  const operands = operandsOf(call);
  const isSafe = fn.name === "replace" || (operands[0]?.type === "regexp" && fn.name !== "replaceAll");
  return scalar(
    isSafe ? callItself(call, type, operands, true) : callOrGiveUp(call, type, real(attempt, self), operands),
  );
}

function match(call: Call): Value {
  const { attempt, site, args } = call;
  const { code } = attempt;
  const matches = args.length === 1 && classMatches(call, true);
  if (!matches) return search(call, "any");
  const { count, partFrom } = matches;
  const value = newView(attempt, site, count, index => partFrom(code.plus(code.plus(index, index), 1)));
  return { kind: "maybe", state: code.select(code.binary(count, ">", 0), PRESENT, NULL), value };
}

/** For a global expression that is at its start, where it is left. Gives nothing if a match is empty. */
function allMatches(pattern: RegExp, text: string): RegExpExecArray[] | undefined {
  const all: RegExpExecArray[] = [];
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    if (found[0] === "") return void (pattern.lastIndex = 0);
    all.push(found);
  }
  return all;
}

function matchesOf(call: Call): Value {
  const { attempt, self, args, fn } = call;
  const { code } = attempt;
  if (!fixedPattern(call)?.global) attempt.refuse(`gives \`${fn.name}\` something other than a fixed global pattern`);
  const all = code.call("any", "reads", allMatches, patternOf(attempt, args[0]), real(attempt, self));
  attempt.guard(code.binary(all, "!==", undefined));
  attempt.gains = true;
  return { ...scalar(code.narrow(all, "array")), items: "array" };
}

function matchAll(call: Call): Value {
  const { attempt, site } = call;
  const all = matchesOf(call);
  return { kind: "sequence", freshIn: attempt.code.body, each: visit => forEachItem(attempt, site, all, visit) };
}

function replaceByCallback(call: Call): Value {
  const { attempt, site, self, args, invoke } = call;
  const { code } = attempt;
  const all = matchesOf(call);
  const { source, flags } = fixedPattern(call)!;
  // With an empty alternative it matches anything, and so shows its groups.
  const { length, groups } = new RegExp(`${source}|`, flags).exec("")!;
  const [whole, result, from] = [real(attempt, self), code.declare("string", ""), code.declare("int", 0)];
  const resultUpTo = (...end: Operand[]): Operand =>
    code.binary(code.now(result), "+", code.method("string", "none", whole, "slice", code.now(from), ...end), "string");
  forEachItem(attempt, site, all, item => {
    const found = real(attempt, item);
    const parts = Array.from({ length }, (_, group) => code.load(group === 0 ? "string" : "any", found, group));
    const index = code.load("int", found, "index");
    const given = [...parts, index, whole, ...(groups ? [code.load("any", found, "groups")] : [])];
    const replacement = toText(attempt, invoke(args[1], ...given.map(scalar)));
    code.assign(result, code.binary(resultUpTo(index), "+", replacement, "string"));
    code.assign(from, code.plus(index, code.load("int", parts[0], "length")));
  });
  return scalar(resultUpTo());
}

function replace(call: Call): Value {
  const { attempt, site, args } = call;
  const [, replacement] = args;
  if (replacement?.kind === "callable" || (replacement?.kind === "known" && typeof replacement.example === "function"))
    return replaceByCallback(call);
  const wording = args.length === 2 && asText(replacement) && literalOf(replacement)?.value;
  const isPlain = typeof wording === "string" && !wording.includes("$");
  const matches = isPlain && attempt.guesses(`${site} bytes`) && classMatches(call, true);
  if (!matches) return search(call, "string");
  const [view] = rangeOf(attempt, matches.text!);
  return newText(attempt, `${site} bytes`, ["addReplaced", view, matches.edges, matches.count, wording])!;
}

export const SEARCHING_METHODS: Record<string, BuiltIn> = {
  match,
  matchAll,
  replace,
  replaceAll: replace,
  search: call => search(call, "int"),
};

const matching =
  (type: "boolean" | "any"): BuiltIn =>
  ({ attempt, fn, self, args }) =>
    scalar(
      attempt.code.method(type, "reads", patternOf(attempt, self, false), fn.name, toText(attempt, args[0] ?? ABSENT)),
    );

export const REGEXP_METHODS: Record<string, BuiltIn> = { test: matching("boolean"), exec: matching("any") };
