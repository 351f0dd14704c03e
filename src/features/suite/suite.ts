import { setMaxListeners } from "node:events";
import { anySignal } from "../../common/async.js";
import { badOption } from "../../common/errors.js";
import { withLock } from "../../common/lock.js";
import { warn } from "../../common/progress.js";
import { EXECUTORS } from "../../executors/index.js";
import { markRunsFolder } from "../../grade/index.js";
import { readReplyFiles, type Usage } from "../../models/index.js";
import type { Range } from "../../rubrics/index.js";
import { readSuiteFile, type SuiteEntry } from "../../runs/index.js";
import { suiteEntryOf } from "./board.js";
import { Driver } from "./driver.js";
import { reproduces, type SuiteOptions } from "./options.js";
import { locateSuite, planSuite } from "./plan.js";
import type { SuitePlan } from "./planned.js";
import { openExecutor } from "./reproductions.js";
import { gatherRequests } from "./requests.js";

export interface SuiteResult {
  /** The suite's folder. */
  out: string;
  papers: string[];
  agents: string[];
  /** `score` is null while any weight is ungraded, and `range` before any judging. */
  entries: (SuiteEntry & { score: number | null; range: Range | null })[];
  /** What looked like submissions and was left out. */
  skipped: string[];
  /** What the judge used in this call. */
  usage: Usage;
  /** False when the same call has more to do. An entry that failed does not count: its input must change first. */
  complete: boolean;
  /** What to do about requests that wait in files. */
  pending: string | null;
}

async function drive(plan: SuitePlan, options: SuiteOptions): Promise<SuiteResult> {
  const out = plan.location.run;
  const { pool } = plan;
  pool.results = await readReplyFiles(out, (message) => warn(options, message));
  const runsJobs = plan.entries.some(({ grading, launch }) => reproduces(grading) || (launch && !launch.over));
  const driver = new Driver(plan, options, runsJobs ? await openExecutor(plan, options) : null);
  await driver.run();
  const rows = driver.board.rows();
  const unfinished = rows.filter(({ status }) => status !== "done" && status !== "failed");
  const judged = unfinished.filter(({ range }) => range !== null).map(({ run }) => run);
  return {
    out,
    papers: plan.papers,
    agents: plan.agents,
    entries: rows.map((row) => ({ ...suiteEntryOf(row), score: row.score, range: row.range })),
    skipped: plan.skipped,
    usage: pool.usage(),
    complete: unfinished.length === 0,
    pending: await gatherRequests(out, judged),
  };
}

/** Runs the agents, if any, then reproduces and judges every submission. The same call continues a suite, and repeats nothing that was finished. */
export async function gradeSuite(given: SuiteOptions): Promise<SuiteResult> {
  // A signal of our own, so that its limit on listeners can be lifted: every running job adds one.
  const signal = anySignal(given.signal);
  setMaxListeners(0, signal);
  const options = { ...given, signal };
  const plan = await planSuite(options, { sending: true });
  const { run, reproduction } = plan.location;
  return withLock(run, async () => {
    if (!options.out) await markRunsFolder();
    const shared = reproduces(options) && reproduction !== run;
    return shared ? withLock(reproduction, () => drive(plan, options)) : drive(plan, options);
  });
}

/** Cancels the suite's queued jobs, and waits until they have gone. A driver that is watching them submits none again. */
export async function cancelSuite(options: SuiteOptions): Promise<{ cancelled: number; out: string }> {
  const { run, reproduction } = await locateSuite(options);
  if (!(await readSuiteFile(run))) {
    throw badOption`No suite has run in ${run}. Add {cancel} to the very command that started it.`;
  }
  let cancelled = 0;
  for (const load of Object.values(EXECUTORS))
    cancelled += (await (await load()).queue?.cancel(reproduction, options)) ?? 0;
  return { cancelled, out: run };
}
