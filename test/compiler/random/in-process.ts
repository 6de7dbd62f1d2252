// Runs a program through the engine's plain loop and through its compiled one, with no processes or files around them.
import { ByteLines } from "#formats";
import { copyRecord, encodeRecords, openFrame } from "#records";
import { CompiledSegment } from "../../../packages/runtime/src/compiled/segment.ts";
import { LoopRunner } from "../../../packages/runtime/src/loop/segment.ts";
import { Dice } from "./dice.ts";
import { Inputs } from "./inputs.ts";
import { foldingWishes, KEY_TYPES, type RandomProgram, randomProgram } from "./programs.ts";
import { SINKS } from "./sinks.ts";
import { classes, FILENAME, loaded, program, registry, ship } from "./slot.ts";

export interface Trial extends RandomProgram {
  sink: string;
  tasks: number;
  records: unknown[];
  batchOf(records: any[]): unknown;
}

const SINK_CHOICES =
  "looks looks keeps counts encodes encodes encodes encodes encodes encodes shuffles reduces reduces folds".split(" ");

export function randomTrial(seed: number, source?: string): Trial {
  const dice = new Dice(seed);
  const sink = dice.pick(SINK_CHOICES);
  const pairs = { last: `${dice.pick(KEY_TYPES)}:${dice.pick(["n", "s", "o", "c"])}` };
  const wishes = sink === "shuffles" ? pairs : /reduces|folds/.test(sink) ? foldingWishes(dice) : {};
  const made = randomProgram(dice, { ...wishes, source });
  // Only a column of numbers can go to a kernel.
  const inputs = new Inputs(dice, classes, made.source === "point" && dice.percent(60));
  const asFrame = (records: unknown[]) => openFrame(encodeRecords(records, registry), registry, true);
  const isText = /line|json/.test(made.source) && dice.percent(85);
  const batchOf = isText
    ? (lines: string[]) => new ByteLines(inputs.bytesOf(lines))
    : dice.percent(75)
      ? asFrame
      : copyRecord;
  // Kernels and tables take 256 rows at once.
  const most = dice.percent(made.source === "point" ? 40 : /reduces|folds/.test(sink) ? 8 : 0) ? 600 : 20;
  const records = dice.several(12, most, () => inputs.of(made.source));
  return { ...made, sink, tasks: dice.pick([1, 1, 1, 1, 2, 2, 3, 4]), records, batchOf };
}

/** V8 words this in several ways, depending on how often the function has run. The last is how optimised code destructures. */
const NOT_ITERABLE = /.*(is not iterable|Symbol\.iterator).*|^undefined is not a function$/;

/** The frames that are not the program's own are those of whoever runs the loop. */
function caught<T>(work: () => T) {
  try {
    return work();
  } catch (error: any) {
    const frames = error.stack.split("\n").filter((line: string) => line.includes(FILENAME));
    return `throws ${error.name}: ${error.message.replace(NOT_ITERABLE, "not iterable")} ${frames}`;
  }
}

const newTask = (): any => ({
  program,
  classes: registry,
  metrics: {},
  stage: { node: () => ({}) },
  memory: { budgetBytes: Infinity, heapIsFull: () => false },
  defer() {},
});

/** What is kept from one task of a program to the next. */
interface Kept {
  variants: Map<any, Map<string, any>>;
  fingerprint: string;
}

/** Without `kept`, the loop is plain. */
function newLoop(task: any, kinds: string[], functions: unknown[], sink: any, kept?: Kept) {
  const steps: any[] = kinds.map((kind, node) => ({
    kind,
    node,
    label: kind,
    fn: functions[node],
    fingerprint: kept ? `${kept.fingerprint} ${node}` : "",
  }));
  const loop = kept ? new CompiledSegment(task, steps, sink, kept.variants) : new LoopRunner(task, steps, sink);
  return {
    run(batch: any) {
      const running = loop.run(batch);
      return typeof running === "boolean" || running.next().done ? "ends" : "waits";
    },
  };
}

/** The records at which the steps throw. */
export function throwersAmong(records: unknown[], kinds: string[], functions: unknown[]) {
  const loop = newLoop(newTask(), kinds, functions, SINKS.counts(undefined!));
  return new Set(records.filter(record => caught(() => loop.run([copyRecord(record)])) !== "ends"));
}

/** As if each guess had often been wrong, which would otherwise take many records. */
function dropGuesses(variants: Kept["variants"]) {
  for (const variant of [...variants.values()].flatMap(byInput => [...byInput.values()])) {
    for (const { guess } of variant.outcome?.code?.guards ?? []) if (guess) variant.learn(guess, "misses");
  }
}

let judged = 0;

export async function judge({ kinds, text, sink: kind, tasks, records, batchOf }: Trial) {
  const [make, task, variants, fingerprint] = [loaded(text), newTask(), new Map(), `program ${judged++}`];
  let difference: string | undefined;
  let errors = 0;
  for (let number = 0; number < tasks && !difference; number++) {
    if (number % 2 === 1) dropGuesses(variants);
    // An error ends its batch, so each record that throws comes last in one.
    const throwers = throwersAmong(records, kinds, make(number).functions);
    const good = records.filter(record => !throwers.has(record));
    const failing = [...throwers].slice(0, 3).map(record => [...good.slice(0, 2), record]);
    errors += failing.length;
    // Most sinks have no plan until they have had a record.
    const batches = [good.slice(0, 4), good, ...failing].filter(batch => batch.length > 0);
    const outcomeOf = (made: any, kept?: Kept) => {
      const loopInto = (next: object) => newLoop(newTask(), [], [], next, kept && { fingerprint, variants: new Map() });
      const sink = SINKS[kind]({ task, extras: made.extras, fingerprint, loopInto });
      const loop = newLoop(task, kinds, made.functions, sink, kept);
      const ends = batches.map(batch => caught(() => loop.run(batchOf(batch))));
      // A table whose merge has thrown is of no more use.
      const broken = sink.calls && ends.find(end => end !== "ends" && !failing.length);
      const all: string[] = broken ? [broken] : [ends, caught(sink.results)].flat();
      // Values wait to be merged in batches, and the plain loop ends one early at the first key of a new arrangement.
      const ofMerge = all.find(each => /^throws .* at merge /.test(each));
      return ofMerge ? [ofMerge] : all;
    };
    const shipped = make(number);
    await ship(shipped);
    const [plain, compiled] = [outcomeOf(make(number)), outcomeOf(shipped, { variants, fingerprint })];
    const at = [...plain, undefined].findIndex((each, index) => each !== compiled[index]);
    if (at >= 0) difference = `task ${number}, outcome ${at}\n   plain: ${plain[at]}\ncompiled: ${compiled[at]}`;
  }
  const reports: any[] = task.metrics.loops ?? [];
  const sum = (name: string) => reports.reduce((total, report) => total + report[name], 0);
  const refusals: string[] = reports.flatMap(report => report.refusal?.reason ?? []);
  difference ??= refusals.find(reason => reason.includes("fault in the compiler"));
  return { difference, refusal: refusals[0], records: sum("records"), misses: sum("misses"), errors };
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
