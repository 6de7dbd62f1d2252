// Regular expressions that are one class of characters, such as /\s+/ or /[^a-z]/g, which is what text is mostly cut
// and cleaned with. The real expression is asked once about each character, so no rule of its syntax is repeated here.
import { MAX_ITEMS } from "./splitters.ts";

const BRACKETS = String.raw`\[(?:[^\\\]]|\\.)*\]`;
const ESCAPE = String.raw`\\[dDsSwWtnr]|\\[^\w]`;
const PROPERTY = String.raw`\\[pP]\{[\w=]+\}`;
const CHARACTER = String.raw`[^\\^$*+?()[\]{}|]`;
const ONE_CLASS = new RegExp(`^(${BRACKETS}|${ESCAPE}|(${PROPERTY})|${CHARACTER})(\\+?)$`);

const UNKNOWN = 2;
const isSurrogate = (code: number): boolean => (code & 0xf800) === 0xd800;

export const newEdges = (): Int32Array => new Int32Array(2 * MAX_ITEMS + 2);

/** A byte for each character of a string, which is 1 for a member. */
const marks = new DataView(new ArrayBuffer(MAX_ITEMS));
const MARKED = Uint8Array.of(0, 1);

function findRuns(edges: Int32Array, members: Uint8Array, view: DataView, start: number, end: number): number {
  let count = 1;
  let was = 0;
  // Whether a word ends here is as good as random, so the loop has no branch on it.
  for (let at = start; at < end; at++) {
    const is = members[view.getUint8(at)];
    edges[count] = at;
    count += is ^ was;
    was = is;
  }
  edges[count] = edges[count + was] = end;
  return count >> 1;
}

function findSingles(edges: Int32Array, members: Uint8Array, view: DataView, start: number, end: number): number {
  let count = 1;
  for (let at = start; at < end; at++) {
    if (members[view.getUint8(at)] === 0) continue;
    edges[count++] = at;
    edges[count++] = at + 1;
  }
  edges[count] = end;
  return count >> 1;
}

/**
 * Its `find` methods list the edges of the matches: the text's start, each match's start and end, and the text's end.
 * They give the number of matches, or -1 for a text that they cannot do.
 */
export class CharacterClass {
  readonly #one: RegExp;
  readonly #takesRuns: boolean;
  /** By character code. Those beyond Latin-1 are found out as they come. */
  readonly #members = new Uint8Array(2 ** 16).fill(UNKNOWN);

  private constructor(one: RegExp, takesRuns: boolean) {
    this.#one = one;
    this.#takesRuns = takesRuns;
    for (let code = 0; code <= 0xff; code++) this.#learn(code);
  }

  /** Nothing for any other expression. */
  static of({ source, flags, unicode }: RegExp): CharacterClass | undefined {
    const [, one, property, plus] = ONE_CLASS.exec(source) ?? [];
    if (!one || (property && !unicode) || /[vy]/.test(flags)) return undefined;
    return new CharacterClass(new RegExp(one, flags.replace("g", "")), plus !== "");
  }

  #learn(code: number): number {
    return (this.#members[code] = Number(this.#one.test(String.fromCharCode(code))));
  }

  #find(edges: Int32Array, members: Uint8Array, view: DataView, start: number, end: number): number {
    edges[0] = start;
    return this.#takesRuns ? findRuns(edges, members, view, start, end) : findSingles(edges, members, view, start, end);
  }

  findInText(edges: Int32Array, view: DataView, start: number, end: number): number {
    return end - start < MAX_ITEMS ? this.#find(edges, this.#members, view, start, end) : -1;
  }

  findInString(edges: Int32Array, text: string): number {
    if (text.length >= MAX_ITEMS) return -1;
    const members = this.#members;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const is = members[code];
      if (is === UNKNOWN && isSurrogate(code)) return -1;
      marks.setUint8(at, is === UNKNOWN ? this.#learn(code) : is);
    }
    return this.#find(edges, MARKED, marks, 0, text.length);
  }
}
