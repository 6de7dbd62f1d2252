// A *shipment* is the bytes of some closures or values. A *parcel* is a shipment that the engine offers to executors as
// blobs, for as long as the parcel is reachable. Each capture of the user's code gets the next *moment*. A job may mix
// closures of several moments, so each parcel keeps the state of classes and packages that held when it was captured.
import { HibanaError } from "#base";
import { parseForSlot, type Shipment, Shipper, serializerClasses } from "#closures";
import { asSubmitted, type BlobId, type SetUpPlan, UNPACKED_ROOT_VARIABLE } from "#plan";
import type { ClassRegistry } from "#records";
import { WELL_KNOWN } from "#runtime";
import type { SessionConfig } from "#settings";
import type { Engine } from "../engine/index.ts";
import { SharedVariable } from "../shared/shared-variable.ts";
import type { Cleaner } from "./cleaner.ts";
import { marksOf } from "./node-set-up.ts";
import { ClassSnapshot, newestOf, type Parcel } from "./parcel.ts";

export interface JobClasses {
  newest: Parcel[];
  earlier: Map<ClassSnapshot, Parcel[]>;
}

/** Turns values into parcels. */
export class Shipping {
  readonly #engine: Engine;
  readonly #cleaner: Cleaner;
  readonly #shipper: Shipper;
  readonly #destroyed = new Set<BlobId>();
  /** The functions given to `sc.setup`. */
  readonly #setUpCalls = new Set<Promise<Parcel>>();
  #moment = 0;
  #openSnapshot: ClassSnapshot | undefined;

