import { mapLimited } from "../../common/async.js";
import { digestOf } from "../../common/hash.js";
import type { Controls } from "../../common/progress.js";
import type { PaperTexts } from "../../inputs/papers/index.js";
import {
  type Model,
  type ModelRequest,
  type ModelStore,
  noteGivingUp,
  timesGivenUp,
  type Usage,
} from "../../models/index.js";
import { contextOf, type Leaf, ungraded, type Verdict, verdictSchema } from "../../rubrics/index.js";
import { type Asker, Conversation, firstTurn, requestFor, splitToFit } from "../conversation.js";
import type { Evidence } from "../evidence/collect.js";
import type { Form } from "../forms.js";
import type { Question } from "../prompt/criteria.js";
import type { Omission } from "../prompt/markup.js";
import { digestOfShown } from "../prompt/source.js";
import { SharedPrefix } from "../shared-prefix.js";
import { scopeOf } from "../verdicts.js";
import type { OnVerdict } from "./decider.js";

/** This many unusable replies with not one usable means that the model, or the shared prefix, is the trouble. */
const HOPELESS_AFTER = 20;

/** A model, or several that answer as one. */
export interface Judge {
  /** Reports every leaf, as soon as it can; one that was pending is reported again. Throws only when the run must stop. */
  judge(leaves: readonly Leaf[], onVerdict: OnVerdict): Promise<void>;
  /** What judging these leaves would use, if every first reply is accepted. */
  estimate(leaves: readonly Leaf[]): Promise<Usage>;
  /** The files that the model was not shown whole. */
  omitted(): Promise<Omission[]>;
}

export interface JudgeInput extends Controls {
  forms: readonly Form[];
  paper: PaperTexts;
  evidence: Evidence;
  /** The rubric's wording, to rank files by when not all of them fit. */
  query: string;
  group: number;
  /** The most groups of leaves that are being asked about at once. */
  concurrency: number;
  store: ModelStore;
  /** Another model takes what this one refuses, so a refusal is not paid for again. */
  refusalsStand?: boolean;
}

type Keyed = Question & { key: string };

/** Asks one model one kind of question. Its `judge` is a single pass, which may leave requests queued for a batch. */
interface FormJudge extends Omit<Judge, "estimate"> {
  requests(leaves: readonly Leaf[]): Promise<ModelRequest[]>;
}

function createFormJudge(model: Model, form: Form, input: JudgeInput): FormJudge {
  const { paper, evidence, store } = input;
  const sharedPrefix = new SharedPrefix({ ...input, instructions: form.instructions }, model, store, input.onProgress);
  const replies = { usable: 0, unusable: 0 };
  const asker: Asker = {
    model,
    form,
    sharedPrefix,
    onReply: (usable) => void replies[usable ? "usable" : "unusable"]++,
    hopeless: () => replies.usable === 0 && replies.unusable >= HOPELESS_AFTER,
  };

  // A stored verdict is served only while everything that could have changed it is the same.
  const figures = model.limits.images ? paper.figures?.map(({ path, sha256 }) => [path, sha256]) : undefined;
  const shown = [{ ...paper, figures: figures ?? [] }, digestOfShown(evidence)];
  const shared = digestOf([model.identity, model.limits, form.version, input.group, shown]);
  // After a lookup that is every file. If one changes, the stored replies are replayed, and only a new answer costs.
  const placeOf = (key: string, lookedUp: boolean): string => `verdict:${key}${lookedUp ? `:${evidence.digest}` : ""}`;
  const keyOf = (leaf: Leaf): string =>
    digestOf([shared, scopeOf(leaf) === "source" ? null : evidence.run?.digest, leaf.node.key, contextOf(leaf)]);
  const attemptOf = (questions: readonly Keyed[]): string =>
    String(Math.max(...questions.map(({ key }) => timesGivenUp(store, key))));

  /** Groups are formed before stored verdicts are taken out, so that a resumed run sends the same requests. */
  function openGroups(leaves: readonly Leaf[], onStored: OnVerdict): Keyed[][] {
    const groups = form.group(leaves, input.group).map((group) =>
      group.flatMap((leaf, index) => {
        const key = keyOf(leaf);
        const refusal = input.refusalsStand ? store.get(`refused:${key}`) : undefined;
        const stored = verdictSchema.safeParse(
          store.get(placeOf(key, false)) ?? store.get(placeOf(key, true)) ?? refusal,
        ).data;
        if (stored) onStored(leaf, stored);
        return stored ? [] : { leaf, key, id: `c${index + 1}-${key.slice(0, 4)}` };
      }),
    );
    return groups.filter((group) => group.length > 0);
  }

  function keep(question: Keyed, verdict: Verdict, lookedUp: boolean): void {
    if (verdict.status === "ungraded") noteGivingUp(store, question.key);
    else store.set(placeOf(question.key, lookedUp), verdict);
    if (verdict.status === "ungraded" && verdict.reason === "refused") store.set(`refused:${question.key}`, verdict);
  }

  async function judgeGroup(questions: readonly Keyed[], onVerdict: OnVerdict): Promise<void> {
    input.signal?.throwIfAborted();
    const conversation = new Conversation(asker, attemptOf(questions));
    const unasked = ungraded(
      "invalid_reply",
      `Not asked: ${model.spec} gave ${HOPELESS_AFTER} replies and none was usable.`,
    );
    const asked = !asker.hopeless();
    if (asked) await conversation.ask(firstTurn(questions));
    for (const question of questions) {
      const verdict = conversation.verdicts.get(question) ?? unasked;
      if (asked && conversation.finished) keep(question, verdict, conversation.lookedUp);
      onVerdict(question.leaf, verdict);
    }
  }

  return {
    async judge(leaves, onVerdict) {
      const groups = openGroups(leaves.filter(form.takes), onVerdict);
      await mapLimited(groups, input.concurrency, (group) => judgeGroup(group, onVerdict));
    },
    async requests(leaves) {
      const prefix = await sharedPrefix.current();
      const groups = openGroups(leaves.filter(form.takes), () => {});
      return (prefix.blind ? [] : groups).flatMap((group) =>
        splitToFit(firstTurn(group), prefix).map((turn) => requestFor(form, turn, prefix, attemptOf(group))),
      );
    },
    omitted: async () => (await sharedPrefix.current()).omitted,
  };
}

export function createModelJudge(model: Model, input: JudgeInput): Judge {
  const formJudges = input.forms.map((form) => createFormJudge(model, form, input));
  const requests = async (leaves: readonly Leaf[]): Promise<ModelRequest[]> =>
    (await Promise.all(formJudges.map((formJudge) => formJudge.requests(leaves)))).flat();
  return {
    async judge(leaves, onVerdict) {
      model.expect(() => requests(leaves));
      do for (const formJudge of formJudges) await formJudge.judge(leaves, onVerdict);
      while (await model.flush());
    },
    estimate: async (leaves) => model.estimate(await requests(leaves)),
    omitted: async () => (await formJudges[0]?.omitted()) ?? [],
  };
}
