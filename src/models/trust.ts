import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { badOption } from "../common/errors.js";
import { isInside } from "../common/files.js";
import { type Controls, warn } from "../common/progress.js";
import type { ModelChoice } from "./choice.js";
import { variable } from "./spec.js";

/** The folder whose judge.yaml may choose the judge. Null if that file lies inside the submission, `work`. */
export function settingsFolderFor(
  work: string,
  { models = [], onProgress }: Partial<ModelChoice> & Controls,
): string | null {
  const [cwd, file] = [process.cwd(), resolve("judge.yaml")];
  if (!existsSync(file) || !existsSync(work) || !isInside(realpathSync(work), cwd)) return cwd;
  if (models.length === 0 && !variable("JUDGE_MODEL")) {
    throw badOption`${file} lies inside the submission, so it cannot choose the judge. Add {models}, or run judge from a folder outside the submission.`;
  }
  if (models.join() !== "none")
    warn({ onProgress }, "judge.yaml lies inside the submission, so its settings are not used.");
  return null;
}
