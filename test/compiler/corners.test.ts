// Programs that a compiler could easily get wrong, and that random ones are slow to come upon.
import { expect, test } from "vitest";
import { copyRecord } from "#records";
import { judge } from "./random/in-process.ts";

const RECORDS = Array.from({ length: 8 }, (_, i) => `${i},a-b,${i % 3}`);

/** A declaration of what is captured, if anything is, and then each step's kind and function. */
const CORNERS: Record<string, [captured: Record<string, string>, ...steps: string[]]> = {
  "a Set that grows while it is gone through": [
    {},
    `map line => { const seen = new Set(line.split(",")); for (const s of seen) if (s.length < 3) seen.add(s + "+"); return seen; }`,
  ],
  "an array that grows by another name while it is gone through": [
    {},
    `map line => { const all = line.split(/,/), box = new Map([[1, all]]); for (const s of box.get(1)) if (all.length < 5) all.push(s); return all.join(); }`,
  ],
  "a generator that changes what it has given": [
    {},
    "flatMap function* (line) { const o = { n: 0 }; for (const part of line.split(',')) { o.n += part.length; yield o; } }",
  ],
  "a step that changes an object which comes twice": [
    {},
    "flatMap line => { const o = { n: line.split(',').length }; return [o, o]; }",
    "map o => (o.n++, o)",
  ],
  "a separator that turns out undefined": [{}, "map line => line.split(',').join(line < '4' ? undefined : '+')"],
  "one of two captured objects, which a later step changes": [
    { A: "{ n: 0 }", B: "{ n: 0 }" },
    "map line => (line.split(',')[2] === '0' ? A : B).n",
    "map n => [n, A.n++, B.n++]",
  ],
  "a captured date, which a later step changes": [
    { DAY: "new Date(0)" },
    "map line => line.split(',').length + DAY.getTime()",
    "map n => DAY.setTime(n)",
  ],
  "a loop that at first seems never to end": [
    {},
    "map line => (delete line.none, line)",
    "map line => { let i = 0; do line += line.split(',')[0]; while (++i < 2); return line; }",
  ],
  "a bigint in a comparator": [{}, "map line => line.split(',').sort((a, b) => (a > 1n) - (b > 1n))"],
  "a missing item of an array that may be missing": [
    {},
    "map line => { const [n] = line.split(','); const some = n < 2 ? null : n < 4 ? [1] : [1, 2]; return some?.[2]; }",
  ],
  "a private method, called by a step that is not compiled": [
    {
      Secret:
        "class { constructor(n) { this.n = n; } #twice() { return 2 * this.n; } tell() { return this.#twice(); } }",
    },
    "map line => new Secret(line.split(',').length)",
    "map secret => secret.tell()",
  ],
  "a closure over one turn of a loop": [
    {},
    "map line => { let sum = 0; for (let i = 0, first = () => i; i < line.split(',').length; i++) sum += first(); return sum; }",
  ],
  "a function and a var of one name": [
    {},
    "map line => { function size() { return 1; } var size = line.split(',').length; return size; }",
  ],
  "a function that a block of sloppy code gives to its function": [
    { size: "() => 0" },
    "map line => { if (line.split(',').length > 0) { function size() { return 1; } } return size(); }",
  ],
  "a default that sees the parameter and not the var": [
    {},
    "map (line, read = () => line) => { var line = line.split(',')[0]; return [line, read()]; }",
  ],
  "a method that its own argument replaces": [
    {},
    "map line => { const o = { f: n => n, g: n => -n }; return o.f((o.f = Math.abs, -line.split(',').length)); }",
  ],
  "a pattern that changes the array that it takes apart": [
    {},
    "map line => { const all = line.split(','); [all[1], all[0]] = all; return all; }",
  ],
  "the rest of a Set that a default changes": [
    {},
    "map line => { const set = new Set([undefined, line.split(',')[0]]); const [a = set.add('z').size, ...rest] = set; return [a, rest]; }",
  ],
  "a reduce whose callback shortens its array": [
    {},
    "map line => line.split(/,/).reduce((sum, part, i, all) => (all.pop(), sum + part), '')",
  ],
  "a search in which the callback changes the item": [
    {},
    "map line => line.split(',').find((part, i, all) => (all[i] = 'new') && i === 1)",
  ],
  "a list that is mapped while it grows": [
    {},
    "map line => { const all = line.split(',').filter(Boolean); return Array.from(all, s => (all.length < 5 && all.push(s), s)); }",
  ],
  "a tuple that is spread and then changed": [
    {},
    "map line => { const pair = [line.split(',')[0], 1]; return [...pair, pair[0] = 2, ...pair]; }",
  ],
  "a case that reads what another declares": [
    {},
    "map line => { switch (line.split(',')[2]) { case '0': let n = 1; default: try { return n; } catch { return -1; } } }",
  ],
  "a loop that is continued from within another": [
    {},
    "map line => { let s = ''; rows: for (const part of line.split(',')) { for (const c of part) { if (c === '-') continue rows; if (c === '2') break rows; s += c; } s += '.'; } return s; }",
  ],
  "a captured Set of words that differs in each task": [
    { WORDS: "new Set(['a-b', '', 1, String(task), 'Ж'])" },
    "map line => line.split(/\\W/).filter(word => WORDS.has(word)).join()",
  ],
  "an array that is filled with one array": [
    {},
    "map line => { const rows = new Array(2).fill([]); rows[0].push(line.split(',')[0]); return rows; }",
  ],
  "a date that is changed by another name": [
    {},
    "map line => { const day = new Date(line.split(',')[0] * 1e9), same = day; same.setUTCHours(0); return day.toISOString(); }",
  ],
  "a field that only one of an object's two turns is given": [
    {},
    "flatMap line => { const o = { n: line.split(',').length }; return [o, o]; }",
    "filter o => o.n++ > 3",
    "map o => (o.more = 1, Object.keys(o).join())",
  ],
  "a snapshot of a string that is appended to": [
    {},
    "map line => { let s = line.split(',')[0]; s += (s = 'x') + s; return s; }",
  ],
};

test.each(Object.entries(CORNERS))("compiled as plain: %s", async (_, [captured, ...steps]) => {
  const declarations = Object.entries(captured).map(([name, value]) => `const ${name} = ${value};`);
  const functions = steps.map(step => step.replace(/^\w+ /, ""));
  const text = `${declarations.join("")} return { functions: [${functions}], captured: { ${Object.keys(captured)} } };`;
  const kinds = steps.map(step => step.split(" ")[0]);
  for (const sink of ["looks", "encodes"]) {
    const trial = { source: "line", kinds, text, sink, tasks: 3, records: RECORDS, batchOf: copyRecord };
    expect(await judge(trial)).toMatchObject({ difference: undefined, errors: 0 });
  }
});
