import { hashKey, mixBits } from "#records";

/** A HyperLogLog sketch of `2 ** precision` registers. Two sketches merge by taking the larger of each register. */
export function sketchDistinct(precision: number, _index: number, records: Iterable<unknown>): [Uint8Array] {
  const registers = new Uint8Array(2 ** precision);
  const stopBit = 1 << (precision - 1);
  for (const record of records) {
    const hash = mixBits(hashKey(record));
    const register = hash >>> (32 - precision);
    registers[register] = Math.max(registers[register], Math.clz32((hash << precision) | stopBit) + 1);
  }
  return [registers];
}

export function estimateDistinct(registers: Uint8Array): number {
  const size = registers.length;
  let [empty, weight] = [0, 0];
  for (const rank of registers) {
    if (rank === 0) empty++;
    else weight += 2 ** -rank;
  }
  if (empty === size) return 0;
  // Ertl's series stands in for the empty registers, which removes the bias at small counts without a table.
  let power = empty / size;
  let series = power;
  for (let scale = 1; power > 0; scale *= 2) {
    power *= power;
    series += power * scale;
  }
  const hashes = (size * size) / (2 * Math.LN2 * (size * series + weight));
  // Distinct records begin to share 32-bit hashes in the hundreds of millions.
  return Math.round(-(2 ** 32) * Math.log1p(-Math.min(hashes / 2 ** 32, 0.999)));
}
