import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { validate } from "../../common/data.js";
import { badOption, InputError } from "../../common/errors.js";
import { kindOf } from "../../common/files.js";
import { plural } from "../../common/format.js";
import { type Controls, warn } from "../../common/progress.js";
import { warnOfUnused } from "../../common/unused.js";
import { withGradedSource } from "../../grade/index.js";
import { readPaperTexts } from "../../inputs/papers/index.js";
import {
  imageFlags,
  type ModelChoice,
  type ModelStore,
  NO_USAGE,
  openPanel,
  resolvePanel,
  specOf,
  type Usage,
  unusedByModels,
} from "../../models/index.js";
import { EXAMPLE_FILES, Journal, RUN_FILES, readGraded, withJournal } from "../../runs/index.js";
import { type Built, bedOf, buildExample, type Ground } from "./build.js";
import { readDefects, writeDefects } from "./defects.js";
import { checkFolder, WORK_FOLDER } from "./folder.js";
import { metLeavesOf } from "./leaves.js";
import { likelyRequests, type Sowing, sow } from "./sow.js";

const DEFAULT_COUNT = 20;
const ASKED_WITH = "asked-with";

export interface PlantOptions extends Partial<ModelChoice>, Controls {
  /** The folder of a graded run. */
  run: string;
  /** The folder for the labelled example. */
  out: string;
  /** How many defects to plant. By default 20, or a third of the met code leaves if that is fewer. */
  count?: number;
  /** Draws the leaves. */
  seed?: number;
}

export interface PlantResult extends Built {
  /** False when a fault, the budget or a pending reply stopped it. The same call continues it. */
  complete: boolean;
  stopped: string | null;
  out: string;
  /** The file of defects. Null until they are written. */
  file: string | null;
  /** What this call used. */
  usage: Usage;
}

export interface PlantEstimate {
  /** Null when the defects are written already. */
  model: string | null;
  usage: Usage;
  notes: string[];
}

const optionsSchema = z.object({
  run: z.string().min(1),
  out: z.string().min(1),
  count: z.int().positive().optional(),
  seed: z.int().nonnegative().optional(),
});

const askedSchema = z.object({ model: z.string(), count: z.number(), seed: z.number() });

const defectsIn = ({ out }: Ground): string => join(out, EXAMPLE_FILES.defects);
const journalIn = ({ out }: Ground): string => join(out, WORK_FOLDER, RUN_FILES.journal);

async function withGround<Result>(options: PlantOptions, work: (ground: Ground) => Promise<Result>): Promise<Result> {
  validate(optionsSchema, options, "The options", []);
  const { file, grade } = await readGraded(options.run);
  if (!grade) throw new InputError(`${file} was not written by "judge grade". Defects need one of its run folders.`);
  const leaves = metLeavesOf(grade.tree);
  if (leaves.length === 0) {
    const remedy = grade.leaves.ungraded > 0 ? " Finish grading it with a model first." : "";
    throw new InputError(
      `${options.run} has no Code Development leaf that a model passed, so there is none to break.${remedy}`,
    );
  }
  // The grade has given its warnings about these inputs already.
  return withGradedSource(dirname(file), grade, { signal: options.signal }, async (source) => {
    const out = resolve(options.out);
    await checkFolder(out, source);
    return work({ ...source, grade, leaves, out });
  });
}

async function openSowing(options: PlantOptions, ground: Ground, store: ModelStore): Promise<Sowing> {
  const { signal, onProgress, seed = 0 } = options;
  const { leaves, evidence } = ground;
  const panel = await resolvePanel(options, ground.source);
  const dir = join(ground.out, WORK_FOLDER);
  const [model, second] = (await openPanel(panel, { store, dir, signal, onProgress })).jurors;
  if (!model || second) throw badOption`Defects are written by one model. Name it with {models}.`;
  warnOfUnused(options, [
    { when: true, flags: imageFlags(options), because: "defects are written from text" },
    ...unusedByModels(options, [model.spec]),
  ]);
  // The leaves that stay met are what false alarms are counted on.
  const count = options.count ?? Math.min(DEFAULT_COUNT, Math.ceil(leaves.length / 3));
  return { model, store, paper: await readPaperTexts(ground.paper), evidence, leaves, count, seed, signal, onProgress };
}

