import { basename, dirname, join } from "node:path";
import { byName, groupBy } from "../../../common/collections.js";
import { isInside, kindOf } from "../../../common/files.js";
import {
  type HarborTrial,
  lastGraderOutput,
  paperOfRunId,
  readHarborTrial,
} from "../../../inputs/submissions/index.js";
import {
  GRADED_FILES,
  RUN_FILES,
  readSuiteFile,
  refuseClosed,
  SUITE_FILE,
  type SuiteFile,
  searchFolders,
} from "../../../runs/index.js";
import { stemOf } from "./names.js";

const LOOSE_RESULT = /(grader_output(_\d+)?|pb_result)\.json$/;

/** A run that no suite lists. */
export interface UnlistedRun {
  /** Its own folder, or the file where it has none. */
  path: string;
  /** Null while it has no grade. */
  file: string | null;
}

export interface Located {
  suites: { dir: string; suite: SuiteFile }[];
  found: UnlistedRun[];
  trials: HarborTrial[];
}

/** Files gathered in one folder are a run each. A result file and the grader output inside it are the same run. */
function looseResults(files: readonly string[]): string[] {
  const results = files.filter((name) => LOOSE_RESULT.test(name)).sort(byName);
  return [...groupBy(results, stemOf).values()].flatMap((same) => same.slice(-1));
}

async function runsIn(path: string, files: readonly string[]): Promise<UnlistedRun[]> {
  const graded = GRADED_FILES.find((name) => files.includes(name));
  if (!graded && !paperOfRunId(path) && !files.includes(RUN_FILES.journal)) {
    const loose = looseResults(files).map((name) => join(path, name));
    return loose.map((file) => ({ path: file, file }));
  }
  const name = graded ?? (await lastGraderOutput(path));
  return [{ path, file: name ? join(path, name) : null }];
}

/** The suites and the other runs at or below `root`, which is absolute. */
export async function locate(root: string): Promise<Located> {
  const located: Located = { suites: [], found: [], trials: [] };
  if ((await kindOf(root)) === "file") {
    if (basename(root) === SUITE_FILE) return locate(dirname(root));
    const path = GRADED_FILES.includes(basename(root)) || paperOfRunId(dirname(root)) ? dirname(root) : root;
    return { ...located, found: [{ path, file: root }] };
  }
  let claimed: string | undefined;
  for (const folder of await searchFolders(root)) {
    const { path, files } = folder;
    // Folders come parent first, so whatever lies in a suite or a run follows it directly.
    if (claimed && isInside(claimed, path)) continue;
    refuseClosed(folder);
    const suite = files.includes(SUITE_FILE) ? await readSuiteFile(path) : null;
    const trial = files.includes("config.json") ? await readHarborTrial(path) : null;
    if (suite) located.suites.push({ dir: path, suite });
    else if (trial) located.trials.push(trial);
    else located.found.push(...(await runsIn(path, files)));
    if (suite || trial || paperOfRunId(path)) claimed = path;
  }
  return located;
}
