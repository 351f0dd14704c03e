import pLimit from "p-limit";
import { getOrInsert } from "../common/collections.js";
import { Budget } from "./budget.js";
import { Limiter } from "./limiter.js";
import type { Usage } from "./model.js";
import type { BatchResult } from "./provider.js";
import { noWorkarounds } from "./quirks.js";
import type { Target } from "./target.js";
import { addUsage, NO_USAGE } from "./usage.js";
import type { Ticket } from "./waiting.js";
import { Warmup } from "./warmup.js";

const DEFAULT_CONCURRENCY = 8;

/** What the rest of a grade will cost, now that the provider has turned out not to cache. */
export interface CostForecast {
  model: string;
  requests: number;
  estimatedUsd: number;
  likelyUsd: number;
}

export interface PoolOptions {
  /** Asked once for each model, before a run costs many times its estimate. False stops it. Without this, it goes on. */
  confirmCost?: (forecast: CostForecast, signal: AbortSignal) => Promise<boolean>;
  /** The most requests in flight. */
  concurrency?: number;
  budgetUsd?: number;
}

/** What has been learned about one model on one server, by every run that uses it. */
export class Health {
  readonly workarounds = noWorkarounds();
  /** The window, once the server has named it. */
  window: number | null = null;
  /** Whether a prompt has been read from its cache. */
  caches = false;
  /** The answer to `confirmCost`. */
  consent?: Promise<boolean>;
  /** The most tokens in a reply that its cap did not end. */
  longestReply = 0;
  /** What the server said of the last fault since the last reply. */
  trouble: string | null = null;
  replies = 0;
  /** Requests that failed for good since the last reply. */
  failures = 0;
  /** When the present unbroken series of rate limits began. */
  limitedSince: number | null = null;

  /** `halt` is shared by every model of the provider on that server, and aborted with the error that ends their runs. */
  constructor(readonly halt: AbortController) {}
}

/** Ends every run on the same provider and server with this error. */
export function halt(health: Health, error: Error): never {
  health.halt.abort(error);
  throw error;
}

/** One rate limiter and one budget, shared by any number of models and runs. */
export class Pool {
  readonly concurrency: number;
  readonly limiter: Limiter;
  readonly budget: Budget | null;
  readonly confirmCost: PoolOptions["confirmCost"];
  readonly warmup = new Warmup();
  /** A batch is held in memory while it is sent, so they go one at a time. */
  readonly uploading = pLimit(1);
  /** For `files` models: results that came in one file for all the runs. */
  results: ReadonlyMap<string, BatchResult> | undefined;
  private readonly halts = new Map<string, AbortController>();
  private readonly health = new Map<string, Health>();
  private used = NO_USAGE;
  private tickets = 0;

  constructor({ concurrency = DEFAULT_CONCURRENCY, budgetUsd, confirmCost }: PoolOptions = {}) {
    this.confirmCost = confirmCost;
    this.concurrency = concurrency;
    this.limiter = new Limiter(concurrency);
    this.budget = budgetUsd === undefined ? null : new Budget(budgetUsd);
  }

  /** What every model in the pool has used in this process. */
  usage(): Usage {
    return this.used;
  }

  /** How long the pool has been paused by rate limits. */
  rateLimitedSeconds(): number {
    return this.limiter.pausedSeconds();
  }

  record(usage: Usage): void {
    this.used = addUsage(this.used, usage);
    this.budget?.spend(usage.max_cost_usd ?? usage.cost_usd ?? 0);
  }

  ticket(signal: AbortSignal): Ticket {
    return { number: this.tickets++, signal };
  }

  healthOf({ provider, baseUrl, identity }: Target): Health {
    const halt = getOrInsert(this.halts, `${provider.id} ${baseUrl}`, () => new AbortController());
    return getOrInsert(this.health, identity, () => new Health(halt));
  }
}
