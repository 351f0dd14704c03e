// How an attempt and its machines speak: through files, since a node may have no route to the machine that submitted its job.
//
//   FOLDER/open/NAME/         is there for as long as the machine is wanted
//     machine.json            its sandbox
//     beat                    changes while the attempt's process lives
//     BOOT/                   one life of the machine. Whoever removes it ends that life
//       beat, ID.call, ID.reply
//
// No sandbox is shown any of it.
import { randomUUID } from "node:crypto";
import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../../common/errors.js";

export const OPEN = "open";
export const MACHINE_FILE = "machine.json";
export const BOOT_PREFIX = "boot-";
export const LOOK_MS = 50;
const BEAT = "beat";
const BEAT_MS = 1000;

/** Either side may remove a folder at any moment, which the other learns from `listing`. */
function nullIfGone(error: unknown): null {
  if (["ENOENT", "ESTALE"].includes(codeOf(error) ?? "")) return null;
  throw error;
}

/** Null when the folder is gone. Listing also makes an NFS client drop what it remembers of it. */
export const listing = (folder: string): Promise<string[] | null> => readdir(folder).catch(nullIfGone);

/** The other side may be adding a file meanwhile. */
export const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });

/** The file appears whole, and never brings back a folder that was removed. */
export async function post(path: string, text: string): Promise<void> {
  await writeFile(`${path}.partial`, text)
    .then(() => rename(`${path}.partial`, path))
    .catch(nullIfGone);
}

export async function take(path: string): Promise<string | null> {
  const text = await readFile(path, "utf8").catch(nullIfGone);
  await remove(path);
  return text;
}

/** Writes our heartbeat and reads the other side's. It compares no times across machines, whose clocks may differ. */
export class Pulse {
  private heard: string | null = null;
  private heardAt = Date.now();
  private beatAt = 0;
  silentMs = 0;

  async keep(own: string, other: string | null): Promise<void> {
    if (Math.abs(Date.now() - this.beatAt) < BEAT_MS) return;
    this.beatAt = Date.now();
    await post(join(own, BEAT), randomUUID());
    const beat = other && (await readFile(join(other, BEAT), "utf8").catch(nullIfGone));
    if (!other || (beat && beat !== this.heard)) [this.heard, this.heardAt] = [beat, Date.now()];
    this.silentMs = Date.now() - this.heardAt;
  }
}
