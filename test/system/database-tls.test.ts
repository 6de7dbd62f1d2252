import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SparkSession } from "hibana";
import selfsigned from "selfsigned";
import { afterAll, expect, test } from "vitest";
import { postgresOwner, startMariadb, startPostgres } from "../support/databases.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-database-tls-"));
const [cert, key] = ["cert.pem", "key.pem"].map(name => path.join(folder, name));
const pems = await selfsigned.generate([{ name: "commonName", value: "db.example" }], { algorithm: "sha256" });
fs.writeFileSync(cert, pems.cert);
fs.writeFileSync(key, pems.private, { mode: 0o600 });
const owner = postgresOwner();
if (owner) for (const file of [folder, key]) fs.chownSync(file, owner.uid, owner.gid);

const [postgres, mariadb] = await Promise.all([
  startPostgres({ ssl: "on", ssl_cert_file: cert, ssl_key_file: key }),
  startMariadb([`--ssl-cert=${cert}`, `--ssl-key=${key}`]),
]);
const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(async () => {
  await Promise.all([spark.stop(), postgres.stop(), mariadb.stop()]);
  fs.rmSync(folder, { recursive: true });
});

test.each([
  ["PostgreSQL", postgres.url, "select ssl from pg_stat_ssl where pid = pg_backend_pid()"],
  [
    "MariaDB",
    mariadb.url,
    "select variable_value <> '' from information_schema.session_status where variable_name = 'ssl_version'",
  ],
])("%s is reached over TLS, and its certificate is checked as far as sslmode says", async (_, url, query) => {
  const isEncrypted = async options =>
    Boolean(
      Object.values(
        await spark.read
          .format("jdbc")
          .options({ url, query, ...options })
          .load()
          .first(),
      )[0],
    );
  expect(await isEncrypted({})).toBe(true);
  expect(await isEncrypted({ sslmode: "disable" })).toBe(false);
  expect(await isEncrypted({ sslmode: "verify-ca", sslrootcert: cert })).toBe(true);
  await expect(isEncrypted({ sslmode: "verify-ca" })).rejects.toThrow(/self.signed.*sslrootcert/);
  await expect(isEncrypted({ ssl: true, sslrootcert: cert })).rejects.toThrow(/does not match.*sslmode/);
  await spark.range(50_000).write.jdbc(url, "ids");
  expect(await spark.read.jdbc(url, "ids").selectExpr("sum(id) as total").first()).toEqual({ total: 1249975000 });
});
