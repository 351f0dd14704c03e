// The example's folder: what may be in it, and the copy of the submission.
import { realpath, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { badOption, InputError } from "../../common/errors.js";
import { isInside, kindOf, namesIn, readJsonIfIntact, realPlace } from "../../common/files.js";
import type { Controls } from "../../common/progress.js";
import { type GradedSource, RUNS_FOLDER } from "../../grade/index.js";
import { copySnapshot, isMacClutter, openAsGiven, type Snapshot } from "../../inputs/submissions/index.js";
import type { ModelStore } from "../../models/index.js";
import { EXAMPLE_FILES, plantingIn } from "../../runs/index.js";

/** Inside the example's folder: the journal, and the requests and replies of `--model files`. */
export const WORK_FOLDER = ".plant";

/** Refuses a folder in which the judge could read the defects, or in which somebody's files would be replaced. */
export async function checkFolder(out: string, { source, snapshot }: GradedSource): Promise<void> {
  if ((await kindOf(out)) === "file") throw badOption`${out} is a file. Give a folder for {out}.`;
  const [own, root] = [await realPlace(out), await realpath(snapshot.root)];
  if (isInside(own, root) || (isInside(root, own) && !isInside(await realPlace(resolve(RUNS_FOLDER)), own)))
    throw badOption`${out} and the submission ${source} must not lie one inside the other. Choose another {out}.`;
  const file = join(out, EXAMPLE_FILES.labels);
  const earlier = plantingIn(await readJsonIfIntact(file), file);
  if (earlier && earlier.original !== snapshot.digest)
    throw badOption`${out} holds defects for other files than those of this run. Choose another {out}.`;
  const names = await namesIn(out);
  const other = names.find((name) => name !== EXAMPLE_FILES.defects && !isMacClutter(name));
  if (other && !earlier && !names.includes(WORK_FOLDER))
    throw badOption`${out} already holds ${other}. Give a new or empty folder for {out}.`;
}

async function digestOfFolder(dir: string, { signal }: Controls): Promise<string> {
  return (await openAsGiven(dir, { signal })).snapshot.digest;
}

/** Puts a fresh copy, with these files changed, in the place of the last one. Returns its digest. */
export async function writeCopy(
  out: string,
  snapshot: Snapshot,
  changed: ReadonlyMap<string, string>,
  store: ModelStore,
  controls: Controls,
): Promise<string> {
  const copy = join(out, EXAMPLE_FILES.submission);
  const [next, last] = [join(out, WORK_FOLDER, "next"), join(out, WORK_FOLDER, "last")];
  const hasCopy = (await kindOf(copy)) !== null;
  if (hasCopy && !store.get(`copy:${await digestOfFolder(copy, controls)}`)) {
    throw new InputError(
      `${copy} is not as "judge plant" left it, so it is kept. Put your changes in ${EXAMPLE_FILES.defects}, then move that folder away.`,
    );
  }
  for (const dir of [next, last]) await rm(dir, { recursive: true, force: true });
  await copySnapshot(snapshot, next, controls);
  for (const [path, content] of changed) await writeFile(join(next, path), content);
  const digest = await digestOfFolder(next, controls);
  store.set(`copy:${digest}`, true);
  // The labels go first and come back last, so that a kill never leaves them beside another copy than their own.
  await rm(join(out, EXAMPLE_FILES.labels), { force: true });
  if (hasCopy) await rename(copy, last);
  await rename(next, copy);
  await rm(last, { recursive: true, force: true });
  return digest;
}
