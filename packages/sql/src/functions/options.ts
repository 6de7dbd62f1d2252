// The options of the functions of JSON, CSV and XML, which are given as a map of constants.

import {
  type DataType,
  type FieldSyntax,
  fail,
  parseType,
  sameName,
  suggest,
  timeZoneNamed,
  typeOfJson,
  unsized,
} from "#schema";
import { constantOf, described, type Value } from "../values/value.ts";

/** The defaults say which options there are, and which are true or false. `users` names the functions in an error. */
export function optionsOf<Options extends Record<string, string | boolean | undefined>>(
  given: Value | undefined,
  defaults: Options,
  users: string,
): Options {
  const options: Record<string, unknown> = { ...defaults };
  const names = Object.keys(defaults);
  if (given && !given.entries) fail(`The options must be written out, as in map('sep', ';'), not ${described(given)}.`);
  for (const [key, value] of given?.entries ?? []) {
    const written = String(constantOf(key, "name of an option"));
    const name =
      names.find(name => sameName(name, sameName(written, "delimiter") ? "sep" : written)) ??
      fail(`${users} have no option \`${written}\`.${suggest(written, names)}`);
    const text = String(constantOf(value, `option ${name}`));
    const isFlag = typeof defaults[name] === "boolean";
    if (isFlag && !/^(true|false)$/i.test(text)) fail(`The option ${name} is true or false, not '${text}'.`);
    options[name] = isFlag ? sameName(text, "true") : text;
  }
  return options as Options;
}

type TimeOptions = Record<"dateFormat" | "timestampFormat" | "timestampNTZFormat" | "timeZone", string | undefined>;

/** The options that JSON and XML share. */
export const READING_OPTIONS = {
  ...({
    dateFormat: undefined,
    timestampFormat: undefined,
    timestampNTZFormat: undefined,
    timeZone: undefined,
  } as TimeOptions),
  mode: "PERMISSIVE",
  columnNameOfCorruptRecord: "_corrupt_record",
};

export function readingOf(options: typeof READING_OPTIONS): {
  syntax: Partial<FieldSyntax>;
  failsFast: boolean;
  corruptColumn: string;
} {
  const { mode, dateFormat, timestampFormat, timestampNTZFormat, timeZone } = options;
  if (!/^(PERMISSIVE|FAILFAST)$/i.test(mode)) fail(`The mode is PERMISSIVE or FAILFAST, not '${mode}'.`);
  if (timeZone !== undefined && !timeZoneNamed(timeZone))
    fail("INVALID_TIMEZONE", `There is no time zone '${timeZone}'.`);
  return {
    syntax: { dateFormat, timestampFormat, timestampNTZFormat, ...(timeZone && { timeZone }) },
    failsFast: sameName(mode, "FAILFAST"),
    corruptColumn: options.columnNameOfCorruptRecord,
  };
}

/** The type that a constant names, in DDL or in the JSON of `schema.json()`. */
export function typeIn(schema: Value): DataType {
  const written = constantOf<string>(schema, "schema");
  if (!/^\s*\{/.test(written)) return unsized(parseType(written));
  try {
    return unsized(typeOfJson(JSON.parse(written)));
  } catch (error) {
    if (error instanceof SyntaxError) fail(`The schema '${written}' is neither DDL nor JSON.`);
    throw error;
  }
}
