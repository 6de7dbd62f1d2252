/** The entry for `key`, made on first use. */
export function remembered<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}

/** Calls that come at once share one attempt, and after a failure the next call makes another. */
export function rememberedUnlessFailed<T>(
  cache: Map<string, Promise<T>>,
  key: string,
  make: () => Promise<T>,
): Promise<T> {
  return remembered(cache, key, () => {
    const making = make();
    making.catch(() => cache.delete(key));
    return making;
  });
}
