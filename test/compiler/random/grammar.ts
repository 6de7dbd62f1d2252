// What random functions are made of. To try a new built-in, add a line that uses it.
//
// A type is `n` (number), `i` (small integer), `s` (string), `b` (boolean), `o` (an order), `c` (an instance), `d` (date),
// `x` (anything), `set`, `map`, `counts` (an object used as a map), a few for keys and totals,
// `T[]`, `T?` (may be missing) or `K:V` (a pair).
// In a template, `#(type)` is an expression, and `#(a,b>type)` a function. `T` is the type that is asked for, and `U` any.

const lines = (text: string) => text.trim().split(/\s*(?:\n|;;)\s*/);

export const ITEM_TYPES = ["n", "n", "s", "s", "i", "o", "c", "s:n"];
export const VALUE_TYPES = [
  ...ITEM_TYPES,
  ..."b d x set map counts n[] s[] o[] c[] i[] n? s? o? n[]? s:n[] n[][] s[][]".split(" "),
];

/** What can be read from a variable, which stands for the `$`. */
export const PARTS: Record<string, [template: string, type: string][]> = Object.fromEntries(
  Object.entries({
    line: `$ s;; $.split(",") fields;; $.split(",") s[]`,
    fields: `$ s[];; $[1] s;; $[2] s;; $[3] s;; $[4] s;; $[5] s?;; Number($[0]) i;; Number($[2]) n;; (+$[2]) n
      parseFloat($[2]) n;; parseInt($[2]) n;; $[4].split("|") s[];; $[3].split("-").map(Number) n[];; new Date($[3]) d`,
    json: "JSON.parse($) parsed",
    parsed: `$.id i;; $.name s;; $.price n;; $.note s?;; $.ok b;; $.user.age n;; $.user.city s;; $.extra?.size n?
      ({ ...$, id: 7 }).id i;; ({ ...$, id: 7 }).note s?;; ({ id: 7, ...$.user }).age n;; ("note" in $) b;; $.hasOwnProperty("extra") b
      (({ id, ...rest }) => rest.id ?? rest.name)($) s;; JSON.stringify({ ...$.user, id: $.id }) s;; Object.keys($.user) s[]
      $.missing s?;; $.user["age"] n`,
    o: "$.id i;; $.name s;; $.price n;; $.note s?;; $.sizes n[]",
    c: "$.x n;; $.name s;; $.label s;; $.double n;; $.scaled(3) n",
    point: "$ n[];; $[0] n;; $[1] n;; $[2] n",
    i: "$ n",
    sums: "$.n n;; $.sum n",
    tally: "$.n n;; $.sum n;; $.mean n",
    meter: "$.take(2) n;; $.reading s",
    tuple: "$[0] s;; $[1] i",
    key: "$.name s;; $.at[0] i",
    "o?": "$?.name s?;; $?.price n?",
  }).map(([type, text]) => [type, lines(text).map(line => /^(.*) (\S+)$/.exec(line)!.slice(1) as [string, string])]),
);

export const LEAVES: Record<string, string[]> = {
  n: lines(
    "0;;1;;2;;0.5;;(-0);;(-1.25);;1e21;;NaN;;Infinity;;2147483647;;Math.PI;;FACTOR;;CONFIG.rate;;SHARED.value.rate",
  ),
  i: lines("0;;0;;1;;1;;2;;3;;(-1);;(-2);;7;;COLUMN"),
  s: lines(
    `"";;"a";;"ada";;"-";;" ";;"é";;"Ж";;"12";;"2024-0";;"a-very-long-name-of-many-parts-and-more";;'"\\n\\\\';;MARK;;CONFIG.name`,
  ),
  b: lines("true;;false;;CONFIG.isOn"),
  o: lines(`({ id: 1, name: "one", price: 2.5, note: null, sizes: [1, 2] });;ORDER`),
  c: lines(`new Item(1, "it");;new Box(2, "box")`),
  d: lines("new Date(86400000)"),
  sums: lines("({ n: 1, sum: 0.5 })"),
  tally: lines("new Tally(1, 0.5)"),
  meter: lines("new Meter(0);; new Gauge(3)"),
  tuple: lines(`["a", 1]`),
  key: lines(`({ name: "a", at: [1, true] })`),
  x: lines("null;;undefined;;LOOSE"),
  set: lines(`WORDS;;SHARED.value.words;;new Set();;new Set(["a"])`),
  map: lines("RATES;;SHARED.value.rates;;new Map()"),
  counts: lines("PRICES;;({});;({ ada: 1, 7: 2 })"),
  "n[]": lines("TABLE;;SHARED.value.table;;[];;[3, 1, 2]"),
  "s[]": lines(`[];;["b", "a"];;NAMES`),
};

