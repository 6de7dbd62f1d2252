import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { RDD } from "hibana";
import { afterAll, expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";

const agree = await bothWays();

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "compiled-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const NAMES = ["ada", "Bo", " cy ", "", "a-very-long-name-of-many-parts", "zoë", "Жора", "🔥"];
const AMOUNTS = ["1", "25", "-3", "4.50", "12345678", "123456789012", "007", "-0", "1e3", "", " 8", "x", "0x10"];
const pick = <T>(items: T[], i: number, usual: number) => items[i % 37 === 0 ? (i / 37) % items.length : i % usual];
const lines = Array.from({ length: 5000 }, (_, i) =>
  i % 501 === 500
    ? "short"
    : `${i % 97},${pick(NAMES, i, 5)},${pick(AMOUNTS, i, 6)},2024-0${1 + (i % 9)}-1${i % 7},a|b${i % 3}|c`,
);
const file = path.join(folder, "rows.csv");
fs.writeFileSync(file, lines.map((line, i) => line + (i > 3000 ? "\r\n" : "\n")).join(""));

class Sale {
  id: number;
  name: string | null;
  tax = 0.25;

  constructor(id: number, name: string | null) {
    this.id = id;
    this.name = name;
  }

  static parse(line: string) {
    const [id, name] = line.split(",");
    return new Sale(Number(id), name || null);
  }

  get label() {
    return `${this.name ?? "nobody"}#${this.id}`;
  }

  costs(price: number) {
    return price * (1 + this.tax);
  }
}

class Refund extends Sale {
  reason = "none";
}

function* pairsOf(items: number[]) {
  for (let i = 0; i < items.length; i++) for (let j = i + 1; j < items.length; j++) yield [items[i], items[j]];
}

const add = (a: number, b: number) => a + b;
const fields = (rows: RDD<string>) => rows.map(line => line.split(",")).filter(f => f.length > 2);
const byId = (rows: RDD<string>): RDD<any> =>
  fields(rows).map(f => [Number(f[0]), { name: f[1], amount: Number(f[2]) }]);
const RATES = new Map([
  ["ada", 2],
  ["Bo", 3],
]);

const PIPELINES: Record<string, (rows: RDD<string>) => RDD<any>> = {
  "words into sums": rows =>
    rows
      .flatMap(line => line.split(","))
      .map(word => [word, 1])
      .reduceByKey(add, 3),
  "every way to read a number": rows =>
    fields(rows).map(f => [Number(f[2]), +f[2], Number.parseFloat(f[2]), Number.parseInt(f[2], 10), (f[2] as any) * 2]),
  "fields that may be missing": rows =>
    rows.map(line => line.split(",")).map(([id, name, amount = "none"]) => ({ id, name, amount })),
  "a split within a split": rows =>
    fields(rows)
      .flatMap(f => f[4].split("|").map((tag, i) => [[tag, f[3].split("-")[1], i], f[1].length]))
      .reduceByKey(Math.max),
  "methods of strings": rows =>
    fields(rows).map(([, name, , day]) => [
      name.trim(),
      name.slice(1, -1),
      name.substring(3, 1),
      name.toUpperCase(),
      name.startsWith("a-ve"),
      name.endsWith("o"),
      name.indexOf("y"),
      name.charCodeAt(1),
      name < "b",
      day >= "2024-05",
      name === "ada",
      name.padStart(5),
      /^[a-z]+$/.test(name),
      name.replace(/-/g, "_"),
      name[0],
    ]),
  "objects as keys and totals": rows =>
    fields(rows)
      .map(f => [
        { month: f[3].slice(0, 7), name: f[1] },
        { n: 1, sum: Number(f[2]) },
      ])
      .reduceByKey((a, b) => ({ n: a.n + b.n, sum: a.sum + b.sum })),
  "a total that is changed in place": rows =>
    byId(rows)
      .mapValues(row => row.amount)
      .aggregateByKey(
        { n: 0, most: -Infinity },
        (total: any, amount: any) => {
          total.n++;
          if (amount > total.most) total.most = amount;
          return total;
        },
        (a, b) => ({ n: a.n + b.n, most: Math.max(a.most, b.most) }),
      ),
  "totals that stop being numbers": rows =>
    rows
      .zipWithIndex()
      .map(([, i]) => [i % 5, i === 4000 ? "text" : i])
      .reduceByKey((a: any, b: any) => a + b),
  "instances with getters and methods": rows =>
    rows
      .map(Sale.parse)
      .repartition(2)
      .filter(sale => sale.id % 2 === 0)
      .map(sale => [sale.label, sale.costs(4)]),
  "a class that extends another": rows =>
    fields(rows)
      .map(f => new Refund(Number(f[0]), f[1]))
      .map(refund => [refund.label, refund]),
  groups: rows =>
    byId(rows)
      .groupByKey(2)
      .mapValues((all: any[]) => [
        all.length,
        all
          .filter(row => row.amount > 4)
          .map(row => row.name)
          .join("+"),
        all.find(row => row.amount < 0)?.name,
        all.reduce((sum, row) => sum + row.name.length, 0),
      ]),
  "sorted groups": rows =>
    byId(rows)
      .groupByKey(2)
      .mapValues((all: any[]) =>
        all.toSorted((a, b) => b.amount - a.amount || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0)).slice(0, 3),
      ),
  "an outer join": rows => {
    const some = byId(rows)
      .filter(([id]) => id % 3 === 0)
      .reduceByKey(first => first);
    return byId(rows)
      .leftOuterJoin(some)
      .map(([id, [row, other]]: any) => [[other?.name ?? "unlisted", id % 4], row.amount])
      .reduceByKey(add);
  },
  "a generator": rows =>
    byId(rows)
      .mapValues(row => row.name.length)
      .groupByKey()
      .flatMap(([, sizes]: any) => pairsOf(sizes.slice(0, 6)))
      .map(pair => [pair, 1])
      .reduceByKey(add),
  "a sort by text": rows =>
    rows
      .keyBy(line => line.slice(0, 8))
      .sortByKey(false, 3)
      .map(([key, line]) => key + line.length),
  distinct: rows =>
    fields(rows)
      .map(f => [f[1], Number(f[2])])
      .distinct(2),
  "loops, early returns and a switch": rows =>
    rows.flatMap(line => {
      if (!line.includes(",")) return [];
      const found = [];
      for (const part of line.split(",")) {
        if (part === "") continue;
        if (part.startsWith("2024")) break;
        switch (part.length) {
          case 1:
            found.push(0);
            break;
          default:
            found.push(part.length);
        }
      }
      return found;
    }),
  "runs within a list of lists": rows =>
    fields(rows).map(f => {
      const runs: string[][] = [];
      for (const field of f) {
        if (runs.length === 0 || field.length > 2) runs.push([field]);
        else runs.at(-1)!.push(field);
      }
      return runs.map(run => `${run.length} ${run[0]} ${run.at(-1)}`).join();
    }),
  "a list that is begun anew": rows =>
    fields(rows)
      .flatMap(function* (f) {
        let run: { size: number }[] = [];
        for (const field of f) {
          if (run.length > 0 && field.length < 3) {
            yield run;
            run = [];
          }
          run.push({ size: field.length });
        }
        yield run;
      })
      .map(run => run.reduce((sum, { size }) => 10 * sum + size, 0)),
  "lists that grow by turns, and are kept": rows =>
    fields(rows).map(f => {
      let [a, b] = [[0], [1]];
      for (const field of f) {
        a.push(field.length);
        [a, b] = [b, a];
      }
      return f.length % 2 ? a.join() + b.join() : [a, b, a === b];
    }),
  "totals that are lists": rows =>
    byId(rows).aggregateByKey(
      [] as any[],
      (best, next) => [...best, next].sort((a, b) => b.amount - a.amount).slice(0, 3),
      (a, b) => [...a, ...b].slice(0, 4),
    ),
  "a function after one that is not compiled": rows =>
    rows
      .map(line => encodeURI(Reflect.get([line], 0)))
      .map(line => line.split(",").map(field => field.slice(1).length)),
  "a rare branch with an effect": rows => {
    const odd = { count: 0 };
    return rows.flatMap(line => {
      const f = line.split(",");
      if (f.length < 3) return [`odd line ${++odd.count}`];
      return [f[0], f[2] === "x" ? String(Reflect.has(f, 1)) : f[2]];
    });
  },
  "a handler that changes what the rest reads": rows => {
    const odd = { count: 0 };
    return rows.map(line => {
      try {
        return line.split(",")[1].length + odd.count;
      } catch {
        return odd.count++;
      }
    });
  },
  "steps after an iterator": rows =>
    rows.mapPartitions(lines => lines).map(line => line.split(",").map(field => Number(field) || field.length)),
  "an object from entries": rows =>
    rows.map(line => {
      const byPrefix = Object.fromEntries(line.split(",").map(field => field.split("-")));
      return [byPrefix["2024"], byPrefix.a, byPrefix.ada ?? "none", byPrefix[""]];
    }),
  "an object from entries that is kept": rows =>
    fields(rows).map(f => Object.fromEntries(f.map((field, index) => [field.slice(0, 1), { index }]))),
  "one of two lists": rows =>
    fields(rows).flatMap(f => {
      const parts = f[1] === "ada" ? f[3].split("-") : f[1] ? f[4].split("|") : [];
      return parts.map(part => `${parts.length}${part}`);
    }),
  "a captured map": rows => fields(rows).map(f => [f[1], (RATES.get(f[1]) ?? 1) * Number(f[2])]),
  "one object in several records": rows =>
    fields(rows)
      .flatMap(f => {
        const shared = { seen: 0 };
        return f.map(() => shared);
      })
      .map(shared => ++shared.seen),
  "an object that a later, plain step changes between two results": rows =>
    fields(rows)
      .flatMap(f => {
        const shared = { seen: 0 };
        return f.map(() => shared);
      })
      .map(shared => ({ shared, before: shared.seen }))
      .map(({ shared, before }) => Reflect.set(shared, "seen", before + 1) && before),
  "a step with an effect among others": rows => {
    const seen = new Set<string>();
    return fields(rows)
      .filter(f => !seen.has(f[0]))
      .map(f => seen.add(f[0]) && f[0])
      .map(id => id.split("").length);
  },
  "a promise for some records": rows =>
    rows.map(line => line.split(",")[2]).map(amount => (amount === "x" ? Promise.resolve(0) : amount)),
};

