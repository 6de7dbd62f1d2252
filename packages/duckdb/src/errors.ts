// DuckDB's errors in hibana's terms. Every database reports them as JSON, whose type says whose fault each one is.
// Only within a type is the text read, to put Spark's names and our own cures in the place of DuckDB's.
import { constants } from "node:os";
import { debuglog, getSystemErrorMap } from "node:util";
import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
import { CONDITION_MARK, type Condition, isCondition, sparkError } from "#schema";
import { formatSize } from "#settings";
import { memoryLimitBytes } from "./engine.ts";

interface Failure {
  type: string;
  message: string;
  errno?: number;
}

/** A task may try again in a way that holds less. */
export class QueryMemoryError extends HibanaError {}

const debug = debuglog("hibana");

/** The client library puts words before the JSON, and the failure of a background write holds that of the write. */
function failureIn(text: string): Failure | undefined {
  const start = text.indexOf('{"exception_type"');
  if (start < 0) return undefined;
  try {
    const { exception_type, exception_message, errno } = JSON.parse(text.slice(start, text.lastIndexOf("}") + 1));
    const failure = { type: exception_type, message: exception_message, errno: errno && Number(errno) };
    return (failure.type === "Invalid Input" ? undefined : failureIn(failure.message)) ?? failure;
  } catch {
    return undefined;
  }
}

const failureOf = (error: unknown): Failure | undefined =>
  error instanceof Error && !(error instanceof HibanaError) ? failureIn(error.message) : undefined;

/** Only a sum has 128 bits. */
const SPARK_TYPES: Record<string, string> = {
  INT8: "TINYINT",
  INT16: "SMALLINT",
  INT32: "INT",
  INTEGER: "INT",
  INT64: "BIGINT",
  UINT64: "BIGINT",
  INT128: "DECIMAL",
  HUGEINT: "DECIMAL",
  BOOL: "BOOLEAN",
  VARCHAR: "STRING",
  BLOB: "BINARY",
  "TIMESTAMP WITH TIME ZONE": "TIMESTAMP",
};

const sparkType = (name: string): string => SPARK_TYPES[name] ?? name;

const WIDEN = "Cast to a wider type first, or use try_add, try_multiply or the like to get null.";

const castFailure = (value: string, type: string): string =>
  `The value ${value} cannot be cast to ${sparkType(type)}. Use try_cast to get null instead.`;

const TYPE = /([A-Z][A-Z\d ]*[A-Z\d](?:\([\d,]+\))?)/.source;

const PATTERN_FAULTS = [
  "missing [)\\]]",
  "unexpected \\)",
  "no argument for repetition operator",
  "bad repetition operator",
  "invalid (?:escape sequence|character class(?: range)?|repetition size|named capture group)",
].join("|");

