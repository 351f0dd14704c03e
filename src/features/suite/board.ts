import { join } from "node:path";
import pLimit from "p-limit";
import { byName } from "../../common/collections.js";
import { writeJson } from "../../common/files.js";
import { describeSource } from "../../inputs/submissions/index.js";
import type { Usage } from "../../models/index.js";
import type { Range } from "../../rubrics/index.js";
import { SUITE_FILE, SUITE_FORMAT, type SuiteEntry } from "../../runs/index.js";
import type { PlannedEntry, SuitePlan } from "./planned.js";

const SAVE_DELAY_MS = 500;

export interface SubmissionProgress extends SuiteEntry {
  score: number | null;
  /** Null until it has been judged. */
  range: Range | null;
  /** Where its job runs, or what it waits for. */
  detail: string;
  /** When it came to this status, in milliseconds since 1970. */
  since: number;
  /** Of the leaves that are for the model; all of them until that is known. */
  leaves: { done: number; total: number };
  /** How long its reproduction took, if it ran while we watched. */
  reproducedSeconds: number | null;
}

export interface SuiteView {
  rows: readonly SubmissionProgress[];
  usage: Usage;
  /** Null until there is a pace to go by. */
  secondsLeft: number | null;
}

export const hasEnded = ({ status }: SuiteEntry): boolean => ["done", "incomplete", "failed"].includes(status);

export function suiteEntryOf({
  agent,
  paper,
  name,
  run,
  source,
  status,
  error,
  attempt,
  audit,
  audit_unchecked,
}: SubmissionProgress): SuiteEntry {
  const audited = audit && { audit, ...(audit_unchecked && { audit_unchecked }) };
  return { agent, paper, name, run, source, status, error, ...(attempt && { attempt }), ...audited };
}

/** Every entry's state, which it keeps in suite.json. */
export class Board {
  private readonly rowByEntry: Map<PlannedEntry, SubmissionProgress>;
  private timer: NodeJS.Timeout | undefined;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly plan: SuitePlan,
    private readonly onChange: () => void,
  ) {
    const inOrder = plan.entries.toSorted((a, b) => byName(a.label, b.label));
    this.rowByEntry = new Map(
      inOrder.map((entry) => {
        const { agent, paper, name, run, source } = entry;
        const names = { agent, paper, name, run, source: describeSource(source) };
        const progress = { since: Date.now(), leaves: { done: 0, total: entry.leaves }, reproducedSeconds: null };
        return [entry, { ...names, status: "waiting", error: null, score: null, range: null, detail: "", ...progress }];
      }),
    );
  }

  rows(): SubmissionProgress[] {
    return [...this.rowByEntry.values()];
  }

  update(entry: PlannedEntry, change: Partial<SubmissionProgress>): void {
    const row = this.rowByEntry.get(entry);
    if (!row) return;
    const moved = change.status !== undefined && change.status !== row.status;
    const ran = moved && row.status === "reproducing" && { reproducedSeconds: (Date.now() - row.since) / 1000 };
    Object.assign(row, moved && { since: Date.now(), detail: "" }, ran, change);
    // The last save reports a disk that stays broken.
    if (moved || change.attempt) this.timer ??= setTimeout(() => this.save().catch(() => {}), SAVE_DELAY_MS);
    this.onChange();
  }

  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { papers, agents, location } = this.plan;
    const file = join(location.run, SUITE_FILE);
    return this.inTurn(() =>
      writeJson(file, { format: SUITE_FORMAT, papers, agents, entries: this.rows().map(suiteEntryOf) }),
    );
  }
}
