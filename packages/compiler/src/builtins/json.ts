// `JSON.parse` of a line that is only picked at. A scanner, made from sample lines, checks every byte against their
// keys in their order and notes where each value lies. A value is converted only if a step reads it. So any line that
// the scanner accepts is valid JSON, and the others are left to the real `JSON.parse`.
import type { Operand, Variable } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import { closingQuote, numberEnd, plainEnd, valueEnd } from "../support/json.ts";
import type { Attempt } from "../values/attempt.ts";
import { parsed, rangeOf } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { hasWordingAt } from "../values/operators.ts";
import { choose } from "../values/storage.ts";
import { ABSENT, NULL, PRESENT, type Site, scalar, type Text, UNDEFINED, type Value } from "../values/value.ts";
import { type BuiltIn, throwingFunction } from "./definition.ts";
import { type JsonField, type JsonTemplate, templateOf } from "./json-template.ts";

/** Where a value was found. `mark` is 1 for `true`, and for a string that has an escape. */
interface Found {
  template: JsonTemplate;
  mayBeAbsent: boolean;
  state: Variable;
  start: Variable;
  end: Variable;
  mark: Variable;
  fields: Map<string, Found>;
}

class Scanner {
  readonly #attempt: Attempt;
  readonly #site: Site;
  readonly #line: Text;
  readonly #view: Operand;
  readonly #space: string;
  readonly #at: Variable;

  constructor(attempt: Attempt, site: Site, line: Text, isSpaced: boolean) {
    this.#attempt = attempt;
    this.#site = site;
    this.#line = line;
    [this.#view] = rangeOf(attempt, line);
    this.#space = isSpaced ? " " : "";
    this.#at = attempt.code.declare("int", line.start);
  }

  #declare(template: JsonTemplate, isOptional: boolean): Found {
    const { code } = this.#attempt;
    const [state, start, end, mark] = [UNDEFINED, 0, 0, 0].map(first => code.declare("int", first));
    const fields = template.kind === "object" ? template.fields : [];
    const mayBeAbsent = isOptional || template.isNullable;
    return {
      template,
      mayBeAbsent,
      state,
      start,
      end,
      mark,
      fields: new Map(fields.map(each => [each.name, this.#declare(each.value, each.isOptional)])),
    };
  }

  #sees(wording: string): Operand {
    return hasWordingAt(this.#attempt, this.#view, this.#attempt.code.now(this.#at), wording);
  }

  #pass(size: number): void {
    const { code } = this.#attempt;
    code.assign(this.#at, code.plus(code.now(this.#at), size));
  }

  #expect(wording: string): void {
    this.#attempt.guard(this.#sees(wording), this.#site);
    this.#pass(wording.length);
  }

  #accept(wording: string, then: () => void, otherwise?: () => void): void {
    const passed = (): void => {
      this.#pass(wording.length);
      then();
    };
    this.#attempt.code.if(this.#sees(wording), passed, otherwise);
  }

  #moveTo(find: (view: DataView, at: number, depth: number) => number): void {
    const { code } = this.#attempt;
    const end = code.call("int", "none", find, this.#view, code.now(this.#at), 0);
    if (find !== plainEnd) this.#attempt.guard(code.binary(end, ">=", 0), this.#site);
    code.assign(this.#at, end);
  }

  #fields(fields: JsonField[], found: Found): void {
    const { code } = this.#attempt;
    const comma = `,${this.#space}`;
    this.#expect("{");
    const first = code.now(this.#at);
    for (const [index, { name, isOptional }] of fields.entries()) {
      const scanAfter = (separator: string): void => {
        const key = `${separator}${JSON.stringify(name)}:${this.#space}`;
        if (isOptional) return this.#accept(key, () => this.#value(found.fields.get(name)!));
        this.#expect(key);
        this.#value(found.fields.get(name)!);
      };
      const isSureToFollow = fields.slice(0, index).some(earlier => !earlier.isOptional);
      const isFirst =
        index === 0 || isSureToFollow ? literal(index === 0) : code.binary(code.now(this.#at), "===", first);
      code.if(
        isFirst,
        () => scanAfter(""),
        () => scanAfter(comma),
      );
    }
    this.#expect("}");
  }

  #value(found: Found): void {
    const { code } = this.#attempt;
    const { template, state, start, end, mark } = found;
    const scan = (): void => {
      code.assign(state, PRESENT);
      if (template.kind === "string") this.#expect('"');
      code.assign(start, code.now(this.#at));
      if (template.kind === "object") this.#fields(template.fields, found);
      else if (template.kind === "boolean")
        this.#accept(
          "true",
          () => code.assign(mark, 1),
          () => this.#expect("false"),
        );
      else this.#moveTo(template.kind === "string" ? plainEnd : template.kind === "number" ? numberEnd : valueEnd);
      if (template.kind === "string") {
        code.if(code.unary("!", this.#sees('"')), () => {
          code.assign(mark, 1);
          this.#moveTo(closingQuote);
        });
      }
      code.assign(end, code.now(this.#at));
      if (template.kind === "string") this.#pass(1);
    };
    if (template.isNullable) this.#accept("null", () => code.assign(state, NULL), scan);
    else scan();
  }

  #present(found: Found, site: Site): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    const text: Text = { ...this.#line, samples: undefined, start: code.now(found.start), end: code.now(found.end) };
    switch (found.template.kind) {
      case "number":
        return scalar(parsed(attempt, text, Number));
      case "boolean":
        return scalar(code.binary(code.now(found.mark), "===", 1));
      case "string": {
        const isPlain = code.binary(code.now(found.mark), "===", 0);
        const quoted: Text = { ...text, start: code.minus(text.start, 1), end: code.plus(text.end, 1) };
        const unescaped = (): Value => scalar(code.call("string", "none", JSON.parse, real(attempt, quoted)));
        if (!attempt.guesses(site)) return choose(attempt, site, isPlain, () => text, unescaped);
        attempt.guard(isPlain, site);
        return text;
      }
      case "object":
        return {
          kind: "parsed",
          site: this.#site,
          field: name => this.#read(found.fields.get(name), `${site}.${name}`),
        };
      default:
        // Each read would make an object of its own, where the user's code has one.
        return attempt.revise([this.#site], "escapes");
    }
  }

  #read(found: Found | undefined, site: Site): Value {
    if (!found) return ABSENT;
    const attempt = this.#attempt;
    const { code } = attempt;
    if (!found.mayBeAbsent) return this.#present(found, site);
    const state = code.now(found.state);
    return { kind: "maybe", state, value: this.#present(found, site) };
  }

  scan(template: JsonTemplate): Value {
    const { code } = this.#attempt;
    const found = this.#declare(template, false);
    this.#value(found);
    this.#attempt.guard(code.binary(code.now(this.#at), "===", this.#line.end), this.#site);
    return this.#present(found, this.#site);
  }
}

export const parseJson: BuiltIn = call => {
  const { attempt, site, args } = call;
  const [text] = args;
  if (args.length !== 1) attempt.refuse("gives JSON.parse a reviver");
  const mayScan = text.kind === "text" && attempt.guesses(site) && !attempt.decisions.has(site, "escapes");
  const found = mayScan && text.samples && templateOf(text.samples());
  if (!found) return throwingFunction("any")(call);
  attempt.gains = true;
  return new Scanner(attempt, site, text, found.isSpaced).scan(found.template);
};
