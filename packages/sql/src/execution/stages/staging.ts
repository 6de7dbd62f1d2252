import type { Action, Application, Lineage } from "#driver";
import {
  build,
  columnsIn,
  Indivisible,
  type Optimiser,
  PlanColumn,
  type PlanExpression,
  statementText,
  storableType,
} from "#duckdb";
import type { Overflow, PiecesSize, SqlOutput } from "#plan";
import { sessionTimeZone } from "#settings";
import { type CacheState, type CalledFunction, type Origin, VALUE_BYTES } from "../sources.ts";
import { emptyTable, Flow, type Hashing, type Input, type KeptRows, type Stored } from "./flow.ts";
import { lineageOf, shuffled, sliced } from "./lineages.ts";
import type { BranchTrace, QueryTrace } from "./query-trace.ts";
import { areCrowded, measuredWideBytes, partitionBytes, wideBytesOf } from "./sizing.ts";
import { stageLabel, stageTitle } from "./stage-names.ts";

/** Where an exchange sends a row. */
export type Routing =
  /** With `like`, the keys must go where the equal keys of another flow are. For `overflow`, see skew.ts. */
  | {
      kind: "hash";
      keys: PlanExpression[];
      columns: PlanColumn[][];
      buckets: number;
      like?: Hashing;
      overflow?: Overflow;
    }
  | { kind: "computed"; bucket: PlanExpression; buckets: number; description: string }
  | { kind: "gather" }
  /** To the partition that it is in. */
  | { kind: "keep" };

/** The output of a stage, which is on the executors' disks once it has been measured. */
export interface Exchange extends KeptRows {
  routing: Routing;
}

interface Shuffle {
  lineage: Lineage;
  stage: number;
}

export interface StageNote {
  steps: string[];
  partitions: number;
  ending: string;
  /** Its name in the UI. */
  label: string;
  /** A shorter one, for the job that runs it. */
  title: string;
}

function describeRouting(routing: Routing): string {
  switch (routing.kind) {
    case "hash": {
      const names = routing.columns.map(([column]) => column?.label ?? "an expression");
      return `shuffle by ${names.join(", ")} into ${routing.buckets}`;
    }
    case "computed":
      return `shuffle ${routing.description} into ${routing.buckets}`;
    case "gather":
      return "gather";
    case "keep":
      return "keep for later stages";
  }
}

/** Where a task looks for the bucket of a row. */
const BUCKET = new PlanColumn("bucket", "bucket");

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** The planning of one action's query. It runs each stage whose size it needs to know before it plans the next. */
export class Staging {
  readonly application: Application;
  readonly optimiser: Optimiser;
  readonly timeZone: string;
  readonly functions: Set<CalledFunction>;
  readonly caches: Map<CacheState, Promise<Stored>>;
  readonly numberings: Map<Origin, Promise<KeptRows>>;
  /** By source, and the places of the columns that were needed of it. */
  readonly shared: Map<string, Promise<KeptRows>>;
  readonly stages: StageNote[];
  /** Without one, as for `explain`, nothing is run and sizes stay estimates. */
  readonly action: Action | undefined;
  /** Set if the query is measured. */
  trace: QueryTrace | undefined;
  readonly #shuffles: Map<string, Shuffle>;
  readonly #sizes: Map<Lineage, Promise<PiecesSize[]>>;
  /** Of the stage behind each shuffle. */
  readonly #titles: Map<Lineage, string>;
  readonly #cores?: number;

  constructor(application: Application, optimiser: Optimiser, action?: Action, partOf?: Staging, cores?: number) {
    this.application = application;
    this.optimiser = optimiser;
    this.action = action;
    this.trace = partOf?.trace;
    this.timeZone = sessionTimeZone(application.settings);
    this.functions = partOf?.functions ?? new Set();
    this.caches = partOf?.caches ?? new Map();
    this.numberings = partOf?.numberings ?? new Map();
    this.shared = partOf?.shared ?? new Map();
    this.stages = partOf?.stages ?? [];
    this.#shuffles = partOf ? partOf.#shuffles : new Map();
    this.#sizes = partOf ? partOf.#sizes : new Map();
    this.#titles = partOf ? partOf.#titles : new Map();
    this.#cores = cores;
  }

  /** For a part of the query whose partitions must not follow the cores that are alive. */
  forCores(cores: number): Staging {
    return new Staging(this.application, this.optimiser, this.action, this, cores);
  }

  get callSite(): string | undefined {
    return this.action?.labels.callSite;
  }

  get cores(): number {
    return this.#cores ?? this.application.defaultParallelism;
  }

  get smallBytes(): number {
    return this.application.settings["spark.sql.adaptive.coalescePartitions.minPartitionSize"];
  }

  /** Enough to keep the cores busy and each partition near its size, but none too small to be worth a task. */
  partitionsFor(bytes: number): number {
    const { cores } = this;
    const { settings } = this.application;
    const waves = Math.ceil(bytes / partitionBytes(this.application) / cores);
    const worthwhile = Math.min(waves * cores, Math.floor(bytes / this.smallBytes));
    return clamp(worthwhile, 1, settings["spark.sql.shuffle.partitions"]);
  }

