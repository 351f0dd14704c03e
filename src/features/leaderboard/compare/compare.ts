import { byName } from "../../../common/collections.js";
import { InputError } from "../../../common/errors.js";
import { plural } from "../../../common/format.js";
import { truncate } from "../../../common/text.js";
import { readGraded } from "../../../runs/index.js";
import {
  agreementOf,
  type Decided,
  type LabelAgreement,
  matchGradings,
  NONE_UNCOMPARED,
  type Uncompared,
} from "../../calibrate/index.js";
import { type LeaderboardOptions, scoresOf } from "../build.js";
import { type CountedScore, distinct, type ScoreSet, type Settings, type SubmissionScore } from "../entry.js";
import { mixedStamp, varying } from "../stamps.js";
import { type AgentChange, agentChanges, type Change, changeOf, type RankingChange, rankingChange } from "./order.js";
import { type Paired, pairRuns, type Side, shortName, type Unpaired } from "./pair.js";

export interface RunChange extends Change, Record<Side, CountedScore & { score: number | null; run: string | null }> {
  agent: string;
  paper: string;
  name: string;
  paired_by: Paired["by"];
  /** Null unless both sides have verdicts. */
  leaves: { compared: number; agreed: number; now_met: number; now_unmet: number; uncompared: Uncompared } | null;
}

/** What `--json` prints. */
export interface Comparison extends Pick<ScoreSet, "unit" | "decimals" | "over" | "warnings" | "notes"> {
  stamps: Record<Side, Settings>;
  /** In the old order. */
  agents: AgentChange[];
  ranking: RankingChange;
  pairs: RunChange[];
  /** Pooled over the pairs, with the old verdicts in the place of labels. It shows how alike they are, not which is right. */
  agreement: LabelAgreement & { uncompared: Uncompared };
  unpaired: Unpaired[];
}

export type CompareOptions = Omit<LeaderboardOptions, "mixStamps">;

const SIDES = ["old", "new"] as const;

function asFractions(scores: ScoreSet): ScoreSet {
  if (scores.unit !== "percent") return scores;
  const entries = scores.entries.map((entry): SubmissionScore => {
    const [low, high] = entry.range;
    return { ...entry, range: [low / 100, high === null ? null : high / 100] };
  });
  return { ...scores, entries, unit: "fraction" };
}

/** PaperBench writes 0 on every leaf of a run that it disqualifies, and those are no verdicts. */
async function leavesOfPair({ old, new: fresh }: Paired): Promise<ReturnType<typeof matchGradings> | null> {
  if (!old.file || !fresh.file || old.status === "disqualified" || fresh.status === "disqualified") return null;
  return matchGradings((await readGraded(old.file)).tree, (await readGraded(fresh.file)).tree);
}

function countsOf(decided: readonly Decided[], uncompared: Uncompared): RunChange["leaves"] {
  const count = (old: boolean, fresh: boolean): number =>
    decided.filter(({ label, predicted }) => label === old && predicted === fresh).length;
  const [now_met, now_unmet] = [count(false, true), count(true, false)];
  return { compared: decided.length, agreed: decided.length - now_met - now_unmet, now_met, now_unmet, uncompared };
}

function runChange(pair: Paired, leaves: RunChange["leaves"]): RunChange {
  const brief = ({ status, range, note, run }: SubmissionScore): RunChange[Side] => ({
    ...{ status, score: range[0] === range[1] ? range[0] : null },
    ...{ range, note, run: run ?? null },
  });
  return {
    ...{ agent: pair.new.agent, paper: pair.new.paper, name: shortName(pair.new), paired_by: pair.by },
    ...{ old: brief(pair.old), new: brief(pair.new), ...changeOf(pair.old.range, pair.new.range), leaves },
  };
}

