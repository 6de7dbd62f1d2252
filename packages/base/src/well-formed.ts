import { HibanaError } from "./errors.ts";

/** Looked up once, since V8 has too many kinds of string to cache the look-up. */
const { isWellFormed } = String.prototype as unknown as { isWellFormed(this: string): boolean };

/** Refuses what UTF-8 cannot hold, which would otherwise be replaced without a word. */
export function checkWellFormed(text: string): void {
  if (isWellFormed.call(text)) return;
  const index = text.search(/\p{Surrogate}/u);
  throw new HibanaError(
    `The text ${JSON.stringify(text.slice(Math.max(0, index - 20), index + 20))} holds half of a surrogate pair, which ` +
      "UTF-8 cannot store. Cut strings by code point, as [...text] does, or call text.toWellFormed() before saving.",
  );
}
