import { HibanaError } from "#base";
import { type Handle, Receiver } from "#closures";
import type { BlobId } from "#plan";
import { addSerializer, type ClassRegistry, readBlob, type Serializer } from "#records";
import { SlotProgram } from "../compiled/slot-program.ts";
import { libraryCall } from "../library/index.ts";
import type { SlotSetup } from "../slot-setup.ts";
import { useBlob } from "../store/blobs.ts";
import { WELL_KNOWN } from "../well-known.ts";
import { type AccumulatorData, TaskAccumulator } from "./accumulators.ts";
import { type ResourceData, Resources } from "./resources.ts";

const MAX_KEPT_CARRIED = 64;

/** A broadcast as a task sees it. There is one in each slot, and `value` becomes a plain field once it is loaded. */
class TaskBroadcast {
  get value(): unknown {
    throw new HibanaError("This broadcast has been destroyed. Call destroy() only after the last action that uses it.");
  }
}

/** Stands for a value that could not travel, and says why at any use. */
function absentValue(message: string): object {
  const refuse = (): never => {
    throw new HibanaError(message);
  };
  return new Proxy({}, new Proxy({}, { get: () => refuse }));
}

class Broadcasts {
  readonly areReadOnly: boolean;
  readonly byId = new Map<BlobId, TaskBroadcast>();
  /** Those that have been mentioned, but have no value yet. */
  readonly unloaded = new Set<BlobId>();

  constructor(areReadOnly: boolean) {
    this.areReadOnly = areReadOnly;
  }

  mention(id: BlobId): TaskBroadcast {
    if (!this.byId.has(id)) {
      this.byId.set(id, new TaskBroadcast());
      this.unloaded.add(id);
    }
    return this.byId.get(id)!;
  }

  drop(id: BlobId): void {
    this.byId.delete(id);
    this.unloaded.delete(id);
  }
}

/** A shipment's roots with state of their own, and for each a key to the code that it can reach. */
export interface Instance {
  roots: unknown[];
  fingerprints: string[];
  restoreClasses(): void;
}

/** What the driver has shipped to this slot: closures, classes, broadcasts and resources. */
export class Shipments {
  readonly resources: Resources = new Resources();
  readonly program: SlotProgram;
  readonly #receiver: Receiver;
  readonly #readOnly = new Broadcasts(true);
  /** Sloppy code would assign to a frozen object with no effect and no error, so it has copies that are not frozen. */
  readonly #writable = new Broadcasts(false);
  /** Those for the shipment that is being instantiated. */
  #broadcasts = this.#readOnly;
  #carried: Record<BlobId, Uint8Array> = {};
  /** No message drops a shipment that was carried, so only the latest are kept. Least recently used first. */
  readonly #everCarried = new Set<BlobId>();

  constructor(slot: SlotSetup) {
    this.#receiver = new Receiver({
      wellKnown: WELL_KNOWN,
      revive: handle => this.#revive(handle),
      readBlob: blob => this.#carried[blob] ?? useBlob(slot, blob, readBlob),
      packagesDir: slot.packagesDir,
    });
    this.program = new SlotProgram(this.#receiver, value => value instanceof TaskBroadcast);
  }

  get classes(): ClassRegistry {
    return this.#receiver;
  }

  /** `available` are the blobs that the stage lists, which leave out any destroyed broadcast. */
  async instantiate(shipment: BlobId, available: ReadonlySet<BlobId>): Promise<Instance> {
    const loaded = await this.#receiver.load(shipment);
    const broadcasts = (this.#broadcasts = loaded.maybeSloppy ? this.#writable : this.#readOnly);
    const entered = loaded.enter();
    // A set visits what is added meanwhile, so broadcasts within broadcasts are loaded too.
    for (const id of broadcasts.unloaded) {
      if (!available.has(id)) continue;
      const contents = await this.#receiver.load(id);
      const value = contents.share(broadcasts.areReadOnly && !contents.maybeSloppy);
      this.#receiver.forget(id);
      broadcasts.unloaded.delete(id);
      Object.defineProperty(broadcasts.byId.get(id) ?? {}, "value", { value });
    }
    return { ...entered, fingerprints: loaded.fingerprints };
  }

  get hasReadOnlyBroadcasts(): boolean {
    return this.#readOnly.byId.size > 0;
  }

  changedPackage(isSuspected: boolean): string | undefined {
    return this.#receiver.changedPackage(isSuspected);
  }

  /** Takes the shipments that have come with the next task's stage. */
  carry(carried: Record<BlobId, Uint8Array> = {}): void {
    this.#carried = carried;
    for (const blob of this.#everCarried) {
      if (this.#everCarried.size <= MAX_KEPT_CARRIED) break;
      this.#everCarried.delete(blob);
      this.#receiver.forget(blob);
    }
    for (const blob in carried) {
      this.#everCarried.delete(blob);
      this.#everCarried.add(blob);
    }
  }

  drop(blob: BlobId): void {
    this.#readOnly.drop(blob);
    this.#writable.drop(blob);
    this.#receiver.forget(blob);
  }

  #revive({ kind, id, data }: Handle): unknown {
    switch (kind) {
      case "library":
        return libraryCall(id, data as unknown[]);
      case "accumulator":
        return new TaskAccumulator(Number(id), data as AccumulatorData);
      case "resource":
        return { get: (): Promise<unknown> => this.resources.get(id, data as ResourceData) };
      case "absent":
        return absentValue(id);
      case "broadcast":
        return this.#broadcasts.mention(id);
      case "serializer":
        return addSerializer(data as Serializer);
      default:
        throw new Error(`unknown kind of handle: ${kind}`);
    }
  }
}
