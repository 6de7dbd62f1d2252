import type { Operator, Split } from "#plan";
import { type ClassRegistry, encodeRecords } from "#records";
import type { Application } from "../application/application.ts";
import type { Closure } from "./closure.ts";
import { Lineage } from "./lineage.ts";
import { lookUpIn } from "./planner.ts";

/** Where slice `index` of `slices` starts. The product can pass 2^53, so it is taken in two parts. */
function cut(length: number, slices: number, index: number): number {
  return Math.floor(length / slices) * index + Math.floor(((length % slices) * index) / slices);
}

/** Records that the driver has. They are encoded at once, so later changes to them are not seen. */
export function given(application: Application, label: string, records: unknown[], partitions: number): Lineage {
  const classes = new Set<string>();
  const noting: ClassRegistry = {
    idOf(prototype) {
      const id = application.classes.idOf(prototype);
      classes.add(id);
      return id;
    },
    prototypeOf: id => application.classes.prototypeOf(id),
  };
  const slices: Uint8Array[] = [];
  for (let i = 0; i < partitions; i++) {
    slices.push(
      encodeRecords(records.slice(cut(records.length, partitions, i), cut(records.length, partitions, i + 1)), noting),
    );
  }
  return new Lineage(application, label, [], {
    classes,
    layout: () => ({ partitions }),
    build: plan => plan.given(slices, classes),
  });
}

export function range(
  application: Application,
  start: number,
  step: number,
  length: number,
  partitions: number,
): Lineage {
  const splitOf = (index: number): Split => {
    const first = cut(length, partitions, index);
    return { kind: "range", start: start + first * step, step, count: cut(length, partitions, index + 1) - first };
  };
  return new Lineage(application, "range", [], {
    layout: () => ({ partitions }),
    build: plan => plan.source({ kind: "given" }, splitOf),
  });
}

export interface Listing {
  /** A function, if the operator refers to closures: they are shipped only after the listing. */
  operator: Operator | (() => Operator);
  splits: Split[];
}

export interface ListedSource {
  closures?: Closure[];
  /** Runs at the first action or `getNumPartitions`, and again only if it failed. */
  list(): Promise<Listing>;
}

/** A source whose partitions are found by looking, such as files. */
export function listed(application: Application, label: string, { closures, list }: ListedSource): Lineage {
  let listing: Listing;
  return new Lineage(application, label, [], {
    closures,
    async layout() {
      listing = await list();
      const ranges = listing.splits.flatMap(split => (split.kind === "files" ? split.split.ranges : []));
      const fileBytes = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
      return { partitions: listing.splits.length, fileBytes };
    },
    build(plan) {
      const { operator, splits } = listing;
      return plan.source(typeof operator === "function" ? operator() : operator, lookUpIn(splits));
    },
  });
}
