/**
 * An array of the same numbers, stored as compactly as V8 can. V8 remembers for each literal what its arrays came to
 * hold, so integers and doubles each have their own.
 */
export function packedNumbers(numbers: Float64Array): number[] {
  if (numbers.every(number => Object.is(number | 0, number))) {
    const integers: number[] = [];
    for (let index = 0; index < numbers.length; index++) integers.push(numbers[index] | 0);
    return integers;
  }
  const doubles: number[] = [];
  for (let index = 0; index < numbers.length; index++) doubles.push(numbers[index]);
  return doubles;
}
