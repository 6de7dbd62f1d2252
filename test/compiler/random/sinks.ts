// The kinds of sink that a loop can have. `results` gives what one has had, as text.
import { crc32 } from "node:zlib";
import { copyRecord, decodeRecords, hashPartition, partitionOfHash, RecordEncoder } from "#records";
import { COUNT_PLAN, encodingPlan } from "../../../packages/runtime/src/compiled/sink-plans.ts";
import { Combiner } from "../../../packages/runtime/src/keyed/combine.ts";
import { show } from "./show.ts";
import { registry } from "./slot.ts";

/** Small, so that where frames are cut is compared too. */
const FRAME_BYTES = 400;

interface Setting {
  task: any;
  extras: any;
  /** Equal only for the tasks of one program. */
  fingerprint: string;
  /** A loop with no steps, of the kind that is being tried. */
  loopInto(sink: object): { run(batch: unknown): unknown };
}

function encoding(by: "one" | "hash") {
  const frames: Buffer[] = [];
  const newEncoder = () => new RecordEncoder(registry, frame => frames.push(frame), FRAME_BYTES);
  const encoders = Array.from({ length: by === "one" ? 1 : 3 }, newEncoder);
  const encoderFor = (key: unknown) => encoders[hashPartition(key, 3)];
  const shuffle = {
    encoderFor,
    encoderForHash: (hash: number) => encoders[partitionOfHash(hash, 3)],
    addPair: (key: unknown, value: unknown) => encoderFor(key).addPair(key, value),
  };
  return {
    key: by,
    form: { takes: by === "one" ? "either" : "pairs" },
    target: by === "one" ? encoders[0] : shuffle,
    plan: () => encodingPlan(by, encoders),
    results() {
      for (const encoder of encoders) encoder.flush();
      return frames.flatMap(frame => [...decodeRecords(frame, registry).map(show), `checksum ${crc32(frame)}`]);
    },
  };
}

function combining({ task, extras: { merge, zero }, fingerprint, loopInto }: Setting, hasZero: boolean) {
  const start = (value: unknown) => (hasZero ? merge(copyRecord(zero), value) : value);
  const folding = {
    start,
    merge,
    fingerprint,
    label: "fold",
    functions: [merge],
    zero: hasZero ? { value: zero } : undefined,
  };
  const combiner = new Combiner(task, folding, 0);
  return {
    key: "combine",
    form: { takes: "pairs", keeps: true },
    target: combiner,
    calls: folding.functions,
    plan: (compiling: any) => combiner.plan(compiling),
    results() {
      const shuffle = encoding("hash");
      const loop = loopInto(shuffle);
      // The first time shows the encoders the shape.
      for (const frame of combiner.results()) for (const _ of [1, 2]) loop.run(frame);
      return shuffle.results();
    },
  };
}

function adding(key: string, add: (all: any[], record: unknown) => unknown, results: (all: any[]) => string[]) {
  const all: unknown[] = [];
  const target = { add: (record: unknown) => void add(all, record) };
  return { key, form: { takes: "records", keeps: key === "keeps" }, target, results: () => results(all) };
}

export const SINKS: Record<string, (setting: Setting) => any> = {
  looks: () =>
    adding(
      "looks",
      (all, record) => all.push(show(record)),
      all => all,
    ),
  keeps: () =>
    adding(
      "keeps",
      (all, record) => all.push(record),
      all => all.map(show),
    ),
  counts: () => ({
    ...adding(
      "counts",
      all => all.push(0),
      all => [`${all.length}`],
    ),
    plan: () => COUNT_PLAN,
  }),
  encodes: () => encoding("one"),
  shuffles: () => encoding("hash"),
  reduces: setting => combining(setting, false),
  folds: setting => combining(setting, true),
};
