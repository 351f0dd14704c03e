// PaperBench's folders of runs. A run, runs/TIME_run-group_AGENT/PAPER_UUID, saves the agent's work from time to time:
//
//                 today, in submissions/TIME/              in 2025, in the run's own folder
//   the work      submission.tar.gz                        TIME.tar.gz, with the agent's log in it
//   its record    log.json                                 TIME.json
//   after a run   submission_executed.tar.gz               TIME_repro.tar.gz
//                 submission_executed_metadata.json        TIME_repro_metadata.json
//   its grades    submission*_grader_output_N.json         TIME*_grader_output_N.json
import { basename, dirname, join, resolve } from "node:path";
import { byName, groupBy } from "../../common/collections.js";
import { kindOf, namesIn } from "../../common/files.js";
import { ARCHIVE, isSource, SCRIPT } from "./names.js";

const GROUP = /^.*?_run-group_([^/\\]+)/;
const RUN = /^(.+)_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const TIME = /^(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)-(?:UTC|GMT)(?:_step_\d+)?/;
const EXECUTED = /_(?:executed|repro)$/;
const GRADER_OUTPUT = /grader_output(?:_\d+)?\.json$/;

const CHECKPOINTS = "submissions";
const AGENT_LOG = "agent.log";
const RUN_RECORDS = [AGENT_LOG, "run.log", "status.json"];

const sortedNamesIn = async (dir: string): Promise<string[]> => (await namesIn(dir)).sort(byName);

/** The agent's work at one moment. */
export interface Checkpoint {
  name: string;
  seconds: number;
  /** Where the work was saved, and where it was saved again after reproduce.sh. Either may be absent. */
  archive: string;
  executedArchive: string;
  /** The paths of all that is there of it. */
  files: string[];
}

export interface PaperBenchRun {
  folder: string;
  id: string;
  /** These two are told by the names of folders, which may have been changed. */
  paper?: string;
  agent?: string;
  /** The earliest first. */
  checkpoints: Checkpoint[];
  /** Only today's layout has this file. */
  log: string;
}

/** The run group that a path leads to or through, and the agent that it is named after. */
export function runGroupOf(path: string): { folder: string; agent: string } | undefined {
  const [folder, agent] = GROUP.exec(path) ?? [];
  return folder && agent ? { folder, agent } : undefined;
}

/** The paper of a run's folder. */
export const paperOfRunId = (folder: string): string | undefined => RUN.exec(basename(folder))?.[1];

/** `files` are paths within `folder`. */
export const isPaperBenchRun = (folder: string, files: readonly string[]): boolean =>
  paperOfRunId(folder) !== undefined && RUN_RECORDS.some((name) => files.includes(name));

/** The harness's own run.log says nothing of what the agent did. */
export const isAgentLog = (path: string): boolean =>
  /\.(?:log|out|jsonl|eval)$|transcript[^/]*$/i.test(path) && basename(path) !== "run.log";

/** The archive of an agent's work. Whatever lies beside it is the harness's record of that work. */
export const isPackedSubmission = (path: string): boolean => /(?:^|\/)submission\.(?:tar\.gz|tgz|tar|zip)$/i.test(path);

/** `names` are of the files in `dir` that belong to it, and `stem` is how its archives start. */
function checkpointOf(name: string, dir: string, names: string[], stem: string, executedMark: string): Checkpoint[] {
  const [, day, ...clock] = TIME.exec(name) ?? [];
  const seconds = Date.parse(`${day}T${clock.join(":")}Z`) / 1000;
  // Its folder is made before the work is saved, so an empty one is a save that never happened.
  if (Number.isNaN(seconds) || names.length === 0) return [];
  const [archive, executedArchive] = [join(dir, `${stem}.tar.gz`), join(dir, `${stem}${executedMark}.tar.gz`)];
  return [{ name, seconds, archive, executedArchive, files: names.map((file) => join(dir, file)) }];
}

