import fs from "node:fs";
import path from "node:path";
import { fileStamp } from "#base";
import type { BlobId } from "#plan";
import { scanBlob } from "#records";
import type { SlotSetup } from "../slot-setup.ts";
import { useBlob } from "../store/blobs.ts";

/** File times are coarse. Only with one in the past does a write that follows the copying at once show. */
const COPY_AGE_MS = 10_000;

/** A slot's own copies of the files given to `addFile`. One that has changed is made again before the next task. */
export class AddedFiles {
  readonly #slot: SlotSetup;
  readonly #stamps = new Map<BlobId, string>();
  /** What the running task has been given. */
  readonly #given = new Map<BlobId, string>();

  constructor(slot: SlotSetup) {
    this.#slot = slot;
  }

  /** A task may know a path without asking, as from a resource that an earlier task made. */
  beginTask(files: Record<string, BlobId>): void {
    if (this.#stamps.size === 0) return;
    this.#given.clear();
    for (const [name, blob] of Object.entries(files)) if (this.#stamps.has(blob)) this.#freshCopy(name, blob);
  }

  pathOf(name: string, blob: BlobId): string {
    if (!this.#given.has(blob)) this.#given.set(blob, this.#freshCopy(name, blob));
    return this.#given.get(blob)!;
  }

  /** The copy has the original's name, which tools often go by. */
  #freshCopy(name: string, blob: BlobId): string {
    const folder = path.join(this.#slot.scratchDir, `added-${blob}`);
    const copy = path.join(folder, path.basename(name));
    if (this.#stamps.get(blob) === fileStamp(copy)) return copy;
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const fd = fs.openSync(copy, "wx", 0o700);
    try {
      useBlob(this.#slot, blob, file => scanBlob(file, blob, chunk => fs.writeFileSync(fd, chunk)));
    } finally {
      fs.closeSync(fd);
    }
    fs.utimesSync(copy, new Date(), new Date(Date.now() - COPY_AGE_MS));
    this.#stamps.set(blob, fileStamp(copy));
    return copy;
  }
}
