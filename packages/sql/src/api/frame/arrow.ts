import { library, userFunction } from "#driver";
import type { ArrowOptions, ArrowTable } from "#duckdb";
import { loadArrow } from "#formats";
import type { Query, Source } from "../../execution/contract.ts";
import { refuseVariants } from "../from-arrow.ts";
import type { ArrowResult } from "../group-functions.ts";
import { StructType, type TypeOrDdl } from "../schema.ts";
import { Combinations } from "./combinations.ts";
import type { DataFrame } from "./data-frame.ts";

/** The methods that give rows as Apache Arrow. */
export abstract class ArrowMethods extends Combinations {
  /**
   * Every row, as a table of flechette's. `options` say which JavaScript values its columns give.
   * @example (await df.toArrow()).getChild("pay").toArray()
   */
  async toArrow(options?: ArrowOptions): Promise<ArrowTable> {
    const batches = [];
    for await (const batch of this.arrowBatches("toArrow")) batches.push(batch);
    return (await loadArrow()).tableOf(batches, options);
  }

  /**
   * Calls a function with the rows of each partition, as Arrow tables of about 10,000 rows. It gives tables of `schema`.
   * @example df.mapInArrow(function* (tables) { for (const table of tables) yield table.select(["id"]); }, "id int")
   */
  mapInArrow(f: (tables: Iterable<ArrowTable>) => ArrowResult, schema: TypeOrDdl): DataFrame {
    const method = "mapInArrow";
    const fields = StructType.fieldsOf(method, schema);
    userFunction(method, f);
    const through = (query: Query): Source => {
      refuseVariants(method, [...query.fields, ...fields]);
      return this.workspace.execution.mapBatches(method, query, {
        fn: library(method, f, fields),
        gives: "batches",
        fields,
      });
    };
    return this.step(method, { kind: "through", input: this.relation, through });
  }

  /**
   * @internal The rows in order, each batch a whole IPC stream of one record batch; with no rows, one empty batch.
   * Executors keep what has not been asked for yet. Ending the loop early cancels the rest.
   */
  async *arrowBatches(label: string): AsyncGenerator<{ rows: number; ipc: Uint8Array }, void> {
    const query = await this.workspace.lower(this.relation);
    refuseVariants(label, query.fields);
    let isEmpty = true;
    for await (const { rows, ipc } of this.workspace.execution.iterateBatches(label, query)) {
      isEmpty = false;
      yield { rows, ipc: ipc! };
    }
    if (isEmpty) yield { rows: 0, ipc: (await loadArrow()).emptyBatch(query.fields) };
  }
}