const CLASS_PATTERNS =
  String.raw`/\s+/ /\W+/g /[^a-z]/g /[a-z']+/gi /\p{L}+/gu /\p{L}+/g /-/g /./gs /\d/ /[^]+/g /\|/g /[\]a]+?/g /a/y`.split(
    " ",
  );
const PATTERNS = [
  ...CLASS_PATTERNS,
  "/a/",
  "/[a-z]+/",
  "/\\d+/g",
  "/(\\w)(\\d)?/",
  "/^.?o/i",
  "/[-| ]/g",
  "/(?<first>.)/u",
  "PATTERN",
];

/** Holes that are filled from a list. */
export const WORDS: Record<string, string[]> = {
  arithmetic: "+ + - * * / % ** & | ^ << >> >>>".split(" "),
  comparison: "< <= > >= === !== == !=".split(" "),
  math: "abs ceil floor round trunc sign sqrt cbrt exp expm1 log log2 log10 log1p fround sin cos tan asin acos atan sinh cosh tanh clz32".split(
    " ",
  ),
  math2: "min max pow hypot atan2 imul".split(" "),
  pattern: PATTERNS,
  separator: [..."aa,,--| é.0"].map(each => `"${each}"`).concat(`"da"`, `"--"`, `""`, `"Ж"`, "MARK"),
  cleaning:
    "trim trimStart trimEnd toLowerCase toUpperCase normalize toString valueOf toWellFormed toLocaleLowerCase".split(
      " ",
    ),
  globalPattern: [...CLASS_PATTERNS, "/(\\w)(\\d)?/g", "/(?<first>a)|-/g", "/a*/g", "PATTERN"],
  dateText:
    lines(`"2024-02-29";; "2023-02-29";; "1969-12-31T23:59:59.999Z";; "2000-03-01T24:00:00Z";; "0001-01-01";; "2024-13-01"
    "2100-02-28T01:02:03Z";; "2024-01-31T10:00:00.5+01";; "9999-12-31T23:59:60Z"`),
  dateSetter: "Time FullYear UTCMonth Date UTCDate Hours UTCHours UTCMinutes Milliseconds".split(" "),
  datePart: `Time FullYear Date Hours Seconds Milliseconds TimezoneOffset UTCFullYear UTCMonth UTCDate UTCDay UTCHours
    UTCMinutes UTCSeconds UTCMilliseconds`.split(/\s+/),
  numberTest: "isNaN isFinite Number.isNaN Number.isFinite Number.isInteger Number.isSafeInteger".split(" "),
  coding: "encodeURI encodeURIComponent decodeURI decodeURIComponent".split(" "),
  sort: ["toSorted", "slice().sort"],
  byNumber: lines(`(a, b) => a - b;; (a, b) => b - a;; (a, b) => a % 3 - b % 3;; (a, b) => (a < b ? -1 : 1);; compare
    (a, b) => { if (a > b) return -1; if (a < b) return 1; return 0; };; (a, b) => Math.abs(a) - Math.abs(b) || b - a`),
  byText: lines(`undefined;; compare;; (a, b) => a.localeCompare(b);; (a, b) => b.length - a.length || compare(b, a)
    (a, b) => (a > b ? -1 : 1);; (a, b) => a - b`),
  byOrder: lines(`(a, b) => a.price - b.price;; (a, b) => compare(a.name, b.name) || b.id - a.id
    (a, b) => (a.id !== b.id ? b.id - a.id : a.name.localeCompare(b.name));; ({ id: a }, { id: b }) => a - b
    (a, b) => compare(a.note, b.note);; (a, b) => a.id - b.price`),
};

