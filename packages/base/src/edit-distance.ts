import { createRequire } from "node:module";

export function editDistance(a: string, b: string): number {
  // Required here, because a program with no mistaken name should not pay to load it.
  const { distance }: typeof import("fastest-levenshtein") = createRequire(import.meta.url)("fastest-levenshtein");
  return distance(a, b);
}
