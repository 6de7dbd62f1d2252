// DuckDB's errors in hibana's terms. Every database reports them as JSON, whose type says whose fault each one is.
// Only within a type is the text read, to put Spark's names and our own cures in the place of DuckDB's.
import { constants } from "node:os";
import { debuglog } from "node:util";
import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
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

/** What `error()` raises is ours or the user's own text, so each of these must match from the start. */
const REWORDINGS: [pattern: string, reword: (...found: string[]) => string][] = [
  [
    // The operands of a decimal are printed without their points.
    String.raw`Overflow in (\w+) of DECIMAL\(\d+\) \(`,
    operation => `Overflow in ${operation} of DECIMAL: the result has too many digits. Cast to DOUBLE, or round first.`,
  ],
  [
    String.raw`Overflow in (\w+) of (U?INT\d+) (\(.*?\))`,
    (operation, type, operands) => `Overflow in ${operation} of ${sparkType(type)} ${operands}. ${WIDEN}`,
  ],
  ["Overflow in HUGEINT", () => "Overflow in a sum: it has more than 38 digits. Cast the values to DOUBLE."],
  ["(Overflow (?:in|on) (?:division|negation|abs).*?)!?$", what => `${what}. Cast to a wider type first.`],
  ["Division by zero in expression", () => "Division by zero. Use try_divide or try_mod to get null instead."],
  [`Could not convert string (['"].*['"]) to ${TYPE}`, castFailure],
  [`Could not cast value (\\S+) to ${TYPE}`, castFailure],
  [`Casting value "(.*)" to type ${TYPE} failed`, castFailure],
  [`Type \\S+ with value (\\d+-\\d+-\\d+) can't be cast`, date => castFailure(date, "TIMESTAMP")],
  [`Type \\S+ with value (.*?) can't be cast .*?destination type ${TYPE}`, castFailure],
  [
    'invalid (date|timestamp) field format: "(.*)", expected',
    (type, text) => castFailure(`'${text}'`, type.toUpperCase()),
  ],
  [
    "Could not parse string (.*) according to format specifier",
    text => `The text ${text} does not fit the pattern of its date or time. Use try_to_timestamp to get null instead.`,
  ],
  [
    "Malformed JSON at byte (\\d+) of input",
    byte => `A string is not valid JSON, from its byte ${byte} on. Correct it, or filter such rows out first.`,
  ],
  [
    "More than one row returned by a subquery",
    () => "A subquery that is used as a value gave more than one row. Aggregate it, or give it LIMIT 1.",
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
  ["Map keys must be unique", () => "A map was given the same key twice. Remove the duplicates first."],
  ["Map keys can not be NULL", () => "A map was given null as a key. Filter the nulls out first."],
  ["The map key list does not align", () => "A map needs as many values as keys, but their arrays differ in length."],
  ["Unknown TimeZone ('.*?')", zone => `There is no time zone ${zone}. Use a name such as UTC or Europe/Paris.`],
];

function reworded(message: string): string | undefined {
  for (const [pattern, reword] of REWORDINGS) {
    const found = new RegExp(`^(?:${pattern})`, "s").exec(message);
    if (found) return reword(...found.slice(1));
  }
  return undefined;
}

const withoutSource = (message: string): string => message.replace(/ when casting from source column \S+$/, "");

/** The executor adds the folder and the cure to an error with this code, and the task may be tried elsewhere. */
const fullDisk = (): Error => Object.assign(new Error("a query has no room for its files"), { code: "ENOSPC" });

const FULL_DISK_ERRNOS = [constants.errno.ENOSPC, constants.errno.EDQUOT];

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

function explained({ type, message, errno }: Failure): Error {
  switch (type) {
    case "Out of Memory":
      // DuckDB stops spilling shortly before the disk is full.
      return message.startsWith("failed to offload") ? fullDisk() : outOfMemory();
    case "IO":
      if (FULL_DISK_ERRNOS.includes(errno!) || message.includes("No space left on device")) return fullDisk();
      return new Error(`A query could not read or write a file: ${message.split("\n")[0]}`);
    case "INTERRUPT":
      return new Error("The query was cancelled.");
    case "Invalid Input":
    case "Conversion":
    case "Out of Range":
    case "Divide by Zero":
      return new HibanaError(reworded(message) ?? withoutSource(message));
    case "Binder":
    case "Parser":
    case "Catalog":
    case "Invalid type":
    case "Mismatch Type":
    case "Not implemented": {
      const known = message.startsWith("Max expression depth limit") ? QUERY_TOO_DEEP : reworded(message);
      return known ? new HibanaError(known) : ownFault("it does not support this mix of types, functions and clauses");
    }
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

/** What is wrong with a file that could not be read, unless the fault lies with the task's memory or its cancellation. */
export function faultOfFile(error: unknown): string | undefined {
  const { type, message } = failureOf(error) ?? { type: "", message: (error as Error).message };
  return type === "Out of Memory" || type === "INTERRUPT" ? undefined : message.split("\n")[0];
}
