import { join, resolve } from "node:path";
import { badOption } from "../../common/errors.js";
import { formatCount } from "../../common/format.js";
import type { Controls } from "../../common/progress.js";
import { warnOfUnused } from "../../common/unused.js";
import {
  createModel,
  imageFlags,
  type ModelChoice,
  type ModelOptions,
  type ModelStore,
  passUntilDone,
  poolFor,
  resolveModelChoice,
  type Usage,
  unusedByModels,
} from "../../models/index.js";
import { leavesOf, lintRubric, type Problem } from "../../rubrics/index.js";
import { Journal, RUN_FILES, withJournal } from "../../runs/index.js";
import { type Drafter, tooLong } from "./ask.js";
import { type DraftSource, RUBRIC_FILE, readSource, refuseToOverwrite, WORK_FOLDER, writeFolder } from "./folder.js";
import { grow, rootTask } from "./grow.js";
import { askForChildren, type BranchRequest, prefixOf, requestOf } from "./prompt.js";
import { repair } from "./repair.js";
import { rubricOf, writtenForm } from "./tree.js";

const DEFAULT_MAX_LEAVES = 120;
const MOST_LEAVES = 2000;
/** For estimates only. */
const LEAVES_PER_REQUEST = 5;

export interface DraftOptions extends Partial<ModelChoice>, Controls {
  /** The paper, in Markdown, LaTeX, plain text or PDF. */
  paper: string;
  /** The paper folder to write. */
  out: string;
  maxLeaves?: number;
}

export interface DraftResult {
  /** False when a fault, the budget or a pending reply stopped it. The same call continues it. */
  complete: boolean;
  stopped: string | null;
  /** Null until the draft is complete. */
  file: string | null;
  model: string;
  leaves: number;
  /** The warnings that repairs did not clear. */
  problems: Problem[];
  usage: Usage;
}

export interface DraftEstimate {
  model: string;
  usage: Usage;
  notes: string[];
}

interface DraftSetup {
  options: DraftOptions;
  source: DraftSource;
  writer: ModelOptions;
  task: BranchRequest;
  work: string;
}

async function planDraft(options: DraftOptions): Promise<DraftSetup> {
  const { paper, out, maxLeaves = DEFAULT_MAX_LEAVES } = options;
  if (!Number.isInteger(maxLeaves) || maxLeaves < 2 || maxLeaves > MOST_LEAVES) {
    throw badOption`{maxLeaves} must be a whole number from 2 to ${formatCount(MOST_LEAVES)}.`;
  }
  const source = await readSource(paper, out);
  const [writer, second] = await resolveModelChoice(options);
  if (second || writer.spec === "none") throw badOption`A draft is written by one model. Name it with {models}.`;
  warnOfUnused(options, [
    { when: true, flags: imageFlags(options), because: "a draft is written from the paper's text" },
    ...unusedByModels(options, [writer.spec]),
  ]);
  return { options, source, writer, task: rootTask(source.title, maxLeaves), work: resolve(out, WORK_FOLDER) };
}

async function openDrafter({ options, source, writer, work }: DraftSetup, store: ModelStore): Promise<Drafter> {
  const { signal, onProgress } = options;
  await refuseToOverwrite(options.out, store);
  const model = await createModel(writer, { pool: await poolFor(options), store, dir: work, signal, onProgress });
  const tokens = Buffer.byteLength(source.text + source.addendum) / model.limits.bytesPerToken;
  if (tokens > model.limits.contextWindow) {
    throw tooLong(
      model,
      `it has about ${formatCount(tokens)} tokens, and the window ${formatCount(model.limits.contextWindow)}.`,
    );
  }
  const onReply = (): void => onProgress?.({ type: "status", message: `Replies so far: ${model.usage().requests}` });
  return { model, store, prefix: prefixOf(source.text, source.addendum), headings: source.headings, onReply };
}

async function draftInFolder(plan: DraftSetup, store: ModelStore): Promise<DraftResult> {
  const { options, source, task } = plan;
  const drafter = await openDrafter(plan, store);
  const { model } = drafter;
  options.onProgress?.({ type: "stage", message: `Drafting a rubric for "${source.title}" with ${model.spec}` });
  const tree = await passUntilDone(model, async () => {
    const grown = await grow(drafter, task);
    return "paused" in grown ? grown : repair(drafter, grown, task.leaves);
  });
  const common = { model: model.spec, usage: model.usage() };
  if ("paused" in tree)
    return { complete: false, stopped: tree.paused, file: null, leaves: 0, problems: [], ...common };
  await writeFolder(options.out, source, writtenForm(tree).data, model.spec, store);
  const rubric = rubricOf(tree);
  const file = join(options.out, RUBRIC_FILE);
  const [leaves, problems] = [leavesOf(rubric).length, lintRubric(rubric)];
  return { complete: true, stopped: null, file, leaves, problems, ...common };
}

/** Has a model write a paper folder, whose rubric is marked as a draft. */
export async function draftRubric(options: DraftOptions): Promise<DraftResult> {
  const plan = await planDraft(options);
  const journalFile = join(plan.work, RUN_FILES.journal);
  // Before the lock, which would leave a folder beside a rubric that is not ours.
  await refuseToOverwrite(options.out, new Journal(journalFile));
  return withJournal(journalFile, (journal) => draftInFolder(plan, journal));
}

/** What a draft of the full size would use. It sends nothing and writes nothing. */
export async function estimateDraft(options: DraftOptions): Promise<DraftEstimate> {
  const plan = await planDraft(options);
  const journal = new Journal(join(plan.work, RUN_FILES.journal));
  const { model, prefix } = await openDrafter(plan, { get: (key) => journal.get(key), set: () => {} });
  const requests = Array.from({ length: Math.ceil(plan.task.leaves / LEAVES_PER_REQUEST) }, (_, index) =>
    requestOf(prefix, askForChildren(plan.task), LEAVES_PER_REQUEST + 1, `estimate.${index}`),
  );
  const notes = [
    `The model decides the tree. This is for ${plan.task.leaves} leaves, ${LEAVES_PER_REQUEST} to a request, from the start. Second tries and repairs are extra.`,
  ];
  return { model: model.spec, usage: model.estimate(requests), notes };
}
