// Walks an optimised query from its sources up, and cuts it into stages wherever rows must move.

import type { Item, NodeOf, PlanTree, Subplan } from "#duckdb";
import { allOf, bareColumn, columnsIn, Indivisible, labelOf, PlanColumn, type PlanExpression, print } from "#duckdb";
import type { Query } from "../contract.ts";
import { withSources } from "../optimiser.ts";
import { functionsOf, type SourceTable, sourcesOf } from "../sources.ts";
import { aggregate, distinct } from "./aggregates.ts";
import { barrier } from "./barriers.ts";
import { withRowNumbers } from "./carrying.ts";
import { Flow, isVolatile, selectList, stepWith } from "./flow.ts";
import { compare, join } from "./joins.ts";
import { limit, MAX_TOP_ROWS, sort, top } from "./ordering.ts";
import { scan } from "./scans.ts";
import type { Staging } from "./staging.ts";

const itemSql = ({ column, expression }: Item): string =>
  bareColumn(expression) === column ? column.sql : `${print(expression)} AS ${column}`;

const expressionsOf = (items: Item[]): PlanExpression[] => items.map(({ expression }) => expression);

/** An item that changes the number of rows must stay, whether or not its value is used. */
const unnests = ({ expression }: Item): boolean => /\bunnest"? \(/i.test(print(expression));

function isPlainScan(node: PlanTree): boolean {
  let below = node;
  while (below.kind === "project" || below.kind === "filter") below = below.input;
  return below.kind === "scan";
}

/** As `Promise.all`, but nothing is still running when it rejects. */
async function settledAll<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

function sourceFlow(
  staging: Staging,
  table: SourceTable,
  columns: PlanColumn[],
  needed: PlanColumn[],
  conditions: PlanExpression[] = [],
): Promise<Flow> {
  const { origin } = table;
  if (!("query" in origin)) {
    const positions = columns.flatMap((column, index) => (needed.includes(column) ? index : []));
    return scan(staging, table, origin, {
      columns,
      needed,
      positions: positions.length > 0 ? positions : [0],
      conditions,
    });
  }
  const own = columns.slice(0, table.fields.length);
  return barrier(staging, origin, own, () => distribute(staging, origin.query, own));
}

class Distributor {
  readonly #staging: Staging;
  readonly #tables: Map<number, SourceTable>;
  readonly #shared = new Map<Subplan, Promise<Flow>>();

  constructor(staging: Staging, query: Query) {
    this.#staging = staging;
    this.#tables = new Map(sourcesOf(query).map(table => [table.id, table]));
  }

