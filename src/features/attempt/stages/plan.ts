import { readdir } from "node:fs/promises";
import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { z } from "zod";
import { readData, validate } from "../../../common/data.js";
import { badOption, InputError } from "../../../common/errors.js";
import { kindOf, packagePath } from "../../../common/files.js";
import { digestOf } from "../../../common/hash.js";
import { didYouMean } from "../../../common/suggest.js";
import { parseDuration } from "../../../common/units.js";
import { parsedBy } from "../../../common/written.js";
import { leavesOf, OVERALL, type Thresholds } from "../../../rubrics/index.js";
import { loadPreset, type Preset } from "../../review/index.js";

const TASK_FILE = "stages.yaml";

/** "90s" or "12h" in a file, and seconds here. */
export const durationSchema = parsedBy(parseDuration);

const gateSchema = z.strictObject({
  preset: z.string("give idea, experiment, paper, review or a preset's file").min(1),
  threshold: z.number().optional(),
  abandon_below: z.number().optional(),
  retries: z.int().nonnegative().default(0),
  retry_from: z.string().optional(),
  on_failure: z.enum(["continue", "abandon", "stop"]).default("continue"),
  reviewers: z.enum(["first", "others", "all"]).default("first"),
});

const stageSchema = z.strictObject({
  name: z
    .string("give the stage a name")
    .regex(/^[\p{L}\d][\p{L}\d_-]{0,39}$/u, "use up to 40 letters, digits, - or _"),
  prompt: z.string().trim().min(1).optional(),
  time_limit: durationSchema.optional(),
  budget: z.number().positive().optional(),
  outputs: z
    .array(z.string().refine((path) => !isAbsolute(path) && !path.split("/").includes(".."), "stay in the submission"))
    .default([]),
  output_retries: z.int().nonnegative().optional(),
  gate: gateSchema.optional(),
});

export const stagesSchema = z.strictObject({
  ideas: z.int().positive().default(1),
  max_steps: z.int().positive().optional(),
  stages: z.array(stageSchema, "give a list of stages, each with a name and a prompt or a gate").min(1),
});

type WrittenStage = z.output<typeof stageSchema>;

export interface Gate extends Pick<z.output<typeof gateSchema>, "retries" | "reviewers"> {
  /** The preset's name or file, in the form that `review` takes. */
  presetName: string;
  preset: Preset;
  /** Under `revise`, the idea is abandoned. */
  thresholds: Thresholds;
  /** The index of the stage that a retry starts at. */
  retryFrom: number;
  onFailure: "continue" | "abandon" | "stop";
}

export interface Stage {
  name: string;
  /** Null for a stage that is only a gate. */
  prompt: string | null;
  timeLimitSeconds?: number;
  budgetUsd?: number;
  outputs: string[];
  /** How often a stage that lacks an output is given again, before its idea is abandoned. Unset, the gate deals with it. */
  outputRetries?: number;
  gate: Gate | null;
}

export interface StagePlan {
  name: string;
  /** A hash of the stages without their limits, which may change when an attempt is continued. */
  digest: string;
  ideas: number;
  maxSteps: number;
  stages: Stage[];
}

function thresholdsOf(gate: z.output<typeof gateSchema>, preset: Preset, where: string): Thresholds {
  const { min = 0, max = 1 } = leavesOf(preset.rubric).find(({ node }) => node.key === OVERALL)?.node.scale ?? {};
  const [accept, revise] = [gate.threshold ?? preset.thresholds.accept, gate.abandon_below ?? min];
  if (accept < min || accept > max)
    throw new InputError(`${where}: the threshold ${accept} is off its preset's scale. Give ${min} to ${max}.`);
  if (revise < min || revise > accept)
    throw new InputError(`${where}: give "abandon_below" a value from ${min} to the threshold, ${accept}.`);
  return { accept, revise };
}

