// Makes tasks of InnovatorBench's configs and its data set. The checkout has the limits, and the data set all the rest.

import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { byName } from "../../common/collections.js";
import { parseYaml, validate } from "../../common/data.js";
import { badOption, InputError } from "../../common/errors.js";
import { kindOf, packagePath, readOptionalText, readText } from "../../common/files.js";
import { plural } from "../../common/format.js";
import { isSecretName } from "../../reproduce/index.js";
import {
  AGENTS_NEED,
  type Content,
  type Imported,
  type Importer,
  type ImportSource,
  SUITE_FILE,
  suiteFile,
  yamlFile,
} from "./importer.js";

const CONFIGS = "research_gym/configs/tasks";
const CONDA_MOUNT = "/conda-archive";
const LLAMA_FACTORY = "task/repositories/LLaMA-Factory";

const configSchema = z.object({
  workspace: z.string().default("/workspace"),
  max_working_time: z.number().positive(),
  max_steps: z.int().positive().nullish(),
  max_eval_num: z.int().nonnegative().nullish(),
  max_eval_time: z.number().positive().nullish(),
  workspace_dataset_path: z.string().nullish(),
  eval_workspace: z.string().nullish(),
  env_vars: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).nullable()).nullish(),
  computer_pool: z
    .array(z.object({ computer_type: z.enum(["gpu", "cpu", "localhost_cpu"]), available: z.boolean().default(true) }))
    .nullish(),
});

type Config = z.output<typeof configSchema>;

const NEEDS = {
  dataSet:
    "The data set GAIR/InnovatorBench, which has gym/TASK and evaluations/TASK. These tasks cannot run until you import again with it.",
  downloads:
    "The checkpoints, data and corpora that the data set's README lists. Put them in place, then import again.",
  grader:
    "An image for graders, as task.grader.image in each config.yaml, with Python 3.10, the checkout's requirements.txt and its alpaca_eval. A grader that calls a model needs its key too.",
  gpuCount: "The number of GPUs of each machine in config.yaml. Its config does not say, so 1 was written.",
  noConda: "The Python packages, in the sandbox's image: research_gym/env.py names no conda environment.",
};

const RUBRIC_COMMENT = "The task's own grader gives 0 to 100 points, with the baseline at 0 and the reference near 80.";

const METRIC = { grader: 'python3 -I "$PAPER_DIR/graders/innovatorbench.py"', baseline: 0, reference: 80 };

async function firstHolding(
  folders: readonly (string | false | null | undefined)[],
  path: string,
): Promise<string | null> {
  for (const folder of folders) if (folder && (await kindOf(join(folder, path)))) return folder;
  return null;
}

/** The agent works on `localhost_cpu`. How many GPUs the others have is written only in the comment on the pool. */
function poolOf({ computer_pool }: Config, text: string): { machines?: object; needs: string[] } {
  const [, count, size] = /^computer_pool:.*#.*?(\d+) ?x ?(\d+) ?GB/im.exec(text) ?? [];
  const of = (type: string): unknown[] =>
    (computer_pool ?? []).filter(({ computer_type, available }) => available && computer_type === type);
  const description = count && `${plural(Number(count), "GPU")} of ${size} GB`;
  const machines = [
    ...of("gpu").map((_, at) => [`gpu-${at + 1}`, { gpus: Number(count ?? 1), description }]),
    ...of("cpu").map((_, at) => [`cpu-${at + 1}`, { gpus: 0 }]),
  ];
  const need = count ? `${plural(of("gpu").length, "machine")} with ${description}, here or on Slurm.` : NEEDS.gpuCount;
  return {
    machines: machines.length > 0 ? Object.fromEntries(machines) : undefined,
    needs: of("gpu").length > 0 ? [need] : [],
  };
}

/** A key that was typed into a config is never copied: it comes from the user's shell, as does a placeholder's value. */
function variablesOf({ env_vars }: Config): { env: string[]; secrets: string[]; unset: string[] } {
  const [env, secrets, unset]: [string[], string[], string[]] = [[], [], []];
  for (const [name, value] of Object.entries(env_vars ?? {})) {
    const isGiven = !isSecretName(name) && !/^$|<.*>/.test(String(value ?? ""));
    (isSecretName(name) ? secrets : env).push(isGiven ? `${name}=${value}` : name);
    if (!isGiven) unset.push(name);
  }
  return { env, secrets, unset };
}

async function setupOf(archive: string | null, conda: string | undefined, gym: string | null): Promise<string> {
  const hasFactory = conda?.includes("llamafactory") && gym && (await kindOf(join(gym, LLAMA_FACTORY)));
  const pip = "conda/bin/python -m pip";
  return [
    "mkdir -p data/outputs",
    ...(archive ? [`tar -xf ${CONDA_MOUNT}/conda.tar`] : []),
    ...(archive && hasFactory ? [`${pip} uninstall -y llamafactory`, `${pip} install -e ${LLAMA_FACTORY}`] : []),
  ].join("; ");
}