  /** A stage may give far more than it reads, and buckets can be merged afterwards, but not cut. */
  bucketsFor(bytes: number): number {
    return this.partitionsFor(Math.max(bytes, this.smallBytes * this.cores));
  }

  /** The types of a flow's columns, in each of its branches alike. */
  #typesOf(flow: Flow): ReturnType<Optimiser["typesOf"]> {
    return this.optimiser.typesOf(
      statementText(flow.statement, input => input.empty),
      this.timeZone,
    );
  }

  /** Ends a stage. */
  finish(flow: Flow, output: SqlOutput, ending: string): Lineage {
    const { partitions, facts } = flow;
    const label = stageLabel(facts.steps, ending, partitions);
    const title = stageTitle(facts.steps, ending);
    this.stages.push({ steps: facts.steps, partitions, ending, label, title });
    const make = (traces: BranchTrace[]): Lineage => lineageOf(this, label, flow, output, traces);
    return this.trace ? this.trace.stage(flow, title, ending, make) : make([]);
  }

  /** Ends a stage with pieces that stay in their partitions. */
  async store(flow: Flow, ending: string): Promise<Stored> {
    const { items, ...reading } = await this.#storable(flow, []);
    const output: SqlOutput = { kind: "pieces", buckets: 1, by: "partition", measured: false };
    const lineage = this.finish(flow.select(items), output, ending);
    return { values: reading.values, input: piecesInput(lineage, flow.partitions, reading.empty, flow.bytes) };
  }

  /** Ends a stage with a shuffle. With `slice`, only those of its partitions are ever run. */
  async exchange(flow: Flow, routing: Routing, slice?: [start: number, end: number]): Promise<Exchange> {
    const keys = routing.kind === "hash" ? routing.keys : [];
    const { items, values, empty, keyTypes } = await this.#storable(flow, keys);
    const buckets = "buckets" in routing ? routing.buckets : routing.kind === "keep" ? flow.partitions : 1;
    let hashing = routing.kind === "keep" ? flow.facts.hashing : undefined;
    let bucket = routing.kind === "computed" ? routing.bucket : undefined;
    if (routing.kind === "hash") {
      if (routing.like?.types.some((type, index) => type !== keyTypes[index])) {
        throw new Indivisible("the two sides of a join have keys of different types");
      }
      hashing = { keys: routing.columns, types: keyTypes, buckets };
      // Hashed twice, or the keys of a partition would crowd into a few slots of the next stage's hash tables.
      bucket = build.call("%", build.call("hash", build.call("hash", ...keys)), build.integer(buckets));
    }
    const by = bucket && buckets > 1 ? "column" : "partition";
    const written = flow.select(by === "column" ? [...items, { column: BUCKET, expression: bucket! }] : items);
    const overflow = routing.kind === "hash" ? routing.overflow : undefined;
    const parts = buckets + 1 + (overflow?.lanes ?? 0);
    const end = (): Shuffle => {
      const output: SqlOutput = { kind: "pieces", buckets, by, measured: true, overflow };
      const pieces = this.finish(written, output, describeRouting(routing));
      const { label, title } = this.stages.at(-1)!;
      const lineage = shuffled(slice ? sliced(pieces, ...slice, label) : pieces, parts, label);
      this.#titles.set(lineage, title);
      return { lineage, stage: this.stages.length };
    };
    // A view that is named twice is computed once.
    const key = written.facts.isRepeatable
      ? `${buckets} ${parts} ${slice} ${written.fingerprint}`
      : String(this.stages.length);
    if (!this.#shuffles.has(key)) this.#shuffles.set(key, end());
    const { lineage, stage } = this.#shuffles.get(key)!;
    const { columns, isFiltered } = flow.facts;
    const facts = { columns, steps: [`read stage ${stage}`], hashing, isRepeatable: true, isFiltered };
    return { input: piecesInput(lineage, buckets, empty, flow.bytes), values, buckets, routing, facts };
  }

  /** What each task of an exchange's stage wrote. The stage is run the first time that this is asked. */
  sizesOf({ input: { from }, buckets }: Exchange): Promise<PiecesSize[]> | undefined {
    if (!this.action || from.kind !== "lineage") return undefined;
    if (!this.#sizes.has(from.lineage)) {
      const purpose = this.#titles.get(from.lineage);
      const of = sliced(from.lineage, buckets, buckets + 1, "measure its size");
      const pairs = this.action.collect<[number, PiecesSize]>({ of, purpose });
      this.#sizes.set(
        from.lineage,
        pairs.then(all => all.map(([, size]) => size)),
      );
    }
    return this.#sizes.get(from.lineage);
  }

  /** Runs the stage behind an exchange, and replaces the estimate of its size. */
  async measure(exchange: Exchange): Promise<PiecesSize | undefined> {
    const { input, facts, routing } = exchange;
    const sizes = await this.sizesOf(exchange);
    if (!sizes) return undefined;
    const total = (key: "rows" | "bytes"): number => sizes.reduce((sum, size) => sum + size[key], 0);
    const size = { rows: total("rows"), bytes: total("bytes") };
    facts.wideBytes = measuredWideBytes(size, facts.columns.length);
    input.bytes = facts.wideBytes ?? size.bytes;
    const keys = routing.kind === "hash" ? columnsIn(routing.keys) : [];
    const columns = keys.map(key => ({ position: facts.columns.indexOf(key), label: key.label }));
    if (columns.length > 0) input.hashed = { columns, rows: size.rows };
    return { ...size, bytes: input.bytes };
  }

  /** Measured exchanges that are read side by side, hashed again into more buckets if their wide rows need them. */
  async spread(...exchanges: Exchange[]): Promise<Exchange[]> {
    const wideBytes = wideBytesOf(...exchanges.map(({ facts }) => facts));
    if (!areCrowded(this.application, wideBytes, exchanges[0].buckets)) return exchanges;
    const buckets = this.bucketsFor(exchanges.reduce((sum, { input }) => sum + input.bytes, 0));
    const spread: Exchange[] = [];
    for (const exchange of exchanges) {
      const { routing } = exchange;
      if (routing.kind !== "hash") return exchanges;
      spread.push(await this.exchange(this.read(exchange), { ...routing, buckets, overflow: undefined }));
      await this.measure(spread.at(-1)!);
    }
    return spread;
  }

  /** Whether a task might not be able to hold a partition of the flow. */
  isCrowded({ facts, partitions }: Flow): boolean {
    return areCrowded(this.application, facts.wideBytes, partitions);
  }

  /** Computes a flow and stores its partitions as they are. */
  async keep(flow: Flow): Promise<Exchange> {
    const exchange = await this.exchange(flow, { kind: "keep" });
    await this.measure(exchange);
    return exchange;
  }

  /** By default, neighbouring buckets are read together until they are worth a task. */
  read(exchange: KeptRows, partitions?: number): Flow {
    const { input, values, buckets, facts } = exchange;
    return Flow.reading({ ...input }, values, partitions ?? Math.min(buckets, this.partitionsFor(input.bytes)), facts);
  }

  /** Whether one task had better compute all of a flow than wait for a shuffle. */
  isTiny(flow: Flow): boolean {
    return flow.facts.isRepeatable && flow.bytes <= this.smallBytes;
  }

  /** The flow with equal `keys` in one partition, if that takes no shuffle. */
  settled(flow: Flow, keys: PlanColumn[]): Flow | undefined {
    if (this.isCrowded(flow)) return undefined;
    return flow.isGroupedBy(keys) ? flow : this.isTiny(flow) ? flow.whole() : undefined;
  }

  /** All the rows of a flow that gives at most `rowsEach` from a partition. If they are few, nothing waits to measure them. */
  async gathered(flow: Flow, rowsEach: number): Promise<Flow> {
    const bytes = flow.partitions * rowsEach * flow.columns.length * VALUE_BYTES;
    if (bytes > this.smallBytes || flow.facts.wideBytes || this.settled(flow, [])) return this.groupedBy(flow, []);
    const exchange = await this.exchange(flow, { kind: "gather" });
    exchange.input.bytes = bytes;
    return this.read(exchange);
  }

  /**
   * The flow with equal `keys` in one partition. With no keys, that is all of its rows, in order. A step that spills well
   * may give a guess for `bytes`.
   */
  async groupedBy(flow: Flow, keys: PlanColumn[], bytes: number = flow.bytes): Promise<Flow> {
    const settled = this.settled(flow, keys);
    if (settled) return settled;
    const exchange = await this.exchange(flow, keys.length > 0 ? this.hashOf(keys, bytes) : { kind: "gather" });
    await this.measure(exchange);
    return this.read((await this.spread(exchange))[0]);
  }

  hashOf(keys: PlanColumn[], bytes: number): Routing & { kind: "hash" } {
    return { kind: "hash", keys, columns: keys.map(key => [key]), buckets: this.bucketsFor(bytes) };
  }

  async #storable(flow: Flow, keys: PlanExpression[]) {
    const { columns } = flow;
    const keyItems = keys.map(expression => ({ column: new PlanColumn("key"), expression }));
    const all = await this.#typesOf(flow.select([...columns, ...keyItems]));
    const types = all.slice(0, columns.length);
    const stored = types.map(storableType);
    const values = columns.map((column, index) => build.cast(column, String(stored[index])));
    return {
      // The files of all branches are read together, and so must agree in their names.
      items: (values.length > 0 ? values : [build.boolean(true)]).map((expression, index) => ({
        column: new PlanColumn("a value", `stored_${index}`),
        expression,
      })),
      values: types.map((type, index) => build.cast(build.position(index), String(type))),
      empty: emptyTable(stored),
      keyTypes: all.slice(columns.length).map(String),
    };
  }
}

export function piecesInput(lineage: Lineage, count: number, empty: string, bytes: number): Input {
  return {
    spec: { kind: "pieces", empty },
    identity: `pieces ${lineage.id}`,
    empty,
    from: { kind: "lineage", lineage, count },
    bytes,
    isWhole: false,
  };
}