/** What `error()` raises is ours or the user's own text, so each of these must match from the start. */
const REWORDINGS: [pattern: string, reword: (...found: string[]) => string, condition?: Condition][] = [
  [
    // The operands of a decimal are printed without their points.
    String.raw`Overflow in (\w+) of DECIMAL\(\d+\) \(`,
    operation => `Overflow in ${operation} of DECIMAL: the result has too many digits. Cast to DOUBLE, or round first.`,
    "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
  ],
  [
    String.raw`Overflow in (\w+) of (U?INT\d+) (\(.*?\))`,
    (operation, type, operands) => `Overflow in ${operation} of ${sparkType(type)} ${operands}. ${WIDEN}`,
    "ARITHMETIC_OVERFLOW",
  ],
  [
    "Overflow in HUGEINT",
    () => "Overflow in a sum: it has more than 38 digits. Cast the values to DOUBLE.",
    "ARITHMETIC_OVERFLOW",
  ],
  [
    "(Overflow (?:in|on) (?:division|negation|abs).*?)!?$",
    what => `${what}. Cast to a wider type first.`,
    "ARITHMETIC_OVERFLOW",
  ],
  [
    "Division by zero in expression",
    () => "Division by zero. Use try_divide or try_mod to get null instead.",
    "DIVIDE_BY_ZERO",
  ],
  [`Could not convert string (['"].*['"]) to ${TYPE}`, castFailure, "CAST_INVALID_INPUT"],
  [`Could not cast value (\\S+) to ${TYPE}`, castFailure, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"],
  [`Casting value "(.*)" to type ${TYPE} failed`, castFailure, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"],
  [`Type \\S+ with value (\\d+-\\d+-\\d+) can't be cast`, date => castFailure(date, "TIMESTAMP"), "CAST_OVERFLOW"],
  [
    "Type INT128 with value (\\S+) can't be cast .*?destination type INT64",
    sum =>
      `Overflow in a sum: ${sum} does not fit a BIGINT. Cast the values to DECIMAL(38,0), or use try_sum to get null.`,
    "ARITHMETIC_OVERFLOW",
  ],
  [`Type \\S+ with value (.*?) can't be cast .*?destination type ${TYPE}`, castFailure, "CAST_OVERFLOW"],
  [
    'invalid (date|timestamp) field format: "(.*)", expected',
    (type, text) => castFailure(`'${text}'`, type.toUpperCase()),
    "CAST_INVALID_INPUT",
  ],
  [
    "Could not parse string (.*) according to format specifier",
    text => `The text ${text} does not fit the pattern of its date or time. Use try_to_timestamp to get null instead.`,
    "CANNOT_PARSE_TIMESTAMP",
  ],
  [
    "Malformed JSON at byte (\\d+) of input",
    byte => `A string is not valid JSON, from its byte ${byte} on. Correct it, or filter such rows out first.`,
  ],
  [
    "More than one row returned by a subquery",
    () => "A subquery that is used as a value gave more than one row. Aggregate it, or give it LIMIT 1.",
    "SCALAR_SUBQUERY_TOO_MANY_ROWS",
  ],
  [
    "Failure in decode: ",
    () => "A binary value is not UTF-8 text, so it cannot be a string. Use hex or base64 to show its bytes.",
  ],
  [
    "Cannot create a string of size|Lists larger than",
    () => "A string or an array would be larger than 4 GB. Keep its parts in rows of their own.",
  ],
  [
    "invalid perl operator: (.*)",
    operator => `A regular expression uses ${operator}, which hibana does not support. Rewrite it, or use a udf.`,
  ],
  [`Failed to cast decimal value (\\S+) to type ${TYPE}`, castFailure, "CAST_OVERFLOW"],
  [
    "(Date|Time) out of range: (\\S+)$",
    (kind, text) => `There is no ${kind.toLowerCase()} ${text}. Correct its parts, or filter such rows out first.`,
    "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
  ],
  [
    "(?:Date|Timestamp)(?: \\w+)? out of range",
    () => "A date or a timestamp is too far from today for its type. Check its unit, or filter such rows out first.",
    "DATETIME_OVERFLOW",
  ],
  [
    "Could not decode string .* as base64",
    () => "A string is not valid base64. Use try_to_binary(text, 'base64') to get null instead.",
    "CONVERSION_INVALID_INPUT",
  ],
  [
    `(${PATTERN_FAULTS}): (.*)`,
    (fault, pattern) =>
      `The regular expression ${pattern} is not valid: ${fault}. Put \\\\ before a sign that is meant as text.`,
    "INVALID_PARAMETER_VALUE.PATTERN",
  ],
  [
    "Invalid replacement string for regexp_replace",
    () => "The replacement of regexp_replace names a group that its pattern lacks. Write \\\\$ for a dollar sign.",
  ],
  ["JSON path error near ('.*')", rest => `A JSON path is not valid at ${rest}. Write it like $.items[0].name.`],
  ["Argument for ntile must", () => "ntile needs a number of buckets above 0."],
  [
    "Map keys must be unique",
    () => "A map was given the same key twice. Remove the duplicates first.",
    "DUPLICATED_MAP_KEY",
  ],
  ["Map keys can not be NULL", () => "A map was given null as a key. Filter the nulls out first.", "NULL_MAP_KEY"],
  ["The map key list does not align", () => "A map needs as many values as keys, but their arrays differ in length."],
  [
    "Unknown TimeZone ('.*?')",
    zone => `There is no time zone ${zone}. Use a name such as UTC or Europe/Paris.`,
    "INVALID_TIMEZONE",
  ],
];

function reworded(message: string): HibanaError | undefined {
  const [before, marked] = message.split(CONDITION_MARK, 2);
  if (before === "" && isCondition(marked)) return sparkError(marked, message.slice(marked.length + 2));
  for (const [pattern, reword, condition] of REWORDINGS) {
    const found = new RegExp(`^(?:${pattern})`, "s").exec(message);
    if (!found) continue;
    const text = reword(...found.slice(1));
    return condition ? sparkError(condition, text) : new HibanaError(text);
  }
  return undefined;
}

/** The executor adds the folder and the cure to an error with this code, and the task may be tried elsewhere. */
const fullDisk = (): Error => Object.assign(new Error("a query has no room for its files"), { code: "ENOSPC" });

function outOfMemory(): Error {
  return new QueryMemoryError(
    `A step of the query needs more than its task's ${formatSize(memoryLimitBytes())} of memory, and cannot spill: ` +
      "a value, two thousand rows together, or the long rows of one key or partition are too large. " +
      "Give executors more with --memory or spark.executor.memory, select fewer columns, " +
      "raise spark.sql.shuffle.partitions, or gather fewer values into one row.",
  );
}

const ownFault = (what: string): Error =>
  new HibanaError(
    `hibana cannot run this query, because ${what}. Write the step in another way, or cut the query in two with ` +
      "cache(). Please report it, with what NODE_DEBUG=hibana prints.",
  );

/** DuckDB gives a system call's error as a number at times, and else only as the system's own words. */
function fileError({ message, errno }: Failure): Error {
  const [, [code, reason] = []] =
    [...getSystemErrorMap()].find(
      ([number, [, text]]) => number === -errno! || message.toLowerCase().includes(`: ${text}`),
    ) ?? [];
  if (code === "ENOSPC" || errno === constants.errno.EDQUOT) return fullDisk();
  return new Error(
    `A query could not read or write a file${code ? `: ${reason} (${code})` : ""}. Check that its input is still ` +
      "there, and that the executor may write its temporary folder. NODE_DEBUG=hibana prints more.",
  );
}

const unlistedMisfit = (): Error =>
  new HibanaError(
    "A value is out of range for its type or its function, or cannot be converted. Use try_cast or another try_ " +
      "function to get null instead. NODE_DEBUG=hibana prints more.",
  );

function explained(failure: Failure): Error {
  const { type, message } = failure;
  switch (type) {
    case "Out of Memory":
      // DuckDB stops spilling shortly before the disk is full.
      return message.startsWith("failed to offload") ? fullDisk() : outOfMemory();
    case "IO":
      return fileError(failure);
    case "INTERRUPT":
      return new Error("The query was cancelled.");
    case "Invalid Input":
      return reworded(message) ?? new HibanaError(message);
    case "Conversion":
    case "Out of Range":
    case "Divide by Zero":
      return reworded(message) ?? unlistedMisfit();
    case "Binder":
    case "Parser":
    case "Catalog":
    case "Invalid type":
    case "Mismatch Type":
    case "Not implemented":
      if (message.startsWith("Max expression depth limit")) return new HibanaError(QUERY_TOO_DEEP);
      return reworded(message) ?? ownFault("it does not support this mix of types, functions and clauses");
    default:
      return ownFault("of a fault of its own");
  }
}

/** An error of DuckDB's in the user's terms. Any other is given back as it is. */
export function asQueryError(error: unknown): unknown {
  const failure = failureOf(error);
  if (!failure) return error;
  debug("%s: %s", failure.type, failure.message);
  return explained(failure);
}

const FAULTS_OF_THE_TASK = ["Out of Memory", "INTERRUPT", "FATAL"];

/** DuckDB's own text for a read that failed, unless the fault lies with the task or the system. It is not for users. */
export function faultOfFile(error: unknown): string | undefined {
  const failure = failureOf(error);
  if (!failure || failure.errno || FAULTS_OF_THE_TASK.includes(failure.type)) return undefined;
  debug("%s: %s", failure.type, failure.message);
  return failure.message;
}
