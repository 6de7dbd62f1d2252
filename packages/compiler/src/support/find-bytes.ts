import { type Code, get, i8x16, i32, i64, instantiate, repeatWhile, set, v128 } from "../backends/wasm.ts";

/** How many bytes are looked at together. The memory after the last must be readable up to a multiple of it. */
export const STRIDE = 64;

/** Places are written this many at a time, needed or not, which costs less than a branch for each. */
const BURST = 8;

const [AT, END, BYTE, MASK, OUT, NEXT_OUT, MATCHES, WANTED, MASKS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

const matchesAt = (offset: number): Code =>
  i64.shiftLeft(
    i64.fromI32(i8x16.bitmask(i8x16.equal(v128.and(v128.load(offset, get(AT)), get(MASKS)), get(WANTED)))),
    i64.of(offset),
  );

const writeLowest = (index: number): Code => [
  i32.store(4 * index, get(OUT), i32.add(get(AT), i32.fromI64(i64.trailingZeros(get(MATCHES))))),
  set(MATCHES, i64.and(get(MATCHES), i64.subtract(get(MATCHES), i64.of(1)))),
];

const BODY: Code = [
  set(WANTED, i8x16.splat(get(BYTE))),
  set(MASKS, i8x16.splat(get(MASK))),
  repeatWhile(
    [
      set(MATCHES, i64.or(i64.or(matchesAt(0), matchesAt(16)), i64.or(matchesAt(32), matchesAt(48)))),
      set(NEXT_OUT, i32.add(get(OUT), i32.shiftLeft(i32.fromI64(i64.ones(get(MATCHES))), i32.of(2)))),
      repeatWhile(
        [Array.from({ length: BURST }, (_, i) => writeLowest(i)), set(OUT, i32.add(get(OUT), i32.of(4 * BURST)))],
        i32.isLess(get(OUT), get(NEXT_OUT)),
      ),
      set(OUT, get(NEXT_OUT)),
      set(AT, i32.add(get(AT), i32.of(STRIDE))),
    ],
    i32.isLess(get(AT), get(END)),
  ),
  get(OUT),
];

/** `run(start, end, byte, mask, out)` lists from `out` on each place whose masked bits are `byte`. Gives where the list ends. */
export const byteFinder = (memoryBytes: number): ReturnType<typeof instantiate> =>
  instantiate({ parameters: 5, locals: ["i32", "i64", "v128", "v128"], body: BODY, memoryBytes });
