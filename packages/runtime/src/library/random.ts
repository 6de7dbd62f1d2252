/** Gives numbers that are uniform in [0, 1). */
export type Random = () => number;

/** Spreads every bit of a 32-bit integer over all the others. */
export function scramble(bits: number): number {
  let x = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

/** An SFC32 generator. Each `stream` of a seed is independent, so that partitions do not repeat each other's draws. */
export function seededRandom(seed: number, stream: number): Random {
  const state = Int32Array.of(scramble(seed), scramble(Math.floor(seed / 2 ** 32)), scramble(stream), 1);
  const next = (): number => {
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return (result >>> 0) / 2 ** 32;
  };
  // The first outputs of neighbouring seeds are alike.
  for (let i = 0; i < 16; i++) next();
  return next;
}

/** A draw from the Poisson distribution: how many events, a mean of one apart, fall within `mean`. */
export function poisson(random: Random, mean: number): number {
  let events = 0;
  for (let time = -Math.log1p(-random()); time < mean; time -= Math.log1p(-random())) events++;
  return events;
}
