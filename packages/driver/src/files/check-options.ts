import { fileURLToPath } from "node:url";
import { HibanaError } from "#base";
import type { BadRows, TextDecoding } from "#plan";
import { badArgument, type Optional, requireBoolean, requireOptions, requireText } from "../arguments.ts";
import { Accumulator } from "../shared/accumulators.ts";
import type { CsvOptions, InputPath, RowOptions, SaveOptions, TextOptions } from "./options.ts";

export const READ_OPTIONS = [
  "minPartitions",
  "recursiveFileLookup",
  "basePath",
  "pathGlobFilter",
  "modifiedAfter",
  "modifiedBefore",
] as const;
export const TEXT_OPTIONS = [...READ_OPTIONS, "encoding", "charset", "onInvalid", "lineSep"] as const;
export const ROW_OPTIONS = [...TEXT_OPTIONS, "mode", "badRecords", "multiLine"] as const;

export function pathText(method: string, path: string | URL): string {
  if (path instanceof URL) return path.protocol === "file:" ? fileURLToPath(path) : path.href;
  if (typeof path !== "string" || path === "") throw badArgument(`${method}'s path`, "a path or a URL", path);
  return path;
}

export function pathTexts(method: string, paths: InputPath): string[] {
  return [paths].flat().map(path => pathText(method, path));
}

/** Reads the options of one call, each with an error that names it. An option that is null counts as left out. */
export class OptionReader<O extends object> {
  readonly method: string;
  readonly given: O;

  /** A source also takes a number in place of its options, as `minPartitions`. */
  constructor(method: string, given: Optional<O | number>, names: readonly (keyof O & string)[]) {
    const isCount = typeof given === "number" && names[0] === "minPartitions";
    this.method = method;
    const options = (isCount ? { minPartitions: given } : (given ?? {})) as O;
    // As in Spark, the case of a name does not matter.
    const known = (key: string): string => names.find(name => name.toLowerCase() === key.toLowerCase()) ?? key;
    const named =
      typeof options === "object"
        ? Object.fromEntries(Object.entries(options).map(([key, value]) => [known(key), value]))
        : options;
    this.given = requireOptions(method, named as O, [...names]);
  }

  read<K extends keyof O & string, T>(name: K, check: (subject: string, value: NonNullable<O[K]>) => T): T | undefined {
    const value = this.given[name];
    return value === undefined || value === null ? undefined : check(`${this.method}'s ${name}`, value);
  }

  flag(name: keyof O & string): boolean {
    return this.flagIfGiven(name) ?? false;
  }

  flagIfGiven(name: keyof O & string): boolean | undefined {
    return this.read(name, (subject, value) => requireBoolean(subject, value as boolean));
  }

  text(name: keyof O & string): string | undefined {
    return this.read(name, (subject, value) => requireText(subject, value as string));
  }

  /** One character, or none. */
  character(name: keyof O & string): string | undefined {
    const text = this.text(name);
    if (text === undefined || /^[^\r\n]?$/.test(text)) return text;
    throw badArgument(`${this.method}'s ${name}`, "one character", text);
  }

  names(name: keyof O & string): string[] | undefined {
    return this.read(name, (subject, value) => {
      const isNames = Array.isArray(value) && value.length > 0 && value.every(item => typeof item === "string");
      if (isNames && new Set(value).size === value.length) return [...value];
      throw badArgument(subject, "an array of names that differ", value);
    });
  }

  /** Whatever its case, as in Spark. */
  choice<const T extends string>(name: keyof O & string, choices: readonly T[]): T | undefined {
    return this.read(name, (subject, value) => {
      const chosen = choices.find(choice => typeof value === "string" && choice.toLowerCase() === value.toLowerCase());
      if (chosen === undefined) throw badArgument(subject, `one of "${choices.join('", "')}"`, value);
      return chosen;
    });
  }
}

export function lineSepOf<O extends Pick<TextOptions, "lineSep">>(options: OptionReader<O>): string | undefined {
  const lineSep = options.text("lineSep");
  if (lineSep === "") throw badArgument(`${options.method}'s lineSep`, "some text", lineSep);
  return lineSep;
}

export const gzipOrNone = <O extends SaveOptions>(options: OptionReader<O>): "none" | "gzip" =>
  options.choice("compression", ["none", "gzip"]) ?? "none";

export function canDecode(encoding: string): boolean {
  try {
    new TextDecoder(encoding);
    return true;
  } catch {
    return false;
  }
}

export function decodingOf<O extends TextOptions>(options: OptionReader<O>): TextDecoding {
  const name = options.text("encoding") ?? options.text("charset") ?? "utf-8";
  const lineSep = lineSepOf(options);
  const onInvalid = options.choice("onInvalid", ["error", "replace"]) ?? "error";
  if (canDecode(name)) return { encoding: new TextDecoder(name).encoding, onInvalid, lineSep };
  throw new HibanaError(
    `${options.method} does not know the encoding "${name}". Use a name such as "utf-8", "windows-1252" or "utf-16le".`,
  );
}

export function badRowsOf<O extends RowOptions>(options: OptionReader<O>): BadRows {
  return {
    mode: options.choice("mode", ["FAILFAST", "PERMISSIVE", "DROPMALFORMED"]) ?? "FAILFAST",
    accumulator: options.read("badRecords", (subject, value) => {
      if (value instanceof Accumulator && typeof value.value === "number") return value.id;
      throw badArgument(subject, "an accumulator from sc.longAccumulator()", value);
    }),
  };
}

/** The separator, quote and escape of a CSV file, as far as they are given. */
export function marksOf<O extends Pick<CsvOptions, "sep" | "delimiter" | "quote" | "escape" | "lineSep">>(
  options: OptionReader<O>,
): { separator?: string; quote: string; escape?: string } {
  const separator = (options.text("sep") ?? options.text("delimiter"))?.replaceAll("\\t", "\t");
  const quote = options.character("quote") ?? '"';
  const reserved = ["\r", "\n", lineSepOf(options), quote];
  if (separator === "" || reserved.some(mark => mark && separator?.includes(mark))) {
    throw badArgument(`${options.method}'s sep`, "some text with no line end and no quote", separator);
  }
  return { separator, quote, escape: options.character("escape") || undefined };
}
