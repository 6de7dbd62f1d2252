import { once } from "node:events";
import readline from "node:readline";
import repl from "node:repl";
import { PassThrough } from "node:stream";
import { inspect, promisify } from "node:util";
import { HibanaError } from "#base";
import { compile } from "./compile.ts";
import { continuesChain, Lookahead } from "./lookahead.ts";

export interface ReplOptions {
  historyFile: string;
  /** Called at Ctrl-C. */
  interrupt(): void;
}

/** What the user can mend needs no stack, and Ctrl-C is no error at all. */
function show(value: unknown): string {
  if (!(value instanceof Error)) return inspect(value, repl.writer.options);
  if ((value as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_INTERRUPTED")
    return "Interrupt: cancelled by Ctrl-C.";
  return /^(Hibana|JobFailed|JobCancelled|Syntax)Error$/.test(value.name)
    ? `${value.name}: ${value.message}`
    : inspect(value, repl.writer.options);
}

function start(ahead: Lookahead, options: repl.ReplOptions): repl.REPLServer {
  // Closures are read from the global scope, and a context of its own would have its own Array and Object too.
  const server = repl.start({ useGlobal: true, ignoreUndefined: true, writer: show, ...options });
  const evaluate = server.eval;
  const compiling: repl.REPLEval = (input, context, file, done) => {
    // Completion evaluates fragments too, which are plain JavaScript and must not wait for a compiler.
    if (!input.endsWith("\n")) return evaluate.call(server, input, context, file, done);
    if (ahead.continuesChain) return done(new repl.Recoverable(new SyntaxError("The chain goes on")), undefined);
    let code: string;
    try {
      code = compile(input);
    } catch (error) {
      return done(error as Error, undefined);
    }
    evaluate.call(server, code, context, file, done);
  };
  return Object.assign(server, { eval: compiling });
}

async function runTerminal({ historyFile, interrupt }: ReplOptions): Promise<boolean> {
  const ahead = new Lookahead(process.stdin);
  const server = start(ahead, { prompt: "hibana> ", breakEvalOnSigint: true });
  server.prependListener("line", () => ahead.passLine());
  server.on("SIGINT", () => ahead.clear()).on("SIGINT", interrupt);
  const exited = once(server, "exit");
  await promisify(server.setupHistory).call(server, historyFile);
  await exited;
  return true;
}

/** Node's REPL would start every piped line at once. This gives it each line when it asks for one. */
async function runScript(): Promise<boolean> {
  const input = new PassThrough();
  const ahead = new Lookahead(process.stdin);
  const server = start(ahead, { prompt: "", input, output: process.stdout, terminal: false });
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
export function runRepl(options: ReplOptions): Promise<boolean> {
  return process.stdin.isTTY ? runTerminal(options) : runScript();
}
