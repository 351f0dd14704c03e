import { z } from "zod";
import type { Answer, Model, ModelRequest, ModelStore } from "./model.js";
import type { Reply } from "./reply.js";

/** How many replies could not be used so far, and how many of those were cut off. */
export interface Tries {
  tries: number;
  truncations: number;
}

export const FIRST_TRY: Tries = { tries: 0, truncations: 0 };

/** One request, and what to make of its reply. */
export interface Exchange {
  request: ModelRequest;
  /** `text` is null unless the reply is complete. "more" asks again without counting a try, as after a lookup. */
  read(text: string | null, reply: Reply): Promise<"done" | "more" | "unusable">;
  /** Called when the prompt was too long. True if the next request will be shorter. */
  shrink?(windowTokens: number | null, detail: string): boolean;
}

export type Unanswered = Exclude<Answer, { kind: "reply" }>;
type AskOutcome = { kind: "done" } | { kind: "gave_up"; tries: number; reply: Reply } | Unanswered;

/**
 * Asks, checks the reply and asks again, with more room after a reply that was cut off. `next` returns null when there
 * is nothing to ask. It must follow from the replies alone, so that stored replies bring a later run to the same point.
 */
export async function askUntilDone(
  model: Pick<Model, "ask">,
  givesUp: (tries: number, last: Reply) => boolean,
  next: (sofar: Tries) => Promise<Exchange | null>,
  { tries, truncations }: Tries = FIRST_TRY,
): Promise<AskOutcome> {
  for (;;) {
    const exchange = await next({ tries, truncations });
    if (!exchange) return { kind: "done" };
    const answer = await model.ask({ outputScale: 2 ** Math.min(2, truncations), ...exchange.request });
    if (answer.kind === "overflow" && exchange.shrink?.(answer.limit, answer.detail)) continue;
    if (answer.kind !== "reply") return answer;
    const { text, stop } = answer.reply;
    const outcome = await exchange.read(stop === "complete" ? text : null, answer.reply);
    if (outcome === "done") return { kind: "done" };
    if (outcome === "more") continue;
    if (stop === "truncated") truncations++;
    if (givesUp(++tries, answer.reply)) return { kind: "gave_up", tries, reply: answer.reply };
  }
}

/** Goes into a request's `attempt`, so that a later run is not served the stored replies that were given up on. */
export const timesGivenUp = (store: ModelStore, key: string): number =>
  z.number().safeParse(store.get(`gave-up:${key}`)).data ?? 0;

export const noteGivingUp = (store: ModelStore, key: string): void =>
  store.set(`gave-up:${key}`, timesGivenUp(store, key) + 1);

/** Why work that a model does cannot go on now. The same command continues it. */
export interface Paused {
  paused: string;
}

export function pauseFor(answer: Exclude<Unanswered, { kind: "overflow" }>): Paused {
  if (answer.kind === "pending") return { paused: "Requests are waiting for their replies." };
  if (answer.kind === "failed") return { paused: `${answer.detail} The same command goes on from here.` };
  return { paused: "The budget ran out. The same command goes on with a fresh one." };
}

/** Makes a `pass` over stored replies again each time that a batch brings new ones, until it is no longer paused. */
export async function passUntilDone<Result extends object>(
  model: Model,
  pass: () => Promise<Result | Paused>,
): Promise<Result | Paused> {
  for (;;) {
    const result = await pass();
    const hasNewReplies = await model.flush();
    if (!("paused" in result)) return result;
    if (!hasNewReplies) return { paused: model.pendingNote() ?? result.paused };
  }
}
