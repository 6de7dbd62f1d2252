// Random relational queries in DuckDB's SQL, each with exactly one right answer.
export type Kind = "long" | "string" | "double";

/** Its columns are `c0` to `cN`. */
export interface Relation {
  sql: string;
  kinds: Kind[];
}

const TYPES = { long: "BIGINT", string: "VARCHAR", double: "DOUBLE" };

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x85ebca6b);
  }

  below(limit: number): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % limit;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  some<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }
}

interface Value {
  sql: string;
  kind: Kind;
}

const columnsOf = ({ kinds }: Relation, alias: string): Value[] =>
  kinds.map((kind, index) => ({ sql: `${alias}.c${index}`, kind }));

const select = (values: Value[], rest: string, word = "SELECT"): Relation => ({
  sql: `(${word} ${values.map(({ sql, kind }, index) => `CAST(${sql} AS ${TYPES[kind]}) AS c${index}`).join(", ")} ${rest})`,
  kinds: values.map(({ kind }) => kind),
});

const list = (values: Value[]): string => values.map(({ sql }) => sql).join(", ");

/** Doubles are multiples of a quarter until the last step, so that sums do not depend on their order. */
export class QueryMaker {
  readonly #dice: Dice;
  readonly #tables: Relation[];
  #names = 0;

  constructor(dice: Dice, tables: Relation[]) {
    this.#dice = dice;
    this.#tables = tables;
  }

