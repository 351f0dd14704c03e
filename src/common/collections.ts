/** `Map.groupBy`, which Node 20 lacks. Groups and their members keep their order. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  const empty = (): Item[] => [];
  for (const item of items) getOrInsert(groups, keyOf(item), empty).push(item);
  return groups;
}

/** The value for `key`, which is made and stored if there is none yet. It takes a Map or a WeakMap. */
export function getOrInsert<Key, Value>(
  map: Pick<Map<Key, Value>, "get"> & { set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** The first members of the pairs, and the second members. */
export function unzip<A, B>(pairs: readonly (readonly [A, B])[]): [A[], B[]] {
  return [pairs.map(([a]) => a), pairs.map(([, b]) => b)];
}

/** The first index at which `isPast` holds, or the length. It must hold of every later item too, as in a sorted list. */
export function bisect<Item>(items: readonly Item[], isPast: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

let collator: Intl.Collator | undefined;

/** Sorts names as people do, with `run-2` before `run-10`. The locale's data loads at the first call. */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(a, b);
}
