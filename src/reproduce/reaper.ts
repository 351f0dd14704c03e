import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { shellWord } from "./programs.js";

/**
 * Collects shell lines, and runs them, last first, at the line `end` or when its input closes. The kernel closes that
 * input however this process ends, so the same lines clean up after a normal end, Ctrl-C and SIGKILL. After a kill they
 * run twice, since an engine may have been half way through creating a container.
 */
const REAPER = `trap '' HUP INT TERM
nl='
'
run() { eval "$steps" </dev/null >/dev/null; }
steps=
while IFS= read -r line; do
  if [ "$line" = end ]; then run; steps=; echo; else steps="$line$nl$steps"; fi
done
[ -z "$steps" ] || { run; sleep 2; run; }`;

export interface Reaper {
  /** Adds a line of shell. Lines run in the reverse of the order in which they were added. */
  defer(line: string): void;
  /** Runs the lines now, once. */
  finish(): Promise<void>;
}

export const shellLine = (argv: readonly string[]): string => argv.map(shellWord).join(" ");

interface Shell {
  input: Socket;
  output: Socket;
  /** Its environment, as JSON. The lines call engines, which read variables such as DOCKER_HOST. */
  variables: string;
}

/** Starting a process costs more than most clean-ups, so a shell that has finished serves the next reaper. */
const idleShells: Shell[] = [];

function takeShell(): Shell {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/bin:/bin` };
  const variables = JSON.stringify(env);
  for (let idle = idleShells.pop(); idle; idle = idleShells.pop()) {
    if (idle.variables === variables && idle.output.readable) return idle;
    idle.input.end();
  }
  const child = spawn("/bin/sh", ["-c", REAPER], { cwd: "/", env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  const [input, output] = [child.stdin as Socket, child.stdout.resume() as Socket];
  // An idle shell must not keep this process alive. One that fails closes its output, which is all that we watch.
  for (const part of [child, input, output]) part.on("error", () => {}).unref();
  return { input, output, variables };
}

async function runLines(shell: Shell): Promise<void> {
  const { input, output } = shell;
  if (!output.readable) return;
  await new Promise<void>((resolve) => {
    const done = (): void => {
      output.off("data", done).off("close", done).unref();
      resolve();
    };
    output.on("data", done).on("close", done).ref();
    input.write("end\n");
  });
  idleShells.push(shell);
}

export function startReaper(): Reaper {
  const shell = takeShell();
  let finished: Promise<void> | undefined;
  return {
    defer: (line) => void (finished ?? shell.input.write(`${line}\n`)),
    finish: () => (finished ??= runLines(shell)),
  };
}
