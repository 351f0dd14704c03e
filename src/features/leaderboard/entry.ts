import type { Range } from "../../rubrics/index.js";
import type { Audit, Settlement } from "../../runs/index.js";

/** Settings by name, as people read them. */
export type Settings = Record<string, string>;

export interface CountedScore {
  /** `open` is a score that is known only as a range. */
  status: "scored" | "open" | "missing" | "disqualified";
  /** What counts towards the mean. */
  range: Range;
  note: string | null;
}

/** One submission's result. It is all that is kept of a run, so memory does not grow with the rubrics. */
export interface SubmissionScore extends CountedScore {
  agent: string;
  paper: string;
  /** Tells it from the agent's other submissions for the paper. */
  name: string;
  /** The folder or file that it was read from. */
  run?: string;
  report?: string;
  /** How it was graded. Absent until it has been. */
  stamp?: Settings;
  rubric?: string;
  /** Where it was reproduced. A difference here is a warning, and does not split the ranking. */
  machine?: Settings;
  draft?: boolean;
  /** One of its metrics has no state of the art. */
  againstBaseline?: boolean;
  /** It may score below 0 or above 1, as a metric or a penalty can. */
  unbounded?: boolean;
  /** Of a review's overall rating. */
  scale?: { min: number; max: number } | null;
  /** The submission's hash, which tells whether an audit is of these same files. */
  digest?: string;
  /** Its files were graded as they were after a run made elsewhere. */
  executed?: boolean;
  /** The file that holds its verdicts. */
  file?: string;
  /** The agent's run in another harness, and the checkpoint that was graded, where that is known. */
  rollout?: { id: string; agent?: string; checkpoint?: string };
  audit?: AuditMark;
  settlement?: Settlement;
}

/** What a leaderboard shows of an audit. It changes no score. */
export interface AuditMark {
  verdict: Audit["verdict"];
  findings: number;
  worst: string | null;
  /** What its main checks could not look at. A pass with anything here is a partial one. */
  unchecked?: string[];
}

/** What a reader hands to the arithmetic. */
export interface ScoreSet {
  entries: SubmissionScore[];
  /** `papers` and `agents` may include some that have no entry. Their scores then count as missing. */
  papers: string[];
  agents: string[];
  /** `fraction` is shown as a percentage. A table's numbers are `percent` if they had the sign, and else `number`. */
  unit: "fraction" | "percent" | "number";
  decimals: number;
  /** A table's own word for what is averaged over. */
  over: "paper" | "task";
  /** The table's column of scores, or `best` for runs that count at their best. */
  measure: string | null;
  /** The least and the most that a score can be, where that is known. */
  limits?: readonly [number, number];
  /** From a paper to its group. */
  groups: Map<string, string>;
  /** What a reader of the ranking must know. They are part of every page and table. */
  warnings: string[];
  /** How the input was read, for whoever ran the command. */
  notes: string[];
}

export const scored = (score: number): CountedScore => ({ status: "scored", range: [score, score], note: null });
export const missing = (note: string): CountedScore => ({ status: "missing", range: [0, 0], note });
export const disqualified = (note: string): CountedScore => ({ status: "disqualified", range: [0, 0], note });
/** A table has no known top score, so its `top` is null. */
export const unknown = (note: string, top: number | null = 1): CountedScore => ({
  status: "open",
  range: [0, top],
  note,
});

/** Equal for the submissions of one agent for one paper. */
export const cellKey = ({ agent, paper }: { agent: string; paper: string }): string => JSON.stringify([agent, paper]);

export const distinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];
