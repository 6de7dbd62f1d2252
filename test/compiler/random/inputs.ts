// Records that are mostly as a program expects them, and now and then are not.
import type { Dice } from "./dice.ts";

const NAMES = ["ada", "Bo", " cy ", "a", "b-a-d", "a-very-long-name-of-many-parts-and-more", "12", "da da\t"];
const ODD_NAMES = [
  "",
  "zoë",
  "\u00a0é ",
  "Жора",
  "🔥",
  "%zz",
  "\0",
  "constructor",
  "__proto__",
  "label",
  '"q"',
  "a\\b",
];
const AMOUNTS = ["1", "25", "-3", "4.50", "7", "0", "12345", "12345678", "0.1", "123456789"];
const ODD_AMOUNTS = [
  ..."|-0|007|1e3| 8|8 |x|0x10|-|.5|5.|-.5|+4|1.2.3|1_0|Infinity|12px|1:|/1|-0.0|0b11|1234:678".split("|"),
  ..."999999999999999 9007199254740993 0.1234567890123 1.0000000000000002 4.35 2147483648 0.0000001".split(" "),
];
const NUMBERS = [0, 1, 2, 7, -3, 0.5, 2.25, 100, 1 / 3];
const ODD_NUMBERS = [-0, Number.NaN, Infinity, -Infinity, 2 ** 31, -(2 ** 31), 2 ** 53, 1e-320];
const ODD_JSON =
  String.raw`1e2 -0 1E-2 01 1. - 1e 12345678901234567890 1e999 null true tru "7" [] {} [1,] {"a":[{"b":null}]} "\u00e9\n" "\x" "\u12" "a\"b"`.split(
    " ",
  );

export class Inputs {
  readonly #dice: Dice;
  /** How many values in a hundred are awkward, though of the right type. */
  readonly #awkward: number;
  /** How many are of another type. */
  readonly #wrong: number;
  readonly #isSpaced: boolean;
  readonly #classes: Record<string, any>;

  constructor(dice: Dice, classes: Record<string, any>, isEven = false) {
    this.#dice = dice;
    this.#awkward = dice.pick([0, 5, 10, 25]);
    this.#wrong = isEven ? 0 : dice.pick([0, 0, 2, 4]);
    this.#isSpaced = dice.percent(30);
    this.#classes = classes;
  }

  #either<T>(usual: T[], odd: T[]) {
    return this.#dice.pick(this.#dice.percent(this.#awkward) ? odd : usual);
  }

  #line() {
    const dice = this.#dice;
    const day = `2024-0${1 + dice.below(9)}-1${dice.below(9)}`;
    const tags = dice.several(0, 4, () => this.#either(NAMES, ODD_NAMES)).join("|");
    const fields = [dice.below(9), this.#either(NAMES, ODD_NAMES), this.#either(AMOUNTS, ODD_AMOUNTS), day, tags];
    if (dice.percent(20)) fields.push("more");
    return fields.slice(0, dice.percent(2 * this.#wrong) ? dice.below(5) : undefined).join(",");
  }

  #json() {
    const dice = this.#dice;
    const isOdd = () => dice.percent(this.#wrong);
    const space = () => (isOdd() && isOdd() ? dice.pick(["", " ", "\t"]) : this.#isSpaced ? " " : "");
    const object = (fields: Record<string, unknown>) => {
      const entries = Object.entries(fields).filter(([, value]) => value !== undefined && !isOdd());
      if (isOdd()) entries.reverse();
      if (isOdd()) entries.push([dice.pick(["id", "other", "n\\u0061me"]), 5]);
      return `{${entries.map(([name, value]) => `"${name}":${space()}${isOdd() ? dice.pick(ODD_JSON) : value}`).join(`,${space()}`)}}`;
    };
    const text = () => JSON.stringify(this.#either(NAMES, ODD_NAMES));
    const line = object({
      extra: dice.pick([undefined, "null", object({ size: dice.below(9) })]),
      id: dice.below(9),
      name: text(),
      price: this.#either(AMOUNTS, ODD_JSON.slice(0, 9)),
      note: dice.pick([undefined, "null", text()]),
      ok: dice.percent(50),
      tags: this.#either(["[]", `[1,${text()}]`], ODD_JSON),
      user: object({ age: dice.pick(AMOUNTS), city: text() }),
    });
    if (!dice.percent(2 * this.#wrong)) return line;
    const at = dice.below(line.length + 1);
    return (
      line.slice(0, at) +
      dice.pick(["", "}", '"', "\t", ",", "\\"]) +
      line.slice(at + dice.pick([0, 1, 999]))
    ).toWellFormed();
  }

  of(type: string): any {
    const dice = this.#dice;
    if (type === "line") return this.#line();
    if (type === "json") return this.#json();
    if (type === "turns") return [dice.below(4), dice.below(3)];
    if (dice.percent(this.#wrong))
      return dice.pick([null, undefined, "5", 3, true, 4n, [], [1, 2], {}, new Array(2), new Date(5), { length: 1 }]);
    if (type.endsWith("[]")) return dice.several(0, dice.percent(5) ? 16 : 4, () => this.of(type.slice(0, -2)));
    if (type.endsWith("?")) return dice.percent(70) ? this.of(type.slice(0, -1)) : dice.pick([null, undefined]);
    if (type.includes(":")) return type.split(":").map(each => this.of(each));
    const makers: Record<string, () => unknown> = {
      n: () => this.#either(NUMBERS, ODD_NUMBERS),
      i: () => dice.below(6) - 1,
      s: () => this.#either(NAMES, [...ODD_NAMES, ...ODD_AMOUNTS.slice(0, 6), "\ud800"]),
      b: () => dice.percent(50),
      d: () => new Date(dice.below(1000) * 1e9),
      x: () => this.of(dice.pick(["n", "s", "b", "n?"])),
      o: () => ({
        id: this.of("i"),
        name: this.of("s"),
        price: this.of("n"),
        note: this.of("s?"),
        sizes: this.of("n[]"),
      }),
      c: () => new this.#classes[this.#either(["Item"], ["Box"])](dice.pick(NUMBERS), this.of("s")),
      set: () => new Set(dice.several(0, 3, () => this.of("s"))),
      map: () => new Map(dice.several(0, 3, () => [this.of("s"), this.of("n")])),
      counts: () => ({ ada: this.of("n"), a: this.of("n") }),
      point: () => Array.from({ length: dice.percent(this.#wrong) ? 2 : 3 }, () => this.of("n")),
    };
    return makers[type]();
  }

  /** As a file has them. */
  bytesOf(lines: string[]) {
    const end = this.#isSpaced ? "\r\n" : "\n";
    return Buffer.from(lines.join(end) + (this.#wrong > 0 || lines.at(-1) === "" ? end : ""));
  }
}
