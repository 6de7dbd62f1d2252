// Runs a program through the engine's plain loop and through its compiled one, with no processes or files around them.

import { compileFunction } from "node:vm";
import { crc32 } from "node:zlib";
import { ByteLines } from "#formats";
import {
  copyRecord,
  decodeRecords,
  encodeRecords,
  hashPartition,
  openFrame,
  partitionOfHash,
  RecordEncoder,
} from "#records";
import { parseForSlot } from "../../../packages/closures/src/driver/parse-for-slot.ts";
import { ShippedCode, textOf } from "../../../packages/closures/src/slot/shipped-code.ts";
import { CompiledSegment } from "../../../packages/runtime/src/compiled/segment.ts";
import { COUNT_PLAN, encodingPlan } from "../../../packages/runtime/src/compiled/sink-plans.ts";
import { SlotProgram } from "../../../packages/runtime/src/compiled/slot-program.ts";
import { LoopRunner } from "../../../packages/runtime/src/loop/segment.ts";
import { Dice } from "./dice.ts";
import { CLASSES } from "./grammar.ts";
import { Inputs } from "./inputs.ts";
import { type RandomProgram, randomProgram } from "./programs.ts";
import { show } from "./show.ts";

const FILENAME = "random-program.js";
const classes = compileFunction(`${CLASSES} return { Item, Box };`, [], { filename: FILENAME })();
const registry = {
  idOf: (prototype: object) => prototype.constructor.name,
  prototypeOf: (id: string) => classes[id].prototype,
};

class Broadcast {
  value: unknown;
}

const broadcast = (value: unknown) => Object.assign(new Broadcast(), { value });

const code = new ShippedCode();
const receiver = { code, prototypes: [classes.Item.prototype, classes.Box.prototype], ...registry };
const slotProgram = new SlotProgram(receiver as any, value => value instanceof Broadcast);

/** Tells the slot of a function, as shipping it would. */
function ship(fn: unknown, scope: Record<string, unknown>) {
  if (typeof fn !== "function") return;
  const text = textOf(fn);
  const names = Object.keys(scope).filter(name => scope[name] !== fn && text.includes(name));
  code.note(
    fn,
    { text, names, filename: FILENAME, lineOffset: 0, columnOffset: 0 } as any,
    names.map(name => scope[name]),
  );
}

function shipAll({ functions, captured }: any) {
  const members = Object.entries(Object.getOwnPropertyDescriptors(captured.CONFIG ?? {}));
  for (const [name, { get }] of members) if (get) code.noteAccessor(name);
  const scope = { ...classes, ...captured };
  for (const fn of [...functions, ...Object.values(scope), ...members.map(([, { get, value }]) => get ?? value)])
    ship(fn, scope);
  return slotProgram.parseNew(async texts => texts.map(parseForSlot));
}

function encoding(by: "one" | "hash") {
  const frames: Buffer[] = [];
  const encoders = Array.from(
    { length: by === "one" ? 1 : 3 },
    () => new RecordEncoder(registry, frame => frames.push(frame), 400),
  );
  const encoderFor = (key: unknown) => encoders[hashPartition(key, 3)];
  const shuffle = {
    encoderFor,
    encoderForHash: (hash: number) => encoders[partitionOfHash(hash, 3)],
    addPair: (key: unknown, value: unknown) => encoderFor(key).addPair(key, value),
  };
  return {
    form: { takes: by === "one" ? "either" : "pairs" },
    target: by === "one" ? encoders[0] : shuffle,
    plan: () => encodingPlan(by, encoders),
    results() {
      for (const encoder of encoders) encoder.flush();
      return frames.flatMap(frame => [...decodeRecords(frame, registry).map(show), `checksum ${crc32(frame)}`]);
    },
  };
}

const SINKS: Record<string, () => any> = {
  /** Looks at each record as it comes, as `foreach` does. */
  looks(seen: string[] = []) {
    return {
      form: { takes: "records" },
      target: { add: (record: unknown) => void seen.push(show(record)) },
      results: () => seen,
    };
  },
  keeps(kept: unknown[] = []) {
    return {
      form: { takes: "records", keeps: true },
      target: { add: (record: unknown) => void kept.push(record) },
      results: () => kept.map(show),
    };
  },
  counts(count = 0) {
    return {
      form: { takes: "records" },
      target: { add: () => void count++ },
      plan: () => COUNT_PLAN,
      results: () => [`${count}`],
    };
  },
  encodes: () => encoding("one"),
  shuffles: () => encoding("hash"),
};

export interface Trial extends RandomProgram {
  sink: string;
  tasks: number;
  records: unknown[];
  batchOf(records: any[]): any;
}

export interface Verdict {
  difference?: string;
  isCompiled: boolean;
  refusal?: string;
  records: number;
  misses: number;
  errors: number;
}

