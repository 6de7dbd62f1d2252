// PostgreSQL and MySQL. A `Dialect` writes a database's SQL, and a `Session` moves rows. Only a session loads a client.
export { connect, dialectOf } from "./connect.ts";
export { ATTEMPT_VALUE, ConnectionLost, type Session } from "./contract.ts";
export { parseTableName } from "./names.ts";
export { rangeConditions } from "./ranges.ts";
export { DatabaseRelation } from "./relation.ts";
export { writeStaged } from "./staged-write.ts";
