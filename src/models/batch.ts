import { isRecord, validate } from "../common/data.js";
import { FaultError } from "../common/errors.js";
import { formatCount, plural } from "../common/format.js";
import { beatMs, sleep } from "../common/sleep.js";
import type { Sent } from "./charge.js";
import { classify } from "./faults.js";
import type { Delivery, Ledger } from "./ledger.js";
import type { Measured } from "./measure.js";
import type { Answer, Message } from "./model.js";
import { forgetBatch, type OpenBatch, openBatches, recordBatch } from "./open-batches.js";
import { halt } from "./pool.js";
import { type BatchApi, type BatchResult, completionSchema, type Endpoint } from "./provider.js";
import { withoutImages, workaroundFor } from "./quirks.js";
import { endpointOf } from "./target.js";
import { usageOf } from "./usage.js";
import { backoffMs } from "./waiting.js";
import { WireError } from "./wire/events.js";

/** Under both providers' limits (200 MB and 50,000 requests at the least), and small enough to hold in memory. */
export const BATCH_LIMITS = { bytes: 100e6, requests: 50_000 };
const MAX_SUBMISSIONS = 3;
const MAX_API_TRIES = 8;
const LONGEST_POLL_BEATS = 60;

interface BatchedRequest {
  measured: Measured;
  cap: number;
  worstUsd: number;
}

const statusOf = (error: unknown): unknown => (isRecord(error) ? error.status : undefined);

/** Collects requests, and has them answered by the provider's batch API when flushed. */
export class BatchRoute implements Delivery {
  private readonly at: Endpoint;
  private readonly pending = new Map<string, Measured>();
  /** Requests that ended with no reply. They are not stored, so a later command tries them again. */
  private readonly unanswered = new Map<string, Answer>();
  private readonly failures = new Map<string, number>();
  /** The budget held for each batch, by its id. */
  private readonly held = new Map<string, number>();
  /** Each request as this process last submitted it. */
  private readonly sent = new Map<string, Sent>();
  private mostQueued = Number.POSITIVE_INFINITY;

  constructor(
    private readonly ledger: Ledger,
    private readonly api: BatchApi,
    private readonly signal: AbortSignal,
  ) {
    this.at = endpointOf(ledger.target);
  }

  async ask(measured: Measured): Promise<Answer> {
    const { key } = measured;
    const ending =
      this.unanswered.get(key) ?? this.ledger.storedOverflow(key) ?? this.ledger.refusals.instead(measured);
    if (!ending) this.pending.set(key, measured);
    return ending ?? { kind: "pending" };
  }

  async flush(): Promise<boolean> {
    if (this.pending.size === 0) return false;
    const batches = openBatches(this.ledger).filter(({ keys }) => keys.some((key) => this.pending.has(key)));
    try {
      for (const batch of batches) {
        this.hold(batch.id, batch.worst_usd);
        this.say("stage", `Returning to batch ${batch.id} (${plural(batch.keys.length, "request")})`);
      }
      const submitted = new Set(batches.flatMap(({ keys }) => keys));
      const fresh = [...this.pending.values()].filter(({ key }) => !submitted.has(key));
      const items = await this.afford(fresh.slice(0, this.mostQueued));
      await this.ledger.pool.uploading(async () => {
        for (const part of this.split(items)) batches.push(await this.submit(part));
      });
      await this.await(batches);
    } finally {
      // The provider may still bill a batch that is left open.
      for (const { id } of openBatches(this.ledger)) this.ledger.pool.budget?.spend(this.held.get(id) ?? 0);
      for (const dollars of this.held.values()) this.ledger.pool.budget?.release(dollars);
      this.held.clear();
      this.pending.clear();
    }
    return true;
  }

  private hold(id: string, dollars: number): void {
    this.ledger.pool.budget?.hold(dollars);
    this.held.set(id, dollars);
  }

