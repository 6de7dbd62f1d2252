// The driver's own DuckDB, which reads no data. It optimises queries over stand-ins for their sources, and finds types.
import * as api from "@duckdb/node-api";
import { LRUCache } from "lru-cache";
import { type DataType, type Field, quoteName, quoteText } from "#schema";
import { type Connection, createInstance } from "../engine.ts";
import { asQueryError } from "../errors.ts";
import { defineScalarFunction } from "../scalar-function.ts";
import { engineTypeOf } from "../types.ts";
import { BRANCH_PARTITION_FUNCTION, FAILURE_FUNCTION, PARTITION_FUNCTION } from "./expression.ts";
import { Indivisible, type Subplan } from "./nodes.ts";
import { readPlan, SOURCE_FUNCTION } from "./read-plan.ts";
import type { ExpressionSyntax, ParsedSql, SelectSyntax } from "./syntax.ts";
import { applyNames, type UserNames } from "./user-names.ts";

/** These would trust the empty stand-ins, use row ids, or make plans that suit only one machine. Tasks apply them later. */
const DISABLED_OPTIMISERS = [
  "statistics_propagation",
  "top_n_window_elimination",
  "in_clause",
  "grouping_sets",
  "compressed_materialization",
  "join_filter_pushdown",
  "row_group_pruner",
  "partial_aggregate_pushdown",
];

/** What `SOURCE_FUNCTION(id)` gives: columns `c0` to `cN`, and an estimate of its rows, which steers the order of joins. */
export interface StandIn {
  id: number;
  fields: Field[];
  rows: number;
}

/** A function that JavaScript computes. */
export interface TaskFunction {
  name: string;
  parameters: DataType[];
  returns: DataType;
  /** Set for one that is not volatile, which is called here if its arguments turn out to be constants. */
  run?: (...values: unknown[]) => unknown;
}

export interface Unoptimised {
  sql: string;
  sources: StandIn[];
  functions: TaskFunction[];
  /** Whether it calls `PARTITION_FUNCTION`. */
  readsPartition?: boolean;
  /** For the labels of its plan, and nothing else. */
  names?: UserNames;
}

const NO_NAMES: UserNames = { read: [], computed: [], outputs: [] };

const PARSE = "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)";

/** How many characters of queries and their plans are remembered. */
const REMEMBERED = 2 ** 24;

export class Optimiser {
  static #opened?: Promise<Optimiser>;

