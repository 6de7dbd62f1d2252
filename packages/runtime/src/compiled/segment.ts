// Runs a segment's batches through compiled loops, and through the plain loop whatever those leave.
import * as compiler from "#compiler";
import type { LoopReport, NodeId } from "#plan";
import { CodeCache } from "#records";
import {
  type Batch,
  type BoundStep,
  type Compiling,
  type LoopRun,
  LoopRunner,
  type Runner,
  type Sink,
} from "../loop/segment.ts";
import { Stream } from "../loop/streams.ts";
import type { Callback, RunningTask } from "../task.ts";
import { type Input, inputOf, type Stretch } from "./inputs.ts";
import { reported, startReport } from "./reports.ts";
import { inlined } from "./single-function.ts";
import { ARRAY_PLAN } from "./sink-plans.ts";
import { type Tally, Variant } from "./variants.ts";

/** The most kinds of input and sink that one segment is compiled for. */
const MAX_VARIANTS = 32;

type Loop = compiler.CompiledLoop & Tally;

/** A loop, ready for this task. */
interface Ready {
  variant: Variant<Loop>;
  loop: Loop;
  bound: unknown[];
  /** Takes the records of a loop that fills an array through the steps that are left. */
  rest?: LoopRunner;
}

/** By the sink's plan, and then by the input's key. */
type Variants = Map<compiler.SinkPlan, Map<string, Variant<Loop>>>;

const variantsBySegment = new CodeCache<Variants>();

export const variantsOf = (segmentKey: string): Variants => variantsBySegment.get(segmentKey, () => new Map());

function* runToEnd(run: boolean | LoopRun): LoopRun {
  return typeof run === "boolean" ? run : yield* run;
}

export class CompiledSegment implements Runner {
  readonly #task: RunningTask;
  readonly #steps: BoundStep[];
  readonly #sink: Sink;
  readonly #variants: Variants;
  readonly #ready = new Map<Variant<Loop>, Ready | undefined>();
  readonly #report: LoopReport;
  readonly #compiling: Compiling;
  readonly #plain: LoopRunner;
  /** The nodes whose functions are compiled by themselves. */
  readonly #inlined = new Set<NodeId>();
  /** By their first steps. */
  readonly #rests: LoopRunner[] = [];
  #replay: { loop: LoopRunner; skips: number } | undefined;