export const EXPRESSIONS: Record<string, string[]> = {
  n: lines(`#(n) #(arithmetic) #(n);; #(n) #(arithmetic) #(n);; #(n) #(arithmetic) #(i);; #(n?) #(arithmetic) #(n);; #(s) * #(n)
    #(b) + #(n);; -#(n);; ~#(n);; +#(s);; -#(x);; +#(s?);; Number(#(s));; Number(#(x));; parseFloat(#(s));; parseInt(#(s))
    Number.parseInt(#(s), 10);; parseInt(#(s), 16);; parseInt(#(n));; Math.#(math)(#(n));; Math.#(math2)(#(n), #(n))
    Math.max(...[#(n), #(n?)], 0);; #(s).charCodeAt(#(i));; #(d).get#(datePart)();; #(d) - #(d);; Date.parse(#(s))
    Date.UTC(2020, #(i));; #(n[]).reduce((a, b) => a + b, 0);; #(n[]).reduce(#(n,n,i>n));; #(U[]).reduce(#(n,U>n), #(n))
    #(c).scaled(#(n));; #(c).double;; #(o).price;; #(s:n)[1];; Item.twice(#(n));; CONFIG.scale(#(n));; CONFIG.half
    Math.max(...#(n[]));; Math.min(#(n), ...#(n[]));; Math.max(...#(map).values());; Date.parse(#(dateText))
    #(meter).take(#(n));; #(meter).gap(#(meter));; (m => #(n[]).map(n => m.take(n)).at(-1) + m.take(1))(#(meter))
    #(n[]).concat(1)[0];; #(i)`),
  i: lines(`#(s).length;; #(U[]).length;; #(s).indexOf(#(separator));; #(s).indexOf(#(s), #(i));; #(s).lastIndexOf(#(s))
    #(s).search(#(pattern));; #(i) + #(i);; #(i) - #(i);; #(n) & 3;; #(i) % 3;; #(U[]).findIndex(#(U,i>b));; #(s[]).indexOf(#(s))
    #(n[]).indexOf(#(n));; #(U[]).findLastIndex(#(U,i>b));; #(set).size;; #(map).size;; #(s).localeCompare(#(s));; #(o).id`),
  s: lines(`#(s) + #(s);; #(s) + #(n);; #(x) + #(s);; \`\${#(s)}:\${#(n)}\`;; \`<\${#(s?)}\${#(b)}\`;; String(#(n));; String(#(s?))
    #(s).#(cleaning)();; #(s).trim();; #(s).slice(#(i));; #(s).slice(#(i), #(i));; #(s).slice(#(n?), #(n?));; #(s).substring(#(i), #(i))
    #(s).substring(#(n));; #(s).substr(#(i), 2);; #(s).charAt(#(i));; #(s).charAt(#(n));; #(s).padStart(#(i), #(s));; #(s).padEnd(4)
    #(s).repeat(#(i) % 3);; #(s).concat(#(n));; #(s).replace(#(pattern), "[$&]");; #(s).replace(#(s), #(s))
    #(s).replaceAll(#(separator), "_");; #(s).replaceAll(/\\W/g, "");; #(s).split(#(separator))[0];; #(s[]).join(#(s));; #(n[]).join()
    #(s?[]).join(#(s?));; #(n).toFixed(#(i) & 3);; #(n).toString(2);; #(n).toPrecision(3);; #(n).toExponential();; typeof #(x)
    typeof #(U?);; #(coding)(#(s));; String.fromCharCode(97 + #(i));; String.fromCodePoint(955 + #(i));; #(d).toISOString()
    #(s).replace(#(globalPattern), #(separator));; #(s).replaceAll(#(globalPattern), "");; #(s).replace(#(globalPattern), #(s,x>s))
    #(s).replace(#(globalPattern), (...all) => all.length + all[1] + all[2]);; #(s).toLowerCase();; #(s).toUpperCase();; #(d).toDateString()
    #(d).toUTCString();; [#(s), #(n), #(b)].join(#(s));; JSON.stringify(#(U));; JSON.stringify([#(s), #(n), #(x)])
    JSON.stringify({ a: #(s?), 1: #(U[]), b: { c: #(b), d: undefined } })
    (m => { for (const n of #(n[])) if (#(b)) m.take(n); return m.reading; })(#(meter))
    #(c).label;; #(o).name;; #(s:n)[0];; #(s?) || #(s)`),
  b: lines(`#(n) #(comparison) #(n);; #(n) #(comparison) #(n);; #(s) #(comparison) #(s);; #(s) #(comparison) #(s);; #(i) #(comparison) #(i)
    #(s) #(comparison) #(n);; #(n?) #(comparison) #(n?);; #(s?) #(comparison) #(s);; #(x) #(comparison) #(x);; #(d) < #(d);; #(U) === #(U)
    #(U?) == null;; #(U?) !== undefined;; #(U?) === null;; !#(x);; !#(U?);; Boolean(#(n));; #(b) && #(b);; #(b) || #(b)
    #(s).startsWith(#(s));; #(s).endsWith(#(s));; #(s).includes(#(s));; #(s).startsWith(#(separator));; #(s).endsWith(#(separator))
    #(s).includes(#(separator));; /^[a-c]|5/.test(#(s));; PATTERN.test(#(s));; new RegExp("d.", "i").test(#(s?));; #(numberTest)(#(n))
    #(numberTest)(#(x));; #(U[]).some(#(U>b));; #(U[]).every(#(U,i>b));; #(U[]).includes(#(U));; #(n[]).includes(NaN);; #(set).has(#(s))
    #(map).has(#(s));; #(s) in #(counts);; "note" in #(o);; "label" in #(c);; Array.isArray(#(x))
    #(U) instanceof Box;; #(c) instanceof Item;; #(x) instanceof Object;; Object.hasOwn(#(counts), #(s));; #(o).hasOwnProperty("note");; Object.is(#(n), #(n))`),
  o: lines(`{ id: #(i), name: #(s), price: #(n), note: #(s?), sizes: #(n[]) };; { id: #(i), name: #(s), price: #(n), sizes: [] }
    { name: #(s), id: 2, price: #(n), note: "n", sizes: [#(n)], 3: true };; { ...{ id: #(i), name: "", price: 1, sizes: [] }, name: #(s) }
    { ...#(o), price: #(n) };; { note: "first", ...#(o?), ...#(o) };; Object.assign({}, #(o), { name: #(s) });; (({ note, ...rest }) => rest)(#(o))`),
  sums: lines("{ n: 1, sum: #(n) };; { n: #(i), sum: #(n) }"),
  tally: lines("new Tally(1, #(n));; new Tally(#(i), #(n));; #(tally).plus(#(tally))"),
  meter: lines("new Meter(#(n));; new Gauge(#(n))"),
  tuple: lines("[#(s), #(i)];; [#(s), #(n), #(s?)]"),
  key: lines("{ name: #(s), at: [#(i), #(b)] };; { at: [#(i)], name: #(s) }"),
  c: lines("new Item(#(n), #(s));; new Item(#(n));; new Box(#(n), #(s));; Item.of(#(s));; #(c).moved(#(n))"),
  d: lines(
    "new Date(#(i) * 1e10);; new Date(2024, #(i), #(i));; new Date(#(d));; new Date(#(n));; new Date(#(dateText));; new Date(#(s));; new Date(#(n) * -1e11)",
  ),
  x: lines(
    `#(n);; #(s);; #(b);; #(n?);; #(s?);; #(b) ? #(n) : #(s);; #(n) && #(s);; #(s) || #(n);; #(x) + #(x);; void #(n);; #(x) ?? #(n)`,
  ),
  set: lines("new Set(#(s[]));; new Set(#(s));; new Set(#(set)).add(#(s));; new Set(#(s[]?))"),
  map: lines("new Map(#(s:n[]));; new Map(#(map)).set(#(s), #(n))"),
  counts: lines(
    `{ a: #(n), ada: #(n) };; #(s[]).reduce((all, key) => { all[key] = (all[key] || 0) + 1; return all; }, {})
    { ...#(counts), [#(s)]: #(n) };; { ...CONFIG, scale: 1 }`,
  ),
  "n?": lines(
    "#(map).get(#(s));; #(counts)[#(s)];; #(counts).ada;; #(s).codePointAt(#(i));; #(o?)?.price;; #(s?)?.length;; #(n[]?)?.[#(i)]",
  ),
  "s?": lines(`#(s)[#(i)];; #(s)[#(n)];; #(s).at(#(i));; #(s).match(#(pattern))?.[0];; /(\\d)-(.)/.exec(#(s))?.[2];; #(o).note;; #(s?)?.trim().slice(1)
    #(s).split(#(separator))[#(i)];; /(?<first>[a-z])/.exec(#(s))?.groups.first`),
  "n[]": lines(
    `#(s[]).map(Number);; #(n[]).#(sort)(#(byNumber));; #(o).sizes;; Object.values({ a: #(n), 1: #(n) });; [...#(U[]).keys()]
    [...#(map).values()];; new Array(#(i) % 5).fill(#(n));; Array(#(i) & 3);; Array(#(n), #(n));; Object.values(#(counts))`,
  ),
  "s[]":
    lines(`#(s).split(#(separator));; #(s).split(#(separator));; #(s).split(/[-| ]+/);; #(s).split("-", #(i));; [...#(s)];; [...#(set)]
    #(s).split(#(pattern));; #(s).match(#(globalPattern)) || [];; [...#(s).matchAll(#(globalPattern))].map(m => m[0] + m.index)
    [...#(map).keys()];; Array.from(#(set).values());; #(s).toLowerCase().split(#(globalPattern))
    #(s).match(/\\w/g) ?? [];; #(s[]).#(sort)(#(byText));; Object.keys(#(counts));; Object.keys(#(o));; #(s[]).filter(Boolean)
    #(i[]).map(i => "2024-0" + i + "-1" + (i & 1)).#(sort)(#(byText));; #(s[]).map(s => #(s) + s).#(sort)(#(byText))`),
  "n[][]": lines(`grouped(#(n[]), #(n,n>b))`),
  "s[][]": lines(`grouped(#(s[]), #(s,s>b))`),
  "c[]": lines("#(c[]).#(sort)((a, b) => a.compareTo(b));; #(c[]).#(sort)((a, b) => b.compareTo(a) || a.x - b.x)"),
  "o[]": lines("#(o[]).#(sort)(#(byOrder))"),
  "s:n[]": lines(
    `[...#(map)];; [...#(map).entries()];; Object.entries(#(counts));; Object.entries({ b: #(n), a: #(n) });; #(s:n[]).#(sort)(([, a], [, b]) => b - a)
    #(s[]).map(s => [s + "/" + #(s), #(n)])`,
  ),
  "T[]":
    lines(`[#(T)];; [#(T), #(T)];; [#(T), #(T), #(T), #(T)];; [#(T), ...#(T[])];; #(U[]).map(#(U>T));; #(U[]).map(#(U,i>T))
    #(T[]).filter(#(T,i>b));; #(T[]).slice(#(i));; #(T[]).slice(#(i), #(i));; #(T[]).concat(#(T[]), [#(T)]);; #(U[]).flatMap(#(U>T[]))
    [#(T[]), #(T[])].flat();; #(T[]).toReversed();; [...#(T[])].reverse();; Array.from({ length: #(i) % 5 }, #(x,i>T));; Array.of(#(T))
    Array.from(#(U[]), #(U>T));; [...#(T[]).values()];; [...#(T[]).entries()].map(([, item]) => item);; [...#(*T)];; #(b) ? [#(T)] : []
    #(T[]).reduce((all, item) => (all.push(item), all), []);; #(T[]).slice().fill(#(T), #(i));; Array(#(i) & 3).fill(#(T))`),
  "T?": lines(
    "#(T);; #(b) ? #(T) : null;; #(b) ? undefined : #(T);; #(T[])[#(i)];; #(T[]).at(#(i));; #(T[]).find(#(T>b));; #(T[]).findLast(#(T>b));; [...#(T[])].pop()",
  ),
  T: lines(`#(b) ? #(T) : #(T);; #(b) ? #(T) : #(T);; #(T?) ?? #(T);; (#(U>T))(#(U));; (#(U,i>T))(#(U), #(i));; (#(>T))();; #(x), #(T)
    [#(T), #(T)][#(i) & 1];; ({ a: #(T), b: #(U) }).a;; ((a = #(T)) => a)(#(T?) ?? undefined);; ((...all) => all[1])(#(U), #(T))`),
};

