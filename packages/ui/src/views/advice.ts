import type { StageOperator } from "#plan";

/** What helps against skew depends on the operator that gathered the records. */
const SKEW_BY_KIND: Partial<Record<NonNullable<StageOperator["kind"]>, string>> = {
  join:
    "If one side is small, collect it, send it with sc.broadcast() and look keys up in map(). Otherwise filter the hot " +
    "keys out, or add a random suffix to them on one side and repeat them with every suffix on the other.",
  group:
    "If each group is only summed up, use reduceByKey or aggregateByKey, which combine before the shuffle. Otherwise " +
    "add a random suffix to the hot keys, and merge their parts afterwards.",
  combine:
    "One key's total is probably very large. Keep less in it, or add a random suffix to that key and merge twice.",
  sql: "Count the rows of each key to find the heavy ones. Filter them out, or use more columns as the key.",
  sort: "Equal keys stay in one partition. Add a second field to the key, so that they can be divided.",
};

export function skewAdvice(operator: StageOperator | undefined, isShuffled: boolean): string {
  if (!isShuffled)
    return "Call repartition() before the costly step. If the input is one large compressed file, split it.";
  return (
    (operator?.kind && SKEW_BY_KIND[operator.kind]) ??
    "A few keys probably hold most of the records: countByKey() on a sample finds them. Partition by a key with " +
      "more values, or call repartition() if equal keys need not meet."
  );
}
