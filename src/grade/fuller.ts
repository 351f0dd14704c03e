import { badOption } from "../common/errors.js";
import { plural } from "../common/format.js";
import { warn } from "../common/progress.js";
import type { Judge, Sample } from "../judge/index.js";
import { type Leaf, leavesOf } from "../rubrics/index.js";
import type { Job } from "./job.js";
import { storedGrade } from "./unfinished.js";

/** How many leaves a model has decided in the grade of this submission that the run folder already holds. */
async function judgedBefore({ location, submission }: Job): Promise<number> {
  const earlier = await storedGrade(location.run);
  if (earlier?.submission.digest !== submission.snapshot.digest) return 0;
  return leavesOf(earlier.tree).filter(
    ({ node: { verdict } }) => verdict && verdict.status !== "ungraded" && verdict.decided_by === "model",
  ).length;
}

/**
 * Returns the sample, unless the run folder holds a grade of more leaves, which it would replace. Then the sample is
 * dropped if the whole grade can be had from stored verdicts, and refused if it cannot.
 */
export async function unlessFullerGrade(
  job: Job,
  sample: Sample,
  open: readonly Leaf[],
  judge: Judge,
): Promise<Sample | null> {
  const [judged, asked] = [await judgedBefore(job), open.length - sample.leftOut.size];
  if (judged <= asked) return sample;
  if ((await judge.estimate(open)).requests > 0) {
    throw badOption`${job.location.run} holds a fuller grade, with verdicts on ${plural(judged, "leaf", "leaves")}, which a sample of ${asked} would replace. Leave out {precision}, or choose another {out}.`;
  }
  warn(job.options, "Every leaf has been judged already, so the whole grade is given in place of a sample.");
  return null;
}
