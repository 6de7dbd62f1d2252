import { once } from "node:events";
import readline from "node:readline";
import repl from "node:repl";
import { PassThrough } from "node:stream";
import { inspect, promisify } from "node:util";
import { HibanaError } from "#base";
import { describeError, type Evaluator, IncompleteInput } from "#notebook";
import { continuesChain, Lookahead } from "./lookahead.ts";

/** Ctrl-C is no error at all. */
function show(value: unknown): string {
  if (!(value instanceof Error)) return inspect(value, repl.writer.options);
  const { code, name } = value as NodeJS.ErrnoException;
  const isCtrlC = code === "ERR_SCRIPT_EXECUTION_INTERRUPTED" || name === "Interrupt";
  return isCtrlC ? "Interrupt: cancelled by Ctrl-C." : describeError(value);
}

/** The REPL holds back further input and watches for Ctrl-C only while it awaits a line, so it is given this one. */
const NEXT_INPUT = "hibana.shell.input";
const RUN_NEXT_INPUT = `(await globalThis[Symbol.for("${NEXT_INPUT}")]()).value\n`;

function start(evaluator: Evaluator, ahead: Lookahead, options: repl.ReplOptions): repl.REPLServer {
  // Closures are read from the global scope, and a context of its own would have its own Array and Object too.
  const server = repl.start({ useGlobal: true, ignoreUndefined: true, writer: show, ...options });
  const evaluate = server.eval;
  let count = 0;
  const compiling: repl.REPLEval = (input, context, file, done) => {
    // Completion evaluates fragments too, which are plain JavaScript and must not wait for a compiler.
    if (!input.endsWith("\n")) return evaluate.call(server, input, context, file, done);
    if (ahead.continuesChain) return done(new repl.Recoverable(new SyntaxError("The chain goes on")), undefined);
    try {
      Reflect.set(globalThis, Symbol.for(NEXT_INPUT), evaluator.prepare(input, `input-${count + 1}`));
    } catch (error) {
      return done(error instanceof IncompleteInput ? new repl.Recoverable(error) : (error as Error), undefined);
    }
    count++;
    evaluate.call(server, RUN_NEXT_INPUT, context, file, done);
  };
  return Object.assign(server, { eval: compiling });
}

async function runTerminal(evaluator: Evaluator, historyFile: string): Promise<boolean> {
  const ahead = new Lookahead(process.stdin);
  const server = start(evaluator, ahead, { prompt: "hibana> ", breakEvalOnSigint: true });
  server.prependListener("line", () => ahead.passLine());
  server.on("SIGINT", () => ahead.clear()).on("SIGINT", () => evaluator.interrupt());
  const exited = once(server, "exit");
  await promisify(server.setupHistory).call(server, historyFile);
  await exited;
  return true;
}

/** Node's REPL would start every piped line at once. This gives it each line when it asks for one. */
async function runScript(evaluator: Evaluator): Promise<boolean> {
  const input = new PassThrough();
  const ahead = new Lookahead(process.stdin);
  const server = start(evaluator, ahead, { prompt: "", input, output: process.stdout, terminal: false });
  const evaluate = server.eval;
  const last = { outcome: "done" as "done" | "incomplete" | "failed" | "exited" };
  const watched: repl.REPLEval = (code, context, file, done) => {
    // What throws is shown without a call of `done`.
    last.outcome = "failed";
    evaluate.call(server, code, context, file, (error, result) => {
      last.outcome = !error ? "done" : error instanceof repl.Recoverable ? "incomplete" : "failed";
      done(error, result);
    });
  };
  Object.assign(server, { eval: watched }).on("exit", () => {
    last.outcome = "exited";
    server.displayPrompt();
  });
  for await (const line of readline.createInterface({ input: process.stdin })) {
    ahead.passLine();
    // The REPL would pass over it as an unknown command, and go on with half a chain.
    if (last.outcome !== "incomplete" && continuesChain(line)) {
      throw new HibanaError(
        `The line before \`${line.trim()}\` has run already. Put a chain of several lines in parentheses.`,
      );
    }
    await new Promise<void>(resolve => {
      server.displayPrompt = () => resolve();
      input.write(`${line}\n`);
    });
    if (last.outcome === "failed" || last.outcome === "exited") break;
  }
  if (last.outcome === "incomplete") throw new HibanaError("The input ends in the middle of a statement.");
  return last.outcome !== "failed";
}

/** Resolves when the user leaves or the input ends: to false if piped input stopped at an error. */
export function runRepl(evaluator: Evaluator, historyFile: string): Promise<boolean> {
  return process.stdin.isTTY ? runTerminal(evaluator, historyFile) : runScript(evaluator);
}
