import { dirname, join, resolve } from "node:path";
import { byName, getOrInsert } from "../../../common/collections.js";
import { InputError } from "../../../common/errors.js";
import { kindOf } from "../../../common/files.js";
import { plural } from "../../../common/format.js";
import { digestOf } from "../../../common/hash.js";
import type { Controls } from "../../../common/progress.js";
import { say } from "../../../common/wording.js";
import { gradedRollout, paperOfRunId } from "../../../inputs/submissions/index.js";
import type { Wording } from "../../../rubrics/index.js";
import { RUN_FILES, type SuiteEntry } from "../../../runs/index.js";
import { distinct, type ScoreSet, type SubmissionScore, unknown } from "../entry.js";
import { asksForBest, bestOutcome } from "./best.js";
import { trialResult } from "./harbor.js";
import { type Located, locate, type UnlistedRun } from "./locate.js";
import { agentOf, commonFolder, type Naming, routeTo, sharedNameWarnings } from "./names.js";
import { papersOfRuns, papersOnThisMachine, sharedIdWarnings } from "./papers.js";
import { inRunFolder, type RunResult, readResult } from "./result.js";

const STATUS_NOTES: Record<SuiteEntry["status"], string> = {
  waiting: "Waiting to be graded.",
  attempting: "Its agent is still at work.",
  reproducing: "Still being reproduced.",
  judging: "Still being judged.",
  incomplete: "Not graded yet; the suite's command continues it.",
  failed: "Could not be graded.",
  done: "Its grade is gone from the run folder.",
};

const INFERRED = say`No suite lists these runs, so their paths name the agents. {agent} gives them all to one.`;

const ODD_REWARDS = "Some of Harbor's rewards are not from 0 to 1. They are shown as percentages all the same.";

async function suiteResult(dir: string, { run, status, error }: SuiteEntry): Promise<RunResult> {
  const file = resolve(dir, run, RUN_FILES.grade);
  // In any other state, a grade in the folder is an earlier command's.
  const current = (status === "done" || status === "incomplete") && (await kindOf(file));
  const result = current ? await readResult(file) : unknown([STATUS_NOTES[status], error ?? []].flat().join(" "));
  return inRunFolder(dirname(file), result);
}

async function foundResult({ path, file }: UnlistedRun): Promise<RunResult> {
  const read: RunResult = file ? await readResult(file) : unknown("The run has no grade yet.");
  const result = { ...read, rollout: read.rollout ?? (await gradedRollout(path, file)) };
  return path === file ? { ...result, run: path } : inRunFolder(path, result);
}

/** A run with its paper and its agent. */
type Identified = RunResult & SubmissionScore & Naming;

/** Names the paper and the agent of each run that no suite lists. `inSuites` lend their rubrics and their papers' ids. */
async function identify(
  runs: [UnlistedRun, RunResult][],
  top: string,
  { listed, inSuites }: { listed: readonly string[]; inSuites: readonly Identified[] },
  warnings: string[],
): Promise<Identified[]> {
  const clues = runs.map(([{ path }, result]) => ({
    ...result,
    path,
    route: routeTo(top, path),
    stated: result.paper ?? paperOfRunId(path),
  }));
  const seen = [...inSuites, ...clues.map(({ stated, wording }) => ({ paper: stated, wording }))];
  const known = [
    ...(clues.every(({ stated }) => stated) ? [] : await papersOnThisMachine()),
    ...seen.flatMap(({ paper, wording }) => (paper && wording ? { paper, wording } : [])),
  ];
  const papers = papersOfRuns(clues, known, listed, (message) => warnings.push(message));
  return clues.flatMap(({ path, route, stated: _, ...result }, at) => {
    const paper = papers[at];
    const agent = result.rollout?.agent;
    if (paper)
      return { ...result, paper, ...agentOf(path, route, paper), ...(agent && { agent }), name: route.join("/") };
    warnings.push(`Left out ${path}: it has no readable grade, and its path names no known paper.`);
    return [];
  });
}

/** Runs of one rubric share one copy of its wording, so that memory grows with the rubrics and not with the runs. */
function wordingSharer(): (result: RunResult) => RunResult {
  const copies = new Map<string, Wording>();
  return (result) => {
    const { wording } = result;
    return wording ? { ...result, wording: getOrInsert(copies, digestOf([...wording]), () => wording) } : result;
  };
}

async function atTheirBest(entries: readonly Identified[], warnings: string[]): Promise<Identified[]> {
  const best: Identified[] = [];
  let single = 0;
  for (const entry of entries) {
    const outcome = await bestOutcome(entry);
    if (!outcome && entry.status !== "disqualified") single++;
    best.push({ ...entry, ...outcome });
  }
  const cause = "made no evaluation before the end, so the final score is also the best";
  if (single > 0) warnings.push(say`{scoreColumn: "best"} has no effect on ${plural(single, "run")} that ${cause}.`);
  return best;
}

