import assert from "node:assert/strict";
import { DEFAULT_SETTINGS } from "#settings";
import type { Command, Input, JobFailure, Result, Scheduler } from "../../src/index.ts";
import { inspected } from "../inspected.ts";
import { Auditor } from "./auditor.ts";
import { decode, failure, ModelExecutor } from "./executor.ts";
import { computedWithoutFailure, expectedHash, type ModelNode, randomLineage, type Value } from "./lineage.ts";
import { Random } from "./random.ts";

const MAX_STEPS = 20_000;

interface ModelJob {
  id: number;
  action: ModelAction;
  root: number;
  partitions: number[];
  results: Map<number, { task: number; value?: Value }>;
  cancelled?: boolean;
}

/** Runs its jobs one after another. */
interface ModelAction {
  id: number;
  jobsLeft: number;
  finished: ModelJob[];
}

/** One seeded life of an application: a lineage, some actions on it, and faults at random moments. */
class Simulation {
  readonly random: Random;
  readonly nodes: ModelNode[];
  readonly executors = new Map<string, ModelExecutor>();
  /** The kinds of thing that happened, to show that the schedules reach them. */
  readonly seen = new Set<string>();
  readonly #scheduler;
  readonly #auditor: Auditor;
  /** An orderly application runs one action at a time and cancels nothing, so its accumulators can be foretold. */
  readonly #orderly: boolean;
  readonly #unstable: boolean;
  readonly #jobs = new Map<number, ModelJob>();
  readonly #kept = new Set<string>();
  readonly #unread: Extract<Result, { location: unknown }>[] = [];
  readonly #unnoticedDeaths: string[] = [];
  #foretellable: boolean;
  #actionsLeft: number;
  #faultsLeft: number;
  #nextJob = 0;
  #nowMs = 0;

  constructor(seed: number, Subject: typeof Scheduler) {
    const random = (this.random = new Random(seed));
    this.#foretellable = this.#orderly = random.chance(0.4);
    this.#unstable = random.chance(0.4);
    this.nodes = randomLineage(random, { unstable: this.#unstable, poisoned: !this.#orderly && random.chance(0.1) });
    this.#auditor = new Auditor(this.nodes);
    this.#actionsLeft = random.between(1, 4);
    this.#faultsLeft = random.below(8);
    // The limits are above the number of faults, so that no job has a reason to give up.
    this.#scheduler = new (inspected(Subject))({
      ...DEFAULT_SETTINGS,
      "spark.task.maxFailures": 8,
      "spark.stage.maxConsecutiveAttempts": 12,
      "spark.speculation": random.chance(0.3),
      "spark.speculation.quantile": 0.3,
      "spark.speculation.multiplier": 1,
    });
    this.#scheduler.observed = true;
    if (seed % 4 === 3) this.#scheduler.expectBriefStages();
    for (let count = random.between(1, 4); count > 0; count--) this.#addExecutor();
  }

