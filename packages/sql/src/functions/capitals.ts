// DuckDB maps each letter to one capital. Java gives several for ß, the ligatures and some others.
import { type Sql, sql } from "../values/sql.ts";
import { when } from "../values/value.ts";

const between = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, i) => String.fromCharCode(first + i));

const EXPANDING = [...between(0xdf, 0x587), ...between(0x1e96, 0x1ffc), ...between(0xfb00, 0xfb17)].filter(
  letter => letter.toUpperCase().length > 1,
);

/** Those that are two letters in one, such as ǆ, with the form of each that begins a word. */
const DIGRAPHS = new Map([..."ǅǈǋǲ"].map(title => [title.toLowerCase(), title]));

/** The capital of `letter`: what `change` makes of it if it is one of `letters`. */
const capital = (letter: Sql, letters: string[], change: (letter: string) => string): Sql =>
  sql`coalesce(string_split('${letters.map(change).join()}', ',')[instr('${letters.join("")}', ${letter})], upper(${letter}))`;

export function upperCase(str: Sql): Sql {
  const each = capital("letter", EXPANDING, letter => letter.toUpperCase());
  return when(
    sql`strlen(${str}) > length(${str}) AND regexp_matches(${str}, '[${EXPANDING.join("")}]')`,
    sql`array_to_string(list_transform(string_split(${str}, ''), lambda letter: ${each}), '')`,
    sql`upper(${str})`,
  );
}

function titleOf(letter: string): string {
  const [base, ...marks] = letter.normalize("NFD");
  // An iota below a letter stays there.
  if (marks.includes("\u0345")) return [base.toUpperCase(), ...marks].join("").normalize();
  return DIGRAPHS.get(letter) ?? letter.toUpperCase().replace(/(?<=\p{Lu}).+/u, rest => rest.toLowerCase());
}

/** A small letter, or no text, as it stands at the start of a word. */
export const titleCase = (letter: Sql): Sql =>
  when(sql`strlen(${letter}) > 1`, capital(letter, [...EXPANDING, ...DIGRAPHS.keys()], titleOf), sql`upper(${letter})`);