/** How a parameter or a declaration may take a value apart. `@(type)` is a new name. */
export const BINDINGS: Record<string, string[]> = {
  o: lines(
    `{ id: @(i), name: @(s) };; { price: @(n), note: @(s?) = "none" };; { sizes: [@(n?), @(n) = 4] };; { sizes: @(n[]) }`,
  ),
  c: lines("{ x: @(n), label: @(s) }"),
  parsed: lines("{ id: @(i), user: { city: @(s) }, note: @(s?) = null }"),
  fields: lines(`[@(s), @(s), @(s)];; [, @(s), , @(s), ...@(s[])];; [@(s), , , , @(s) = "", @(s) = "z"]`),
  "T[]": lines("[@(T?), @(T?)];; [@(T?), ...@(T[])]"),
};

/**
 * `#(...)` is more statements, and `#(loop)` those of a loop. `$(type)` is a variable that the function has declared, and
 * a second is the same one. Names that `@` brings in last to the end of the template. Every loop must end, even one that
 * takes an item out of its Set and puts it back.
 */
export const STATEMENTS = lines(
  `if (#(b)) { #(...) };; if (#(b)) { #(...) } else { #(...) };; if (#(b)) return #(result);
  if (#(x)) { #(...) return #(result); };; if (#(n) === 7) throw new RangeError(#(s));;; if (#(i) === 2) NAMES[0] = "changed";
  for (const @(U) of #(U[])) { #(loop) };; for (const @(U) of #(U[])) { #(loop) };; { let turns = 0; for (const [@(s), @(n)] of #(map)) { if (++turns > 9) break; #(loop) } }
  { let turns = 0; for (const @(s) of #(set)) { if (++turns > 9) break; #(loop) } };; for (const @(U) of #(*U)) { #(loop) };; for (const [@(i), @(U)] of #(U[]).entries()) { #(loop) }
  for (let @(i) = 0; @@ < 3; @@++) { #(loop) };; for (let @(i) = #(i) % 5; @@ > 0; @@--) { #(loop) }
  { let @(i) = 0; while (@@++ < 4 && #(b)) { #(loop) } };; { let @(i) = 0; do { #(loop) } while (++@@ < 2); };; #(U[]).forEach(#(U,i>x));
  switch (#(i)) { case 0: { #(...) } case 1: { #(...) } break; default: { #(...) } case 3: { #(...) } }
  switch (#(i)) { case 0: const own = #(n); if (own > 1) break; case 1: let later = #(s); { #(...) } if (later) break; default: { #(...) } }
  { let @(i) = 0; @@_: while (@@++ < 3) { for (const each of #(n[])) { if (each > 1) continue @@_; if (#(b)) break @@_; } #(loop) } }
  switch (#(s)) { case "ada": return #(result); case #(s): { #(...) } };; try { #(...) } catch { return #(result); }
  $(n) = #(n);;; $(n) #(arithmetic)= #(n);;; $(n) += #(n);;; $(n)++;;; $(n) = --$(n) * $(n)++;;; $(s) = #(s).slice(0, 30);;; $(s) += #(i);
  $(b) &&= #(b);;; $(b) ||= #(b);;; $(n?) ??= #(n);;; $(s?) = #(s?)?.slice(0, 30);;; $(x) = #(n?);;; $(o) = #(o);;; $(o?) = #(o?);;; $(c) = #(c);
  $(n[]) = #(n[]).slice(0, 5);;; [$(n), $(s)] = [#(n), "t"];;; $(o).price = #(n);;; $(o).id++;;; $(o).extra = #(n);;; $(o).sizes = [#(n)];
  if ($(o).sizes.length < 6) $(o).sizes.push(#(n));;; $(c).x += #(n);;; $(c).grow();;; $(s:n)[1] = #(n);;; $(counts)[#(s)] = #(n);
  if ($(U[]).length < 6) $(U[]).push(#(U));;; if ($(n[]).length < 6) $(n[]).unshift(#(n));;; $(U[])[#(i) & 3] = #(U);;; $(U[]).pop();
  $(U[]).shift();;; $(U[]).reverse();;; $(n[]).sort(#(byNumber));;; $(n[])[0] += #(n);;; for (const @(o) of $(o[])) @@.price += #(n);
  if ($(set).size < 6) $(set).add(#(s).slice(0, 2));;; $(set).delete(#(s));;; if ($(map).size < 6) $(map).set(#(s), #(n));
  $(o[])[0] = $(o);;; $(o).sizes = $(n[]);;; $(n[]) = $(o).sizes;;; (#(b) ? $(o) : #(o)).price += 1;;; (#(b) ? $(n[]) : [1]).pop();
  [$(o), $(o)].forEach(each => each.id++);;; (list => list.length < 6 && list.push(#(U)))($(U[]));;; $(o[]).at(-1).id = #(i);
  for (const @(n) of [$(n[])][#(i) & 0]) if ($(n[]).length < 5) $(n[]).push(@@);;; $(n[]).forEach((n, i, all) => { all[i] = n + all[0]; });
  { const before = $(U[]).slice(1); $(U[]).reverse(); $(U[]) = before; };; { const { price } = $(o); $(o).price = 4; $(n) = price; }
  if ($(n[][]).length < 5) $(n[][]).push($(n[]));;; if ($(n[][]).length < 5) $(n[][]).push(($(n[]) = [#(n)]));;; $(n[]) = [];
  if ($(n[][]).at(-1)?.length < 4) $(n[][]).at(-1).push(#(n));;; for (const @(n[]) of $(n[][])) if (@@.length < 4) @@.push(#(n));
  if ($(s[][]).length < 5) $(s[][]).push([]);;; if ($(s[][])[0]?.length < 4) $(s[][])[0].push(#(s));;; $(n[][])[0]?.sort(#(byNumber));
  for (const @(n) of #(n[]).slice(0, 4)) { if (#(b)) $(n[][]).push($(n[]) = []); if ($(n[]).length < 5) $(n[]).push(@@); }
  for (const @(s) in #(counts)) { #(loop) };; for (const @(s) in #(o?)) { #(loop) };; new Map(#(map)).forEach(#(n,s>x));;; new Set(#(set)).forEach(#(s>x));
  if ($(U[]).length < 6) $(U[]).push(#(U), ...#(U[]).slice(0, 3));;; if ($(n[]).length < 4) $(n[]).push(...$(n[]));;; $(U[]).splice(#(i), 1);
  if ($(n[]).length < 6) $(n[]).splice(#(i) % $(n[]).length, 1, #(n));;; $(d).set#(dateSetter)(#(i));;; Object.assign($(o), { price: #(n), more: #(s) });;; $(c).extra = #(s);
  $(map).forEach((n, s) => $(map).size < 12 && $(map).set(s.slice(0, 1), n + 1));;; for (const @(s) in $(counts)) $(counts)[@@[0] + "+"] = 1;
  for (const @(s) of $(set)) if (@@.length < 3) $(set).add(@@ + "+");;; for (const [@(s)] of $(map)) $(map).delete(#(s));
`.replaceAll(";;;", "; ;;"),
);

