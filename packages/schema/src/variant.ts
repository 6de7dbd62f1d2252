// How a variant is stored: as compact JSON with its keys in order. A value whose type JSON cannot show is a string that
// begins with a noncharacter and a letter for its type. A plain number is a BIGINT if it is whole, and else a decimal.
import type { DataType } from "./data-type.ts";

export const VARIANT_MARK = "\ufdd2";

/** The numbers have capitals. A decimal is marked only if it is whole, and a string if it begins with the mark itself. */
export const VARIANT_LETTERS: Partial<Record<DataType["kind"], string>> = {
  decimal: "N",
  double: "D",
  float: "F",
  string: "s",
  binary: "b",
  date: "d",
  timestamp: "t",
  timestamp_ntz: "l",
};

const MARKED = new RegExp(`(?<=^|[:,[])"${VARIANT_MARK}(?:[A-Z](-?\\d[^"]*)"|[a-zA-Z])`, "g");

/** The JSON that users see. */
export const variantJson = (stored: string): string =>
  stored.includes(VARIANT_MARK) ? stored.replace(MARKED, (_, number) => number ?? '"') : stored;
