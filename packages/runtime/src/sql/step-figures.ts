// DuckDB optimises a task's statement again, so its operators are not the statement's steps: it swaps and reorders joins,
// moves filters into scans, and adds projections. What it keeps is the set of tables below each. So operators and steps
// are grouped by that set, and within a group they are paired in order, by their kinds. An operator with no step of its
// own adds its time to the step before it. A step whose rows cannot be told gets none, rather than another's.
import type { ProfiledOperator, ScannedTable } from "#duckdb";
import type { ProfiledStep, StepFigures, TaskProfile } from "#plan";
import { quoteText } from "#schema";

/** An input of the statement. */
export interface OpenedTable {
  sql: string;
  /** Set for a range. */
  rows?: number;
}

function mayRead({ table, functionName, firstFile, estimatedRows }: ScannedTable, { sql, rows }: OpenedTable): boolean {
  if (table) return sql === table;
  if (firstFile) return sql.includes(quoteText(firstFile).slice(0, -1));
  return functionName === "range" ? rows === estimatedRows : sql.includes(`${functionName}(`);
}

const keyOf = (tables: number[]): string => [...new Set(tables)].sort().join();

/** These give as many rows as the step before them, if no operator is theirs. A filter is then part of that step. */
const isPassing = ({ kind }: ProfiledStep): boolean => kind === "filter" || kind === "compute";

class Matching {
  readonly #steps: ProfiledStep[];
  readonly #tables: OpenedTable[];
  /** Each operator after its children, with the tables below it. */
  readonly #operators = new Map<ProfiledOperator, number[]>();
  /** For each table that was scanned, those that a profile does not tell from it, and itself. */
  readonly #alike = new Map<number, number[]>();
  readonly #owners = new Map<ProfiledOperator, ProfiledStep>();
  readonly #figures: Map<ProfiledStep, StepFigures>;

  constructor(steps: ProfiledStep[], tables: OpenedTable[]) {
    this.#steps = steps;
    this.#tables = tables;
    this.#figures = new Map(steps.map(step => [step, { ms: 0 }]));
  }

  figures(root: ProfiledOperator): TaskProfile["steps"] {
    this.#gather(root);
    const operators = [...this.#operators.keys()];
    const inner = this.#steps.slice(0, -1);
    const groupOf = (operator: ProfiledOperator): string => keyOf(this.#operators.get(operator)!);
    const output = this.#figures.get(this.#steps.at(-1)!)!;
    for (const operator of operators) if (operator.kind === "output") output.ms += operator.ms;
    const working = operators.filter(({ kind }) => kind !== "output");
    for (const group of new Set(working.map(groupOf))) {
      const steps = inner.filter(step => keyOf(this.#scannedBy(step)) === group);
      const members = working.filter(operator => groupOf(operator) === group);
      if (steps.length > 0) this.#pair(members, steps);
      else this.#chargeJoin(members);
    }
    this.#count(root);
    this.#fillIn(
      inner,
      operators.some(({ kind }) => kind === "nothing"),
    );
    Object.assign(output, { rows: root.rows, bytes: root.bytes });
    return Array.from(this.#figures, ([{ id }, figures]) => ({ id, ...figures }));
  }

  #gather(operator: ProfiledOperator): number[] {
    const below = operator.children.flatMap(child => this.#gather(child));
    const { scanned } = operator;
    if (scanned) {
      const all = [...this.#tables.keys()];
      const alike = all.length === 1 ? all : all.filter(index => mayRead(scanned, this.#tables[index]));
      for (const index of alike) this.#alike.set(index, alike);
      below.push(...alike.slice(0, 1));
    }
    this.#operators.set(operator, below);
    return below;
  }

  #scannedBy({ tables }: ProfiledStep): number[] {
    return tables.flatMap(table => this.#alike.get(table)?.[0] ?? []);
  }

  #pair(operators: ProfiledOperator[], steps: ProfiledStep[]): void {
    const hasJoin = operators.some(({ kind }) => kind === "join");
    let at = 0;
    let projections: ProfiledOperator[] = [];
    const settleProjections = (end: number): void => {
      const computing = steps.slice(at, end).find(({ kind }) => kind === "compute");
      // Those before an aggregate compute its keys and arguments.
      const figures = this.#figures.get(computing ?? steps[steps[end]?.kind === "aggregate" ? end : at])!;
      for (const { ms } of projections) figures.ms += ms;
      if (computing) figures.bytes = projections.at(-1)?.bytes;
      projections = [];
    };
    // The first step of a group is the scan or the join that brings its tables together.
    let isFirst = true;
    for (const operator of operators) {
      if (operator.kind === "compute") {
        projections.push(operator);
        continue;
      }
      const blocks = (step: ProfiledStep): boolean =>
        operator.kind === "filter" ? !isPassing(step) : hasJoin && step.kind === "join";
      const from = isFirst ? at : at + 1;
      const next = steps.findIndex((step, index) => index >= from && (step.kind === operator.kind || blocks(step)));
      if (steps[next]?.kind === operator.kind) {
        settleProjections(next);
        at = next;
      }
      isFirst = false;
      this.#figures.get(steps[at])!.ms += operator.ms;
      // A count that was read from a file's footer is made as constants are, and is not the scan's rows.
      const isConstants = operator.kind === "other" && steps[at].tables.length === 0;
      if (isConstants || (operator.kind !== "other" && operator.kind !== "nothing"))
        this.#owners.set(operator, steps[at]);
    }
    settleProjections(steps.length);
  }

  /** DuckDB has joined tables in another order, so the time goes to the first step that has them all. */
  #chargeJoin(operators: ProfiledOperator[]): void {
    const tables = this.#operators.get(operators[0])!;
    const step = this.#steps.find(each => tables.every(table => this.#scannedBy(each).includes(table)));
    for (const { ms } of operators) this.#figures.get(step ?? this.#steps.at(-1)!)!.ms += ms;
  }

  /** A step gives what the last of its operators give. */
  #count(operator: ProfiledOperator, above?: ProfiledStep): void {
    const step = this.#owners.get(operator) ?? above;
    if (step && step !== above) {
      const figures = this.#figures.get(step)!;
      figures.rows = (figures.rows ?? 0) + operator.rows;
      figures.bytes = (figures.bytes ?? 0) + operator.bytes;
    }
    for (const child of operator.children) this.#count(child, step);
  }

  #fillIn(steps: ProfiledStep[], hasEmptyPart: boolean): void {
    const lastByTables = new Map<string, StepFigures>();
    for (const step of steps) {
      const figures = this.#figures.get(step)!;
      const scanned = keyOf(this.#scannedBy(step));
      const before = lastByTables.get(scanned);
      // A join with no operator has lost an empty side, and passes on the other.
      if (figures.rows === undefined && before && (isPassing(step) || (hasEmptyPart && step.kind === "join")))
        Object.assign(figures, { rows: before.rows, bytes: figures.bytes ?? before.bytes });
      if (figures.rows === undefined && hasEmptyPart && scanned === "") Object.assign(figures, { rows: 0, bytes: 0 });
      const isAmbiguous = step.tables.some(table => this.#alike.get(table)?.some(twin => !step.tables.includes(twin)));
      if (isAmbiguous) figures.rows = figures.bytes = undefined;
      lastByTables.set(scanned, figures);
    }
  }
}

/** The last of `steps` is the output. */
export const stepFigures = (
  root: ProfiledOperator,
  steps: ProfiledStep[],
  tables: OpenedTable[],
): TaskProfile["steps"] => new Matching(steps, tables).figures(root);
