import { ByteLines } from "#formats";
import { CodeCache } from "#records";
import type { Batch, BoundStep, Runner, Sink } from "../loop/segment.ts";
import { Stream } from "../loop/streams.ts";
import type { RunningTask } from "../task.ts";

/** A task must have this share of the threshold itself, or else many tiny jobs would each pay for finding their loop. */
const OWN_SHARE = 1 / 32;
const USUAL_LINE_BYTES = 48;

/** How many batches the first is taken to stand for, where it must decide. */
export const BATCHES_EXPECTED = 8;

const recordsSeen = new CodeCache<{ records: number }>();

/** Tells when a segment has met enough records, in this task and earlier ones, to be worth compiling. */
export class Heat {
  readonly #task: RunningTask;
  readonly #steps: BoundStep[];
  readonly #sink: Sink;
  /** Infinite once it has been passed. */
  #threshold: number;
  #records = 0;

  constructor(task: RunningTask, steps: BoundStep[], sink: Sink) {
    const { settings } = task.slot;
    this.#task = task;
    this.#steps = steps;
    this.#sink = sink;
    const mayGain = settings["hibana.compiler.enabled"] && (steps.length > 0 || sink.plan);
    this.#threshold = mayGain ? settings["hibana.compiler.minRecords"] : Infinity;
  }

  /** Equal for segments that run the same code. */
  #keyFor(sink: Sink): string {
    return `${sink.key} ${this.#steps.map(({ kind, fingerprint }) => `${kind}:${fingerprint}`)}`;
  }

  /** Gives nothing if a package has changed a built-in, for which compiled code would not stand in rightly. */
  async compiler(): Promise<((sink: Sink) => Runner) | undefined> {
    const task = this.#task;
    if (!task.program.builtInsAreOriginal()) return undefined;
    const [{ CompiledSegment, variantsOf }] = await Promise.all([
      import("./segment.ts"),
      task.program.parseNew(texts => task.callDriver("syntax", texts)),
    ]);
    return sink => new CompiledSegment(task, this.#steps, sink, variantsOf(this.#keyFor(sink)));
  }

  #sizeOf(batch: Batch): number {
    if (batch instanceof ByteLines) return batch.bytes.length / USUAL_LINE_BYTES;
    if (!(batch instanceof Stream)) return Array.isArray(batch) ? batch.length : (batch.weight ?? batch.length);
    // An iterator may be a whole partition, of which the task has read only the first batch so far.
    const { inputBytes, shuffleReadBytes } = this.#task.metrics;
    return (BATCHES_EXPECTED * inputBytes + shuffleReadBytes) / USUAL_LINE_BYTES;
  }

  /** Gives true once at most. */
  passesWith(batch: Batch, times = 1): boolean {
    if (this.#threshold === Infinity) return false;
    const size = times * this.#sizeOf(batch);
    if (size === 0 || (this.#records += size) < this.#threshold * OWN_SHARE) return false;
    if ((recordsSeen.get(this.#keyFor(this.#sink), () => ({ records: 0 })).records += size) < this.#threshold)
      return false;
    this.#threshold = Infinity;
    return true;
  }
}
