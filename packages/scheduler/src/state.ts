// An *action* runs *jobs*, and a job is *stages*. A stage has one *work* for each partition that it must compute, and a work
// is tried by *attempts*, which are the tasks that executors see. What an attempt stores, a map output or a cached
// partition, is a *piece*, whose block one or more executors hold.
//
// A work goes from unchecked to ready, or is parked until its inputs exist; then to running; then to done or failed.
// Whatever is lost or taken back makes it unchecked again, so recovery takes the same path as the first run.
import type {
  BlockId,
  CachePolicy,
  DriverMessage,
  EventBody,
  ExecutorId,
  JobId,
  NodeId,
  NodePartition,
  TaskId,
} from "#plan";
import type { Settings } from "#settings";
import type { ActionId, Command, JobSpec, StageSpec } from "./interface.ts";
import type { Ledger } from "./ledger.ts";
import type { Pipeline } from "./pipeline.ts";
import type { ReadyQueue } from "./ready-queue.ts";

/** Stands for every empty list below: there may be millions, and they are replaced, never changed. */
export const NONE: readonly never[] = [];

export interface Executor {
  readonly id: ExecutorId;
  readonly cores: number;
  /** How many of this application's tasks it runs at once. */
  slots: number;
  draining: boolean;
  /** While set, it gets tasks only if no other executor can. */
  asideUntilMs?: number;
  /** Whether it may be given tasks. */
  usable: boolean;
  /** How many partitions have failed here and then succeeded elsewhere, since its last success. */
  blame: number;
  readonly running: Set<Attempt>;
  /** Sent ahead, in the order in which they will start. */
  readonly queued: Set<Attempt>;
  readonly pieces: Set<Piece>;
  /** Blocks that it was asked to copy, each with the job that waits for the copy. */
  readonly incoming: Map<BlockId, Job | undefined>;
  /** The version of each shuffle's table that it has. */
  readonly tables: Map<NodeId, number>;
}

/** A map output or a cached partition. It outlives its block, so that a recomputation can be compared with it. */
export interface Piece {
  readonly of: Shuffle | Cache;
  readonly partition: number;
  /** Set exactly when there are holders. */
  block?: BlockId;
  holders: readonly Executor[];
  /** Executors that have been asked for a copy. */
  copiers: readonly Executor[];
  bytes: number;
  records: number;
  /** The contents of a block that has no file. It is lost with its holder all the same, so recovery has one way. */
  parts?: string[];
  /** Set while anything made from these records may exist. */
  digest?: number;
  madeBy: TaskId;
  /** The action whose accumulators have counted it. */
  countedBy?: ActionId;
  /** How many attempts it took, in all earlier runs. */
  launches: number;
}

interface Stored {
  readonly node: NodeId;
  readonly pieces: Map<number, Piece>;
  /** How many partitions have no block. */
  missing: number;
  /** What its pieces were made from. */
  pipeline?: Pipeline;
}

export interface Shuffle extends Stored {
  readonly kind: "shuffle";
  /** The stage that is making the missing outputs. */
  stage?: Stage;
  /** Built when the shuffle is first read, and dropped when an output is lost. */
  table?: Extract<DriverMessage, { type: "map-outputs" }>;
  /** Whether a task has read it since its consumers were last rolled back. */
  consumed: boolean;
  /** How many of its blocks were found damaged on each executor. */
  readonly damage: Map<ExecutorId, number>;
}

export interface Cache extends Stored {
  readonly kind: "cache";
  policy?: CachePolicy;
  irreplaceable: boolean;
  /** An attempt that is computing each partition now. */
  readonly makers: Map<number, Attempt>;
}

export interface CacheSlot {
  cache: Cache;
  partition: number;
}

export interface Action {
  readonly id: ActionId;
  readonly jobs: Set<Job>;
  readonly ledger: Ledger;
  /** Results that have left the engine, and so cannot be taken back. */
  readonly handedOver: { pipeline: Pipeline; partitions: number[] }[];
  /** Some of those results came from data that has since changed. */
  spoiled: boolean;
}

export interface Job {
  readonly spec: JobSpec;
  readonly action: Action;
  /** The stages that run on its turns. A shared stage has one owner at a time. */
  readonly stages: Set<Stage>;
  /** Those of its stages that may have a task to launch. */
  readonly runnable: Set<Stage>;
  last: Stage;
  running: number;
  /** The latest task launched on its turn. */
  lastTask: TaskId;
  resultBytes: number;
  /** Results that wait in blocks. */
  unread: number;
  /** Replicas that are still being made of what it cached. */
  copies: number;
  /** Since when it has had no executor to run on. */
  starvedSinceMs?: number;
  starvationReported: boolean;
}

