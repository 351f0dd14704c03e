import { mkdir, readFile } from "node:fs/promises";
import { join, posix, resolve } from "node:path";
import pLimit from "p-limit";
import { anySignal } from "../../common/async.js";
import { InputError } from "../../common/errors.js";
import { formatBytes, plural } from "../../common/format.js";
import type { Controls } from "../../common/progress.js";
import { didYouMean } from "../../common/suggest.js";
import { MAX_POINTER_BYTES } from "../../common/text.js";
import { pulledDataDir, unknownPaper } from "./find.js";
import { download, holds, type Wanted } from "./pull-file.js";
import { createHttp, type Http } from "./pull-http.js";
import { locator, parsePointer } from "./pull-lfs.js";
import { listTree } from "./pull-listing.js";

export interface Pin {
  repository: string;
  commit: string;
  /** `tree` is git's hash of the folder `from` at that commit. Every file is checked against it. */
  folders: { from: string; tree: string; to: string }[];
}

const PAPERBENCH: Pin = {
  repository: "openai/frontier-evals",
  commit: "51052cede8cc608f95bb00346635e03759013e5a",
  folders: [
    { from: "project/paperbench/data", tree: "b861dc510eab4f74a195ef616e660a59bfe7e4e8", to: "" },
    { from: "project/paperbench/experiments/splits", tree: "153c2c515da5f3411215ace96d5ac67facf49d74", to: "splits" },
  ],
};

const CONCURRENCY = 6;
/** These make a folder count as a paper or as a labelled submission, so they come last: half a paper is never graded. */
const COMPLETES_FOLDER = /\/(?:rubric|expected_result)\.json$/;

export interface PullOptions extends Controls {
  /** All of them, if empty. */
  papers?: readonly string[];
  /** Whether to fetch JudgeEval's submissions as well as its labels. */
  archives?: boolean;
  dir?: string;
  /** A server that holds a copy of the repository, at the addresses that GitHub Enterprise Server uses. */
  mirror?: string;
  pin?: Pin;
  firstRetryMs?: number;
}

export interface PullResult {
  dir: string;
  commit: string;
  papers: string[];
  files: number;
  fetched_files: number;
  fetched_bytes: number;
}

interface Pull extends Controls {
  http: Http;
  dir: string;
  /** Listings, pointers and unfinished downloads. */
  store: string;
  urls: Record<"api" | "raw" | "lfs", string>;
  stop(reason: unknown): void;
}

