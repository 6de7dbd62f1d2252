export interface OpenTable {
  /** To put after FROM. Its columns are those that were asked for. */
  sql: string;
  /** Gives a better error than the one with which the query failed, if this table's files are at fault. */
  causeOf?(error: Error): Promise<Error | undefined>;
  /** Call it once the query is over. It throws if a file changed meanwhile. */
  close(): Promise<void>;
}