  run() {
    for (let step = 0; this.#actionsLeft > 0 || this.#jobs.size > 0; step++) {
      assert.ok(step < MAX_STEPS, "a job hangs");
      this.#nowMs += this.random.chance(0.02) ? 4000 : this.random.pick([0, 0, 1, 5, 40]);
      if (this.#actionsLeft > 0 && (this.#jobs.size === 0 || (!this.#orderly && this.random.chance(0.05)))) {
        this.#submit({ id: this.#actionsLeft--, jobsLeft: this.random.pick([1, 1, 2, 3]), finished: [] });
      } else if (this.#faultsLeft > 0 && this.random.chance(0.05)) {
        this.#faultsLeft--;
        this.#injectFault();
      } else if (this.random.chance(0.1) || !this.#advance()) this.#tell({ type: "tick" });
      // Several facts may arrive before the scheduler gets to answer.
      if (this.random.chance(0.7)) this.#flush();
    }
    this.#assertNothingIsLeft();
  }

  #assertNothingIsLeft() {
    for (const { id } of this.nodes) {
      this.#tell({ type: "uncached", node: id });
      this.#tell({ type: "shuffle-forgotten", node: id });
    }
    do this.#flush();
    while (this.#advance());
    assert.deepEqual(this.#scheduler.leftovers(), []);
    for (const { blocks, stages, tables } of this.#living()) {
      assert.deepEqual([...blocks.keys(), ...stages, ...tables.keys()], [], "an executor is left holding something");
    }
    this.#auditor.assertAllEnded();
  }

  #living() {
    return [...this.executors.values()].filter(({ alive }) => alive);
  }

  #addExecutor() {
    const executor = new ModelExecutor(this, `e${this.executors.size}`, this.random.between(1, 3));
    this.executors.set(executor.id, executor);
    this.#tell({
      type: "executor-joined",
      executor: { id: executor.id, cores: executor.cores, address: "", memoryBytes: 0 },
    });
  }

  #tell(input: Input) {
    this.#auditor.told(input);
    this.#scheduler.handle(input, this.#nowMs);
  }

  /** Lets one thing that is due happen, if any is. Messages to the driver come in any order, from the dead too. */
  #advance() {
    const { random } = this;
    const due: (() => void)[] = [];
    for (const executor of this.executors.values()) {
      const { alive, inbox, tasks, outbox } = executor;
      if (alive && inbox.length > 0) due.push(() => executor.receiveNext());
      if (alive && tasks.length > 0) due.push(() => executor.finishOne());
      if (outbox.length === 0) continue;
      due.push(() => {
        const [input] = outbox.splice(random.below(outbox.length), 1);
        if (input.type === "outcome" && random.chance(0.05)) outbox.push(input);
        this.#tell(input);
      });
    }
    if (this.#unread.length > 0) due.push(() => this.#readResult());
    if (this.#unnoticedDeaths.length > 0) {
      due.push(() => this.#tell({ type: "executor-lost", executor: this.#unnoticedDeaths.pop()!, reason: "killed" }));
    }
    if (due.length > 0) random.pick(due)();
    return due.length > 0;
  }

  #injectFault() {
    const { random } = this;
    const victim = random.pick(this.#living());
    const block = random.pick([...victim.blocks.keys()]);
    const cacheOf = victim.blocks.get(block)?.cacheOf;
    const fault = random.pick(["kill", "kill", "damage", "damage", "throw", "drain", "cut", "share", "join", "tidy"]);
    if (fault === "kill") {
      victim.alive = false;
      this.#unnoticedDeaths.push(victim.id);
    }
    if (fault === "kill" || fault === "drain" || fault === "join") this.#addExecutor();
    if (fault === "drain") this.#tell({ type: "executor-draining", executor: victim.id });
    if (fault === "damage") victim.blocks.delete(block);
    if (fault === "throw" && victim.tasks.length > 0) victim.finishOne(failure("passing fault"));
    if (fault === "share") this.#tell({ type: "share", executor: victim.id, cores: random.below(victim.cores + 1) });
    if (fault === "cut") {
      const wasCutOff = victim.cutOff;
      for (const executor of this.executors.values()) executor.cutOff = false;
      victim.cutOff = !wasCutOff;
    }
    if (this.#orderly) return;
    if (this.#jobs.size > 0 && random.chance(0.25)) {
      const job = random.pick([...this.#jobs.values()]);
      job.cancelled = true;
      this.#tell({ type: "job-cancelled", job: job.id });
    }
    // Random records that were let go are rightly drawn afresh, so only others are.
    if (fault !== "tidy" || this.#unstable) return;
    if (cacheOf) victim.evict(block);
    this.#tell({ type: random.pick(["uncached", "shuffle-forgotten"] as const), node: random.pick(this.nodes).id });
  }

  #submit(action: ModelAction) {
    const { random, nodes } = this;
    const root = random.chance(0.6) ? nodes.at(-1)! : random.pick(nodes);
    const whole = random.chance(0.6);
    const partitions = [...Array(root.partitions).keys()].filter(() => whole || random.chance(0.5));
    const id = this.#nextJob++;
    const graph = new Map([[root.id, root]]);
    for (const node of graph.values()) for (const { parent } of node.dependencies) graph.set(parent, nodes[parent]);
    action.jobsLeft--;
    this.#jobs.set(id, { id, action, root: root.id, partitions, results: new Map() });
    this.#tell({
      type: "job-submitted",
      job: { id, action: action.id, graph, root: root.id, partitions, results: "gathered", callSite: "job.js:1" },
    });
  }

  #flush() {
    const commands = this.#scheduler.flush(this.#nowMs);
    this.#scheduler.assertConsistent();
    this.#auditor.check(commands);
    for (const command of commands) this.#carryOut(command);
  }

  #carryOut(command: Command) {
    if (command.type === "event") {
      const { event } = command;
      this.seen.add("reason" in event && event.type !== "executor-set-aside" ? event.reason : event.type);
    } else if (command.type === "job-ended") this.#jobEnded(this.#jobs.get(command.job)!, command.failure);
    else if (command.type !== "result") this.executors.get(command.executor)!.inbox.push(command);
    else {
      const { result } = command;
      const value = "frames" in result ? decode(result.frames) : undefined;
      this.#jobs.get(result.job)!.results.set(result.partition, { task: result.task, value });
      if ("location" in result) this.#unread.push(result);
    }
  }

  #readResult() {
    const [{ job, partition, task, location }] = this.#unread.splice(this.random.below(this.#unread.length), 1);
    const holder = this.executors.get(location.executor)!;
    const value = holder.alive ? holder.blocks.get(location.block)?.value : undefined;
    const wanted = this.#jobs.get(job)?.results.get(partition);
    if (wanted?.task === task) wanted.value = value;
    this.#tell(
      value
        ? { type: "result-read", job, partition, task }
        : { type: "result-lost", job, partition, task, message: "" },
    );
  }

  #jobEnded(job: ModelJob, failure: JobFailure | undefined) {
    const { action } = job;
    this.#jobs.delete(job.id);
    this.seen.add(failure?.kind ?? "answer");
    if (failure) {
      const excused =
        (failure.kind === "cancelled" && job.cancelled) ||
        (failure.kind === "task" && this.nodes.some(({ poisoned }) => poisoned !== undefined)) ||
        (failure.kind === "data-changed" && this.#unstable && action.finished.length > 0);
      assert.ok(excused, `a job failed for no good reason: ${JSON.stringify(failure)}`);
      this.#foretellable = false;
    } else {
      action.finished.push(job);
      this.#checkAnswers(action);
      if (action.jobsLeft > 0) return this.#submit(action);
    }
    const counted = this.#scheduler
      .endAction(action.id, this.#nowMs)
      .map(({ node, partition }) => `${node}/${partition}`);
    assert.equal(new Set(counted).size, counted.length, "an accumulator counted a partition twice");
    if (!this.#foretellable) return;
    const expected = action.finished.flatMap(({ root, partitions }) => [
      ...computedWithoutFailure(this.nodes, this.#kept, root, partitions),
    ]);
    assert.deepEqual(new Set(counted), new Set(expected), "accumulators differ from those of a run with no failure");
  }

  /** All the results of an action must be those of one run, with one outcome for each random draw. */
  #checkAnswers({ finished }: ModelAction) {
    const values = finished.flatMap(({ partitions, results }) => partitions.map(index => results.get(index)?.value));
    assert.ok(values.every(Boolean), "a job succeeded without all its results");
    const draws = new Map(values.flatMap(value => value!.draws));
    const expected = finished.flatMap(({ root, partitions }) =>
      partitions.map(index => expectedHash(this.nodes, draws, root, index)),
    );
    assert.deepEqual(
      values.map(value => value!.hash),
      expected,
      "the answer is wrong",
    );
  }
}

/** Throws if anything goes wrong, and returns the kinds of thing that happened. */
export function simulate(seed: number, Subject: typeof Scheduler): Set<string> {
  const simulation = new Simulation(seed, Subject);
  try {
    simulation.run();
  } catch (error) {
    throw new Error(`seed ${seed}: ${(error as Error).message}`, { cause: error });
  }
  return simulation.seen;
}