  query(): Relation & { isOrdered: boolean } {
    const dice = this.#dice;
    const input = this.#relation(1 + dice.below(3));
    const ending = dice.below(6);
    if (ending === 0) return { ...this.#sorted(input, dice.below(2) === 0), isOrdered: true };
    if (ending > 1) return { ...input, isOrdered: false };
    const { columns, from } = this.#open(input);
    const key = dice.pick(columns);
    const x = this.#ofKind(columns, "double");
    const call = dice.pick([
      ...["avg", "var_samp", "var_pop", "stddev_samp", "stddev_pop"].map(name => `${name}(${x.sql})`),
      ...["covar_samp", "covar_pop", "regr_count"].map(
        name => `${name}(${x.sql}, ${this.#ofKind(columns, "long").sql})`,
      ),
      ...["arg_min_null", "arg_max_null"].map(name => `${name}(nullif(${x.sql}, 1), ${x.sql})`),
    ]);
    const statistic: Value = { sql: `${call} ${dice.pick(["", `FILTER (${this.#test(columns)})`])}`, kind: "double" };
    return { ...select([key, statistic], `FROM ${from} GROUP BY ${key.sql}`), isOrdered: false };
  }

  #open(relation: Relation): { columns: Value[]; from: string } {
    const alias = `t${this.#names++}`;
    return { columns: columnsOf(relation, alias), from: `${relation.sql} AS ${alias}` };
  }

  #relation(depth: number): Relation {
    const dice = this.#dice;
    if (depth === 0) return dice.pick(this.#tables);
    const [a, b] = [() => this.#relation(depth - 1), () => this.#relation(dice.below(depth))];
    return dice.pick([
      () => this.#filtered(a()),
      () => this.#grouped(a()),
      () => this.#grouped(a()),
      () => this.#joined(a(), b()),
      () => this.#joined(b(), a()),
      () => this.#withSubquery(a(), b()),
      () => this.#withSubquery(b(), a()),
      () => this.#windowed(a()),
      () => this.#combined(a(), b()),
      () => this.#sorted(a(), true),
      () => this.#usedTwice(a()),
      () => this.#exploded(a()),
    ])();
  }

  #ofKind(columns: Value[], kind: Kind): Value {
    const fitting = columns.filter(column => column.kind === kind);
    if (fitting.length > 0) return this.#dice.pick(fitting);
    const text = `CAST(${this.#dice.pick(columns).sql} AS VARCHAR)`;
    return { sql: kind === "string" ? text : `CAST(length(${text}) AS ${TYPES[kind]})`, kind };
  }

  #value(columns: Value[]): Value {
    const dice = this.#dice;
    const { sql, kind } = dice.pick(columns);
    const other = this.#ofKind(columns, kind).sql;
    const computed = kind === "string" ? [`${sql} || 'it''s (a)'`, `substr(${sql}, 1, 2)`] : [`${sql} + ${other}`];
    if (kind === "long") computed.push(`${sql} % 5`);
    const forms = [sql, sql, sql, `coalesce(${sql}, ${other})`, `CASE WHEN ${this.#test(columns)} THEN ${sql} END`];
    return { sql: `(${dice.pick([...forms, ...computed])})`, kind };
  }

  #test(columns: Value[]): string {
    const dice = this.#dice;
    const { sql, kind } = dice.pick(columns);
    const constant = (): string => (kind === "string" ? `'k${dice.below(9)}'` : String(dice.below(12) - 2));
    return dice.pick([
      () => `${sql} ${dice.pick([">", "<>", ">=", "<"])} ${constant()}`,
      () => `${sql} <= ${this.#ofKind(columns, kind).sql}`,
      () => `${sql} IS ${dice.pick(["", "NOT", "NOT"])} NULL`,
      () => `${sql} NOT IN (${dice.some(1, 7, constant)})`,
      () => `${sql} BETWEEN ${kind === "string" ? "'a' AND 'k7'" : "0 AND 40"}`,
      () => `(${this.#test(columns)} ${dice.pick(["OR", "OR", "AND"])} ${this.#test(columns)})`,
    ])();
  }

  #filtered(input: Relation): Relation {
    const { columns, from } = this.#open(input);
    const values = this.#dice.some(1, 4, () => this.#value(columns));
    return select(values, `FROM ${from} WHERE ${this.#test(columns)}`, this.#dice.pick(["SELECT", "SELECT DISTINCT"]));
  }

  #aggregate(columns: Value[]): Value {
    const dice = this.#dice;
    const [any, number] = [dice.pick(columns), this.#ofKind(columns, dice.pick(["long", "double"] as const))];
    const call = dice.pick<Value>([
      { sql: "count(*)", kind: "long" },
      { sql: `count(${any.sql})`, kind: "long" },
      { sql: `count(DISTINCT ${any.sql})`, kind: "long" },
      { sql: `sum(${number.sql})`, kind: number.kind },
      { sql: `sum(${dice.pick(["", "DISTINCT"])} ${number.sql})`, kind: number.kind },
      { sql: `${dice.pick(["min", "max"])}(${any.sql})`, kind: any.kind },
      { sql: `${dice.pick(["min", "max", "median"])}(${number.sql})`, kind: "double" },
    ]);
    return dice.below(5) > 0 ? call : { ...call, sql: `${call.sql} FILTER (${this.#test(columns)})` };
  }

  #grouped(input: Relation): Relation {
    const dice = this.#dice;
    const { columns, from } = this.#open(input);
    const keys = [...new Set(dice.some(0, 2, () => dice.pick(columns)))];
    const values = [...keys, ...dice.some(1, 3, () => this.#aggregate(columns))];
    if (keys.length === 0) return select(values, `FROM ${from}`);
    const sets = dice.pick(["", "", "", "ROLLUP", "CUBE"]);
    if (sets && dice.below(2) === 0) values.push({ sql: `GROUPING(${list(keys)})`, kind: "long" });
    const having = dice.below(4) === 0 ? "HAVING count(*) > 1" : "";
    return select(values, `FROM ${from} GROUP BY ${sets ? `${sets} (${list(keys)})` : list(keys)} ${having}`);
  }

  #match(left: Value[], right: Value[], operators = ["=", "=", "=", "IS NOT DISTINCT FROM"]): string {
    const dice = this.#dice;
    const compare = (operator: string): string => {
      const { sql, kind } = dice.below(4) === 0 ? this.#value(left) : dice.pick(left);
      return `(${sql} ${operator} ${this.#ofKind(right, kind).sql})`;
    };
    const keys = dice.some(1, 2, () => compare(dice.pick(operators)));
    return [...keys, ...(dice.below(3) === 0 ? [compare(dice.pick(["<", "<>"]))] : [])].join(" AND ");
  }

  #joined(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [left, right] = [this.#open(first), this.#open(second)];
    const type = dice.pick(["INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"]);
    const columns = type === "SEMI" || type === "ANTI" ? left.columns : [...left.columns, ...right.columns];
    const on = this.#match(left.columns, right.columns, dice.below(10) === 0 ? ["<"] : undefined);
    const values = dice.some(1, 4, () => dice.pick(columns));
    const where = dice.below(3) === 0 ? `WHERE ${this.#test(columns)}` : "";
    return select(values, `FROM ${left.from} ${type} JOIN ${right.from} ON ${on} ${where}`);
  }

