// Walks an optimised query from its sources up, and cuts it into stages wherever rows must move.

import {
  bareColumn,
  build,
  type Constants,
  columnsIn,
  columnsOf,
  expressionsOf,
  factsOf,
  Indivisible,
  type Item,
  isVolatile,
  labelOf,
  type NodeOf,
  operandsOf,
  PlanColumn,
  type PlanExpression,
  type PlanTree,
  passed,
  SOURCE_FUNCTION,
  type Statement,
  type Subplan,
  withKeyedJoins,
} from "#duckdb";
import { PARTITION_ID, type Query } from "../contract.ts";
import { declared, functionsOf, type SourceTable, sourcesOf } from "../sources.ts";
import { aggregate, distinct } from "./aggregates.ts";
import { barrier } from "./barriers.ts";
import { chained } from "./chains.ts";
import { Flow, type Input, stepWith } from "./flow.ts";
import { compare, join } from "./joins.ts";
import { inLongerScans } from "./merged-scans.ts";
import { numbered } from "./numbering.ts";
import { limit, MAX_TOP_ROWS, sort, top } from "./ordering.ts";
import { userNamesOf, withColumns, withSources } from "./query-text.ts";
import { readLevel, recursive, scansBelow } from "./recursion.ts";
import { scan } from "./scans.ts";
import { selectivityOf } from "./selectivity.ts";
import { projectedWideBytes, wideBytesOf } from "./sizing.ts";
import { computeStep, filterLabel, itemsLabel } from "./stage-names.ts";
import type { Staging } from "./staging.ts";

/** An item that changes the number of rows must stay, whether or not its value is used. */
const unnests = ({ expression }: Item): boolean => factsOf(expression).explodes;

const operandsIn = (from: Constants): PlanExpression[] =>
  from.kind === "values" ? from.rows.flat() : from.kind === "function" ? [from.call] : [];

function isPlainScan(node: PlanTree): boolean {
  let below = node;
  while (below.kind === "project" || below.kind === "filter") below = below.input;
  return below.kind === "scan";
}

/** Such a node gives the same rows wherever it is computed. A window or a limit might break its ties in another way. */
function onlyGroups(node: PlanTree): boolean {
  if (node.kind === "scan" || node.kind === "shared") return true;
  return "input" in node && ["project", "filter", "aggregate"].includes(node.kind) && onlyGroups(node.input);
}

/** As `Promise.all`, but nothing is still running when it rejects. */
async function settledAll<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Columns that nothing reads are not computed, since they may hold an expression that fails. */
async function sharedFlow(
  staging: Staging,
  { id }: SourceTable,
  query: Query,
  columns: PlanColumn[],
  needed: PlanColumn[],
): Promise<Flow> {
  const wanted = columns.filter(column => needed.includes(column));
  const key = `${id} ${wanted.map(column => columns.indexOf(column))}`;
  if (!staging.shared.has(key)) {
    const planned = distribute(staging, query, columns, { needed: wanted });
    staging.shared.set(
      key,
      planned.then(flow => staging.keep(flow)),
    );
  }
  const kept = await staging.shared.get(key)!;
  return staging.read(kept, kept.facts.hashing && kept.buckets).renamed(kept.facts.columns, wanted);
}

async function sourceFlow(
  staging: Staging,
  table: SourceTable,
  columns: PlanColumn[],
  needed: PlanColumn[],
  conditions: PlanExpression[] = [],
  limit?: number,
): Promise<Flow> {
  const { origin } = table;
  if (origin.kind === "level") return readLevel(staging, origin.kept, columns);
  if (!("query" in origin)) return scan(staging, table, columns, needed, conditions);
  const own = columns.slice(0, table.fields.length);
  if (origin.kind === "numbered") {
    return numbered(staging, origin, own, needed, (inner, wanted) =>
      distribute(inner, origin.query, own.slice(0, -2), { needed: wanted }),
    );
  }
  if (origin.kind === "recursive") return recursive(staging, origin, own, distribute.bind(null, staging), limit);
  if (origin.kind === "chain") {
    return chained(origin, own, needed, conditions, (query, inputs, read) =>
      distribute(staging, query, inputs, { needed: read }),
    );
  }
  if (origin.kind === "shared") return sharedFlow(staging, table, origin.query, own, needed);
  return barrier(staging, origin, own, (keys = new Map()) =>
    distribute(staging, withColumns(origin.query, [...keys.values()]), [...own, ...keys.keys()]),
  );
}

