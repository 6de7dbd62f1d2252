export interface Token {
  kind: "word" | "name" | "string" | "number" | "symbol" | "invalid" | "end";
  /** Without quotes or escapes. A `name` is an identifier in backticks. If `invalid`, what is wrong. */
  value: string;
  /** A word in capitals or a symbol, and otherwise empty, so that quoted text is never taken for a keyword. */
  key: string;
  offset: number;
}

const SPACE = /(?:\s+|--[^\n]*)+/y;
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{N}_])/iuy;
const WORD = /[\p{L}\p{N}_]+/uy;
const NAME = /`(?:[^`]|``)*`/y;
const RAW_STRING = /r(?:'[^']*'|"[^"]*")/iy;
const SYMBOL = /<=>|<>|<=|>=|!=|==|\|\||\|>|=>|->|::|[-+*/%=<>!~&|^()[\],.;:?]/y;

const ESCAPES: Record<string, string> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  "%": "\\%",
  _: "\\_",
};

function unescaped(body: string, quote: string): string {
  return body.replace(/\\(u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[01][0-7]{2}|.)|''|""/gs, (whole, code?: string) => {
    if (code === undefined) return whole[0] === quote ? quote : whole;
    if (code.length === 1) return ESCAPES[code] ?? code;
    return String.fromCodePoint(code.length === 3 ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16));
  });
}

function endOfString(text: string, offset: number): number | undefined {
  for (let at = offset + 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === text[offset] && text[++at] !== text[offset]) return at;
  }
  return undefined;
}

/** Comments nest. */
function endOfComment(text: string, offset: number): number | undefined {
  let depth = 0;
  for (const mark of text.slice(offset).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return offset + mark.index + 2;
  }
  return undefined;
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  let found = "";
  const sees = (pattern: RegExp): boolean => {
    pattern.lastIndex = offset;
    found = pattern.exec(text)?.[0] ?? "";
    return found !== "";
  };
  const add = (kind: Token["kind"], value: string, key = ""): void => {
    tokens.push({ kind, value, key, offset });
    offset += found.length;
  };
  const neverClosed = (what: string): void => {
    found = text.slice(offset);
    add("invalid", `this ${what} is never closed`);
  };
  while (offset < text.length) {
    if (sees(SPACE)) offset += found.length;
    else if (text.startsWith("/*", offset)) {
      const end = endOfComment(text, offset);
      if (end) offset = end;
      else neverClosed("comment");
    } else if (sees(RAW_STRING)) add("string", found.slice(2, -1));
    else if (sees(NUMBER)) add("number", found);
    else if (sees(WORD)) add("word", found, found.toUpperCase());
    else if (sees(NAME)) add("name", found.slice(1, -1).replaceAll("``", "`"));
    else if (sees(SYMBOL)) add("symbol", found, found);
    else if (text[offset] === "'" || text[offset] === '"') {
      const end = endOfString(text, offset);
      found = text.slice(offset, end);
      if (end) add("string", unescaped(found.slice(1, -1), found[0]));
      else neverClosed("string");
    } else if (text[offset] === "`") neverClosed("name");
    else {
      found = String.fromCodePoint(text.codePointAt(offset)!);
      add("invalid", `${found} has no meaning here`);
    }
  }
  tokens.push({ kind: "end", value: "", key: "", offset });
  return tokens;
}

/**
 * The statements of a script, cut at the semicolons that are outside strings and comments.
 * Each keeps the line ends before it, so that an error gives its line in the script.
 */
export function splitStatements(script: string): { complete: string[]; rest: string } {
  const complete: string[] = [];
  let [counted, lineEnds] = [0, 0];
  const piece = (from: number, to?: number): string => {
    for (; counted < from; counted++) if (script[counted] === "\n") lineEnds++;
    return "\n".repeat(lineEnds) + script.slice(from, to);
  };
  let start: number | undefined;
  for (const { key, kind, offset } of tokenize(script)) {
    if (key === ";") {
      if (start !== undefined) complete.push(piece(start, offset));
      start = undefined;
    } else if (kind !== "end") start ??= offset;
  }
  return { complete, rest: start === undefined ? "" : piece(start) };
}
