// One partition may have folders of several spellings, such as `month=01` and `month=1`, or one instant in two zones.
// An overwrite of the partition must replace them all, since a reader gives their rows the same value.
import { HibanaError, remembered } from "#base";
import { type DataType, fieldParser, PLAIN_SYNTAX, TypeGuess } from "#schema";
import { mapConcurrently } from "../concurrency.ts";
import { isPartitionFolder, parseFolderName, partitionOf } from "../partition-folders.ts";
import { baseName, childOf } from "../paths.ts";
import type { Commit } from "./protocol.ts";

/** What the folders of a save stand for. */
export interface FolderTypes {
  /** Of each level, outermost first. */
  types: DataType[];
  /** Of timestamps that name no offset. */
  timeZone: string;
}

function guessedKind(texts: string[]): DataType["kind"] {
  const guess = new TypeGuess(PLAIN_SYNTAX);
  for (const text of texts) guess.see(text);
  return guess.type.kind;
}

/** Significant digits and an exponent. The column's own type could round two numbers to one. */
function exactNumber(text: string): string | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] =
    /^ *(?:\+|(-))?(\d*)(?:\.(\d*))?(?:e([+-]?\d+))? *$/i.exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  const digits = (whole + fraction).replace(/0+$/, "");
  return `${sign ?? ""}${digits.replace(/^0+/, "")}e${digits ? Number(exponent) + whole.length - digits.length : 0}`;
}

/** Gives a function whose result is the same for each spelling of one value. */
function valueReader(timeZone: string): (text: string) => unknown {
  const [double, time] = (["double", "timestamp"] as const).map(kind =>
    fieldParser({ kind }, { ...PLAIN_SYNTAX, timeZone, isExact: true }),
  );
  const boolean = fieldParser({ kind: "boolean" }, PLAIN_SYNTAX);
  return text => {
    const value = exactNumber(text) ?? double(text) ?? boolean(text);
    if (value !== undefined) return [String(value)];
    return (["date", "timestamp"].includes(guessedKind([text])) && time(text)) || text;
  };
}

/** As text they differ, but to a reader with no schema they do not, so either to keep or to replace could be wrong. */
function ambiguityError(folder: string, old: string, given: string): HibanaError {
  return new HibanaError(
    `${folder} has the partition ${old}, and the rows are for the string ${given}, which is read back as the same ` +
      "value. Nothing was saved. To replace that partition, spell the value as it does, or cast the column to the " +
      'type that it is read as. To keep both, save these rows with mode("append").',
  );
}

/** The folders, relative to the output, that get no part but hold a partition that does. */
export async function otherSpellings({ files, output, parts }: Commit, folders?: FolderTypes): Promise<string[]> {
  const { types = [], timeZone = "UTC" } = folders ?? {};
  const written = new Set(parts.map(({ name }) => name.slice(0, name.lastIndexOf("/") + 1)));

  /** `chains` are what is left of the written folders whose first steps have the values of `above`. */
  async function search(above: string[], chains: string[][]): Promise<string[]> {
    if (chains[0].length === 0) return written.has(above.map(step => `${step}/`).join("")) ? [] : [above.join("/")];
    const folder = above.reduce(childOf, output);
    const entries = (await files.list(folder)).filter(({ kind }) => kind === "folder");
    const present = entries.map(({ path }) => baseName(path)).filter(isPartitionFolder);
    const { kind } = types[above.length] ?? { kind: "string" };
    const isText = kind === "string" || kind === "binary";
    const readValue = valueReader(kind === "timestamp" || isText ? timeZone : "UTC");
    const byValue = (name: string): string => partitionOf(name, readValue);
    const keyOf = isText ? (name: string): string => partitionOf(name) : byValue;

    const below = new Map<string, string[][]>();
    for (const [name, ...rest] of chains) remembered(below, keyOf(name), () => []).push(rest);
    const given = isText ? [...new Set(chains.map(([name]) => name))] : [];
    const texts = [...present, ...given].flatMap(name => parseFolderName(name).value ?? []);
    if (isText && !["string", "boolean"].includes(guessedKind(texts))) {
      const [spelt, valued] = [new Set(present.map(keyOf)), new Map(present.map(name => [byValue(name), name]))];
      const clash = given.find(name => !spelt.has(keyOf(name)) && valued.has(byValue(name)));
      if (clash) throw ambiguityError(folder, valued.get(byValue(clash))!, clash);
    }
    const matching = present.filter(name => below.has(keyOf(name)));
    return (await mapConcurrently(matching, name => search([...above, name], below.get(keyOf(name))!))).flat();
  }

  const chains = [...written].map(folder => folder.split("/").slice(0, -1)).filter(chain => chain.length > 0);
  return chains.length > 0 ? search([], chains) : [];
}
