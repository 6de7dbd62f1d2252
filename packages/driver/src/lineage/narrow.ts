import { HibanaError } from "#base";
import type { Dependency, Operator, Step } from "#plan";
import { MAX_PARTITIONS } from "#settings";
import { type Closure, library } from "./closure.ts";
import type { Layout } from "./layout.ts";
import { type Definition, Lineage } from "./lineage.ts";

type StepWithFunction = Extract<Step, { fn: unknown }>["kind"];

const STEPS_THAT_KEEP_KEYS: Step["kind"][] = ["filter", "mapValues", "flatMapValues"];

/** One operator applied to each partition. `operator` is called once the closures have been shipped. */
export function eachPartition(
  label: string,
  parent: Lineage,
  options: Pick<Definition, "closures" | "step" | "iterates"> & { keepsKeys?: boolean; maxTasks?: number },
  operator: () => Operator,
): Lineage {
  const { closures, step, iterates, keepsKeys, maxTasks } = options;
  return new Lineage(parent.application, label, [parent], {
    closures,
    step,
    iterates,
    layout: ([input]) => (keepsKeys ? input : { partitions: input.partitions }),
    build: plan => Object.assign(plan.narrow(operator(), plan.inputs[0]), maxTasks && { maxTasks }),
  });
}

export function step(label: string, parent: Lineage, kind: StepWithFunction, fn: Closure): Lineage {
  const keepsKeys = STEPS_THAT_KEEP_KEYS.includes(kind);
  return eachPartition(label, parent, { closures: [fn], step: { kind, fn }, keepsKeys }, () => ({
    kind: "step",
    step: { kind, fn: fn.shipped },
    mayAwait: fn.isAsync,
  }));
}

export function project(label: string, parent: Lineage, kind: "keys" | "values"): Lineage {
  return eachPartition(label, parent, { step: { kind } }, () => ({ kind: "step", step: { kind } }));
}

/** The same records, but anything that is not a pair is an error. */
export function checkedPairs(label: string, parent: Lineage): Lineage {
  return step(label, parent, "mapValues", library("identity"));
}

/** Makes each record the key of a pair. */
export function asKeys(label: string, parent: Lineage): Lineage {
  return step(label, parent, "map", library("asKey"));
}

/** Merges each key's values within a partition. With no `merge`, keeps the first. */
export function combineLocally(label: string, parent: Lineage, merge?: Closure): Lineage {
  const closures = merge && [merge];
  return eachPartition(label, parent, { closures, keepsKeys: true }, () => ({
    kind: "combine",
    merge: merge?.shipped,
  }));
}

/** `fn` takes a partition's index, then its records from each parent. */
export function mapPartitions(label: string, parents: Lineage[], fn: Closure, keepsKeys = false): Lineage {
  return new Lineage(parents[0].application, label, parents, {
    closures: [fn],
    iterates: true,
    layout([first, ...others]) {
      const uneven = others.find(other => other.partitions !== first.partitions);
      if (!uneven) return keepsKeys ? first : { partitions: first.partitions };
      throw new HibanaError(
        `${label} needs RDDs with the same number of partitions, but these have ${first.partitions} and ` +
          `${uneven.partitions}. Create both with the same number, or key them by zipWithIndex() and join them.`,
      );
    },
    build: plan => plan.narrow({ kind: "partitions", fn: fn.shipped }, ...plan.inputs),
  });
}

function withinLimit(label: string, partitions: number): Layout {
  if (partitions <= MAX_PARTITIONS) return { partitions };
  throw new HibanaError(
    `${label} would have ${partitions} partitions, and the most is ${MAX_PARTITIONS}. coalesce() its inputs first.`,
  );
}

