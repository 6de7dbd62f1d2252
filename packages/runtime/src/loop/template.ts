// Generates one loop over a batch: its reader, some steps, and a sink. Nothing of the user's is pasted into it.
// For `map` into an encoder, it is about this:
//
//   for (let row = 0; row < batch.length; row++) {
//     let v0 = batch[row];
//     let v1 = fn0(v0);
//     if (v1 is a promise) return [v1, v0, row];
//     sink.add(v1);
//   }
//
// At a promise, that plain loop gives up and returns its trail: the value of every variable so far, last first. The
// same loop as a generator, which can wait, takes those values instead of computing them again, and carries on. It is
// not used from the start because V8 allocates every pair and boxes every number that lives across a `yield`.
import type { Step } from "#plan";

/** An array of records, a frame, a frame of pairs, or any iterable whose items may be promises. */
export type Reader = "array" | "rows" | "pairs" | "stream";

export interface SinkForm {
  /**
   * `records` calls `add`; `pairs` requires pairs and calls `addPair`; `either` calls the one that needs no conversion;
   * `fold` keeps the `total` of a `Folder`; `yield` hands each record to the caller.
   * `add` may return true to stop the loop, or a promise to hold it.
   */
  takes: "records" | "pairs" | "either" | "fold" | "yield";
  /** The sink keeps the record, or for pairs the value, so it must be a copy of any that user code may still hold. */
  keeps?: boolean;
}

/** The record in hand: one variable, or a pair that has not been made. */
type Held = { record: string } | { key: string; value: string };

export const isThenable = (value: string): string =>
  `typeof ${value} === "object" && ${value} !== null && typeof ${value}.then === "function"`;

const copyOf = (value: string): string => `(typeof ${value} === "object" ? copyRecord(${value}) : ${value})`;

class LoopTemplate {
  readonly #lines: string[] = [];
  /** What ends each open loop, outermost first. */
  readonly #closers: string[] = [];
  #variables = 0;
  #held: Held = { record: "" };
  /** Whether the record in hand has come from user code, which may change or reuse it. */
  #borrowed = false;
  /** The variables that have a value at this point, in the order in which they got it. */
  readonly #trail: string[] = [];
  readonly #waits: boolean;

  constructor(waits: boolean) {
    this.#waits = waits;
  }

