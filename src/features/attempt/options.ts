import { z } from "zod";
import { validate } from "../../common/data.js";
import type { Controls } from "../../common/progress.js";
import type { Nesting } from "../../common/unused.js";
import type { GradeOptions } from "../../grade/index.js";
import type { Paper } from "../../inputs/papers/index.js";
import type { ModelOptions } from "../../models/index.js";
import type { SandboxOptions } from "../../reproduce/index.js";
import type { Agent } from "./agents/agent.js";
import type { MachineOptions } from "./machines/plan.js";
import type { StagePlan } from "./stages/plan.js";
import type { Topic } from "./topic.js";

export const DEFAULT_TIME_LIMIT_SECONDS = 12 * 3600;
export const DEFAULT_SNAPSHOT_SECONDS = 3600;
export const DEFAULT_EVALUATIONS = 3;

/** The judge's settings. Its model and budget are apart from the agent's. */
export type Judging = Omit<
  GradeOptions,
  "paper" | "submission" | "out" | "codeDev" | "executed" | "reproducedIn" | "sandbox" | "panel" | keyof Controls
>;

export interface AttemptOptions extends Controls, Nesting, MachineOptions {
  /** A paper's id or folder, or one that is already loaded. */
  paper?: string | Paper;
  /** A seed topic for `stages`, in place of a paper. */
  topic?: string;
  /** The topic's field, which brings guidance for the agent and for the review that grades it. */
  field?: Topic["field"];
  /** Whether the topic gets a GPU. By default it gets those that `sandbox` gives. */
  platform?: Topic["platform"];
  /** A shipped name, a file, or `none`. By default, the task's own stages.yaml if it has one. */
  stages?: string;
  /** The models that review the work at the stages' gates. By default, those of `grade`. */
  reviewers?: Judging;
  /** The name of one that ships, or your own. */
  agent: string | Agent;
  /** The attempt's folder. One that holds an unfinished attempt is continued. */
  out: string;
  /** What the `command` agent runs. */
  command?: string;
  agentModel?: Partial<ModelOptions>;
  /** An agent that says it has finished is told to go on, until a limit is reached. */
  keepWorking?: boolean;
  /** The limits are totals: a continued or branched attempt gets what is left, and keeps any that is left out. */
  timeLimitSeconds?: number;
  budgetUsd?: number;
  /** Ask for code alone, which will be read and not run. */
  codeDev?: boolean;
  /** Give the agent the task's hint, or let it ask for it. By default it cannot have it. */
  hint?: "given" | "on-request";
  /** How many times the agent may have a metric task scored. */
  evaluations?: number;
  /** How many tool calls the agent may make. */
  maxSteps?: number;
  snapshotSeconds?: number;
  /** Start from this snapshot of another attempt. */
  from?: string;
  sandbox?: SandboxOptions;
  /** Grade and audit the submission afterwards. */
  grade?: Judging;
  /** Also grade each snapshot, for the score against time and cost. */
  gradeSnapshots?: boolean;
}

/** The options, once the paper and the stages are settled. */
export interface Prepared extends AttemptOptions {
  paper: Paper;
  /** For a topic, the task that its grade is filed under. The folder of its `paper` does not last. */
  gradedAs?: Paper;
  plan: StagePlan | null;
}

const numbersSchema = z.object({
  out: z.string().min(1),
  timeLimitSeconds: z.number().positive().optional(),
  budgetUsd: z.number().nonnegative().optional(),
  evaluations: z.int().nonnegative().optional(),
  maxSteps: z.int().positive().optional(),
  snapshotSeconds: z.number().positive().optional(),
});

export function checkOptions(options: AttemptOptions): void {
  validate(numbersSchema, options, "The options", []);
}
