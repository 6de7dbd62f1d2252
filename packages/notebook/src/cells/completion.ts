const NAME = String.raw`[\p{ID_Continue}$]`;
/** Such as `spark.read.par`. The first group is there if the names follow a call or an index. */
const PATH = new RegExp(String.raw`([)\]]\s*\??\.)?((?:${NAME}+\s*\??\.)*)(${NAME}*)$`, "u");
const IDENTIFIER = new RegExp(`^(?!\\d)${NAME}+$`, "u");
/** Far more than a path takes. It bounds the search in a long cell. */
const MAX_PATH_LENGTH = 300;

export interface Names {
  variable(name: string): unknown;
  /** Completion calls nothing, so after a call it offers the members of all of these. */
  likelyResults: object[];
  /** Members that an object has without listing them. */
  unlistedMembers(owner: unknown): Promise<string[]>;
}

function membersOf(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  const names: string[][] = [];
  // Listing the indexes of a large array would take long, and none of them can follow a dot.
  const isIndexed = typeof value === "string" || Array.isArray(value) || ArrayBuffer.isView(value);
  let owner = isIndexed ? Object.getPrototypeOf(value) : Object(value);
  for (; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    names.push(Object.getOwnPropertyNames(owner));
  }
  return names.flat();
}

function valueAt([first, ...rest]: string[], names: Names): unknown {
  if (first === undefined) return globalThis;
  try {
    return rest.reduce((owner, name) => Object(owner)[name], names.variable(first));
  } catch {
    // A getter that throws has nothing to offer.
    return undefined;
  }
}

/** The names that could replace `typed`, which is the end of `before`. */
export async function complete(before: string, names: Names): Promise<{ typed: string; matches: string[] }> {
  const [, afterCall, path, typed] = PATH.exec(before.slice(-MAX_PATH_LENGTH))!;
  const owners = afterCall ? names.likelyResults : [valueAt(path.split(/\s*\??\./).slice(0, -1), names)];
  const fits = (name: string): boolean => name.startsWith(typed) && name !== "constructor" && IDENTIFIER.test(name);
  const members = [...owners.flatMap(membersOf), ...(await names.unlistedMembers(owners[0]))];
  return { typed, matches: [...new Set(members)].filter(fits).sort() };
}