function totalUncompared(changes: readonly RunChange[]): Uncompared {
  const total = { ...NONE_UNCOMPARED };
  for (const cause of Object.keys(total) as (keyof Uncompared)[])
    for (const { leaves } of changes) total[cause] += leaves?.uncompared[cause] ?? 0;
  return total;
}

const stampsOf = (pairs: readonly Paired[], side: Side): Settings[] =>
  pairs.map((pair) => pair[side].stamp).filter((stamp) => stamp !== undefined);

function pairingWarnings(pairs: readonly Paired[], changes: readonly RunChange[]): string[] {
  const uneven = changes.filter(({ leaves }) => {
    const { only_old, only_new, reworded } = leaves?.uncompared ?? NONE_UNCOMPARED;
    return only_old + only_new + reworded > 0;
  });
  const guessed = pairs.filter(({ by }) => by === "only run").length;
  return [
    ...SIDES.map((side) => {
      const settings = varying(stampsOf(pairs, side));
      return (
        settings.length > 0 &&
        `The ${side} scores were not all graded alike (${settings.join(", ")}), and are ranked together here.`
      );
    }),
    uneven.length > 0 &&
      `In ${plural(uneven.length, "pair")}, the two sides graded different leaves, as two modes or two versions of a rubric do. Their differences are not the judges' alone.`,
    guessed > 0 &&
      `${plural(guessed, "pair")} matched only as the one run of an agent and a paper on each side. Check that both graded the same work.`,
  ].filter((warning) => warning !== false);
}

function nothingPaired(sides: Record<Side, ScoreSet>, unpaired: readonly Unpaired[]): InputError {
  const list = (names: string[]): string => truncate(names.join(", "), 200);
  const contents = SIDES.map(
    (side) => `The ${side} one has ${list(sides[side].agents)} on ${list(sides[side].papers)}.`,
  );
  const reasons = distinct(unpaired.map(({ reason }) => reason)).slice(0, 4);
  return new InputError(["No run of the two gradings can be paired.", ...contents, ...reasons].join("\n  "));
}

/** Sets a new grading of a benchmark beside an old one. Each is whatever `buildLeaderboard` reads, and the options are for both. */
export async function compareGradings(
  input: string | readonly string[],
  old: string | readonly string[],
  options: CompareOptions = {},
): Promise<Comparison> {
  const sides = { old: asFractions(await scoresOf(old, options)), new: asFractions(await scoresOf(input, options)) };
  if (sides.old.unit !== sides.new.unit) {
    throw new InputError(
      "One grading is in percentages and the other in plain numbers. If a table holds percentages, write them with their % sign.",
    );
  }
  const { pairs, unpaired } = pairRuns(sides.old.entries, sides.new.entries);
  if (pairs.length === 0) throw nothingPaired(sides, unpaired);
  const changes: RunChange[] = [];
  const decided: Decided[][] = [];
  const label = ({ new: run }: Paired): string => [run.agent, run.paper, shortName(run)].join("/");
  for (const pair of pairs.sort((a, b) => byName(label(a), label(b)))) {
    options.signal?.throwIfAborted();
    const matched = await leavesOfPair(pair);
    if (matched?.decided.length) decided.push(matched.decided);
    changes.push(runChange(pair, matched && countsOf(matched.decided, matched.uncompared)));
  }
  const agents = agentChanges(pairs, unpaired, sides.new);
  const { unit, decimals, over } = sides.new;
  return {
    ...{ unit, decimals, over },
    stamps: { old: mixedStamp(stampsOf(pairs, "old")), new: mixedStamp(stampsOf(pairs, "new")) },
    agents,
    ranking: rankingChange(agents),
    pairs: changes,
    agreement: { ...agreementOf(decided, { seed: options.seed ?? 0 }), uncompared: totalUncompared(changes) },
    unpaired,
    notes: distinct(SIDES.flatMap((side) => sides[side].notes)),
    warnings: distinct([...SIDES.flatMap((side) => sides[side].warnings), ...pairingWarnings(pairs, changes)]),
  };
}