  #withSubquery(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [outer, inner] = [this.#open(first), this.#open(second)];
    const related = `FROM ${inner.from} WHERE ${this.#match(outer.columns, inner.columns)}`;
    const rows = dice.pick([related, `FROM ${inner.from} WHERE ${this.#test(inner.columns)}`]);
    const { sql, kind } = dice.pick(outer.columns);
    const item = this.#ofKind(inner.columns, kind).sql;
    const not = dice.pick(["", "NOT"]);
    const test = dice.pick([
      `${not} EXISTS (SELECT 1 ${related})`,
      `${sql} ${not} IN (SELECT ${item} ${rows})`,
      `${sql} < (SELECT max(${item}) ${rows})`,
      `(SELECT count(*) ${related}) < 2`,
    ]);
    if (dice.below(3) > 0) return select(outer.columns, `FROM ${outer.from} WHERE ${test}`);
    return select([dice.pick(outer.columns), { sql: `(${test})`, kind: "long" }], `FROM ${outer.from}`);
  }

  #order(columns: Value[]): string {
    const dice = this.#dice;
    const keys = [...new Set([dice.pick(columns), ...columns])];
    return `ORDER BY ${keys.map(({ sql }) => `${sql} ${dice.pick(["ASC", "DESC"])} NULLS ${dice.pick(["FIRST", "LAST"])}`)}`;
  }

  #windowed(input: Relation): Relation {
    const dice = this.#dice;
    const { columns, from } = this.#open(input);
    const windows = dice.some(1, 2, () => {
      const keys = dice.some(0, 2, () => this.#value(columns));
      const call = dice.pick<Value>([{ sql: "rank()", kind: "long" }, this.#aggregate(columns)]);
      const order = dice.below(3) > 0 ? this.#order(columns) : "";
      return { ...call, sql: `${call.sql} OVER (${keys.length > 0 ? `PARTITION BY ${list(keys)}` : ""} ${order})` };
    });
    return select([...columns.slice(0, 3), ...windows], `FROM ${from}`);
  }

  #combined(first: Relation, second: Relation): Relation {
    const dice = this.#dice;
    const [left, right] = [this.#open(first), this.#open(second)];
    const values = dice.some(1, 2, () => dice.pick(left.columns));
    const others = values.map(({ kind }) => this.#ofKind(right.columns, kind));
    const operator = `${dice.pick(["UNION", "UNION", "EXCEPT", "INTERSECT"])} ${dice.pick(["", "ALL"])}`;
    const { sql, kinds } = select(values, `FROM ${left.from}`);
    return { sql: `(${sql} ${operator} ${select(others, `FROM ${right.from}`).sql})`, kinds };
  }

  #sorted(input: Relation, isLimited: boolean): Relation {
    const { columns, from } = this.#open(input);
    const limit = `LIMIT ${this.#dice.pick([1, 7, 30, 2_000_000])} OFFSET ${this.#dice.pick([0, 0, 3])}`;
    return select(columns, `FROM ${from} ${this.#order(columns)} ${isLimited ? limit : ""}`);
  }

  #usedTwice({ sql, kinds }: Relation): Relation {
    const common = { sql: `common${this.#names++}`, kinds };
    const body = this.#dice.below(2) === 0 ? this.#joined(common, common) : this.#combined(common, common);
    return { ...body, sql: `(WITH ${common.sql} AS (FROM ${sql}) SELECT * FROM ${body.sql})` };
  }

  #exploded(input: Relation): Relation {
    const { columns, from } = this.#open(input);
    const items = `unnest(range(${this.#ofKind(columns, "long").sql} % 3))`;
    return select([this.#dice.pick(columns), { sql: items, kind: "long" }], `FROM ${from}`);
  }
}