/** `upTo` ends with the gate's own stage. */
async function gateOf({ name, gate }: WrittenStage, upTo: WrittenStage[], file: string): Promise<Gate | null> {
  if (!gate) return null;
  const where = `${file}, stage "${name}"`;
  const names = upTo.map((stage) => stage.name);
  const retryFrom = names.indexOf(gate.retry_from ?? name);
  if (retryFrom < 0)
    throw new InputError(`${where}: "retry_from" must be this stage or an earlier one: ${names.join(", ")}.`);
  if (gate.retries > 0 && !upTo.slice(retryFrom).some(({ prompt }) => prompt))
    throw new InputError(`${where}: a retry would review the same work. Set "retry_from" to a stage with a prompt.`);
  const presetName = /[./]/.test(gate.preset) ? resolve(dirname(file), gate.preset) : gate.preset;
  const preset = await loadPreset(presetName).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  });
  const { retries, reviewers, on_failure: onFailure } = gate;
  const thresholds = thresholdsOf(gate, preset, where);
  return { presetName, preset, thresholds, retries, retryFrom, onFailure, reviewers };
}

async function stageOf(stage: WrittenStage, upTo: WrittenStage[], file: string): Promise<Stage> {
  const { name, prompt = null, time_limit, budget, outputs, output_retries: outputRetries } = stage;
  const refuse = (problem: string): InputError => new InputError(`${file}, stage "${name}": ${problem}`);
  if (upTo.filter((other) => other.name === name).length > 1) throw refuse("the name is used twice. Rename one.");
  if (!prompt && !stage.gate) throw refuse("it has nothing to do. Give it a prompt, a gate or both.");
  if (!prompt && (time_limit || budget)) throw refuse("limits are the agent's, so they need a prompt. Remove them.");
  if (outputRetries !== undefined && (!prompt || outputs.length === 0))
    throw refuse('"output_retries" needs a prompt and "outputs". Add them, or remove it.');
  if (!stage.gate && outputs.length > 0 && outputRetries === undefined)
    throw refuse('only a gate checks "outputs", unless "output_retries" is set. Add either, or remove them.');
  const gate = await gateOf(stage, upTo, file);
  return { name, prompt, timeLimitSeconds: time_limit, budgetUsd: budget, outputs, outputRetries, gate };
}

/** The file of a shipped name, or the path as it was given. */
export async function stagesFileOf(nameOrFile: string): Promise<string> {
  const shelf = packagePath("data", "presets", "stages");
  const shipped = (await readdir(shelf)).map((file) => parse(file).name);
  if (shipped.includes(nameOrFile)) return join(shelf, `${nameOrFile}.yaml`);
  if (await kindOf(nameOrFile)) return nameOrFile;
  const hint = didYouMean(nameOrFile, shipped) || ` Give a file, or one of: ${[...shipped, "none"].join(", ")}.`;
  throw badOption`@stages There are no stages "${nameOrFile}".${hint}`;
}

async function loadStages(file: string): Promise<StagePlan> {
  const written = validate(stagesSchema, (await readData(file)) ?? {}, file);
  const stages: Stage[] = [];
  for (const [at, stage] of written.stages.entries())
    stages.push(await stageOf(stage, written.stages.slice(0, at + 1), file));
  if (!stages.some(({ prompt }) => prompt)) throw new InputError(`${file} gives the agent no work. Add a prompt.`);
  const fixed = written.stages.map(({ name, prompt, outputs, gate }, at) => [
    ...[name, prompt, outputs, gate],
    ...[stages[at]?.gate?.preset, stages[at]?.gate?.thresholds],
  ]);
  const limits = { ideas: written.ideas, maxSteps: written.max_steps ?? Infinity };
  return { name: parse(file).name, digest: digestOf(fixed), ...limits, stages };
}

/** The stages that were named, or else the task's own. Null when there are none. */
export async function findStages(named: string | undefined, taskDir: string | null): Promise<StagePlan | null> {
  if (named === "none") return null;
  if (named !== undefined) return loadStages(await stagesFileOf(named));
  const own = taskDir && join(taskDir, TASK_FILE);
  return own && (await kindOf(own)) ? loadStages(own) : null;
}
