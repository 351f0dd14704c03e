import { resolve } from "node:path";
import { z } from "zod";

/** One run of one stage, with what its gate decided. Once it is recorded it is never decided again. */
const passageSchema = z.object({
  idea: z.int(),
  stage: z.string(),
  /** Null with no gate, and when there was nothing for one to review. */
  score: z.number().nullable(),
  threshold: z.number().nullable(),
  /** `continued`, `abandoned` and `stopped` all failed the gate. */
  result: z.enum(["passed", "retried", "continued", "abandoned", "stopped"]),
  feedback: z.string(),
  /** The stage did not leave its outputs, so its gate reviewed nothing. A retry is then of this stage, and is not one of the gate's. */
  lacking: z.literal(true).optional(),
  /** What its review cost. Null for an unpriced model. */
  judge_cost_usd: z.number().nullable(),
  /** Holds the `work` that the gate saw, and its `review`. It is relative to the attempt, unless a parent made it. */
  folder: z.string().nullable(),
});
export type Passage = z.infer<typeof passageSchema>;

const endingSchema = z.enum(["passed", "not_passed", "abandoned", "stopped", "out_of_steps"]);
export type StagesEnding = z.infer<typeof endingSchema>;

export const historySchema = z.object({
  name: z.string(),
  digest: z.string(),
  topic: z.string().nullable(),
  /** The idea whose work is in the submission folder. */
  idea: z.int(),
  /** Null while there are stages to run. */
  ending: endingSchema.nullable(),
  /** The index of the passage with the highest score at the last stage. Its work may be an abandoned idea's. */
  best: z.int().nullable(),
  /** The `folder` whose work is graded in place of the submission, since its paper has the best review. */
  chosen: z.string().optional(),
  passages: z.array(passageSchema),
});
export type StageHistory = z.infer<typeof historySchema>;

export function newHistory({ name, digest }: Pick<StageHistory, "name" | "digest">, topic?: string): StageHistory {
  return { name, digest, topic: topic ?? null, idea: 1, ending: null, best: null, passages: [] };
}

/** For a branch, whose earlier gates stay in its parent's folder. */
export function inherit(history: StageHistory, parent: string): StageHistory {
  const passages = history.passages.map((one) => ({ ...one, folder: one.folder && resolve(parent, one.folder) }));
  return { ...history, passages, chosen: history.chosen && resolve(parent, history.chosen) };
}
