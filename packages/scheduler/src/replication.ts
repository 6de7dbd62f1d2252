import type { BlockId } from "#plan";
import { finishIfDone } from "./jobs.ts";
import type { Executor, Job, Piece, State } from "./state.ts";
import { addCopy, isIrreplaceable } from "./storage.ts";

/**
 * Asks for as many copies of a cached block as its storage level wants, not counting those on draining executors.
 * The job, if given, does not end before they are made.
 */
export function replicate(state: State, piece: Piece, job?: Job): void {
  const { of, block, holders } = piece;
  if (of.kind !== "cache" || block === undefined) return;
  const policy = of.policy ?? { disk: true, memory: false, replicas: 1 };
  piece.copiers = piece.copiers.filter(copier => copier.incoming.has(block));
  let wanted = policy.replicas - piece.copiers.length - holders.filter(holder => !holder.draining).length;
  for (let tried = 0; wanted > 0 && tried < state.usable.length; tried++) {
    const copier = state.usable[state.nextCopier++ % state.usable.length];
    if (holders.includes(copier) || piece.copiers.includes(copier)) continue;
    wanted--;
    piece.copiers = [...piece.copiers, copier];
    copier.incoming.set(block, job);
    if (job) job.copies++;
    state.send(copier, { type: "replicate", from: { executor: holders[0].id, block }, policy });
  }
}

/** Whether a draining executor has a block that is being copied, or that nothing could replace and only it can give. */
export function isHandingOver({ pieces, incoming }: Executor): boolean {
  for (const piece of pieces) {
    if (piece.copiers.some(copier => copier.incoming.has(piece.block!))) return true;
    if (isIrreplaceable(piece) && piece.holders.every(holder => holder.draining)) return true;
  }
  return incoming.size > 0;
}

/** The executor has made a copy that it was asked for, or never will. */
export function copyEnded(state: State, executor: Executor, block: BlockId, made: boolean): void {
  const job = executor.incoming.get(block);
  executor.incoming.delete(block);
  const piece = state.blocks.get(block);
  if (made && !piece) state.send(executor, { type: "drop-blocks", blocks: [block] });
  if (made && piece && !executor.pieces.has(piece)) addCopy(state, piece, executor);
  if (made && piece && executor.draining) replicate(state, piece);
  if (job && --job.copies === 0) finishIfDone(state, job);
}
