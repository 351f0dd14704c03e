import { resolve } from "node:path";
import { badOption } from "../../common/errors.js";
import { isInside } from "../../common/files.js";
import { type Controls, warn } from "../../common/progress.js";
import { type Nesting, warnOfUnused } from "../../common/unused.js";
import {
  defaultLocation,
  estimateGrade,
  type GradeEstimate,
  type GradeOptions,
  grade,
  markRunsFolder,
  withoutReviews,
} from "../../grade/index.js";
import { checkDeciders } from "../../judge/index.js";
import {
  imageFlags,
  judgeSettings,
  type ModelChoice,
  openPanel,
  type Panel,
  resolvePanel,
  type Usage,
  unusedByModels,
} from "../../models/index.js";
import { leavesOf, OVERALL, type Thresholds } from "../../rubrics/index.js";
import type { Stamp } from "../../runs/index.js";
import { isOwnWork } from "./authors.js";
import { feedbackOf } from "./feedback.js";
import { isForReviewers, outcomeOf } from "./outcome.js";
import { DEFAULT_PRESET, loadPreset, type Preset } from "./preset.js";
import { withReview } from "./subject.js";
import { openWork, type Work, type WorkOptions } from "./work.js";
import { type ReviewRecord, refuseOthersReviews, writeReviews } from "./write.js";

export interface ReviewOptions
  extends WorkOptions,
    Controls,
    Nesting,
    Partial<ModelChoice>,
    Pick<GradeOptions, "out" | "panel" | "deciders"> {
  /** `review`, a gate (`idea`, `experiment`, `paper`), or a file. */
  preset?: string;
  /** The model that wrote the work. ResearchArena's paths say it themselves. */
  author?: string;
  allowSelfReview?: boolean;
  /** In place of the preset's. */
  thresholds?: Thresholds;
}

export interface ReviewResult extends ReviewRecord {
  /** The author's own models, which were not asked. */
  left_out: string[];
  run: string;
  /** False when any reviewer's rating is missing. The same call asks only for those. */
  complete: boolean;
  /** What ended the run early, or what it is waiting for. */
  stopped: string | null;
  stamp: Stamp;
  usage: Usage;
  warnings: string[];
}

const PAPER_ALONE = `You have the paper alone: its code, logs and results were not given to you, through no fault of the authors. Judge from the paper whether its numbers agree with one another and could have come from the method described, and do not mark it down for files that you cannot see.`;

interface PreparedReview {
  grading: GradeOptions & { out: string };
  preset: Preset;
  work: Work;
  author: string | null;
  reviewers: string[];
  leftOut: string[];
}

async function choosePanel(
  options: Omit<ReviewOptions, "path">,
  author: string | null,
  work?: string,
): Promise<{ panel: Panel; leftOut: string[] }> {
  const panel = await resolvePanel(options, work);
  const all = panel.jurors;
  if (all.length === 0) throw badOption`A review needs a model. Name one with {models}.`;
  const leftOut = options.allowSelfReview ? [] : all.map(({ spec }) => spec).filter((spec) => isOwnWork(spec, author));
  if (leftOut.length === all.length) {
    throw badOption`The author is ${author}, so ${leftOut.join(", ")} would review its own work. Add another {models}, or {allowSelfReview}.`;
  }
  return { panel: { ...panel, jurors: all.filter(({ spec }) => !leftOut.includes(spec)) }, leftOut };
}

/** Throws whatever would stop these reviewers, before there is any work to review. It sends nothing. */
export async function checkReviewers(options: Omit<ReviewOptions, "path">): Promise<void> {
  const { panel } = await choosePanel(options, options.author ?? null);
  for (const model of (await openPanel(panel, { store: new Map(), dir: "." })).jurors) model.checkReady();
}