  /** The leading requests whose worst cases fit the budget together. The rest wait for what these leave over. */
  private async afford(requests: Measured[]): Promise<BatchedRequest[]> {
    const { pool } = this.ledger;
    const items: BatchedRequest[] = [];
    for (const measured of requests) {
      const need = this.ledger.needOf(measured);
      let worstUsd: number | null = need.most;
      if (pool.budget && this.held.size === 0) {
        worstUsd = await pool.budget.reserve(pool.ticket(this.signal), need);
        if (worstUsd === null) {
          this.unanswered.set(measured.key, { kind: "over_budget" });
          continue;
        }
        this.held.set(measured.key, worstUsd);
      } else if (pool.budget && pool.budget.available() < need.most) break;
      else this.hold(measured.key, worstUsd);
      items.push({ measured, cap: need.capFor(worstUsd), worstUsd });
    }
    return items;
  }

  /** Serialises one batch at a time, because each request repeats the whole prefix. */
  private *split(items: BatchedRequest[]): Generator<{ items: BatchedRequest[]; lines: string[] }> {
    let part = { items: [] as BatchedRequest[], lines: [] as string[], bytes: 0 };
    for (const item of items) {
      const line = this.api.line(item.measured.key, this.ledger.callOf(item.measured, item.cap));
      this.sent.set(item.measured.key, this.ledger.sending(item.measured, item.cap));
      const bytes = Buffer.byteLength(line);
      if (part.items.length >= BATCH_LIMITS.requests || (part.bytes > 0 && part.bytes + bytes > BATCH_LIMITS.bytes)) {
        yield part;
        part = { items: [], lines: [], bytes: 0 };
      }
      part.items.push(item);
      part.lines.push(line);
      part.bytes += bytes;
    }
    if (part.items.length > 0) yield part;
  }

  private async submit({ items, lines }: { items: BatchedRequest[]; lines: string[] }): Promise<OpenBatch> {
    const start = await this.persist(() => this.api.prepare(lines, this.at, this.signal));
    // Starting is never aborted, so that a batch that exists is also recorded.
    const id = await this.persist(() =>
      start().catch((error: unknown) => {
        const fault = classify(error, this.ledger.target);
        const timedOut = fault.kind === "transient" && fault.mayBeBilled;
        if (!timedOut && (statusOf(error) || fault.kind === "unreachable")) throw error;
        throw new FaultError(
          `No answer came while a batch was being submitted (${fault.detail}), so it may exist. Cancel it in the provider's console if it does, then run the same command.`,
        );
      }),
    );
    const keys = items.map(({ measured }) => measured.key);
    const changed = keys.map((key) => [key, this.sent.get(key)?.changes] as const).filter(([, changes]) => changes);
    const worst_usd = items.reduce((sum, { worstUsd }) => sum + worstUsd, 0);
    const batch = { id, keys, worst_usd, ...(changed.length > 0 && { changes: Object.fromEntries(changed) }) };
    recordBatch(this.ledger, batch);
    this.hold(id, batch.worst_usd);
    for (const key of keys) this.release(key);
    this.say(
      "stage",
      `Submitted batch ${id} (${plural(keys.length, "request")}). It is safe to stop: the same command returns to it.`,
    );
    return batch;
  }

  private release(name: string): void {
    const dollars = this.held.get(name);
    if (this.held.delete(name)) this.ledger.pool.budget?.release(dollars ?? 0);
  }

  private async await(batches: OpenBatch[]): Promise<void> {
    const total = batches.reduce((sum, { keys }) => sum + keys.length, 0);
    const waiting = new Set(batches);
    for (let polls = 1; waiting.size > 0; polls++) {
      await sleep(beatMs() * Math.min(polls, LONGEST_POLL_BEATS), this.signal);
      let left = 0;
      for (const batch of waiting) {
        const state = await this.persist(() =>
          this.api.state(batch.id, this.at, this.signal).catch((error: unknown) => {
            if (statusOf(error) !== 404) throw error;
            this.ledger.warnOnce(
              batch.id,
              `The provider no longer has batch ${batch.id}, so its requests are sent again.`,
            );
            this.lose(batch);
            return { ended: true, finishedRequests: 0, error: new WireError("its batch was lost") };
          }),
        );
        if (state.ended) {
          const results = state.error ? [] : await this.persist(() => this.api.results(batch.id, this.at, this.signal));
          this.collect(batch, results, state.error, total);
          waiting.delete(batch);
        } else left += batch.keys.length - state.finishedRequests;
      }
      this.say("status", `Batch: ${formatCount(total - left)} of ${plural(total, "request")} done`);
    }
  }

