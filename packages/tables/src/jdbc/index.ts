// PostgreSQL and MySQL. A `Dialect` writes a database's SQL, and a `Session` moves rows. Only a session loads a client.
export { connect, dialectOf, withSession } from "./connect.ts";
export { ATTEMPT_VALUE, ConnectionLost, type Session, type TableName } from "./contract.ts";
export { parseTableName } from "./names.ts";
export { type Bound, rangeConditions } from "./ranges.ts";
export { DatabaseRelation } from "./relation.ts";
export { type WriteOrder, writeStaged } from "./staged-write.ts";