function runFolder(preset: Preset, work: Work, panel: Panel, { deciders = [] }: ReviewOptions): string {
  const shelf = work.files === null ? `${preset.name}-paper-only` : preset.name;
  const label = panel.jurors.map(({ spec }) => spec).join("+");
  const settings = [
    judgeSettings(panel),
    preset.guidance,
    preset.rubric,
    work.paper?.path,
    work.files && resolve(work.files),
    ...checkDeciders(deciders).map(({ id }) => id),
  ];
  return defaultLocation(shelf, work.home, label, settings, null).run;
}

async function prepare(options: ReviewOptions): Promise<PreparedReview> {
  const written = await loadPreset(options.preset ?? DEFAULT_PRESET);
  const preset = { ...written, thresholds: options.thresholds ?? written.thresholds };
  const work = await openWork(options, preset.needsPaper);
  warn(options, ...work.warnings);
  const author = options.author ?? work.author;
  // When the paper is reviewed alone, its folder is not part of the work, so a judge.yaml there is trusted.
  const { panel, leftOut } = await choosePanel(options, author, work.files ?? undefined);
  const out = resolve(options.out ?? runFolder(preset, work, panel, options));
  if (isInside(out, resolve(options.path)))
    throw badOption`The run folder ${out} holds the work, which must stay unchanged. Choose another {out}.`;
  await refuseOthersReviews(out);

  const { rubric, thresholds } = preset;
  const paperOnly = work.files === null;
  const guidance = paperOnly ? `${preset.guidance}\n\n${PAPER_ALONE}` : preset.guidance;
  const subject = {
    guidance,
    paper: work.paper,
    figures: work.figures,
    paperOnly,
    thresholds,
    visible: withoutReviews,
  };
  const reviewers = panel.jurors.map(({ spec }) => spec);
  warnOfUnused(options, [
    {
      when: paperOnly && !work.hasPdf,
      flags: imageFlags(options),
      because: "the reviewers get the paper's text alone",
    },
    {
      when: !reviewers.some((spec) => isOwnWork(spec, author)),
      flags: { allowSelfReview: options.allowSelfReview },
      because: "no reviewer is known to be the author",
    },
    ...unusedByModels(options, reviewers),
  ]);
  const grading = {
    ...options,
    nested: true,
    paper: { id: preset.name, title: work.title, dir: work.home, rubric, config: {}, review: subject },
    submission: work.files ?? work.home,
    panel,
    // One opinion, in one request.
    group: leavesOf(rubric).length,
    out,
  };
  return { grading: withReview(grading), preset, work, author, reviewers, leftOut };
}

/** What `review` would use. It sends and writes nothing. */
export async function estimateReview(options: ReviewOptions): Promise<GradeEstimate & Pick<ReviewResult, "left_out">> {
  const { grading, leftOut } = await prepare(options);
  return { ...(await estimateGrade(grading)), left_out: leftOut };
}

/** Has a panel review a paper or a workspace, and writes the run folder. Nothing in the work is run or changed. */
export async function review(options: ReviewOptions): Promise<ReviewResult> {
  const { grading, preset, work, author, reviewers, leftOut } = await prepare(options);
  const graded = await grade(grading);
  if (!options.out) await markRunsFolder();
  const outcome = outcomeOf(graded.tree, reviewers, preset.thresholds);
  const record = { ...outcome, paper: work.id, author, preset: preset.name, feedback: feedbackOf(outcome) };
  await writeReviews(graded.run, record, graded);

  const wanted = leavesOf(graded.tree).filter(({ node }) => node.key !== OVERALL && isForReviewers(node)).length;
  const allRated = outcome.reviews.every(({ dimensions }) => Object.keys(dimensions).length === wanted);
  const complete = graded.complete && outcome.missing.length === 0 && allRated;
  const { run, stopped, stamp, usage } = graded;
  const warnings = [...work.warnings, ...graded.warnings];
  return { ...record, left_out: leftOut, run, complete, stopped, stamp, usage, warnings };
}
