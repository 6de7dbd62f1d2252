import { StorageLevel } from "../storage-level.ts";
import { coPartitioned } from "./layout.ts";
import type { Lineage } from "./lineage.ts";

/** Deeper stages are indented no further, so that the text of a long loop stays linear in size. */
const MAX_INDENT = 80;

function notesOn({ storageLevel, isCheckpointed }: Lineage): string {
  return (storageLevel === StorageLevel.NONE ? "" : ` [${storageLevel}]`) + (isCheckpointed ? " [checkpointed]" : "");
}

/** The tree of an RDD whose layout is known. What several branches share is written out once. */
export function describeLineage(root: Lineage): string {
  const lines: string[] = [];
  const seen = new Set<Lineage>();
  const pending = [{ lineage: root, indent: "", mark: `(${root.layout!.partitions}) ` }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { lineage, indent, mark } = next;
    const repeated = seen.has(lineage) && lineage.parents.length > 0;
    lines.push(`${indent}${mark}${lineage}${notesOn(lineage)}${repeated ? " (as above)" : ""}`);
    seen.add(lineage);
    if (repeated) continue;
    const inner = indent + (mark.includes("+-") && indent.length < MAX_INDENT ? "   " : "");
    for (const parent of lineage.parents.toReversed()) {
      const shuffled = lineage.wide && !coPartitioned(parent.layout!, lineage.layout!);
      pending.push({ lineage: parent, indent: inner, mark: shuffled ? ` +-(${parent.layout!.partitions}) ` : " |  " });
    }
  }
  return lines.join("\n");
}
