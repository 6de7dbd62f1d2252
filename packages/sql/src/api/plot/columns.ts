import { HibanaError } from "#base";
import { badArgument, requireText } from "#driver";
import { type DataType, isNumeric, sameName, typeName } from "#schema";
import { ordinal } from "../../model/expression.ts";
import { Column } from "../column.ts";
import type { DataFrame } from "../frame/data-frame.ts";
import { functions as F } from "../functions.ts";

export interface Plotted {
  name: string;
  type: DataType;
  column: Column;
}

/** The columns of the DataFrame that is being plotted. A name is taken whole, even if it has a dot. */
export class PlotColumns {
  readonly #all: Plotted[];

  private constructor(all: Plotted[]) {
    this.#all = all;
  }

  static async of(frame: DataFrame): Promise<PlotColumns> {
    const { fields } = await frame.workspace.lower(frame.relation);
    return new PlotColumns(fields.map(({ name, type }, index) => ({ name, type, column: new Column(ordinal(index)) })));
  }

  named(name: string): Plotted {
    requireText("A plot's column", name);
    const found = this.#all.filter(column => sameName(column.name, name));
    if (found.length === 1) return found[0];
    const names = this.#all.map(column => column.name).join(", ");
    throw new HibanaError(
      `Cannot plot "${name}": ${found.length || "no"} columns have that name. There are: ${names}.`,
    );
  }

  /** The named columns, or all the numeric ones. */
  numeric(names?: string | string[] | null): Plotted[] {
    const isAll = names === undefined || names === null;
    const chosen = isAll
      ? this.#all.filter(({ type }) => isNumeric(type))
      : [names].flat().map(name => this.named(name));
    if (chosen.length === 0) throw badArgument("A plot's columns", "at least one column of numbers", names);
    const other = chosen.find(({ type }) => !isNumeric(type));
    if (!other) return chosen;
    throw new HibanaError(`Cannot plot "${other.name}", which is ${typeName(other.type)}. Cast it to a number.`);
  }
}

/** As a double, with null for NaN and the infinities, which have no place on an axis. */
export function finite({ column }: Plotted): Column {
  const value = column.cast("double");
  return F.when(F.abs(value).lt(Number.POSITIVE_INFINITY), value);
}

export const asLabel = ({ column }: Plotted): Column => F.coalesce(column.cast("string"), F.lit("NULL"));
