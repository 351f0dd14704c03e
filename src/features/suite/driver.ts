import { join, relative } from "node:path";
import pLimit from "p-limit";
import { settleAll } from "../../common/async.js";
import { messageOf } from "../../common/errors.js";
import { plural } from "../../common/format.js";
import { type ProgressEvent, warn } from "../../common/progress.js";
import { Detached, type Executor } from "../../executors/index.js";
import {
  beginWork,
  type GradeResult,
  gapsOf,
  grade,
  remedyFor,
  SubmissionError,
  type Work,
} from "../../grade/index.js";
import { DEFAULT_GROUP } from "../../judge/index.js";
import { auditRun } from "../audit/index.js";
import { auditAttempt, runAttempt, standingOf, workOf } from "./attempts.js";
import { Board, hasEnded, type SuiteView } from "./board.js";
import type { Launch } from "./launch.js";
import { reproduces, type SuiteOptions } from "./options.js";
import { BusyClock, secondsLeft } from "./pace.js";
import type { PlannedEntry, SuitePlan } from "./planned.js";
import { type Reproduce, reproducerOn } from "./reproductions.js";
import { type ReportLeft, Turns } from "./turns.js";

/** How often an agent's time and cost are read. A large suite reads each less often, to spare a shared disk. */
const standingMs = (entries: number): number => 1000 + 20 * entries;

function whyIncomplete({ complete, stopped, tree }: GradeResult): string | null {
  if (complete) return null;
  const gaps = gapsOf(tree).filter(({ reason }) => reason !== "no_model" && reason !== "not_sampled");
  // The suite has its own instructions for pending requests.
  if (gaps.every(({ reason }) => reason === "pending")) return "Its requests await replies.";
  return stopped ?? [...gaps.map(({ explanation }) => explanation), remedyFor(tree)].join(" ");
}

/** Takes every entry through its stages, each at its own pace. */
export class Driver {
  readonly board: Board;
  private readonly turns: Turns;
  private readonly group: number;
  private readonly judging = new BusyClock();
  private readonly warned = new Set<string>();
  private readonly reproducer: Reproduce | null;
  private toAttempt = 0;
  private toReproduce = 0;

  /** `executor` is null when nothing is to be run. */
  constructor(
    private readonly plan: SuitePlan,
    private readonly options: SuiteOptions,
    private readonly executor: Executor | null,
  ) {
    this.reproducer = executor && reproduces(options) ? reproducerOn(executor, options) : null;
    this.group = options.group ?? DEFAULT_GROUP;
    this.turns = new Turns(plan.pool.concurrency * this.group, options.tier === "batch");
    this.board = new Board(plan, () => options.onChange?.(() => this.view()));
  }

  async run(): Promise<void> {
    await this.board.save();
    const { entries, location } = this.plan;
    const open = entries.filter(({ launch }) => launch && !launch.over).length;
    const doing = open > 0 ? `Running ${plural(open, "attempt")}, and grading` : "Grading";
    const message = `${doing} ${plural(entries.length, "submission")} into ${location.run}`;
    this.options.onProgress?.({ type: "stage", message });
    try {
      await settleAll(entries.map((entry) => this.runEntry(entry)));
    } finally {
      await this.board.save();
    }
  }

  private view(): SuiteView {
    const [rows, usage] = [this.board.rows(), this.plan.pool.usage()];
    const pace = {
      judgingSeconds: this.judging.seconds(),
      leavesAsked: usage.requests * this.group,
      toReproduce: this.toReproduce,
    };
    // There is no telling when an agent will stop.
    const unknown = rows.every(hasEnded) || this.toAttempt > 0;
    return { rows, usage, secondsLeft: unknown ? null : secondsLeft(rows, pace, Date.now()) };
  }

