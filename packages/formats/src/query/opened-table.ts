export interface OpenTable {
  /** To put after FROM. Its columns are those that were asked for. */
  sql: string;
  /** Call it once the query is over. It throws if a file changed meanwhile. */
  close(): Promise<void>;
}
