// Debian's PostgreSQL and MariaDB, each on a free loopback port with a scratch folder of its own.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import pg from "pg";
import { reservePort } from "./network.mjs";
import { eventually } from "./processes.mjs";

export const PASSWORD = "p@ss/w0rd?&#'x";

const run = promisify(execFile);
const idOf = flag => Number(execFileSync("id", [flag, "postgres"]));

/** The server refuses to run as root. */
export const postgresOwner = () => (process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined);

/** `settings` are the server's. The result's `query` gives rows as arrays of text. Its user is `etl`. */
export async function startPostgres(settings = { fsync: "off" }) {
  const bin = `/usr/lib/postgresql/${fs.readdirSync("/usr/lib/postgresql").at(-1)}/bin`;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-postgres-"));
  const owner = postgresOwner();
  if (owner) fs.chownSync(folder, owner.uid, owner.gid);
  const control = (program, ...args) =>
    run(`${bin}/${program}`, ["-D", `${folder}/data`, ...args], { ...owner, cwd: folder });
  const port = await reservePort();
  const flags = Object.entries({ listen_addresses: "127.0.0.1", port, ...settings }).map(
    pair => `-c ${pair.join("=")}`,
  );
  const access = ["--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256"];
  await control("initdb", ...access, "--encoding=UTF8", "--locale=C", "--no-sync");
  await control("pg_ctl", "start", "--wait", `--log=${folder}/log`, `--options=-k ${folder} ${flags.join(" ")}`);
  const client = new pg.Client({ host: folder, port, user: "postgres", types: { getTypeParser: () => text => text } });
  await client.connect();
  await client.query(`create user etl password ${client.escapeLiteral(PASSWORD)}; grant all on schema public to etl`);
  await client.query("set role etl; set time zone 'UTC'");
  return {
    folder,
    port,
    psql: [`${bin}/psql`, "--no-psqlrc", "--quiet", `host=127.0.0.1 port=${port} user=etl dbname=postgres`],
    url: `jdbc:postgresql://127.0.0.1:${port}/postgres?user=etl&password=${encodeURIComponent(PASSWORD)}`,
    query: async text => [await client.query({ text, rowMode: "array" })].flat().at(-1).rows,
    async stop() {
      await client.end();
      await control("pg_ctl", "stop", "--mode=immediate");
      fs.rmSync(folder, { recursive: true });
    },
  };
}

/** The same for MariaDB, with `flags` for the server. */
export async function startMariadb(flags = []) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-mariadb-"));
  const [port, socketPath] = [await reservePort(), `${folder}/socket`];
  const common = [
    "--no-defaults",
    `--datadir=${folder}/data`,
    `--user=${os.userInfo().username}`,
    "--innodb-log-file-size=8M",
  ];
  await run("mariadb-install-db", [...common, "--auth-root-authentication-method=normal", "--skip-test-db"]);
  const listening = ["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${socketPath}`];
  const server = spawn(
    "/usr/sbin/mariadbd",
    [...common, ...listening, ...flags, "--innodb-flush-log-at-trx-commit=0"],
    {
      stdio: "ignore",
    },
  );
  const options = {
    socketPath,
    user: "root",
    multipleStatements: true,
    rowsAsArray: true,
    typeCast: field => field.string("utf8"),
  };
  const client = await eventually(() => mysql.createConnection(options).catch(() => {}), "MariaDB to start");
  await client.query(`create database shop; use shop; set time_zone = '+00:00', sql_mode = '';
    create user etl@'127.0.0.1' identified by ${client.escape(PASSWORD)}; grant all on shop.* to etl@'127.0.0.1'`);
  return {
    port,
    url: `jdbc:mysql://127.0.0.1:${port}/shop?user=etl&password=${encodeURIComponent(PASSWORD)}`,
    query: async text => (await client.query(text))[0],
    async stop() {
      client.destroy();
      server.kill("SIGKILL");
      await once(server, "exit");
      fs.rmSync(folder, { recursive: true });
    },
  };
}