  /** Only an abort gets out: whatever else goes wrong is this entry's alone. */
  private async runEntry(entry: PlannedEntry): Promise<void> {
    try {
      if (entry.launch) await this.attempt(entry, entry.launch);
      if (this.reproducer && reproduces(entry.grading)) await this.reproduce(entry, this.reproducer);
      await this.turns.take(entry, (left) => this.judging.during(() => this.judge(entry, left)));
    } catch (error) {
      if (this.options.signal?.aborted) {
        this.board.update(entry, { status: "waiting" });
        throw this.options.signal.reason;
      }
      if (error instanceof Detached) return;
      const status = error instanceof SubmissionError ? "failed" : "incomplete";
      this.board.update(entry, { status, error: messageOf(error) });
    }
  }

  private async attempt(entry: PlannedEntry, launch: Launch): Promise<void> {
    const inTurn = pLimit(1);
    const look = (): Promise<void> =>
      inTurn(async () => this.board.update(entry, { attempt: await standingOf(launch) }));
    void look();
    let timer: NodeJS.Timeout | undefined;
    this.toAttempt++;
    try {
      if (launch.over || !this.executor) return;
      await runAttempt(this.executor, entry, launch, ({ running, detail }) => {
        if (running) timer ??= setInterval(look, standingMs(this.plan.entries.length));
        this.board.update(entry, { status: running ? "attempting" : "waiting", detail });
      });
      this.board.update(entry, { status: "waiting", detail: "" });
    } finally {
      this.toAttempt--;
      clearInterval(timer);
      await look();
    }
  }

  private async reproduce(entry: PlannedEntry, reproduce: Reproduce): Promise<void> {
    let work: Promise<Work | null> | undefined;
    this.toReproduce++;
    try {
      await reproduce(entry, ({ running, detail }) => {
        if (running) work ??= this.markReproducing(entry);
        this.board.update(entry, { status: running ? "reproducing" : "waiting", detail });
      });
      await (await work)?.grading();
    } catch (error) {
      if (!(error instanceof Detached)) await (await work)?.fail(error, this.options.signal);
      throw error;
    } finally {
      this.toReproduce--;
    }
    this.board.update(entry, { status: "waiting", detail: "" });
  }

  /** So that the run's own pages say so. Its grade reports a folder that cannot be written to. */
  private markReproducing({ run, name, reproduction, grading }: PlannedEntry): Promise<Work | null> {
    const suite = this.plan.location.run;
    const dir = join(suite, run);
    return beginWork(dir, {
      submission: name,
      paper: { id: grading.paper.id, title: grading.paper.title },
      stage: "reproducing",
      command: this.options.commandLine,
      reproduction: relative(dir, reproduction),
      suite: relative(dir, suite),
    }).catch(() => null);
  }

  private async judge(entry: PlannedEntry, left: ReportLeft): Promise<void> {
    this.options.signal?.throwIfAborted();
    this.board.update(entry, { status: "judging" });
    const onProgress = (event: ProgressEvent): void => {
      if (event.type === "warning") this.warn(entry, event.message);
      else if (event.type === "status") this.board.update(entry, { detail: event.message });
      else if (event.type === "count" && event.unit === "leaves") {
        this.board.update(entry, { leaves: { done: event.done, total: event.total }, detail: "" });
        left(event.total - event.done);
      }
    };
    const result = await grade({ ...entry.grading, submission: await workOf(entry), onProgress });
    this.board.update(entry, {
      score: result.score,
      range: result.range,
      detail: entry.launch || entry.rollout ? "audit" : "",
    });
    const audit = entry.launch
      ? await auditAttempt(entry, entry.launch, result, this.options)
      : entry.rollout && (await auditRun(result.run, { signal: this.options.signal }));
    const error = whyIncomplete(result) ?? audit?.checks.find(({ status }) => status === "failed")?.detail ?? null;
    this.board.update(entry, {
      status: error === null ? "done" : "incomplete",
      error,
      audit: audit?.verdict,
      audit_unchecked: audit?.unchecked,
    });
  }

  /** Most warnings are the same for every submission. Each run's grade keeps all of its own. */
  private warn({ label }: PlannedEntry, message: string): void {
    if (this.warned.has(message)) return;
    this.warned.add(message);
    warn(this.options, `${label}: ${message}`);
  }
}
