import { badArgument, requireText } from "#driver";
import { sameName } from "#schema";
import { alias, type Expression, ordinal, plainColumn } from "../../model/expression.ts";
import { derive, select } from "../../model/relation.ts";
import { unpivot } from "../../model/reshaping.ts";
import { parseExpression } from "../../parser/statements.ts";
import { Column, type ColumnOrName, columnOf, columnsOf, type Several } from "../column.ts";
import { reconciledTo, transposed } from "../reshaping.ts";
import { type Metadata, StructType, type TypeOrDdl } from "../schema.ts";
import { FrameBase } from "./base.ts";
import type { DataFrame } from "./data-frame.ts";

/** A `Map` keeps the order of names such as "2027" too. */
type ByName<T> = Record<string, T> | Map<string, T>;

const entriesOf = <T>(given: ByName<T>): [string, T][] => (given instanceof Map ? [...given] : Object.entries(given));

/** The transformations that choose, add and name columns. */
export abstract class Projections extends FrameBase {
  /**
   * These columns and no others. With an aggregate among them, the result is one row.
   * @example df.select("name", F.col("pay").times(12).alias("yearly"))
   */
  select(...columns: Several<ColumnOrName>): DataFrame {
    return this.step("select", select(this.relation, columnsOf("select", columns)));
  }

  /**
   * `select`, with each column written in SQL.
   * @example df.selectExpr("name", "pay * 12 AS yearly")
   */
  selectExpr(...texts: Several<string>): DataFrame {
    const items = texts.flat().map(text => parseExpression(requireText("selectExpr's argument", text)));
    return this.step("selectExpr", select(this.relation, items));
  }

  /**
   * Adds a column at the end, or replaces the one of that name where it stands.
   * @example df.withColumn("yearly", F.col("pay").times(12))
   */
  withColumn(name: string, column: Column): DataFrame {
    return this.#withColumns("withColumn", [[requireText("withColumn's name", name), column]]);
  }

  /**
   * `withColumn` for several at once.
   * @example df.withColumns({ yearly: F.expr("pay * 12"), name: F.upper("name") })
   */
  withColumns(columns: ByName<Column>): DataFrame {
    return this.#withColumns("withColumns", entriesOf(columns));
  }

  /**
   * Renames a column. As in Spark, nothing happens if there is none of that name.
   * @example df.withColumnRenamed("pay", "salary")
   */
  withColumnRenamed(existing: string, name: string): DataFrame {
    return this.withColumnsRenamed({ [requireText("The name of a column", existing)]: name });
  }

  /**
   * Renames columns, one after the other.
   * @example df.withColumnsRenamed({ pay: "salary", dept: "team" })
   */
  withColumnsRenamed(names: ByName<string>): DataFrame {
    const changes = entriesOf(names).map(([from, to]) => [from, requireText("The new name of a column", to)]);
    const item = (old: string, index: number): Expression => {
      const name = changes.reduce((now, [from, to]) => (sameName(now, from) ? to : now), old);
      return name === old ? ordinal(index) : alias(ordinal(index), name);
    };
    return this.step(
      "withColumnRenamed",
      derive(this.relation, input =>
        select(
          input.relation,
          input.fields.map(({ name }, i) => item(name, i)),
        ),
      ),
    );
  }

  /**
   * Replaces a column's metadata.
   * @example df.withMetadata("pay", { unit: "EUR" })
   */
  withMetadata(name: string, metadata: Metadata): DataFrame {
    return this.#withColumns("withMetadata", [[name, this.col(name).alias(name, { metadata })]]);
  }

  /**
   * The columns of a schema, in its order and with its types. They are found by name, and missing ones are null.
   * @example df.to("name string, pay double, note string")
   */
  to(schema: TypeOrDdl): DataFrame {
    return this.step("to", reconciledTo(this.relation, StructType.fieldsOf("to", schema)));
  }

  /**
   * Turns up to 500 rows into columns, named by the values of the index, which by default is the first column.
   * @example df.transpose("quarter")
   */
  transpose(index?: ColumnOrName): DataFrame {
    const column = index === undefined ? undefined : columnOf("transpose", index);
    return this.step("transpose", transposed(this.workspace, this.relation, column));
  }

  /**
   * Gives every column a new name, in order.
   * @example df.toDF("word", "count")
   */
  toDF(...names: Several<string>): DataFrame {
    const columns = names.flat().map(name => requireText("The name of a column", name));
    return this.step("toDF", {
      kind: "alias",
      input: this.relation,
      columns: columns.length > 0 ? columns : undefined,
    });
  }

  /**
   * Leaves out columns. As in Spark, one that is not there is ignored.
   * @example df.drop("bonus", other.col("id"))
   */
  drop(...columns: Several<ColumnOrName>): DataFrame {
    const unwanted = columns
      .flat()
      .map(each => (typeof each === "string" ? plainColumn(each) : columnOf("drop", each)));
    return this.step(
      "drop",
      derive(this.relation, input => {
        // As in Spark, a name drops every column that has it, but a Column must mean just one.
        for (const each of columns.flat())
          if (each instanceof Column && input.find(each.expression).length > 1) input.nameOf(each.expression);
        const dropped = new Set(unwanted.flatMap(input.find));
        return select(
          input.relation,
          input.fields.flatMap((_, i) => (dropped.has(i) ? [] : [ordinal(i)])),
        );
      }),
    );
  }

  /**
   * Names this DataFrame, so that its columns can be written `name.column`.
   * @example df.alias("a").join(df.alias("b"), F.expr("a.boss = b.id"))
   */
  alias(name: string): DataFrame {
    return this.step("alias", { kind: "alias", input: this.relation, name: requireText("alias's name", name) });
  }

  /**
   * Turns columns into rows of a name and a value. With null for `values`, that is every column not among `ids`.
   * @example df.unpivot("item", ["q1", "q2"], "quarter", "sold")
   */
  unpivot(
    ids: ColumnOrName | ColumnOrName[],
    values: ColumnOrName | ColumnOrName[] | null,
    nameColumn: string,
    valueColumn: string,
  ): DataFrame {
    return this.step(
      "unpivot",
      unpivot(this.relation, {
        ids: columnsOf("unpivot", [ids]),
        values: values === null ? undefined : columnsOf("unpivot", [values]),
        nameColumn: requireText("unpivot's name column", nameColumn),
        valueColumn: requireText("unpivot's value column", valueColumn),
        keepNulls: true,
      }),
    );
  }

  /**
   * Another name for `unpivot`.
   * @example df.melt("item", null, "quarter", "sold")
   */
  melt(...args: Parameters<Projections["unpivot"]>): DataFrame {
    return this.unpivot(...args);
  }

  #withColumns(method: string, columns: [string, Column][]): DataFrame {
    const items = columns.map(([name, column]) => {
      if (!(column instanceof Column))
        throw badArgument(`${method}'s column`, "a Column", column, "Use functions.col, lit or expr.");
      return alias(column.expression, name);
    });
    return this.step(method, { ...select(this.relation, items), keepsInput: true });
  }
}
