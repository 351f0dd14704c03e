import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { coded, FaultError, InputError, inputError } from "../../common/errors.js";
import { entriesIn, isInside, kindOf, namesIn, readText } from "../../common/files.js";
import { warn } from "../../common/progress.js";
import { didYouMean } from "../../common/suggest.js";
import { hasZonelessTimes, isArchive, unpackArchive } from "./archive.js";
import { OWN_OUTPUT } from "./changes.js";
import { realPaths, type ScanOptions, scanFolder } from "./scan.js";
import { byPath, type SkippedEntry, type Snapshot, snapshotPath } from "./snapshot.js";
import { describeSource, isAmbiguousUrl, isArchiveUrl, isGitUrl, submissionName } from "./source.js";
import { unwrap } from "./unwrap.js";
import { UNREADABLE } from "./walk.js";

export interface OpenOptions extends ScanOptions {
  /** Of a rollout, open the work as it was after reproduce.sh. */
  executed?: boolean;
  /** The agent's logs will be read, which can take a second archive. */
  withLogs?: boolean;
}

export interface Submission {
  snapshot: Snapshot;
  name: string;
  /** The `logs/` folder beside a PaperBench submission. It is as untrusted as the rest: read it with `scanFolder`. */
  logs: string | null;
  /** The logs beside the archive that a folder held. They are as untrusted as the rest. */
  logFiles?: { name: string; location: string }[];
  /** The agent's run in another harness that this is a checkpoint of. */
  rollout?: { id: string; agent?: string; checkpoint: string };
  /** Removes what was unpacked. The snapshot cannot be read afterwards. */
  close(): Promise<void>;
}

type Contents = Pick<Submission, "snapshot" | "logs">;

async function readFolder(top: string, archive: boolean, options: OpenOptions): Promise<Contents> {
  const { root, logs } = unwrap(top, { archive, excluded: await realPaths(options.exclude) });
  const snapshot = await scanFolder(root, options);
  // Grading without a file that we may not read would turn a fault into a score.
  const unreadable = snapshot.skipped.find((entry) => entry.reason === UNREADABLE);
  if (unreadable)
    throw new InputError(`${join(root, unreadable.path)}: ${UNREADABLE}. Change that with chmod, or move it.`);
  return { snapshot, logs };
}

async function readArchive(file: string, top: string, options: OpenOptions, shown = file): Promise<Contents> {
  options.onProgress?.({ type: "status", message: `Unpacking ${shown}` });
  const notMade = await unpackArchive(file, top, options.signal);
  const { snapshot, logs } = await readFolder(top, true, options);
  const skippedFolders = snapshot.skipped.map(({ path }) => path).filter((path) => path.endsWith("/"));
  const added: SkippedEntry[] = notMade
    .filter(({ path }) => isInside(snapshot.root, join(top, path)))
    .map(({ path, reason }) => ({ path: relative(snapshot.root, join(top, path)), reason }))
    .filter(({ path }) => !skippedFolders.some((folder) => path.startsWith(folder)));
  return { snapshot: { ...snapshot, skipped: [...snapshot.skipped, ...added].sort(byPath) }, logs };
}

async function partsNotFetched(snapshot: Snapshot): Promise<string[]> {
  const attributes = snapshotPath(snapshot, ".gitattributes");
  const usesLfs = attributes !== null && (await readText(attributes)).includes("filter=lfs");
  return [...(snapshotPath(snapshot, ".gitmodules") ? ["submodules"] : []), ...(usesLfs ? ["Git LFS files"] : [])];
}

async function readRepository(url: string, top: string, options: OpenOptions): Promise<Contents> {
  options.onProgress?.({ type: "stage", message: `Fetching ${describeSource(url)}` });
  const { cloneRepository } = await import("./git.js");
  const commit = await cloneRepository(url, top, options.signal);
  const { snapshot, logs } = await readFolder(top, false, options);
  for (const part of await partsNotFetched(snapshot)) {
    const message = `${describeSource(url)} has ${part}, which are not fetched. To grade them, clone it with them and give the folder.`;
    warn(options, message);
  }
  return { snapshot: { ...snapshot, commit }, logs };
}

/** `otherwise` is the error to give if the address turns out to serve no archive. */
async function readDownload(url: string, top: string, options: OpenOptions, otherwise?: Error): Promise<Contents> {
  const [shown, scratch] = [describeSource(url), await mkdtemp(join(tmpdir(), "judge-download-"))];
  const file = join(scratch, "archive");
  try {
    if (!otherwise) options.onProgress?.({ type: "stage", message: `Fetching ${shown}` });
    const { download } = await import("./download.js");
    await download(url, file, options).catch((error) => {
      throw error instanceof InputError ? (otherwise ?? error) : error;
    });
    if (otherwise && !(await isArchive(file))) throw otherwise;
    const { snapshot, logs } = await readArchive(file, top, options, shown);
    return { snapshot: { ...snapshot, isZoneless: await hasZonelessTimes(file) }, logs };
  } catch (error) {
    if (error instanceof InputError || error instanceof FaultError)
      error.message = error.message.split(file).join(shown);
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function readUrl(url: string, top: string, options: OpenOptions): Promise<Contents> {
  if (isArchiveUrl(url)) return readDownload(url, top, options);
  try {
    return await readRepository(url, top, options);
  } catch (error) {
    if (!(error instanceof InputError) || !isAmbiguousUrl(url)) throw error;
    await rm(top, { recursive: true, force: true });
    await mkdir(top, { mode: 0o700 });
    return readDownload(url, top, options, error);
  }
}

async function notFound(source: string): Promise<InputError> {
  const siblings = await namesIn(dirname(source));
  const cause = existsSync(source) ? " is neither a folder nor a regular file." : ": no such folder or file.";
  const hint = existsSync(source) ? "" : didYouMean(basename(source), siblings);
  return inputError(
    "bad_submission",
  )`@submission ${describeSource(source)}${cause}${hint} A submission is a folder, a .tar, .tar.gz or .zip archive, the https address of one, or a git URL.`;
}

/** One folder at a time: `rm` starts on all the files of a tree at once, and holds over a kilobyte for each. */
async function removeTree(folder: string): Promise<void> {
  for (const child of await entriesIn(folder)) if (child.isDirectory()) await removeTree(join(folder, child.name));
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Opens a folder where it is, and an archive or a git URL in a temporary folder. The original is never written to. */
export async function openAsGiven(source: string, options: OpenOptions = {}): Promise<Submission> {
  const [kind, name] = [await kindOf(source), submissionName(source)];
  if (kind === "folder") {
    const exclude = [...(options.exclude ?? []), ...OWN_OUTPUT];
    const contents = await readFolder(await realpath(source), false, { ...options, exclude });
    return { ...contents, name, close: async () => {} };
  }
  if (kind === null && !isGitUrl(source)) throw await notFound(source);
  const top = await realpath(await mkdtemp(join(tmpdir(), "judge-submission-")));
  const close = (): Promise<void> => removeTree(top);
  try {
    return { ...(await (kind === "file" ? readArchive : readUrl)(source, top, options)), name, close };
  } catch (error) {
    await close();
    return coded(error, "bad_submission", "submission");
  }
}
