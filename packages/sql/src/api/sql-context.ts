import { badArgument, optionalPartitionCount, type RDD, requireInteger, requireText, type SparkContext } from "#driver";
import { Deferred } from "../model/deferred.ts";
import { registerSource } from "../sources/registry.ts";
import type { DataSource } from "../sources/user-contract.ts";
import { Catalog } from "./catalog.ts";
import { type Operand, operandOf } from "./column-operators.ts";
import { sessions } from "./frame/base.ts";
import { DataFrame } from "./frame/data-frame.ts";
import type { ArrowData } from "./from-arrow.ts";
import { fromRecords, installToDF, type Schema } from "./from-records.ts";
import { callerOf, type UdfBody, type UdfOptions, type UserDefinedFunction, userFunction } from "./functions.ts";
import { DataFrameReader } from "./reader.ts";
import { RuntimeConfig } from "./runtime-config.ts";
import type { TypeOrDdl } from "./schema.ts";
import { runStatement } from "./statements.ts";
import { Workspace } from "./workspace.ts";

const GENERATORS = [
  "explode",
  "explode_outer",
  "inline",
  "inline_outer",
  "json_tuple",
  "posexplode",
  "posexplode_outer",
  "stack",
  "variant_explode",
  "variant_explode_outer",
] as const;

export type TableFunctions = Pick<SqlContext, "range"> &
  Record<(typeof GENERATORS)[number], (...args: Operand[]) => DataFrame>;

export interface UdfRegistration {
  /**
   * Lets SQL call a JavaScript function by a name. `returnType` is DDL, and by default `string`.
   * @example spark.udf.register("initial", name => name?.[0]);
   */
  register(name: string, run: UdfBody, returnType?: TypeOrDdl, options?: UdfOptions): UserDefinedFunction;
}

export interface DataSourceRegistration {
  /**
   * Adds a format of your own, for every session of this program.
   * @example spark.dataSource.register({ name: "digits", schema: () => "n int", read: () => [{ n: 0 }, { n: 1 }] });
   */
  register<Partition, Message>(source: DataSource<Partition, Message>): void;
}

/** The part of a session that makes DataFrames. */
export abstract class SqlContext {
  /** Makes RDDs and shared variables. */
  readonly sparkContext: SparkContext;
  /** Databases, tables and views. */
  readonly catalog: Catalog;
  /** The settings, of which SQL's can be changed. */
  readonly conf: RuntimeConfig;
  /** Names JavaScript functions for SQL. */
  readonly udf: UdfRegistration;
  /** Adds formats of your own. */
  readonly dataSource: DataSourceRegistration = { register: registerSource };
  readonly #workspace: Workspace;

  /** @internal */
  constructor(sparkContext: SparkContext, sibling?: SqlContext) {
    installToDF();
    this.sparkContext = sparkContext;
    this.#workspace = sibling ? sibling.#workspace.newSession() : Workspace.of(sparkContext);
    sessions.set(this.#workspace, this);
    this.catalog = new Catalog(this.#workspace);
    this.conf = new RuntimeConfig(this.#workspace);
    this.udf = {
      register: (name, run, returnType, options) => {
        const own = userFunction(requireText("A function's name", name), run, returnType, options);
        this.#workspace.register(own);
        return callerOf(own);
      },
    };
  }

  /**
   * Makes DataFrames of files.
   * @example spark.read.parquet("orders")
   */
  get read(): DataFrameReader {
    return new DataFrameReader(this.#workspace);
  }

  /**
   * A DataFrame of objects, arrays or single values, in an iterable or an RDD, or of Arrow data.
   * Types are inferred unless DDL gives them.
   * @example spark.createDataFrame([[1, "Ines"], [2, "Kofi"]], "id int, name string")
   */
  createDataFrame<T>(records: RDD<T> | Iterable<T> | ArrowData, schema?: Schema | null): DataFrame {
    return fromRecords("createDataFrame", this.#workspace, records as RDD<unknown>, schema);
  }

  /**
   * Whole numbers from `start` up to `end`, in a column named `id`. With one argument, from 0.
   * @example spark.range(0, 100, 5)
   */
  range(start: number, end?: number | null, step = 1, partitions?: number): DataFrame {
    const [from, to] = (end === undefined || end === null ? [0, start] : [start, end]).map(edge =>
      requireInteger("range's start or end", edge),
    );
    if (requireInteger("range's step", step) === 0) throw badArgument("range's step", "other than 0", step);
    const count = optionalPartitionCount("range", partitions);
    const source = new Deferred(async () => this.#workspace.execution.range(from, to, step, count));
    return new DataFrame(this.#workspace, { kind: "source", source });
  }

  /**
   * The functions that make a table.
   * @example spark.tvf.explode(F.array(F.lit(1), F.lit(2)))
   */
  get tvf(): TableFunctions {
    const calling =
      (name: string) =>
      (...args: Operand[]): DataFrame =>
        new DataFrame(
          this.#workspace,
          this.#workspace.scoped({ kind: "table-function", name, args: args.map(operandOf) }),
        );
    return {
      ...Object.fromEntries(GENERATORS.map(name => [name, calling(name)])),
      range: this.range.bind(this),
    } as TableFunctions;
  }

  /**
   * A table or a view as a DataFrame.
   * @example spark.table("staff")
   */
  table(name: string): DataFrame {
    return this.read.table(name);
  }

  /**
   * Runs one statement of Spark SQL. Values for `?` come in an array and those for `:name` in an object, and are never
   * read as SQL. A query is lazy. Any other statement starts at once, and those after it wait for it; `await` gives
   * its result when it has ended, or throws.
   * @example await spark.sql("SELECT name FROM staff WHERE pay > :least", { least: 5000 }).collect()
   */
  sql(text: string, parameters: readonly Operand[] | Record<string, Operand> = []): DataFrame {
    const values = Array.isArray(parameters)
      ? parameters.map(operandOf)
      : new Map(Object.entries(parameters).map(([name, value]) => [name, operandOf(value)]));
    const workspace = this.#workspace;
    const relation = workspace.stating(requireText("sql's text", text), () => runStatement(workspace, text, values));
    const result = (): DataFrame => new DataFrame(workspace, relation);
    const command = workspace.commandOf(relation);
    if (!command) return result();
    const then: Promise<DataFrame>["then"] = (...handlers) =>
      command
        .outcome()
        .then(result)
        .then(...handlers);
    return Object.assign(result(), { then });
  }

  /**
   * Waits for this session's statements, and drops its temporary views, functions and caches. The application goes on.
   * @example await spark.newSession().close();
   */
  close(): Promise<void> {
    return this.#workspace.close();
  }

  /** @internal */
  get workspace(): Workspace {
    return this.#workspace;
  }
}
