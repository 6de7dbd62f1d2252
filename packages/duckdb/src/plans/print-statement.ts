// The last step, and the only one that writes a stage's SQL. Columns are numbered as they are met, so two statements that
// differ only in their columns' identities print alike.
import { BRANCH_PARTITION_FUNCTION, PARTITION_FUNCTION, type PlanColumn, type PlanExpression } from "./expression.ts";
import { type Item, isPassed, type JoinKind, type SetOperator } from "./nodes.ts";
import { ExpressionPrinter } from "./print-expression.ts";
import type { Statement, StatementSource } from "./statement.ts";
import { MARK_COLUMN } from "./syntax.ts";

export interface Printed<Input> {
  /** SQL, with each input where the text of its table belongs. */
  parts: (string | Input)[];
  /** Whether it calls a function that tasks define. */
  calls(name: string): boolean;
  usesPartition: boolean;
}

const JOINS: Record<JoinKind, string> = {
  inner: "JOIN",
  left: "LEFT JOIN",
  full: "FULL JOIN",
  semi: "SEMI JOIN",
  anti: "ANTI JOIN",
  single: "JOIN BY (TYPE SINGLE)",
  mark: "JOIN BY (TYPE MARK)",
};

export const setOperatorName = ({ name, keepsDuplicates }: SetOperator): string =>
  keepsDuplicates ? `${name} ALL` : name;

type Select<Input> = Statement<Input> & { kind: "select" };

/** How many of the first items a star can stand for. It keeps the text of a long chain from growing with its square. */
function starred<Input>({ items, from, groupBy }: Select<Input>): number {
  if (from.kind !== "select" || groupBy) return 0;
  return from.items.every(({ column }, at) => items[at]?.column === column && isPassed(items[at]))
    ? from.items.length
    : 0;
}

class StatementPrinter<Input extends object> {
  readonly #parts: (string | Input)[] = [];
  readonly #names = new Map<PlanColumn, string>();
  readonly #expressions = new ExpressionPrinter(column => this.#nameOf(column));
  #hasText = false;

  print(statement: Statement<Input>): Printed<Input> {
    this.#statement(statement);
    const { functions } = this.#expressions;
    const calls = (name: string): boolean => this.#hasText || functions.has(name);
    return {
      parts: this.#parts,
      calls,
      usesPartition: calls(PARTITION_FUNCTION) || calls(BRANCH_PARTITION_FUNCTION),
    };
  }

  #nameOf(column: PlanColumn): string {
    if (!this.#names.has(column)) this.#names.set(column, column.name ?? `hibana_${this.#names.size}`);
    return this.#names.get(column)!;
  }

  #write(text: string): void {
    if (typeof this.#parts.at(-1) === "string") this.#parts.push(this.#parts.pop() + text);
    else this.#parts.push(text);
  }

  #statement(statement: Statement<Input>): void {
    if (statement.kind === "select") this.#select(statement);
    else if (statement.kind === "set") this.#separated(statement.inputs, setOperatorName(statement.operator));
    else {
      this.#hasText = true;
      for (const part of statement.parts) typeof part === "string" ? this.#write(part) : this.#statement(part);
    }
  }

  #separated(statements: Statement<Input>[], separator = ""): void {
    for (const [index, statement] of statements.entries()) {
      this.#write(index === 0 ? "(" : ` ${separator} (`);
      this.#statement(statement);
      this.#write(")");
    }
  }

  #allOf(conditions: PlanExpression[]): string {
    return conditions.map(condition => this.#expressions.print(condition)).join(" AND ") || "true";
  }

  #select(select: Select<Input>): void {
    const { items, from, where, groupBy, orderBy, limit } = select;
    const mark = from.kind === "join" ? from.mark : undefined;
    const itemText = (item: Item): string => {
      const value = item.expression === mark ? MARK_COLUMN : this.#expressions.print(item.expression);
      return isPassed(item) && item.column !== mark ? value : `${value} AS ${this.#nameOf(item.column)}`;
    };
    const stars = starred(select);
    const list = [...(stars > 0 ? ["*"] : []), ...items.slice(stars).map(itemText)];
    // A table needs a column even when only its rows are counted, and an empty input has a group only for an aggregate.
    this.#write(`SELECT ${list.join(", ") || (groupBy ? "count(*)" : "NULL::INTEGER")}`);
    this.#from(from);
    if (where) this.#write(` WHERE ${this.#allOf(where)}`);
    if (groupBy) {
      const sets = groupBy.map(keys => this.#expressions.list(keys));
      const several = `GROUPING SETS (${sets.map(keys => `(${keys})`).join(", ")})`;
      this.#write(` GROUP BY ${sets.length > 1 ? several : sets[0] || "()"}`);
    }
    this.#write(this.#expressions.orderBy(orderBy));
    if (limit) this.#write(` LIMIT ${limit.count ?? "ALL"} OFFSET ${limit.offset}`);
  }

  #from(from: StatementSource<Input>): void {
    if (from.kind === "row") return;
    this.#write(" FROM ");
    const expressions = this.#expressions;
    switch (from.kind) {
      case "input":
        this.#parts.push(from.input);
        break;
      case "values": {
        const rows = from.rows.map(row => `(${expressions.list(row)})`);
        this.#write(`(VALUES ${rows.join(", ")}) AS t(${expressions.list(from.columns)})`);
        break;
      }
      case "function": {
        const numbering = from.isNumbered ? " WITH ORDINALITY" : "";
        this.#write(`${expressions.print(from.call)}${numbering} AS t(${expressions.list(from.columns)})`);
        break;
      }
      case "join":
        this.#separated(from.inputs, JOINS[from.type]);
        this.#write(` ON ${this.#allOf(from.conditions)}`);
        break;
      default:
        this.#separated([from]);
    }
  }
}

export function printStatement<Input extends object>(statement: Statement<Input>): Printed<Input> {
  return new StatementPrinter<Input>().print(statement);
}

/** The whole SQL, given that of each input's table. */
export function statementText<Input extends object>(
  statement: Statement<Input>,
  tableOf: (input: Input) => string,
): string {
  return printStatement(statement)
    .parts.map(part => (typeof part === "string" ? part : tableOf(part)))
    .join("");
}
