/** The globals that `watchBuiltIns` covers, with their members. */
export const WATCHED_GLOBALS: string[] = [
  ..."undefined NaN Infinity Math JSON Number String Boolean Object Array Set Map Date RegExp".split(" "),
  ..."parseInt parseFloat isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent".split(" "),
];

/** Without running a getter. */
const valuesOf = (owner: object, keys: PropertyKey[]): unknown[] =>
  keys.map(key => Object.getOwnPropertyDescriptor(owner, key)).map(found => found?.get ?? found?.value);

/** Gives a test of whether the built-ins are still as they are now. A method that is added to a class does not count. */
export function watchBuiltIns(): () => boolean {
  const classes = [Number, String, Object, Array, Set, Map, Date, RegExp];
  const iterators = [[], "", new Set(), new Map()].map(each => Object.getPrototypeOf(each[Symbol.iterator]()));
  const owners = [Math, JSON, ...classes, ...classes.map(each => each.prototype), ...iterators];
  const watched = [globalThis, ...owners].map(owner => {
    const keys: PropertyKey[] = owner === globalThis ? WATCHED_GLOBALS : Reflect.ownKeys(owner);
    return { owner, keys, values: valuesOf(owner, keys) };
  });
  return () =>
    watched.every(({ owner, keys, values }) => {
      if (!valuesOf(owner, keys).every((value, index) => Object.is(value, values[index]))) return false;
      const all = owner === globalThis ? keys : Reflect.ownKeys(owner);
      const added = all.length === keys.length ? [] : all.filter(key => !keys.includes(key));
      return added.every(
        key => owner !== Object.prototype && typeof Object.getOwnPropertyDescriptor(owner, key)!.value === "function",
      );
    });
}