  constructor(engine: Engine, cleaner: Cleaner, { settings, env }: SessionConfig) {
    this.#engine = engine;
    this.#cleaner = cleaner;
    engine.handleCalls("syntax", (texts: string[]) => texts.map(parseForSlot));
    this.#shipper = new Shipper({
      wellKnown: WELL_KNOWN,
      external: settings["hibana.external"],
      passedEnv: Object.keys(env),
    });
  }

  get classes(): ClassRegistry {
    return this.#shipper;
  }

  /** Snapshots the roots before it returns. By default the blob is named by its content. */
  pack(
    roots: { value: unknown; label: string }[],
    options: { hasUserCode?: boolean; id?: BlobId } = {},
  ): Promise<Parcel> {
    const moment = options.hasUserCode ? ++this.#moment : 0;
    const classSnapshot = this.#openSnapshot ?? new ClassSnapshot();
    const noteClasses = ({ classes, handles }: Shipment): void => {
      const inner = handles.flatMap(handle => (handle instanceof SharedVariable ? [...handle.classes] : []));
      for (const id of [...classes, ...inner]) classSnapshot.classes.add(id);
      classSnapshot.hasUserCode ||= moment > 0;
    };
    return this.#shipper
      .capture(roots, options.hasUserCode ? "task" : "data", noteClasses)
      .then(async shipment => Object.assign(await this.#parcelOf(shipment, moment, options.id), { classSnapshot }));
  }

  /** Snapshots `fn`, calls it, and has every slot call it before its next task, unless either fails here. */
  setUp(fn: () => unknown, label: string): Promise<void> {
    const moment = ++this.#moment;
    const call = this.#shipper
      .capture([{ value: fn, label }], "setUp")
      .then(shipment => this.#parcelOf(shipment, moment));
    const forget = (): unknown => this.#setUpCalls.delete(call);
    call.catch(forget);
    const result = this.#shipper.runSetUp(fn);
    this.#setUpCalls.add(call);
    return Promise.all([call, result]).then(
      () => {},
      error => {
        forget();
        throw error;
      },
    );
  }

  /**
   * A job's set-up is that of its newest function, but for the nodes that `withSetUps` gives their own. `held` must
   * stay reachable while the job runs.
   */
  async setUpFor(parcels: Parcel[], hasClasses: boolean): Promise<{ plan?: SetUpPlan; held: Parcel[] }> {
    const marks = marksOf(parcels);
    const newest = newestOf(parcels);
    // With no function, the methods of records may still run, as `toString` does in a save.
    const present = !newest && hasClasses ? this.#shipper.captureSetUp() : undefined;
    const state = present ? await this.#parcelOf(present, 0) : newest?.setUp;
    const calls = await Promise.all(this.#setUpCalls);
    const held = [...calls, ...calls.map(call => call.setUp), state].filter(parcel => parcel !== undefined);
    if (held.length + marks.length === 0) return { held };
    const plan = {
      calls: calls.map(({ id, moment, setUp }) => ({ id: moment, fn: id, state: setUp?.id })),
      state: state?.id,
      marks,
      blobs: held.flatMap(({ blobs }) => blobs),
    };
    return { plan: this.withoutDestroyed(plan), held };
  }

  /**
   * Calls `capture`, and takes the classes that its parcels define, with those `inherited`, before it returns. So methods
   * see their variables as of the action that captured the function that calls them.
   */
  atOneMoment<Result>(inherited: Iterable<string>, capture: () => Result): [Result, ReadonlySet<string>] {
    const snapshot = (this.#openSnapshot = new ClassSnapshot());
    for (const id of inherited) snapshot.classes.add(id);
    const result = capture();
    this.#openSnapshot = undefined;
    for (const id of snapshot.hasUserCode ? [...serializerClasses(), ...snapshot.classes] : []) {
      try {
        snapshot.shipments.set(id, this.#shipper.classShipment(id));
      } catch (error) {
        // A job that needs this class takes it again, and is refused then.
        if (!(error instanceof HibanaError)) throw error;
      }
    }
    return [result, snapshot.classes];
  }

  /**
   * The definitions of every class whose instances a job may meet, as the newest of its functions sees them. `earlier`
   * has them for each snapshot of older functions in which they were otherwise.
   */
  async classParcels(parcels: Parcel[], classesOfRecords: string[]): Promise<JobClasses> {
    const classes = new Set([
      ...serializerClasses(),
      ...classesOfRecords,
      ...parcels.flatMap(parcel => parcel.classes),
    ]);
    const earlier: JobClasses["earlier"] = new Map();
    if (classes.size === 0) return { newest: [], earlier };
    const latest = newestOf(parcels)?.classSnapshot ?? new ClassSnapshot();
    // A set visits what is added meanwhile, so the classes that these refer to are found too.
    for (const id of classes) for (const other of (await this.#classParcel(latest, id)).classes) classes.add(other);
    const parcelsIn = (snapshot: ClassSnapshot, ids: string[]): Parcel[] => ids.map(id => snapshot.parcels.get(id)!);
    for (const snapshot of new Set(parcels.map(parcel => parcel.classSnapshot))) {
      const own = [...classes].filter(id => snapshot.shipments.has(id));
      if (own.every(id => snapshot.shipments.get(id)!.id === latest.parcels.get(id)!.id)) continue;
      for (const id of own) await this.#classParcel(snapshot, id);
      // A class may be in several shipments, of which the last to be instantiated counts.
      const others = [...classes].filter(id => !own.includes(id));
      earlier.set(snapshot, [...parcelsIn(latest, others), ...parcelsIn(snapshot, own)]);
    }
    return { newest: parcelsIn(latest, [...classes]), earlier };
  }

  async #classParcel({ parcels, shipments }: ClassSnapshot, id: string): Promise<Parcel> {
    if (!shipments.has(id)) shipments.set(id, this.#shipper.classShipment(id));
    if (!parcels.has(id)) parcels.set(id, await this.#parcelOf(shipments.get(id)!, 0));
    return parcels.get(id)!;
  }

  registerSerializer(...registration: Parameters<Shipper["registerSerializer"]>): void {
    this.#shipper.registerSerializer(...registration);
  }

  destroy(blob: BlobId, reason: string): void {
    this.#destroyed.add(blob);
    this.#engine.blobs.destroy(blob, reason);
  }

  /** A shipment may mention a destroyed broadcast that the functions still in use never read. */
  withoutDestroyed<Needs extends { blobs: BlobId[] }>(needs: Needs): Needs {
    const isLive = (blob: BlobId): boolean => !this.#destroyed.has(blob);
    return needs.blobs.every(isLive) ? needs : { ...needs, blobs: needs.blobs.filter(isLive) };
  }

  /** A task's stack, in the coordinates of the user's source files. */
  mapStack(stack: string): string {
    return asSubmitted(this.#shipper.mapStack(stack), process.env[UNPACKED_ROOT_VARIABLE]);
  }

  async #parcelOf(shipment: Shipment, moment: number, id: BlobId = shipment.id): Promise<Parcel> {
    const variables = shipment.handles.filter(handle => handle instanceof SharedVariable);
    if (variables.some(variable => !variable.isShippedBy(this))) {
      throw new HibanaError(
        "A closure uses a broadcast, accumulator or resource of another session. Create it with this session's context.",
      );
    }
    const inner = (await Promise.all(variables.map(variable => variable.parcel))).filter(
      parcel => parcel !== undefined,
    );
    const own = [{ id, bytes: shipment.bytes }, ...shipment.blobs];
    const parcel: Parcel = {
      id,
      blobs: [...own.map(blob => blob.id), ...inner.flatMap(({ blobs }) => blobs)],
      classes: [...shipment.classes, ...inner.flatMap(({ classes }) => classes)],
      variables,
      moment,
      setUp: shipment.setUp && (await this.#parcelOf(shipment.setUp, 0)),
      taskSetUp: shipment.taskSetUp,
      usesPackages: shipment.usesPackages,
      classSnapshot: new ClassSnapshot(),
    };
    const holdings = this.#cleaner.holdingsOf(parcel);
    for (const blob of own) {
      this.#engine.blobs.add(blob.id, blob.bytes, blob.id === shipment.id);
      holdings.blobs.push(blob.id);
    }
    return parcel;
  }
}
