// Random expressions that cannot fail. Doubles stay small multiples of a power of two, and never -0, so that neither
// a sum nor a minimum depends on the order of rows.
import type { Dice } from "./dice.ts";
import { constantOf, type Kind } from "./tables.ts";

export interface Value {
  sql: string;
  kind: Kind;
}

/** In a form, `<kind>` stands for an expression of that kind, `<kind!>` for a constant, and `{a|b}` for a choice. */
const FORMS: Record<Kind, string[]> = {
  integer: [
    "<integer> {+|-} <integer>",
    "<integer> % 9 * <integer!>",
    "<integer> {%|DIV} {2|3|-4}",
    "{pmod|try_mod}(<integer>, nullif(<integer>, 0))",
    "abs(<integer>)",
    "CAST(<integer> % 100 AS {SMALLINT|INT|BIGINT})",
    "{length|ascii}(<string>)",
    "instr(<string>, 'k')",
    "try_cast(<string> AS SMALLINT)",
    "{year|month|day|dayofweek|weekofyear|quarter|dayofyear}(<date>)",
    "datediff(<date>, <date>)",
    "{hour|minute}(<timestamp>)",
    "{floor|ceil}(<double>)",
    "try_cast(<decimal> AS SMALLINT)",
    "CAST(<boolean> AS INT)",
  ],
  string: [
    "<string> || <string!>",
    "{upper|lower|trim|reverse|initcap}(<string>)",
    "substr(<string>, {1|2|-2|0}, {1|2})",
    "concat_ws('-', <string>, <string>)",
    "{lpad|rpad}(<string>, 3, '*')",
    "replace(<string>, 'k', '')",
    "regexp_extract(<string>, '([0-9]+)', 1)",
    "try_element_at(split(<string>, '[,-]'), {1|2|-1})",
    "CAST({<integer>|<decimal>|<date>|<timestamp>|<boolean>|<double>} AS STRING)",
    "date_format({<date>|<timestamp>}, '{yyyy-MM|EEE|d MMM yy|HH:mm}')",
  ],
  decimal: [
    "<decimal> {+|-} {<decimal>|<integer>|<decimal!>}",
    "<decimal> * {<decimal!>|<integer!>|(<decimal> % 10)}",
    "<decimal> / {3|7|2.50|CAST(3 AS INT)}",
    "try_divide(<decimal>, round(<decimal>, 1))",
    "<decimal> / nullif(<integer>, 0)",
    "{round|bround}(<decimal>, {0|1|-1})",
    "{abs|floor|ceil|-}(<decimal>)",
    "try_cast({<decimal>|<integer>|<double>|<string>} AS DECIMAL({5,1|12,3|30,10}))",
  ],
  double: ["<double> {+|-} {<double>|<integer>}", "<double> % 4 * <double!> + 0.5D", "abs(<double>)", "<integer> / 4"],
  date: [
    "{date_add|date_sub|add_months}(<date>, CAST(<integer> % 40 AS INT))",
    "last_day(<date>)",
    "trunc(<date>, '{month|year|week}')",
    "<date> + INTERVAL {1 MONTH|3 DAYS}",
    "CAST(<timestamp> AS DATE)",
  ],
  timestamp: [
    "<timestamp> {+|-} INTERVAL {90 MINUTES|1 DAY|1 MONTH}",
    "date_trunc('{day|hour|month}', <timestamp>)",
    "CAST(<date> AS TIMESTAMP)",
  ],
  boolean: [
    "<boolean> {AND|OR|OR} <boolean>",
    "NOT <boolean>",
    "<string> {LIKE|NOT LIKE|ILIKE} '{k%|%1|_2%}'",
    "<integer> {<|=|>=} {<decimal>|<double>}",
    "<date> {<|=|>=} <timestamp>",
  ],
};

/** Here `<same>` is the kind that is asked for. */
const FORMS_OF_ANY_KIND = [
  "{coalesce|nullif|greatest|least}(<same>, {<same>|<same!>})",
  "CASE WHEN <boolean> THEN <same> {ELSE <same>|ELSE <same!>|} END",
];

const TESTS = [
  "<same> {<|<=|>|>=|<>|<>|=} <same!>",
  "<same> {<=|<>|<=>|>} <same>",
  "<same> IS {NOT|NOT|} NULL",
  "<same> {NOT|} IN (<same!>, <same!>, {<same!>|<same!>|<same>|NULL})",
  "<same> {NOT|} BETWEEN <same!> AND <same>",
];

