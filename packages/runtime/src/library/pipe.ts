import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { EOL } from "node:os";
import { pipeline } from "node:stream/promises";
import { HibanaError } from "#base";
import { toLine } from "#formats";
import { TaskContext } from "../shared/task-context.ts";

export interface PipeOptions {
  /** A command line, which is split into words as a shell would but not given to one, or the words themselves. */
  command: string | string[];
  env: Record<string, string>;
  checkCode: boolean;
}

const CHUNK_CHARACTERS = 64 * 1024;
const STDERR_TAIL_CHARACTERS = 2000;

function* inputChunks(records: Iterable<unknown>): Iterable<string> {
  let chunk = "";
  for (const record of records) {
    const line = toLine(record);
    chunk += line.endsWith("\n") ? line : `${line}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

/** Writes the records to a command, one a line, and yields the lines that it prints. */
export async function* pipe(options: PipeOptions, _index: number, records: Iterable<unknown>): AsyncIterable<string> {
  const { command, env, checkCode } = options;
  const [program, ...args] =
    typeof command === "string" ? (await import("./command-line.ts")).wordsOf(command) : command;
  // Node's own cannot start the .cmd files of Windows, such as npm's commands.
  const { default: spawn } = await import("cross-spawn");
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    signal: TaskContext.get().signal,
    killSignal: "SIGKILL",
  }) as ChildProcessWithoutNullStreams;
  const ended = new Promise<Error | number | string | null>(resolve => {
    child.on("error", resolve).once("close", (code, signal) => resolve(signal ?? code));
  });
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    process.stderr.write(text);
    complaints = (complaints + text).slice(-STDERR_TAIL_CHARACTERS);
  });

  // A command may stop reading early, as `head` does, so only an error from the records counts.
  let inputFailure: { error: unknown } | undefined;
  const input = (function* () {
    const chunks = inputChunks(records)[Symbol.iterator]();
    const pull = (): string | undefined => {
      try {
        return chunks.next().value;
      } catch (error) {
        inputFailure = { error };
        child.kill("SIGKILL");
      }
    };
    try {
      for (let chunk = pull(); chunk !== undefined; chunk = pull()) yield chunk;
    } finally {
      chunks.return?.();
    }
  })();
  const fed = pipeline(input, child.stdin).catch(() => {});

  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    let unfinished = "";
    for await (const bytes of child.stdout) {
      const lines = decoder.decode(bytes, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      yield* EOL === "\n" ? lines : lines.map(line => line.replace(/\r$/, ""));
    }
    unfinished += decoder.decode();
    const [end] = await Promise.all([ended, fed]);
    if (inputFailure) throw inputFailure.error;
    if (end instanceof Error) {
      throw new HibanaError(`pipe could not start ${program} (${end.message}). Install it on every executor.`);
    }
    if (typeof end === "string") throw new Error(`The piped command ${program} was ended by ${end}. ${complaints}`);
    if (end !== 0 && checkCode) {
      throw new Error(
        `The piped command ${program} exited with status ${end}. If that is no failure, as when grep finds ` +
          `nothing, pass false as pipe's third argument.\n${complaints}`.trimEnd(),
      );
    }
    if (unfinished) yield unfinished;
  } finally {
    child.kill("SIGKILL");
    child.stdin.destroy();
    await fed;
  }
}
