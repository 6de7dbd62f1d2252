import { sameName } from "#schema";

export type Options = Record<string, unknown>;

/** Removes an option, whatever the case of its name, and gives the value that was set last. */
export function takeOption(options: Options, name: string): unknown {
  const keys = Object.keys(options).filter(key => sameName(key, name));
  const values = keys.map(key => options[key]);
  for (const key of keys) delete options[key];
  return values.at(-1) ?? undefined;
}
