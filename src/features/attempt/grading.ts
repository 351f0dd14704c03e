import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { plural } from "../../common/format.js";
import { digestOf } from "../../common/hash.js";
import { warn } from "../../common/progress.js";
import { say } from "../../common/wording.js";
import { type GradeOptions, type GradeResult, grade, SubmissionError, storedGrade } from "../../grade/index.js";
import { isReviewed, type Paper } from "../../inputs/papers/index.js";
import { layoutDigest, scanFolder } from "../../inputs/submissions/index.js";
import { type Pool, poolFor } from "../../models/index.js";
import { RUN_FILES, type Stamp } from "../../runs/index.js";
import { auditRun, type RunAuditResult } from "../audit/index.js";
import { ATTEMPT_FILES, type AttemptRecord, type GradedPoint, type Spending, useOf } from "./record.js";
import type { Session } from "./session.js";
import { listSnapshots } from "./snapshots.js";
import { keepLinksWorking } from "./workspace.js";

/** How the submission in `dir`, which is an attempt or a snapshot, is graded. */
export function gradeOptionsFor({ options, paper }: Pick<Session, "options" | "paper">, dir: string): GradeOptions {
  const { codeDev, signal, onProgress, sandbox } = options;
  return {
    ...{ ...options.grade, paper: options.gradedAs ?? paper, codeDev, signal, onProgress, sandbox, nested: true },
    submission: join(dir, ATTEMPT_FILES.submission),
    out: join(dir, ATTEMPT_FILES.run),
  };
}

/** The folder that an attempt hands in. Of papers that its stages had reviewed, that is the best, and not the last. */
export function handedIn(dir: string, { stages }: AttemptRecord, paper: Paper): string {
  return isReviewed(paper) && stages?.chosen
    ? resolve(dir, stages.chosen, "work")
    : join(dir, ATTEMPT_FILES.submission);
}

/** Removes the final grade and evaluation, since the agent is about to change the work. Paid replies are kept. */
export function withdrawGrade({ dir, record }: Session): void {
  record.evaluations = record.evaluations.filter(({ forced }) => !forced);
  record.graded = record.graded.filter(({ snapshot }) => snapshot !== null);
  for (const name of [
    RUN_FILES.grade,
    RUN_FILES.graderOutput,
    RUN_FILES.report,
    RUN_FILES.audit,
    RUN_FILES.unfinished,
  ]) {
    rmSync(join(dir, ATTEMPT_FILES.run, name), { force: true });
  }
  rmSync(join(dir, ATTEMPT_FILES.report), { force: true });
}

function pointOf(snapshot: number | null, use: Spending, result: GradeResult): GradedPoint {
  const { score, range, complete } = result;
  return { snapshot, ...use, score, range: [...range], complete };
}

/** Two folders with one key get one grade. Where the script is run, run bits, empty folders and links count too. */
async function keyOf({ submission, codeDev, signal }: GradeOptions): Promise<string> {
  const snapshot = await scanFolder(submission, { signal });
  return codeDev ? snapshot.digest : snapshot.digest + layoutDigest(snapshot);
}

async function gradeSnapshots(session: Session, last: GradeResult, pool: Pool): Promise<GradedPoint[]> {
  const submission = handedIn(session.dir, session.record, session.paper);
  // An agent often leaves its files alone while an experiment runs.
  const known = new Map([[await keyOf({ ...gradeOptionsFor(session, session.dir), submission }), last]]);
  const points: GradedPoint[] = [];
  const snapshots = await listSnapshots(session.dir);
  for (const { number, dir, record } of snapshots) {
    const options = { ...gradeOptionsFor(session, dir), pool };
    options.onProgress?.({ type: "stage", message: `Grading snapshot ${number} of ${snapshots.at(-1)?.number}` });
    await keepLinksWorking(session, options.submission);
    const key = await keyOf(options);
    const result =
      known.get(key) ??
      (await grade(options).catch((error: unknown) => {
        if (!(error instanceof SubmissionError)) throw error;
        warn(options, `Snapshot ${number} is left out. ${error.message}`);
      }));
    if (!result) continue;
    known.set(key, result);
    points.push(pointOf(number, useOf(record), result));
  }
  return points;
}

const judgingOf = ({ mode, judge, escalate, deciders, effort, group, prompt_version, rubric_hash }: Stamp): string =>
  digestOf([mode, judge, escalate, deciders, effort, group, prompt_version, rubric_hash]);

/** The points that an earlier command gave to snapshots, unless they would put two judges on one curve. */
function keptPoints({ record, options }: Session, before: string | undefined, now: string): GradedPoint[] {
  const points = record.graded.filter(({ snapshot }) => snapshot !== null);
  if (points.length === 0 || (before ?? now) === now) return points;
  const message = say`The grades of ${plural(points.length, "snapshot")} are left out, since another judge or rubric gave them. They stay in each snapshot's run folder, and {gradeSnapshots} grades them again.`;
  warn(options, message);
  return [];
}

/** Grades the submission and audits it, by rules alone, with its transcript. Then the snapshots, if that was asked for. */
export async function gradeAttempt(session: Session): Promise<{ grade: GradeResult; audit: RunAuditResult }> {
  const { record, options, dir } = session;
  const { signal, onProgress } = options;
  await keepLinksWorking(session, join(dir, ATTEMPT_FILES.submission));
  const submission = handedIn(dir, record, session.paper);
  // One budget covers all of an attempt's grades.
  const pool = await poolFor(options.grade ?? {});
  const stamp = record.graded_by ? null : (await storedGrade(join(dir, ATTEMPT_FILES.run)))?.stamp;
  const before = stamp ? judgingOf(stamp) : record.graded_by;
  const result = await grade({ ...gradeOptionsFor(session, dir), submission, pool });
  const audit = await auditRun(result.run, { transcripts: [join(dir, ATTEMPT_FILES.transcript)], signal, onProgress });
  const now = judgingOf(result.stamp);
  const earlier = options.gradeSnapshots
    ? await gradeSnapshots(session, result, pool)
    : keptPoints(session, before, now);
  record.graded_by = now;
  record.graded = [...earlier, pointOf(null, useOf(record), result)];
  session.save();
  return { grade: result, audit };
}
