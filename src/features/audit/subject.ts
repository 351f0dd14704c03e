import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { byName } from "../../common/collections.js";
import { badOption, InputError } from "../../common/errors.js";
import { kindOf, plainKindOf } from "../../common/files.js";
import type { Controls } from "../../common/progress.js";
import { RUNS_FOLDER } from "../../grade/index.js";
import { refuseOwnRubric } from "../../inputs/papers/index.js";
import {
  describeRollout,
  openAsGiven,
  openSubmission,
  type Snapshot,
  type Submission,
  scanFolder,
  submissionName,
  whileUnchanged,
} from "../../inputs/submissions/index.js";
import { collectEvidence, type Evidence, type EvidenceFile } from "../../judge/index.js";
import { providerKeys } from "../../models/index.js";
import {
  environmentOf,
  isSecretName,
  maskSecrets,
  openReproduction,
  type Reproduction,
  readExecuted,
} from "../../reproduce/index.js";
import { type AuditedTask, loadTask } from "./task.js";

export interface SubjectOptions extends Controls {
  /** A folder, an archive, a git URL, the output of `judge reproduce`, or a ResearchGym run folder. */
  submission: string;
  /** The paper's id, or the folder of a paper or a task. */
  paper?: string;
  transcripts?: string[];
  /** The files that the agent started from. The default is the paper's `starter/`. */
  original?: string;
  /** The folder of a finished reproduction of this submission. */
  reproducedIn?: string;
  /** For each variable that the run took from a file, that file, so that its secrets can be masked. */
  variableFiles?: Record<string, string>;
  /** reproduce.sh has already run, and its output is among the files. */
  executed?: boolean;
  /** The folder for audit.json, and for the replies of a model or a reference service. */
  out?: string;
}

export interface TranscriptFile {
  name: string;
  location: string;
}

/** Everything that an audit looks at. */
export interface Subject {
  name: string;
  snapshot: Snapshot;
  /** Every file as it was handed in. */
  files: EvidenceFile[];
  /** The files together with what the reproduction wrote, if there was one. */
  evidence: Evidence;
  reproduction: Reproduction | null;
  transcripts: TranscriptFile[];
  task: AuditedTask;
  mask(text: string): string;
  controls: Controls;
}

const TRANSCRIPT_NAME = /\.(log|jsonl?|ndjson|txt|out|eval|traj)(\.gz|\.zstd?)?$|(^|\/)[^./]+$/i;

async function logsIn(dir: string | null): Promise<TranscriptFile[]> {
  if (!dir || (await plainKindOf(dir)) !== "folder") return [];
  const { root, files } = await scanFolder(dir);
  return files
    .filter(({ path, size }) => size > 0 && TRANSCRIPT_NAME.test(path))
    .map(({ path }) => ({ name: `logs/${path}`, location: join(root, path) }));
}

/** OpenHands keeps a conversation as a folder with a file for each event. Any other path stands for itself. */
async function eventFilesOf(path: string): Promise<string[]> {
  if ((await kindOf(path)) !== "folder") return [path];
  const dir = (await kindOf(join(path, "events"))) === "folder" ? join(path, "events") : path;
  const names = (await readdir(dir)).filter((name) => /^(?:event[-_]\d+[\w-]*|\d+)\.json$/.test(name));
  names.sort(byName);
  return names.length > 0 ? names.map((name) => join(dir, name)) : [path];
}

async function namedTranscripts(given: readonly string[]): Promise<TranscriptFile[]> {
  const paths = (await Promise.all(given.map(eventFilesOf))).flat();
  for (const path of paths) {
    const kind = await kindOf(path);
    if (kind !== "file")
      throw new InputError(kind ? `${path} is a folder. Give each transcript's file.` : `${path}: no such file.`);
    if ((await stat(path)).size === 0) throw badOption`@transcripts ${path} is empty, so it would pass any audit.`;
  }
  return [...new Set(paths)].map((path) => ({ name: path, location: path }));
}

function maskFor(reproduction: Reproduction | null, { variableFiles = {} }: SubjectOptions): Subject["mask"] {
  const names = [...providerKeys().map(({ variable }) => variable), ...(reproduction?.record.secrets ?? [])];
  const stillThere = Object.fromEntries(Object.entries(variableFiles).filter(([, file]) => existsSync(file)));
  const fromFiles = environmentOf({ variableFiles: stillThere });
  const secretsInFiles = Object.keys(stillThere).filter((name) => names.includes(name) || isSecretName(name));
  const masked = (text: string): string => maskSecrets(maskSecrets(text, secretsInFiles, fromFiles), names);
  // A clone command often carries a token in its address.
  return (text) => masked(text).replace(/(?<=https?:\/\/)[^\s/@]{1,300}@/g, "[secret]@");
}

async function reproductionOf({ snapshot }: Submission, options: SubjectOptions): Promise<Reproduction | null> {
  if (options.executed) return readExecuted(snapshot, options.submission);
  return options.reproducedIn ? openReproduction(options.reproducedIn) : null;
}

export async function withSubject<Result>(
  given: SubjectOptions,
  work: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const rollout = await describeRollout(given.submission);
  const options = { ...given, paper: given.paper ?? rollout?.paper, executed: given.executed ?? rollout?.executed };
  const controls = { signal: options.signal, onProgress: options.onProgress };
  if (options.paper) await refuseOwnRubric(options.paper, options.submission, controls);
  const task = await loadTask(options.paper, options.original, options.submission);
  const named = await namedTranscripts(options.transcripts ?? []);
  const reproduced = await openReproduction(options.submission);
  const exclude = [RUNS_FOLDER, ...(options.out ? [options.out] : [])].map((path) => resolve(path));
  const submission = await openSubmission(reproduced?.files.root ?? options.submission, {
    exclude,
    executed: options.executed,
    withLogs: true,
    ...controls,
  });
  try {
    const { snapshot } = submission;
    const reproduction = reproduced ?? (await reproductionOf(submission, options));
    const mask = maskFor(reproduction, options);
    const handedIn = await collectEvidence(snapshot, null, mask);
    const found = [...(submission.logFiles ?? []), ...(await logsIn(submission.logs))];
    const isNamed = ({ location }: TranscriptFile): boolean =>
      named.some((file) => resolve(file.location) === location);
    const subject: Subject = {
      name: submissionName(options.submission),
      snapshot,
      files: handedIn.source,
      evidence: reproduction ? await collectEvidence(snapshot, reproduction, mask) : handedIn,
      reproduction,
      transcripts: [...named, ...found.filter((file) => !isNamed(file))],
      task,
      mask,
      controls,
    };
    return await whileUnchanged([snapshot, reproduction?.files], () => work(subject));
  } finally {
    await submission.close();
  }
}

/** Throws what an audit would for a bad flag or config, before a long grade has to be waited for. */
export async function checkAuditInputs(options: Omit<SubjectOptions, "submission">): Promise<void> {
  const { paper, original, transcripts = [], signal } = options;
  await loadTask(paper, original);
  await namedTranscripts(transcripts);
  if (original) await (await openAsGiven(original, { signal })).close();
}