export function randomTrial(seed: number): Trial {
  const dice = new Dice(seed);
  const sink = dice.pick([
    "looks",
    "keeps",
    "encodes",
    "encodes",
    "encodes",
    "encodes",
    "encodes",
    "shuffles",
    "counts",
  ]);
  const program = randomProgram(
    dice,
    sink === "shuffles" ? dice.pick(["s:n", "x:o", "o:s", "n:c", "s?:i"]) : undefined,
  );
  const inputs = new Inputs(dice, classes);
  const isText = program.source === "line" || program.source === "json";
  const form = isText && dice.percent(85) ? "text" : dice.pick(["frame", "frame", "frame", "array"]);
  const batchOf = (records: any[]) =>
    form === "text"
      ? new ByteLines(inputs.bytesOf(records))
      : form === "frame"
        ? openFrame(encodeRecords(records, registry), registry, true)
        : copyRecord(records);
  // A kernel takes 256 rows at once.
  const records = dice.several(12, program.source === "point" && dice.percent(10) ? 600 : 20, () =>
    inputs.of(program.source),
  );
  return { ...program, sink, tasks: dice.pick([1, 1, 1, 1, 1, 2, 3, 6]), records, batchOf };
}

/** V8 words this in several ways, depending on how often the function has run. */
const NOT_ITERABLE = /.*(is not iterable|Symbol\.iterator).*/;

/** The frames below the program's own are those of whoever runs the loop. */
const errorText = (error: any) =>
  `throws ${error.message.replace(NOT_ITERABLE, "not iterable")} ${error.stack.split("\n").filter((line: string) => line.includes(FILENAME))}`;

export async function judge(trial: Trial): Promise<Verdict> {
  const { kinds, records, batchOf } = trial;
  const make = compileFunction(trial.text, ["task", "broadcast", "Item", "Box"], { filename: FILENAME });
  const task: any = { program: slotProgram, metrics: {}, defer() {} };
  const variants = new Map();
  const verdict: Verdict = { isCompiled: false, records: 0, misses: 0, errors: 0 };

  /** Gives a function that runs one batch after another in a task, going on after an error. */
  async function start(number: number, isCompiled: boolean) {
    const made = make(number, broadcast, classes.Item, classes.Box);
    if (isCompiled) await shipAll(made);
    const steps: any[] = kinds.map((kind, node) => ({
      kind,
      node,
      label: kind,
      fn: made.functions[node],
      fingerprint: "",
    }));
    const sink = { key: trial.sink, ...SINKS[trial.sink]() };
    const loop = isCompiled ? new CompiledSegment(task, steps, sink, variants) : new LoopRunner(task, steps, sink);
    const run = (batch: unknown) => {
      try {
        const running = loop.run(batch as any);
        if (typeof running !== "boolean" && !running.next().done) return "waits";
      } catch (error) {
        return errorText(error);
      }
    };
    return { run, results: sink.results };
  }

  for (let number = 0; number < trial.tasks && !verdict.difference; number++) {
    // An error ends its batch, so each record that throws comes last in one.
    const probe = await start(number, false);
    const throwing = new Set(probe.run(batchOf(records)) ? records.filter(record => probe.run(batchOf([record]))) : []);
    const good = records.filter(record => !throwing.has(record));
    // An encoder's first batch shows it the shape, and so is never compiled.
    const batches = [good.slice(0, 5), good, ...[...throwing].slice(0, 3).map(record => [...good.slice(0, 2), record])]
      .slice(/encodes|shuffles/.test(trial.sink) ? 0 : 1)
      .filter(batch => batch.length > 0);
    const outcomes: string[][] = [];
    for (const isCompiled of [false, true]) {
      const { run, results } = await start(number, isCompiled);
      outcomes.push([...batches.map(batch => run(batchOf(batch)) ?? "ends"), ...results()]);
    }
    const [plain, compiled] = outcomes;
    const at = [...plain, undefined].findIndex((each, index) => each !== compiled[index]);
    if (at >= 0)
      verdict.difference = `task ${number}, outcome ${at}\n   plain: ${plain[at]}\ncompiled: ${compiled[at]}`;
    verdict.errors += Math.min(throwing.size, 3);
  }
  for (const report of task.metrics.loops ?? []) {
    verdict.isCompiled ||= report.records > 0;
    verdict.refusal ??= report.refusal?.reason;
    verdict.records += report.records;
    verdict.misses += report.misses;
  }
  if (verdict.refusal?.includes("fault in the compiler")) verdict.difference ??= verdict.refusal;
  return verdict;
}

/** The same trial with as few records as still show a difference. */
export async function shrunk(trial: Trial) {
  let least = trial;
  for (let index = Math.min(trial.records.length, 40) - 1; index >= 0 && least.records.length > 1; index--) {
    const fewer = { ...least, records: least.records.toSpliced(index, 1) };
    if ((await judge(fewer)).difference) least = fewer;
  }
  return least;
}
