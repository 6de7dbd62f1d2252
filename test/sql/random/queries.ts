// Random queries in Spark's SQL, each with exactly one right answer.
import { Dice } from "./dice.ts";
import { Expressions, type Value } from "./expressions.ts";
import { type Relation, TABLES } from "./tables.ts";

export interface Query {
  /** Gives two strings for each value: its type, and its text. */
  sql: string;
  /** How many columns it has. */
  width: number;
  isOrdered: boolean;
}

/** A relation under an alias. */
interface Input {
  from: string;
  values: Expressions;
  rows: number;
}

const MAX_ROWS_TO_JOIN = 100;

const list = (values: Value[]): string => values.map(({ sql }) => sql).join(", ");

const select = (values: Value[], rest: string, rows: number, word = "SELECT"): Relation => ({
  sql: `(${word} ${values.map(({ sql }, at) => `${sql} AS c${at}`).join(", ")} ${rest})`,
  kinds: values.map(({ kind }) => kind),
  rows,
});

export const randomQuery = (seed: number): Query => new QueryMaker(new Dice(seed)).query();

class QueryMaker {
  readonly #dice: Dice;
  #names = 0;

  constructor(dice: Dice) {
    this.#dice = dice;
  }

  query(): Query {
    const dice = this.#dice;
    const body = this.#relation(dice.pick([1, 1, 1, 2, 2, 3]));
    const ending = dice.below(10);
    const { from, values } = this.#open(ending === 0 ? this.#statistics(body) : body);
    const cells = values.columns.map(({ sql }) => `typeof(${sql}), CAST(${sql} AS STRING)`);
    const isOrdered = ending > 7;
    const sql = `SELECT ${cells.join(", ")} FROM ${from} ${isOrdered ? values.totalOrder() : ""}`;
    return { sql, width: 2 * cells.length, isOrdered };
  }

  #relation(depth: number): Relation {
    const dice = this.#dice;
    if (depth === 0) return TABLES[dice.pick([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4])];
    const [deep, shallow] = [() => this.#relation(depth - 1), () => this.#relation(dice.below(depth))];
    const pair = (): [Relation, Relation] => (dice.oneIn(2) ? [deep(), shallow()] : [shallow(), deep()]);
    return dice.pick([
      () => this.#filtered(deep()),
      () => this.#filtered(deep()),
      () => this.#grouped(deep()),
      () => this.#grouped(deep()),
      () => this.#joined(...pair()),
      () => this.#joined(...pair()),
      () => this.#withSubquery(...pair()),
      () => this.#withSubquery(...pair()),
      () => this.#withSubquery(...pair()),
      () => this.#lateral(...pair()),
      () => this.#windowed(deep()),
      () => this.#windowed(deep()),
      () => this.#combined(...pair()),
      () => this.#limited(deep()),
      () => this.#usedTwice(deep()),
      () => this.#exploded(deep()),
    ])();
  }

  #open({ sql, kinds, rows }: Relation): Input {
    const alias = `t${this.#names++}`;
    const columns = kinds.map((kind, at) => ({ sql: `${alias}.c${at}`, kind }));
    return { from: `${sql} ${alias}`, values: new Expressions(this.#dice, columns), rows };
  }

  #openToJoin(relation: Relation): Input {
    return this.#open(relation.rows > MAX_ROWS_TO_JOIN ? this.#limited(relation, 40) : relation);
  }

  #both(left: Input, right: Input): Expressions {
    return new Expressions(this.#dice, [...left.values.columns, ...right.values.columns]);
  }

