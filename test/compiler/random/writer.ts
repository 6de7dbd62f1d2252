// Writes random functions by filling the holes of the grammar's templates.
import type { Dice } from "./dice.ts";
import { BINDINGS, EXPRESSIONS, ITEM_TYPES, LEAVES, PARTS, STATEMENTS, VALUE_TYPES, WORDS } from "./grammar.ts";

interface Named {
  text: string;
  type: string;
  isAssignable?: boolean;
}

interface Place {
  /** What can be read here. */
  known: Named[];
  depth: number;
  /** What the enclosing function returns, or for a generator `*` and what it yields. */
  result: string;
  isInLoop?: boolean;
}

const pairOf = (type: string) => (/[\]?]$/.test(type) ? undefined : /^(.*?):(.*)$/.exec(type)?.slice(1));

/** The table's entries for a type, and for the family that it is of, with what `T` then means. */
function entriesFor(table: Record<string, string[]>, type: string) {
  const [, item, suffix] = /^(.*?)(\[\]|\?)?$/.exec(type)!;
  const general = suffix ? (table[`T${suffix}`] ?? []) : [];
  return { item, templates: [...(table[type] ?? []), ...(table[type] ?? []), ...general] };
}

function withParts(named: Named): Named[] {
  const item = named.type.endsWith("[]") && [
    ["$[0]", named.type.slice(0, -2).replace(/\??$/, "?")],
    ["$.length", "i"],
  ];
  const optional = named.type === "sums?" && [["$?.sum", "n?"]];
  const parts =
    PARTS[named.type] || item || optional || (pairOf(named.type)?.map((type, index) => [`$[${index}]`, type]) ?? []);
  return [
    named,
    ...parts.flatMap(([template, type]) => withParts({ text: template.replaceAll("$", named.text), type })),
  ];
}

export class Writer {
  /** Functions that stand outside the steps, by name. */
  readonly helpers = new Map<string, string>();
  readonly #dice: Dice;
  #names = 0;

  constructor(dice: Dice) {
    this.#dice = dice;
  }