  /** The provider may have answered a batch, and charged for it, before it lost it. */
  private lose({ keys }: OpenBatch): void {
    for (const key of keys) {
      const measured = this.pending.get(key);
      if (measured) this.ledger.lose(this.sent.get(key) ?? this.ledger.sending(measured));
    }
  }

  /** Stores every reply before any error can end the run. */
  private collect(batch: OpenBatch, results: BatchResult[], batchError: Error | undefined, queued: number): void {
    const missing = batchError ?? new WireError("the batch ended without its result");
    const errors = new Map<string, unknown>(batch.keys.map((key) => [key, missing]));
    for (const result of results) {
      if (!errors.has(result.key)) continue;
      if ("error" in result) errors.set(result.key, result.error);
      else {
        errors.delete(result.key);
        if (!this.ledger.stored(result.key)) this.keep(result, batch);
      }
    }
    forgetBatch(this.ledger, batch);
    this.release(batch.id);
    // OpenAI caps the tokens that an account may have queued, and does not say what the cap is beforehand.
    if (queued > 1 && batchError?.message.includes("token_limit_exceeded")) this.mostQueued = Math.floor(queued / 2);
    else for (const [key, error] of errors) this.fail(key, error);
  }

  private keep({ key, completion: given }: Extract<BatchResult, { completion: unknown }>, batch: OpenBatch): void {
    const completion = validate(completionSchema, given, `A result of a batch of ${this.ledger.target.spec}`);
    const measured = this.pending.get(key);
    const { ledger } = this;
    const changes = batch.changes?.[key];
    const answer = measured
      ? ledger.accept({ ...(this.sent.get(key) ?? ledger.sending(measured)), changes }, completion)
      : completion.tokens && ledger.keep(key, completion, usageOf(completion.tokens, ledger.target), changes);
    if (answer?.kind === "overflow") this.ledger.keepOverflow(key, answer);
  }

  private fail(key: string, error: unknown): void {
    const measured = this.pending.get(key);
    if (!measured) return;
    const fault = classify(error, this.ledger.target);
    const { detail } = fault;
    const failures = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, failures);
    if (fault.kind === "fatal") halt(this.ledger.health, fault.error);
    if (fault.kind === "overflow") {
      this.ledger.keepOverflow(key, { kind: "overflow", limit: fault.limit, detail });
      return;
    }
    if (fault.kind === "refused") {
      this.ledger.keepRefusal(key, fault);
      return;
    }
    const found = fault.kind === "rejected" && workaroundFor(fault, this.messagesSent(measured), new Set());
    if (found) this.ledger.adapt(found, detail);
    const hopeless = !found && fault.kind === "rejected";
    if (hopeless || failures >= MAX_SUBMISSIONS) this.unanswered.set(key, { kind: "failed", detail });
  }

  private messagesSent({ key, request }: Measured): Message[] {
    return withoutImages(request.messages, this.sent.get(key)?.changes?.images_left_out ?? []);
  }

  /** Retries a call to the batch API through passing trouble. */
  private async persist<Result>(act: () => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      this.signal.throwIfAborted();
      try {
        return await act();
      } catch (error) {
        this.signal.throwIfAborted();
        if (error instanceof FaultError) throw error;
        const fault = classify(error, this.ledger.target);
        if (fault.kind === "fatal" && statusOf(error) !== 404) halt(this.ledger.health, fault.error);
        if (!("retryAfterMs" in fault) || tries >= MAX_API_TRIES) {
          throw new FaultError(
            `The batch API of ${this.ledger.target.server} failed (${fault.detail}). Submitted batches are recorded: run the same command to continue.`,
          );
        }
        this.say("status", `${this.ledger.target.spec}: ${fault.detail}. Trying again.`);
        await sleep(Math.min(fault.retryAfterMs ?? backoffMs(tries), 600 * beatMs()), this.signal);
      }
    }
  }

  private say(type: "stage" | "status", message: string): void {
    this.ledger.onProgress?.({ type, message });
  }
}
