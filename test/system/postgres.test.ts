// Runs the PostgreSQL examples on two executors, against a real server.
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";
import { ROOT, startCluster } from "../support/cluster.mjs";
import { PASSWORD, startPostgres } from "../support/databases.mjs";
import { entriesIn } from "../support/files.mjs";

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

test("the nightly job merges what is new, and run twice changes nothing", async () => {
  await db.query(`
    drop table if exists orders;
    create table orders (id bigint primary key, state text, total numeric(10,2), updated_at timestamptz);
    insert into orders values (1, 'new', 9.5, '2026-01-01 10:00:00.000001Z'), (2, 'new', 20, '2026-01-01 11:00Z')`);
  const [inbox, warehouse] = [folderOf(), folderOf()];
  const send = (name, rows) => fs.writeFileSync(`${inbox}/${name}`, `id,state,total,updated_at\n${rows.join("\n")}\n`);
  async function night() {
    const command = ["submit", "--conf", `spark.sql.warehouse.dir=${warehouse}`, `${ROOT}/examples/nightly.ts`];
    const { code, stdout, stderr } = await cluster.run([...command, db.url.replace(/&password=.*/, ""), inbox], {
      env: { PGPASSWORD: PASSWORD },
    }).done;
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const stored = () =>
    entriesIn(warehouse).map(({ path }) => [path, fs.statSync(path).isFile() && fs.statSync(path).mtimeMs]);

  expect(await night()).toBe("2 new orders, 0 changed\n");

  await db.query("update orders set state = 'paid', updated_at = '2026-01-02 09:00:00.000001Z' where id = 1");
  send("a.csv", ["7,new,1.25,2026-01-02T08:00:00Z", "2,stale,0,2025-12-31T00:00:00Z"]);
  send("b.csv", ["7,paid,1.25,2026-01-02T08:30:00Z"]);
  expect(await night()).toBe("1 new orders, 1 changed\n");

  const before = stored();
  expect(await night()).toBe("0 new orders, 0 changed\n");
  expect(stored()).toEqual(before);

  const spark = await cluster.session();
  const rows = await spark.read.format("delta").load(`${warehouse}/orders`).orderBy("id").collect();
  await spark.stop();
  expect(rows.map(({ id, state, total, origin }) => `${id} ${state} ${total} ${origin}`)).toEqual([
    "1 paid 9.5 shop",
    "2 new 20 shop",
    "7 paid 1.25 partner",
  ]);
});