/** Parents that place keys by one and the same rule are laid side by side, which keeps it. Others go end to end. */
export function union(parents: Lineage[]): Lineage {
  return new Lineage(parents[0].application, "union", parents, {
    layout(inputs) {
      const [{ partitions, partitioning }] = inputs;
      const alike = inputs.every(input => input.partitions === partitions && input.partitioning === partitioning);
      if (alike && partitioning) return inputs[0];
      return withinLimit(
        "union",
        inputs.reduce((sum, input) => sum + input.partitions, 0),
      );
    },
    build(plan) {
      if (plan.layout.partitioning) return plan.narrow({ kind: "concat" }, ...plan.inputs);
      let end = 0;
      const ranges = plan.inputs.map(({ id, partitions: count }): Dependency => {
        end += count;
        return { kind: "range", parent: id, offset: end - count, count };
      });
      return plan.add({ kind: "concat" }, ranges);
    },
  });
}

export function cartesian(left: Lineage, right: Lineage): Lineage {
  return new Lineage(left.application, "cartesian", [left, right], {
    layout: ([rows, columns]) => withinLimit("cartesian", rows.partitions * columns.partitions),
    async build(plan) {
      const [rows, columns] = [await plan.rereadable(plan.inputs[0]), await plan.rereadable(plan.inputs[1])];
      return plan.add({ kind: "cartesian" }, [
        { kind: "axis", parent: rows.id, stride: columns.partitions, count: rows.partitions },
        { kind: "axis", parent: columns.id, stride: 1, count: columns.partitions },
      ]);
    },
  });
}

/** The same records, for an action that makes several passes over them. */
export function rereadable(label: string, parent: Lineage): Lineage {
  return new Lineage(parent.application, label, [parent], {
    layout: ([input]) => input,
    build: plan => plan.rereadable(plan.inputs[0]),
  });
}

export function coalesce(parent: Lineage, partitions: number): Lineage {
  return new Lineage(parent.application, "coalesce", [parent], {
    layout: ([input]) => (input.partitions <= partitions ? input : { partitions }),
    build: plan =>
      plan.add({ kind: "concat" }, [{ kind: "runs", parent: plan.inputs[0].id, count: plan.inputs[0].partitions }]),
  });
}

/**
 * The partitions' lengths are gathered by one shuffle, and their first positions dealt out by another. So they are in
 * the lineage, and if a loss changes a length, the scheduler rolls back every position like any other data.
 */
export function zipWithIndex(parent: Lineage): Lineage {
  const [numbering, summing, byIndex] = [library("zipWithIndex"), library("firstPositions"), library("identity")];
  return new Lineage(parent.application, "zipWithIndex", [parent], {
    closures: [numbering, summing, byIndex],
    iterates: true,
    layout: ([{ partitions }]) => ({ partitions }),
    build(plan) {
      let [input] = plan.inputs;
      if (input.partitions <= 1) return plan.narrow({ kind: "partitions", fn: numbering.shipped }, input);
      // The records that are numbered must be the ones that were counted, and no call may be made twice.
      if (input.operator.kind !== "given") input = plan.keptOnDisk(input);
      const lengths = plan.shuffle(plan.narrow({ kind: "count" }, input), { kind: "roundRobin" }, 1);
      const starts = plan.narrow({ kind: "partitions", fn: summing.shipped }, lengths);
      const dealt = plan.shuffle(starts, { kind: "custom", fn: byIndex.shipped });
      return plan.narrow({ kind: "partitions", fn: numbering.shipped }, input, dealt);
    },
  });
}

export function zipWithUniqueId(parent: Lineage): Lineage {
  const fn = library("zipWithUniqueId");
  return new Lineage(parent.application, "zipWithUniqueId", [parent], {
    closures: [fn],
    iterates: true,
    layout: ([{ partitions }]) => ({ partitions }),
    build(plan) {
      const { partitions } = plan.layout;
      return plan.narrow(
        { kind: "partitions", fn: fn.shipped },
        plan.inputs[0],
        plan.constants(() => [partitions]),
      );
    },
  });
}
