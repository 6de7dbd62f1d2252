// A slot makes a copy of a function by calling a factory, which is the function's own text within a wrapper that
// declares its captured variables. The text is edited only where it must be: a shared variable `n` becomes `n.v`, and a
// class's static code, which has run already, goes. Lines and columns are kept, so that stacks name the user's source.

import type { FactorySource } from "../format.ts";
import { digest } from "./digest.ts";
import type { FreeName, FunctionSyntax, Span } from "./function-syntax.ts";
import type { Position } from "./inspector.ts";

/** One of a function's captured variables. */
export interface Capture {
  name: string;
  references: FreeName;
  /** Whether the copy reaches it through a cell, which other functions can share. */
  inCell: boolean;
}

export interface FactoryRequest {
  text: string;
  syntax: FunctionSyntax;
  captures: Capture[];
  strict: boolean;
  url: string;
  position: Position;
}

/** From this column of this line on, the copy's text lies `by` further to the right than the original's. */
export type Shift = [line: number, column: number, by: number];

/** Ends the file name of a copy whose columns have shifted, and names the entry of `shiftsByTag` that undoes it. */
export const SHIFT_TAG: RegExp = /#~(\w+)$/;
export const shiftsByTag: Map<string, Shift[]> = new Map();

type Edit = Span & { text: string };

/** Variables for what cannot be declared. Each is as long as what it replaces, so that columns stay where they are. */
const STAND_INS = new Map([
  ["this", "$th$"],
  ["import", "$impo$"],
  ["import.meta", "$importMet$"],
  ["arguments", "$argumen$"],
]);

const variableFor = (name: string): string => STAND_INS.get(name) ?? name;

function editsOf({ text, syntax, captures }: FactoryRequest): Edit[] {
  const edits: Edit[] = [];
  for (const { name, references, inCell } of captures) {
    const replacement = variableFor(name) + (inCell ? ".v" : "");
    if (replacement === name) continue;
    for (const use of references.uses)
      edits.push({ ...use, text: use.shorthand ? `${name}:${replacement}` : replacement });
  }
  if (captures.some(capture => capture.references === syntax.self?.references))
    edits.push({ ...syntax.self!.span, text: "" });
  if (syntax.unusableKey)
    edits.push({ ...syntax.unusableKey, text: text[syntax.unusableKey.start] === "#" ? "_" : "0" });
  if (syntax.class) {
    const { parent, computedKeys, staticCode, privateStatics } = syntax.class;
    const parameters = [...(parent ? [parent] : []), ...computedKeys];
    edits.push(...parameters.map((span, index) => ({ ...span, text: `$p$[${index}]` })));
    edits.push(...staticCode.map(span => ({ ...span, text: ";" })));
    if (privateStatics.length > 0) {
      const targets = privateStatics.map(name => `this.${name}`);
      edits.push({ start: text.length - 1, end: text.length - 1, text: `;static{$s$($v$=>{[${targets}]=$v$})}` });
    }
  }
  return edits.sort((a, b) => a.start - b.start);
}

/** Applies edits so that every line keeps its number, and every column too unless a replacement is longer. */
function edited(text: string, edits: Edit[], line: number, column: number): { text: string; shifts: Shift[] } {
  const shifts: Shift[] = [];
  let result = "";
  let done = 0;
  for (const edit of edits) {
    const [first, ...rest] = text.slice(edit.start, edit.end).split("\n");
    result += text.slice(done, edit.start) + edit.text.padEnd(first.length);
    for (const blanked of rest) result += `\n${" ".repeat(blanked.length)}`;
    done = edit.end;
    if (rest.length > 0 || edit.text.length <= first.length) continue;
    const lines = result.split("\n");
    const end = lines.at(-1)!.length + (lines.length === 1 ? column : 0);
    shifts.push([line + lines.length - 1, end, edit.text.length - first.length]);
  }
  return { text: result + text.slice(done), shifts };
}

/** Where the text starts in its script. Its column is unknown, and taken as 0, if the anchor is on a later line. */
function startOf({ text, syntax, position }: FactoryRequest): [line: number, column: number] {
  const linesAbove = text.slice(0, syntax.anchor).split("\n").length - 1;
  return [position.lineNumber - linesAbove, linesAbove > 0 ? 0 : position.columnNumber - syntax.anchor];
}

/** The source of a `Factory` for a function. Stack frames in its copies have the original's coordinates. */
export function factorySource(request: FactoryRequest): FactorySource {
  const [line, column] = startOf(request);
  const { text, shifts } = edited(request.text, editsOf(request), line, column);
  const names = request.captures.map(capture => variableFor(capture.name));
  const declaration = names.length > 0 ? `var ${names};` : "";
  const bind = `$v$=>{${names.map((name, index) => `${name}=$v$[${index}]`).join(";")}}`;
  const [open, close] = request.syntax.form === "method" ? "{}" : "()";
  const before = `(function($p$,$s$){${request.strict ? '"use strict";' : ""}${declaration}return[${bind},${open}`;
  let filename = request.url || "<anonymous>";
  if (shifts.length > 0) {
    const tag = digest(String(shifts), 8);
    shiftsByTag.set(tag, shifts);
    filename += `#~${tag}`;
  }
  return {
    text: `${before}${text}${close}]})`,
    filename,
    lineOffset: line,
    columnOffset: column - before.length,
    names,
    strict: request.strict,
  };
}
