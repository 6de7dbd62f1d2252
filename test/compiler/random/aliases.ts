// Functions that reach a few objects by several names, and change them. The compiler makes only the objects that it
// must, and a change has to show through every name all the same.
import type { Dice } from "./dice.ts";

const CHOICES: Record<string, string> = {
  test: "x > 1; x % 2 === 0; y > 0; x < y; #number > 2; #object === #object; #list === #list",
  number: "x; y; 1; #object.n; #object.n; #list.length; (#list[0] ?? 0); (#list.at(-1) ?? 0); all.length; lists.length",
  object: "a; a; a; b; b; b; box.held; (all[0] ?? a); (all.at(-1) ?? b); (#test ? a : b); ({ n: #number }); ({ ...a })",
  list: "p; p; p; q; q; q; box.list; (lists[0] ?? p); (#test ? p : q); [#number]; []; p.slice(1); [...q]; p.map(n => n + 1); q.toSorted((m, n) => n - m); p.filter(n => n > x)",
  statement: `#object.n += #number; #object.n++; a = #object; b = #object; [a, b] = [b, a]; box.held = #object; all.push(#object); all[0] = #object
    p = #list; q = #list; box.list = #list; #list.push(#number); #list.push(#number); #list[0] = #number; #list.pop(); #list.reverse()
    #list.sort((m, n) => m - n); lists.push(#list); lists.push((p = [])); all.forEach(each => each.n++); all = all.map(each => #object)
    all = all.filter(each => each.n > x); all.sort((m, n) => n.n - m.n); lists.forEach(each => each.push(y)); sum += #number; sum += #number
    if (#test) { #statement, #statement }; if (#test) { #statement } else { #statement }; for (let i = 0, n = x; i < n; i++) { #statement, #statement }
    for (const turn of [1, 2]) { #statement, #statement }`,
  result:
    "a.n; b.n; box.held.n; p.join(); q.join(); box.list.length; all.map(each => each.n).join(); lists.map(each => each.join()).join(' '); #object; #list",
};

/** Semicolons part the choices, but for those in the head of a loop. */
const choicesFor = (kind: string) => CHOICES[kind].split(/\n\s*|; (?!i < n|i\+\+)/);

export function aliasing(dice: Dice) {
  const fill = (kind: string, depth: number): string =>
    dice
      .pick(choicesFor(kind).filter(choice => depth > 0 || !choice.includes(kind === "statement" ? "#statement" : "#")))
      .replace(/#(\w+)(, (?=#statement))?/g, (_, inner) => fill(inner, depth - 1) + (inner === "statement" ? ";" : ""));
  const statements = dice.several(2, 6, () => `${fill("statement", 2)};`).join(" ");
  return `([x, y]) => { let a = { n: x }, b = { n: y }, p = [x, 5], q = [], all = [], lists = [], sum = 0;
    const box = { held: ${dice.pick(["a", "{ n: 0 }"])}, list: ${dice.pick(["p", "[y]"])} };
    ${statements}
    return [sum, ${dice.several(3, 6, () => fill("result", 1)).join(", ")}]; }`;
}
