// `JSON.parse` of a line that is only picked at. A scanner, made from sample lines, checks every byte against their
// keys in their order and notes where each value lies. A value is converted only if a step reads it. So any line that
// the scanner accepts is valid JSON, and the others are left to the real `JSON.parse`.
import type { Operand, Variable } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import { closingQuote, numberEnd, plainEnd, valueEnd } from "../support/json.ts";
import { newFields, newList } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { parsed, rangeOf } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { hasWordingAt } from "../values/operators.ts";
import { choose } from "../values/storage.ts";
import {
  ABSENT,
  NULL,
  PRESENT,
  primitive,
  type Site,
  scalar,
  type Text,
  UNDEFINED,
  type Value,
} from "../values/value.ts";
import { type BuiltIn, throwingFunction } from "./definition.ts";
import { hasFixedFields, type JsonField, type JsonTemplate, scannableItem, templateOf } from "./json-template.ts";

/** Where a value was found. `mark` is 1 for `true`, and for a string that has an escape. */
interface Found {
  template: JsonTemplate;
  mayBeAbsent: boolean;
  state: Variable;
  start: Variable;
  end: Variable;
  mark: Variable;
  fields: Map<string, Found>;
  /** If it is needed whole, it is made once, so that it has one identity. */
  whole?: Value;
}

/** In place of `JSON.parse`, for a reader that rounds no integer. It gives undefined where it might. */
type ExactParser = (text: string) => unknown;

const siteOf = (object: Site, name: string): Site => `${object}.${JSON.stringify(name)}`;

class Scanner {
  readonly #attempt: Attempt;
  readonly #site: Site;
  readonly #line: Text;
  readonly #view: Operand;
  readonly #space: string;
  readonly #at: Variable;
  readonly #exactly: ExactParser | undefined;

  constructor(attempt: Attempt, site: Site, line: Text, isSpaced: boolean, exactly?: ExactParser) {
    this.#exactly = exactly;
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

  #textOf({ start, end }: Found): Text {
    const { code } = this.#attempt;
    return { ...this.#line, samples: undefined, start: code.now(start), end: code.now(end) };
  }

  /** `guess` is the site of the guess that a string has no escape. */
  #present(found: Found, site: Site, guess = site): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    const text = this.#textOf(found);
    switch (found.template.kind) {
      case "number": {
        const number = parsed(attempt, text, Number);
        if (this.#exactly) attempt.guard(code.binary(code.call("number", "none", Math.abs, number), "<", 2 ** 53));
        return scalar(number);
      }
      case "boolean":
        return scalar(code.binary(code.now(found.mark), "===", 1));
      case "string": {
        const isPlain = code.binary(code.now(found.mark), "===", 0);
        const quoted: Text = { ...text, start: code.minus(text.start, 1), end: code.plus(text.end, 1) };
        const unescaped = (): Value => scalar(code.call("string", "none", JSON.parse, real(attempt, quoted)));
        if (!attempt.guesses(guess)) return choose(attempt, site, isPlain, () => text, unescaped);
        attempt.guard(isPlain, guess);
        return text;
      }
      case "object":
        return {
          kind: "parsed",
          site,
          field: name => this.#read(found.fields.get(name), siteOf(site, name)),
          has: name =>
            found.fields.has(name)
              ? code.binary(code.now(found.fields.get(name)!.state), "!==", UNDEFINED)
              : literal(false),
        };
      default:
        return attempt.revise([site], "escapes");
    }
  }

  #made(found: Found, site: Site): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    if (hasFixedFields(found.template)) {
      const fields = [...found.fields].map(([name, field]): [string, Value] => [
        name,
        this.#whole(field, siteOf(site, name)),
      ]);
      return newFields(attempt, `${site} whole`, fields);
    }
    const item = attempt.guesses(`${site} items`) && scannableItem(found.template);
    if (item)
      return new Scanner(attempt, `${site} items`, this.#textOf(found), this.#space !== "", this.#exactly).#items(item);
    if (!["object", "array", "other", "none"].includes(found.template.kind))
      return this.#present(found, site, `${this.#site} plain`);
    const value = code.call("any", "reads", this.#exactly ?? JSON.parse, real(attempt, this.#textOf(found)));
    if (this.#exactly) attempt.guard(code.binary(value, "!==", literal(undefined)));
    return scalar(value);
  }

  /** For a text that is an array. Its first scan has only checked it. */
  #items(template: JsonTemplate): Value {
    const { code } = this.#attempt;
    return newList(this.#attempt, this.#site, add => {
      const scanAll = (): void =>
        code.loop(end => {
          const found = this.#declare(template, false);
          this.#value(found);
          add(this.#whole(found, `${this.#site} item`));
          this.#accept(
            `,${this.#space}`,
            () => {},
            () => code.break(end),
          );
        });
      this.#expect("[");
      code.if(code.unary("!", this.#sees("]")), scanAll);
      this.#expect("]");
    });
  }

  #whole(found: Found, site: Site): Value {
    if (!found.mayBeAbsent) return this.#made(found, site);
    const attempt = this.#attempt;
    const is = (state: number): Operand => attempt.code.binary(attempt.code.now(found.state), "===", state);
    const absent = (): Value =>
      choose(
        attempt,
        `${site} absent`,
        is(NULL),
        () => primitive(null),
        () => ABSENT,
      );
    return choose(attempt, `${site} maybe`, is(PRESENT), () => this.#made(found, site), absent);
  }

  #makeWhatEscapes(found: Found, site: Site, mayBeAbsent: boolean): void {
    if (this.#attempt.decisions.has(site, "escapes")) found.whole = this.#whole({ ...found, mayBeAbsent }, site);
    else
      for (const [name, field] of found.fields)
        this.#makeWhatEscapes(field, siteOf(site, name), mayBeAbsent || field.mayBeAbsent);
  }

  #read(found: Found | undefined, site: Site): Value {
    if (!found || found.whole) return found?.whole ?? ABSENT;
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
    this.#makeWhatEscapes(found, this.#site, false);
    return this.#read(found, this.#site);
  }
}

/** Gives nothing where a scanner would not gain. */
export function scannedJson(attempt: Attempt, site: Site, text: Value, exactly?: ExactParser): Value | undefined {
  const found = text.kind === "text" && attempt.guesses(site) && text.samples && templateOf(text.samples());
  if (!found || (attempt.decisions.has(site, "escapes") && !hasFixedFields(found.template))) return undefined;
  attempt.gains = true;
  return new Scanner(attempt, site, text, found.isSpaced, exactly).scan(found.template);
}

export const parseJson: BuiltIn = call => {
  const { attempt, site, args } = call;
  if (args.length !== 1) attempt.refuse("gives JSON.parse a reviver");
  return scannedJson(attempt, site, args[0]) ?? throwingFunction("any")(call);
};
