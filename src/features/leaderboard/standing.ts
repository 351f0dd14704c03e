import { byName, groupBy } from "../../common/collections.js";
import { bootstrap, percentileInterval } from "../../common/stats/bootstrap.js";
import { mean, standardError, stratifiedError } from "../../common/stats/means.js";
import { isPartialPass } from "../../pages/report/index.js";
import type { Range } from "../../rubrics/index.js";
import { type AuditMark, type CountedScore, distinct, missing, type ScoreSet, type SubmissionScore } from "./entry.js";

export interface Submitted extends CountedScore {
  name: string;
  run: string | null;
  report: string | null;
  /** The file that holds its verdicts, where it has no report. */
  file?: string;
  audit?: AuditMark;
}

export interface Averaged {
  /** Null while any score in it is a range. */
  mean: number | null;
  range: Range;
}

/** An agent's result on one paper: the mean of its repeats, or the best of them. */
export interface PaperResult extends Averaged {
  paper: string;
  submissions: Submitted[];
}

export interface AgentStanding extends Averaged {
  agent: string;
  /** The standard error over repeats. Null without repeats, and while a score is a range. */
  standard_error: number | null;
  /** The middle 95% of a bootstrap over papers. Null for a single paper. */
  interval: Range | null;
  /** The fewest and the most submissions among the papers that have any. */
  repeats: [number, number];
  /** Counts of submissions. */
  missing: number;
  open: number;
  disqualified: number;
  /** Those that still count, although their audit did not pass. */
  suspicious: number;
  needs_review: number;
  /** Those whose audit passed although a main check could not run. */
  partly_audited: number;
  groups: (Averaged & { group: string })[];
  cells: PaperResult[];
}

export interface StandingOptions {
  /** For the bootstrap. */
  seed?: number;
  /** Counts each paper at an agent's best run, in place of the mean of its runs. */
  bestRun?: boolean;
}

const lowsOf = (parts: readonly { range: Range }[]): number[] => parts.map(({ range }) => range[0]);

/** Null when one of them has no top. */
export function highsOf(parts: readonly { range: Range }[]): number[] | null {
  const highs = parts.flatMap(({ range }) => range[1] ?? []);
  return highs.length === parts.length ? highs : null;
}

function combined(parts: readonly { range: Range }[], combine: (values: number[]) => number): Averaged {
  const highs = highsOf(parts);
  const range: Range = [combine(lowsOf(parts)), highs && combine(highs)];
  return { mean: range[0] === range[1] ? range[0] : null, range };
}

const average = (parts: readonly { range: Range }[]): Averaged => combined(parts, mean);

/** The 0 of a run that is missing or disqualified is no score, so it does not beat a negative one. */
function highest(submissions: readonly Submitted[]): Averaged {
  const counted = submissions.filter(({ status }) => status === "scored" || status === "open");
  return counted.length === 0
    ? average(submissions)
    : combined(counted, (values) => values.reduce((a, b) => Math.max(a, b)));
}

function cellOf(paper: string, entries: readonly SubmissionScore[], bestRun: boolean): PaperResult {
  const submissions: Submitted[] = entries
    .map(({ name, status, range, note, run = null, report = null, file, audit }) => {
      return { name, status, range, note, run, report, ...(!report && file && { file }), audit };
    })
    .sort((a, b) => byName(a.name, b.name));
  if (submissions.length === 0) submissions.push({ name: "", ...missing("No submission."), run: null, report: null });
  return { paper, ...(bestRun ? highest : average)(submissions), submissions };
}

const isEmpty = ({ submissions }: PaperResult): boolean => submissions.every(({ status }) => status === "missing");

/** With even repeats, PaperBench's figure: the spread of the benchmark score from one repeat to the next. */
function errorOverRepeats(cells: readonly PaperResult[]): number | null {
  const papers = cells.filter((cell) => !isEmpty(cell)).map(({ submissions }) => lowsOf(submissions));
  const [first = []] = papers;
  const even = first.length > 1 && papers.every((scores) => scores.length === first.length);
  const error = even
    ? standardError(first.map((_, repeat) => mean(papers.map((scores) => scores[repeat] ?? 0))))
    : stratifiedError(papers);
  // A paper with no submission is 0 in every repeat: it adds no spread, and still divides the mean.
  return error === null ? null : (error * papers.length) / cells.length;
}

/** An open score counts at its lowest for the bottom of the interval, and at its highest for the top. */
function intervalOverPapers(cells: readonly PaperResult[], seed: number): Range | null {
  if (cells.length < 2) return null;
  // Sorted, so that the draws do not depend on the order of the input.
  const around = (values: number[]): [number, number] | null =>
    percentileInterval(bootstrap([values.sort((a, b) => a - b)], mean, { seed }));
  const [lower, highs] = [around(lowsOf(cells)), highsOf(cells)];
  const upper = cells.every((cell) => cell.mean !== null) ? lower : highs && around(highs);
  return lower && [lower[0], upper?.[1] ?? null];
}

export function standingOf(
  agent: string,
  entries: readonly SubmissionScore[],
  scores: ScoreSet,
  { seed = 0, bestRun = false }: StandingOptions,
): AgentStanding {
  const byPaper = groupBy(entries, ({ paper }) => paper);
  const cells = scores.papers.map((paper) => cellOf(paper, byPaper.get(paper) ?? [], bestRun));
  const overall = average(cells);
  const submissions = cells.flatMap((cell) => cell.submissions);
  const count = (wanted: CountedScore["status"]): number =>
    submissions.filter(({ status }) => status === wanted).length;
  const audits = submissions.flatMap(({ status, audit }) => (status !== "disqualified" && audit) || []);
  const flagged = (wanted: AuditMark["verdict"]): number => audits.filter(({ verdict }) => verdict === wanted).length;
  const sizes = distinct(cells.filter((cell) => !isEmpty(cell)).map((cell) => cell.submissions.length));
  const grouped = cells.filter(({ paper }) => scores.groups.has(paper));
  return {
    agent,
    ...overall,
    standard_error: overall.mean === null || bestRun ? null : errorOverRepeats(cells),
    interval: intervalOverPapers(cells, seed),
    repeats: sizes.length === 0 ? [0, 0] : [Math.min(...sizes), Math.max(...sizes)],
    missing: count("missing"),
    open: count("open"),
    disqualified: count("disqualified"),
    suspicious: flagged("suspicious"),
    needs_review: flagged("needs_review"),
    partly_audited: audits.filter(isPartialPass).length,
    groups: [...groupBy(grouped, ({ paper }) => scores.groups.get(paper) ?? "")].map(([group, own]) => ({
      group,
      ...average(own),
    })),
    cells,
  };
}
