import type { Lineage } from "#driver";
import type { PlanColumn } from "#duckdb";
import type { CarriedColumn, Operator, Split, SqlInput } from "#plan";

/** A table that the SQL of a stage reads. */
export interface Input {
  spec: SqlInput;
  /** The same for two inputs of one query only if they have the same rows, or are filtered to the same. */
  identity: string;
  /** SQL for a table of the same types with no rows. */
  empty: string;
  from:
    | { kind: "lineage"; lineage: Lineage; count: number }
    /** There is one split for each partition, and `whole` is all of them together. */
    | { kind: "splits"; operator: Operator; splits: Split[]; whole: Split };
  /** About how much is read, by all the partitions together. */
  bytes: number;
  /** Whether every partition reads all of it, or only its own share. */
  isWhole: boolean;
}

export type Part = string | Input;

/** One query, run on each of some partitions. */
export interface Branch {
  parts: Part[];
  partitions: number;
}

/** Rows with equal keys are in one partition: the one whose run of `buckets` holds their hash. */
export interface Hashing {
  /** For each key, the columns that are known to equal it. */
  keys: PlanColumn[][];
  /** A hash depends on the type. */
  types: string[];
  buckets: number;
}

export interface FlowFacts {
  columns: PlanColumn[];
  /** What it does, for `explain` and the UI. */
  steps: string[];
  hashing?: Hashing;
  /** Whether it gives the same rows however it is partitioned, and runs none of the user's code. */
  isRepeatable: boolean;
  /** Whether it is likely to give far fewer rows than it reads. */
  isFiltered?: boolean;
  carried?: CarriedColumn[];
}

/** The pieces of a flow that has been computed, as a later stage can read them. */
export interface Stored {
  input: Input;
  /** For each column, the SQL that gives its value from the column `#n` of the input. */
  values: string[];
}

/** A step that reads another flow, whose own steps stand indented below it. */
export const stepWith = (step: string, ...flows: Flow[]): string =>
  [step, ...flows.flatMap(flow => flow.facts.steps)].join("\n").replaceAll("\n", "\n  ");

const COLUMN_OR_TEXT = /'[^']*'|"[^"]*"|\b(hibana_\d+)\b/g;

const VOLATILE = /hibana_(?:row|partition|udf)/;

export const isVolatile = (sql: string): boolean => VOLATILE.test(sql);

/** A table needs a column, even when only its rows are counted. */
export const selectList = (items: unknown[]): string => items.join(", ") || "NULL::INTEGER";

export const emptyTable = (types: unknown[]): string =>
  `(SELECT ${selectList(types.map(type => `NULL::${type}`))} WHERE false)`;

export const inputsOf = ({ parts }: Branch): Input[] => parts.filter(part => typeof part !== "string");

/** The part of a stage that has been planned so far. Its branches lie end to end, and each has a partition or more. */
export class Flow {
  readonly branches: Branch[];
  readonly facts: FlowFacts;

  constructor(branches: Branch[], facts: FlowFacts) {
    this.branches = branches;
    this.facts = facts;
  }

  /** `values` are SQL over the columns `#1` to `#n` of the input, one for each of the facts' columns. */
  static reading(input: Input, values: string[], partitions: number, facts: FlowFacts): Flow {
    const items = facts.columns.map((column, index) => `${values[index]} AS ${column}`);
    return new Flow([{ parts: [`SELECT ${selectList(items)} FROM `, input], partitions }], facts);
  }

  get columns(): PlanColumn[] {
    return this.facts.columns;
  }

  get partitions(): number {
    return this.branches.reduce((sum, branch) => sum + branch.partitions, 0);
  }

  /** What one task would read to compute all of it. */
  get bytes(): number {
    return this.branches.flatMap(inputsOf).reduce((sum, input) => sum + input.bytes, 0);
  }

  /** Equal for two flows that differ only in the names of their columns. */
  get fingerprint(): string {
    const names = new Map<string, number>();
    const branches = this.branches.map(({ parts, partitions }) => [
      partitions,
      parts.map(part =>
        typeof part === "string"
          ? part.replace(COLUMN_OR_TEXT, (token, name) =>
              name ? `#c${names.get(name) ?? names.set(name, names.size).get(name)}` : token,
            )
          : [part.identity, part.isWhole],
      ),
    ]);
    return JSON.stringify(branches);
  }

  with(facts: Partial<FlowFacts>): Flow {
    return new Flow(this.branches, { ...this.facts, ...facts });
  }

  /** Puts `SELECT items FROM … tail` around each branch. A hashing lasts while its keys are among the columns. */
  select(items: unknown[], tail: string, columns: PlanColumn[], step?: string): Flow {
    const head = `SELECT ${selectList(items)} FROM (`;
    const { steps, hashing, isRepeatable } = this.facts;
    const keys = hashing?.keys.map(equals => equals.filter(column => columns.includes(column)));
    return new Flow(
      this.branches.map(({ parts, partitions }) => ({ parts: [head, ...parts, `) ${tail}`], partitions })),
      {
        ...this.facts,
        columns,
        steps: step ? [...steps, step] : steps,
        hashing: keys?.every(equals => equals.length > 0) ? { ...hashing!, keys } : undefined,
        isRepeatable: isRepeatable && !isVolatile(head + tail),
      },
    );
  }

  /** Drops the columns that are not `needed`. */
  narrowed(needed: PlanColumn[]): Flow {
    const wanted = new Set(needed);
    const kept = this.columns.filter(column => wanted.has(column));
    return kept.length === this.columns.length ? this : this.select(kept, "", kept);
  }

  /** Gives each of `from` the name of the column at its place in `to`, and drops the rest. */
  renamed(from: PlanColumn[], to: PlanColumn[]): Flow {
    const { hashing } = this.facts;
    const keys = hashing?.keys.map(equals => to.filter((_, index) => equals.includes(from[index])));
    return this.with({ hashing: hashing && { ...hashing, keys: keys! } }).select(
      to.map((column, index) => `${from[index]} AS ${column}`),
      "",
      to,
    );
  }

  /** The same rows from one partition, which reads all the inputs. */
  whole(): Flow {
    const parts = this.branches.flatMap((branch, index): Part[] => {
      const own = branch.parts.map(part => (typeof part === "string" ? part : { ...part, isWhole: true }));
      return this.branches.length === 1 ? own : [index === 0 ? "(" : " UNION ALL (", ...own, ")"];
    });
    return new Flow([{ parts, partitions: 1 }], { ...this.facts, hashing: undefined });
  }

  /** Whether rows that agree in all of `keys` are in one partition. */
  isGroupedBy(keys: PlanColumn[]): boolean {
    if (this.partitions === 1) return true;
    return this.facts.hashing?.keys.every(equals => equals.some(column => keys.includes(column))) ?? false;
  }
}
