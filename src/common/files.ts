import { randomUUID } from "node:crypto";
import { createReadStream, type Dirent } from "node:fs";
import { lstat, mkdir, readdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { codeOf, InputError, messageOf } from "./errors.js";
import { formatBytes } from "./format.js";
import { decodeText, isLfsPointer, withLineFeeds } from "./text.js";

export const MAX_INPUT_FILE_BYTES = 128 * 2 ** 20;

/** A file that ships with the package. */
export function packagePath(...parts: string[]): string {
  return join(fileURLToPath(new URL("../..", import.meta.url)), ...parts);
}

/** A place in the user's cache, for what can be fetched or built again. */
export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "rubric-judge", ...parts);
}

/** A path as a user writes it in a file that lies in `base`, where no shell expands `~/`. */
export const hostPath = (path: string, base: string): string =>
  path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(base, path);

export async function kindOf(path: string): Promise<"file" | "folder" | null> {
  const stats = await stat(path).catch(() => null);
  if (stats?.isDirectory()) return "folder";
  return stats?.isFile() ? "file" : null;
}

/** As `kindOf`, but a link is never followed: a run folder is as untrusted as the work in it. */
export async function plainKindOf(path: string): Promise<"file" | "folder" | null> {
  return (await lstat(path).catch(() => null))?.isSymbolicLink() ? null : kindOf(path);
}

/** Empty when the folder is missing or cannot be read. */
export const namesIn = (dir: string): Promise<string[]> => readdir(dir).catch(() => []);
export const entriesIn = (dir: string): Promise<Dirent[]> => readdir(dir, { withFileTypes: true }).catch(() => []);

/** True for `folder` itself and for anything below it. Compares text: resolve links first where they matter. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Reads a file that the user named, with a clear error for whatever is in its place. */
export async function readInputFile(path: string, maxBytes = MAX_INPUT_FILE_BYTES): Promise<Buffer> {
  const stats = await stat(path).catch((error: unknown) => {
    throw new InputError(codeOf(error) === "ENOENT" ? `${path}: no such file.` : `${path}: ${messageOf(error)}`);
  });
  if (stats.isDirectory()) throw new InputError(`${path} is a folder; a file is needed here.`);
  if (stats.size > maxBytes) {
    throw new InputError(`${path} is ${formatBytes(stats.size)}; the limit is ${formatBytes(maxBytes)}.`);
  }
  const bytes = await readFile(path);
  if (isLfsPointer(bytes)) {
    throw new InputError(
      `${path} is a Git LFS pointer, not the file itself. Run "git lfs pull" there, or "judge papers pull" for PaperBench's data.`,
    );
  }
  return bytes;
}

export async function readText(path: string): Promise<string> {
  return withLineFeeds(decodeText(await readInputFile(path)));
}

/** The start of a file, by which its format is told. */
export const readHead = (path: string, bytes: number): Promise<Buffer> =>
  buffer(createReadStream(path, { end: bytes - 1 }));

/** For a file of our own that can be made again. Null when it is missing or damaged. */
export const readJsonIfIntact = (path: string): Promise<unknown> =>
  readFile(path)
    .then((bytes) => JSON.parse(bytes.toString()))
    .catch(() => null);

/** Empty when there is no such file. */
export const readOptionalText = async (path: string): Promise<string> => ((await kindOf(path)) ? readText(path) : "");

/**
 * Has `make` write a temporary file, and renames that to `path`. A reader sees the old file or the new one, never a
 * part, even after a kill or on a full disk.
 */
export async function makeAtomically(path: string, make: (partial: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await make(partial);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

export const writeAtomic = (path: string, content: Parameters<typeof writeFile>[1]): Promise<void> =>
  makeAtomically(path, (partial) => writeFile(partial, content));

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeAtomic(path, `${JSON.stringify(value, null, 1)}\n`);
}

/** A path with its links resolved, as far as it exists. */
export const realPlace = (path: string): Promise<string> =>
  realpath(path).catch(async () => join(await realPlace(dirname(path)), basename(path)));
