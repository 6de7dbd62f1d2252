import { describeRecord, HibanaError } from "#base";
import { MAX_PARTITIONS } from "#settings";

/** Two parameters and no default. A built-in, such as `parseInt`, shows none: its second may well be optional. */
const TWO_PARAMETERS = /^(?:async\s*)?(?:function\s*)?[\w$]*\s*\([^()=]+\)/;

/** An argument that may be left out. `null` counts as left out, as Python's `None` does. */
export type Optional<T> = T | null | undefined;

/** The error for a bad argument. `subject` names it, as in "take's count". */
export function badArgument(subject: string, expected: string, given: unknown, cure = ""): HibanaError {
  const shown = given instanceof Promise ? "a promise (is an await missing?)" : describeRecord(given);
  return new HibanaError(`${subject} must be ${expected}, but got ${shown}. ${cure}`.trimEnd());
}

export function requireFunction<F>(subject: string, given: F): F {
  if (typeof given !== "function") throw badArgument(subject, "a function", given);
  return given;
}

/** Refuses `(a, b) => a - b`, as `Array.prototype.sort` takes, which as a key would give NaN and so any order. */
export function refuseComparator(method: string, given: unknown): void {
  if (typeof given !== "function" || given.length !== 2 || !TWO_PARAMETERS.test(String(given))) return;
  throw new HibanaError(
    `${method} takes a function of one record that gives its key, not a comparator of two. ` +
      "Write x => x.size in place of (a, b) => a.size - b.size, or x => f(x) if f's second parameter is optional.",
  );
}

/** Refuses arguments that the `Array` method of the same purpose takes, since ignoring them changes the answer. */
export function refuseMore(method: string, more: unknown[], cure: string): void {
  if (more.length > 0) throw new HibanaError(`${method} takes one argument, but got ${more.length + 1}. ${cure}`);
}

export function requireText(subject: string, given: string): string {
  if (typeof given !== "string") throw badArgument(subject, "a string", given);
  return given;
}

export function requireBoolean(subject: string, given: boolean): boolean {
  if (typeof given !== "boolean")
    throw badArgument(subject, "true or false", given, "Check the order of the arguments.");
  return given;
}

export function requireInteger(subject: string, given: number, least = -Infinity, most = Infinity): number {
  if (Number.isSafeInteger(given) && given >= least && given <= most) return given;
  const range = most < Infinity ? ` from ${least} to ${most}` : least > -Infinity ? ` of at least ${least}` : "";
  throw badArgument(subject, `a whole number${range}`, given);
}

export function requireNonNegative(subject: string, given: number): number {
  if (Number.isFinite(given) && given >= 0) return given;
  throw badArgument(subject, "a finite number of at least 0", given);
}

export function requirePositive(subject: string, given: number): number {
  if (Number.isFinite(given) && given > 0) return given;
  throw badArgument(subject, "a finite number above 0", given);
}

export function requireIterable<T>(subject: string, given: Iterable<T>, cure = ""): Iterable<T> {
  if (typeof given?.[Symbol.iterator] === "function") return given;
  throw badArgument(subject, "an array or another iterable", given, cure);
}

/** Refuses an option that does not exist, since a misspelt limit would silently be no limit. */
export function requireOptions<O extends object>(method: string, given: O, names: (keyof O & string)[]): O {
  if (typeof given !== "object" || given === null) {
    throw badArgument(`${method}'s options`, `an object such as { ${names[0]}: … }`, given);
  }
  const stray = Object.keys(given).find(name => !(names as string[]).includes(name));
  if (stray === undefined) return given;
  throw new HibanaError(`${method} has no option ${JSON.stringify(stray)}. Its options are: ${names.join(", ")}.`);
}

export function partitionCount(method: string, given: number): number {
  return requireInteger(`${method}'s number of partitions`, given, 1, MAX_PARTITIONS);
}

export function optionalPartitionCount(method: string, given: Optional<number>): number | undefined {
  return given === undefined || given === null ? undefined : partitionCount(method, given);
}

/** A seed is chosen on the driver, so that a recomputed partition draws the same records. */
export function seedOrRandom(method: string, given: Optional<number>): number {
  return requireInteger(`${method}'s seed`, given ?? Math.floor(Math.random() * 2 ** 48));
}