  constructor(task: RunningTask, steps: BoundStep[], sink: Sink, variants: Variants) {
    this.#task = task;
    this.#steps = steps;
    this.#sink = sink;
    this.#variants = variants;
    this.#compiling = { compiler, task, newVariant: () => new Variant() };
    this.#plain = new LoopRunner(task, steps, sink);
    this.#report = startReport(
      task,
      "function",
      steps.map(step => step.node),
    );
  }

  run(batch: Batch): boolean | LoopRun {
    const plan = this.#sink.plan ? this.#sink.plan(this.#compiling) : ARRAY_PLAN;
    const input = plan && inputOf(batch);
    if (!input) return (plan ? this.#restFrom(0) : this.#plain).run(batch);
    const first = input.stretchAt(0);
    // A consumer that asks for each record would pay for every generator between it and the loop.
    if (first.end === input.length && !input.parses && !this.#readyFor(first, plan))
      return this.#restFrom(0).run(input.plain(0, input.length));
    return this.#runInput(input, plan);
  }

  *#runInput(input: Input, firstPlan: compiler.SinkPlan): LoopRun {
    let plan = firstPlan;
    const { failure } = compiler;
    // Lines that are ASCII and lines that are not may take turns at every other row.
    const readyByStretch = new Map<Stretch, Ready | undefined>();
    for (let row = 0; row < input.length; ) {
      const stretch = input.stretchAt(row);
      let ready = readyByStretch.get(stretch);
      if (!ready || ready.variant.outcome?.code !== ready.loop)
        readyByStretch.set(stretch, (ready = this.#readyFor(stretch, plan)));
      if (!ready) {
        const end = input.parses && stretch.source ? input.length : stretch.end;
        const rows = input.plain(row, end);
        if (yield* runToEnd(input.parses ? this.run(rows) : this.#restFrom(0).run(rows))) return true;
        row = end;
        continue;
      }
      const records: unknown[] | undefined = ready.rest && [];
      const stop = ready.loop.run(input.data, ready.bound, records ?? this.#sink.target, row, stretch.end);
      const guard = failure[0];
      const given = failure[1];
      failure[0] = -1;
      this.#count(ready, stop - row, guard);
      if (ready.rest && records) {
        if (guard >= 0) records.length -= given;
        // A sink that keeps its records copies those of a stream, which may be shared as these may.
        if (yield* runToEnd(ready.rest.run(this.#sink.form.keeps ? new Stream(records, 0, "") : records))) return true;
      }
      if (guard >= 0 && (yield* runToEnd(this.#runAgain(input.plain(stop, stop + 1), ready.rest ? 0 : given))))
        return true;
      row = guard >= 0 ? stop + 1 : stop;
      if (guard < 0 || plan.kind !== "encode" || plan.by !== "flat") continue;
      // The record may have changed the sink's shape, and then every later one would fail too.
      const next = this.#sink.plan!(this.#compiling)!;
      if (next !== plan) readyByStretch.clear();
      plan = next;
    }
    return false;
  }

  /** Runs one record through the user's own functions, and drops as many of its first results as were given already. */
  #runAgain(record: Batch, given: number): boolean | LoopRun {
    if (given === 0) return this.#plain.run(record);
    if (!this.#replay) {
      const { form, key, target } = this.#sink;
      const skipping =
        (method: string) =>
        (...args: unknown[]): unknown =>
          this.#replay!.skips-- > 0
            ? undefined
            : (target as Record<string, (...args: unknown[]) => unknown>)[method](...args);
      const { label } = target as { label?: string };
      const sink = {
        form: form.takes === "fold" ? { ...form, takes: "records" as const } : form,
        key: `skipping ${key}`,
        target: { label, add: skipping("add"), addPair: skipping("addPair") },
      };
      this.#replay = { loop: new LoopRunner(this.#task, this.#steps, sink), skips: 0 };
    }
    this.#replay.skips = given;
    return this.#replay.loop.run(record);
  }

  #count({ variant, loop }: Ready, passed: number, guard: number): void {
    const records = passed + Number(guard >= 0);
    loop.records += records;
    this.#report.records += records;
    if (guard < 0) return;
    this.#report.misses++;
    if (variant.noteMiss(loop, guard)) this.#ready.delete(variant);
  }

  #readyFor({ source, key }: Stretch, sink: compiler.SinkPlan): Ready | undefined {
    if (!source) return undefined;
    if (!this.#variants.has(sink)) this.#variants.set(sink, new Map());
    const variants = this.#variants.get(sink)!;
    if (!variants.has(key) && variants.size * this.#variants.size < MAX_VARIANTS) variants.set(key, new Variant());
    const variant = variants.get(key);
    if (variant && !this.#ready.has(variant)) this.#ready.set(variant, this.#prepare(variant, source, sink));
    return variant && this.#ready.get(variant);
  }

  #mayChangeState(firstStep: number): boolean {
    const functions = [...this.#steps.slice(firstStep).map(step => step.fn), ...(this.#sink.calls ?? [])];
    return functions.some(fn => fn && this.#task.program.reachesState(fn));
  }

  /** The plain loop from a step on, in which each function that can be is compiled by itself. */
  #restFrom(first: number): LoopRunner {
    const faster = (step: BoundStep): BoundStep => {
      const fn = step.fn && inlined(this.#compiling, step as Callback, 1, () => this.#mayChangeState(first));
      if (!fn) return step;
      this.#inlined.add(step.node);
      this.#report.compiled = [...new Set([...this.#report.compiled, step.node])];
      return { ...step, fn, fingerprint: `inlined ${step.fingerprint}` };
    };
    return (this.#rests[first] ??= new LoopRunner(this.#task, this.#steps.slice(first).map(faster), this.#sink));
  }

  #prepare(variant: Variant<Loop>, source: compiler.Source, sink: compiler.SinkPlan): Ready | undefined {
    const steps = this.#steps;
    const { program } = this.#task;
    const functions = steps.map(step => step.fn);
    const mayChangeState = (first: number): boolean => this.#mayChangeState(first);
    const compile = (): Variant<Loop>["outcome"] & {} => {
      const kinds = steps.map(step => step.kind);
      const { loop, refusal } = compiler.compileLoop({
        program,
        source,
        kinds,
        functions,
        sink,
        findings: variant.findings,
        refusal: variant.uneven,
        mayChangeState,
        sinkMayChangeRecords: this.#sink.calls !== undefined && !this.#sink.form.keeps,
      });
      return { code: loop && { ...loop, records: 0, misses: [] }, refusal };
    };
    const found = variant.boundFor(program, functions, compile, loop => [loop.bindings]);
    this.#tell(variant);
    if (!found) return undefined;
    const {
      code: loop,
      bound: [bound],
    } = found;
    // A later job may have other functions after the same ones, or have captured other things.
    if (loop.stateHoldsFrom !== undefined && mayChangeState(loop.stateHoldsFrom)) return undefined;
    return {
      variant,
      loop,
      bound,
      rest: loop.fillsArray ? this.#restFrom(loop.steps) : undefined,
    };
  }

  #tell({ outcome }: Variant<Loop>): void {
    const { code, refusal } = outcome!;
    const nodes = this.#steps.map(step => step.node);
    this.#report.compiled = nodes.filter((node, step) => step < (code?.steps ?? 0) || this.#inlined.has(node));
    this.#report.refusal = refusal && reported(this.#task, nodes[refusal.step] ?? nodes.at(-1), refusal);
    if (process.env.HIBANA_PRINT_CODE) console.error(`// ${JSON.stringify(this.#report)}`);
  }
}
