import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import { fieldParser, PLAIN_SYNTAX, TIMESTAMP } from "#schema";
import { badArgument } from "../arguments.ts";
import type { OptionReader } from "./check-options.ts";
import type { ReadOptions } from "./options.ts";

/** The test of `modifiedAfter` and `modifiedBefore`. As in Spark, a file of that very time passes neither. */
export function modifiedFilter<O extends ReadOptions>(
  options: OptionReader<O>,
  timeZone: () => string,
): (file: ListedFile) => boolean {
  const timeOf = (subject: string, given: unknown): number => {
    const time =
      typeof given === "string" ? fieldParser(TIMESTAMP, { ...PLAIN_SYNTAX, timeZone: timeZone() })(given) : given;
    if (time instanceof Date && !Number.isNaN(time.getTime())) return time.getTime();
    throw badArgument(subject, 'a Date, or a time such as "2027-01-31T08:00:00"', given);
  };
  const [after, before] = [options.read("modifiedAfter", timeOf), options.read("modifiedBefore", timeOf)];
  if (after === undefined && before === undefined) return () => true;
  return ({ path, modifiedMs }) => {
    if (modifiedMs !== undefined) return modifiedMs > (after ?? -Infinity) && modifiedMs < (before ?? Infinity);
    throw new HibanaError(
      `The store of ${path} does not say when it was written. Leave out modifiedAfter and modifiedBefore.`,
    );
  };
}
