import { basename, join, resolve } from "node:path";
import { mapLimited } from "../../common/async.js";
import { digestOf } from "../../common/hash.js";
import type { Controls } from "../../common/progress.js";
import { type GradeOptions, RUNS_FOLDER } from "../../grade/index.js";
import { findExamples } from "./examples.js";
import type { LabelSet } from "./find.js";
import type { CalibrateOptions } from "./options.js";
import type { Calibration } from "./result.js";
import { folderName, settingsOf } from "./settings.js";
import type { Sheet } from "./sheet.js";

/** Each open grade holds a submission's text in memory. */
const MOST_OPEN = 8;

/** One judge on one labelled submission. */
export interface Trial {
  judge: string;
  labels: Sheet;
  options: GradeOptions;
}

export interface TrialSchedule {
  out: string;
  trials: Trial[];
  skipped: Calibration["skipped"];
}

function defaultOut(labels: string): string {
  const path = resolve(labels);
  return resolve(RUNS_FOLDER, "calibration", `${folderName(basename(path))}-${digestOf(path).slice(0, 6)}`);
}

/** Checks every input, so that a mistake in the last one shows before anything is paid for. */
export async function planTrials(
  set: LabelSet,
  codeDev: ReadonlySet<string>,
  options: CalibrateOptions,
): Promise<TrialSchedule> {
  const out = options.out ? resolve(options.out) : defaultOut(options.labels);
  const { examples, skipped } = await findExamples(set, options, out);
  const judged = examples.map(({ submission }) => submission);
  const trials = (await settingsOf(options, judged)).flatMap((setting) =>
    examples.map(({ labels, paper, submission }) => {
      const codeOnly = codeDev.has(labels.name) || labels.codeDev;
      const run = join(out, setting.folder, ...labels.name.split("/").map(folderName));
      const own = { paper, submission, codeDev: codeOnly, executed: !codeOnly, out: run, nested: true };
      return { judge: setting.name, labels, options: { ...setting.options, ...own } };
    }),
  );
  return { out, trials, skipped };
}

/** Adds the trials' leaf counts into one, and puts the submission's name before each trial's messages. */
function progressOf(
  trials: readonly Trial[],
  onProgress: Controls["onProgress"],
): (trial: Trial) => Controls["onProgress"] {
  const counts = new Map<Trial, { done: number; total: number }>();
  return (trial) => (event) => {
    if (event.type !== "count") return onProgress?.({ ...event, message: `${trial.labels.name}: ${event.message}` });
    if (event.unit !== "leaves") return;
    counts.set(trial, event);
    const total = (pick: "done" | "total"): number => [...counts.values()].reduce((all, one) => all + one[pick], 0);
    const cost_usd = trials[0]?.options.pool?.usage().cost_usd;
    onProgress?.({ type: "count", unit: event.unit, done: total("done"), total: total("total"), cost_usd });
  };
}

export function runTrials<Result>(
  trials: readonly Trial[],
  work: (options: GradeOptions) => Promise<Result>,
  { onProgress }: Controls,
): Promise<{ trial: Trial; result: Result }[]> {
  const progress = progressOf(trials, onProgress);
  return mapLimited(trials, MOST_OPEN, async (trial) => ({
    trial,
    result: await work({ ...trial.options, onProgress: progress(trial) }),
  }));
}
