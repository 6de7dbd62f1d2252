import { createRequire } from "node:module";
import type { DataType } from "#schema";

export type Maybe<T> = T | null;

/** What is the same for every row of a call. */
export interface Call<Settings = undefined> {
  /** Plain data, made of the call's constant arguments. */
  settings: Settings;
  returns: DataType;
  timeZone: string;
}

export type RowFunction = (...values: never[]) => unknown;

/** Makes the function that is called for each row. That is given nulls too. */
export type Builtin<Settings = never> = (call: Call<Settings>) => RowFunction;

/** A function that is null if any argument is. */
export const strict =
  <Values extends unknown[], Result>(run: (...values: Values) => Result) =>
  (...values: Values): Maybe<Result> =>
    values.includes(null) ? null : run(...values);

const MAX_REMEMBERED = 1000;

/** For a pattern that comes from a column, where most rows have one of a few. */
export function byText<Made>(make: (text: string) => Made): (text: string) => Made {
  const made = new Map<string, Made>();
  return text => {
    if (made.size > MAX_REMEMBERED) made.clear();
    if (!made.has(text)) made.set(text, make(text));
    return made.get(text)!;
  };
}

/** Loads a package when a function first needs it. The driver calls some functions while it plans, so it cannot wait. */
export const library = <Module>(name: string): Module => createRequire(import.meta.url)(name);
