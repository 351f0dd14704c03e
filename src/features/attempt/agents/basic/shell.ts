import { randomUUID } from "node:crypto";
import { PassThrough } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { FaultError } from "../../../../common/errors.js";
import { type SandboxResult, shellLine } from "../../../../reproduce/index.js";
import type { Assignment } from "../agent.js";

export interface Output {
  text: string;
  failed: boolean;
}

export const MAX_WAIT_SECONDS = 1800;

export const whole = (value: number, lowest: number, highest = 1e9): number =>
  Math.min(highest, Math.max(lowest, Math.round(value)));

/** A shell cannot hold a zero byte. */
export const word = (text: string): string => shellLine([text.replaceAll("\0", "")]);
export const pathWord = (path: string): string => `"$(expand ${word(path)})"`;

/** Our own calls print little, but a job can write to the shell's output as well. */
const MAX_HELD_LENGTH = 2 ** 20;

/** One shell, in one sandbox. Its calls take turns. */
class Connection {
  readonly ended: Promise<SandboxResult>;
  private readonly stdin = new PassThrough();
  private held = "";
  private onOutput = (): void => {};

  constructor(run: Assignment["run"]) {
    const decoder = new StringDecoder();
    this.ended = run({
      command: ["bash"],
      stdin: this.stdin,
      onOutput: (chunk, stream) => {
        if (stream === "stdout") this.held = (this.held + decoder.write(chunk)).slice(-MAX_HELD_LENGTH);
        this.onOutput();
      },
    });
    // A failure is thrown by the next `call`, and must not count as unhandled until then.
    this.ended.catch(() => {});
  }

  /** The call's output, or how the sandbox ended before it could give any. */
  call(line: string): Promise<Output | SandboxResult> {
    const mark = randomUUID();
    const end = new RegExp(`\\n${mark} (\\d+)\\n`);
    this.held = "";
    this.stdin.write(`{ ${line}; } </dev/null 2>&1; printf '\\n%s %s\\n' ${mark} $?\n`);
    const output = new Promise<Output>((resolve) => {
      this.onOutput = () => {
        const found = end.exec(this.held);
        if (found) resolve({ text: this.held.slice(0, found.index), failed: found[1] !== "0" });
      };
    });
    return Promise.race([output, this.ended]);
  }

  async close(): Promise<void> {
    this.stdin.end();
    await this.ended.catch(() => {});
  }
}

/** A sandbox that lasts from call to call, with the functions of jobs.bash. One that ends is replaced. */
export class Shell {
  private connection: Connection | null = null;

  constructor(private readonly run: Assignment["run"]) {}

  async call(line: string): Promise<Output> {
    const output = await (await this.open()).call(line);
    if ("text" in output) return output;
    this.connection = null;
    const cause = output.stoppedBy ? `passed its ${output.stoppedBy} limit` : "was killed";
    return { text: `The sandbox ${cause}. ${LOST}`, failed: true };
  }

  async open(): Promise<Connection> {
    if (this.connection) return this.connection;
    this.connection = new Connection(this.run);
    const ready = await this.connection.call('. "$ATTEMPT_BIN/jobs.bash"');
    if ("text" in ready && !ready.failed) return this.connection;
    throw new FaultError("The shell for the agent's jobs did not start. It needs an image with bash and coreutils.");
  }

  /** Ends every job. */
  async close(): Promise<void> {
    await this.connection?.close();
  }
}

export const LOST =
  "You are now in a new sandbox: the submission folder and $AGENT_DIR are as they were, but jobs, installed packages and other files are gone.";
