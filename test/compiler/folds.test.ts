// Actions that fold a partition, whose records a compiled loop hands over as numbers.
import { expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";

const same = await bothWays();
const ids = sc => sc.range(0, 13_000, 1, 2);

const FOLDS = {
  "fractions, whose sum depends on their order": sc =>
    ids(sc)
      .map(id => 1 / (id + 1))
      .sum(),
  "pairs, of which few are left": sc =>
    ids(sc)
      .filter(id => id > 6400 && id % 50 === 0)
      .map(id => [1, id / 7])
      .reduce((a, b) => [a[0] + b[0], a[1] / 2 + b[1]]),
  "a total of another shape, changed in place": sc =>
    ids(sc)
      .map(id => id % 97)
      .aggregate(
        { count: 0, sum: 0.5 },
        (total, value) => {
          total.count++;
          total.sum += value;
          return total;
        },
        (a, b) => ({ count: a.count + b.count, sum: a.sum + b.sum }),
      ),
  "one record that turns the total into text": sc =>
    ids(sc)
      .map(id => (id === 5000 ? "x" : id % 3))
      .reduce((a, b) => a + b),
  "a record that fails a guard after giving a result": sc =>
    ids(sc)
      .flatMap(id => [id, id + 0.25])
      .map(value => (value % 1000 === 7.25 ? Number(BigInt(7) + 1n) : value))
      .reduce((a, b) => a / 2 + b),
  "a late bigint": sc =>
    ids(sc)
      .map(id => (id === 12_000 ? BigInt(id) : id))
      .sum(),
};

test.each(Object.keys(FOLDS))("folded as plain: %s", async name => {
  expect(await same(FOLDS[name])).toHaveProperty("value");
});

test("a reducer's error is the same", async () => {
  const { error } = await same(sc =>
    ids(sc)
      .map(id => (id === 12_000 ? null : [id]))
      .reduce((a, b) => [a[0] + b[0]]),
  );
  expect(error!.join()).toContain("null");
});