test.each(Object.entries(PIPELINES))("compiled as plain: %s", async (_, pipeline) => {
  const { value, error } = await agree(sc => pipeline(sc.textFile(file, 2)).collect());
  expect(error).toBeUndefined();
  expect(value.length).toBeGreaterThan(4);
});

test.each(Object.entries(PIPELINES).slice(0, -1))("compiled before an iterator: %s", async (_, pipeline) => {
  const { error } = await agree(sc =>
    pipeline(sc.textFile(file, 1))
      .mapPartitions(records => [[...records].filter((_, index) => index % 3 === 0)])
      .collect(),
  );
  expect(error).toBeUndefined();
});

test("steps that run ahead of an iterator raise no error for a record that is never asked for", async () => {
  const { value } = await agree(sc =>
    sc
      .textFile(file, 1)
      .map(line => line.split(",")[1].trim())
      .mapPartitions(names => [names[Symbol.iterator]().next().value])
      .collect(),
  );
  expect(value).toEqual(["ada"]);
});

test("an error comes from the user's own function, with its stack", async () => {
  const { error } = await agree(sc =>
    sc
      .textFile(file, 1)
      .map(line => line.split(",")[1].trim())
      .collect(),
  );
  expect(error![0]).toContain("Cannot read properties of undefined");
  expect(error![1]).toContain("pipelines.test.ts");
});

test("a later job has its own captured values", async () => {
  for (const [column, separator] of [
    [0, ","],
    [1, ","],
    [2, "-"],
    [0, "|"],
  ] as const) {
    await agree(sc =>
      sc
        .textFile(file, 1)
        .map(line => line.split(separator)[column])
        .collect(),
    );
  }
});

const spilling = await bothWays({ "hibana.task.spillThreshold": "64k" });

test("typed totals spill, and give the same records in the same order", async () => {
  const { value } = await spilling(sc =>
    sc
      .range(0, 12_000, 1, 2)
      .map(i => [(i * 7919) % 5003, [1, i / 3]])
      .reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]])
      .collect(),
  );
  expect(value).toHaveLength(5003);
});
