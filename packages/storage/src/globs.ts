// Hadoop's rules for comma lists, globs and hidden files.

export const GLOB_CHARACTERS: RegExp = /[*?[{\\]/;

/** `._COPYING_` ends the name of a file that `hadoop fs -put` has not finished. */
export const isHidden = (name: string): boolean =>
  name.startsWith(".") || (name.startsWith("_") && !name.includes("=")) || name.endsWith("._COPYING_");

/** Cuts at the commas that are outside braces. */
export function splitList(paths: string): string[] {
  const items = [""];
  let depth = 0;
  for (const token of paths.match(/\\,|[\s\S]/g) ?? []) {
    depth += token === "{" ? 1 : token === "}" && depth > 0 ? -1 : 0;
    if (token === "," && depth === 0) items.push("");
    else items[items.length - 1] += token;
  }
  return items;
}

export async function expandBraces(glob: string): Promise<string[]> {
  const { default: braces } = await import("braces");
  // A shell leaves `{a}` as it is, but to Hadoop it is a group of one. A range such as `{1..3}` is left to expand.
  const grouped = glob.replace(/\\.|\{([^{},\\]*)\}/g, (all, only?: string) =>
    only === undefined || only.includes("..") ? all : only,
  );
  return braces(grouped, { expand: true, nodupes: true, keepEscaping: true, keepQuotes: true } as object);
}

/** Gives the test of a name against a glob with no slash. */
export async function nameMatcher(glob: string): Promise<(name: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  // Parentheses and the like are ordinary characters in Hadoop's globs.
  const pattern = glob.replace(/\\.|[()|+"]/g, token => (token.length === 1 ? `\\${token}` : token));
  return picomatch(pattern, { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true, windows: false });
}