  #name(place: Place, type: string, isAssignable = false) {
    const text = `v${this.#names++}`;
    place.known = [...place.known, ...withParts({ text, type, isAssignable })];
    return text;
  }

  #binding(place: Place, type: string): string {
    const dice = this.#dice;
    const pair = pairOf(type);
    if (pair && dice.percent(60)) return `[${pair.map(each => this.#name(place, each))}]`;
    const { item, templates } = entriesFor(BINDINGS, type);
    if (templates.length === 0 || dice.percent(75)) return this.#name(place, type, dice.percent(6));
    return this.#fill(dice.pick(templates), place, item);
  }

  #fill(template: string, place: Place, T: string, U = this.#dice.pick(ITEM_TYPES)) {
    const assigned = new Map<string, string>();
    let [last, unborn]: [string, Named[] | undefined] = ["", undefined];
    return template.replace(/([#@$])\(([^()]*)\)|@@/g, (_, sign, generic = "") => {
      const hole = generic.replace(/\bT\b/g, T).replace(/\bU\b/g, U);
      if (!sign) return last;
      if (sign === "@") {
        unborn ??= place.known;
        return (last = this.#name(place, hole));
      }
      if (sign === "$") {
        if (!assigned.has(hole)) assigned.set(hole, this.#dice.pick(this.#assignable(place, hole)).text);
        return assigned.get(hole)!;
      }
      // A loop's own names have no value yet in what it goes over.
      return this.#hole(
        hole,
        unborn && hole !== "loop" && /for \(const \S+( \S+)? (of|in) #|^for \(let/.test(template)
          ? { ...place, known: unborn }
          : place,
      );
    });
  }

  #assignable({ known }: Place, type: string) {
    return known.filter(each => each.isAssignable && each.type === type);
  }

  #hole(hole: string, place: Place): string {
    const inner = { ...place, depth: place.depth - 1 };
    if (hole in WORDS) return this.#dice.pick(WORDS[hole]);
    if (hole === "...") return this.#statements(inner, 1, 2);
    if (hole === "loop") return this.#statements({ ...inner, isInLoop: true }, 1, 2);
    if (hole === "result") return place.result.startsWith("*") ? "" : this.#expression(place.result, inner);
    if (hole.startsWith("*")) return `(${this.#function(["i"], hole, inner)})(${this.#expression("i", inner)})`;
    const [parameters, result] = hole.split(">");
    return result
      ? this.#function(parameters.split(",").filter(Boolean), result, inner)
      : this.#expression(hole, inner);
  }

  #leaf(type: string, place: Place): string {
    const dice = this.#dice;
    const known = place.known.filter(each => each.type === type);
    if (known.length > 0 && dice.percent(80)) return dice.pick(dice.percent(50) ? known.slice(-2) : known).text;
    const pair = pairOf(type);
    if (pair) return `[${pair.map(each => this.#leaf(each, place))}]`;
    if (type.endsWith("?"))
      return dice.percent(80) ? this.#leaf(type.slice(0, -1), place) : dice.pick(["null", "undefined"]);
    if (type.endsWith("[]") && (!LEAVES[type] || dice.percent(50)))
      return `[${dice.several(1, 3, () => this.#leaf(type.slice(0, -2), place))}]`;
    if (type === "x" && dice.percent(70)) return this.#leaf(dice.pick(["n", "s", "s?"]), place);
    const leaf = dice.pick(LEAVES[type]);
    return /^\d/.test(leaf) ? `(${leaf})` : leaf;
  }

  #expression(type: string, place: Place): string {
    const dice = this.#dice;
    // Only a source gives these, so they are handed on as they are.
    if (type === "fields" || type === "parsed") return place.known.find(each => each.type === type)!.text;
    if (type === "several") return `[${dice.several(2, 3, () => this.#expression(dice.pick(VALUE_TYPES), place))}]`;
    if (place.depth <= 0 || dice.percent(15)) return this.#leaf(type, place);
    if (dice.percent(4)) return this.#helperCall(type, place);
    const pair = pairOf(type);
    if (dice.percent(14)) return `(${this.#fill(dice.pick(EXPRESSIONS.T), place, type)})`;
    if (pair) return `[${pair.map(each => this.#hole(each, place))}]`;
    const { item, templates } = entriesFor(EXPRESSIONS, type);
    return `(${this.#fill(dice.pick(templates), place, item)})`;
  }

  #helperCall(type: string, place: Place) {
    const types = this.#dice.several(1, 2, () => this.#dice.pick(VALUE_TYPES));
    const name = `helper${this.#names++}`;
    this.helpers.set(name, this.function(types, type, place.depth - 1));
    return `${name}(${types.map(each => this.#hole(each, place))})`;
  }

  #declaration(place: Place) {
    const dice = this.#dice;
    const whole = place.known.findLast(each => each.type === "fields" || each.type === "parsed");
    const type = whole && dice.percent(30) ? whole.type : dice.pick(VALUE_TYPES);
    if (type === "n[][]" && dice.percent(70))
      return `let ${this.#name(place, "n[]", true)} = [1], ${this.#name(place, type, true)} = [];`;
    // Objects that are made here can be changed without a refusal.
    const fresh = {
      set: "new Set(#(s[]))",
      map: "new Map(#(s:n[]))",
      counts: "{ ada: #(n) }",
      d: "new Date(#(i) * 1e10)",
      o: EXPRESSIONS.o[0],
      c: EXPRESSIONS.c[0],
    }[type];
    const made =
      fresh ?? (type.endsWith("[]") ? dice.pick(["[]", "[...#(T)]", `[#(${type.slice(0, -2)})]`]) : undefined);
    const value = made && dice.percent(85) ? this.#fill(made, place, type) : this.#hole(type, place);
    if (dice.percent(25)) return `const ${this.#binding(place, type)} = ${value};`;
    return `${dice.percent(90) ? "let" : "var"} ${this.#name(place, type, true)} = ${value};`;
  }

  #statement(place: Place) {
    const dice = this.#dice;
    if (place.result.startsWith("*") && dice.percent(35))
      return this.#fill(dice.percent(80) ? "yield #(T);" : "yield* #(T[]);", place, place.result.slice(1));
    if (place.isInLoop && dice.percent(15))
      return this.#fill(`if (#(b)) ${dice.pick(["break", "continue"])};`, place, "");
    const lists = place.known.filter(
      each => each.isAssignable && ITEM_TYPES.includes(each.type.slice(0, -2)) && each.type.endsWith("[]"),
    );
    const U = lists.length > 0 ? dice.pick(lists).type.slice(0, -2) : dice.pick(ITEM_TYPES);
    const wantsChange = place.depth <= 0 || dice.percent(55);
    const fitting = (wantsChange ? CHANGES : CONTROLS).filter(({ needs }) =>
      needs.every(type => this.#assignable(place, type.replace("U", U)).length > 0),
    );
    return fitting.length > 0 ? this.#fill(dice.pick(fitting).template, { ...place }, "", U) : this.#declaration(place);
  }

  #statements(place: Place, least: number, most: number) {
    return this.#dice.several(least, most, () => this.#statement(place)).join(" ");
  }

  #function(parameters: string[], result: string, outer: Pick<Place, "known" | "depth">, blockChance = 15) {
    const dice = this.#dice;
    const place: Place = { known: outer.known, depth: outer.depth, result };
    const head = `(${parameters.map(type => this.#binding(place, type)).join(", ")})`;
    const isGenerator = result.startsWith("*");
    if (!isGenerator && !dice.percent(blockChance)) return `${head} => ${this.#expression(result, place)}`;
    const before = place.known.length;
    const body = `${dice.several(1, 2, () => this.#declaration(place)).join(" ")} ${this.#statements(place, 1, 3)}`;
    const own = place.known.slice(before).filter(each => each.isAssignable);
    const last =
      result === "several"
        ? `[${[...own.map(each => each.text), this.#hole("x", place)]}]`
        : this.#expression(result.replace("*", ""), { ...place, depth: Math.min(place.depth, 1) });
    if (isGenerator) return `function* ${head} { ${body} yield ${last}; }`;
    return `${dice.percent(80) ? `${head} =>` : `function ${head}`} { ${body} return ${last}; }`;
  }

  /** A function that sees only its parameters and what is captured. For the result `several`, it gives a mixed array. */
  function(parameters: string[], result: string, depth: number) {
    return this.#function(parameters, result, { known: [], depth }, 45);
  }
}

const ALL = STATEMENTS.map(template => ({
  template,
  needs: Array.from(template.matchAll(/\$\(([^()]*)\)/g), ([, type]) => type),
}));
const CHANGES = ALL.filter(({ needs }) => needs.length > 0);
const CONTROLS = ALL.filter(({ needs }) => needs.length === 0);
