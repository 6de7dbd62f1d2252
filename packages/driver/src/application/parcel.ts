import type { Shipment } from "#closures";
import type { BlobId } from "#plan";

/** A shipment that executors can fetch for as long as this object is reachable. */
export interface Parcel {
  id: BlobId;
  /** Its own blob, and those of the packages and broadcasts that it needs. */
  blobs: BlobId[];
  /** The classes that it defines, whose instances tasks may therefore make. */
  classes: string[];
  /** Keeps its broadcasts and accumulators alive. */
  variables: object[];
  /** Rises with each capture of the user's code. Other parcels have 0. */
  moment: number;
  /** What the program had changed in its packages at that moment. */
  setUp?: Parcel;
  taskSetUp?: Shipment["taskSetUp"];
  usesPackages?: boolean;
  classSnapshot: ClassSnapshot;
}

/** The one that holds the last capture of the user's code, if any does. */
export const newestOf = (parcels: Parcel[]): Parcel | undefined =>
  parcels.reduce<Parcel | undefined>((a, b) => (b.moment > (a?.moment ?? 0) ? b : a), undefined);

/** The variables and statics of classes as one action found them. The closures that it captured share this. */
export class ClassSnapshot {
  /** The classes that those closures define or may meet. */
  readonly classes: Set<string> = new Set();
  /** Taken before the action returned. */
  readonly shipments: Map<string, Shipment> = new Map();
  /** Those that a job has needed. */
  readonly parcels: Map<string, Parcel> = new Map();
  hasUserCode = false;
}
