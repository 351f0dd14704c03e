// What runs in an attempt's job, and the receipt by which the suite knows that it has ended.

import { basename, join } from "node:path";
import { z } from "zod";
import { isRecord, parseJson, validateStored } from "../../common/data.js";
import { FaultError, InputError } from "../../common/errors.js";
import { writeJson } from "../../common/files.js";
import { LockedError } from "../../common/lock.js";
import { type Controls, warn } from "../../common/progress.js";
import { sleep } from "../../common/sleep.js";
import { readStored } from "../../common/stored.js";
import { say } from "../../common/wording.js";
import { type Engine, engineName } from "../../reproduce/index.js";
import { attemptStatusSchema } from "../../runs/index.js";
import { type AttemptOptions, type AttemptResult, attempt, readRecord } from "../attempt/index.js";

/** With a dot, since an attempt starts only in a folder that looks empty. */
const RECEIPT = ".job.json";
const RECEIPT_FORMAT = 1;
/** A scheduler signals all of a job's processes, and the agent may die of it before we hear. */
const SIGNAL_GRACE_MS = 1000;
/** A node that died holds its lock until that has been silent for two minutes. */
const LOCK_PATIENCE_MS = 180_000;
const LOCK_POLL_MS = 2000;

const jobSchema = z.object({
  /** The suite's own, so that judge.yaml and relative paths mean the same on a node. */
  cwd: z.string(),
  retries: z.int().nonnegative(),
  /** `attempt` checks them itself. */
  options: z.custom<AttemptOptions & { agent: string; timeLimitSeconds: number }>(isRecord),
});
export type AttemptJob = z.infer<typeof jobSchema>;

/** The user's own engine goes by its name. The job gets the engine itself from `--plugin`. */
export function jobAsJson(job: AttemptJob): string {
  const { engine, engines: _, ...rest } = job.options.sandbox ?? {};
  const sandbox = { ...rest, engine: engine && engineName(engine) };
  return JSON.stringify({ ...job, options: { ...job.options, sandbox } });
}

const receiptSchema = z.object({
  format: z.literal(RECEIPT_FORMAT),
  agent: z.record(z.string(), z.union([z.string(), z.boolean(), z.null()])),
  /** How the latest start ended. Null while it runs, and after an interruption. */
  status: attemptStatusSchema.nullable(),
  detail: z.string(),
  crashes: z.int(),
  /** The limits that were in force when it ended. */
  limits: z.object({ seconds: z.number(), usd: z.number().nullable(), steps: z.int().nullish() }).nullable(),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** What makes it the same agent. Its limits, its server and its sandbox may change between commands. */
function identityOf({ options }: AttemptJob): Receipt["agent"] {
  const { agent, agentModel, command, keepWorking, hint, stages, codeDev } = options;
  return {
    kind: agent,
    model: agentModel?.spec ?? null,
    effort: agentModel?.effort ?? null,
    command: command ?? null,
    keep_working: keepWorking ?? false,
    hint: hint ?? null,
    stages: stages ? basename(stages) : null,
    code_dev: codeDev ?? false,
  };
}

export const readReceipt = ({ options }: AttemptJob): Promise<Receipt | null> =>
  readStored(join(options.out, RECEIPT), RECEIPT_FORMAT, receiptSchema);

/** Another agent's work must not be ranked under this one's settings. */
export async function refuseOtherAgent(job: AttemptJob, { agent }: Receipt): Promise<void> {
  const changed = Object.entries(identityOf(job)).find(([field, value]) => agent[field] !== value);
  if (!changed || !(await readRecord(job.options.out))) return;
  const [field, value] = changed;
  throw new InputError(
    `${job.options.out} was made with ${field} ${JSON.stringify(agent[field])}, not ${JSON.stringify(value)}. Give the agent a new name, or delete its folder to start it afresh.`,
  );
}

/** Whether another job would do no more. Raising the limit that stopped an agent lets it go on. */
export function isOver({ options, retries }: AttemptJob, receipt: Receipt | null): boolean {
  if (receipt?.status === "failed") return receipt.crashes > retries;
  if (receipt?.status === "out_of_time") return options.timeLimitSeconds <= (receipt.limits?.seconds ?? 0);
  if (receipt?.status === "out_of_budget") return (options.budgetUsd ?? 0) <= (receipt.limits?.usd ?? Infinity);
  if (receipt?.status === "out_of_steps") return (options.maxSteps ?? 0) <= (receipt.limits?.steps ?? Infinity);
  return receipt?.status === "finished";
}

async function onceUnlocked(options: AttemptOptions): Promise<AttemptResult> {
  for (const since = Date.now(); ; await sleep(LOCK_POLL_MS, options.signal)) {
    try {
      return await attempt({ ...options, nested: true });
    } catch (error) {
      if (!(error instanceof LockedError) || Date.now() - since > LOCK_PATIENCE_MS) throw error;
      warn(options, "Waiting for the lock of an earlier job to lapse.");
    }
  }
}

/** Throws if the crash was not the agent's own. */
async function confirmCrash(detail: string, { sandbox, signal }: AttemptOptions): Promise<void> {
  await sleep(SIGNAL_GRACE_MS, signal);
  if (process.env.SLURM_JOB_ID && !sandbox?.memoryBytes && /exited with code 137\b/.test(detail)) {
    throw new FaultError(
      say`The agent was killed, most likely for passing the memory that Slurm gives a job by default. Set a limit with {sandbox.memoryBytes}.`,
    );
  }
}

/** Takes an attempt to its end. An agent that crashes is started again, on what is left of its limits. */
export async function runAttemptJob(json: string, controls: Controls, engines?: Engine[]): Promise<void> {
  const job = validateStored(jobSchema, parseJson(json, "The job"), "The job");
  process.chdir(job.cwd);
  const options = { ...job.options, sandbox: { ...job.options.sandbox, engines }, ...controls };
  const write = (end: Omit<Receipt, "format" | "agent">): Promise<void> =>
    writeJson(join(options.out, RECEIPT), { format: RECEIPT_FORMAT, agent: identityOf(job), ...end });
  for (let receipt = await readReceipt(job); !isOver(job, receipt); receipt = await readReceipt(job)) {
    const crashes = receipt?.crashes ?? 0;
    await write({ status: null, detail: "", crashes, limits: null });
    const { status, detail, limits } = await onceUnlocked(options);
    const { seconds, usd, steps } = limits;
    if (status === "failed") await confirmCrash(detail, options);
    await write({ status, detail, crashes: crashes + Number(status === "failed"), limits: { seconds, usd, steps } });
    controls.onProgress?.({ type: "stage", message: `${status}: ${detail}` });
  }
}
