import { expect, onTestFinished } from "vitest";
import type { GraphNode, TaskOutcome, TaskSuccess } from "#plan";
import { DEFAULT_SETTINGS, type Settings } from "#settings";
import { type Command, type Input, type JobSpec, Scheduler } from "../src/index.ts";
import { inspected } from "./inspected.ts";

export type Launch = Extract<Command, { type: "launch" }>;

export const MEMORY = { memory: true, disk: false, replicas: 1 };

/** A line of nodes numbered from 0, such as `chain(2, "shuffle", "same")`, all with that many partitions. */
export function chain(partitions: number, ...links: ("same" | "shuffle")[]): GraphNode[] {
  const source = { id: 0, partitions, dependencies: [] };
  return [source, ...links.map((kind, parent) => ({ id: parent + 1, partitions, dependencies: [{ kind, parent }] }))];
}

/** Names a task by its stage's root and its partition, as in "0/1". */
export const nameOf = ({ stage, task }: Launch) => `${stage.root}/${task.partition}`;

/** Plays facts to a scheduler by hand. When the test ends, it checks that cancelling what is left empties every table. */
export class Scenario {
  readonly commands: Command[] = [];
  /** The launches that have had no outcome. */
  running: Launch[] = [];
  readonly scheduler;
  readonly #nodes = new Set<number>();
  #jobs = 0;
  #nowMs = 0;
  /** The map outputs of the latest successes, by task name. */
  readonly #outputs = new Map<string, { executor: string; block: string }>();

  constructor(executors: Record<string, number>, settings: Partial<Settings> = {}) {
    this.scheduler = new (inspected(Scheduler))({ ...DEFAULT_SETTINGS, ...settings });
    this.scheduler.observed = true;
    for (const [id, cores] of Object.entries(executors)) this.join(id, cores);
    onTestFinished(() => {
      for (let action = 0; action < this.#jobs; action++) this.scheduler.endAction(action, this.#nowMs);
      for (const launch of this.running) this.report(launch, { status: "withdrawn" });
      for (const node of this.#nodes) this.scheduler.handle({ type: "uncached", node }, this.#nowMs);
      for (const node of this.#nodes) this.scheduler.handle({ type: "shuffle-forgotten", node }, this.#nowMs);
      this.tell({ type: "tick" });
      expect(this.scheduler.leftovers()).toEqual([]);
    });
  }

  tell(input: Input) {
    this.scheduler.handle(input, this.#nowMs);
    const commands = this.scheduler.flush(this.#nowMs);
    this.scheduler.assertConsistent();
    for (const command of commands) this.commands.push(command);
    this.running = [...this.running, ...commands.filter(command => command.type === "launch")];
    return this;
  }

  join(id: string, cores = 1) {
    return this.tell({ type: "executor-joined", executor: { id, cores, address: "", memoryBytes: 0 } });
  }

  lose(executor: string) {
    this.running = this.running.filter(launch => launch.executor !== executor);
    return this.tell({ type: "executor-lost", executor, reason: "killed" });
  }

  wait(ms: number) {
    this.#nowMs += ms;
    return this.tell({ type: "tick" });
  }

  /** Jobs are numbered from 0, and each is its own action unless it says otherwise. */
  submit(nodes: GraphNode[], spec: Partial<JobSpec> = {}) {
    const { id: root, partitions } = nodes.at(-1)!;
    const graph = new Map(nodes.map(node => [node.id, node]));
    for (const { id } of nodes) this.#nodes.add(id);
    const id = this.#jobs++;
    const job: JobSpec = {
      id,
      action: id,
      graph,
      root,
      partitions: [...Array(partitions).keys()],
      results: "gathered",
    };
    return this.tell({ type: "job-submitted", job: { ...job, ...spec } });
  }

  /** The latest running task of that name. */
  task(name: string) {
    const launch = this.running.findLast(other => nameOf(other) === name);
    if (!launch) throw new Error(`${name} is not among the running tasks: ${this.running.map(nameOf)}`);
    return launch;
  }

  report(task: string | Launch, outcome: TaskOutcome) {
    const launch = typeof task === "string" ? this.task(task) : task;
    this.running = this.running.filter(other => other !== launch);
    return this.tell({ type: "outcome", executor: launch.executor, task: launch.task.id, outcome });
  }

  /** Every node that it computes adds to an accumulator, and is cached if it asks to be. */
  succeed(task: string | Launch, { digest = 0, runMs = 1000, bytes = 1, inBlock = false } = {}) {
    const launch = typeof task === "string" ? this.task(task) : task;
    const { stage, executor } = launch;
    const { id, partition, cached } = launch.task;
    const written = (name: string | number) => ({ block: `${id}-${name}`, bytes, records: 1, digest });
    const computed = stage.nodes.filter(node => cached.every(read => node > read.node));
    const outcome: TaskSuccess = {
      status: "succeeded",
      cached: computed
        .filter(node => stage.graph.get(node)!.cache)
        .map(node => ({ node, partition, ...written(node) })),
      accumulators: computed.map(node => ({ accumulator: 0, node, partition, value: Uint8Array.of(id) })),
      metrics: { runMs, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 1 },
      ...(stage.shuffle !== undefined || inBlock ? { output: written("out") } : { result: new Uint8Array(bytes) }),
    };
    this.#outputs.set(nameOf(launch), { executor, block: `${id}-out` });
    return this.report(launch, outcome);
  }

  fail(task: string | Launch, message = "boom", retryable = true) {
    return this.report(task, { status: "failed", error: { name: "Error", message }, retryable });
  }

  outputOf(name: string) {
    return this.#outputs.get(name)!;
  }

  missInput(task: string | Launch, from: { executor: string; block: string }, unreachable = false) {
    return this.report(task, { status: "input-lost", node: 1, from, unreachable, message: "bad checksum" });
  }

  /** Lets the tasks succeed, oldest first, for as long as `wanted` holds for one. */
  succeedAll(wanted = (_: Launch) => true, options: Parameters<Scenario["succeed"]>[1] = {}) {
    for (let launch: Launch | undefined; (launch = this.running.find(wanted)); ) this.succeed(launch, options);
    return this;
  }

  /** Answers each recall and kill as an executor does for a task that has not started. */
  handBack() {
    for (const { task } of [...this.sent("recall"), ...this.sent("kill")]) {
      const launch = this.running.find(other => other.task.id === task);
      if (launch) this.report(launch, { status: "withdrawn" });
    }
    return this;
  }

  get launches() {
    return this.commands.filter(command => command.type === "launch");
  }

  /** The names of the tasks that were launched while `act` ran, sorted. */
  launchedBy(act: () => unknown) {
    const before = this.launches.length;
    act();
    return this.launches.slice(before).map(nameOf).sort();
  }

  sent(type: string): any[] {
    return this.commands.flatMap(command =>
      command.type === "send" && command.message.type === type ? [{ to: command.executor, ...command.message }] : [],
    );
  }

  events(type: string): any[] {
    return this.commands.flatMap(command =>
      command.type === "event" && command.event.type === type ? [command.event] : [],
    );
  }

  /** "succeeded", the failure, or nothing while the job runs. */
  ending(job = 0) {
    const ended = this.commands.find(command => command.type === "job-ended" && command.job === job) as any;
    return ended && (ended.failure ?? "succeeded");
  }

  counted(action = 0) {
    return this.scheduler.endAction(action, this.#nowMs).map(({ node, partition }) => `${node}/${partition}`);
  }
}

export const ofRoot = (root: number) => (launch: Launch) => launch.stage.root === root;