  #filtered(input: Relation): Relation {
    const { from, values, rows } = this.#open(input);
    const items = this.#dice.some(2, 5, () => values.of(values.column().kind, this.#dice.below(3)));
    const word = this.#dice.pick(["SELECT", "SELECT", "SELECT DISTINCT"]);
    return select(items, `FROM ${from} WHERE ${values.test()}`, rows, word);
  }

  #grouped(input: Relation): Relation {
    const dice = this.#dice;
    const { from, values, rows } = this.#open(input);
    const totals = dice.some(1, 3, () => values.aggregate());
    if (dice.oneIn(6)) return select(totals, `FROM ${from}`, 1);
    const having = dice.oneIn(5) ? `HAVING ${new Expressions(dice, [values.aggregate()]).test(1)}` : "";
    if (!dice.oneIn(3)) {
      const keys = dice.some(1, 2, () => values.any());
      const by = dice.pick([list(keys), list(keys), keys.map((_, at) => at + 1).join(", ")]);
      return select([...keys, ...totals], `FROM ${from} GROUP BY ${by} ${having}`, rows);
    }
    const keys = [...new Set(dice.some(1, 3, () => values.column()))];
    const sets = dice.pick([
      `ROLLUP (${list(keys)})`,
      `CUBE (${list(keys)})`,
      `GROUPING SETS ((${list(keys)}), (${dice.pick(keys).sql})${dice.pick(["", ", ()"])})`,
    ]);
    const level: Value = {
      sql: dice.pick(["grouping_id()", `CAST(grouping(${keys[0].sql}) AS INT)`]),
      kind: "integer",
    };
    return select([...keys, ...totals, ...dice.some(0, 1, () => level)], `FROM ${from} GROUP BY ${sets}`, 8 * rows);
  }

  #statistics(input: Relation): Relation {
    const { from, values, rows } = this.#open(input);
    const key = values.column();
    return select([key, values.statistic()], `FROM ${from} GROUP BY ${key.sql}`, rows);
  }

  /** `forLimit` is the same condition, in a form that Spark does not lose under a LIMIT. */
  #match(left: Input, right: Input): { sql: string; forLimit: string } {
    const dice = this.#dice;
    let isPlain = true;
    const compare = (operators: string[]): string => {
      const shared = left.values.columns.filter(a => right.values.columns.some(b => a.kind === b.kind));
      const { kind } = shared.length > 0 ? dice.pick(shared) : left.values.column();
      const side = ({ values }: Input) => values.of(kind, dice.oneIn(6) ? 1 : 0);
      const [a, operator, b] = [side(left), dice.pick(operators), side(right)];
      // Numbers of two types are cast.
      if (operator.includes("=") && (!left.values.columns.includes(a) || kind === "integer" || kind === "decimal"))
        isPlain = false;
      return `${a.sql} ${operator} ${b.sql}`;
    };
    const first = compare(["=", "=", "=", "=", "=", "=", "<=>", "<"]);
    const sql = dice.pick([
      () => first,
      () => first,
      () => first,
      () => `${first} AND ${compare(["=", "<=>", "<", "<>", ">="])}`,
      () => `${first} AND ${right.values.test()}`,
      () => `(${first} ${dice.pick(["AND", "AND", "OR"])} ${compare(["=", "<>"])})`,
    ])();
    // Where an outer expression equals an inner column, Spark takes one LIMIT for all outer rows.
    return { sql, forLimit: isPlain ? sql : `coalesce(${sql}, false)` };
  }

  #joined(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [left, right] = [this.#openToJoin(first), this.#openToJoin(second)];
    const type = dice.pick(["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "FULL", "SEMI", "ANTI", "CROSS"]);
    const values = type === "SEMI" || type === "ANTI" ? left.values : this.#both(left, right);
    const items = dice.some(2, 5, () => values.any());
    let on = type === "CROSS" ? "" : `ON ${this.#match(left, right).sql}`;
    if (type !== "CROSS" && first.kinds[0] === second.kinds[0] && dice.oneIn(6)) {
      on = "USING (c0)";
      items.push({ sql: "c0", kind: first.kinds[0] });
    }
    const where = dice.oneIn(3) ? `WHERE ${values.test()}` : "";
    return select(
      items,
      `FROM ${left.from} ${type} JOIN ${right.from} ${on} ${where}`,
      (left.rows + 1) * (right.rows + 1),
    );
  }

  /** Sorts only by what it selects: otherwise Spark loses the ORDER BY of a correlated subquery. */
  #best(items: Value[], from: string, count: number): Relation {
    const places = items.map(({ kind }, at) => ({ sql: `${at + 1}`, kind }));
    return select(items, `${from} ${new Expressions(this.#dice, places).totalOrder(places[0])} LIMIT ${count}`, count);
  }

  #withSubquery(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [outer, inner] = [this.#openToJoin(first), this.#openToJoin(second)];
    const match = this.#match(outer, inner);
    const unrelated = dice.oneIn(3) ? inner.values.test() : undefined;
    const where = (condition: string) => `FROM ${inner.from} WHERE ${condition}`;
    const [related, rows] = [where(match.sql), where(unrelated ?? match.sql)];
    const [item, total] = [inner.values.any(), inner.values.aggregate()];
    const not = dice.pick(["", "NOT "]);
    const test = (sql: string): Value => ({ sql: `(${sql})`, kind: "boolean" });
    const member = () => outer.values.of(item.kind).sql;
    const best = (count: number) => this.#best([item], where(unrelated ?? match.forLimit), count).sql;
    const subquery = dice.pick<() => Value>([
      () => test(`${not}EXISTS (SELECT 1 ${related})`),
      () => test(`${not}EXISTS (SELECT 1 ${related} GROUP BY ${inner.values.column().sql} HAVING count(*) > 1)`),
      () => test(`${member()} ${not}IN (SELECT ${item.sql} ${rows})`),
      () => test(`${member()} ${not}IN (SELECT ${item.sql} ${rows})`),
      () => test(`${member()} ${not}IN ${best(3)}`),
      () => ({ ...total, sql: `(SELECT ${total.sql} ${rows})` }),
      () => ({ ...total, sql: `(SELECT ${total.sql} ${rows})` }),
      () => ({ ...item, sql: best(1) }),
    ])();
    const kept = dice.some(2, 4, () => outer.values.column());
    // As a value, Spark's IN of a subquery gives false where the standard has null, so it is only used to filter.
    if (!subquery.sql.includes("IN (SELECT") && dice.oneIn(2)) {
      return select([...kept, subquery], `FROM ${outer.from}`, outer.rows);
    }
    const bound = () => `${dice.pick(["<", ">=", "<=>"])} ${outer.values.of(subquery.kind).sql}`;
    const condition = subquery.kind === "boolean" ? subquery.sql : `${subquery.sql} ${bound()}`;
    const rest = dice.oneIn(4) ? `${dice.pick(["AND", "OR"])} ${outer.values.test()}` : "";
    return select(kept, `FROM ${outer.from} WHERE ${condition} ${rest}`, outer.rows);
  }

  #lateral(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [outer, inner] = [this.#openToJoin(first), this.#openToJoin(second)];
    const match = this.#match(outer, inner);
    const related = `FROM ${inner.from} WHERE ${match.sql}`;
    const some = (make: () => Value, rest = "") => select(dice.some(1, 2, make), `${related} ${rest}`, inner.rows + 1);
    const each = this.#open(
      dice.pick([
        () => some(() => this.#both(outer, inner).any()),
        () => some(() => inner.values.aggregate()),
        () => some(() => inner.values.aggregate(), `GROUP BY ${inner.values.column().sql}`),
        () =>
          this.#best(
            dice.some(1, 3, () => inner.values.column()),
            `FROM ${inner.from} WHERE ${match.forLimit}`,
            1 + dice.below(3),
          ),
      ])(),
    );
    const items = [...dice.some(1, 3, () => outer.values.column()), ...each.values.columns];
    const join = dice.pick([",", " JOIN", " LEFT JOIN"]);
    return select(items, `FROM ${outer.from}${join} LATERAL ${each.from}`, outer.rows * each.rows);
  }

  /** Keeps every column, so that it does not matter which of two equal rows is numbered first. */
  #windowed(input: Relation): Relation {
    const dice = this.#dice;
    const { from, values, rows } = this.#open(input);
    const over = ({ sql, kind }: Value, order: string, frame = ""): Value => {
      const keys = dice.some(0, 2, () => values.any());
      return { sql: `${sql} OVER (${keys.length > 0 ? `PARTITION BY ${list(keys)} ` : ""}${order} ${frame})`, kind };
    };
    const integer = (...calls: string[]): Value => ({ sql: dice.pick(calls), kind: "integer" });
    const byOneKey = (key = values.any()) => `ORDER BY ${key.sql} ${dice.pick(["", "DESC", "NULLS LAST"])}`;
    const bounds = () =>
      `BETWEEN ${dice.pick(["UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING"])} AND ` +
      dice.pick(["CURRENT ROW", "1 PRECEDING", "2 FOLLOWING", "UNBOUNDED FOLLOWING"]);
    const byPeers = () =>
      dice.pick([
        () => over(integer("rank()", "dense_rank()"), byOneKey()),
        () => over(values.aggregate("window"), dice.pick(["", byOneKey()])),
        () => over(values.aggregate("window"), byOneKey(values.of("integer")), `RANGE ${bounds()}`),
      ])();
    const { sql, kind } = values.any();
    const nulls = dice.pick(["", " IGNORE NULLS"]);
    const neighbour = { sql: `${dice.pick(["lag", "lead"])}(${sql}, ${1 + dice.below(2)})${nulls}`, kind };
    const end = { sql: dice.pick([`first_value(${sql})`, `last_value(${sql})`, `nth_value(${sql}, 2)`]) + nulls, kind };
    const last = dice.pick([
      byPeers,
      () => over(integer("row_number()", "ntile(3)"), values.totalOrder()),
      () => over(neighbour, values.totalOrder()),
      () => over(dice.oneIn(2) ? end : values.aggregate("window"), values.totalOrder(), `ROWS ${bounds()}`),
    ])();
    return select([...values.columns, ...dice.some(0, 1, byPeers), last], `FROM ${from}`, rows);
  }

  #combined(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [left, right] = [this.#open(first), this.#open(second)];
    const items = dice.some(1, 3, () => left.values.any());
    const others = items.map(({ kind }) => right.values.of(kind));
    const operator = `${dice.pick(["UNION", "UNION", "EXCEPT", "INTERSECT"])} ${dice.pick(["", "ALL"])}`;
    const top = select(items, `FROM ${left.from}`, left.rows + right.rows);
    return { ...top, sql: `(${top.sql} ${operator} ${select(others, `FROM ${right.from}`, right.rows).sql})` };
  }

  #limited(input: Relation, count = this.#dice.pick([1, 7, 30])): Relation {
    const { from, values } = this.#open(input);
    const offset = this.#dice.pick(["", "", "OFFSET 3"]);
    return select(values.columns, `FROM ${from} ${values.totalOrder()} LIMIT ${count} ${offset}`, count);
  }

  #usedTwice(input: Relation): Relation {
    const common = { ...input, sql: `common${this.#names++}` };
    const body = this.#dice.pick([this.#joined, this.#combined, this.#withSubquery]).call(this, common, common);
    return { ...body, sql: `(WITH ${common.sql} AS (SELECT * FROM ${input.sql}) SELECT * FROM ${body.sql})` };
  }

  #exploded(input: Relation): Relation {
    const dice = this.#dice;
    const { from, values, rows } = this.#open(input);
    const { sql, kind } = values.any();
    const items = dice.pick([
      `array(${sql}, ${values.of(kind).sql})`,
      `array_repeat(${sql}, CAST(${values.of("integer").sql} % 3 AS INT))`,
    ]);
    const kept = [...dice.some(1, 3, () => values.column()), { sql: "item", kind }];
    return select(kept, `FROM ${from} LATERAL VIEW ${dice.pick(["", "OUTER"])} explode(${items}) AS item`, 2 * rows);
  }
}
