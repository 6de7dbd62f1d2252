import { describeRecord, HibanaError } from "#base";
import { callSite } from "#closures";
import { type OpenStore, registerStoreInSlot } from "#storage";
import { type Optional, requireOptions, requireText } from "../arguments.ts";
import { DriverFiles } from "../files/driver-files.ts";
import { syncFunction, userFunction } from "../lineage/closure.ts";
import type { MaybePromise, Tupled } from "../rdd/types.ts";
import { type Accumulation, Accumulator, listOf, sumOf } from "../shared/accumulators.ts";
import { Broadcast } from "../shared/broadcast.ts";
import { Resource, type ResourceOptions } from "../shared/resource.ts";
import { FileSources } from "./file-sources.ts";

/** What the driver and its tasks share, besides records. */
export abstract class SharedVariables extends FileSources {
  /**
   * Shares a value, as it is now, with tasks. It is sent once to each executor that needs it, not with every stage.
   * @example const names = sc.broadcast(new Map([["pt", "Portugal"]])); codes.map(code => names.value.get(code))
   */
  broadcast<T>(value: T): Broadcast<T> {
    return new Broadcast(this.application, value);
  }

  /**
   * A sum of whole numbers, from 0.
   * @example const blank = sc.longAccumulator("blank lines");
   */
  longAccumulator(name?: Optional<string>): Accumulator<number> {
    return this.#accumulator(sumOf("long", 0), name);
  }

  /**
   * A sum of any numbers, from 0.
   * @example const seconds = sc.doubleAccumulator("time in the API");
   */
  doubleAccumulator(name?: Optional<string>): Accumulator<number> {
    return this.#accumulator(sumOf("sum", 0), name);
  }

  /**
   * An array of all that is added, in partition order.
   * @example const rejected = sc.collectionAccumulator<string>("rejected");
   */
  collectionAccumulator<Item = unknown>(name?: Optional<string>): Accumulator<Item[], Item> {
    return this.#accumulator(listOf<Item>(), name);
  }

  /**
   * A total of your own. `add` merges two totals and must be associative; what tasks add has the type of a total.
   * With a number and no `add`, it is a sum.
   * @example const longest = sc.accumulator(0, Math.max, "longest line");
   */
  accumulator(
    zero: number,
    add?: Optional<(a: number, b: number) => number>,
    name?: Optional<string>,
  ): Accumulator<number>;
  accumulator<T>(zero: Tupled<T>, add: (a: T, b: T) => Tupled<T>, name?: Optional<string>): Accumulator<T>;
  accumulator(zero: unknown, add?: Optional<(a: never, b: never) => unknown>, name?: Optional<string>): unknown {
    if (typeof zero === "number" && !add) return this.#accumulator(sumOf("sum", zero), name);
    const merge = syncFunction("accumulator", add) as (a: unknown, b: unknown) => unknown;
    return this.#accumulator({ style: "custom", zero, add: merge, merge }, name);
  }

  /**
   * Something that each slot makes once, on the first `await get()`, and disposes of when it ends.
   * @example const db = sc.resource(() => new Pool({ max: 2 }), { dispose: pool => pool.end() });
   */
  resource<R>(create: () => MaybePromise<R>, options: ResourceOptions<R> = {}): Resource<R> {
    const { dispose } = requireOptions("resource", options, ["dispose"]);
    if (dispose !== undefined) userFunction("dispose", dispose);
    return new Resource(this.application, userFunction("resource", create), options);
  }

  /**
   * Calls `fn` on the driver now, and in every slot before its next task. It is for set-up that does not travel by
   * itself. Await it if `fn` is async.
   * @example sc.setup(() => { winston.add(new winston.transports.Console()); });
   */
  setup(fn: () => unknown): Promise<void> {
    this.application.requireRunning();
    return this.application.shipping.setUp(userFunction("setup", fn), `setup at ${callSite()}`);
  }

  /**
   * Lets instances of a class be captured, and be records and keys, when their state is not in their fields. `encode`
   * gives data that can be a record, and `decode` makes an instance from it. Keys are equal if their data is.
   * @example sc.registerSerializer(Money, { encode: money => money.cents, decode: cents => new Money(cents) });
   */
  registerSerializer<T extends object, Encoded>(
    type: { prototype: T },
    serializer: { encode(instance: T): Encoded; decode(encoded: Encoded): T },
  ): void {
    this.application.requireRunning();
    if (typeof type !== "function" || !(type as { prototype?: T }).prototype)
      throw new HibanaError(`registerSerializer takes a class first, but got ${describeRecord(type)}.`);
    const { encode, decode } = requireOptions("registerSerializer", serializer, ["encode", "decode"]);
    this.application.shipping.registerSerializer((type as { prototype: T }).prototype, {
      encode: syncFunction("encode", encode),
      decode: syncFunction("decode", decode),
    });
  }

  /**
   * Lets every source and save take paths of a scheme of your own. `open` is given a root such as `vault://eu`, on the
   * driver and in each slot, and travels like any closure.
   * @example await sc.registerFileSystem("vault", root => new VaultStore(root)); sc.textFile("vault://eu/logs")
   */
  registerFileSystem(scheme: string, open: OpenStore): Promise<void> {
    this.application.requireRunning();
    const { stores } = DriverFiles.of(this.application);
    stores.register(requireText("A file system's scheme", scheme), userFunction("registerFileSystem", open));
    const label = `registerFileSystem at ${callSite()}`;
    return this.application.shipping.setUp(() => registerStoreInSlot(scheme, open), label);
  }

  /**
   * Gives every task a copy of a file as it is now, which it finds with `SparkFiles.get(name)`.
   * @example await sc.addFile("data/rates.json"); rdd.map(x => readFileSync(SparkFiles.get("rates.json")))
   */
  async addFile(path: string): Promise<void> {
    await this.application.addedFiles.add(requireText("addFile's path", path));
  }

  #accumulator<Total, Item>(how: Accumulation<Total, Item>, name: Optional<string>): Accumulator<Total, Item> {
    if (name !== undefined && name !== null) requireText("An accumulator's name", name);
    return new Accumulator(this.application, how, name ?? null);
  }
}
