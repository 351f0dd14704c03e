import { rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { badOption, messageOf } from "../../common/errors.js";
import { warn } from "../../common/progress.js";
import { spelled } from "../../common/wording.js";
import { type GradeOptions, grade } from "../../grade/index.js";
import type { Paper } from "../../inputs/papers/index.js";
import { withScratchFolder } from "../../reproduce/index.js";
import { type GradedNode, leavesOf, metricResultsOf, weightedMean } from "../../rubrics/index.js";
import { copyLive } from "./copy.js";
import { gradeOptionsFor } from "./grading.js";
import type { RequestAnswer } from "./mailbox.js";
import { type AttemptOptions, DEFAULT_EVALUATIONS } from "./options.js";
import { ATTEMPT_FILES, type AttemptRecord, type Evaluation, type Spending, useOf } from "./record.js";
import type { Session } from "./session.js";
import { keepLinksWorking } from "./workspace.js";

const NOT_MEASURED =
  "It could not be measured, and the details are hidden. Check that your output has the form that the task asks for.";

export const isMetricTask = ({ rubric }: Paper): boolean => leavesOf(rubric).some(({ node }) => node.metric);

export function allowedEvaluations(paper: Paper, { evaluations, codeDev }: AttemptOptions): number {
  if (isMetricTask(paper) && !codeDev) return evaluations ?? DEFAULT_EVALUATIONS;
  if (!evaluations) return 0;
  throw badOption`{evaluations} needs a metric to measure, and ${codeDev ? spelled("codeDev") : paper.id} has none.`;
}

const askedFor = ({ evaluations }: AttemptRecord): number => evaluations.filter(({ forced }) => !forced).length;

export const evaluationsLeft = (record: AttemptRecord): number =>
  Math.max(0, record.limits.evaluations - askedFor(record));

/** The score of the leaves that need no model. Null if one of them could not be decided. */
function scoreWithoutModel(tree: GradedNode): number | null {
  if (tree.score !== null) return tree.score;
  const leaves = leavesOf(tree).filter(
    ({ node: { verdict }, share }) => share > 0 && !(verdict?.status === "ungraded" && verdict.reason === "no_model"),
  );
  if (leaves.length === 0 || leaves.some(({ node }) => node.score === null)) return null;
  return weightedMean(leaves.map(({ node, share }) => ({ ...node, weight: share }))).score;
}

/** Runs the submission and the graders in sandboxes of their own. It is on record before anyone hears the result. */
async function evaluate(
  session: Session,
  use: Spending,
  forced: boolean,
  place: Partial<GradeOptions>,
): Promise<Evaluation> {
  const { paper, sandbox, submission, out, deciders } = gradeOptionsFor(session, session.dir);
  await keepLinksWorking(session, place.submission ?? submission);
  const { tree, complete } = await grade({
    paper,
    sandbox,
    submission,
    out,
    deciders,
    models: ["none"],
    nested: true,
    ...place,
  });
  const measured = metricResultsOf(tree)?.leaves ?? [];
  const explanations = new Map(leavesOf(tree).map(({ node }) => [node.key, node.verdict?.explanation]));
  const metrics = measured.map(({ id, status, value, score }) => ({
    ...{ id, status, value, score },
    ...(status === "invalid" && { reason: explanations.get(id) }),
    ...(status === "ungraded" && { reason: NOT_MEASURED }),
  }));
  const evaluation = { ...use, forced, complete, score: scoreWithoutModel(tree), metrics };
  session.record.evaluations.push(evaluation);
  session.save();
  return evaluation;
}

function evaluateCopy(session: Session, signal: AbortSignal): Promise<Evaluation> {
  const { dir, record, options } = session;
  const number = askedFor(record) + 1;
  const out = join(dir, ATTEMPT_FILES.evaluations, String(number));
  options.onProgress?.({ type: "stage", message: `Evaluation ${number} of ${record.limits.evaluations}` });
  session.refresh();
  const use = useOf(record);
  return withScratchFolder(async (scratch) => {
    const submission = join(scratch, ATTEMPT_FILES.submission);
    await rm(out, { recursive: true, force: true });
    await copyLive(join(dir, ATTEMPT_FILES.submission), submission, { signal });
    // A grade looks for it beside the submission, and does without where there is none.
    await symlink(join(dir, ATTEMPT_FILES.afterSetup), join(scratch, ATTEMPT_FILES.afterSetup));
    return evaluate(session, use, false, { submission, out, signal });
  });
}

/**
 * The agent is told why its output was invalid, but never why a grader failed: that could quote hidden code or labels.
 * An evaluation that made a grader crash counts, or crashes could be used to ask it questions without limit.
 */
export async function evaluateOnRequest(session: Session, signal: AbortSignal): Promise<RequestAnswer> {
  if (evaluationsLeft(session.record) === 0) return { ok: false, text: "No evaluation is left." };
  try {
    const { score, metrics } = await evaluateCopy(session, signal);
    return { ok: true, text: JSON.stringify({ score, metrics, evaluations_left: evaluationsLeft(session.record) }) };
  } catch (error) {
    const message = `An evaluation could not be made: ${messageOf(error)}`;
    if (!signal.aborted) warn(session.options, message);
    return { ok: false, text: "The evaluation could not be made, and does not count." };
  }
}

/** A metric task is scored once more when the agent has stopped. That is in the run folder, so a grade reuses its run. */
export async function evaluateLast(session: Session): Promise<void> {
  const { paper, record, options } = session;
  const last = record.evaluations.at(-1);
  if (!isMetricTask(paper) || record.code_dev || (last?.forced && last.complete)) return;
  if (last?.forced) record.evaluations.pop();
  const { signal, onProgress } = options;
  onProgress?.({ type: "stage", message: "Making the last evaluation" });
  await evaluate(session, useOf(record), true, { signal, onProgress });
}

/** InnovatorBench's two figures. Null for a paper with no metrics, and where graders failed. */
export function finalAndBest({ evaluations }: AttemptRecord): Record<"final_score" | "best_score", number | null> {
  const scores = evaluations.flatMap(({ score }) => score ?? []);
  return {
    final_score: evaluations.find(({ forced }) => forced)?.score ?? null,
    best_score: scores.length > 0 ? Math.max(...scores) : null,
  };
}
