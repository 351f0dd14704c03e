import type { Sandbox } from "../engines/engine.js";
import type { Failure } from "./failures.js";
import type { Machine } from "./machine.js";
import type { UsedSource } from "./sources.js";

/** Why a failure may not be the submission's. */
export interface MachineFault {
  message: string;
  /** True for one that may be over in a moment, such as a busy host. */
  passing?: boolean;
}

/** Something that PaperBench's machine has and that this one was measured to lack, or may lack. */
export interface Lack {
  /** Whether the failure's command or error fits this lack. It is asked only of lacks that were measured. */
  explains(failure: Failure): boolean;
  /** Whether the source depends on it, so that it may be behind a failure that does not name it. */
  isUsed?: boolean;
  /** Whether the source gets by without it, slowly, so that it may be behind a time-out. */
  slows?: boolean;
  /** Whether it can show as a bug in the submission's own code. */
  looksLikeBug?: boolean;
  /** What to say before the run. */
  warning?: string;
  /** The fault, or how to find out whether there is one. */
  fault: string | ((failure: Failure) => Promise<MachineFault | null>);
}

/** What is known of a run before it has failed. */
export interface Situation extends Sandbox {
  machine: Machine;
  sources: UsedSource;
}

/** A test of whether a failed step's command or its last words match. */
export const saying =
  (pattern: RegExp) =>
  ({ command, cause }: Failure): boolean =>
    pattern.test(cause) || pattern.test(command);