async function partsOfDataSet(
  id: string,
  gym: string | null,
  evaluations: string | null,
): Promise<Record<string, Content>> {
  const files: Record<string, Content> = {};
  const add = async (to: string, from: string, except?: string[]): Promise<void> => {
    if (await kindOf(from)) files[to] = { copy: from, except };
  };
  if (gym) {
    await add("task_description.md", join(gym, "task", "task_description.md"));
    for (const part of ["task", "data"]) await add(`starter/${part}`, join(gym, part));
  }
  if (evaluations) {
    const others = (await readdir(evaluations)).filter((name) => /^task_\d+$/.test(name) && name !== id);
    await add("graders/evaluations", evaluations, others);
    await add("hint.md", join(evaluations, id, "hint.md"));
  }
  return files;
}

interface ImportedTask {
  files: Record<string, Content>;
  needs: string[];
  isComplete: boolean;
}

async function importTask(
  { checkout, data }: ImportSource,
  name: string,
  id: string,
  conda?: string,
): Promise<ImportedTask> {
  const file = join(checkout, CONFIGS, name);
  const text = await readText(file);
  const config = validate(configSchema, parseYaml(text, file), file);
  const named = [config.workspace_dataset_path, "datasets", "."].map((path) => path && resolve(checkout, path));
  const dataSet = await firstHolding(data ? [data] : named, `gym/${id}/task/task_description.md`);
  const places = [data, dataSet].map((folder) => folder && join(folder, "evaluations"));
  const own = resolve(checkout, config.eval_workspace ?? "evaluations");
  const evaluations = await firstHolding([own, ...places], `${id}/task/evaluation.py`);
  const gym = dataSet && join(dataSet, "gym", id);
  const archive = await firstHolding([dataSet && conda && join(dataSet, "conda", conda)], "conda.tar");

  const { env, secrets, unset } = variablesOf(config);
  const pool = poolOf(config, text);
  const some = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
  const seconds = config.max_working_time;
  const settings = {
    id,
    task: {
      ...{ scored: "workspace", workspace: config.workspace, setup: await setupOf(archive, conda, gym) },
      environments: archive ? ["conda"] : undefined,
      time_limit: seconds % 3600 === 0 ? `${seconds / 3600}h` : `${seconds}s`,
      evaluations: config.max_eval_num ?? 3,
      max_steps: config.max_steps ?? undefined,
      grader: config.max_eval_time ? { timeout: `${config.max_eval_time}s` } : undefined,
    },
    sandbox: {
      gpus: 0,
      env: some(env),
      secrets: some(secrets),
      mounts: some(archive ? [`${archive}:${CONDA_MOUNT}`] : []),
    },
    machines: pool.machines,
  };
  const leaf = {
    id: "points",
    requirements: "Points from the task's grader",
    metric: { ...METRIC, grader: `${METRIC.grader} ${id}` },
  };
  const files = {
    "config.yaml": yamlFile(`Imported from InnovatorBench's ${name}.`, settings),
    "rubric.yaml": yamlFile(RUBRIC_COMMENT, { id, requirements: "The work beats the baseline.", sub_tasks: [leaf] }),
    "graders/innovatorbench.py": { copy: packagePath("data", "import", "innovatorbench.py") },
    ...(await partsOfDataSet(id, gym, evaluations)),
  };
  const isComplete = gym !== null && evaluations !== null;
  const noArchive = conda ? `conda/${conda}/conda.tar in the data set, or an image with its packages.` : NEEDS.noConda;
  const needs = [
    ...(isComplete ? [] : [NEEDS.dataSet]),
    ...(gym && !archive ? [noArchive] : []),
    ...pool.needs,
    ...(unset.length > 0 ? [`The variables ${unset.join(", ")}.`] : []),
  ];
  return { files, needs, isComplete };
}

async function read(source: ImportSource): Promise<Imported> {
  const { checkout, data } = source;
  if (data && !(await kindOf(join(data, "gym"))))
    throw badOption`@data ${data} is not InnovatorBench's data set: it has no gym folder. Unpack it, and give the folder that has.`;
  const names = (await readdir(join(checkout, CONFIGS))).filter((name) => /^task_\w+\.ya?ml$/.test(name));
  if (names.length === 0) throw new InputError(`${join(checkout, CONFIGS)} has no task_N.yaml.`);
  const harness = await readOptionalText(join(checkout, "research_gym", "env.py"));
  const condaOf = new Map(
    [...harness.matchAll(/["'](task_\w+)["']\s*:\s*["']([\w.-]+)["']/g)].map(([, id, env]) => [id, env]),
  );
  const result: Imported = { tasks: [], files: {}, needs: [] };
  const complete: string[] = [];
  for (const name of names.sort(byName)) {
    // Not from `task_name`, which is wrong in task_20.yaml.
    const id = name.replace(/\.ya?ml$/, "");
    const { files, needs, isComplete } = await importTask(source, name, id, condaOf.get(id));
    result.tasks.push(id);
    if (isComplete) complete.push(id);
    for (const [path, content] of Object.entries(files)) result.files[`${id}/${path}`] = content;
    result.needs.push(...needs.map((what) => ({ what, tasks: [id] })));
  }
  result.needs.push(...[AGENTS_NEED, NEEDS.downloads, NEEDS.grader].map((what) => ({ what, tasks: [] })));
  result.files[SUITE_FILE] = suiteFile(complete.length > 0 ? complete : result.tasks);
  return result;
}

export const innovatorBench: Importer = { title: "InnovatorBench", marker: CONFIGS, takes: ["data"], read };
