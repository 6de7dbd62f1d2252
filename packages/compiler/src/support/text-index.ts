// The strings in a captured Set or Map, by their bytes, so that a word is looked up without being made and hashed by V8.
// Other code may change the collection between two calls of a loop, so each call first compares it with the index. That
// and building the index wait until enough look-ups have gone to the collection itself to pay for them.
import { hashText, TEXT_PADDING, type TextSource } from "#records";
import { compareTexts, isLatin1 } from "./text.ts";

type Collection = Set<unknown> | Map<unknown, unknown>;

/** Beyond these, an index would take memory that no task has counted on. */
const MAX_KEYS = 2 ** 17;
const MAX_CHARACTERS = 2 ** 22;

const indices = new WeakMap<Collection, TextIndex>();

const isText = (key: unknown): key is string => typeof key === "string" && isLatin1(key);

export class TextIndex {
  readonly #collection: Collection;
  /** As they were when the index was built. */
  #keys: unknown[] = [];
  #values: unknown[] = [];
  /** The keys' bytes, end to end. */
  #view = new DataView(new ArrayBuffer(0));
  #ends = new Int32Array(1);
  /** Pairs of a hash and one more than its key's number. At most a quarter are in use, since most look-ups fail. */
  #slots = new Int32Array(4);
  #shift = 31;
  #isCurrent = false;
  #lookUpsToWait = 0;

  private constructor(collection: Collection) {
    this.#collection = collection;
    this.#distrust();
  }

  /** To be asked at the start of each call of a loop. */
  static of(collection: Collection, isConstant: boolean): TextIndex {
    let index = indices.get(collection);
    if (!index) indices.set(collection, (index = new TextIndex(collection)));
    else if (!isConstant) index.#distrust();
    return index;
  }

  has(source: TextSource, view: DataView, start: number, end: number): boolean {
    if (this.#isCurrent || this.#catchUp()) return this.#find(view, start, end) >= 0;
    return this.#collection.has(source.slice(start, end));
  }

  get(source: TextSource, view: DataView, start: number, end: number): unknown {
    if (!this.#isCurrent && !this.#catchUp())
      return (this.#collection as Map<unknown, unknown>).get(source.slice(start, end));
    const number = this.#find(view, start, end);
    return number < 0 ? undefined : this.#values[number];
  }

  #distrust(): void {
    const { size } = this.#collection;
    this.#isCurrent = false;
    this.#lookUpsToWait = size > MAX_KEYS ? Infinity : 2 * size + 4;
  }

  #catchUp(): boolean {
    if (this.#lookUpsToWait-- > 0) return false;
    const [keys, values] = [[...this.#collection.keys()], [...this.#collection.values()]];
    const isSame = keys.length === this.#keys.length && keys.every((key, i) => key === this.#keys[i]);
    this.#values = values;
    this.#isCurrent = isSame || this.#build(keys);
    if (!this.#isCurrent) this.#lookUpsToWait = Infinity;
    return this.#isCurrent;
  }

  #firstSlotOf(hash: number): number {
    return 2 * (Math.imul(hash, 0x9e3779b1) >>> this.#shift);
  }

  #build(keys: unknown[]): boolean {
    const texts = keys.map(key => (isText(key) ? key : undefined));
    const size = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
    if (size > MAX_CHARACTERS) return false;
    const bytes = Buffer.alloc(size + TEXT_PADDING);
    bytes.write(texts.join(""), "latin1");
    this.#keys = keys;
    this.#shift = Math.clz32(4 * keys.length + 1);
    const view = (this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    const ends = (this.#ends = new Int32Array(keys.length + 1));
    const slots = (this.#slots = new Int32Array(2 << (32 - this.#shift)));
    for (const [number, text] of texts.entries()) {
      ends[number + 1] = ends[number] + (text?.length ?? 0);
      if (text === undefined) continue;
      const hash = hashText(view, ends[number], ends[number + 1]) | 0;
      let slot = this.#firstSlotOf(hash);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = hash;
      slots[slot + 1] = number + 1;
    }
    return true;
  }

  /** The key's number, or -1. */
  #find(view: DataView, start: number, end: number): number {
    const slots = this.#slots;
    const ends = this.#ends;
    const hash = hashText(view, start, end) | 0;
    for (let slot = this.#firstSlotOf(hash); ; slot = (slot + 2) & (slots.length - 1)) {
      const number = slots[slot + 1] - 1;
      if (number < 0) return -1;
      if (slots[slot] === hash && compareTexts(view, start, end, this.#view, ends[number], ends[number + 1]) === 0)
        return number;
    }
  }
}
