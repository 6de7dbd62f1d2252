// Summing up and printing measurements.

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Prints rows of strings in columns: the first `labels` of them aligned left, and the rest right. */
export function printColumns(rows, labels = 1) {
  const widths = rows[0].map((_, i) => Math.max(...rows.map(cells => cells[i].length)));
  for (const cells of rows)
    console.log(cells.map((cell, i) => (i < labels ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join("  "));
}
