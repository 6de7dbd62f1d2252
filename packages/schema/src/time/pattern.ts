// Java's date patterns, such as `dd/MM/yyyy[ HH:mm]`, as typed pieces. This is the only reader of their syntax, and it
// holds Spark's rules on which letters are allowed. What parses or formats, in JavaScript or in SQL, starts from the pieces.
import { HibanaError } from "#base";

/** For each letter, what it stands for and how many of it may stand together. */
const LETTERS = {
  G: ["era", [1, 2, 3, 4]],
  y: ["year", [1, 2, 3, 4, 5, 6]],
  Q: ["quarter", [1, 2, 3, 4]],
  q: ["quarter", [1, 2, 3, 4]],
  M: ["month", [1, 2, 3, 4]],
  L: ["month", [1, 2, 3, 4]],
  D: ["dayOfYear", [1, 2, 3]],
  d: ["day", [1, 2]],
  E: ["weekday", [1, 2, 3, 4]],
  F: ["weekdayOfMonth", [1]],
  a: ["halfOfDay", [1]],
  H: ["hour0To23", [1, 2]],
  k: ["hour1To24", [1, 2]],
  K: ["hour0To11", [1, 2]],
  h: ["hour1To12", [1, 2]],
  m: ["minute", [1, 2]],
  s: ["second", [1, 2]],
  S: ["fraction", [1, 2, 3, 4, 5, 6, 7, 8, 9]],
  V: ["zoneId", [2]],
  z: ["zoneName", [1, 2, 3, 4]],
  O: ["offset", [1, 4]],
  X: ["offset", [1, 2, 3, 4, 5]],
  x: ["offset", [1, 2, 3, 4, 5]],
  Z: ["offset", [1, 2, 3, 4, 5]],
} as const;

export type PatternLetter = keyof typeof LETTERS;
export type TimeField = (typeof LETTERS)[PatternLetter][0];

/** A run of `count` equal letters. */
export type FieldPiece = { kind: "field"; field: TimeField; letter: PatternLetter; count: number };
export type LiteralPiece = { kind: "literal"; text: string };
export type PatternPiece = FieldPiece | LiteralPiece | { kind: "optional"; pieces: PatternPiece[] };

export type PatternUse = "parsing" | "formatting";

const ONLY_FORMATTED = new Set<TimeField>(["quarter", "weekday", "weekdayOfMonth"]);

export const MONTH_NAMES: string[] =
  "January February March April May June July August September October November December".split(" ");

/** Throws for a pattern that Spark refuses. Neighbouring literals are one piece. */
export function patternPieces(pattern: string, use: PatternUse): PatternPiece[] {
  const refuse = (problem: string): never => {
    throw new HibanaError(`The date pattern '${pattern}' ${problem}`);
  };
  const fieldPiece = (letters: string): FieldPiece => {
    const letter = letters[0] as PatternLetter;
    const [field, counts = []]: readonly [TimeField?, (readonly number[])?] = LETTERS[letter] ?? [];
    if (field && counts.includes(letters.length) && !(use === "parsing" && ONLY_FORMATTED.has(field))) {
      return { kind: "field", field, letter, count: letters.length };
    }
    const hint = /[Yuw]/.test(letter)
      ? " The year is yyyy, and weekofyear gives the week."
      : field
        ? ""
        : " Put letters that stand for themselves in single quotes.";
    return refuse(`has ${letters}, which cannot be used for ${use}.${hint}`);
  };
  // The sections that are open, outermost first. Java closes at the end those that the pattern leaves open.
  const open: PatternPiece[][] = [[]];
  for (const [token, quoted, letter] of pattern.matchAll(/'((?:[^']|'')*)'|([A-Za-z])\2*|./gs)) {
    const pieces = open.at(-1)!;
    if (letter) pieces.push(fieldPiece(token));
    else if (token === "[") {
      open.push([]);
      pieces.push({ kind: "optional", pieces: open.at(-1)! });
    } else if (token === "]") {
      if (open.length === 1) refuse("has a ] with no [ before it.");
      open.pop();
    } else if (token === "'") refuse("opens a quote that it does not close. Two quotes stand for one.");
    else {
      const text = quoted === undefined ? token : quoted.replaceAll("''", "'") || "'";
      const last = pieces.at(-1);
      if (last?.kind === "literal") last.text += text;
      else pieces.push({ kind: "literal", text });
    }
  }
  return open[0];
}

/** The pieces with every optional section taken, which is how a time is formatted. */
export const withOptionals = (pieces: PatternPiece[]): (FieldPiece | LiteralPiece)[] =>
  pieces.flatMap(piece => (piece.kind === "optional" ? withOptionals(piece.pieces) : [piece]));
