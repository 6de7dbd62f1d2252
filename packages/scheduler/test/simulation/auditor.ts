import assert from "node:assert/strict";
import type { EngineEvent, TaskSuccess } from "#plan";
import type { Command, Input } from "../../src/index.ts";
import type { Launch } from "./executor.ts";
import type { ModelNode } from "./lineage.ts";

/** Checks each command against what the scheduler has been told, knowing nothing of its tables. */
export class Auditor {
  readonly #nodes: ModelNode[];
  readonly #lost = new Set<string>();
  readonly #draining = new Set<string>();
  readonly #unreported = new Map<number, Launch>();
  readonly #successes = new Map<number, Launch & { outcome: TaskSuccess }>();
  /** The map outputs that were accepted, and have been neither dropped nor lost. */
  readonly #outputs = new Map<string, { executor: string; key: string }>();
  readonly #tables = new Map<number, { executor: string; block: string }[]>();
  readonly #open = new Set<string>();
  #lastTask = -1;

  constructor(nodes: ModelNode[]) {
    this.#nodes = nodes;
  }

  told(input: Input) {
    if (input.type === "executor-draining") this.#draining.add(input.executor);
    if (input.type === "executor-lost") {
      this.#lost.add(input.executor);
      for (const [task, { executor }] of this.#unreported)
        if (executor === input.executor) this.#unreported.delete(task);
    }
    if (input.type !== "outcome") return;
    const launch = this.#unreported.get(input.task);
    this.#unreported.delete(input.task);
    if (launch && input.outcome.status === "succeeded") {
      this.#successes.set(input.task, { ...launch, outcome: input.outcome });
    }
  }

  check(commands: Command[]) {
    for (const command of commands) {
      if (command.type === "event") this.#checkEvent(command.event);
      if (command.type === "launch") this.#checkLaunch(command);
      if (command.type !== "send") continue;
      const { message } = command;
      if (message.type === "map-outputs") this.#tables.set(message.version, message.outputs);
      if (message.type === "drop-blocks") for (const block of message.blocks) this.#outputs.delete(block);
    }
  }

  assertAllEnded() {
    assert.deepEqual([...this.#open], [], "something started and never ended");
  }

  #checkLaunch(launch: Launch) {
    const { executor, stage, task } = launch;
    assert.ok(!this.#lost.has(executor) && !this.#draining.has(executor), "a task went to an executor that is gone");
    assert.ok(task.id > this.#lastTask, "a task id was used twice");
    this.#lastTask = task.id;
    this.#unreported.set(task.id, launch);

    const limit = Math.min(...stage.nodes.map(id => this.#nodes[id].maxTasks ?? Number.POSITIVE_INFINITY));
    const running = [...this.#unreported.values()].filter(other => other.stage === stage);
    assert.ok(running.length <= limit, "a stage passed its limit of tasks");

    for (const { location } of task.cached) assert.ok(!this.#lost.has(location.executor), "a task reads a lost cache");
    for (const { executor: holder, block } of task.shuffles.flatMap(({ version }) => this.#tables.get(version)!)) {
      assert.ok(!this.#lost.has(holder) && this.#outputs.has(block), "a reducer started without all its inputs");
    }
    const key = `${stage.shuffle}/${task.partition}`;
    const exists = [...this.#outputs.values()].some(output => output.key === key && !this.#lost.has(output.executor));
    assert.ok(!exists, "a map output that exists was computed again");
  }

  #checkEvent(event: EngineEvent) {
    const begin = (name: string) => assert.ok(!this.#open.has(name) && this.#open.add(name), `${name} began twice`);
    const end = (name: string) => assert.ok(this.#open.delete(name), `${name} ended without beginning`);
    if (event.type === "stage-submitted") begin(`stage ${event.stage}`);
    if (event.type === "stage-ended") end(`stage ${event.stage}`);
    if (event.type === "task-started") begin(`task ${event.task}`);
    if (event.type !== "task-ended") return;
    end(`task ${event.task}`);
    if (event.status !== "succeeded") return;
    const { stage, outcome } = this.#successes.get(event.task)!;
    if (stage.shuffle === undefined) return;
    this.#outputs.set(outcome.output!.block, { executor: event.executor, key: `${stage.shuffle}/${event.partition}` });
  }
}
