import { settleAll } from "../../common/async.js";
import { FaultError } from "../../common/errors.js";
import { sum } from "../../common/stats/sampling.js";
import { addUsage, judgeName, type Model, NO_USAGE, type Panel } from "../../models/index.js";
import {
  type Decided,
  decided,
  doubtOf,
  type Leaf,
  type Scale,
  scoreOfRating,
  scoreOfVerdict,
  UNSURE_DOUBT,
  ungraded,
  type Verdict,
  type Vote,
} from "../../rubrics/index.js";
import { lacksProof } from "../verdicts.js";
import { createModelJudge, type Judge, type JudgeInput } from "./model.js";

interface Juror {
  model: string;
  judge: Judge;
}

interface Ballot {
  model: string;
  verdict: Verdict;
}

const voteOf = ({ model, verdict }: Ballot): Vote => ({
  model,
  score: scoreOfVerdict(verdict),
  probability: verdict.status === "ungraded" ? null : verdict.probability,
  explanation: verdict.explanation,
  ...(verdict.status !== "ungraded" &&
    verdict.rating !== undefined && { rating: verdict.rating, evidence: verdict.evidence }),
});

function withVotes(verdict: Decided, votes: Vote[]): Decided {
  const scores = votes.flatMap(({ score }) => score ?? []);
  // Ratings seldom match, so they disagree when they are half the scale apart.
  const disputed = Math.max(...scores) - Math.min(...scores) >= 0.5 - 1e-12;
  return { ...verdict, votes, flags: disputed ? [...verdict.flags, "disagreement"] : verdict.flags };
}

/** A side wins with the votes of more than half of all the jurors, so the outcome is the same however a failed juror would have voted. */
function countVotes(ballots: readonly Ballot[]): Verdict {
  const votes = ballots.map(voteOf);
  const cast = ballots.flatMap(({ verdict }) => (verdict.status === "ungraded" ? [] : verdict));
  const majority = cast.filter(
    ({ score }) => 2 * cast.filter((other) => other.score === score).length > ballots.length,
  );
  const chosen = majority.find((verdict) => !lacksProof(verdict)) ?? majority[0];
  if (chosen) {
    const chances = cast.flatMap(({ probability }) => probability ?? []);
    return withVotes({ ...chosen, probability: chances.length > 0 ? sum(chances) / chances.length : null }, votes);
  }
  const absent = ballots.find(({ verdict }) => verdict.status === "ungraded");
  if (!absent) return { ...ungraded("tie", "The jury is evenly split."), votes };
  return { ...absent.verdict, explanation: `The vote hangs on ${absent.model}: ${absent.verdict.explanation}`, votes };
}

/** The mean of the ratings that were obtained. A model that failed is missing; one that has yet to answer is waited for. */
function averageRatings(ballots: readonly Ballot[], scale: Scale): Verdict {
  const votes = ballots.map(voteOf);
  const cast = ballots.flatMap(({ verdict }) => (verdict.status === "ungraded" ? [] : verdict));
  const awaited = ballots.find(
    ({ verdict }) => verdict.status === "ungraded" && ["pending", "budget"].includes(verdict.reason),
  );
  const absent = awaited ?? (cast.length === 0 ? ballots[0] : undefined);
  if (absent) return { ...absent.verdict, explanation: `${absent.model}: ${absent.verdict.explanation}`, votes };

  const rating = sum(cast.flatMap((verdict) => verdict.rating ?? [])) / cast.length;
  const given = votes.map((vote) => `${vote.model} gave ${vote.rating ?? "none"}`);
  const evidence = new Map(cast.flatMap((verdict) => verdict.evidence).map((cited) => [JSON.stringify(cited), cited]));
  const mean = decided(scoreOfRating(rating, scale), {
    decided_by: "model",
    model: cast.map(({ model }) => model).join(" + "),
    rating,
    explanation: `The mean of the ratings: ${given.join(", ")}.`,
    evidence: [...evidence.values()],
    flags: [...new Set(cast.flatMap(({ flags }) => flags)), ...(cast.length < ballots.length ? ["missing_vote"] : [])],
  });
  return withVotes(mean, votes);
}

