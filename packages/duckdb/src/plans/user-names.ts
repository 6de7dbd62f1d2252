// DuckDB's plan keeps no aliases, and it merges, splits and reorders what a query computes. So a column is known again by
// its *formula*: its expression, written out down to the columns of sources, and without casts and checks. A plan's
// column takes a name only if every column that was written with its formula has that name, and the plan has no more
// of them than were written. One that DuckDB has rewritten matches nothing, and is labelled by its expression.
import {
  bareColumn,
  build,
  conjunctsOf,
  operandsOf,
  PlanColumn,
  type PlanExpression,
  withParts,
} from "./expression.ts";
import { bareLabelOf, labelOf, unwrapped } from "./labels.ts";
import { Indivisible, type Item, isPassed, type PlanTree, type Subplan } from "./nodes.ts";
import { ExpressionReader } from "./read-expression.ts";
import type { ExpressionSyntax } from "./syntax.ts";

/** A column that a query's SQL computes. */
export interface WrittenColumn {
  /** What the SQL calls it. */
  id: string;
  sql: string;
  /** What the user calls it. */
  name?: string;
  /** The function of Spark's that it stands for. */
  call?: string;
  /** For an aggregate, the ids of its group's keys. */
  keys?: string[];
}

export interface UserNames {
  read: { id: string; source: number; place: number }[];
  /** Each after those that it reads. */
  computed: WrittenColumn[];
  /** Of the query's result, by place. */
  outputs: (string | undefined)[];
}

interface Computation extends Item, Pick<WrittenColumn, "name" | "call"> {
  /** Set for an aggregate. */
  keys?: PlanColumn[];
}

/** The heads whose parts may stand in any order. */
const UNORDERED = new Set(["AND", "OR", "=", "<>", "+", "*"]);

/** One spelling for what DuckDB writes in another way than it was given. */
function respelled(expression: PlanExpression): PlanExpression {
  const { operator } = build;
  const [value, low, high] = operandsOf(expression, "BETWEEN") ?? [];
  if (value) return operator("AND", operator(">=", value, low), operator("<=", value, high));
  if (expression.kind === "call" && expression.name === "nullif")
    return operator("CASE", operator("=", ...expression.operands), build.null, expression.operands[0]);
  const tests = conjunctsOf(expression).filter(test => test.kind !== "literal" || test.text !== "true");
  return tests.length > 1 ? operator("AND", ...tests) : (tests[0] ?? expression);
}

/** All that tells an expression from others with the same parts. */
function headOf(expression: PlanExpression): unknown[] {
  switch (expression.kind) {
    case "literal":
      // A number may be given as text, and comes back with the scale of its type.
      return /^-?\d/.test(expression.text) && Number.isFinite(+expression.text)
        ? [+expression.text]
        : [expression.text, expression.form === "null"];
    case "operator":
      return [expression.operator];
    case "collate":
      return [expression.collation];
    case "call": {
      const { name, isDistinct, ignoresNulls, filter, order, over } = expression;
      const directions = [order, over?.order].map(keys => keys?.map(key => key.direction).join() ?? "");
      const frame = over?.frame && [over.keys.length, over.frame.unit, over.frame.start.side, over.frame.end.side];
      return [name, !isDistinct, !ignoresNulls, !filter, directions, frame];
    }
    default:
      return [];
  }
}

/** Gives equal formulas equal numbers. */
class Formulas {
  readonly #numbers = new Map<string, number>();
  readonly #columns = new Map<PlanColumn, number>();

  read(column: PlanColumn, source: number, place: number): void {
    this.#columns.set(column, this.#numberOf(["source", source, place]));
  }

  /** Gives what a column must share with another to be the same. One that only converts a column differs from that. */
  compute({ column, expression, keys }: Computation): string {
    const own = this.#of(expression, []);
    const formula = keys ? this.#numberOf([own, [...new Set(keys.map(key => this.#of(key, [])))].sort()]) : own;
    this.#columns.set(column, formula);
    if (!bareColumn(unwrapped(expression))) return `${formula}`;
    return `${formula} as ${expression.kind === "cast" ? expression.type.toUpperCase() : expression.kind}`;
  }

