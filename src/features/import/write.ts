// Puts an import on disk. A record of what was written tells the user's edits from an earlier import's files.

import { constants } from "node:fs";
import { copyFile, mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { badOption } from "../../common/errors.js";
import { isInside, kindOf, realPlace, writeAtomic, writeJson } from "../../common/files.js";
import { sha256, sha256OfFile } from "../../common/hash.js";
import { readStored } from "../../common/stored.js";
import type { Content } from "./importer.js";

const RECORD_FILE = ".import.json";
const NEVER_COPIED = [".git", "__pycache__", ".DS_Store"];

const recordSchema = z.object({ format: z.literal(1), benchmark: z.string(), files: z.record(z.string(), z.string()) });

export interface Written {
  /** How many files were new, or replaced an earlier import's. */
  written: number;
  /** Files that differ from the import's through the user's own change. They are left as they are. */
  kept: string[];
  /** Links that were not copied, since they lead nowhere or back to a folder above them. */
  skipped: string[];
}

async function readRecord(out: string, benchmark: string): Promise<Map<string, string>> {
  const record = await readStored(join(out, RECORD_FILE), 1, recordSchema);
  if (!record) return new Map();
  if (record.benchmark !== benchmark)
    throw badOption`${out} holds an import of ${record.benchmark}. Choose another {out}.`;
  return new Map(Object.entries(record.files).filter(([file]) => isInside(out, join(out, file))));
}

/** One entry for each file. Links are followed, since a task's folder must stand alone. */
async function expand(out: string, contents: Record<string, Content>): Promise<[Map<string, Content>, string[]]> {
  const files = new Map<string, Content>();
  const skipped: string[] = [];
  const realOut = await realPlace(out);
  async function add(path: string, content: Content, above: readonly string[]): Promise<unknown> {
    if (typeof content === "string") return files.set(path, content);
    const kind = await kindOf(content.copy);
    const real = await realPlace(content.copy);
    if (!kind || above.some((folder) => isInside(real, folder))) return skipped.push(content.copy);
    if (isInside(real, realOut) || isInside(join(realOut, path.split("/")[0] ?? ""), real)) {
      throw badOption`${out} overlaps ${content.copy}, which is to be copied there. Choose another {out}.`;
    }
    if (kind === "file") return files.set(path, content);
    for (const name of (await readdir(real)).sort()) {
      if (NEVER_COPIED.includes(name) || content.except?.includes(name)) continue;
      await add(`${path}/${name}`, { copy: join(content.copy, name) }, [...above, real]);
    }
  }
  for (const [path, content] of Object.entries(contents)) await add(path, content, []);
  return [files, skipped];
}

async function put(path: string, content: Content): Promise<void> {
  if (typeof content === "string") return writeAtomic(path, content);
  await mkdir(dirname(path), { recursive: true });
  await copyFile(content.copy, `${path}.partial`, constants.COPYFILE_FICLONE);
  await rename(`${path}.partial`, path);
}

const hashIfThere = async (path: string): Promise<string | undefined> =>
  (await kindOf(path)) === "file" ? sha256OfFile(path) : undefined;

export async function writeImport(out: string, benchmark: string, contents: Record<string, Content>): Promise<Written> {
  if ((await kindOf(out)) === "file") throw badOption`@out ${out} is a file; a folder is needed here.`;
  const before = await readRecord(out, benchmark);
  const [files, skipped] = await expand(out, contents);
  const result: Written = { written: 0, kept: [], skipped };
  const after = new Map<string, string>();
  for (const [path, content] of files) {
    const wanted = typeof content === "string" ? sha256(content) : await sha256OfFile(content.copy);
    const present = await hashIfThere(join(out, path));
    after.set(path, wanted);
    if (present === wanted) continue;
    if (present === undefined || present === before.get(path)) {
      await put(join(out, path), content);
      result.written++;
    } else result.kept.push(path);
  }
  for (const [path, hash] of before) {
    if (!files.has(path) && (await hashIfThere(join(out, path))) === hash) await rm(join(out, path));
  }
  await writeJson(join(out, RECORD_FILE), { format: 1, benchmark, files: Object.fromEntries(after) });
  return result;
}
