// Generates one loop over a batch: its reader, some steps, and a sink. Nothing of the user's is pasted into it.
//
// The loop is a generator, so that it can hand a promise to whoever runs it and carry on with the result. Where no
// function returns one, the only cost is a type check. For `map` into an encoder, it is about this:
//
//   for (let row = 0; row < batch.length; row++) {
//     const v0 = batch[row];
//     let v1 = fn0(v0);
//     if (v1 is a promise) v1 = yield new Pending(v1);
//     sink.add(v1);
//   }
import type { Step } from "#plan";

/** An array of records, a frame, a frame of pairs, or any iterable whose items may be promises. */
export type Reader = "array" | "rows" | "pairs" | "stream";

export interface SinkForm {
  /**
   * `records` calls `add`; `pairs` requires pairs and calls `addPair`; `either` calls the one that needs no conversion;
   * `fold` keeps `sink.total`; `yield` hands each record to the caller.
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

  #variable(): string {
    return `v${this.#variables++}`;
  }

  #bind(expression: string): string {
    const name = this.#variable();
    this.#lines.push(`const ${name} = ${expression};`);
    return name;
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
    this.#lines.push(
      `if (!Array.isArray(${held.record}) || ${held.record}.length !== 2) throw notAPair(${held.record}, ${label});`,
    );
    return { key: this.#bind(`${held.record}[0]`), value: this.#bind(`${held.record}[1]`) };
  }

  #call(step: number, argument: string): string {
    const result = this.#variable();
    this.#lines.push(
      `task.scope = scope${step};`,
      `let ${result} = fn${step}(${argument});`,
      `if (${isThenable(result)}) ${result} = yield new Pending(${result});`,
    );
    return result;
  }

  /**
   * Opens a loop over what user code gave, by index if it is an array: within a generator, `for…of` is much slower.
   * `owner` is the step or the stream that it came from. An iterator's code runs as it is read, in that owner's scope.
   */
  #each(iterable: string, owner: string): string {
    const [array, iterator, index, item] = [this.#variable(), this.#variable(), this.#variable(), this.#variable()];
    this.#lines.push(
      `const ${array} = Array.isArray(${iterable}) ? ${iterable} : undefined;`,
      `const ${iterator} = ${array} ? undefined : (${owner}.open = iteratorOf(${iterable}, ${owner}.label));`,
      `for (let ${index} = 0; ; ${index}++) {`,
      `let ${item};`,
      `if (${array}) { if (${index} >= ${array}.length) break; ${item} = ${array}[${index}]; }`,
      `else { task.scope = ${owner}.scope; const next = ${iterator}.next();`,
      `  if (next.done) { ${owner}.open = undefined; break; } ${item} = next.value; }`,
      `if (${isThenable(item)}) { ${item} = yield new Pending(${item}); if (${item} === END) continue; }`,
    );
    this.#closers.push("}");
    this.#borrowed = true;
    return item;
  }

  #flatten(step: number, argument: string): string {
    return this.#each(this.#call(step, argument), `steps[${step}]`);
  }

  read(reader: Reader): void {
    if (reader === "stream") {
      this.#held = { record: this.#each("batch.records", "batch") };
      return;
    }
    this.#lines.push("const { length, at, key, value } = batch;", "for (let row = 0; row < length; row++) {");
    this.#closers.push("}");
    if (reader === "pairs") this.#held = { key: this.#bind("key(row)"), value: this.#bind("value(row)") };
    else this.#held = { record: this.#bind(reader === "array" ? "batch[row]" : "at(row)") };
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
    const copy = this.#variable();
    this.#lines.push(
      `let ${copy} = ${value};`,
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
        "task.scope = sink.scope;",
        `const total = sink.records++ === 0 && !sink.hasZero ? ${record} : sink.fn.call(undefined, sink.total, ${record});`,
        `if (${isThenable("total")}) refusePromise(total, sink.label);`,
        "sink.total = total;",
      );
    } else {
      this.#lines.push(
        `const verdict = sink.add(${record});`,
        "if (verdict === true) return true;",
        "if (verdict !== undefined) yield new Pending(verdict);",
      );
    }
  }

  source(steps: number): string {
    const callbacks = Array.from({ length: steps }, (_, i) => `const { fn: fn${i}, scope: scope${i} } = steps[${i}];`);
    const body = [...callbacks, ...this.#lines, ...this.#closers.toReversed(), "return false;"];
    return `const copier = new Copier();\nreturn function* loop(task, batch, steps, sink) {\n${body.join("\n")}\n};`;
  }
}

export function loopSource(reader: Reader, steps: Step["kind"][], sink: SinkForm): string {
  const template = new LoopTemplate();
  template.read(reader);
  for (const [index, kind] of steps.entries()) template.step(kind, index);
  template.sink(sink);
  return template.source(steps.length);
}