/** The command that wrote the defects also rebuilds from them, so only a setting that has changed draws a warning. */
function warnOfNewSettings(options: PlantOptions, ground: Ground, store: ModelStore): void {
  const asked = askedSchema.safeParse(store.get(ASKED_WITH)).data;
  const { models = [], count, seed } = options;
  const flags = {
    models: models.some((model) => specOf(model) !== asked?.model),
    count: count !== asked?.count && count,
    seed: seed !== asked?.seed && seed,
  };
  warnOfUnused(options, [
    { when: true, flags, because: `the defects are those in ${defectsIn(ground)}. Delete it for new ones` },
  ]);
}

/** Has the model write the file of defects. `stopped` says why it has not. */
async function writeNewDefects(
  options: PlantOptions,
  ground: Ground,
  store: ModelStore,
): Promise<Pick<PlantResult, "model" | "usage" | "stopped">> {
  const sowing = await openSowing(options, ground, store);
  const { model, count, seed, leaves, onProgress } = sowing;
  onProgress?.({ type: "stage", message: `Writing ${plural(count, "defect")} with ${model.spec}` });
  const sown = await sow(sowing);
  const used = { model: model.spec, usage: model.usage() };
  if ("paused" in sown) return { ...used, stopped: sown.paused };
  if (sown.defects.length < count) {
    const message = `Only ${sown.defects.length} of ${plural(count, "defect")} could be planted, in ${plural(leaves.length, "met code leaf", "met code leaves")}.`;
    warn(options, message);
  }
  store.set(ASKED_WITH, { model: model.spec, count, seed });
  await writeDefects(defectsIn(ground), model.spec, sown.defects);
  return { ...used, stopped: null };
}

/**
 * Has a model write defects into a copy of a run's submission, and labels the copy for `calibrate`. Once the folder has
 * its file of defects, the copy and the labels are built from that, and no model is asked.
 */
export function plant(options: PlantOptions): Promise<PlantResult> {
  return withGround(options, (ground) =>
    withJournal(journalIn(ground), async (journal) => {
      const [out, file] = [ground.out, defectsIn(ground)];
      const asked = (await kindOf(file)) ? null : await writeNewDefects(options, ground, journal);
      if (!asked) warnOfNewSettings(options, ground, journal);
      if (asked?.stopped)
        return { complete: false, out, file: null, defects: [], labels: { unmet: 0, met: 0, unlabelled: 0 }, ...asked };
      const built = await buildExample(ground, journal, options);
      if (built.labels.met === 0) {
        warn(options, "The defects touch every met leaf, so none is left to count false alarms on. Drop some.");
      }
      return { complete: true, stopped: null, out, file, ...built, usage: asked?.usage ?? NO_USAGE };
    }),
  );
}

/** What `plant` would use. It sends nothing and writes nothing. */
export function estimatePlanting(options: PlantOptions): Promise<PlantEstimate> {
  return withGround(options, async (ground) => {
    const journal = new Journal(journalIn(ground));
    const file = defectsIn(ground);
    if (await kindOf(file)) {
      warnOfNewSettings(options, ground, journal);
      const { defects } = bedOf(ground, (await readDefects(file)).defects, options);
      return {
        model: null,
        usage: NO_USAGE,
        notes: [`${file} has ${plural(defects.length, "defect")}, so no model is needed.`],
      };
    }
    const sowing = await openSowing(options, ground, { get: (key) => journal.get(key), set: () => {} });
    const { model, count, leaves } = sowing;
    const notes = [
      `This is for ${plural(count, "defect")} in ${plural(leaves.length, "met code leaf", "met code leaves")}. Refused defects can take more requests.`,
    ];
    return { model: model.spec, usage: model.estimate(await likelyRequests(sowing)), notes };
  });
}
