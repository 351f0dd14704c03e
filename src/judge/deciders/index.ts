// The order in which leaves are decided. A grade, a dry run and a settlement all follow it.
import { ungraded } from "../../rubrics/index.js";
import { type Decider, leafByLeaf } from "./decider.js";
import { nothingRan, nothingWritten } from "./facts.js";
import { metrics } from "./metrics/decide.js";
import { unlessCutShort } from "./open-case.js";
import { rules } from "./rules/decide.js";
import { outsideSample, type Sample } from "./sampling.js";
import { unlessFileTimesMatter, unlessUndated } from "./undated.js";

/** These work a verdict out from the files and the run's record. A new kind of leaf is one more in this list. */
export const EXACT_DECIDERS: readonly Decider[] = [metrics, nothingRan, rules, nothingWritten];

/** For a decider that cannot be trusted to know when the evidence is incomplete: a model, or a user's own. */
function withSafeguards(decider: Decider): Decider {
  return {
    ...decider,
    async decide(leaves, evidence, report) {
      const [ifDated, ifWhole] = [unlessUndated(evidence), await unlessCutShort(evidence)];
      await decider.decide(leaves, evidence, (leaf, verdict) => report(leaf, ifWhole(leaf, ifDated(leaf, verdict))));
    },
  };
}

/** A model must not stand in for a decider that was left out, and it cannot judge a leaf that has no category. */
function unclaimed(known: readonly Decider[]): Decider {
  const isKnown = (name?: string): boolean => known.some(({ id }) => id === name);
  return {
    id: "unclaimed",
    takes: ({ node }) => node.decider !== undefined && !(node.task_category && isKnown(node.decider.id)),
    decide: leafByLeaf(({ node: { decider } }) =>
      ungraded(
        "undecided",
        `The decider "${decider?.id}" ${isKnown(decider?.id) ? "gave no verdict" : "was not given"}.`,
      ),
    ),
  };
}

/** The first part of the order. `own` are the user's deciders. */
export function decidersBeforeModel(own: readonly Decider[]): Decider[] {
  return [...own.map(withSafeguards), unlessFileTimesMatter(EXACT_DECIDERS), unclaimed([...own, ...EXACT_DECIDERS])];
}

const NO_MODEL = leafByLeaf(({ node }, { ruleDoubts }) => {
  const doubt = ruleDoubts?.get(node.key);
  if (!doubt) return ungraded("no_model", "Only a model can judge this leaf.");
  const explanation = `The rule could not decide, and there is no model to ask. ${doubt}`;
  return { status: "ungraded", reason: "no_model", explanation, rule_doubt: doubt };
});

/**
 * The rest of the order. `ask` puts leaves to the model or the jury, and is null when there is none. Ratings and
 * verdicts share this entry so that their requests share a batch, and a jury asks all its models for both.
 */
export function modelDeciders(sample: Sample | null, ask: Decider["decide"] | null): Decider[] {
  return [outsideSample(sample), withSafeguards({ id: "model", takes: () => true, decide: ask ?? NO_MODEL })];
}