function createJury(jurors: readonly Juror[]): Judge {
  return {
    async judge(leaves, onVerdict) {
      const ballotsOn = new Map(leaves.map((leaf) => [leaf, new Map<string, Ballot>()]));
      function cast(leaf: Leaf, ballot: Ballot): void {
        const box = ballotsOn.get(leaf)?.set(ballot.model, ballot);
        if (box?.size !== jurors.length) return;
        const { scale } = leaf.node;
        const ballots = [...box.values()].sort((a, b) => (a.model < b.model ? -1 : 1));
        onVerdict(leaf, scale ? averageRatings(ballots, scale) : countVotes(ballots));
      }
      const asking = jurors.map(async ({ model, judge }) => {
        try {
          await judge.judge(leaves, (leaf, verdict) => cast(leaf, { model, verdict }));
        } catch (error) {
          // The others' ratings stand without those of a model whose server is down.
          const unrated = leaves.filter((leaf) => leaf.node.scale && !ballotsOn.get(leaf)?.has(model));
          if (error instanceof FaultError)
            for (const leaf of unrated) cast(leaf, { model, verdict: ungraded("provider_error", error.message) });
          throw error;
        }
      });
      await settleAll(asking);
    },
    estimate: async (leaves) =>
      (await Promise.all(jurors.map(({ judge }) => judge.estimate(leaves)))).reduce(addUsage, NO_USAGE),
    async omitted() {
      const all = (await Promise.all(jurors.map(({ judge }) => judge.omitted()))).flat();
      return [...new Map(all.map((omission) => [omission.path, omission])).values()];
    },
  };
}

/** A tie always needs breaking, and a refusal another model. Otherwise a leaf must be both in doubt and worth at least `heavyShare`. */
function needsSecondOpinion(leaf: Leaf, verdict: Verdict, heavyShare: number): boolean {
  if (verdict.status === "ungraded") return verdict.reason === "tie" || verdict.reason === "refused";
  const unsure = doubtOf(verdict) >= UNSURE_DOUBT || lacksProof(verdict) || verdict.flags.includes("disagreement");
  return unsure && leaf.share >= heavyShare - 1e-12;
}

/** The stronger model sees the same evidence and not the first verdict. Its answer stands; if it fails, none does. */
function createEscalation(first: Juror, stronger: Juror, heavyShare: number): Judge {
  return {
    ...first.judge,
    async judge(leaves, onVerdict) {
      const verdicts = new Map<Leaf, Verdict>();
      await first.judge.judge(leaves, (leaf, verdict) => {
        verdicts.set(leaf, verdict);
        const doubtful = needsSecondOpinion(leaf, verdict, heavyShare);
        onVerdict(
          leaf,
          doubtful ? ungraded("pending", `Waiting for a second opinion from ${stronger.model}.`) : verdict,
        );
      });
      // Groups must be the same on every pass for their replies to be found again, so the list has to be final.
      if ([...verdicts.values()].some((verdict) => verdict.status === "ungraded" && verdict.reason === "pending"))
        return;
      const doubtful = leaves.filter((leaf) => {
        const verdict = verdicts.get(leaf);
        return verdict && needsSecondOpinion(leaf, verdict, heavyShare);
      });
      await stronger.judge.judge(doubtful, (leaf, verdict) => {
        const earlier = verdicts.get(leaf);
        const firstVotes = earlier ? (earlier.votes ?? [voteOf({ model: first.model, verdict: earlier })]) : [];
        const votes = [...firstVotes, voteOf({ model: stronger.model, verdict })];
        onVerdict(leaf, verdict.status === "ungraded" ? { ...verdict, votes } : withVotes(verdict, votes));
      });
    },
  };
}

/** The panel as one judge. `heavyShare` is the least that a doubtful leaf must be worth to get a second opinion. */
export function createJudge(panel: Panel<Model>, input: JudgeInput, heavyShare: number): Judge {
  const jurorOf = (model: Model): Juror => {
    const refusalsStand = panel.stronger !== null && model !== panel.stronger;
    return { model: model.spec, judge: createModelJudge(model, { ...input, refusalsStand }) };
  };
  const jurors = panel.jurors.map(jurorOf);
  const judge = jurors.length === 1 && jurors[0] ? jurors[0].judge : createJury(jurors);
  if (!panel.stronger) return judge;
  return createEscalation({ model: judgeName(panel), judge }, jurorOf(panel.stronger), heavyShare);
}