  /** The relation's outputs, under the names of `columns`. Those that are not `needed` are left out. */
  async relation({ node, outputs }: Subplan, columns: PlanColumn[], needed: PlanColumn[] = columns): Promise<Flow> {
    const kept = columns.filter(column => needed.includes(column));
    const from = kept.map(column => outputs[columns.indexOf(column)]);
    return (await this.#flow(node, from)).renamed(from, kept);
  }

  async #flow(node: PlanTree, needed: PlanColumn[]): Promise<Flow> {
    return (await this.#unpruned(node, needed)).narrowed(needed);
  }

  async #unpruned(node: PlanTree, needed: PlanColumn[]): Promise<Flow> {
    const staging = this.#staging;
    const alsoFor = (input: PlanTree, ...expressions: PlanExpression[]): Promise<Flow> =>
      this.#flow(input, columnsIn(needed, ...expressions));
    switch (node.kind) {
      case "scan":
        return sourceFlow(staging, this.#tables.get(node.source)!, node.columns, needed);
      case "constant": {
        const sql = `SELECT ${selectList(node.columns)}${node.from && ` FROM ${node.from}`}`;
        const facts = { columns: node.columns, steps: ["constants"], isRepeatable: !isVolatile(sql) };
        return new Flow([{ parts: [sql], partitions: 1 }], facts);
      }
      case "shared": {
        const { relation } = node;
        if (!this.#shared.has(relation)) this.#shared.set(relation, this.#share(relation));
        return (await this.#shared.get(relation)!).renamed(relation.outputs, node.columns);
      }
      case "project": {
        const wanted = new Set(needed);
        const items = node.items.filter(item => wanted.has(item.column) || unnests(item));
        const input = await this.#flow(node.input, columnsIn(...expressionsOf(items)));
        const columns = items.map(({ column }) => column);
        const given = new Set(input.columns);
        const added = items.filter(({ column }) => !given.has(column));
        if (added.length === 0) return input;
        // A star keeps the text of a long chain of steps from growing with its square.
        const keepsAll = input.columns.every((column, index) => column === columns[index]);
        const list = keepsAll && given.size > 0 ? ["*", ...added.map(itemSql)] : items.map(itemSql);
        return input.select(list, "", columns, added.some(unnests) ? "explode" : undefined);
      }
      case "filter": {
        const { input, conditions } = node;
        const flow = await (input.kind === "scan"
          ? sourceFlow(
              staging,
              this.#tables.get(input.source)!,
              input.columns,
              columnsIn(needed, ...conditions),
              conditions,
            )
          : alsoFor(input, ...conditions));
        const columns = flow.columns.filter(column => needed.includes(column));
        const isFiltered =
          flow.facts.isFiltered || conditions.some(condition => !print(condition).endsWith("IS NOT NULL"));
        return flow.select(columns, `WHERE ${allOf(conditions)}`, columns, "filter").with({ isFiltered });
      }
      case "aggregate":
        return aggregate(
          staging,
          node,
          await this.#flow(node.input, columnsIn(node.keys, ...expressionsOf(node.calls))),
        );
      case "window":
        return this.#window(node, await alsoFor(node.input, ...expressionsOf(node.items)));
      case "distinct":
        return distinct(staging, [...new Set(node.keys)], await alsoFor(node.input, node.keys));
      case "sort":
        return sort(
          staging,
          node.keys,
          await alsoFor(
            node.input,
            node.keys.map(key => key.column),
          ),
          isPlainScan(node.input),
        );
      case "limit": {
        const { input, count, offset } = node;
        if (input.kind !== "sort" || count === undefined || count + offset > MAX_TOP_ROWS)
          return limit(staging, node, await alsoFor(input));
        return top(
          staging,
          node,
          input.keys,
          await alsoFor(
            input.input,
            input.keys.map(key => key.column),
          ),
        );
      }
      case "join": {
        const [left, right] = await settledAll([node.left, node.right].map(side => alsoFor(side, ...node.conditions)));
        return join(staging, node, left, right, needed);
      }
      case "union": {
        const flows = await settledAll(node.inputs.map(input => this.relation(input, node.columns, needed)));
        return new Flow(
          flows.flatMap(flow => flow.branches),
          {
            columns: flows[0].columns,
            steps: [...flows[0].facts.steps, ...flows.slice(1).map(flow => stepWith("union with", flow))],
            isRepeatable: flows.every(flow => flow.facts.isRepeatable),
          },
        );
      }
      case "compare":
        return compare(
          staging,
          node.operator,
          await settledAll(node.inputs.map(input => this.relation(input, node.columns))),
        );
    }
  }

  /** What is used several times is computed once, unless it only reads a source. */
  async #share({ node, outputs }: Subplan): Promise<Flow> {
    const flow = await this.#flow(node, outputs);
    if (flow.facts.isRepeatable && isPlainScan(node) && !flow.facts.isFiltered) return flow;
    return this.#staging.read(await this.#staging.keep(flow), flow.facts.hashing && flow.partitions);
  }

  async #window({ keys, items }: NodeOf<"window">, input: Flow): Promise<Flow> {
    const keyItems = keys.map(expression => ({
      expression,
      column: bareColumn(expression) ?? new PlanColumn(labelOf(expression)),
    }));
    const extend = (flow: Flow, added: Item[], step?: string): Flow =>
      flow.select(
        [...flow.columns, ...added.map(itemSql)],
        "",
        [...flow.columns, ...added.map(({ column }) => column)],
        step,
      );
    const keyed = extend(
      input,
      keyItems.filter(({ column }) => !input.columns.includes(column)),
    );
    const columns = keyItems.map(({ column }) => column);
    const step = keys.length > 0 ? `window by ${columns.map(({ label }) => label).join(", ")}` : "window over all rows";
    return extend(await this.#staging.groupedBy(keyed, columns), items, step);
  }
}

/** Brings all the sources to one task, which runs the query as it was given. */
async function undivided(staging: Staging, query: Query, columns: PlanColumn[], reason: string): Promise<Flow> {
  const flows = new Map<SourceTable, Flow>();
  for (const table of sourcesOf(query)) {
    const own = table.fields.map(({ name }) => new PlanColumn(name));
    const flow = await sourceFlow(staging, table, own, own);
    // The query may read a source several times.
    flows.set(
      table,
      (flow.facts.isRepeatable ? flow : staging.read(await staging.exchange(flow, { kind: "gather" }))).whole(),
    );
  }
  const items = columns.map((column, index) => `#${index + 1} AS ${column}`);
  const parts = [
    `SELECT ${selectList(items)} FROM (`,
    ...withSources(query, table => flows.get(table)!.branches[0].parts),
    ")",
  ];
  const steps = [
    ...[...flows.values()].flatMap(flow => flow.facts.steps),
    `the whole query, undivided because ${reason}`,
  ];
  return new Flow([{ parts, partitions: 1 }], { columns, steps, isRepeatable: false });
}

/** Runs the stages that must be measured, and gives the last one, whose `columns` are the query's fields. */
export async function distribute(
  staging: Staging,
  query: Query,
  columns: PlanColumn[],
  givesRows = false,
): Promise<Flow> {
  for (const fn of functionsOf(query)) staging.functions.add(fn);
  try {
    const optimised = await staging.optimiser.optimise(query, staging.timeZone);
    const [relation, carried] = givesRows ? withRowNumbers(optimised, sourcesOf(query)) : [optimised, []];
    const flow = await new Distributor(staging, query).relation(relation, columns);
    await staging.typesOf(flow);
    return flow.with({ carried });
  } catch (error) {
    if (!(error instanceof Indivisible)) throw error;
    staging.application.log.write(
      "INFO",
      `A query runs on one partition, because ${error.message}. ${error.cause ?? ""}`,
    );
    return undivided(staging, query, columns, error.message);
  }
}
