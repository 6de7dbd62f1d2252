import { badArgument, type Optional, requireInteger, requireOptions } from "#driver";
import { type DataType, type Field, isFloating, isNumeric } from "#schema";
import {
  alias,
  binary,
  call,
  castTo,
  type Expression,
  literal,
  ordinal,
  plainColumn,
  reference,
} from "../model/expression.ts";
import { type Described, derive, filter, select } from "../model/relation.ts";
import type { DataFrame } from "./frame/data-frame.ts";

type Simple = string | number | bigint | boolean;
type Subset = Optional<string | readonly string[]>;

export interface DropOptions {
  /** Drop a row if any of the columns is missing, which is the default, or only if all are. */
  how?: "any" | "all";
  /** Keep the rows that have at least this many values, whatever `how` says. */
  thresh?: Optional<number>;
  subset?: Subset;
}

/** NaN counts as missing. */
const present = (value: Expression, type: DataType): Expression =>
  isFloating(type) ? call("nanvl", value, literal(null)) : value;

function suits(value: unknown, { type }: Field): boolean {
  return typeof value === "number" || typeof value === "bigint" ? isNumeric(type) : typeof value === type.kind;
}

/** The columns or nested fields that are named, or all the columns. */
function chosen({ fields }: Described, subset: Subset): Expression[] {
  if (subset === undefined || subset === null) return fields.map((_, i) => ordinal(i));
  return [subset].flat().map(name => (fields.some(field => field.name === name) ? plainColumn(name) : reference(name)));
}

/** A name that is not there is an error. */
const placesOf = (input: Described, subset: Subset): number[] => chosen(input, subset).flatMap(input.reads);

/**
 * What to do about null and NaN.
 * @example df.na.drop()
 */
export class DataFrameNaFunctions {
  readonly #frame: DataFrame;

  /** @internal */
  constructor(frame: DataFrame) {
    this.#frame = frame;
  }

  /**
   * Leaves out rows with missing values.
   * @example df.na.drop("all"); df.na.drop({ subset: ["email"] })
   */
  drop(howOrOptions: "any" | "all" | DropOptions = "any", threshold?: Optional<number>, columns?: Subset): DataFrame {
    const {
      how = "any",
      thresh = threshold,
      subset = columns,
    } = typeof howOrOptions === "string"
      ? { how: howOrOptions }
      : requireOptions("dropna", howOrOptions, ["how", "thresh", "subset"]);
    if (how !== "any" && how !== "all") throw badArgument("dropna's how", '"any" or "all"', how);
    requireInteger("dropna's thresh", thresh ?? 0);
    return this.#frame.step(
      "dropna",
      derive(this.#frame.relation, input => {
        const tests = chosen(input, subset).map(value => call("isnotnull", present(value, input.typeOf(value))));
        if (thresh === undefined || thresh === null) {
          return filter(
            input.relation,
            tests.reduce(
              (all: Expression, test) => binary(how === "any" ? "AND" : "OR", all, test),
              literal(how === "any"),
            ),
          );
        }
        const count = call("size", call("array_remove", call("array", ...tests), literal(false)));
        return filter(input.relation, binary(">=", count, literal(thresh)));
      }),
    );
  }

  /**
   * Puts a value where one is missing, in each column of its kind; or a value for each column that an object names.
   * @example df.na.fill(0, ["pay"]); df.na.fill({ dept: "none" })
   */
  fill(value: Simple | Record<string, Simple>, subset?: Subset): DataFrame {
    if (value === null || value === undefined)
      throw badArgument("fillna's value", "a number, a string, a boolean or an object of those", value);
    const fills: [Subset, Simple][] = typeof value === "object" ? Object.entries(value) : [[subset, value]];
    return this.#change(
      "fillna",
      input =>
        new Map(
          fills.flatMap(([names, filler]) =>
            placesOf(input, names)
              .filter(i => typeof value === "object" || suits(filler, input.fields[i]))
              .map(i => {
                const { type } = input.fields[i];
                return [
                  i,
                  call("coalesce", castTo(present(ordinal(i), type), type), castTo(literal(filler), type)),
                ] as const;
              }),
          ),
        ),
    );
  }

  /**
   * Replaces values, in each column of their kind: one by another, a list by a list, or a map's keys by its values.
   * @example df.na.replace(["n/a", "?"], null); df.na.replace(new Map([[-1, 0]]), null, ["pay"])
   */
  replace(
    from: Simple | Simple[] | Map<Simple, Simple | null> | Record<string, string | null>,
    to?: Simple | null | (Simple | null)[],
    subset?: Subset,
  ): DataFrame {
    let pairs: [Simple, Simple | null | undefined][];
    if (from instanceof Map) pairs = [...from];
    else if (typeof from === "object" && !Array.isArray(from)) pairs = Object.entries(from);
    else pairs = [from].flat().map((old, i) => [old, Array.isArray(to) ? to[i] : to]);
    if (pairs.some(([, next]) => next === undefined))
      throw badArgument("replace's new value", "one value, or one for each old one", to);
    return this.#change(
      "replace",
      input =>
        new Map(
          placesOf(input, subset).flatMap(i => {
            const branches = pairs
              .filter(([old]) => suits(old, input.fields[i]))
              .map(([old, next]): [Expression, Expression] => [
                binary("=", ordinal(i), literal(old)),
                castTo(literal(next), input.fields[i].type),
              ]);
            return branches.length > 0 ? [[i, { kind: "case", branches, otherwise: ordinal(i) }] as const] : [];
          }),
        ),
    );
  }

  /** `changesOf` gives the new value of some columns, by their places. */
  #change(method: string, changesOf: (input: Described) => Map<number, Expression>): DataFrame {
    return this.#frame.step(
      method,
      derive(this.#frame.relation, input => {
        const changes = changesOf(input);
        return select(
          input.relation,
          input.fields.map(({ name }, i) => (changes.has(i) ? alias(changes.get(i)!, name) : ordinal(i))),
        );
      }),
    );
  }
}
