// Keeps a run folder saying what is being done to it, so that no page shows a run as finished while it is not.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../common/errors.js";
import { writeRunReport } from "../pages/report/index.js";
import { type Grade, RUN_FILES, readGraded, readUnfinished, type Unfinished, writeUnfinished } from "../runs/index.js";

/** Null if the folder holds no readable grade. */
export const storedGrade = async (run: string): Promise<Grade | null> =>
  (await readGraded(run).catch(() => null))?.grade ?? null;

/** The page is written again as well, since a kill would leave it as it is. One that cannot be written again goes. */
async function record(run: string, unfinished: Unfinished | null, grade: Grade | null): Promise<void> {
  await writeUnfinished(run, unfinished);
  const remove = (): Promise<void> => rm(join(run, RUN_FILES.report), { force: true });
  if (grade) await writeRunReport(run, grade).catch(remove);
}

export interface Work {
  /** The script has ended, or there was none to run. */
  grading(): Promise<void>;
  /** Call it once the grade is saved, and before its page is written. */
  end(outcome: { complete: boolean; stopped: string | null }): Promise<void>;
  /** It never throws: the error that stopped the work says more. */
  fail(error: unknown, signal?: AbortSignal): Promise<void>;
}

export async function beginWork(run: string, facts: Omit<Unfinished, "started_at" | "ended">): Promise<Work> {
  const before = await readUnfinished(run).catch(() => null);
  const own: Unfinished = { ...facts, started_at: new Date().toISOString() };
  await record(run, own, await storedGrade(run));
  return {
    async grading() {
      if (own.stage !== "grading") await writeUnfinished(run, Object.assign(own, { stage: "grading" }));
    },
    end: ({ complete, stopped }) => writeUnfinished(run, complete ? null : { ...own, ended: { reason: stopped } }),
    async fail(error, signal) {
      const grade = await storedGrade(run);
      // A command that was refused has changed no grade, so the run stands as it did.
      const isRefused = error instanceof InputError && !(grade && grade.graded_at >= own.started_at);
      const reason = signal?.aborted ? "It was interrupted." : messageOf(error);
      await record(run, isRefused ? before : { ...own, ended: { reason } }, grade).catch(() => {});
    },
  };
}
