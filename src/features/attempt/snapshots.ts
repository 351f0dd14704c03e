import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { namesIn } from "../../common/files.js";
import { plural } from "../../common/format.js";
import { warn } from "../../common/progress.js";
import { type Paper, taskConfigOf } from "../../inputs/papers/index.js";
import { type Copies, copyLive } from "./copy.js";
import { ATTEMPT_FILES, type AttemptRecord, readRecord, writeRecord } from "./record.js";
import type { Session } from "./session.js";

export interface AttemptSnapshot {
  number: number;
  dir: string;
  /** The attempt's record at that moment. */
  record: AttemptRecord;
}

async function snapshotNumbers(dir: string): Promise<number[]> {
  const names = await namesIn(join(dir, ATTEMPT_FILES.snapshots));
  return names
    .filter((name) => /^[1-9]\d*$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

export async function listSnapshots(attemptDir: string): Promise<AttemptSnapshot[]> {
  const found: AttemptSnapshot[] = [];
  for (const number of await snapshotNumbers(attemptDir)) {
    const dir = join(attemptDir, ATTEMPT_FILES.snapshots, String(number));
    const record = await readRecord(dir);
    if (record) found.push({ number, dir, record });
  }
  return found;
}

/** All that an agent needs in order to go on, from an attempt to a snapshot or back. */
export async function copyWork(
  from: string,
  to: string,
  paper: Paper,
  options: { copies?: Copies; signal?: AbortSignal },
): Promise<string[]> {
  const { state, submission, agent, afterSetup } = ATTEMPT_FILES;
  if (existsSync(join(from, state))) copyFileSync(join(from, state), join(to, state));
  return [
    ...(await copyLive(join(from, submission), join(to, submission), {
      ...options,
      kept: taskConfigOf(paper).environments,
    })),
    ...(await copyLive(join(from, agent), join(to, agent), options)),
    ...(existsSync(join(from, afterSetup))
      ? await copyLive(join(from, afterSetup), join(to, afterSetup), options)
      : []),
  ];
}

/** The agent works on meanwhile. A snapshot gets its number only once it is whole. */
export async function takeSnapshot(session: Session, signal: AbortSignal): Promise<void> {
  const { dir, record, copies, options } = session;
  const number = ((await snapshotNumbers(dir)).at(-1) ?? 0) + 1;
  const target = join(dir, ATTEMPT_FILES.snapshots, String(number));
  const partial = `${target}.partial`;
  await rm(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  try {
    session.save();
    writeRecord(partial, record);
    const leftOut = await copyWork(dir, partial, session.paper, { copies, signal });
    await rename(partial, target);
    const moved = (path: string): string => path.replace(partial, () => target);
    for (const [version, path] of copies) copies.set(version, moved(path));
    if (leftOut[0] === undefined) return;
    const message = `Snapshots lack ${plural(leftOut.length, "path")} that cannot be copied, such as ${relative(partial, leftOut[0])}.`;
    warn(options, message);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