/** What the functions may capture. `task` counts the tasks, and `broadcast` makes a broadcast. */
export const CAPTURED: Record<string, string> = {
  FACTOR: "[1.5, 2, -0][task % 3]",
  COLUMN: "[1, 1, 2][task % 3]",
  MARK: `["-", "a", "Ж"][task % 3]`,
  LOOSE: `[4, null, "4", undefined][task % 4]`,
  TABLE: `[[5, 0.5, -1], [2, NaN], [1, , "3"]][task % 3]`,
  NAMES: `["ada", "Bo", "cy"].slice(task % 2)`,
  WORDS: `new Set(["ada", "a", String(task)])`,
  RATES: `new Map([["ada", 2 + task], ["Bo", 0.5], ["", -1]])`,
  PRICES: "task % 2 ? { Bo: 4 } : { ada: 1.5, a: 2 }",
  ORDER: `{ id: task, name: "kept", price: 9, sizes: [1] }`,
  PATTERN: "[/a|1/, /[bd]/i, /a/g][task % 3]",
  CONFIG: `{ rate: task % 3 === 2 ? "2" : 0.25, name: "cfg" + task, isOn: task % 2 === 0, scale(by) { return by * this.rate; },
    get half() { return this.rate / 2; } }`,
  SHARED: `broadcast({ rate: 3 + task, words: new Set(["Bo", "b"]), rates: new Map([["a", task]]), table: [4, task] })`,
  CENTRES: `[[[0, 1, 2], [5, -5, 0.5], [2, 2, 2], [0, 1, 2], [9, 1, 0]], [[1, NaN, 1], [3, 3, 3]], [[1, 2, 3], [4, "5"]], []][task % 4]`,
  grouped: `(items, belongs) => { const groups = []; let group = null;
    for (const item of items) { if (!group || !belongs(group[0], item)) groups.push((group = [])); group.push(item); }
    return groups; }`,
  compare: "(a, b) => (a < b ? -1 : a > b ? 1 : 0)",
};

