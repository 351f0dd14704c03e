import { randomUUID } from "node:crypto";
import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { sleep } from "../../../common/sleep.js";
import type { Output } from "../agents/basic/shell.js";
import { BOOT_PREFIX, LOOK_MS, listing, Pulse, post, remove, take } from "./post.js";

/** Longer than an NFS client keeps a file's old state. */
const LOST_AFTER_MS = 90_000;
const DOUBTFUL_AFTER_MS = 10_000;

const outputSchema = z.object({ text: z.string(), failed: z.boolean() });

/** The attempt's side of its connection to one machine. */
export class Link {
  /** The folder of the machine's present life. Null before it has started, and from a loss until it is back. */
  boot: string | null = null;
  private isReleased = false;
  private pulse = new Pulse();
  private readonly inTurn = pLimit(1);

  constructor(
    readonly folder: string,
    private readonly onLoss: () => void,
  ) {}

  get isAnswering(): boolean {
    return this.boot !== null && this.pulse.silentMs < DOUBTFUL_AFTER_MS;
  }

  /** The machine is no longer wanted. From now on `look` does not report its end as a loss. */
  release(): void {
    this.isReleased = true;
  }

  /** Sends a heartbeat, and notices when the machine starts or is lost. `requeued` says that the machine's job is known to be running no more. */
  async look(requeued: boolean): Promise<void> {
    await this.pulse.keep(this.folder, this.boot);
    const names = (await listing(this.folder)) ?? [];
    const boots = names.filter((name) => name.startsWith(BOOT_PREFIX)).map((name) => join(this.folder, name));
    if (this.isReleased) return;
    const { boot } = this;
    if (boot === null) {
      this.boot = boots[0] ?? null;
    } else if (requeued || boots.length > 1 || boots[0] !== boot || this.pulse.silentMs > LOST_AFTER_MS) {
      this.boot = null;
      this.pulse = new Pulse();
      this.onLoss();
      await remove(boot);
    }
  }

  /** Runs a line in the machine's job shell. Null if that life of the machine ends first. */
  call(boot: string, line: string, signal: AbortSignal): Promise<Output | null> {
    return this.inTurn(async () => {
      const id = randomUUID();
      signal.throwIfAborted();
      if (this.boot === boot) await post(join(boot, `${id}.call`), line);
      for (; this.boot === boot; await sleep(LOOK_MS, signal)) {
        const reply = (await listing(boot))?.includes(`${id}.reply`) && (await take(join(boot, `${id}.reply`)));
        if (reply) return outputSchema.parse(JSON.parse(reply));
      }
      return null;
    });
  }
}