function urlsOf({ repository, commit }: Pin, mirror?: string): Pull["urls"] {
  const base = mirror?.replace(/\/+$/, "");
  if (base !== undefined && !(URL.canParse(base) && /^https?:\/\/[^@?#]+$/.test(base))) {
    throw new InputError("The mirror must be an http or https address, with no password or query in it.");
  }
  return {
    api: `${base ? `${base}/api/v3` : "https://api.github.com"}/repos/${repository}`,
    raw: `${base ? `${base}/raw` : "https://raw.githubusercontent.com"}/${repository}/${commit}`,
    lfs: `${base ?? "https://github.com"}/${repository}.git/info/lfs/objects/batch`,
  };
}

/** The first failure stops the rest, and nothing is still writing when this returns. */
async function forEach<Item>(pull: Pull, items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  await pLimit(CONCURRENCY).map(items, (item) => (pull.signal?.aborted ? undefined : work(item).catch(pull.stop)));
  pull.signal?.throwIfAborted();
}

async function listBlobs({ http, urls, store, dir }: Pull, pin: Pin): Promise<Wanted[]> {
  const blobs: Wanted[] = [];
  for (const { from, tree, to } of pin.folders) {
    for (const { path, sha, size } of await listTree(http, urls.api, tree, store)) {
      const name = posix.join(to, path);
      const url = `${urls.raw}/${from}/${path.split("/").map(encodeURIComponent).join("/")}`;
      blobs.push({ name, destination: join(dir, name), kind: "blob", hash: sha, size, url });
    }
  }
  return blobs.filter(({ name }) => !posix.basename(name).startsWith(".git"));
}

const paperOf = ({ name }: Wanted): string | undefined => /^(?:papers|judge_eval)\/([^/]+)\//.exec(name)?.[1];

function choose(blobs: Wanted[], { papers = [], archives = true }: PullOptions): { chosen: Wanted[]; ids: string[] } {
  const known = [...new Set(blobs.flatMap((blob) => paperOf(blob) ?? []))].sort();
  const unknown = papers.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    throw unknownPaper`PaperBench has no paper "${unknown}".${didYouMean(unknown, known) || ` It has: ${known.join(", ")}.`}`;
  }
  const ids = known.filter((id) => papers.length === 0 || papers.includes(id));
  const chosen = blobs.filter((blob) => {
    const id = paperOf(blob);
    return (id === undefined || ids.includes(id)) && (archives || !/^judge_eval\/.*\.tar$/.test(blob.name));
  });
  return { chosen, ids };
}

/** A small blob may be a pointer to the real file, and only its content tells. */
async function followPointer(pull: Pull, blob: Wanted): Promise<Wanted> {
  if (blob.size >= MAX_POINTER_BYTES) return blob;
  const kept = join(pull.store, blob.hash);
  if (!(await holds(kept, blob))) await download(pull.http, { ...blob, destination: kept }, pull.store);
  const pointer = parsePointer(await readFile(kept, "utf8"));
  return pointer ? { ...blob, ...pointer, kind: "lfs", url: pull.urls.lfs } : blob;
}

async function findMissing(pull: Pull, blobs: Wanted[]): Promise<Wanted[]> {
  pull.onProgress?.({ type: "stage", message: `Checking ${plural(blobs.length, "file")}` });
  const missing: Wanted[] = [];
  let done = 0;
  await forEach(pull, blobs, async (blob) => {
    const wanted = await followPointer(pull, blob);
    if (!(await holds(wanted.destination, wanted))) missing.push(wanted);
    pull.onProgress?.({ type: "count", unit: "files", done: ++done, total: blobs.length });
  });
  return missing;
}

async function fetchAll(pull: Pull, missing: Wanted[], total: number): Promise<void> {
  pull.onProgress?.({ type: "stage", message: `Fetching ${plural(missing.length, "file")}, ${formatBytes(total)}` });
  let done = 0;
  const rounds = [false, true].map((last) => missing.filter(({ name }) => COMPLETES_FOLDER.test(name) === last));
  const locate = locator(pull.http, rounds.flat());
  const fetchOne = (wanted: Wanted): Promise<void> => {
    let counted = 0;
    return download(pull.http, wanted, pull.store, locate, (held) => {
      if (held <= counted) return;
      [done, counted] = [done + held - counted, held];
      pull.onProgress?.({ type: "count", unit: "bytes", done, total });
    });
  };
  for (const files of rounds) await forEach(pull, files, fetchOne);
}

/** Fetches PaperBench's papers, splits and JudgeEval data. What is already there and whole is not fetched again. */
export async function pullPapers(options: PullOptions = {}): Promise<PullResult> {
  const { pin = PAPERBENCH, firstRetryMs = 1000, onProgress } = options;
  const [dir, urls] = [resolve(options.dir ?? pulledDataDir()), urlsOf(pin, options.mirror)];
  const failure = new AbortController();
  const signal = anySignal(options.signal, failure.signal);
  const http = await createHttp({ signal, onProgress }, firstRetryMs);
  const stop = (reason: unknown): void => failure.abort(reason);
  const pull: Pull = { http, dir, store: join(dir, ".pull"), urls, signal, onProgress, stop };
  try {
    await mkdir(pull.store, { recursive: true });
    const { chosen, ids } = choose(await listBlobs(pull, pin), options);
    const missing = await findMissing(pull, chosen);
    const bytes = missing.reduce((sum, { size }) => sum + size, 0);
    if (missing.length > 0) await fetchAll(pull, missing, bytes);
    const counts = { files: chosen.length, fetched_files: missing.length, fetched_bytes: bytes };
    return { dir, commit: pin.commit, papers: ids, ...counts };
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    await http.close();
  }
}
