// Names the keys that have skewed a query's task. It costs a further scan of the keys' columns, so it is done only for a
// shuffle's partition that has proved to be much larger than the average.
import type { Connection } from "#duckdb";
import type { HotKey, ShuffleKeys } from "#plan";
import { quoteText } from "#schema";
import { LEAST_HOT_SHARE } from "../keyed/key-sample.ts";

/** Of two partitions, one that has three times the other's rows has this many times their average. */
const CROWDED_FACTOR = 1.5;
const SAMPLE_ROWS = 2000;
const MAX_VALUE_LENGTH = 80;

export const isCrowded = (rows: number, { averageRows }: ShuffleKeys): boolean => rows > CROWDED_FACTOR * averageRows;

/** Each is named as in `city = 'Porto', zone = NULL`. */
export async function sampleHotKeys(
  connection: Connection,
  table: string,
  { columns }: ShuffleKeys,
): Promise<HotKey[]> {
  const keys = columns.map((_, index) => `key_${index}`);
  const picked = columns.map(({ position }, index) => `#${position + 1} AS ${keys[index]}`);
  const named = columns.map(({ label }, index) => {
    const text = `left(CAST(${keys[index]} AS VARCHAR), ${MAX_VALUE_LENGTH})`;
    const value = `if(typeof(${keys[index]}) = 'VARCHAR', '''' || ${text} || '''', ${text})`;
    return `${quoteText(`${label} = `)} || coalesce(${value}, 'NULL')`;
  });
  const result = await connection.runAndReadAll(`
    SELECT concat_ws(', ', ${named}), share * (SELECT count(*) FROM ${table})
    FROM (
      SELECT ${keys}, count(*) / sum(count(*)) OVER () AS share
      FROM (SELECT ${picked} FROM ${table} USING SAMPLE reservoir(${SAMPLE_ROWS} ROWS) REPEATABLE (1))
      GROUP BY ${keys})
    WHERE share >= ${LEAST_HOT_SHARE}`);
  return result.getRows().map(([key, rows]) => ({ key: String(key), records: Math.round(Number(rows)) }));
}
