import type { Readable } from "node:stream";

const LINE = /^.*(\r\n?|\n)/;
const PASSED_OVER = /^(\s|\/\/.*)*/;

/** Such as `.map(` or `.rdd`, and unlike the REPL's own `.exit`. */
export const continuesChain = (line: string): boolean =>
  /^\s*\??\.(?!(break|clear|editor|exit|help|load|save)(\s|$))[a-z_$]/i.test(line);

/** The input that has arrived but has not been run, as the rest of a paste. Make it before the reader of the lines. */
export class Lookahead {
  #unread = "";

  constructor(input: Readable) {
    input.on("data", chunk => {
      this.#unread += chunk;
    });
  }

  passLine(): void {
    this.#unread = this.#unread.replace(LINE, "");
  }

  clear(): void {
    this.#unread = "";
  }

  get continuesChain(): boolean {
    return continuesChain(this.#unread.slice(PASSED_OVER.exec(this.#unread)![0].length));
  }
}
