export type ExecutorId = string;

/** Names an immutable block file within an application. It holds the id of the task attempt that wrote it. */
export type BlockId = string;

/** Names bytes that the driver gives to executors: closures, a broadcast, a package, a file. */
export type BlobId = string;

export interface BlockLocation {
  executor: ExecutorId;
  block: BlockId;
}

/** A block that a task has written. */
export interface WrittenBlock {
  block: BlockId;
  bytes: number;
  records: number;
  /** Depends only on the records and their order, so a recomputed block can be compared with the first. */
  digest: number;
  /** Set for a tiny map output, which then has no file: the frames of each part, in base64. */
  parts?: string[];
}

export type MapOutput = BlockLocation & Pick<WrittenBlock, "parts">;

/** Some frames on an executor's own disk or in its memory, for a slot to read. */
export type InputPiece = {
  /** Whom to blame if the bytes are missing or damaged. */
  from: BlockLocation;
} & (
  | { kind: "part"; path: string; part: number }
  | { kind: "range"; path: string; offset: number; length: number }
  | { kind: "bytes"; bytes: Uint8Array }
);

/** What the name of a block or a blob must match, so that it stays inside its application's folder. */
export const STORED_NAME: RegExp = /^\w[\w.-]{0,199}$/;

/** A function, or any other value, that was shipped from the driver: one root of a shipment. */
export interface Shipped {
  shipment: BlobId;
  index: number;
}
