import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { type ClusterSummary, type EventBatch, TASK_COLUMN, TASK_ROW_LENGTH, TASK_STATUSES } from "#plan";

const OUTCOMES = ["succeeded", "failed", "cancelled"];
const EXECUTOR_STATES = ["alive", "draining", "lost"];
const APPLICATION_STATES = ["waiting", "running", "finished", "failed", "killed"];

const BYTE_COUNTERS = [
  ["inputBytes", "input_bytes_total", "Bytes that tasks have read from files."],
  ["shuffleReadBytes", "shuffle_read_bytes_total", "Bytes that tasks have read from shuffles."],
  ["outputBytes", "output_bytes_total", "Bytes of the map outputs and results that tasks have written."],
  ["spilledBytes", "spilled_bytes_total", "Bytes that tasks have spilled to disk."],
] as const;

/** Prometheus's view. No label names an application or an executor, so the number of series never grows. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #jobs = this.#counter("jobs_total", "Jobs that have ended.", OUTCOMES);
  readonly #stages = this.#counter("stages_total", "Stages that have ended.", OUTCOMES);
  readonly #tasks = this.#counter("tasks_total", "Task attempts that have ended.", TASK_STATUSES);
  readonly #recomputed = this.#counter("stages_recomputed_total", "Stages run again because output was lost.");
  readonly #bytes = BYTE_COUNTERS.map(([column, name, help]) => ({
    column: TASK_COLUMN[column],
    counter: this.#counter(name, help),
  }));
  readonly #durations = new Histogram({
    ...this.#named("task_duration_seconds", "How long task attempts took."),
    buckets: [0.01, 0.1, 1, 10, 60, 600],
  });

  constructor(cluster: () => ClusterSummary) {
    const present = (figure: "cores" | "coresInUse" | "memoryBytes" | "cachedBytes") => (): number =>
      cluster().executors.reduce((sum, executor) => sum + (executor.state === "lost" ? 0 : executor[figure]), 0);
    this.#census("executors", "Executors that are known.", EXECUTOR_STATES, () => cluster().executors);
    this.#census("applications", "Applications that are remembered.", APPLICATION_STATES, () => cluster().applications);
    this.#gauge("cores", "The executors' cores.", present("cores"));
    this.#gauge("cores_in_use", "Cores that run a task.", present("coresInUse"));
    this.#gauge("memory_bytes", "The executors' memory.", present("memoryBytes"));
    this.#gauge("cached_bytes", "The size of the cached blocks.", present("cachedBytes"));
    this.#gauge(
      "process_resident_memory_bytes",
      "The memory of the process that serves this.",
      process.memoryUsage.rss,
    );
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  text(): Promise<string> {
    return this.#registry.metrics();
  }

  observe({ events, tasks }: EventBatch): void {
    for (const event of events) {
      if (event.type === "job-ended") this.#jobs.inc({ status: event.status });
      if (event.type === "stage-ended") this.#stages.inc({ status: event.status });
      if (event.type === "stage-submitted" && event.recomputed) this.#recomputed.inc();
    }
    const counts = TASK_STATUSES.map(() => 0);
    for (let at = 0; at < tasks.length; at += TASK_ROW_LENGTH) {
      counts[tasks[at + TASK_COLUMN.status]]++;
      this.#durations.observe(tasks[at + TASK_COLUMN.durationMs] / 1000);
    }
    for (const [index, status] of TASK_STATUSES.entries()) this.#tasks.inc({ status }, counts[index]);
    for (const { column, counter } of this.#bytes) {
      let sum = 0;
      for (let at = column; at < tasks.length; at += TASK_ROW_LENGTH) sum += tasks[at];
      counter.inc(sum);
    }
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `hibana_${name}`, help, registers: [this.#registry] };
  }

  /** Every series starts at 0, so that `rate` sees its first step. */
  #counter(name: string, help: string, statuses: readonly string[] = []): Counter {
    const counter = new Counter({ ...this.#named(name, help), labelNames: statuses.length > 0 ? ["status"] : [] });
    for (const status of statuses) counter.inc({ status }, 0);
    return counter;
  }

  #gauge(name: string, help: string, value: () => number): void {
    const gauge: Gauge = new Gauge({ ...this.#named(name, help), collect: () => gauge.set(value()) });
  }

  #census(name: string, help: string, states: string[], members: () => { state: string }[]): void {
    const collect = (): void => {
      const all = members();
      for (const state of states) gauge.set({ state }, all.filter(member => member.state === state).length);
    };
    const gauge: Gauge = new Gauge({ ...this.#named(name, help), labelNames: ["state"], collect });
  }
}
