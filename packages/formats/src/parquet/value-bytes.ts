import type { ColumnMetaData, FileMetaData } from "hyparquet";

const FIXED_BYTES = 8;

/** Spark keeps no bounds for a column whose values are longer than this. */
const UNBOUNDED_BYTES = 4096;

/** A dictionary hides how long its strings are. Their bounds tell, unless they were too long to be kept whole. */
function hiddenBytes(chunk: ColumnMetaData): number {
  const { type, encodings, statistics = {}, num_values, total_uncompressed_size } = chunk;
  const decoded = chunk.size_statistics?.unencoded_byte_array_data_bytes;
  if (decoded) return Number(decoded) / Number(num_values);
  const { min_value, max_value, is_max_value_exact, null_count, distinct_count } = statistics;
  if (type !== "BYTE_ARRAY" || null_count === num_values || !encodings.some(name => name.endsWith("DICTIONARY")))
    return 0;
  if (max_value !== undefined && is_max_value_exact !== false) {
    const lengthOf = (bound: unknown): number => (bound as { length?: number } | undefined)?.length ?? 0;
    return (lengthOf(min_value) + lengthOf(max_value)) / 2;
  }
  const bytes = Number(total_uncompressed_size);
  return distinct_count ? bytes / Number(distinct_count) : Math.min(bytes, UNBOUNDED_BYTES);
}

/** About what a row's value of each column takes in memory, by the column's name. */
export function valueBytesOf({ row_groups, num_rows }: FileMetaData): Map<string, number> {
  const found = new Map<string, number>();
  for (const { meta_data: chunk } of row_groups.flatMap(group => group.columns)) {
    if (!chunk) continue;
    const [name] = chunk.path_in_schema;
    const decoded = Number(chunk.num_values) * (FIXED_BYTES + hiddenBytes(chunk));
    const bytes = Math.max(Number(chunk.total_uncompressed_size), decoded);
    found.set(name, (found.get(name) ?? 0) + bytes / (Number(num_rows) || 1));
  }
  return found;
}
