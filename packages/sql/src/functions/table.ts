// Every function that hibana has. SQL, `functions` and docs/sql-functions.md all come from here, and a name that is
// not here is an error: DuckDB's function of the same name often means something else.

import { AGGREGATES } from "./aggregates.ts";
import { ARRAYS } from "./arrays.ts";
import { BYTES } from "./bytes.ts";
import { CSV_FUNCTIONS } from "./csv.ts";
import { DATES } from "./dates.ts";
import type { Definition } from "./definition.ts";
import { DISTRIBUTIONS } from "./distributions.ts";
import { DRAWS } from "./draws.ts";
import { CONVERSIONS, GENERAL } from "./general.ts";
import { GENERATORS } from "./generators.ts";
import { JSON_FUNCTIONS } from "./json.ts";
import { LAMBDAS } from "./lambdas.ts";
import { MAKING_TIMES } from "./making-times.ts";
import { MAPS } from "./maps.ts";
import { MATH } from "./math.ts";
import { REGEXES } from "./regexes.ts";
import { SKETCHES } from "./sketches.ts";
import { STRINGS } from "./strings.ts";
import { TIME_WINDOWS } from "./time-windows.ts";
import { URLS } from "./urls.ts";
import { VARIANTS } from "./variants.ts";
import { WINDOWS } from "./windows.ts";
import { XML_FUNCTIONS } from "./xml.ts";

export const FUNCTION_GROUPS = {
  Aggregates: AGGREGATES,
  "Percentiles, histograms and bitmaps": DISTRIBUTIONS,
  Sketches: SKETCHES,
  "Window functions": WINDOWS,
  Numbers: MATH,
  "Random values and ids": DRAWS,
  Strings: STRINGS,
  "Bytes, character sets and encryption": BYTES,
  URLs: URLS,
  "Regular expressions": REGEXES,
  "Dates and times": DATES,
  "Making dates, times and intervals": MAKING_TIMES,
  "Windows of time": TIME_WINDOWS,
  Arrays: ARRAYS,
  "Maps and structs": MAPS,
  "Functions of functions": LAMBDAS,
  JSON: JSON_FUNCTIONS,
  Variants: VARIANTS,
  CSV: CSV_FUNCTIONS,
  XML: XML_FUNCTIONS,
  Generators: GENERATORS,
  "Conditions, hashes and the rest": GENERAL,
  Casts: CONVERSIONS,
};

type KeysOfEach<Groups> = Groups extends unknown ? keyof Groups : never;

export type FunctionName = KeysOfEach<(typeof FUNCTION_GROUPS)[keyof typeof FUNCTION_GROUPS]>;

const BY_NAME = new Map<string, Definition>(
  Object.values(FUNCTION_GROUPS).flatMap(group => Object.entries<Definition>(group)),
);

export const findFunction = (name: string): Definition | undefined => BY_NAME.get(name.toLowerCase());
export const functionNames = (): string[] => [...BY_NAME.keys()].sort();
