import { setMaxListeners } from "node:events";
import { anySignal } from "../common/async.js";
import { badBudget } from "../common/errors.js";
import type { Controls } from "../common/progress.js";
import { say } from "../common/wording.js";
import { estimateUsage } from "./estimate.js";
import { Heartbeat } from "./heartbeat.js";
import { type Delivery, Ledger } from "./ledger.js";
import { LiveRoute } from "./live.js";
import { type Measured, measure } from "./measure.js";
import type { Answer, Model, ModelRequest, ModelStore } from "./model.js";
import { openBatches } from "./open-batches.js";
import type { ModelOptions } from "./options.js";
import type { Pool } from "./pool.js";
import { suggestModel } from "./spec.js";
import { checkEndpoint, type Target, targetOf } from "./target.js";
import { isPriced } from "./usage.js";

export interface ModelContext extends Controls {
  pool: Pool;
  store: ModelStore;
  /** Where the `files` model exchanges requests and replies. */
  dir: string;
}

async function routeOf(ledger: Ledger, dir: string, signal: AbortSignal): Promise<Delivery> {
  const { provider, tier } = ledger.target;
  if (provider.fileLine) return new (await import("./files.js")).FilesRoute(ledger, dir);
  if (tier === "batch" && provider.batch)
    return new (await import("./batch.js")).BatchRoute(ledger, provider.batch, signal);
  const waiting = openBatches(ledger).map(({ id }) => id);
  if (waiting.length > 0) {
    ledger.warnOnce(
      "batches",
      say`This run has an uncollected batch (${waiting.join(", ")}). Add {tier: "batch"}, or its requests are paid for twice.`,
    );
  }
  return new LiveRoute(ledger, signal);
}

/** An unknown name may be a new model, so a slip in it can only be pointed out. */
const hintFor = (target: Target): string =>
  target.provider.serves && !isPriced(target) ? suggestModel(target.name) : "";

function warnOfSlip(ledger: Ledger): void {
  const hint = hintFor(ledger.target);
  if (!hint) return;
  ledger.warnOnce("name", `${ledger.target.spec} is not a model that this release knows, so it is unpriced.${hint}`);
}

function checkReady(ledger: Ledger): void {
  const { target, pool } = ledger;
  const { spec, provider } = target;
  if (pool.budget && provider.fileLine) {
    throw badBudget`{budgetUsd} cannot limit requests that are answered elsewhere. Leave it out with {models: ["${provider.id}"]}.`;
  }
  if (pool.budget && provider.noBudget)
    throw badBudget`{budgetUsd} cannot be kept with ${spec}, because ${provider.noBudget}. Leave it out.`;
  if (pool.budget && !isPriced(target)) {
    throw badBudget`${spec} is unpriced, so {budgetUsd} cannot be kept.${hintFor(target)} Leave out {budgetUsd}, or put its dollars per million tokens in judge.yaml:\n  models:\n    ${JSON.stringify(spec)}: { input: 2, cached_input: 0.2, output: 10 }\nFor a deployment of a known model, name that: { same_as: gpt-6.1-sol }`;
  }
  checkEndpoint(target);
  warnOfSlip(ledger);
}

/** Cheap, and needs no key until a request has to be sent. */
export async function createModel(options: ModelOptions, context: ModelContext): Promise<Model> {
  const { pool, store, dir, onProgress } = context;
  const target = targetOf(options);
  const ledger = new Ledger(target, pool, store, onProgress);
  const signal = anySignal(ledger.health.halt.signal, context.signal);
  setMaxListeners(0, signal);
  const route = await routeOf(ledger, dir, signal);
  const heartbeat = new Heartbeat(ledger);
  const underway = new Map<string, Promise<Answer>>();
  const unanswered = (requests: readonly ModelRequest[]): Measured[] =>
    requests.map((request) => measure(request, target.identity)).filter(({ key }) => !ledger.stored(key));
  return {
    spec: target.spec,
    identity: target.identity,
    effort: target.effort,
    limits: target.limits,
    async ask(request) {
      const measured = measure(request, target.identity);
      const stored = ledger.stored(measured.key);
      if (stored) ledger.refusals.note(measured, stored);
      const known = stored ?? underway.get(measured.key);
      if (known) return known;
      signal.throwIfAborted();
      checkReady(ledger);
      store.checkWritable?.();
      const answer = heartbeat.during(route.ask(measured)).finally(() => underway.delete(measured.key));
      underway.set(measured.key, answer);
      return answer;
    },
    expect(requests) {
      ledger.remaining = async () => unanswered(await requests());
    },
    flush: async () => (route.flush ? heartbeat.during(route.flush()) : false),
    estimate(requests) {
      warnOfSlip(ledger);
      return estimateUsage(unanswered(requests), target);
    },
    usage: () => ledger.usage,
    checkReady: () => checkReady(ledger),
    pendingNote: () => route.pendingNote?.() ?? null,
  };
}