/** How to get a kind from the length of any column's text, where no column has that kind. */
const FROM_INTEGER: Record<Kind, (sql: string) => string> = {
  integer: sql => sql,
  string: sql => `('k' || ${sql})`,
  decimal: sql => `(${sql} * 0.5)`,
  double: sql => `(${sql} / 4)`,
  date: sql => `date_add(DATE'2023-12-30', ${sql})`,
  timestamp: sql => `timestamp_seconds(1704024000 + 43200 * ${sql})`,
  boolean: sql => `(${sql} % 2 = 0)`,
};

const AGGREGATES: [Kind | "same", string][] = [
  ["integer", "count(*)"],
  ["integer", "count({DISTINCT|} <same>)"],
  ["integer", "count_if(<boolean>)"],
  ["integer", "sum({DISTINCT||} <integer>)"],
  ["double", "sum(<double>)"],
  ["decimal", "{sum|sum|avg}({DISTINCT|||} <decimal>)"],
  ["boolean", "{bool_and|bool_or}(<boolean>)"],
  ["same", "{min|max}(<same>)"],
  ["same", "{min|max}(<same>)"],
];

/** Their last digits depend on the order of rows, so nothing is computed from them. */
const STATISTICS = [
  "{avg|var_samp|var_pop|stddev_samp|stddev_pop|median}({<double>|<integer>})",
  "{covar_samp|covar_pop}(<double>, <integer>)",
  "percentile(<integer>, {0.25|0.9})",
];

/** Expressions over some columns. */
export class Expressions {
  readonly columns: Value[];
  readonly #dice: Dice;

  constructor(dice: Dice, columns: Value[]) {
    this.#dice = dice;
    this.columns = columns;
  }

  column(): Value {
    return this.#dice.pick(this.columns);
  }

  /** Each expression reads at least one column. */
  of(kind: Kind, depth = this.#dice.pick([0, 0, 0, 1, 1, 2])): Value {
    const dice = this.#dice;
    if (depth > 0 && kind === "boolean" && !dice.oneIn(3)) return { sql: this.test(depth), kind };
    if (depth > 0) {
      const form = dice.pick(dice.oneIn(4) ? FORMS_OF_ANY_KIND : FORMS[kind]);
      return { sql: `(${this.#fill(form, kind, depth - 1)})`, kind };
    }
    const fitting = this.columns.filter(column => column.kind === kind);
    if (fitting.length > 0) return dice.pick(fitting);
    return { sql: FROM_INTEGER[kind](`length(CAST(${this.column().sql} AS STRING))`), kind };
  }

  any(): Value {
    return this.of(this.column().kind);
  }

  test(depth = this.#dice.pick([1, 1, 2])): string {
    const form = this.#dice.pick(this.#dice.oneIn(3) ? FORMS.boolean : TESTS);
    return `(${this.#fill(form, this.column().kind, depth - 1)})`;
  }

  aggregate(place: "group" | "window" = "group"): Value {
    const [kind, form] = this.#dice.pick(AGGREGATES);
    const same = this.column().kind;
    const call = this.#fill(form, same, this.#dice.oneIn(4) ? 1 : 0);
    const filter = () => (this.#dice.oneIn(6) ? ` FILTER (WHERE ${this.test()})` : "");
    const sql = place === "window" ? call.replace("DISTINCT", "") : call + filter();
    return { sql, kind: kind === "same" ? same : kind };
  }

  statistic(): Value {
    return { sql: this.#fill(this.#dice.pick(STATISTICS), "double", 0), kind: "double" };
  }

  /** By every column, so that rows which tie are equal. */
  totalOrder(first = this.any()): string {
    const direction = () => this.#dice.pick(["", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST"]);
    const keys = new Set([first, ...this.columns].map(({ sql }) => sql));
    return `ORDER BY ${[...keys].map(sql => sql + direction()).join(", ")}`;
  }

  #fill(form: string, same: Kind, depth: number): string {
    return form
      .replace(/\{(.*?)\}/g, (_, choices) => this.#dice.pick(choices.split("|")))
      .replace(/<(\w+)(!?)>/g, (_, name, isConstant) => {
        const kind = name === "same" ? same : name;
        return isConstant ? constantOf(this.#dice, kind) : this.of(kind, depth).sql;
      });
  }
}
