// What runs in a machine's job: one sandbox with the job shell, for as long as the attempt wants it.

import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { anySignal } from "../../../common/async.js";
import { isRecord, readData, validateStored } from "../../../common/data.js";
import { FaultError } from "../../../common/errors.js";
import type { Controls } from "../../../common/progress.js";
import { sleep } from "../../../common/sleep.js";
import { type Engine, sandboxSettingsSchema, withEngine } from "../../../reproduce/index.js";
import { Shell } from "../agents/basic/shell.js";
import { type Place, runAgentCommand } from "../sandbox.js";
import { BOOT_PREFIX, LOOK_MS, listing, MACHINE_FILE, Pulse, post, remove, take } from "./post.js";

/** A machine ends after this long without a heartbeat, since an attempt whose node died cannot stop it. */
const ORPHANED_MS = 120_000;

const machineFileSchema = z.object({
  settings: sandboxSettingsSchema,
  place: z.custom<Place>(isRecord),
});
export type MachineFile = z.infer<typeof machineFileSchema>;

async function answerCalls(folder: string, boot: string, shell: Shell, signal?: AbortSignal): Promise<void> {
  const pulse = new Pulse();
  const broken = new AbortController();
  let isBusy = false;

  async function answer(call: string): Promise<void> {
    isBusy = true;
    const line = await take(call);
    if (line !== null) await post(call.replace(/call$/, "reply"), JSON.stringify(await shell.call(line)));
    isBusy = false;
  }

  for (let names = await listing(boot); names; names = await listing(boot)) {
    broken.signal.throwIfAborted();
    await pulse.keep(boot, folder);
    if (pulse.silentMs > ORPHANED_MS) throw new FaultError("The attempt fell silent, so its machine has ended.");
    const call = names.find((name) => name.endsWith(".call"));
    // Not awaited: a slow call must not stop the beat.
    if (call && !isBusy) answer(join(boot, call)).catch((error: unknown) => broken.abort(error));
    await sleep(LOOK_MS, signal);
  }
}

/** A machine that the attempt had given up for lost finds its boot folder gone, and starts afresh with no jobs. */
export async function serveMachine(folder: string, { signal }: Controls, engines?: Engine[]): Promise<void> {
  while ((await listing(folder))?.includes(MACHINE_FILE)) {
    const path = join(folder, MACHINE_FILE);
    const { settings, place } = validateStored(machineFileSchema, await readData(path), path);
    const over = new AbortController();
    const controls = { signal: anySignal(over.signal, signal) };
    const shell = new Shell((command) => runAgentCommand(withEngine(settings, { engines }), place, command, controls));
    const boot = join(folder, BOOT_PREFIX + randomUUID());
    try {
      await shell.open();
      await mkdir(boot);
      await answerCalls(folder, boot, shell, signal);
    } finally {
      over.abort();
      await remove(boot);
      await shell.close();
    }
  }
}
