import { describeRecord, HibanaError } from "#base";
import { copyRecord, ValueMap } from "#records";
import { poisson, seededRandom } from "./random.ts";

interface Draw {
  withReplacement: boolean;
  seed: number;
}

function* draw<T>(how: Draw, index: number, records: Iterable<T>, fractionOf: (record: T) => number): Iterable<T> {
  const random = seededRandom(how.seed, index);
  for (const record of records) {
    const fraction = fractionOf(record);
    const times = how.withReplacement ? poisson(random, fraction) : Number(random() < fraction);
    // The original goes last, since whatever receives it may change it.
    for (let i = 1; i < times; i++) yield copyRecord(record);
    if (times > 0) yield record;
  }
}

export function sample<T>(how: Draw, fraction: number, index: number, records: Iterable<T>): Iterable<T> {
  return draw(how, index, records, () => fraction);
}

export function sampleByKey(
  how: Draw & { byName: boolean },
  fractions: [unknown, number][],
  index: number,
  pairs: Iterable<[unknown, unknown]>,
): Iterable<unknown> {
  const byKey = new ValueMap<unknown, number>(fractions);
  return draw(how, index, pairs, ([key]) => {
    // The fractions were an object's fields, whose names are strings even when written as numbers.
    const fraction = byKey.get(how.byName && typeof key !== "object" ? String(key) : key);
    if (fraction !== undefined) return fraction;
    throw new HibanaError(
      `sampleByKey has no fraction for the key ${describeRecord(key)}. Give one for every key; 0 leaves a key out.`,
    );
  });
}

/** The records whose draw falls in [low, high). With one seed, ranges that do not overlap share no record. */
export function* sampleRange<T>(
  seed: number,
  low: number,
  high: number,
  index: number,
  records: Iterable<T>,
): Iterable<T> {
  const random = seededRandom(seed, index);
  for (const record of records) {
    const position = random();
    if (position >= low && position < high) yield record;
  }
}
