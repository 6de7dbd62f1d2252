const ERASE_BELOW = "\x1b[J";
const NEWLINE = 10;

/**
 * Lines at the foot of a terminal that give way to whatever else is written there. The cursor rests at their start,
 * so erasing them can never take a line that this process did not see, such as a child's.
 */
export class StatusLines {
  readonly #terminal: NodeJS.WriteStream;
  readonly #write: (text: string) => void;
  readonly #restore: (() => void)[];
  #shown = false;
  /** The program has begun a line, such as a prompt, which drawing would spoil. */
  #midLine = false;

  constructor(terminal: NodeJS.WriteStream, others: NodeJS.WriteStream[]) {
    this.#terminal = terminal;
    this.#write = terminal.write.bind(terminal);
    this.#restore = [terminal, ...others].filter(stream => stream.isTTY).map(stream => this.#watch(stream));
    process.on("exit", this.erase);
  }

  get columns(): number {
    return this.#terminal.columns || 80;
  }

  /** No line may be as wide as the terminal. */
  show(lines: string[]): void {
    if (lines.length === 0 || this.#midLine) return this.erase();
    const up = lines.length > 1 ? `\x1b[${lines.length - 1}A` : "";
    this.#write(`${lines.join("\x1b[K\n")}${ERASE_BELOW}${up}\r`);
    this.#shown = true;
  }

  readonly erase = (): void => {
    if (this.#shown) this.#write(ERASE_BELOW);
    this.#shown = false;
  };

  close(): void {
    this.erase();
    process.off("exit", this.erase);
    for (const restore of this.#restore) restore();
  }

  #watch(stream: NodeJS.WriteStream): () => void {
    const original = stream.write;
    const watched = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      this.erase();
      if (chunk?.length > 0) this.#midLine = chunk.at(-1) !== (typeof chunk === "string" ? "\n" : NEWLINE);
      return Reflect.apply(original, stream, [chunk, ...rest]);
    };
    stream.write = watched;
    return () => {
      // Whoever has wrapped it since then still calls ours, which is harmless.
      if (stream.write === watched) stream.write = original;
    };
  }
}
