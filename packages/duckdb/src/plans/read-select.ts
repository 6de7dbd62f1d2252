// Takes one SELECT apart into the nodes that it stands for, in the order in which SQL applies them.
import {
  bareColumn,
  conjunctsOf,
  functionName,
  Indivisible,
  labelOf,
  PlanColumn,
  type PlanExpression,
  print,
  split,
  type Token,
  unwrapped,
} from "./expression.ts";
import { type AggregateCall, type Item, type PlanTree, passed, project, type Subplan } from "./nodes.ts";

/** The column behind each name that an expression may use. */
export type Names = Map<string, PlanColumn>;

export interface Scope {
  node: PlanTree;
  names: Names;
}

const CLAUSES = ["SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET"] as const;
const OTHER_CLAUSES = ["QUALIFY", "WINDOW", "USING", "TABLESAMPLE", "UNION", "EXCEPT", "INTERSECT"];

type Clauses = Partial<Record<(typeof CLAUSES)[number], Token[]>>;

let rowCounters = 0;

export function resolve(tokens: Token[], names: Names): PlanExpression {
  return tokens.map((token, index) => {
    if (token === "SELECT") throw new Indivisible("it has a subquery that is not a join");
    // In a task these two are macros, and each call of the second has a counter of its own.
    const name = functionName(token);
    if (name === "hibana_partition" || name === "hibana_row") return name;
    if (index > 0 && functionName(tokens[index - 1]) === "hibana_row") return [String(++rowCounters)];
    return Array.isArray(token) ? resolve(token, names) : (names.get(token as string) ?? token);
  });
}

function clausesOf(tokens: Token[]): Clauses {
  const clauses: Clauses = {};
  let current: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    if (OTHER_CLAUSES.includes(token as string)) throw new Indivisible(`it has a ${token} clause`);
    const clause = CLAUSES.find(word => word === token);
    if (clause && tokens[index - 1] !== "DISTINCT" && tokens[index - 1] !== "WITHIN") clauses[clause] = current = [];
    else current.push(token);
  }
  return clauses;
}

/** Gives each distinct expression a column. */
class Computed {
  readonly #items = new Map<string, Item>();

