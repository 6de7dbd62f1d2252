// A part of a variant, found by its path and cast to a type.
import { JsonArray, type JsonNode, JsonObject } from "#formats";
import {
  type DataType,
  fail,
  fieldParser,
  type Instant,
  isDatetime,
  isIntegral,
  isNumeric,
  PLAIN_SYNTAX,
  TIMESTAMP,
  timeFormatter,
  typeName,
  variantJson,
} from "#schema";
import { byText, type Call, type RowFunction, strict } from "./builtin.ts";
import { type NodeReader, nodeReader } from "./nodes.ts";
import { instantAt } from "./times.ts";
import { leafOf, nodesOf, partOf } from "./variants.ts";

const STEP = /\.([^.[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\]/gy;

function stepsOf(path: string): (string | number)[] {
  const steps = [...path.slice(1).matchAll(STEP)];
  if (`$${steps.map(([step]) => step).join("")}` !== path)
    fail(
      "INVALID_VARIANT_GET_PATH",
      `'${path}' is no path into a variant. Write one such as $.items[0].name or $['a key'].`,
    );
  return steps.map(([, plain, single, double, index]) => plain ?? single ?? double ?? Number(index));
}

function member(node: JsonNode | undefined, step: string | number): JsonNode | undefined {
  if (typeof step === "number") return node instanceof JsonArray ? node.items[step] : undefined;
  return node instanceof JsonObject ? node.values[node.keys.indexOf(step)] : undefined;
}

/** Converts a leaf, given its type and its text, as a cast would. */
function converter(to: DataType, timeZone: string): (from: DataType, text: string) => unknown {
  if (to.kind === "binary")
    return ({ kind }, text) =>
      kind === "string" || kind === "binary" ? Buffer.from(text, kind === "string" ? "utf8" : "base64") : undefined;
  const syntax = { ...PLAIN_SYNTAX, timeZone, isExact: true };
  const [parse, parseInstant] = [to, TIMESTAMP].map(type => fieldParser(type, syntax));
  const onClock = timeFormatter("yyyy-MM-dd HH:mm:ss.SSSSSS", timeZone);
  return (from, text) => {
    if (from.kind === "timestamp" && to.kind !== "timestamp") {
      const instant = parseInstant(text) as Instant;
      const seconds = Number(instant.epochMicros) / 1e6;
      if (isNumeric(to)) return parse(String(isIntegral(to) ? Math.floor(seconds) : seconds));
      return parse(onClock(instant).replace(/\.?0*$/, ""));
    }
    if (to.kind === "string") return from.kind === "binary" ? Buffer.from(text, "base64").toString() : text;
    if (from.kind === "string") {
      if (to.kind !== "boolean") return text.includes(",") ? undefined : parse(text.trim());
      return /^(t|true|y|yes|1)$/i.test(text.trim()) || (/^(f|false|n|no|0)$/i.test(text.trim()) ? false : undefined);
    }
    if (isDatetime(from)) return isDatetime(to) ? parse(text) : undefined;
    if (from.kind === "binary") return undefined;
    const digits = from.kind === "boolean" ? String(Number(text === "true")) : text;
    if (to.kind === "boolean") return Number(digits) !== 0;
    if (to.kind === "timestamp" && isNumeric(from) && Math.abs(Number(digits)) < 9e12)
      return instantAt(BigInt(Math.trunc(Number(digits) * 1e6)));
    if (!isIntegral(to)) return isNumeric(to) ? parse(digits) : undefined;
    return parse(digits.includes("E") ? String(BigInt(Math.trunc(Number(digits)))) : digits.replace(/\..*/, ""));
  };
}

function leafReader(to: DataType, timeZone: string): NodeReader {
  if (to.kind === "variant") return partOf;
  const convert = converter(to, timeZone);
  return node => {
    if (!(node instanceof JsonArray || node instanceof JsonObject)) return convert(...leafOf(node!));
    return to.kind === "string" ? variantJson(node.text) : undefined;
  };
}

export function variantGet({ settings: orNull, returns, timeZone }: Call<boolean>): RowFunction {
  const stepsIn = byText(stepsOf);
  const read = nodeReader(returns, {
    leaf: type => leafReader(type, timeZone),
    misfit(node, type) {
      if (orNull) return null;
      const [value, target] = [variantJson(partOf(node)).slice(0, 200), typeName(type).toUpperCase()];
      return fail(
        "INVALID_VARIANT_CAST",
        `The variant ${value} cannot be cast to ${target}. Use try_variant_get to get NULL instead.`,
      );
    },
  });
  return strict((stored: string, path: string) => {
    const found = stepsIn(path).reduce(member, nodesOf(stored));
    return found === undefined ? null : read(found);
  });
}
