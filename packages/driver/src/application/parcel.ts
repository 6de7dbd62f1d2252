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
  /** The classes of the records that it meets, as they were when it first ran. */
  classParcels: Map<string, Parcel>;
}
