import pLimit from "p-limit";

/** Like `Promise.all`, but a failure is thrown only once the rest have ended, so that nothing still writes after it. */
export async function settleAll<Value>(work: readonly Promise<Value>[]): Promise<Value[]> {
  const results = await Promise.allSettled(work);
  return results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** Works on `most` items at a time, in order. A failure lets those under way finish, and starts no more. */
export function mapLimited<Item, Result>(
  items: readonly Item[],
  most: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(most);
  const failed = new AbortController();
  async function start(item: Item): Promise<Result> {
    failed.signal.throwIfAborted();
    return work(item).catch((error: unknown) => {
      failed.abort(error);
      throw error;
    });
  }
  return settleAll(items.map((item) => limit(start, item)));
}

/** A new signal that aborts with the first of those that are given. */
export const anySignal = (...signals: (AbortSignal | undefined)[]): AbortSignal =>
  AbortSignal.any(signals.filter((signal) => signal !== undefined));