export const CLASSES = `
class Item {
  static twice(n) { return 2 * n; }
  static of(text) { return new Item(text.length, text); }
  unit = "kg";
  constructor(x, name = "unnamed") { this.x = x; this.name = name; }
  get label() { return this.name + "#" + this.x; }
  get double() { return Item.twice(this.x); }
  scaled(by) { return this.x * by; }
  moved(by) { return new Item(this.x + by, this.name); }
  grow() { this.x++; }
  compareTo(other) { return this.name.localeCompare(other.name) || other.x - this.x; }
}
class Box extends Item {
  depth = 2;
  constructor(x, name) { super(x + 1, name); if (x > 2) this.depth = x; }
  get label() { return "box " + super.label; }
  scaled(by) { return [by].map(each => super.scaled(each))[0] * this.depth; }
}
class Tally {
  constructor(n, sum) { this.n = n; this.sum = sum; }
  get mean() { return this.sum / this.n; }
  plus(other) { return new Tally(this.n + other.n, this.sum + other.sum); }
  add(other) { this.n++; this.sum += other.mean; return this; }
}
class Meter {
  #total = 0;
  #last;
  #seen = [];
  constructor(start) { if (start > 1) this.#total = start; }
  get #isHigh() { return this.#total > 4; }
  #note(n) { this.#last ??= n; if (this.#seen.length < 3) this.#seen.push(n); }
  take(n) { this.#note(n); if (this.#isHigh) this.#total--; else this.#total += n; return this.#total; }
  gap(other) { return this.#total - other.#total; }
  get reading() { return this.#total + ":" + this.#last + this.#seen.join(); }
}
class Gauge extends Meter {
  #total = 1;
  take(n) { return super.take(n) + this.#total++; }
}`;
