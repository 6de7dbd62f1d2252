// A launched task becomes an attempt. It waits in the queue while its blobs and inputs are gathered, runs in a slot when the
// executor gives this application a core, and always leaves through `#finish`, which sends the driver its one outcome.
// An attempt that is not to blame, because it was recalled, killed or lacked its files, is *withdrawn* and costs no retry.
import path from "node:path";
import type {
  ApplicationSpec,
  BlockLocation,
  CachePolicy,
  DriverMessage,
  ExecutorId,
  MapOutput,
  NodeId,
  StageId,
  Task,
  TaskId,
  TaskOutcome,
  TaskSuccess,
} from "#plan";
import type { ApplicationStatus, ExecutorLog, FetchItem, Peers, SendToDriver } from "./contract.ts";
import { explainFullDisk, WITHDRAWN } from "./failures.ts";
import { Followers } from "./followers.ts";
import type { MemoryPlan } from "./memory.ts";
import { Outbox } from "./outbox.ts";
import { startEnvironment, taskEnvironment } from "./slot/environment.ts";
import { SlotGroup } from "./slot/group.ts";
import type { Spares } from "./slot/spares.ts";
import { BlobStore } from "./storage/blob-store.ts";
import type { BlockCache } from "./storage/block-cache.ts";
import { BlockStore } from "./storage/block-store.ts";
import { discardFolder, makePrivateFolder, remakeFolders } from "./storage/files.ts";
import type { PackageCache } from "./storage/package-cache.ts";
import { type Attempt, BRIEF_TASK_MS, type OpenStage, TaskQueue, WORTH_SHARING_MS } from "./task-queue.ts";
import { writeDiskProof } from "./transfer/disk-proof.ts";
import { PeerReader } from "./transfer/peer-reader.ts";
import { readResultPiece } from "./transfer/serve.ts";
import { type InputContext, type InputSource, TaskInputs } from "./transfer/task-inputs.ts";

/** A partition that has been launched this often is charged for damaged files too, so that its job ends. */
const MAX_EXCUSED_ATTEMPTS = 8;

/** What the applications on one executor share. */
export interface Host {
  id: ExecutorId;
  cores: number;
  memory: MemoryPlan;
  cache: BlockCache;
  spares: Spares;
  peers: Peers;
  log: ExecutorLog;
  packages: PackageCache;
  /** Gives out any cores that are free. */
  schedule(): void;
}

/** One application on one executor: its tasks, its slots and its files. */
export class Application {
  readonly id: string;
  /** The cores that each of its tasks takes. */
  readonly cpus: number;
  readonly slots: SlotGroup;
  readonly openedAt: number = Date.now();
  /** When it was last given a core, as a count of the executor's turns. */
  lastTurn = 0;
  readonly #host: Host;
  readonly #folder: string;
  readonly #outbox: Outbox;
  readonly #peers: PeerReader;
  readonly #blocks: BlockStore;
  readonly #blobs: BlobStore;
  readonly #queue: TaskQueue;
  readonly #followers: Followers;
  readonly #inputContext: InputContext;
  readonly #stages = new Map<StageId, OpenStage>();
  readonly #mapOutputs = new Map<NodeId, MapOutput[]>();
  readonly #attempts = new Map<TaskId, Attempt>();
  /** Falls slowly and rises at once. It starts high, so that only a run of tiny tasks gets a new stage batched. */
  #recentTaskMs = 100;
  #share: number;
  #refusing = false;
  #remakes = 0;

