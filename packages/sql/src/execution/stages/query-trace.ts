// Describes each stage of a query as a tree of steps, for its page and for `explain("analyze")`.
import type { Lineage, QueryRecord } from "#driver";
import { factsOf, inputsIn, type Statement, type StatementSource, type StepName } from "#duckdb";
import type { NodeId, ProfiledStep, ProfileRequest, QueryStep, QueryStepKind, ShuffleKeys } from "#plan";
import type { Flow, Input } from "./flow.ts";
import { computeLabel, withoutStageNumber } from "./stage-names.ts";

/** A stage with more is shown as its output alone. */
const MAX_STEPS = 300;

/** What the lineage of one branch needs, to have its tasks measured. */
export interface BranchTrace {
  profile: ProfileRequest;
  computedBy(node: NodeId): void;
}

function kindOf(statement: Statement<Input>): QueryStepKind {
  if (statement.kind === "text") return "compute";
  if (statement.kind === "set") return statement.operator.name === "UNION" ? "aggregate" : "join";
  const { from, items, where, groupBy, orderBy, limit } = statement;
  if (from.kind === "join") return "join";
  if (from.kind !== "select" && from.kind !== "set" && from.kind !== "text") return "scan";
  if (groupBy) return "aggregate";
  if (orderBy) return "sort";
  if (limit) return "limit";
  if (where) return "filter";
  if (items.some(({ expression }) => expression.kind === "call" && expression.over)) return "window";
  return items.some(({ expression }) => factsOf(expression).explodes) ? "explode" : "compute";
}

function statementsIn(source: StatementSource<Input>): Statement<Input>[] {
  if (source.kind === "text") return source.parts.filter(part => typeof part !== "string");
  if ("inputs" in source) return source.inputs;
  if (source.kind !== "select") return [];
  const { from } = source;
  return from.kind === "select" || from.kind === "set" || from.kind === "text" ? [from] : statementsIn(from);
}

const inputOf = (statement: Statement<Input>): Input | undefined =>
  statement.kind === "select" && statement.from.kind === "input" ? statement.from.input : undefined;

function keysOf(input: Input | undefined, partitions: number): ShuffleKeys | undefined {
  if (!input?.hashed || input.isWhole) return undefined;
  return { columns: input.hashed.columns, averageRows: input.hashed.rows / partitions };
}

export class QueryTrace {
  readonly #query: QueryRecord;
  /** The last step of each stage. */
  readonly #outputs = new WeakMap<Lineage, QueryStep>();
  #stepCount = 0;

  constructor(query: QueryRecord) {
    this.#query = query;
  }

  /** `make` gives the stage's lineage. Its argument has an entry for each branch, unless the query has too many stages. */
  stage(flow: Flow, title: string, ending: string, make: (branches: BranchTrace[]) => Lineage): Lineage {
    const { steps, branches } = this.#stepsOf(flow, ending);
    const query = this.#query;
    const part = query.addPart(title, flow.partitions, steps);
    if (!part) return make([]);
    this.#stepCount += steps.length;
    const traceOf = (profiled: ProfiledStep[]): BranchTrace => ({
      profile: { query: query.id, part: part.id, steps: profiled },
      computedBy: node => lineage.application.queries.addNode(query, part, node),
    });
    const lineage = make(branches.map(traceOf));
    this.#outputs.set(lineage, steps.at(-1)!);
    return lineage;
  }

  /** Branches share the steps that came after their union, and the side of a join that each of them reads. */
  #stepsOf(flow: Flow, ending: string): { steps: QueryStep[]; branches: ProfiledStep[][] } {
    const steps: QueryStep[] = [];
    const named = new Map<StepName, QueryStep[]>();
    const computes = new Map<QueryStep, Set<string>>();
    const newStep = (kind: QueryStepKind, label: string): QueryStep => {
      const step = { id: 0, kind, label, inputs: [], rows: 0, bytes: 0, ms: 0, longestMs: 0 };
      steps.push(step);
      return step;
    };
    const output = newStep("output", ending);
    const reads = new Map<QueryStep, Set<QueryStep>>();
    const link = (step: QueryStep, inputs: QueryStep[]): void =>
      void reads.set(step, new Set([...(reads.get(step) ?? []), ...inputs]));

    const branches = flow.branches.map(({ statement: root, partitions }) => {
      const tables = [...new Set(inputsIn(root))];
      const own = new Map<QueryStep, Pick<ProfiledStep, "tables" | "keys">>();
      const visit = (statement: Statement<Input>): QueryStep[] => {
        const below = statementsIn(statement).flatMap(visit);
        const { name } = statement;
        if (!name) return below;
        const kind = kindOf(statement);
        if (kind === "compute" && below.length === 1 && below[0].kind === "compute") {
          const columns = computes.get(below[0]);
          for (const column of name.computes ?? []) columns?.add(column);
          if (columns?.size) below[0].label = computeLabel([...columns]);
          return below;
        }
        const namesakes = named.get(name) ?? [];
        const step = namesakes.find(other => !own.has(other)) ?? newStep(kind, name.label);
        if (!namesakes.includes(step)) named.set(name, [...namesakes, step]);
        if (name.computes && !computes.has(step)) computes.set(step, new Set(name.computes));
        const inputs = inputsIn(statement);
        const writer = this.#writerOf(inputOf(statement));
        if (writer) Object.assign(step, { label: withoutStageNumber(name.label), inputs: [writer.id] });
        step.isBroadcast = flow.partitions > 1 && inputs.length > 0 && inputs.every(({ isWhole }) => isWhole);
        const read = [...new Set(inputs.map(input => tables.indexOf(input)))];
        own.set(step, { tables: read, keys: keysOf(inputOf(statement), partitions) });
        link(step, below);
        return [step];
      };
      link(output, visit(root));
      return own.set(output, { tables: [...tables.keys()] });
    });

    const ordered = new Set<QueryStep>();
    const place = (step: QueryStep): void => {
      if (ordered.has(step)) return;
      if (steps.length <= MAX_STEPS) for (const input of reads.get(step)!) place(input);
      step.id = this.#stepCount + ordered.size;
      ordered.add(step);
    };
    place(output);
    for (const step of ordered)
      step.inputs.push(...[...reads.get(step)!].flatMap(input => (ordered.has(input) ? input.id : [])));
    if (steps.length > MAX_STEPS) output.label = `${steps.length - 1} steps, and then ${ending}`;
    return {
      steps: [...ordered],
      branches: branches.map(own =>
        [...own].flatMap(([step, reading]) => (ordered.has(step) ? { id: step.id, kind: step.kind, ...reading } : [])),
      ),
    };
  }

  /** Between a stage and its reader there may be a shuffle, and slices of either. */
  #writerOf(input: Input | undefined): QueryStep | undefined {
    if (input?.spec.kind !== "pieces" || input.from.kind !== "lineage") return undefined;
    let lineage: Lineage | undefined = input.from.lineage;
    while (lineage && !this.#outputs.has(lineage)) lineage = lineage.parents[0];
    return lineage && this.#outputs.get(lineage);
  }
}
