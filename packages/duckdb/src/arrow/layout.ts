// What copying has in common in both directions. Each copy takes the places of the values that it wants, so that a
// window of a batch, the items of some lists and the entries of a dictionary are all read in the same way.
import { column, type DataType, type MapType, structOf } from "#schema";

/** Places in a vector or an Arrow array. `NONE` stands for a null. */
export type Places = Int32Array;
export const NONE = -1;

export function placesFrom(start: number, count: number): Places {
  const places = new Int32Array(count);
  for (let i = 0; i < count; i++) places[i] = start + i;
  return places;
}

/** Both systems keep a bit for each value, which is set unless it is null. */
export function withoutNulls(places: Places, validity: Uint8Array | null | undefined): Places {
  if (!validity) return places;
  const kept = places.slice();
  for (let i = 0; i < kept.length; i++) if (!(validity[kept[i] >> 3] & (1 << (kept[i] & 7)))) kept[i] = NONE;
  return kept;
}

/** The items of the lists at `places`, and where each list begins among them. */
export function itemsOf(
  places: Places,
  startOf: (place: number) => number,
  lengthOf: (place: number) => number,
): { items: Places; offsets: Int32Array } {
  const offsets = new Int32Array(places.length + 1);
  for (let i = 0; i < places.length; i++) offsets[i + 1] = offsets[i] + (places[i] === NONE ? 0 : lengthOf(places[i]));
  const items = new Int32Array(offsets[places.length]);
  for (let i = 0; i < places.length; i++) {
    if (places[i] === NONE) continue;
    for (let at = offsets[i], item = startOf(places[i]); at < offsets[i + 1]; at++) items[at] = item++;
  }
  return { items, offsets };
}

export const viewOf = (view: ArrayBufferView): DataView => new DataView(view.buffer, view.byteOffset, view.byteLength);

const wordsOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView, wordBytes: number) =>
  new (wordBytes === 4 ? Int32Array : wordBytes === 2 ? Int16Array : Int8Array)(
    buffer as ArrayBuffer,
    byteOffset,
    Math.floor(byteLength / wordBytes),
  );

function isRun(places: Places): boolean {
  for (let i = 1; i < places.length; i++) if (places[i] !== places[i - 1] + 1) return false;
  return places[0] >= 0;
}

/**
 * The values at `places`, each cut or widened, as a signed integer, from `bytes` to `newBytes`. A null is all zeros, so
 * that equal rows give equal bytes. It may be a view of `source`.
 */
export function gathered(source: ArrayBufferView, places: Places, bytes: number, newBytes = bytes): Uint8Array {
  if (bytes === newBytes && isRun(places) && (places[0] + places.length) * bytes <= source.byteLength)
    return new Uint8Array(source.buffer, source.byteOffset + places[0] * bytes, places.length * bytes);
  const result = new Uint8Array(places.length * newBytes);
  const [from, to] = [wordsOf(source, Math.min(bytes, 4)), wordsOf(result, Math.min(newBytes, 4))];
  const [words, newWords] = [Math.ceil(bytes / 4), Math.ceil(newBytes / 4)];
  const shared = Math.min(words, newWords);
  for (let i = 0; i < places.length; i++) {
    const place = places[i];
    if (place === NONE) continue;
    let word = 0;
    for (; word < shared; word++) to[i * newWords + word] = from[place * words + word];
    for (; word < newWords; word++) to[i * newWords + word] = from[place * words + words - 1] >> 31;
  }
  return result;
}

/** The size of the values that are the same bytes in both systems. */
export const PLAIN_BYTES: Partial<Record<DataType["kind"], number>> = {
  byte: 1,
  short: 2,
  integer: 4,
  float: 4,
  date: 4,
  long: 8,
  double: 8,
  timestamp: 8,
  timestamp_ntz: 8,
};

export const ARROW_DECIMAL_BYTES = 16;
export const DAY_MICROS = 86_400_000_000n;

/** In both systems a map is a list of these. */
export const entryOf = ({ key, value }: MapType): DataType => structOf([column("key", key), column("value", value)]);
