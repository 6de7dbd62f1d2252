import { HibanaError } from "#base";
import { type Handle, Receiver } from "#closures";
import type { BlobId } from "#plan";
import { type ClassRegistry, readBlob } from "#records";
import { SlotProgram } from "../compiled/slot-program.ts";
import { libraryCall } from "../library/index.ts";
import type { SlotSetup } from "../slot-setup.ts";
import { useBlob } from "../store/blobs.ts";
import { WELL_KNOWN } from "../well-known.ts";
import { type AccumulatorData, TaskAccumulator } from "./accumulators.ts";
import { type ResourceData, Resources } from "./resources.ts";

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

/** A shipment's roots with state of their own, and for each a key to the code that it can reach. */
export interface Instance {
  roots: unknown[];
  fingerprints: string[];
}

/** What the driver has shipped to this slot: closures, classes, broadcasts and resources. */
export class Shipments {
  readonly resources: Resources = new Resources();
  readonly program: SlotProgram;
  readonly #receiver: Receiver;
  readonly #broadcasts = new Map<BlobId, TaskBroadcast>();
  /** Broadcasts that have been mentioned, but have no value yet. */
  readonly #unloaded = new Set<BlobId>();

  constructor(slot: SlotSetup) {
    this.#receiver = new Receiver({
      wellKnown: WELL_KNOWN,
      revive: handle => this.#revive(handle),
      readBlob: blob => useBlob(slot, blob, readBlob),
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
    const roots = loaded.instantiate();
    // A set visits what is added meanwhile, so broadcasts within broadcasts are loaded too.
    for (const id of this.#unloaded) {
      if (!available.has(id)) continue;
      const [value] = (await this.#receiver.load(id)).instantiate();
      this.#receiver.forget(id);
      this.#unloaded.delete(id);
      Object.defineProperty(this.#broadcasts.get(id) ?? {}, "value", { value });
    }
    return { roots, fingerprints: loaded.fingerprints };
  }

  changedPackage(isSuspected: boolean): string | undefined {
    return this.#receiver.changedPackage(isSuspected);
  }

  drop(blob: BlobId): void {
    this.#broadcasts.delete(blob);
    this.#unloaded.delete(blob);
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
        if (!this.#broadcasts.has(id)) {
          this.#broadcasts.set(id, new TaskBroadcast());
          this.#unloaded.add(id);
        }
        return this.#broadcasts.get(id);
      default:
        throw new Error(`unknown kind of handle: ${kind}`);
    }
  }
}
