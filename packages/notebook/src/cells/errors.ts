import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { entryFile } from "#base";

/** Ends a cell that the user has interrupted. */
export class Interrupt extends Error {
  override name = "Interrupt";
}

const OWN_FOLDER = new URL(".", pathToFileURL(entryFile("index"))).href;

/** A frame that ends with a brace opens the list of the error's fields, and so has to stay. */
const isForeignFrame = (line: string): boolean =>
  /^\s+at .*[^{]$/.test(line) && (/[ (](node:|REPL\d)/.test(line) || line.includes(OWN_FOLDER));

/** What the user can mend needs no stack, and any other error needs only the user's part of it. */
export function describeError(error: unknown): string {
  if (error instanceof Error && /^(Hibana|JobFailed|JobCancelled)Error$|^Interrupt$|Exception$/.test(error.name)) {
    return `${error.name}: ${error.message}`;
  }
  const lines = inspect(error).split("\n");
  return lines.filter(line => !isForeignFrame(line)).join("\n");
}