  #of(whole: PlanExpression, parameters: string[]): number {
    const expression = unwrapped(respelled(unwrapped(whole)));
    if (expression.kind === "column") return this.#columns.get(expression) ?? this.#numberOf(["only", expression.id]);
    if (expression.kind === "parameter") return this.#numberOf(["parameter", parameters.lastIndexOf(expression.name)]);
    const open = expression.kind === "lambda" ? [...parameters, ...expression.parameters] : parameters;
    const parts: number[] = [];
    withParts(expression, part => {
      parts.push(this.#of(part, open));
      return part;
    });
    const head = headOf(expression);
    if (UNORDERED.has(String(head[0]))) parts.sort();
    return this.#numberOf([expression.kind, head, parts]);
  }

  #numberOf(description: unknown[]): number {
    const key = JSON.stringify(description);
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size);
    return this.#numbers.get(key)!;
  }
}

function writtenComputations(names: UserNames, syntax: ExpressionSyntax[], formulas: Formulas): Computation[] {
  const columns = new Map([...names.read, ...names.computed].map(({ id }) => [id, new PlanColumn(id)]));
  for (const { id, source, place } of names.read) formulas.read(columns.get(id)!, source, place);
  return syntax.flatMap((each, index) => {
    const { id, name, call, keys } = names.computed[index];
    try {
      const expression = new ExpressionReader(columns, new Set()).read(each);
      return {
        column: columns.get(id)!,
        expression,
        name,
        call,
        keys: keys?.map(key => columns.get(key) ?? new PlanColumn(key)),
      };
    } catch (error) {
      // It has syntax that no plan has, or reads a column of unknown origin.
      if (error instanceof Indivisible) return [];
      throw error;
    }
  });
}

/** Each after those that it reads. */
function plannedComputations(root: PlanTree, formulas: Formulas): Computation[] {
  const all: Computation[] = [];
  const seen = new Set<PlanTree>();
  const visit = (node: PlanTree): void => {
    if (seen.has(node)) return;
    seen.add(node);
    const copied = node.kind === "shared" ? [node.subplan] : "inputs" in node ? node.inputs : [];
    for (const below of copied) visit(below.node);
    if ("input" in node) visit(node.input);
    if (node.kind === "join") for (const side of [node.left, node.right]) visit(side);
    if (node.kind === "scan") for (const [at, column] of node.columns.entries()) formulas.read(column, node.source, at);
    if (node.kind === "aggregate")
      all.push(...[...node.calls, ...node.groupings].map(item => ({ ...item, keys: node.keys })));
    if ("items" in node) all.push(...node.items.filter(item => !isPassed(item)).map(item => ({ ...item })));
    if (copied[0]) all.push(...node.columns.map((column, at) => ({ column, expression: copied[0].outputs[at] })));
  };
  visit(root);
  return all;
}

/** A column that has no name takes that of its copy, and an aggregate also that of what it is cast to. */
function passNamesDown(all: Computation[]): void {
  const byColumn = new Map<PlanExpression, Computation>(all.map(each => [each.column, each]));
  for (const { expression, name } of all.toReversed()) {
    const inner = byColumn.get(unwrapped(expression));
    if (inner && (inner.keys || bareColumn(expression))) inner.name ??= name;
  }
}

function byFormula(all: Computation[], formulas: Formulas): Map<string, Computation[]> {
  const groups = new Map<string, Computation[]>();
  for (const each of all) {
    const key = formulas.compute(each);
    if (!bareColumn(each.expression)) groups.get(key)?.push(each) ?? groups.set(key, [each]);
  }
  return groups;
}

const agreed = (values: (string | undefined)[]): string | undefined =>
  values.every(value => value === values[0]) ? values[0] : undefined;

/** Labels the columns that a plan computes. `syntax` is that of each of `names.computed`. */
export function applyNames({ node, outputs }: Subplan, names: UserNames, syntax: ExpressionSyntax[]): void {
  const formulas = new Formulas();
  const written = writtenComputations(names, syntax, formulas);
  passNamesDown(written);
  const twins = byFormula(written, formulas);
  const planned = plannedComputations(node, formulas);
  for (const [key, group] of written.length > 0 ? byFormula(planned, formulas) : []) {
    const same = twins.get(key) ?? [];
    const name = group.length <= same.length ? agreed(same.map(each => each.name)) : undefined;
    for (const each of group) Object.assign(each, { name, call: agreed(same.map(twin => twin.call)) });
  }
  const given = new Map(outputs.map((column, place) => [column, names.outputs[place]]));
  for (const each of planned) each.name = given.get(each.column) ?? each.name;
  passNamesDown(planned);
  for (const { column, expression, name, call } of planned) {
    const label = name ?? labelOf(expression);
    column.label = name || !call || label.startsWith(`${call}(`) ? label : bareLabelOf(call, expression);
  }
}
