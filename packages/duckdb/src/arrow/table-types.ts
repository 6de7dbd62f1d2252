// The commonly used part of flechette's types. Its own declarations fail to compile in a strict project that checks its
// libraries, so ours must not lead to them.

// biome-ignore lint/suspicious/noExplicitAny: as in a Row, a column's type is known only when the query runs
type Value = any;

export interface ArrowColumn extends Iterable<Value> {
  readonly length: number;
  readonly nullCount: number;
  at(index: number): Value;
  toArray(): ArrayLike<Value> & Iterable<Value>;
}

/** A `Table` of flechette's. */
export interface ArrowTable extends Iterable<Record<string, Value>> {
  readonly numRows: number;
  readonly numCols: number;
  readonly schema: { fields: { name: string; nullable: boolean; type: { typeId: number } }[] };
  getChild(name: string): ArrowColumn;
  getChildAt(index: number): ArrowColumn;
  select(names: string[], as?: string[]): ArrowTable;
  at(index: number): Record<string, Value>;
  toArray(): Record<string, Value>[];
  toColumns(): Record<string, ArrayLike<Value> & Iterable<Value>>;
}

/** Which JavaScript values a table's columns give. */
export interface ArrowOptions {
  useBigInt?: boolean;
  useBigIntTimestamp?: boolean;
  useDate?: boolean;
  useDecimalInt?: boolean;
  useMap?: boolean;
  useProxy?: boolean;
}

/** The options with which no value is rounded. */
export const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true } as const;