  readonly #connection: Connection;
  /** The same database, but with `error` replaced. */
  readonly #folding: Connection;
  /** As `#folding`, but it refuses a query that reads the clock, whose plan would hold the time. */
  readonly #timeless: Connection;
  /** The JSON of plans, by all that they depend on. */
  readonly #plans = new LRUCache<string, string>({
    maxSize: REMEMBERED,
    sizeCalculation: (json, key) => json.length + key.length,
  });
  /** Lists of expressions, by their SQL. */
  readonly #expressions = new LRUCache<string, ExpressionSyntax[]>({ maxSize: REMEMBERED / 4 });
  readonly #knownTypes = new LRUCache<string, api.DuckDBType[]>({
    maxSize: REMEMBERED / 4,
    sizeCalculation: (_, sql) => sql.length,
  });
  readonly #parse: api.DuckDBPreparedStatement;
  readonly #aggregates = new Set<string>();
  readonly #declared = new Set<string>();
  /** The sources of the query that is being optimised. */
  #tables = new Map<number, StandIn>();
  #timeZone?: string;
  #queue: Promise<unknown> = Promise.resolve();

  private constructor([connection, folding, timeless]: Connection[], parse: api.DuckDBPreparedStatement) {
    this.#timeless = timeless;
    this.#folding = folding;
    this.#parse = parse;
    this.#connection = connection;
  }

  static open(): Promise<Optimiser> {
    return (Optimiser.#opened ??= (async () => {
      const instance = await createInstance({ disabledOptimisers: DISABLED_OPTIMISERS });
      const connections = [await instance.connect(), await instance.connect(), await instance.connect()];
      const optimiser = new Optimiser(connections, await connections[0].prepare(PARSE));
      await optimiser.#setUp();
      return optimiser;
    })());
  }

  /** Throws `Indivisible` if DuckDB cannot print the plan, or if it is not understood. */
  optimise(
    { sql, sources, functions, readsPartition, names = NO_NAMES }: Unoptimised,
    timeZone: string,
  ): Promise<Subplan> {
    return this.#inTurn(timeZone, async () => {
      for (const { name, parameters, returns, run } of functions) {
        if (run) this.#define(name, { parameters, returns }, run);
        else this.#declare(name, engineTypeOf(returns), { parameterTypes: parameters.map(engineTypeOf) });
      }
      const tables = new Map(sources.map(source => [source.id, source]));
      const key = JSON.stringify([timeZone, sources.map(({ id, fields, rows }) => [id, fields, rows]), functions, sql]);
      let json = this.#plans.get(key);
      if (json === undefined) {
        this.#tables = tables;
        const plan = (): Promise<string> => this.#optimised(sql, key);
        json = await (readsPartition ? this.#withLimitsInPlace(plan) : plan()).finally(
          () => (this.#tables = new Map()),
        );
      }
      const parsed: ParsedSql = JSON.parse(json);
      if (parsed.error) throw new Indivisible("its plan cannot be read", { cause: parsed.error_message });
      const columnNames = (id: number): string[] => {
        const { fields } = tables.get(id)!;
        return fields.length > 0 ? fields.map(({ name }) => name) : ["nothing"];
      };
      const plan = readPlan(parsed.statements[0].node, {
        aggregates: this.#aggregates,
        volatile: this.#declared,
        columnNames,
      });
      applyNames(plan, names, await this.#syntaxOf(names.computed.map(column => column.sql)));
      return plan;
    });
  }

  /** The types of the columns of a piece of a plan. If it does not bind, the plan was cut wrongly. */
  typesOf(sql: string, timeZone: string): Promise<api.DuckDBType[]> {
    return this.#inTurn(timeZone, async () => {
      const known = this.#knownTypes.get(sql);
      if (known) return known;
      const types = await this.#types(sql).catch(cause => {
        throw new Indivisible("a part of it cannot stand alone", { cause });
      });
      this.#knownTypes.set(sql, types);
      return types;
    });
  }

  /** Runs a query that reads no source. */
  evaluate(sql: string, timeZone: string): Promise<unknown[][]> {
    return this.#inTurn(timeZone, async () => (await this.#connection.runAndReadAll(sql)).getRowsJS());
  }

  /** DuckDB writes its plan as SQL, and then parses that for us. `json_serialize_plan` refuses a stand-in. */
  async #optimised(sql: string, key: string): Promise<string> {
    const explain = async (connection: Connection): Promise<string> =>
      (await connection.runAndReadAll(`EXPLAIN (SQL) ${sql}`)).getRowsJS()[0].at(-1) as string;
    const lasting = await explain(this.#timeless).catch(() => undefined);
    let text: string;
    try {
      // Folding raises the error of a constant condition, even in a branch that no row takes.
      text = lasting ?? (await explain(this.#folding).catch(() => explain(this.#connection)));
    } catch (cause) {
      // A fault of the query itself shows here.
      await this.#types(sql).catch(error => Promise.reject(asQueryError(error)));
      throw new Indivisible("its plan cannot be written as SQL", { cause });
    }
    const json = await this.#parsed(text);
    if (lasting) this.#plans.set(key, json);
    return json;
  }

  async #parsed(sql: string): Promise<string> {
    this.#parse.bindVarchar(1, sql);
    return (await this.#parse.runAndReadAll()).getRowsJS()[0][0] as string;
  }

  /** Gives none if DuckDB cannot parse them. */
  async #syntaxOf(expressions: string[]): Promise<ExpressionSyntax[]> {
    if (expressions.length === 0) return [];
    const sql = `SELECT ${expressions.join()}`;
    const known = this.#expressions.get(sql);
    if (known) return known;
    const json = await this.#parsed(sql);
    const parsed: ParsedSql = JSON.parse(json);
    const syntax = parsed.error ? [] : (parsed.statements[0].node as SelectSyntax).select_list;
    this.#expressions.set(sql, syntax, { size: json.length + sql.length });
    return syntax;
  }

  /** A limit gathers its rows in one partition, so it must not be moved below a step that asks which one a row is in. */
  async #withLimitsInPlace(plan: () => Promise<string>): Promise<string> {
    const [[usual]] = (
      await this.#connection.runAndReadAll("SELECT current_setting('disabled_optimizers')")
    ).getRowsJS();
    const disable = (names: string): Promise<unknown> =>
      this.#connection.run(`SET disabled_optimizers = ${quoteText(names)}`);
    await disable(`${usual},limit_pushdown`);
    return plan().finally(() => disable(usual as string));
  }

  async #types(sql: string): Promise<api.DuckDBType[]> {
    const statement = await this.#connection.prepare(sql);
    const types = Array.from({ length: statement.columnCount }, (_, index) => statement.columnType(index));
    statement.destroySync();
    return types;
  }

  /** One query at a time, since they share the connection. */
  #inTurn<R>(timeZone: string, work: () => Promise<R>): Promise<R> {
    const result = this.#queue.then(async () => {
      if (timeZone !== this.#timeZone)
        for (const connection of [this.#connection, this.#folding, this.#timeless])
          await connection.run(`SET TimeZone = ${quoteText(timeZone)}`);
      this.#timeZone = timeZone;
      return work();
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  #define(name: string, types: Pick<TaskFunction, "parameters" | "returns">, run: TaskFunction["run"] & {}): void {
    this.#declared.add(name);
    defineScalarFunction(this.#connection, name, {
      ...types,
      apply: (columns, count) => Array.from({ length: count }, (_, row) => run(...columns.map(column => column[row]))),
      refuse: () => new TypeError(`${name} gave a value of another type.`),
      // The call then stays in the plan, and fails in its task.
      failed() {},
    });
  }

  /** Being volatile, such a function is neither called here nor moved to where it would see other rows. */
  #declare(name: string, returnType: api.DuckDBType, operands: { parameterTypes?: api.DuckDBType[] }): void {
    if (this.#declared.has(name)) return;
    this.#declared.add(name);
    const mainFunction = (info: api.DuckDBScalarFunctionInfo): void => info.setError(`${name} runs only in a task.`);
    this.#connection.registerScalarFunction(
      api.DuckDBScalarFunction.create({
        name,
        returnType,
        ...operands,
        mainFunction,
        specialHandling: true,
        volatile: true,
      }),
    );
  }

  /**
   * DuckDB's `error` is volatile, so whatever can fail would be neither folded, pushed down nor made a join's key, and a
   * correlated subquery would be planned for each row, which gets NOT IN wrong. This one only fails.
   */
  async #replaceError(): Promise<void> {
    const failure = api.DuckDBScalarFunction.create({
      name: FAILURE_FUNCTION,
      parameterTypes: [api.VARCHAR],
      returnType: api.SQLNULL,
      specialHandling: true,
      mainFunction: (info, input) => info.setError(String(input.getColumnVector(0).getItem(0))),
    });
    this.#connection.registerScalarFunction(failure);
    for (const connection of [this.#folding, this.#timeless])
      await connection.run(`CREATE TEMP MACRO error(message) AS ${FAILURE_FUNCTION}(message)`);
  }

  async #setUp(): Promise<void> {
    await this.#replaceError();
    this.#declare(PARTITION_FUNCTION, api.INTEGER, {});
    this.#declare(BRANCH_PARTITION_FUNCTION, api.INTEGER, {});
    const standIn = api.DuckDBTableFunction.create({
      name: SOURCE_FUNCTION,
      parameterTypes: [api.INTEGER],
      bindFunction: info => {
        const { fields, rows } = this.#tables.get(info.getParameter(0) as number)!;
        const types = fields.map(({ type }) => engineTypeOf(type));
        for (const [index, type] of (types.length > 0 ? types : [api.INTEGER]).entries())
          info.addResultColumn(`c${index}`, type);
        info.setCardinality(Math.max(1, rows), false);
      },
      initFunction() {},
      mainFunction() {},
    });
    this.#connection.registerTableFunction(standIn);
    const listed = await this.#connection.runAndReadAll(
      `SELECT DISTINCT function_name, function_type FROM duckdb_functions()
       WHERE function_type = 'aggregate' OR stability = 'CONSISTENT_WITHIN_QUERY' AND parameters = []`,
    );
    const hiding: string[] = [];
    for (const [name, type] of listed.getRowsJS() as string[][]) {
      if (type === "aggregate") this.#aggregates.add(name);
      // A call then lacks an argument, and so does not bind.
      else hiding.push(`CREATE TEMP MACRO ${quoteName(name)}(refused) AS NULL`);
    }
    await this.#timeless.run(hiding.join(";"));
  }
}