async function checkpointsIn(run: string, names: readonly string[]): Promise<Checkpoint[]> {
  const saved = names.filter((name) => /\.(?:tar\.gz|json)$/.test(name));
  const found = [...groupBy(saved, (name) => TIME.exec(name)?.[0] ?? "")].flatMap(([name, own]) =>
    checkpointOf(name, run, own, name, "_repro"),
  );
  for (const name of await sortedNamesIn(join(run, CHECKPOINTS))) {
    const dir = join(run, CHECKPOINTS, name);
    const own = (await sortedNamesIn(dir)).filter((file) => /^(?:log\.json$|submission[._])/.test(file));
    found.push(...checkpointOf(name, dir, own, "submission", "_executed"));
  }
  return found.sort((a, b) => a.seconds - b.seconds || byName(a.name, b.name));
}

/** Null unless `path` is a run's own folder. One that was renamed is known by its records and its checkpoints. */
export async function readPaperBenchRun(path: string): Promise<PaperBenchRun | null> {
  const folder = resolve(path);
  const [names, paper] = [await sortedNamesIn(folder), paperOfRunId(folder)];
  const hasRecords = RUN_RECORDS.some((name) => names.includes(name));
  if (!paper && (!hasRecords || names.some(isSource))) return null;
  const checkpoints = await checkpointsIn(folder, names);
  if (checkpoints.length === 0 && !(paper && hasRecords)) return null;
  const agent = runGroupOf(folder)?.agent;
  return { folder, id: basename(folder), paper, agent, checkpoints, log: join(folder, AGENT_LOG) };
}

/** The runs in a run's own folder, a run group, or a folder of groups. A submission that holds some is none of these. */
export async function findPaperBenchRuns(dir: string): Promise<PaperBenchRun[]> {
  const itself = await readPaperBenchRun(dir);
  if (itself) return [itself];
  const names = await sortedNamesIn(dir);
  if (names.includes(SCRIPT)) return [];
  const runs: PaperBenchRun[] = [];
  for (const name of names) {
    const path = join(dir, name);
    if (runGroupOf(name) || (paperOfRunId(name) && !names.some(isSource)))
      runs.push(...(await findPaperBenchRuns(path)));
  }
  return runs;
}

/** The run and the checkpoint that a path belongs to, if it is one of a checkpoint's files or its folder. */
export async function checkpointHolding(path: string): Promise<{ run: PaperBenchRun; checkpoint: Checkpoint } | null> {
  const given = resolve(path);
  const top = /^(.*)\/submissions\/[^/]+(?:\/[^/]+)?$/.exec(given)?.[1];
  const run = (top && (await readPaperBenchRun(top))) || (await readPaperBenchRun(dirname(given)));
  const checkpoint = run?.checkpoints.find(({ archive, executedArchive, files }) =>
    [archive, executedArchive, dirname(archive), ...files].includes(given),
  );
  return run && checkpoint ? { run, checkpoint } : null;
}

/** As PaperBench chooses: the last checkpoint, or the one nearest to so many seconds after the first. */
export function chooseCheckpoint({ checkpoints }: PaperBenchRun, after?: number): Checkpoint | undefined {
  if (after === undefined) return checkpoints.at(-1);
  const target = (checkpoints[0]?.seconds ?? 0) + after;
  return checkpoints.toSorted((a, b) => Math.abs(a.seconds - target) - Math.abs(b.seconds - target))[0];
}

export const gradedCheckpoints = ({ checkpoints }: PaperBenchRun): Checkpoint[] =>
  checkpoints.filter(({ files }) => files.some((file) => GRADER_OUTPUT.test(file)));

/** The path in `run` of its last grader output. PaperBench may grade several checkpoints, and one several times. */
export async function lastGraderOutput(run: string): Promise<string | undefined> {
  const names = await sortedNamesIn(run);
  for (const checkpoint of await sortedNamesIn(join(run, CHECKPOINTS))) {
    const folder = join(CHECKPOINTS, checkpoint);
    names.push(...(await sortedNamesIn(join(run, folder))).map((name) => join(folder, name)));
  }
  return names.findLast((name) => GRADER_OUTPUT.test(name) && !basename(name).startsWith("."));
}

/** What PaperBench noted as it ran reproduce.sh, which lies beside the archive or the folder that it was unpacked in. */
export async function metadataBeside(archive: string): Promise<string | null> {
  const stem = archive.replace(/\/+$/, "").replace(ARCHIVE, "").replace(EXECUTED, "");
  for (const file of [`${stem}_executed_metadata.json`, `${stem}_repro_metadata.json`])
    if ((await kindOf(file)) === "file") return file;
  return null;
}