export interface Stage {
  readonly spec: StageSpec;
  readonly pipeline: Pipeline;
  /** What it writes. A job's last stage has none. */
  readonly shuffle?: Shuffle;
  job: Job;
  live: boolean;
  /** By partition. A map stage forgets those that are done, which its shuffle then knows of. */
  readonly works: Map<number, Work>;
  /** How many works are not done. */
  remaining: number;
  unchecked: Work[];
  readonly ready: ReadyQueue<Work, Executor>;
  readonly retries: Set<Work>;
  readonly stragglers: Set<Work>;
  /** The partitions whose map output this run has made, even if it was lost since. */
  readonly written: Set<number>;
  /** Its attempts that have not reported, killed ones too. */
  readonly attempts: Set<Attempt>;
  /** The stages that wait for this one, each with the works that it has parked here. A map stage ends with its last. */
  readonly waiters: Map<Stage, Work[]>;
  readonly awaited: Set<Stage>;
  readonly sentTo: Set<Executor>;
  /** A moving mean of its tasks' times. */
  meanMs?: number;
  /** The sum of them. */
  totalMs: number;
  /** Equal for stages that the same lines of the program have made. Unset if it cannot be brief. */
  signature?: string;
  /** Kept only for speculation. */
  readonly durationsMs: number[];
  /** The partitions that have failed on each executor since that executor's last success in this stage. */
  readonly strikes: Map<Executor, Set<number>>;
  lastFailureMs: number;
  /** How many times in a row it has lost its inputs, and the first task id that was free at the last of them. */
  recoveries: number;
  recoveredFrom: TaskId;
  /** The fewest works that have ever remained. Only getting below that counts as progress. */
  leastRemaining: number;
}

/** One partition that a stage must compute. */
export interface Work {
  readonly partition: number;
  /** `parked` work waits for a parent stage or for a partition to be cached, and `failed` work for its retry. */
  state: "unchecked" | "parked" | "ready" | "failed" | "running" | "done";
  /** The attempts whose success would be accepted. */
  attempts: readonly Attempt[];
  launches: number;
  /** Where each failed attempt ran. */
  failedOn?: Executor[];
  failedAtMs: number;
  /** How many executors have died while running it. */
  deaths: number;
  /** It has waited long enough for another task to cache what it needs. */
  impatient?: boolean;
  /** `unread` is the block that holds it, until the driver has read that. */
  result?: { task: TaskId; bytes: number; executor: Executor; unread?: BlockId };
}

/** The attempts, all on one executor, that are making every output of a shuffle. */
export interface Leaders {
  readonly shuffle: Shuffle;
  /** In map order. */
  readonly tasks: TaskId[];
}

export interface Attempt {
  readonly id: TaskId;
  readonly stage: Stage;
  /** The stage's owner at the launch. */
  readonly job: Job;
  readonly work: Work;
  readonly number: number;
  readonly executor: Executor;
  readonly speculative: boolean;
  /** The cached and shuffle partitions that it reads. */
  readonly cached: readonly NodePartition[];
  readonly shuffles: readonly NodePartition[];
  readonly toCache: readonly CacheSlot[];
  /** The map tasks that it was sent after, before they had made what it reads. */
  readonly leaders?: Leaders;
  /** `State.losses` at its launch. */
  readonly losses: number;
  /** When it was queued, and later when it started. */
  sinceMs: number;
  recalled: boolean;
  /** Whether a speculative copy of it has been launched. */
  copied: boolean;
  /** Why it was killed. Whatever it reports is then ignored. */
  killedFor?: string;
}

/** All that the scheduler knows, and the commands that it has yet to give out. */
export class State {
  readonly settings: Settings;
  nowMs = 0;
  commands: Command[] = [];
  /** Unset when nobody listens, so that `report?.(…)` does not even build the event. */
  report?: (event: EventBody) => void;

  readonly actions: Map<ActionId, Action> = new Map();
  readonly jobs: Map<JobId, Job> = new Map();
  readonly stages: Set<Stage> = new Set();
  readonly attempts: Map<TaskId, Attempt> = new Map();
  /** Stages that have unchecked work. */
  readonly unsettled: Set<Stage> = new Set();
  /** The work that waits for what an attempt is caching. */
  readonly waitingForCache: Map<Attempt, { sinceMs: number; parked: [Stage, Work][] }> = new Map();
  /** Stages that have no id yet, children first. */
  unnumbered: Stage[] = [];
  /** Jobs that may have a task to launch, and how far the round of them has got. */
  readonly turns: Set<Job> = new Set();
  round: Iterator<Job, undefined> = this.turns.values();

  readonly executors: Map<ExecutorId, Executor> = new Map();
  usable: Executor[] = [];
  /** Usable executors with a free slot. */
  readonly idle: Set<Executor> = new Set();
  /** Executors whose queue may have room. */
  readonly touched: Set<Executor> = new Set();
  queuedAttempts = 0;
  /** How often stages have run, and their last two total times, by signature. Least recently run first. */
  readonly stageHistory: Map<string, { runs: number; totalsMs: number[] }> = new Map();
  /** Where the last brief stage ran, and so where the code for the next is warm. */
  briefExecutor?: Executor;

  readonly shuffles: Map<NodeId, Shuffle> = new Map();
  readonly caches: Map<NodeId, Cache> = new Map();
  readonly blocks: Map<BlockId, Piece> = new Map();
  /** Shuffles to forget once no job can need them. */
  readonly forgotten: Set<NodeId> = new Set();
  /** How many times a copy of a block has gone. */
  losses = 0;

  nextStage = 0;
  nextTask = 0;
  nextTable = 0;
  nextCopier = 0;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  isAlive(executor: Executor): boolean {
    return this.executors.has(executor.id);
  }

  send(executor: Executor, message: DriverMessage): void {
    if (this.isAlive(executor)) this.commands.push({ type: "send", executor: executor.id, message });
  }

  /** Asks for a look at the work's inputs, after which it is ready or parked. */
  recheck(stage: Stage, work: Work): void {
    work.state = "unchecked";
    stage.unchecked.push(work);
    this.unsettled.add(stage);
  }

  markRunnable(stage: Stage): void {
    if (!stage.live) return;
    stage.job.runnable.add(stage);
    this.turns.add(stage.job);
  }
}
