// Metrics of the rows that pass a point of a query. The first action stores those rows, measures them and reads on from
// the stored copy, so that the metrics are of the very rows that it used, and the steps before run once.
import { HibanaError } from "#base";
import type { Query, Source } from "../execution/contract.ts";
import { byPlace } from "../execution/sources.ts";
import { Deferred } from "../model/deferred.ts";
import type { Expression } from "../model/expression.ts";
import { type Relation, select } from "../model/relation.ts";
import type { Workspace } from "./workspace.ts";

// biome-ignore lint/suspicious/noExplicitAny: the metrics' types are not known to the compiler
type Metrics = Record<string, any>;

/**
 * Receives the metrics of one call of `observe`.
 * @example const seen = new Observation(); await df.observe(seen, F.count("*").alias("rows")).write.parquet("out");
 */
export class Observation {
  readonly name: string | undefined;
  /** @internal Runs the query of the metrics, for a caller that wants other values than `collect` gives. */
  read?: (query: Query) => Promise<Metrics>;
  #metrics?: Deferred<Metrics>;

  constructor(name?: string) {
    this.name = name;
  }

  /**
   * The metrics, by their names. If no action has run yet, this computes them.
   * @example (await seen.get).rows
   */
  get get(): Promise<Metrics> {
    return this.#metrics?.get() ?? Promise.reject(new HibanaError("Give this Observation to df.observe() first."));
  }

  /** @internal The same rows, which are measured when they are first read. */
  watch(workspace: Workspace, input: Relation, items: Expression[]): Relation {
    if (this.#metrics) throw new HibanaError("An Observation can be given to observe() only once. Make another.");
    const { execution } = workspace;
    const passing = (through: (query: Query) => Source): Relation => ({
      kind: "through",
      input,
      through: query => through(byPlace(query)),
      keepsColumns: true,
    });
    let stored: Source | undefined;
    const metrics = (this.#metrics = new Deferred(async () => {
      const kept = passing(query => (stored = execution.asBatches("observe", query, true)));
      const query = await workspace.lower({ ...select(kept, items), groupBy: [[]] });
      return this.read ? this.read(query) : (await execution.collect<Metrics>("observe", query, "object"))[0];
    }));
    return passing(query =>
      execution.fromScannable({
        name: "observe",
        fields: query.fields,
        async scan() {
          await metrics.get();
          // A query that also reads the files' hidden columns has more than were stored.
          const first = stored?.fields.length === query.fields.length ? stored : undefined;
          stored = undefined;
          return first ?? execution.asBatches("observe", query, false);
        },
      }),
    );
  }
}