  constructor(host: Host, spec: ApplicationSpec, folder: string, send: SendToDriver) {
    const { settings } = spec;
    this.id = spec.id;
    this.cpus = Math.min(settings["spark.task.cpus"], host.cores);
    this.#host = host;
    this.#folder = folder;
    this.#share = host.cores;
    this.#outbox = new Outbox(send, () => {
      for (const slot of this.slots.all) slot.process.resumeOutput();
      host.schedule();
    });
    this.#peers = new PeerReader(host.peers, spec.id);
    this.#blocks = new BlockStore(makePrivateFolder(folder, "blocks"), host.cache, block =>
      this.#outbox.add({ type: "evicted", blocks: [block] }),
    );
    this.#blobs = new BlobStore(
      makePrivateFolder(folder, "blobs"),
      this.#peers,
      message => this.#outbox.add(message),
      blob => {
        for (const slot of this.slots.all) slot.dropBlob(blob);
      },
    );
    this.#inputContext = {
      executor: host.id,
      blocks: this.#blocks,
      peers: this.#peers,
      spoolDir: folder,
      readHostLocalDisk: settings["spark.shuffle.readHostLocalDisk"],
    };
    this.#queue = new TaskQueue(this.#blobs, this.#slotCount + 2, {
      becameReady: host.schedule,
      failed: (attempt, failure) => {
        this.#queue.remove(attempt);
        this.#finish(attempt, failure);
        host.schedule();
      },
    });
    this.#followers = new Followers(host.id, {
      ready: attempt => (this.#refusing ? this.#finish(attempt, WITHDRAWN) : this.#queue.add(attempt)),
      stranded: attempt => this.#finish(attempt, WITHDRAWN),
    });
    const env = taskEnvironment(spec);
    const memory = host.memory.slot(this.cpus);
    this.slots = new SlotGroup({
      spares: host.spares,
      shape: { memory, env: startEnvironment(env) },
      folder,
      setup: {
        executorId: host.id,
        settings,
        env,
        blocksDir: this.#blocks.folder,
        blobsDir: this.#blobs.folder,
        packagesDir: host.packages.folder,
        memoryBytes: memory.spillBytes,
      },
      outbox: this.#outbox,
      finished: (attempt, outcome) => this.#finish(attempt, outcome),
      returned: attempts => this.#putBack(attempts),
      interrupted: ({ task }, end) => {
        host.log.warn({ application: this.id, task: task.id, ...end }, "A slot ended under a task");
        void this.#blocks.dropWrittenBy(task.id);
      },
      changed: host.schedule,
    });
  }

  get coresInUse(): number {
    return this.slots.busyCount * this.cpus;
  }

  get hasTasks(): boolean {
    return this.#attempts.size > 0;
  }

  get #slotCount(): number {
    return Math.floor(this.#host.cores / this.cpus);
  }

  receive(message: Exclude<DriverMessage, { type: "open" }>): void {
    switch (message.type) {
      case "peers":
        this.#peers.add(message.joined);
        if (message.left) this.#peers.remove(message.left);
        break;
      case "stage": {
        const plan = message.stage;
        const needed = new Set([...plan.blobs, ...plan.classes, ...Object.values(plan.files)]);
        const blobs = [...needed].filter(blob => !plan.carried?.[blob]);
        const taskMs = plan.brief ? BRIEF_TASK_MS : this.#recentTaskMs;
        this.#stages.set(plan.id, { plan, blobs, taskMs, unfinished: 0 });
        break;
      }
      case "drop-stage":
        this.#stages.delete(message.stage);
        for (const slot of this.slots.all) slot.dropStage(message.stage);
        break;
      case "map-outputs":
        this.#mapOutputs.set(message.shuffle, message.outputs);
        break;
      case "drop-shuffle":
        this.#mapOutputs.delete(message.shuffle);
        break;
      case "launch":
        this.#launch(message.task);
        break;
      case "kill":
        this.#takeBack(message.task, "killed");
        break;
      case "recall":
        this.#takeBack(message.task, "recalled");
        break;
      case "drop-blocks":
        for (const block of message.blocks) this.#blocks.drop(block);
        break;
      case "replicate":
        void this.#replicate(message.from, message.policy);
        break;
      case "blob":
        this.#blobs.receivePiece(message.blob, message.bytes, message.last);
        break;
      case "blob-at":
        void this.#blobs.fetchFrom(message.executor, message.blob);
        break;
      case "blob-gone":
        this.#blobs.gone(message.blob, message.reason);
        break;
      case "drop-blobs":
        for (const blob of message.blobs) this.#blobs.drop(blob);
        break;
      case "read-result": {
        const bytes = readResultPiece(this.#blocks.path(message.block), message.offset, message.length);
        this.#outbox.add({ type: "result-piece", request: message.request, bytes });
        break;
      }
      case "reply":
        this.slots.reply(message);
        break;
      default:
        throw new Error(`Unknown message ${(message satisfies never as DriverMessage).type}`);
    }
  }

  /** Gathers inputs for its next tasks, and tells whether one could start now. */
  prepare(): boolean {
    return this.#queue.prepare() && !this.#outbox.full;
  }

  /** Only after `prepare` has returned true. */
  runNext(): void {
    this.slots.run(this.#queue.takeBatch(this.#slotCount));
  }

  /** Starts up to `most` slots before there are tasks for them. */
  startSlots(most: number): void {
    this.slots.grow(Math.min(most, this.#slotCount));
  }

  setShare(cores: number): void {
    const share = Math.max(cores, this.cpus);
    if (share !== this.#share) this.#outbox.add({ type: "share", cores: share });
    this.#share = share;
  }

  /** Hands back the tasks that wait, and any that come later. */
  refuseTasks(): void {
    this.#refusing = true;
    for (const attempt of this.#queue.removeAll()) this.#finish(attempt, WITHDRAWN);
  }

  /** The file that a peer asks for. */
  pathOf({ kind, name }: FetchItem): string {
    if (kind !== "disk") return kind === "blob" ? this.#blobs.path(name) : this.#blocks.path(name);
    this.#remakeFolders();
    return writeDiskProof(this.#blocks.folder);
  }

  status(): ApplicationStatus {
    const runningTasks = this.slots.busyCount;
    return { id: this.id, runningTasks, queuedTasks: this.#attempts.size - runningTasks, coresInUse: this.coresInUse };
  }

  /** Ends its tasks and slots. */
  async close(): Promise<void> {
    this.refuseTasks();
    for (const task of this.#attempts.keys()) this.#takeBack(task, "killed");
    this.#peers.removeAll();
    await this.slots.close();
    this.#blobs.close();
    this.#blocks.close();
  }

  removeFiles(): Promise<void> {
    return discardFolder(this.#folder);
  }

  #launch(task: Task): void {
    const { follows } = task;
    if (this.#refusing || follows?.tasks.some(leader => !this.#attempts.has(leader))) {
      this.#outbox.add({ type: "outcome", task: task.id, outcome: WITHDRAWN });
      return;
    }
    const stage = this.#stages.get(task.stage);
    if (!stage) throw new Error(`Task ${task.id} came before its stage`);
    const sources: InputSource[] = [];
    for (const { node, partition, location } of task.cached)
      sources.push({ node, partition, cached: true, locations: [location] });
    for (const { node, partition } of task.shuffles) {
      const locations = this.#mapOutputs.get(node);
      if (!locations) throw new Error(`Task ${task.id} came before the map outputs of shuffle ${node}`);
      sources.push({ node, partition, cached: false, locations });
    }
    const promised: MapOutput[] = [];
    for (const partition of follows?.partitions ?? [])
      sources.push({ node: follows!.node, partition, cached: false, locations: promised });
    let { blobs } = stage;
    for (const { split } of task.splits) if (split.kind === "blob") blobs = [...blobs, split.blob];
    this.#blobs.hold(blobs);
    const inputs = new TaskInputs(this.#inputContext, sources);
    const attempt: Attempt = { task, stage, blobs, inputs, remakes: this.#remakes, state: "new" };
    this.#attempts.set(task.id, attempt);
    stage.unfinished++;
    if (follows) this.#followers.add(attempt, follows.tasks, promised);
    else this.#queue.add(attempt);
  }

  #takeBack(task: TaskId, how: "killed" | "recalled"): void {
    const attempt = this.#attempts.get(task);
    if (!attempt || attempt.unwanted === "killed") return;
    attempt.unwanted = how;
    if (attempt.state !== "in-slot") {
      this.#queue.remove(attempt);
      this.#finish(attempt, WITHDRAWN);
    } else if (how === "killed") {
      for (const slot of this.slots.all) slot.abort(attempt);
    }
  }

  #putBack(attempts: Attempt[]): void {
    const wanted: Attempt[] = [];
    for (const attempt of attempts) {
      // They were batched on an estimate that has proved too low.
      attempt.stage.taskMs = Math.max(attempt.stage.taskMs, WORTH_SHARING_MS);
      if (attempt.unwanted || this.#refusing) this.#finish(attempt, WITHDRAWN);
      else wanted.push(attempt);
    }
    this.#queue.putBack(wanted);
  }

  #finish(attempt: Attempt, outcome: TaskOutcome): void {
    const task = attempt.task.id;
    attempt.state = "done";
    this.#attempts.delete(task);
    const message = { type: "outcome", task, outcome: this.#explain(attempt, outcome) } as const;
    // The driver has no use for a part of a brief stage, nor for one whose readers are here already.
    const hasCompany = --attempt.stage.unfinished > 0 || this.#followers.isFollowed(task);
    if (hasCompany && attempt.stage.plan.brief) this.#outbox.addUnhurried(message);
    else this.#outbox.add(message);
    // While its inputs are still held, so that a cached RDD is not displaced by one that is computed from it.
    if (outcome.status === "succeeded") this.#recordSuccess(attempt.stage, outcome);
    attempt.inputs.release();
    this.#blobs.release(attempt.blobs);
    this.#followers.taskEnded(task, outcome);
  }

  #explain(attempt: Attempt, outcome: TaskOutcome): TaskOutcome {
    if (outcome.status === "succeeded") return outcome;
    if (attempt.unwanted === "killed") return WITHDRAWN;
    if (outcome.status !== "failed") return outcome;
    if (this.#mendFiles(attempt, outcome.damaged) && attempt.task.attempt < MAX_EXCUSED_ATTEMPTS) return WITHDRAWN;
    return { ...outcome, error: explainFullDisk(outcome.error, path.dirname(this.#folder)) };
  }

  /** Sees to it that the next attempt finds its files, and tells whether this one may have failed for want of them. */
  #mendFiles({ task, blobs, remakes }: Attempt, damaged = false): boolean {
    this.#remakeFolders();
    if (!damaged && remakes === this.#remakes) return false;
    this.#host.log.warn({ application: this.id, task: task.id }, "Files of the work folder were deleted or damaged");
    this.#blobs.verify(blobs);
    return true;
  }

  #remakeFolders(): void {
    const scratchDirs = [...this.slots.all].filter(slot => slot.hasFinishedTask).map(slot => slot.scratchDir);
    try {
      if (remakeFolders([this.#blocks.folder, this.#blobs.folder, ...scratchDirs])) this.#remakes++;
    } catch (error) {
      this.#host.log.error({ application: this.id, err: error }, "The work folder cannot be made again");
    }
  }

  #recordSuccess(stage: OpenStage, { cached, metrics }: TaskSuccess): void {
    stage.taskMs = (stage.taskMs + metrics.runMs) / 2;
    this.#recentTaskMs = Math.max(metrics.runMs, this.#recentTaskMs * 0.75);
    for (const { node, block, bytes } of cached) {
      const { cache, irreplaceable } = stage.plan.nodes.find(({ id }) => id === node)!;
      this.#blocks.keep(block, bytes, node, irreplaceable ? { ...cache!, disk: true } : cache!);
    }
  }

  async #replicate({ executor, block }: BlockLocation, policy: CachePolicy): Promise<void> {
    try {
      if (!this.#blocks.has(block)) {
        this.#remakeFolders();
        const bytes = await this.#peers.copy(
          executor,
          { kind: "block", name: block, part: 0 },
          this.#blocks.path(block),
        );
        if (!this.#blocks.has(block) && !this.#blocks.keep(block, bytes, undefined, policy)) return;
      }
      this.#outbox.add({ type: "replicated", block });
    } catch (error) {
      this.#host.log.warn({ application: this.id, block, err: error }, "A block could not be replicated");
      this.#outbox.add({ type: "evicted", blocks: [block] });
    }
  }
}
