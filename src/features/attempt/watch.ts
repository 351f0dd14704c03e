import { anySignal } from "../../common/async.js";
import { messageOf } from "../../common/errors.js";
import { formatDuration, formatUsd } from "../../common/format.js";
import { warn } from "../../common/progress.js";
import type { Mailbox, Request } from "./mailbox.js";
import { limitReached, type Meter } from "./meter.js";
import { DEFAULT_SNAPSHOT_SECONDS } from "./options.js";
import { type AttemptStatus, stepsLeft, useOf } from "./record.js";
import { answer } from "./requests.js";
import type { Session } from "./session.js";
import { takeSnapshot } from "./snapshots.js";

const TICK_MS = 50;
/** The most time that a kill can lose from the record. */
const HEARTBEAT_MS = 1000;
/** Further requests wait in the mailbox, where they take none of our memory. */
const MAX_UNANSWERED = 1000;

export class LimitReached extends Error {
  constructor(readonly outcome: AttemptStatus) {
    super(outcome);
  }
}

export interface Supervision {
  /** Aborts at a limit, at an interruption, or when the record cannot be kept. */
  signal: AbortSignal;
  /** Counts a tool call that has ended. */
  countStep(): void;
  stop(): Promise<void>;
}

function statusLine({ record }: Session): string {
  const { seconds, cost_usd } = useOf(record);
  const { limits } = record;
  const cost = cost_usd !== null && formatUsd(cost_usd) + (limits.usd === null ? "" : ` of ${formatUsd(limits.usd)}`);
  return [`${formatDuration(seconds)} of ${formatDuration(limits.seconds)}`, cost].filter(Boolean).join(" · ");
}

/** While an agent works: holds its limits, answers its requests, keeps its record current and takes snapshots. */
export function watch(session: Session, meter: Meter, mailbox: Mailbox): Supervision {
  const { options, record, machines } = session;
  const halt = new AbortController();
  const signal = anySignal(halt.signal, options.signal, machines?.signal);
  const underway = new Set<Promise<unknown>>();
  const interval = options.snapshotSeconds ?? DEFAULT_SNAPSHOT_SECONDS;
  const nextSnapshot = (): number => (Math.floor(useOf(record).seconds / interval) + 1) * interval;
  let snapshotAt = nextSnapshot();
  let savedAt = performance.now();

  function track(work: Promise<unknown>): void {
    const tracked = work.catch((error: unknown) => halt.abort(error)).finally(() => underway.delete(tracked));
    underway.add(tracked);
  }

  function holdLimits(): void {
    const limit = limitReached(meter.left());
    if (limit) halt.abort(new LimitReached(limit));
  }

  async function serve(request: Request): Promise<void> {
    const given = await answer(request, session, meter, signal);
    holdLimits();
    // An agent that has spent its budget waits for this reply, and so spends nothing more before it is stopped.
    if (!signal.aborted) request.reply(given);
  }

  async function snapshot(): Promise<void> {
    snapshotAt = Infinity;
    await takeSnapshot(session, signal).catch((error: unknown) => {
      if (!signal.aborted) warn(options, `A snapshot failed: ${messageOf(error)}`);
    });
    snapshotAt = nextSnapshot();
  }

  async function tick(): Promise<void> {
    if (signal.aborted) return;
    for (const request of underway.size < MAX_UNANSWERED ? mailbox.collect() : []) track(serve(request));
    holdLimits();
    session.refresh();
    if (useOf(record).seconds >= snapshotAt && !signal.aborted) track(snapshot());
    if (performance.now() - savedAt < HEARTBEAT_MS) return;
    savedAt = performance.now();
    session.save();
    options.onProgress?.({ type: "status", message: statusLine(session) });
  }

  signal.addEventListener("abort", () => meter.stop());
  signal.addEventListener("abort", () => machines?.release());
  const timer = setInterval(() => track(tick()), TICK_MS);
  return {
    signal,
    countStep() {
      record.tool_calls = (record.tool_calls ?? 0) + 1;
      if (stepsLeft(record) === 0) halt.abort(new LimitReached("out_of_steps"));
    },
    async stop() {
      clearInterval(timer);
      halt.abort();
      // A cost that was reported in the last moment still counts.
      for (const request of mailbox.collect()) if (request.words[0] === "spend") track(serve(request));
      await Promise.all(underway);
    },
  };
}
