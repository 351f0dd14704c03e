import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../common/errors.js";
import { tryOr } from "../../common/fallback.js";
import { sha256OfFile } from "../../common/hash.js";
import { belongs, type Snapshot, type SnapshotFile } from "./snapshot.js";
import { walkFolder } from "./walk.js";

/** Our own output may be sent to a file in a folder that is hashed, and then changes for as long as we run. */
export const OWN_OUTPUT = ["/dev/stdout", "/dev/stderr"];

/** A file is no longer what was hashed, so nothing that rests on it may be stored. */
export class ChangedError extends InputError {
  constructor(path: string) {
    super(`${path} changed while it was in use, so judge stopped. Leave it alone, and run the same command again.`);
  }
}

/**
 * Differs after any write, even one that is undone: a program can set the time of a file's content, but not `ctime`.
 * One is kept for each file, and `join` gives a smaller string than a template does.
 */
export const signatureOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => [ino, size, mtimeMs, ctimeMs].join(" ");

export const isExecutable = ({ mode }: Stats): boolean => (mode & 0o111) !== 0;

function statsOf(path: string): Stats {
  const stats = tryOr(() => statSync(path), null);
  if (stats?.isFile()) return stats;
  throw new ChangedError(path);
}

/** The signature of a file that still holds what was hashed. One that was only touched, or saved as it was, passes. */
async function confirm(path: string, file: SnapshotFile): Promise<string> {
  const stats = statsOf(path);
  const signature = signatureOf(stats);
  if (signature === file.signature) return signature;
  const sameMode = file.executable === undefined || file.executable === isExecutable(stats);
  if (sameMode && stats.size === file.size && (await sha256OfFile(path)) === file.sha256) return signature;
  throw new ChangedError(path);
}

interface WatchOptions {
  /** Further files, which belong to no snapshot. */
  also?: readonly string[];
  /** The work reads the folders and not the lists, so a file that is added counts as a change. */
  wholeFolders?: boolean;
}

function refuseAdditions(snapshot: Snapshot): void {
  for (const { kind, path } of walkFolder({ root: snapshot.root, excluded: snapshot.excluded ?? [] })) {
    if (kind === "file" && !belongs(snapshot, path)) throw new ChangedError(join(snapshot.root, path));
  }
}

/** Gives the result of `work` only if every listed file held what was hashed from its start to its end. */
export async function whileUnchanged<Result>(
  snapshots: readonly (Snapshot | undefined)[],
  work: () => Promise<Result>,
  { also = [], wholeFolders = false }: WatchOptions = {},
): Promise<Result> {
  const watched = snapshots.flatMap((snapshot) => snapshot ?? []);
  const before = new Map(also.map((path) => [path, signatureOf(statsOf(path))]));
  for (const { root, files } of watched) {
    for (const file of files) {
      const path = join(root, file.path);
      before.set(path, await confirm(path, file));
    }
  }
  // Also after an error, of which a file that went missing is the cause to name.
  return work().finally(() => {
    for (const [path, signature] of before) if (signatureOf(statsOf(path)) !== signature) throw new ChangedError(path);
    if (wholeFolders) watched.forEach(refuseAdditions);
  });
}
