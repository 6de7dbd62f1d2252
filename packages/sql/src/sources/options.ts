import { requireInteger } from "#driver";
import { sameName } from "#schema";

export type Options = Record<string, unknown>;

/** Removes an option, whatever the case of its name, and gives the value that was set last. */
export function takeOption(options: Options, name: string): unknown {
  const keys = Object.keys(options).filter(key => sameName(key, name));
  const values = keys.map(key => options[key]);
  for (const key of keys) delete options[key];
  return values.at(-1) ?? undefined;
}

/** Spark's options are text, so `"true"` and `"3"` stand for the values, except where text is what is wanted. */
function typedOption(name: string, value: unknown): unknown {
  if (typeof value !== "string" || /^((null|empty|nan)Value|user|password)$/i.test(name)) return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return /^(skipRows|skipFooter|headerRows|minPartitions)$/i.test(name) ? Number(value) : value;
}

export const typedOptions = (options: object): Options =>
  Object.fromEntries(Object.entries(options).map(([name, value]) => [name, typedOption(name, value)]));

/** A whole number, which an option may give as text. */
export const integerOption = (subject: string, value: unknown, least: number, most?: number): number =>
  requireInteger(subject, /^\d+$/.test(String(value)) ? Number(value) : (value as number), least, most);
