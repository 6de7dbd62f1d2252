// Java's regular expressions in the syntax of RE2, which is DuckDB's, and of JavaScript.
import { fail } from "#schema";

const POSIX_CLASSES: Record<string, string> = {
  Alpha: "a-zA-Z",
  Digit: "0-9",
  Alnum: "a-zA-Z0-9",
  Upper: "A-Z",
  Lower: "a-z",
  Space: "\\t-\\r ",
  Blank: " \\t",
  XDigit: "0-9a-fA-F",
  Punct: "!-\\/:-@\\[-`\\{-~",
  ASCII: "\\x00-\\x7f",
  Print: " -~",
  Graph: "!-~",
  Cntrl: "\\x00-\\x1f\\x7f",
};

const PIECE =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[\w=]+\}|\\[pP]\w|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\.|\(\?<\w+>|\(\?<?[=!]|\(\?>|\(\?[a-zA-Z-]+[):]|[*+?}]\+|&&|./gs;
const SET_OF_CHARACTERS = /^\\[dDhsSwWpP]/;
const FLAGS = /^\(\?[a-zA-Z-]+[):]$/;

const LINE_ENDS = "\\n\\r\\x85\u2028\u2029";
const LINE_BREAK = `(?:\\r\\n|[${LINE_ENDS}])`;
const [START, END, NOT_IN_CRLF] = ["(?<![^])", "(?![^])", "(?!(?<=\\r)\\n)"];
const LAST_LINE_END = `(?:(?=${LINE_BREAK}?${END})${NOT_IN_CRLF})`;

/** A letter, a digit or `_`, with any accents after it. */
const WORD = "[\\p{L}\\p{Nd}_]";
const [AFTER_WORD, BEFORE_WORD] = [
  `(?<=${WORD}|[\\p{L}\\p{Nd}]\\p{Mn}+)`,
  `(?=${WORD}|(?<=[\\p{L}\\p{Nd}]\\p{Mn}*)\\p{Mn})`,
];
const WORD_EDGE = `${AFTER_WORD}(?!${BEFORE_WORD})|(?!${AFTER_WORD})${BEFORE_WORD}`;

/** What matches no character: how JavaScript writes it, and a pattern for the texts in which RE2 would misplace it. */
type Anchor = [script: string, misread?: string];

const ANCHORS = new Map<string, Anchor>([
  ["\\A", [START]],
  ["\\z", [END]],
  ["\\Z", [LAST_LINE_END, `[${LINE_ENDS}]$`]],
  ["$", [LAST_LINE_END, `[${LINE_ENDS}]$`]],
  ["\\b", [`(?:${WORD_EDGE})`, "[^\\x00-\\x7f]"]],
  ["\\B", [`(?:(?!${WORD_EDGE}))`, "[^\\x00-\\x7f]"]],
]);

const ANCHORS_BY_LINE = new Map<string, Anchor>([
  ...ANCHORS,
  ["$", [`(?:(?![^${LINE_ENDS}])${NOT_IN_CRLF})`, "[\\r\\x85\u2028\u2029]"]],
  ["^", [`(?:(?<![^${LINE_ENDS}])${NOT_IN_CRLF}(?=[^]))`, "[\\r\\x85\u2028\u2029]|\\n$|^$"]],
]);

export interface Translation {
  /** For RE2, unless it cannot run the pattern. */
  source?: string;
  /** An RE2 pattern for the texts on which `source` and Java may differ. */
  misread?: string;
  /** For JavaScript. */
  script: { source: string; flags: string };
  /** The groups, in order, by their names or "". */
  groups: string[];
}

const hexEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

/** The pieces of a pattern, with classes inside classes merged, and any mark that stands for itself in one escaped. */
function piecesOf(java: string): string[] {
  const pieces: string[] = [];
  const given = [...(java.match(PIECE) ?? [])];
  let [depth, isEmpty] = [0, false];
  for (const [index, piece] of given.entries()) {
    const [before, after = ""] = [given[index - 1], given[index + 1]];
    if (piece === "[" && depth > 0 && after === "^")
      fail(`hibana's regular expressions have no [^ inside a class, as in '${java}'.`);
    if (piece === "[") {
      if (depth++ === 0) pieces.push(piece);
    } else if (piece === "]" && depth > 0 && !isEmpty) {
      if (--depth === 0) pieces.push(piece);
    } else {
      const isBesideSet = [before, after].some(other => SET_OF_CHARACTERS.test(other) || /^[[\]]$/.test(other));
      pieces.push(piece === "]" || (piece === "-" && depth > 0 && isBesideSet) ? `\\${piece}` : piece);
    }
    isEmpty = piece === "[" || (piece === "^" && before === "[");
  }
  return pieces;
}

/** A piece in the syntax that RE2 and JavaScript share. */
function sharedForm(piece: string, inClass: boolean): string {
  if (piece.startsWith("\\Q")) return piece.replace(/^\\Q|\\E$/g, "").replace(/[ -/:-@[-`{-~]/g, hexEscape);
  if (/^\\(u.{4}|x\{)/.test(piece)) {
    const character = String.fromCodePoint(Number.parseInt(piece.replace(/^\\.\{?/, ""), 16));
    return character < "\x80" ? hexEscape(character) : character;
  }
  if (/^\\[ -/:-@[-`{-~]$/.test(piece)) return hexEscape(piece[1]);
  if (piece === "\\R") return `(?:\\r\\n|[\\v\\f${LINE_ENDS}])`;
  const name = { "\\h": "Blank", "\\s": "Space", "\\S": "Space" }[piece] ?? /^\\p\{(\w+)/i.exec(piece)?.[1];
  const members = name && Object.hasOwn(POSIX_CLASSES, name) && POSIX_CLASSES[name];
  const isNegated = piece[1] === "P" || piece[1] === "S";
  if (inClass && piece === "\\S") return "\\x00-\\x08\\x0e-\\x1f!-\u{10ffff}";
  // Unicode's categories, such as \pL and \p{IsLu}.
  if (!members || (inClass && isNegated)) return piece.replace(/^(\\[pP])(?:(\w)|\{Is([A-Z][a-z]?)\})$/, "$1{$2$3}");
  return inClass ? members : `[${isNegated ? "^" : ""}${members}]`;
}

const swapCase = (text: string): string =>
  text.replace(/[a-z]/gi, letter => (letter < "a" ? letter.toLowerCase() : letter.toUpperCase()));

/** A piece that takes either case, for a flag in the middle of a pattern, which JavaScript lacks. */
function eitherCase(piece: string, before: string[], inClass: boolean): string {
  if (/^\\Q|^\\p\{(Upper|Lower)\}/.test(piece)) {
    const plain = piece[1] === "Q" ? undefined : sharedForm("\\p{Alpha}", inClass);
    const letters = (text: string): string => (inClass ? text + swapCase(text) : `[${text}${swapCase(text)}]`);
    return plain ?? sharedForm(piece, inClass).replace(/\\x..|[a-z]/gi, each => (each[1] ? each : letters(each)));
  }
  if (!/^[a-z]$/i.test(piece)) return sharedForm(piece, inClass);
  if (!inClass) return `[${piece}${swapCase(piece)}]`;
  // The other case goes first, so that a letter which begins a range stays beside its hyphen.
  return before[1] === "-" && /^[a-z]$/i.test(before[0])
    ? piece + swapCase(`${before[0]}-${piece}`)
    : before[1] === "-"
      ? piece
      : swapCase(piece) + piece;
}

/** The flags in force after a piece such as `(?i-s)`. */
function flagsAfter(piece: string, flags: string, java: string): string {
  const [added, removed = ""] = piece.slice(2, -1).split("-");
  const unknown = /[^ims]/.exec(added)?.[0];
  if (unknown) fail(`hibana's regular expressions have only the flags i, m and s, not ${unknown}, as in '${java}'.`);
  return [...flags, ...added].filter(flag => !removed.includes(flag)).join("");
}

/** With `isTest`, only whether there is a match counts, and not where it ends. */
export function translate(java: string, isTest: boolean): Translation {
  const [leading = "", first = ""] = /^\(\?([ims]+)\)/.exec(java) ?? [];
  const pieces = piecesOf(java.slice(leading.length));
  const changesCase = pieces.some(piece => FLAGS.test(piece) && piece.includes("i"));
  const misread = new Set<string>();
  /** The flags outside each group that is open. */
  const outer: string[] = [];
  let [source, script, flags, inClass, needsScript] = [leading, "", first, false, false];
  for (const [index, piece] of pieces.entries()) {
    if (piece === "[" || piece === "]") inClass = piece === "[";
    if (inClass ? piece === "&&" : piece === "(?>")
      fail(`hibana's regular expressions have no ${piece}, as in '${java}'.`);
    if (!inClass && /^[*+?]\+$/.test(piece))
      fail(`hibana's regular expressions have no possessive ${piece}, as in '${java}'.`);
    const isFlags = !inClass && FLAGS.test(piece);
    if (!inClass && piece[0] === "(" && !piece.endsWith(")")) outer.push(flags);
    if (!inClass && piece === ")") flags = outer.pop() ?? flags;
    if (isFlags) flags = flagsAfter(piece, flags, java);
    const spellsCases = changesCase && flags.includes("i");
    const refersBack = !inClass && /^\\[1-9k]/.test(piece);
    if (refersBack && spellsCases)
      fail(`With a back-reference, (?i) must cover the whole pattern, unlike in '${java}'.`);
    needsScript ||= refersBack || (!inClass && /^\(\?<?[=!]/.test(piece));
    const anchor = inClass ? undefined : (flags.includes("m") ? ANCHORS_BY_LINE : ANCHORS).get(piece);
    const isDot = !inClass && piece === ".";
    const shared = isDot && !flags.includes("s") ? `[^${LINE_ENDS}]` : sharedForm(piece, inClass);
    if (isFlags) script += piece.endsWith(":") ? "(?:" : "";
    else if (spellsCases && !anchor && !isDot)
      script += eitherCase(piece, [pieces[index - 2], pieces[index - 1]], inClass);
    else script += anchor?.[0] ?? shared;
    // The usual test of a whole string needs no script: it may as well take the last line end with it.
    if (isTest && anchor?.[0] === LAST_LINE_END && index === pieces.length - 1) source += `${LINE_BREAK}?\\z`;
    else {
      source += piece === "\\Z" ? "\\z" : shared;
      if (anchor?.[1]) misread.add(anchor[1]);
    }
  }
  try {
    new RegExp(script);
  } catch (error) {
    fail(
      "INVALID_PARAMETER_VALUE.PATTERN",
      `'${java}' is not a regular expression: ${(error as Error).message.split(": ").at(-1)!.toLowerCase()}.`,
    );
  }
  // Java takes a brace that closes nothing as itself, which JavaScript's Unicode mode does not.
  script = script.replace(/\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\]])*\]|\{\d+,?\d*\}|(\})/gs, (whole, stray) =>
    stray ? hexEscape(stray) : whole,
  );
  return {
    source: needsScript ? undefined : source.replaceAll("(?<", "(?P<"),
    misread: [...misread].join("|") || undefined,
    script: { source: script, flags: first.includes("i") && !changesCase ? "isu" : "su" },
    groups: Array.from(
      source.replace(/\\.|\[[^\]]*\]/gs, "").matchAll(/\((?!\?)|\(\?<(\w+)>/g),
      ([, name = ""]) => name,
    ),
  };
}

/** A replacement in which each group that is given by its name has its number instead. */
export const withGroupNumbers = (replacement: string, groups: string[]): string =>
  replacement.replace(/\\.|\$\{(\w+)\}/gs, (whole, name) =>
    name ? `$${groups.indexOf(name) + 1 || fail(`The pattern has no group named ${name}.`)}` : whole,
  );

export function checkGroup(java: string, { groups }: Translation, group: number): void {
  if (group < 0 || group > groups.length)
    fail(
      "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
      `The pattern '${java}' has no group ${group}. Group 0 is the whole match.`,
    );
}
