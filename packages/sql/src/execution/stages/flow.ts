import type { Lineage } from "#driver";
import {
  columnsOf,
  expressionsOf,
  type Item,
  inputsIn,
  isVolatile,
  type PlanColumn,
  type PlanExpression,
  passed,
  printStatement,
  type SelectClauses,
  type Statement,
  type StepName,
  withInputs,
} from "#duckdb";
import type { KeyColumn, Operator, Split, SqlInput } from "#plan";
import { LEAST_SELECTIVITY } from "./selectivity.ts";
import { itemsLabel } from "./stage-names.ts";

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
  /** Set for a shuffle by keys, once it has been measured. */
  hashed?: { columns: KeyColumn[]; rows: number };
}

/** One query, run on each of some partitions. */
export interface Branch {
  statement: Statement<Input>;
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
  /** The share of what this stage reads that it is likely to give. See selectivity.ts. */
  selectivity?: number;
  /** About how much it gives in all, if its rows are wide or may be. See sizing.ts. */
  wideBytes?: number;
}

/** The pieces of a flow that has been computed, as a later stage can read them. */
export interface Stored {
  input: Input;
  /** For each column, what gives its value from the input's columns, which are known by position. */
  values: PlanExpression[];
}

/** Pieces on the executors' disks, in buckets. */
export interface KeptRows extends Stored {
  buckets: number;
  /** As a flow that reads it has them. */
  facts: FlowFacts;
}

/** A step that reads another flow, whose own steps stand indented below it. */
export const stepWith = (step: string, ...flows: Flow[]): string =>
  [step, ...flows.flatMap(flow => flow.facts.steps)].join("\n").replaceAll("\n", "\n  ");

/** A table needs a column, even when only its rows are counted. */
export const emptyTable = (types: unknown[]): string =>
  `(SELECT ${(types.length > 0 ? types : ["INTEGER"]).map(type => `NULL::${type}`).join(", ")} WHERE false)`;

const unionOf = (inputs: Statement<Input>[]): Statement<Input> =>
  inputs.length === 1 ? inputs[0] : { kind: "set", operator: { name: "UNION", keepsDuplicates: true }, inputs };

/** The part of a stage that has been planned so far. Its branches lie end to end, and each has a partition or more. */
export class Flow {
  readonly branches: Branch[];
  readonly facts: FlowFacts;

  constructor(branches: Branch[], facts: FlowFacts) {
    this.branches = branches;
    this.facts = facts;
  }

  /** There is one of the `values` for each of the facts' columns. */
  static reading(input: Input, values: PlanExpression[], partitions: number, facts: FlowFacts): Flow {
    const items = facts.columns.map((column, index) => ({ column, expression: values[index] }));
    const name = { label: facts.steps[0] };
    return new Flow(
      [{ statement: { kind: "select", name, items, from: { kind: "input", input } }, partitions }],
      facts,
    );
  }

  get columns(): PlanColumn[] {
    return this.facts.columns;
  }

  get partitions(): number {
    return this.branches.reduce((sum, branch) => sum + branch.partitions, 0);
  }

  /** What one task would read to compute all of it, or what it would give if that is known to be more. */
  get bytes(): number {
    const read = inputsIn(this.statement).reduce((sum, input) => sum + input.bytes, 0);
    return Math.max(read, this.facts.wideBytes ?? 0);
  }

  /** A guess at what it gives. Wide rows must fit in memory, so none are guessed away. */
  get likelyBytes(): number {
    const { selectivity = 1, wideBytes } = this.facts;
    return wideBytes ? this.bytes : this.bytes * Math.max(selectivity, LEAST_SELECTIVITY);
  }

  /** All its branches, as one. */
  get statement(): Statement<Input> {
    return unionOf(this.branches.map(({ statement }) => statement));
  }

  /** Equal for two flows that differ only in which columns hold their values. */
  get fingerprint(): string {
    const branches = this.branches.map(({ statement, partitions }) => [
      partitions,
      printStatement(statement).parts.map(part => (typeof part === "string" ? part : [part.identity, part.isWhole])),
    ]);
    return JSON.stringify(branches);
  }

  with(facts: Partial<FlowFacts>): Flow {
    return new Flow(this.branches, { ...this.facts, ...facts });
  }

  /** Puts a SELECT around each branch. A hashing lasts while its keys are among the columns. `label` is for its page. */
  select(
    list: (PlanColumn | Item)[],
    clauses: SelectClauses = {},
    step?: string,
    label: string | StepName | undefined = step,
  ): Flow {
    const name = typeof label === "string" ? { label } : label;
    const items = list.map(item => ("column" in item ? item : passed(item)));
    const columns = columnsOf(items);
    const { steps, hashing, isRepeatable } = this.facts;
    const keys = hashing?.keys.map(equals => equals.filter(column => columns.includes(column)));
    return new Flow(
      this.branches.map(({ statement: from, partitions }) => ({
        statement: { kind: "select", name, items, from, ...clauses },
        partitions,
      })),
      {
        ...this.facts,
        columns,
        steps: step ? [...steps, step] : steps,
        hashing: keys?.every(equals => equals.length > 0) ? { ...hashing!, keys } : undefined,
        isRepeatable: isRepeatable && ![...expressionsOf(items), ...(clauses.where ?? [])].some(isVolatile),
      },
    );
  }

  /** Adds columns after those that it has. */
  extended(items: Item[], step?: string): Flow {
    return items.length === 0
      ? this
      : this.select([...this.columns, ...items], {}, step, step && itemsLabel(step, items));
  }

  /** Drops the columns that are not `needed`. */
  narrowed(needed: PlanColumn[]): Flow {
    const wanted = new Set(needed);
    const kept = this.columns.filter(column => wanted.has(column));
    return kept.length === this.columns.length ? this : this.select(kept);
  }

  /** Gives each of `from` the name of the column at its place in `to`, and drops the rest. */
  renamed(from: PlanColumn[], to: PlanColumn[]): Flow {
    const { hashing } = this.facts;
    const keys = hashing?.keys.map(equals => to.filter((_, index) => equals.includes(from[index])));
    return this.with({ hashing: hashing && { ...hashing, keys: keys! } }).select(
      to.map((column, index) => ({ column, expression: from[index] })),
    );
  }

  /** The same rows from one partition, which reads all the inputs. */
  whole(): Flow {
    const statement = withInputs(this.statement, input => ({ ...input, isWhole: true }));
    return new Flow([{ statement, partitions: 1 }], { ...this.facts, hashing: undefined });
  }

  /** Whether rows that agree in all of `keys` are in one partition. */
  isGroupedBy(keys: PlanColumn[]): boolean {
    if (this.partitions === 1) return true;
    return this.facts.hashing?.keys.every(equals => equals.some(column => keys.includes(column))) ?? false;
  }
}
