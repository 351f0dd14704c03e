import { byName, groupBy } from "../../common/collections.js";
import { InputError } from "../../common/errors.js";
import { formatCount, plural } from "../../common/format.js";
import { unusedWarnings } from "../../common/unused.js";
import { say } from "../../common/wording.js";
import { describeSettlement } from "../../runs/index.js";
import { type Difference, differenceOf, NEGLIGIBLE } from "./differences.js";
import { distinct, type ScoreSet, type Settings, type SubmissionScore } from "./entry.js";
import { alignModes, caveatsOf } from "./modes.js";
import { type Comparable, mixedStamp, splitByStamp, varying } from "./stamps.js";
import { type AgentStanding, type StandingOptions, standingOf } from "./standing.js";

/** Every pair of agents is compared on every paper. */
const MAX_AGENTS = 300;
const MAX_CELLS = 200_000;

export interface RankedAgent extends AgentStanding {
  /** The index of its ranking. Rows of different rankings do not compare. */
  ranking: number;
  /** Equal means share one. Null while an open score could change it. */
  rank: number | null;
}

export interface Ranking {
  stamp: Settings;
  /** Every pair, in the order of the rows. */
  differences: Difference[];
}

/** What `--json` prints. */
export interface Leaderboard
  extends Pick<ScoreSet, "unit" | "decimals" | "over" | "measure" | "papers" | "warnings" | "notes"> {
  /** For each run that a person has settled, a sentence on who, when and why. */
  settlements: string[];
  /** Each paper counts at an agent's best run. */
  best_run: boolean;
  rows: RankedAgent[];
  rankings: Ranking[];
  /** A model wrote one of the rubrics, and no person has cleared it. */
  draft: boolean;
  /** The papers that were scored as their workspaces stood, and those with a metric that has no state of the art. */
  not_reproduced: string[];
  against_baseline: string[];
}

export interface RankOptions extends StandingOptions {
  /** Ranks scores together even when they were graded differently. */
  mixStamps?: boolean;
}

const topOf = ({ range }: AgentStanding): number => range[1] ?? Number.POSITIVE_INFINITY;

function rankOf(standing: AgentStanding, all: readonly AgentStanding[]): number | null {
  const others = all.filter((other) => other !== standing);
  const surely = others.filter((other) => other.range[0] > topOf(standing) + NEGLIGIBLE).length;
  const possibly = others.filter((other) => topOf(other) > standing.range[0] + NEGLIGIBLE).length;
  return surely === possibly ? surely + 1 : null;
}

function standingsOf({ agents, entries }: Comparable, scores: ScoreSet, options: StandingOptions): AgentStanding[] {
  const byAgent = groupBy(entries, ({ agent }) => agent);
  return agents
    .map((agent) => standingOf(agent, byAgent.get(agent) ?? [], scores, options))
    .sort((a, b) => b.range[0] - a.range[0] || topOf(b) - topOf(a) || byName(a.agent, b.agent));
}

function stampWarnings(parts: readonly Comparable[], mixed: boolean): string[] {
  if (parts.length < 2) return [];
  const cause = `These scores were graded differently (${varying(parts.map(({ stamp }) => stamp)).join(", ")})`;
  return [
    mixed
      ? say`${cause}, and are ranked together only because of {mixStamps}.`
      : say`${cause}, so they form ${parts.length} separate rankings. Grade them alike, or pass {mixStamps}.`,
  ];
}

function machineWarnings(entries: readonly SubmissionScore[]): string[] {
  const machines = entries.map(({ machine }) => machine).filter((machine) => machine !== undefined);
  const values = mixedStamp(machines);
  return varying(machines).map((name) => `The reproductions did not all have the same ${name}: ${values[name]}.`);
}

function refuseOversize({ agents, papers, over }: ScoreSet): void {
  if (agents.length <= MAX_AGENTS && agents.length * papers.length <= MAX_CELLS) return;
  throw new InputError(
    `${plural(agents.length, "agent")} by ${plural(papers.length, over)} is over the limit of ${MAX_AGENTS} agents and ${formatCount(MAX_CELLS)} cells. Check that each agent has one name, or rank fewer.`,
  );
}

const settlementNotes = (entries: ScoreSet["entries"]): string[] =>
  entries.flatMap(({ agent, paper, name, settlement }) =>
    settlement ? `${agent}, ${paper}, ${name}: ${describeSettlement(settlement)}` : [],
  );

export function rankScores(scores: ScoreSet, options: RankOptions = {}): Leaderboard {
  const { mixStamps = false, seed, bestRun = false } = options;
  refuseOversize(scores);
  const { entries, agents, unit, decimals, over, measure, papers, notes } = scores;
  const split = splitByStamp(alignModes(entries), agents, unit === "fraction" ? 1 : null);
  const parts = mixStamps ? [{ stamp: mixedStamp(split.map(({ stamp }) => stamp)), agents, entries }] : split;
  const ranked = parts.map((part) => ({ stamp: part.stamp, standings: standingsOf(part, scores, options) }));
  const runCounts = distinct(ranked.flatMap(({ standings }) => standings.flatMap(({ repeats }) => repeats))).filter(
    Boolean,
  );
  const draft = entries.some((entry) => entry.draft);
  return {
    unit,
    decimals,
    over,
    measure,
    best_run: bestRun,
    papers,
    draft,
    ...caveatsOf(entries),
    rows: ranked.flatMap(({ standings }, ranking) =>
      standings.map((standing) => ({ ranking, rank: rankOf(standing, standings), ...standing })),
    ),
    rankings: ranked.map(({ stamp, standings }) => ({
      stamp,
      differences: standings.flatMap((one, at) =>
        standings.slice(at + 1).map((other) => differenceOf(one, other, scores.limits)),
      ),
    })),
    notes,
    settlements: settlementNotes(entries),
    warnings: distinct([
      ...scores.warnings,
      ...stampWarnings(split, mixStamps),
      ...unusedWarnings([
        { when: split.length < 2, flags: { mixStamps }, because: "these scores were all graded alike" },
        {
          when: runCounts.every((count) => count < 2),
          flags: { bestRun },
          because: `no agent has two runs of one ${over}`,
        },
        { when: papers.length < 2, flags: { seed }, because: `one ${over} cannot be resampled` },
      ]),
      ...(bestRun && runCounts.length > 1
        ? ["The numbers of runs differ, and the best of more runs is higher by chance alone."]
        : []),
      ...parts.flatMap((part) => machineWarnings(part.entries)),
      ...(draft ? ["Some scores rest on a draft rubric, which a model wrote and no person has cleared."] : []),
    ]),
  };
}
