import { mixBits } from "#records";

/** Gives numbers that are uniform in [0, 1). */
export type Random = () => number;

/** An SFC32 generator. Each `stream` of a seed is independent, so that partitions do not repeat each other's draws. */
export function seededRandom(seed: number, stream: number): Random {
  const state = Int32Array.of(mixBits(seed), mixBits(Math.floor(seed / 2 ** 32)), mixBits(stream), 1);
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
  const gap = (): number => -Math.log1p(-random());
  let events = 0;
  for (let time = gap(); time < mean; time += gap()) events++;
  return events;
}
