import type { LimitFunction } from "p-limit";
import type { Paper } from "../../inputs/papers/index.js";
import type { TranscriptEvent } from "../../inputs/transcripts/index.js";
import type { SandboxSettings } from "../../reproduce/index.js";
import type { Banned } from "../audit/index.js";
import type { Agent } from "./agents/agent.js";
import type { Copies } from "./copy.js";
import type { Pool } from "./machines/pool.js";
import type { Prepared } from "./options.js";
import type { AttemptRecord } from "./record.js";
import type { Materials } from "./task.js";

/** An attempt's inputs, loaded and checked. Nothing has been run yet. */
export interface AttemptSetup {
  options: Prepared;
  paper: Paper;
  agent: Agent;
  /** The attempt's folder, as an absolute path. */
  dir: string;
  sandbox: SandboxSettings;
  materials: Materials;
}

/** An attempt that this process has open and locked. */
export interface Session extends AttemptSetup {
  record: AttemptRecord;
  engine: string;
  /** The usual prompt: the task, what to hand in, and the limits. */
  instructions: string;
  copies: Copies;
  blacklist: Banned[];
  /** The agent's other machines, while it works. */
  machines?: Pool;
  /** Evaluations take turns, so that each sees the count that the last one left. */
  evaluating: LimitFunction;
  emit(event: TranscriptEvent): void;
  /** Brings the running step's time and cost up to date. */
  refresh(): void;
  save(): void;
}
