import type { InputPiece, PlanNode, TaskFailure, TaskMetrics } from "#plan";
import { DamagedBlockError, type Extent, framesIn } from "#records";
import type { ReadingTask } from "./stored.ts";
import { extentsOf, framesInFile, type Stored, totalLength } from "./stored.ts";

const LOST_FILE_CODES = ["ENOENT", "EIO", "EACCES", "EISDIR", "ENOTDIR", "ESTALE"];

export const isLostFile = (error: unknown): boolean =>
  error instanceof DamagedBlockError || LOST_FILE_CODES.includes((error as NodeJS.ErrnoException)?.code ?? "");

interface FetchingTask extends ReadingTask {
  readonly metrics: TaskMetrics;
  lostInput: TaskFailure | undefined;
}

/** A shuffle or cache partition that another task wrote. Bytes that are missing or altered are blamed on their block. */
export class InputBlocks implements Stored {
  readonly #task: FetchingTask;
  readonly #node: PlanNode;
  readonly #pieces: InputPiece[];
  /** For pieces whose index has been read. */
  readonly #extents = new Map<InputPiece, Extent[]>();

  constructor(task: FetchingTask, node: PlanNode, pieces: InputPiece[]) {
    this.#task = task;
    this.#node = node;
    this.#pieces = pieces;
  }

  get bytes(): number {
    return this.#pieces.reduce((sum, piece) => sum + this.#lengthOf(piece), 0);
  }

  #lengthOf(piece: InputPiece): number {
    if (piece.kind !== "part") return piece.kind === "range" ? piece.length : piece.bytes.length;
    try {
      if (!this.#extents.has(piece)) this.#extents.set(piece, extentsOf(piece.path, piece.part));
      return totalLength(this.#extents.get(piece)!);
    } catch (error) {
      throw this.#blame(piece, error);
    }
  }

  #framesOf(piece: InputPiece): Iterable<Buffer> {
    if (piece.kind === "bytes") return framesIn(piece.bytes);
    return framesInFile(
      this.#task,
      piece.path,
      piece.kind === "range" ? [piece] : (this.#extents.get(piece) ?? piece.part),
    );
  }

  // Pieces are read in map order, so that a retry sees the same sequence.
  *read<T>(use: (frame: Buffer) => T): Generator<T, void> {
    const metric = this.#node.operator.kind === "shuffle" ? "shuffleReadBytes" : "inputBytes";
    for (const piece of this.#pieces) {
      try {
        for (const frame of this.#framesOf(piece)) {
          this.#task.metrics[metric] += frame.length;
          yield use(frame);
        }
      } catch (error) {
        throw this.#blame(piece, error);
      }
    }
  }

  #blame({ from }: InputPiece, error: unknown): unknown {
    if (isLostFile(error)) {
      this.#task.lostInput ??= {
        status: "input-lost",
        node: this.#node.id,
        from,
        unreachable: false,
        message: `The block ${from.block} of executor ${from.executor} is missing or damaged: ${(error as Error).message}`,
      };
    }
    return error;
  }
}