  get items(): Item[] {
    return [...this.#items.values()];
  }

  columnOf(expression: PlanExpression): PlanColumn {
    const key = print(unwrapped(expression));
    const column = bareColumn(expression) ?? this.find(key) ?? new PlanColumn(labelOf(expression));
    this.#items.set(key, { column, expression });
    return column;
  }

  /** A column of its own, even for an expression that has one. */
  newColumn(expression: PlanExpression): PlanColumn {
    const column = new PlanColumn(labelOf(expression));
    this.#items.set(`new ${column}`, { column, expression });
    return column;
  }

  find(key: string): PlanColumn | undefined {
    return this.#items.get(key)?.column;
  }
}

/** Replaces calls. `replace` gets the tokens of one, from its name to the end of any FILTER and OVER. */
function replaceCalls(expression: PlanExpression, replace: (call: Token[]) => PlanColumn | undefined): PlanExpression {
  const result: PlanExpression = [];
  for (let at = 0; at < expression.length; at++) {
    const token = expression[at];
    if (typeof token === "string" && Array.isArray(expression[at + 1])) {
      let end = at + 2;
      for (const word of ["FILTER", "OVER"]) if (expression[end] === word) end += 2;
      const column = replace(expression.slice(at, end));
      if (column) {
        result.push(column);
        at = end - 1;
        continue;
      }
    }
    result.push(Array.isArray(token) ? replaceCalls(token, replace) : token);
  }
  return result;
}

/** A mark that is only filtered on is a semi or an anti join, which can build on either side and be shuffled. */
function filtered(input: PlanTree, conditions: PlanExpression[]): PlanTree {
  const join = input.kind === "project" ? input.input : input;
  if (join.kind === "join" && join.mark && (input.kind !== "project" || input.items.every(isPassed))) {
    const { mark } = join;
    const neverNull = join.conditions.every(condition => condition.includes("DISTINCT"));
    const yes = conditions.find(condition => bareColumn(condition) === mark);
    const no = conditions.find(([not, ...rest]) => neverNull && not === "NOT" && bareColumn(rest) === mark);
    if (yes || no) {
      const { columns } = join.left;
      const kept: PlanTree = { ...join, type: yes ? "semi" : "anti", mark: undefined, columns };
      const marked = project(kept, [...columns.map(passed), { column: mark, expression: [yes ? "true" : "false"] }]);
      const others = conditions.filter(condition => condition !== (yes ?? no));
      return others.length > 0 ? { kind: "filter", input: marked, conditions: others, columns: input.columns } : marked;
    }
  }
  return { kind: "filter", input, conditions, columns: input.columns };
}

const isPassed = ({ column, expression }: Item): boolean => bareColumn(expression) === column;

function wholeNumber(tokens: Token[]): bigint {
  const digits = /^(?:CAST \()?(\d+)(?: AS BIGINT\))?$/.exec(print(tokens))?.[1];
  if (digits === undefined) throw new Indivisible("its limit is not a constant");
  return BigInt(digits);
}

/** The node so far, and the expressions that are still to be computed from it. */
interface Pending {
  node: PlanTree;
  expressions: PlanExpression[];
}

function withAggregates({ node, expressions }: Pending, group: PlanExpression | undefined, names: ReadonlySet<string>) {
  const keys = new Computed();
  const keysOf = (list: Token[]): PlanColumn[] => split(list, ",").map(key => keys.columnOf(key));
  const hasSets = group?.[0] === "GROUPING" && group[1] === "SETS";
  const sets = hasSets ? split(group[2] as Token[], ",").map(([set]) => keysOf(set as Token[])) : undefined;
  if (group && !sets && print(group) !== "()") keysOf(group);

  const withKeys = (expression: PlanExpression): PlanExpression => {
    const key = keys.find(print(unwrapped(expression)));
    return key ? [key] : expression.map(token => (Array.isArray(token) ? withKeys(token) : token));
  };
  const calls = new Computed();
  const groupings = new Computed();
  const rest = expressions.map(expression =>
    withKeys(
      replaceCalls(expression, call => {
        if (call[0] === "GROUPING") return groupings.columnOf(withKeys(call));
        return names.has(functionName(call[0])!) && !call.includes("OVER") ? calls.columnOf(call) : undefined;
      }),
    ),
  );
  if (!group && calls.items.length === 0) return { node, expressions };

  const input = keys.items.every(isPassed) ? node : project(node, [...node.columns.map(passed), ...keys.items]);
  const aggregate: PlanTree = {
    kind: "aggregate",
    input,
    keys: keys.items.map(({ column }) => column),
    sets,
    groupings: groupings.items,
    calls: calls.items.map((item): AggregateCall => {
      const [name, operands, ...filter] = item.expression;
      return { ...item, name: functionName(name)!, operands: operands as Token[], filter };
    }),
    columns: [...keys.items, ...calls.items, ...groupings.items].map(({ column }) => column),
  };
  return { node: aggregate, expressions: rest };
}

function partitionKeys(over: Token[]): PlanExpression[] {
  if (over[0] !== "PARTITION") return [];
  const end = over.findIndex(token => ["ORDER", "ROWS", "RANGE", "GROUPS"].includes(token as string));
  return split(over.slice(2, end < 0 ? undefined : end), ",");
}

/** Windows that are partitioned alike make one node. Those with no keys come last, since they end on one partition. */
function withWindows(pending: Pending): Pending {
  const calls = new Computed();
  const expressions = pending.expressions.map(expression =>
    replaceCalls(expression, call => (call.includes("OVER") ? calls.columnOf(call) : undefined)),
  );
  const windows = new Map<string, { keys: PlanExpression[]; items: Item[] }>();
  for (const item of calls.items) {
    const keys = partitionKeys(item.expression.at(-1) as Token[]);
    const id = print(keys);
    windows.set(id, { keys, items: [...(windows.get(id)?.items ?? []), item] });
  }
  let { node } = pending;
  for (const { keys, items } of [...windows.values()].sort((a, b) => Number(!a.keys.length) - Number(!b.keys.length))) {
    node = { kind: "window", input: node, keys, items, columns: [...node.columns, ...items.map(item => item.column)] };
  }
  return { node, expressions };
}

export function readSelect(
  tokens: Token[],
  aggregates: ReadonlySet<string>,
  from: (tokens: Token[]) => Scope,
): Subplan {
  const clauses = clausesOf(tokens);
  const scope: Scope = clauses.FROM
    ? from(clauses.FROM)
    : { node: { kind: "constant", from: "", columns: [] }, names: new Map() };
  const read = (part: Token[] = []): PlanExpression => resolve(part, scope.names);

  const head = clauses.SELECT!;
  const isDistinct = head[0] === "DISTINCT";
  const hasDistinctKeys = isDistinct && head[1] === "ON";
  const items = split(head.slice(hasDistinctKeys ? 3 : Number(isDistinct)), ",").map(item =>
    read(item.at(-2) === "AS" ? item.slice(0, -2) : item),
  );
  const distinctKeys = hasDistinctKeys ? split(read(head[2] as Token[]), ",") : isDistinct ? items : [];
  const orders = split(read(clauses.ORDER?.slice(1)), ",");
  if (isDistinct && orders.length > 0) throw new Indivisible("it keeps the first of sorted duplicates");
  // Strings are compared by their bytes in any case.
  const orderKeys = orders.map(order => (order.at(-5) === "COLLATE" ? order.slice(0, -5) : order.slice(0, -3)));
  if (orders.some(order => order.at(-2) !== "NULLS" || (order.at(-5) === "COLLATE" && order.at(-4) !== "C")))
    throw new Indivisible("it has an unknown kind of order");

  const having = clauses.HAVING ? [read(clauses.HAVING)] : [];
  let pending: Pending = {
    node: clauses.WHERE ? filtered(scope.node, conjunctsOf(read(clauses.WHERE))) : scope.node,
    expressions: [...having, ...items, ...distinctKeys, ...orderKeys],
  };
  pending = withAggregates(pending, clauses.GROUP && read(clauses.GROUP.slice(1)), aggregates);
  if (clauses.HAVING) pending.node = filtered(pending.node, conjunctsOf(pending.expressions.shift()!));
  pending = withWindows(pending);

  // Two items that are spelled alike may still differ, as two random numbers do, or two keys of a rollup.
  const computed = new Computed();
  const columns = pending.expressions.map((expression, index) => {
    const isRepeat = index < items.length && computed.find(print(unwrapped(expression)));
    return isRepeat ? computed.newColumn(expression) : computed.columnOf(expression);
  });
  const outputs = columns.splice(0, items.length);
  let node = project(pending.node, computed.items);
  if (isDistinct) {
    node = { kind: "distinct", input: node, keys: columns.splice(0, distinctKeys.length), columns: node.columns };
  }
  if (orders.length > 0) {
    const keys = columns.map((column, index) => ({ column, direction: print(orders[index].slice(-3)) }));
    node = { kind: "sort", input: node, keys, columns: node.columns };
  }
  if (clauses.LIMIT || clauses.OFFSET) {
    const count = clauses.LIMIT && wholeNumber(clauses.LIMIT);
    const offset = clauses.OFFSET ? wholeNumber(clauses.OFFSET) : 0n;
    node = { kind: "limit", input: node, count, offset, columns: node.columns };
  }
  return { node, outputs };
}
