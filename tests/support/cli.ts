import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { folder, PROJECT } from "./files.js";

export const JUDGE = join(PROJECT, "dist/cli/main.js");

interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** A user's id, and a copy of the command that the user can read. */
interface OtherUser {
  id?: number;
  program?: string;
}

const STREAMS = ["stdout", "stderr"] as const;
const environment = (cwd: string, env = {}) => ({ ...process.env, XDG_CACHE_HOME: join(cwd, ".cache"), ...env });

const resultOf = (code: number | null, output: { stdout: string; stderr: string }) => ({
  code,
  ...output,
  json() {
    if (output.stdout === "") throw new Error(`The command exited with ${code} and no result:\n${output.stderr}`);
    return JSON.parse(output.stdout);
  },
});

function outputOf(child: ChildProcess, onText = () => {}) {
  const output = { stdout: "", stderr: "" };
  for (const stream of STREAMS) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
      onText();
    });
  }
  return output;
}

/** Starts the built command as a process of its own, in a scratch folder and with a scratch cache. */
export function startJudge(args: string[], { cwd = folder(), env, id, program = JUDGE }: Options & OtherUser = {}) {
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    uid: id,
    gid: id,
    env: environment(cwd, env),
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = outputOf(child);
  const done = new Promise<number | null>((end) => child.on("close", end)).then((code) => resultOf(code, output));
  return { child, output, done };
}

const END_MARK = "\x1eend of command ";
const idleHosts = new Set<ChildProcess>();

function startHost() {
  const host = spawn(process.execPath, [join(PROJECT, "tests/support/cli-host.mjs"), JUDGE, END_MARK], {
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  return host.on("exit", () => idleHosts.delete(host));
}

function runInHost(args: string[], cwd: string, env: object) {
  const [host = startHost()] = idleHosts;
  idleHosts.delete(host);
  return new Promise<ReturnType<typeof resultOf>>((end) => {
    const died = (code: number | null) => end(resultOf(code, output));
    const output = outputOf(host, () => {
      if (!STREAMS.every((stream) => output[stream].endsWith("\n") && output[stream].includes(END_MARK))) return;
      const [[stdout, code], [stderr]] = STREAMS.map((stream) => output[stream].split(END_MARK));
      for (const stream of STREAMS) host[stream].removeAllListeners("data");
      idleHosts.add(host.off("close", died));
      end(resultOf(Number(code), { stdout, stderr }));
    });
    host.on("close", died).send({ args, cwd, env });
  });
}

/** Node reads these as it starts. */
const READ_AT_START = /^(NODE_|LANG|LC_|TZ$)/;

/**
 * Runs the built command to its end, in a process that is used again for later commands. Where the process itself is
 * under test, use `startJudge`. With TEST_FRESH_PROCESSES=1, every command gets its own.
 */
export function judge(args: string[], { cwd = folder(), env = {} }: Options = {}) {
  const needsOwn = Object.keys(env).some((name) => READ_AT_START.test(name));
  if (needsOwn || process.env.TEST_FRESH_PROCESSES) return startJudge(args, { cwd, env }).done;
  return runInHost(args, cwd, environment(cwd, env));
}
