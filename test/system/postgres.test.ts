// Runs the PostgreSQL example on two executors, against a real server.
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { ROOT, startCluster } from "../support/cluster.mjs";
import { startPostgres } from "../support/databases.mjs";

const CUSTOMERS = 2000;

const db = await startPostgres({ log_connections: "on" });
afterAll(() => db.stop());
const url = db.url.replace("jdbc:", "");

const cluster = await startCluster({ executors: 2, cores: 1 });
afterAll(() => cluster.stop());

test("an idempotent load stays exact through a retry, with one pool for each slot", async () => {
  // A sequence is not rolled back, so just one insert fails, after its task has committed others.
  await db.query(`
    create table orders as
      select id, id % ${CUSTOMERS} as customer, id % 97 as cents from generate_series(1, 40000) as id;
    create table customer_totals (customer int primary key, orders int, cents bigint);
    create sequence rows_seen;
    create function fail_once() returns trigger language plpgsql as $$ begin
      if nextval('rows_seen') = ${CUSTOMERS / 2} then raise 'the load is interrupted'; end if;
      return new;
    end $$;
    create trigger fail_once before insert on customer_totals for each row execute function fail_once();`);
  // The pool drops a connection whose query fails, and opens another.
  const reconnections = 1;

  const { code, stdout, stderr } = await cluster.run(
    ["submit", "--env", "PG_URL", `${ROOT}/examples/postgres-load.ts`],
    {
      env: { PG_URL: `${url}&application_name=load` },
    },
  ).done;
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: `wrote the totals of ${CUSTOMERS} customers\n` });

  expect(await db.query("select customer, orders, cents from customer_totals order by 1")).toEqual(
    await db.query("select customer, count(*)::int as orders, sum(cents) as cents from orders group by 1 order by 1"),
  );
  expect(Number((await db.query("select last_value from rows_seen"))[0][0])).toBeGreaterThan(CUSTOMERS);

  // Sixteen tasks and a retry ran in two slots. The driver made a connection too.
  const connections = fs
    .readFileSync(`${db.folder}/log`, "utf8")
    .match(/connection authorized.*application_name=load/g);
  expect(connections).toHaveLength(2 + 1 + reconnections);
});