async function locateAll(paths: readonly string[]): Promise<Located> {
  const [suites, found] = [new Map<string, Located["suites"][number]>(), new Map<string, UnlistedRun>()];
  const trials = new Map<string, Located["trials"][number]>();
  for (const path of paths) {
    if (!(await kindOf(path))) throw new InputError(`${path}: no such file or folder.`);
    const here = await locate(resolve(path));
    if (here.suites.length + here.found.length + here.trials.length === 0) {
      throw new InputError(
        `${path} holds no runs: no suite.json, grade.json, pb_result.json or grader output. Give a folder that "judge suite", "judge grade", PaperBench or Harbor wrote, or a table of scores.`,
      );
    }
    for (const suite of here.suites) suites.set(suite.dir, suite);
    for (const run of here.found) found.set(run.path, run);
    for (const trial of here.trials) trials.set(trial.folder, trial);
  }
  for (const { dir, suite } of suites.values()) for (const { run } of suite.entries) found.delete(join(dir, run));
  return { suites: [...suites.values()], found: [...found.values()], trials: [...trials.values()] };
}

/** Reviews that share a scale are ranked on it. Among other runs, they stay fractions of their scales. */
function onReviewScale(scores: ScoreSet): ScoreSet {
  const [scale, ...others] = scores.entries.filter(({ stamp }) => stamp).map((entry) => entry.scale);
  if (!scale || others.some((other) => other?.min !== scale.min || other.max !== scale.max)) return scores;
  const rating = (fraction: number): number => scale.min + fraction * (scale.max - scale.min);
  const entries = scores.entries.map((entry): SubmissionScore => {
    const [lowest, highest] = entry.range;
    return { ...entry, range: [rating(lowest), rating(highest ?? 1)] };
  });
  return {
    ...scores,
    entries,
    limits: [scale.min, scale.max],
    unit: "number",
    decimals: 2,
    measure: `rating, ${scale.min} to ${scale.max}`,
  };
}

/** Reads one run at a time, and keeps only its score. `split` helps to place a run that has no grade to name its paper. */
export async function readRuns(
  paths: readonly string[],
  split: readonly string[],
  { agent, scoreColumn, signal, onProgress }: Controls & { agent?: string; scoreColumn?: string },
): Promise<ScoreSet> {
  const best = asksForBest(scoreColumn);
  const { suites, found, trials } = await locateAll(paths);
  const listed = suites.flatMap(({ dir, suite }) => suite.entries.map((entry) => ({ dir, entry })));
  const warnings: string[] = [];
  const shared = wordingSharer();
  let done = 0;
  const counted = <Result extends RunResult>(result: Result): Result => {
    signal?.throwIfAborted();
    onProgress?.({ type: "count", unit: "runs", done: ++done, total: listed.length + found.length + trials.length });
    if (result.unreadable) warnings.push(`${result.note} Its score is unknown, and counts as a range.`);
    return { ...result, ...shared(result) };
  };
  const inSuites: Identified[] = [];
  for (const { dir, entry } of listed) {
    const names = { agent: entry.agent, paper: entry.paper, name: entry.name, origin: dir };
    inSuites.push({ ...counted(await suiteResult(dir, entry)), ...names });
  }
  const others: [UnlistedRun, RunResult][] = [];
  for (const run of found) others.push([run, counted(await foundResult(run))]);
  const planned = suites.flatMap(({ suite }) => suite.papers);
  const unlisted = await identify(others, commonFolder(paths), { listed: [...split, ...planned], inSuites }, warnings);
  const finals = [...inSuites, ...unlisted];
  for (const trial of trials) finals.push(counted(await trialResult(trial)));
  if (trials.some(({ reward, run }) => !run && reward !== null && (reward < 0 || reward > 1)))
    warnings.push(ODD_REWARDS);
  for (const { agent, paper, name } of finals.filter(({ superseded }) => superseded))
    warnings.push(`${agent}, ${paper}, ${name} counts at an earlier grade: a later command on it has not finished.`);
  warnings.push(...sharedIdWarnings(finals), ...(agent ? [] : sharedNameWarnings(finals)));
  const entries = best ? await atTheirBest(finals, warnings) : finals;

  const papers = distinct([...planned, ...entries.map(({ paper }) => paper)]).sort(byName);
  if (papers.length === 0)
    throw new InputError([`${paths.join(", ")}: nothing there can be ranked.`, ...warnings].join("\n"));
  const agents = distinct([...suites.flatMap(({ suite }) => suite.agents), ...entries.map((entry) => entry.agent)]);
  return onReviewScale({
    entries: agent ? entries.map((entry) => ({ ...entry, agent })) : entries,
    papers,
    agents: agent ? [agent] : agents,
    ...(!entries.some(({ unbounded }) => unbounded) && { limits: [0, 1] as const }),
    unit: "fraction",
    decimals: 1,
    over: "paper",
    measure: best ? "best" : null,
    groups: new Map(),
    warnings,
    notes: others.length > 0 && !agent ? [INFERRED] : [],
  });
}
