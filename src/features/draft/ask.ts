import { badOption, type InputError } from "../../common/errors.js";
import { digestOf } from "../../common/hash.js";
import { truncate } from "../../common/text.js";
import {
  askUntilDone,
  type Message,
  type Model,
  type ModelStore,
  noteGivingUp,
  type Paused,
  pauseFor,
  timesGivenUp,
} from "../../models/index.js";
import { askAgain, type BranchRequest, requestOf } from "./prompt.js";
import { type DraftChild, readReply } from "./reply.js";

const MAX_TRIES = 3;
const MAX_QUOTED_REPLY = 12_000;

export interface Drafter {
  model: Model;
  store: ModelStore;
  prefix: readonly Message[];
  headings: readonly string[];
  onReply(): void;
}

/** Every try at a question gave a reply that could not be used. */
export interface UnusableReplies {
  faults: string[];
}

export const tooLong = (model: Model, detail: string): InputError =>
  badOption`The paper is too long for ${model.spec}: ${detail} Choose a model with a larger window, set {contextWindow}, or cut the appendices.`;

/** Asks until a reply keeps to the task's bounds. Stored replies replay it exactly, unless `round` differs. */
export async function ask(
  drafter: Drafter,
  task: BranchRequest,
  question: string,
  round = 0,
): Promise<{ children: DraftChild[] } | Paused | UnusableReplies> {
  const { model, prefix, headings } = drafter;
  let text = question;
  let result: { children: DraftChild[] } | UnusableReplies = { faults: [] };
  const ending = await askUntilDone(
    model,
    (tries) => tries >= MAX_TRIES,
    async ({ tries }) => ({
      request: requestOf(prefix, text, task.leaves, `${round}.${tries + 1}`),
      async read(reply, { stop }) {
        drafter.onReply();
        result = readReply(reply, stop, { ...task, headings });
        if ("children" in result) return "done";
        text = askAgain(question, reply && truncate(reply, MAX_QUOTED_REPLY), result.faults);
        return "unusable";
      },
    }),
  );
  if (ending.kind === "overflow") throw tooLong(model, ending.detail);
  return ending.kind === "done" || ending.kind === "gave_up" ? result : pauseFor(ending);
}

/** Like `ask`, for a reply that the draft needs: unusable replies pause it, and the next run asks afresh. */
export async function insist(
  drafter: Drafter,
  task: BranchRequest,
  question: string,
): Promise<{ children: DraftChild[] } | Paused> {
  const key = digestOf([drafter.model.identity, question]);
  const result = await ask(drafter, task, question, timesGivenUp(drafter.store, key));
  if (!("faults" in result)) return result;
  noteGivingUp(drafter.store, key);
  const node = truncate(task.path.at(-1) ?? "", 80);
  return {
    paused: `${drafter.model.spec} gave no usable reply for "${node}" in ${MAX_TRIES} tries. ${result.faults[0]} The same command asks again.`,
  };
}
