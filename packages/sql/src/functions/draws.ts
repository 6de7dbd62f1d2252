import { marked, type Sql } from "../values/sql.ts";

export const PARTITION: Sql = marked("hibana_partition()", { isVolatile: true });
export const ROW: Sql = marked("hibana_row()", { isVolatile: true });
