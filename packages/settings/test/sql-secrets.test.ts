import { expect, test } from "vitest";
import { hideInSql } from "../src/secrets.ts";

test.for([
  [
    "OPTIONS (user 'ann', password 'it''s mine', dbtable 't')",
    "OPTIONS (user 'ann', password '(hidden)', dbtable 't')",
  ],
  [`OPTIONS ('fs.s3a.secret.key' = "a b", 'x' = 'y')`, "OPTIONS ('fs.s3a.secret.key' = '(hidden)', 'x' = 'y')"],
  ["url 'jdbc:mysql://db/x?password=pw'", "url 'jdbc:mysql://db/x?password=(hidden)'"],
  ["FROM parquet.`s3a://id:pw@bucket/t`", "FROM parquet.`s3a://(hidden)@bucket/t`"],
  ["SELECT aes_encrypt(card, '0123456789abcdef')", "SELECT aes_encrypt(card, '(hidden)')"],
  ["compute: aes_encrypt(card, 0123456789abcdef)", "compute: aes_encrypt((hidden))"],
])("%s loses its secret", ([sql, shown]) => expect(hideInSql(sql)).toBe(shown));

test("comparisons of keys are no secrets", () => {
  const sql = "SELECT * FROM a JOIN b ON a.custkey=b.custkey WHERE key = 'x' AND mail = 'ann@example.org'";
  expect(hideInSql(sql)).toBe(sql);
});
