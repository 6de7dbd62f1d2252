// Reads the text of EXPLAIN (SQL) into a tree: set operations, CTEs and FROM clauses here, the rest in read-select.ts.
import {
  conjunctsOf,
  functionName,
  Indivisible,
  PlanColumn,
  print,
  split,
  type Token,
  tokenise,
} from "./expression.ts";
import type { JoinKind, PlanTree, Subplan } from "./nodes.ts";
import { type Names, readSelect, resolve, type Scope } from "./read-select.ts";

/** The table function that stands for every source while a query is optimised. */
export const SOURCE_FUNCTION = "hibana_source";

export interface Catalogue {
  aggregates: ReadonlySet<string>;
  columnNames(source: number): string[];
}

/** A type, and whether the sides must be swapped to make it so. */
const JOINS: Record<string, [JoinKind, boolean]> = {
  INNER: ["inner", false],
  CROSS: ["inner", false],
  LEFT: ["left", false],
  RIGHT: ["left", true],
  FULL: ["full", false],
  SEMI: ["semi", false],
  ANTI: ["anti", false],
  RIGHT_SEMI: ["semi", true],
  RIGHT_ANTI: ["anti", true],
  SINGLE: ["single", false],
  MARK: ["mark", false],
};

const SET_OPERATORS = ["UNION", "EXCEPT", "INTERSECT"];
const MARK_NAME = "__mark_join_marker";

type Shared = ReadonlyMap<string, Subplan>;

const startsQuery = (tokens: Token[]): boolean =>
  tokens[0] === "SELECT" || tokens[0] === "WITH" || tokens.some(token => SET_OPERATORS.includes(token as string));

const copyOf = ({ label }: PlanColumn): PlanColumn => new PlanColumn(label);

class PlanReader {
  readonly #catalogue: Catalogue;

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  query(tokens: Token[], shared: Shared): Subplan {
    if (tokens[0] === "WITH") return this.#with(tokens, shared);
    if (tokens[0] === "SELECT") {
      return readSelect(tokens, this.#catalogue.aggregates, from => this.#from(from, shared));
    }
    if (tokens.length === 1 && Array.isArray(tokens[0])) return this.query(tokens[0], shared);
    return this.#setOperation(tokens, shared);
  }

  #with(tokens: Token[], outer: Shared): Subplan {
    if (tokens[1] === "RECURSIVE") throw new Indivisible("it is recursive");
    const shared = new Map(outer);
    let at = 0;
    do {
      const name = tokens[at + 1] as string;
      const body = tokens.findIndex((token, index) => index > tokens.indexOf("AS", at) && Array.isArray(token));
      shared.set(name, this.query(tokens[body] as Token[], shared));
      at = body + 1;
    } while (tokens[at] === ",");
    return this.query(tokens.slice(at), shared);
  }

  #setOperation(tokens: Token[], shared: Shared): Subplan {
    const inputs = tokens.filter(token => Array.isArray(token)).map(operand => this.query(operand, shared));
    const words = tokens.filter(token => !Array.isArray(token)).join(" ");
    const columns = inputs[0]?.outputs.map(copyOf);
    if (/^(UNION ALL ?)+$/.test(words)) return { node: { kind: "union", inputs, columns }, outputs: columns };
    if (!/^(UNION|EXCEPT|INTERSECT)( ALL)?$/.test(words)) throw new Indivisible("it has an unknown set operation");
    return { node: { kind: "compare", operator: words, inputs: [inputs[0], inputs[1]], columns }, outputs: columns };
  }

  #from(tokens: Token[], shared: Shared): Scope {
    const join = tokens.indexOf("JOIN");
    if (join >= 0) return this.#join(tokens, join, shared);
    if (tokens.length === 1 && Array.isArray(tokens[0])) return this.#from(tokens[0], shared);
    const [as, alias, list] = tokens.slice(-3);
    if (as !== "AS" || !Array.isArray(list)) throw new Indivisible("it reads a table of an unknown kind");
    const names = split(list, ",").map(([name]) => `${alias}.${name}`);
    const { node, outputs } = this.#table(tokens.slice(0, -3), names.length, shared);
    return { node, names: new Map(names.map((name, index) => [name, outputs[index]])) };
  }

  #table(tokens: Token[], width: number, shared: Shared): Subplan {
    const [head, operands] = tokens;
    if (tokens.length === 1 && Array.isArray(head) && startsQuery(head)) return this.query(head, shared);
    const relation = shared.get(head as string);
    if (relation && tokens.length === 1) {
      const columns = relation.outputs.map(copyOf);
      return { node: { kind: "shared", relation, columns }, outputs: columns };
    }
    if (functionName(head) === SOURCE_FUNCTION && tokens.length === 2) {
      const source = Number(/\d+/.exec(print([operands]))![0]);
      const columns = this.#catalogue.columnNames(source).map(name => new PlanColumn(name));
      return { node: { kind: "scan", source, columns }, outputs: columns };
    }
    // One that reads a source or a column of another table will not bind when it stands alone.
    const columns = Array.from({ length: width }, () => new PlanColumn("a value"));
    return { node: { kind: "constant", from: `${print(tokens)} AS t(${columns.join()})`, columns }, outputs: columns };
  }

  #join(tokens: Token[], at: number, shared: Shared): Scope {
    const isSpelledOut = tokens[at + 1] === "BY";
    const word = (isSpelledOut ? (tokens[at + 2] as Token[])[1] : tokens[at - 1]) as string;
    if (!Object.hasOwn(JOINS, word)) throw new Indivisible("it has an unknown kind of join");
    const [type, isSwapped] = JOINS[word];
    const [second, on = []] = split(tokens.slice(at + (isSpelledOut ? 3 : 1)), "ON");
    const sides = [tokens.slice(0, isSpelledOut ? at : at - 1), second].map(side => this.#from(side, shared));
    const [left, right] = isSwapped ? sides.toReversed() : sides;
    const names: Names = new Map([...right.names, ...left.names]);
    const conditions = on.length > 0 ? conjunctsOf(resolve(on, names)) : [];
    const mark = type === "mark" ? new PlanColumn("a subquery") : undefined;
    if (mark) names.set(MARK_NAME, mark);
    const added = mark ? [mark] : type === "semi" || type === "anti" ? [] : right.node.columns;
    const columns = [...left.node.columns, ...added];
    const node: PlanTree = { kind: "join", type, left: left.node, right: right.node, conditions, mark, columns };
    return { node, names };
  }
}

export function readPlan(sql: string, catalogue: Catalogue): Subplan {
  return new PlanReader(catalogue).query(tokenise(sql), new Map());
}
