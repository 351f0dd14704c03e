import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Controls } from "../../common/progress.js";
import { findBulk, OVER_LIMIT } from "./bulk.js";
import { isExecutable, signatureOf } from "./changes.js";
import { createTally, FOLDER_LIMITS, type Limits } from "./limits.js";
import { byPath, type LayoutPart, type SkippedEntry, type Snapshot, type SnapshotFile } from "./snapshot.js";
import { createPause, type FolderEntry, reasonFor, type Walk, walkFolder } from "./walk.js";

export interface ScanOptions extends Controls {
  /** Paths to leave out silently, such as a run folder inside the submission. */
  exclude?: readonly string[];
}

type Pause = () => Promise<void>;
type Unhashed = Omit<SnapshotFile, "sha256">;
type Link = Extract<FolderEntry, { kind: "link" }>;

export function realPaths(paths: readonly string[] = []): Promise<string[]> {
  return Promise.all(paths.map((path) => realpath(path).catch(() => resolve(path))));
}

/** Shared by all scans, since each piece is hashed before anything else can run. A new one for each drives garbage collection. */
const buffer = Buffer.allocUnsafe(2 ** 20);

async function hashFile(path: string, pause: Pause): Promise<string> {
  // The flags hold even if a link or a pipe has taken the file's place since it was listed.
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const hash = createHash("sha256");
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      hash.update(buffer.subarray(0, length));
      await pause();
    }
    return hash.digest("hex");
  } finally {
    closeSync(file);
  }
}

interface FolderListing {
  found: Unhashed[];
  links: Link[];
  skipped: SkippedEntry[];
  layout: Map<string, LayoutPart>;
  /** Why the listing stopped short, if it did. */
  refusal?: unknown;
}

function note({ found, links, skipped, layout }: FolderListing, entry: FolderEntry): void {
  const { path } = entry;
  if (entry.kind === "file") {
    const { stats } = entry;
    const [executable, signature] = [isExecutable(stats), signatureOf(stats)];
    found.push({ path, size: stats.size, modifiedMs: stats.mtimeMs, executable, signature });
  } else if (entry.kind === "link") {
    links.push(entry);
    layout.set(path, { kind: "link", target: entry.target });
  } else if (entry.kind === "skipped") {
    skipped.push({ path, reason: entry.reason });
    if (entry.copied) layout.set(path.replace(/\/$/, ""), { kind: "unlisted" });
  } else layout.set(path, { kind: entry.empty ? "empty" : "folder" });
}

/** Lists before any hashing, so that a folder past the limits is noticed quickly. */
async function list(walk: Walk, limits: Limits, pause: Pause): Promise<FolderListing> {
  const tally = createTally(walk.root, limits, "Move data sets and checkpoints out of it.");
  const listing: FolderListing = { found: [], links: [], skipped: [], layout: new Map() };
  for (const entry of walkFolder(walk)) {
    try {
      tally(entry.kind === "file" ? entry.stats.size : 0);
    } catch (refusal) {
      return { ...listing, refusal };
    }
    note(listing, entry);
    await pause();
  }
  return listing;
}

/** Stored labels, audits and reproductions find their submission by this, so its recipe must not change. */
export function digestOfFiles(files: readonly SnapshotFile[]): string {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file.path}\0${file.sha256}\0`);
  return hash.digest("hex").slice(0, 32);
}

/** Every file is read each time: a script can set sizes and times as it likes. */
async function hashListed(
  { root, excluded }: Walk,
  { found, links, skipped, layout }: FolderListing,
  { signal, onProgress }: Controls,
): Promise<Snapshot> {
  const pause = createPause(signal);
  const hashed = new Map<string, SnapshotFile>();
  for (const [index, file] of found.entries()) {
    if (index % 1000 === 999 || file.size > 2 ** 27) onProgress?.({ type: "status", message: `Reading ${file.path}` });
    try {
      // In Node 20, a spread would give each copy a hidden class of its own, which is larger than the copy.
      hashed.set(file.path, Object.assign(file, { sha256: await hashFile(join(root, file.path), pause) }));
    } catch (error) {
      skipped.push({ path: file.path, reason: reasonFor(error) });
    }
  }
  const files = [...hashed.values()];
  for (const { path, target } of links) {
    const file = hashed.get(target);
    if (file) files.push({ ...file, path });
    else skipped.push({ path, reason: `a link to ${target || "."}, which is a folder or is left out` });
  }
  files.sort(byPath);
  return { root, files, skipped: skipped.sort(byPath), digest: digestOfFiles(files), layout, excluded: [...excluded] };
}

/** Lists and hashes a folder's files. */
export async function scanFolder(folder: string, options: ScanOptions = {}): Promise<Snapshot> {
  const walk = { root: await realpath(folder), excluded: await realPaths(options.exclude) };
  const listing = await list(walk, FOLDER_LIMITS, createPause(options.signal));
  if (listing.refusal) throw listing.refusal;
  return hashListed(walk, listing, options);
}

/** As `scanFolder`, but a run that downloaded a huge data set is not lost for it: what passes the limits is only named. */
export async function scanAfterRun(folder: string, controls: Controls = {}): Promise<Snapshot> {
  const [walk, pause] = [{ root: await realpath(folder), excluded: [] }, createPause(controls.signal)];
  let listing = await list(walk, FOLDER_LIMITS, pause);
  if (listing.refusal) {
    const bulk = await findBulk(walk, FOLDER_LIMITS, pause);
    listing = await list({ ...walk, skips: (path) => (bulk.has(path) ? OVER_LIMIT : undefined) }, FOLDER_LIMITS, pause);
  }
  if (listing.refusal) listing.skipped.push({ path: "…", reason: OVER_LIMIT });
  return hashListed(walk, listing, controls);
}