  #variable(): string {
    return `v${this.#variables++}`;
  }

  #declaration(name: string, expression: string): string {
    this.#trail.push(name);
    return `let ${name} = ${this.#waits ? "trail.length > 0 ? trail.pop() : " : ""}${expression};`;
  }

  #bind(expression: string): string {
    const name = this.#variable();
    this.#lines.push(this.#declaration(name, expression));
    return name;
  }

  /** A statement that the plain loop has already run, if the trail goes past it. */
  #once(statement: string): void {
    this.#lines.push(this.#waits ? `if (trail.length === 0) { ${statement} }` : statement);
  }

  /** A statement that replaces the promise in a variable with its value. */
  #awaiting(name: string): string {
    return this.#waits ? `${name} = yield new Pending(${name});` : `return [${this.#trail.toReversed()}];`;
  }

  #record(): string {
    const held = this.#held;
    if ("record" in held) return held.record;
    this.#held = { record: this.#bind(`[${held.key}, ${held.value}]`) };
    return this.#held.record;
  }

  #pair(label: string): { key: string; value: string } {
    const held = this.#held;
    if ("key" in held) return held;
    this.#once(
      `if (!Array.isArray(${held.record}) || ${held.record}.length !== 2) throw notAPair(${held.record}, ${label});`,
    );
    return { key: this.#bind(`${held.record}[0]`), value: this.#bind(`${held.record}[1]`) };
  }

  #call(step: number, argument: string): string {
    this.#lines.push(`task.scope = scope${step};`);
    const result = this.#bind(`fn${step}(${argument})`);
    this.#lines.push(`if (${isThenable(result)}) ${this.#awaiting(result)}`);
    return result;
  }

  /**
   * Opens a loop over what user code gave, by index if it is an array, which is much faster.
   * `owner` is the step or the stream that it came from. An iterator's code runs as it is read, in that owner's scope.
   */
  #each(iterable: string, owner: string): string {
    const array = this.#bind(`Array.isArray(${iterable}) ? ${iterable} : undefined`);
    const iterator = this.#bind(`${array} ? undefined : (${owner}.open = iteratorOf(${iterable}, ${owner}.label))`);
    const index = this.#variable();
    this.#lines.push(`for (${this.#declaration(index, "0")} ; ${index}++) {`);
    const item = this.#variable();
    this.#trail.push(item);
    this.#lines.push(
      `let ${item};`,
      this.#waits ? `if (trail.length > 0) ${item} = trail.pop(); else` : "",
      `if (${array}) { if (${index} >= ${array}.length) break; ${item} = ${array}[${index}]; }`,
      `else { task.scope = ${owner}.scope; const next = ${iterator}.next();`,
      `  if (next.done) { ${owner}.open = undefined; break; } ${item} = next.value; }`,
      `if (${isThenable(item)}) { ${this.#awaiting(item)} if (${item} === END) continue; }`,
    );
    this.#closers.push("}");
    this.#borrowed = true;
    return item;
  }

  #flatten(step: number, argument: string): string {
    return this.#each(this.#call(step, argument), `steps[${step}]`);
  }

  read(reader: Reader, firstStep: Step["kind"] | undefined): void {
    if (reader === "stream") {
      this.#held = { record: this.#each("batch.records", "batch") };
      return;
    }
    this.#lines.push(
      "const { length, at, key, value } = batch;",
      `for (${this.#declaration("row", "0")} row < length; row++) {`,
    );
    this.#closers.push("}");
    if (reader !== "pairs") {
      this.#held = { record: this.#bind(reader === "array" ? "batch[row]" : "at(row)") };
      return;
    }
    // A half that the first step drops is not decoded.
    const key = this.#bind(firstStep === "values" ? "undefined" : "key(row)");
    this.#held = { key, value: this.#bind(firstStep === "keys" ? "undefined" : "value(row)") };
  }

  step(kind: Step["kind"], index: number): void {
    const label = `steps[${index}].label`;
    switch (kind) {
      case "map":
        this.#held = { record: this.#call(index, this.#record()) };
        break;
      case "flatMap":
        this.#held = { record: this.#flatten(index, this.#record()) };
        break;
      case "filter":
        this.#lines.push(`if (${this.#call(index, this.#record())}) {`);
        this.#closers.push("}");
        return;
      case "keyBy": {
        const value = this.#record();
        this.#held = { key: this.#call(index, value), value };
        break;
      }
      case "mapValues": {
        const { key, value } = this.#pair(label);
        this.#held = { key, value: this.#call(index, value) };
        break;
      }
      case "flatMapValues": {
        const pair = this.#pair(label);
        const value = this.#flatten(index, pair.value);
        // Each result gets a key of its own, which a later step may change.
        this.#held = { key: this.#bind(copyOf(pair.key)), value };
        break;
      }
      case "keys":
      case "values":
        this.#held = { record: this.#pair(label)[kind === "keys" ? "key" : "value"] };
        return;
    }
    this.#borrowed = true;
  }

  #copy(value: string): string {
    const copy = this.#bind(value);
    this.#once(
      `if (typeof ${value} === "object" && (${copy} = copier.tryCopy(${value})) === -1) ${copy} = copier.adaptAndCopy(${value});`,
    );
    return copy;
  }

  sink({ takes, keeps }: SinkForm): void {
    const owned = (value: string): string => (keeps && this.#borrowed ? this.#copy(value) : value);
    if (takes === "pairs" || (takes === "either" && "key" in this.#held)) {
      const { key, value } = this.#pair("sink.label");
      const kept = owned(value);
      this.#lines.push(`sink.addPair(${key}, ${kept});`);
      return;
    }
    const record = owned(this.#record());
    if (takes === "yield") {
      this.#lines.push(`yield ${record};`);
    } else if (takes === "fold") {
      this.#lines.push(
        "if (sink.staged > 0) sink.flush();",
        `if (sink.records === 0) sink.noteFirst(${record});`,
        "task.scope = sink.scope;",
        `const total = sink.records++ === 0 && !sink.hasZero ? ${record} : sink.fn.call(undefined, sink.total, ${record});`,
        `if (${isThenable("total")}) refusePromise(total, sink.label);`,
        "sink.total = total;",
      );
    } else {
      const verdict = this.#bind(`sink.add(${record})`);
      this.#lines.push(
        `if (${verdict} === true) return true;`,
        `if (${verdict} !== undefined) ${this.#awaiting(verdict)}`,
      );
    }
  }

  source(steps: number): string {
    const callbacks = Array.from({ length: steps }, (_, i) => `const { fn: fn${i}, scope: scope${i} } = steps[${i}];`);
    const body = [...callbacks, ...this.#lines, ...this.#closers.toReversed(), "return false;"];
    const head = this.#waits
      ? "function* loop(task, batch, steps, sink, trail)"
      : "function loop(task, batch, steps, sink)";
    return `const copier = new Copier();\nreturn ${head} {\n${body.join("\n")}\n};`;
  }
}

export function loopSource(reader: Reader, steps: Step["kind"][], sink: SinkForm, waits: boolean): string {
  const template = new LoopTemplate(waits);
  template.read(reader, steps[0]);
  for (const [index, kind] of steps.entries()) template.step(kind, index);
  template.sink(sink);
  return template.source(steps.length);
}