class Distributor {
  readonly #staging: Staging;
  readonly #tables: Map<number, SourceTable>;
  readonly #shared = new Map<Subplan, Promise<Flow>>();
  /** The most rows that are wanted of a scan. */
  readonly #limits = new Map<PlanTree, number>();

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
    const alsoFor = (input: PlanTree, expressions: PlanExpression[] = []): Promise<Flow> =>
      this.#flow(input, columnsIn(needed, expressions));
    switch (node.kind) {
      case "scan":
        return sourceFlow(staging, this.#tables.get(node.source)!, node.columns, needed, [], this.#limits.get(node));
      case "constant": {
        const { columns, from } = node;
        const facts = { columns, steps: ["constants"], isRepeatable: !operandsIn(from).some(isVolatile) };
        return new Flow(
          [
            {
              statement: { kind: "select", name: { label: "constants" }, items: columns.map(passed), from },
              partitions: 1,
            },
          ],
          facts,
        );
      }
      case "shared": {
        const { subplan: relation } = node;
        if (!this.#shared.has(relation)) this.#shared.set(relation, this.#share(relation));
        return (await this.#shared.get(relation)!).renamed(relation.outputs, node.columns);
      }
      case "project": {
        const wanted = new Set(needed);
        const items = node.items.filter(item => wanted.has(item.column) || unnests(item));
        const input = await this.#flow(node.input, columnsIn(expressionsOf(items)));
        const given = new Set(input.columns);
        const added = items.filter(({ column }) => !given.has(column));
        if (added.length === 0) return input;
        const wideBytes = projectedWideBytes(input, items);
        const step = added.some(unnests) ? "explode" : undefined;
        const computed = added.filter(({ expression }) => !bareColumn(expression));
        const label =
          computed.length === 0 ? undefined : step ? itemsLabel(step, computed) : computeStep(computed, input.columns);
        return input.select(items, {}, step, label).with(step ? { wideBytes, selectivity: 1 } : { wideBytes });
      }
      case "filter": {
        const { input, conditions } = node;
        const flow = await (input.kind === "scan"
          ? sourceFlow(
              staging,
              this.#tables.get(input.source)!,
              input.columns,
              columnsIn(needed, conditions),
              conditions,
            )
          : alsoFor(input, conditions));
        const columns = flow.columns.filter(column => needed.includes(column));
        const isFiltered = flow.facts.isFiltered || conditions.some(condition => !operandsOf(condition, "IS NOT NULL"));
        const selectivity = (flow.facts.selectivity ?? 1) * selectivityOf(conditions);
        const filtered = flow.select(columns, { where: conditions }, "filter", filterLabel(conditions));
        return filtered.with({ isFiltered, selectivity });
      }
      case "aggregate":
        return aggregate(staging, node, await this.#flow(node.input, columnsIn(node.keys, expressionsOf(node.calls))));
      case "window":
        return this.#window(node, await alsoFor(node.input, expressionsOf(node.items)));
      case "distinct":
        return distinct(staging, [...new Set(node.keys)], await alsoFor(node.input, node.keys));
      case "sort":
        return sort(
          staging,
          node.keys,
          await alsoFor(
            node.input,
            node.keys.map(({ key }) => key),
          ),
          isPlainScan(node.input),
        );
      case "limit": {
        const { input, count, offset } = node;
        if (count !== undefined) for (const below of scansBelow(input)) this.#limits.set(below, Number(count + offset));
        if (input.kind !== "sort" || count === undefined || count + offset > MAX_TOP_ROWS)
          return limit(staging, node, await alsoFor(input));
        return top(
          staging,
          node,
          input.keys,
          await alsoFor(
            input.input,
            input.keys.map(({ key }) => key),
          ),
        );
      }
      case "join": {
        const reordered = withKeyedJoins(node);
        if (reordered) return this.#unpruned(reordered, needed);
        const [left, right] = await settledAll([node.left, node.right].map(side => alsoFor(side, node.conditions)));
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
            selectivity: Math.max(...flows.map(({ facts }) => facts.selectivity ?? 1)),
            wideBytes: wideBytesOf(...flows.map(flow => flow.facts)),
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

  /** What is used several times is computed once, unless it only reads a source, or only groups a few rows. */
  async #share({ node, outputs }: Subplan): Promise<Flow> {
    const flow = await this.#flow(node, outputs);
    if (flow.facts.isRepeatable && isPlainScan(node) && !flow.facts.isFiltered) return flow;
    if (this.#staging.isTiny(flow) && onlyGroups(node)) return flow;
    return this.#staging.read(
      await this.#staging.keep(inLongerScans(this.#staging, flow)),
      flow.facts.hashing && flow.partitions,
    );
  }

  async #window({ keys, items }: NodeOf<"window">, input: Flow): Promise<Flow> {
    const keyItems = keys.map(expression => ({
      expression,
      column: bareColumn(expression) ?? new PlanColumn(labelOf(expression)),
    }));
    const keyed = input.extended(keyItems.filter(({ column }) => !input.columns.includes(column)));
    const columns = columnsOf(keyItems);
    const step = keys.length > 0 ? `window by ${columns.map(({ label }) => label).join(", ")}` : "window over all rows";
    return (await this.#staging.groupedBy(keyed, columns)).extended(items, step);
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
  const step = `the whole query, undivided because ${reason}`;
  const statement: Statement<Input> = {
    kind: "select",
    items: columns.map((column, index) => ({ column, expression: build.position(index) })),
    from: { kind: "text", name: { label: step }, parts: withSources(query, table => flows.get(table)!.statement) },
  };
  const steps = [...[...flows.values()].flatMap(flow => flow.facts.steps), step];
  return new Flow([{ statement, partitions: 1 }], { columns, steps, isRepeatable: false });
}

/** Runs the stages that must be measured, and gives the last one, whose `columns` are the query's fields. */
export async function distribute(
  staging: Staging,
  query: Query,
  columns: PlanColumn[],
  { needed = columns }: { needed?: PlanColumn[] } = {},
): Promise<Flow> {
  for (const fn of functionsOf(query)) staging.functions.add(fn);
  try {
    const sql = withSources(query, ({ id }) => `FROM ${SOURCE_FUNCTION}(${id})`).join("");
    const functions = functionsOf(query).map(each => declared(each, staging.timeZone));
    const names = userNamesOf(query, columns);
    const optimised = await staging.optimiser.optimise(
      { sql, sources: sourcesOf(query), functions, readsPartition: query.uses.includes(PARTITION_ID), names },
      staging.timeZone,
    );
    return await new Distributor(staging, query).relation(optimised, columns, needed);
  } catch (error) {
    if (!(error instanceof Indivisible)) throw error;
    const { log } = staging.application;
    log.write(
      "WARN",
      `A query runs on one partition, because ${error.message}. Calling cache() on a part of it may help.`,
    );
    if (error.cause) log.write("INFO", String(error.cause));
    return undivided(staging, query, columns, error.message);
  }
}
