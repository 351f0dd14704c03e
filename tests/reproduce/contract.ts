import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { judge, startJudge } from "../support/cli.js";
import { folder } from "../support/files.js";
import { processesWith } from "./support.js";

export interface Subject {
  flags: string[];
  /** Lists the engine's containers. */
  containers?: () => string;
  /** Runs the command as this user, from a copy that the user can read. */
  user?: { id: number; judge: () => string };
  env?: () => Record<string, string>;
  /** Whether a run that needs no signal may use a process that has run other commands. */
  sharesProcess?: boolean;
}

/** A call of `judge reproduce` on these files, with a scratch folder of its own so that leftovers show. */
function prepare(subject: Subject, files: Record<string, string>, flags: string[], variables: object) {
  const home = folder(Object.fromEntries(Object.entries(files).map(([path, text]) => [`repo/${path}`, text])));
  mkdirSync(join(home, "tmp"));
  const id = subject.user?.id;
  if (id) execFileSync("chown", ["-R", `${id}:${id}`, home]);
  const args = [..."reproduce --submission repo --out out --no-salvage --json".split(" "), ...subject.flags, ...flags];
  const folders = { HOME: home, XDG_CACHE_HOME: join(home, "cache"), TMPDIR: join(home, "tmp") };
  const options = { cwd: home, env: { ...folders, ...subject.env?.(), ...variables } };
  const read = (path: string) => readFileSync(join(home, "out", path), "utf8");
  return {
    read,
    start: () => startJudge(args, { ...options, id, program: subject.user?.judge() }),
    runShared: () => judge(args, options),
    resultOf: ({ code, stdout, stderr }) => ({
      ...{ code, home, read, stderr },
      record: stdout ? JSON.parse(stdout) : { error: stderr },
    }),
    leftovers: () => [...readdirSync(join(home, "tmp")), ...(subject.containers?.().split("\n").filter(Boolean) ?? [])],
  };
}

/** Starts it as a process of its own. */
export function begin(subject: Subject, files: Record<string, string>, flags: string[] = [], env = {}) {
  const { start, resultOf, leftovers, read } = prepare(subject, files, flags, env);
  const { child, done } = start();
  return { child, done: done.then(resultOf), leftovers, read };
}

/** Runs a script to its end, and checks that no container or scratch folder outlives it. */
export async function run(subject: Subject, script: string, flags: string[] = [], files = {}, env = {}) {
  const call = prepare(subject, { "reproduce.sh": script, ...files }, flags, env);
  const result = call.resultOf(await (subject.sharesProcess ? call.runShared() : call.start().done));
  expect(call.leftovers()).toEqual([]);
  return result;
}

export function readableFolder(files: Record<string, string>) {
  const root = folder(files);
  chmodSync(root, 0o755);
  return root;
}

/** A number of seconds to sleep that no other process has in its command line. */
const uniqueSeconds = () => `600.${randomInt(1e8, 1e9)}`;

const withChildren = (seconds: string) =>
  `echo partial > partial.txt; sleep ${seconds} & setsid sleep ${seconds} & (sleep ${seconds} &); echo ready; wait`;

/** What every engine does, `none` included. */
export function runsScripts(subject: Subject) {
  test("a script's exit code, output and files are kept, and the original is untouched", async () => {
    const script = "echo out; echo err >&2; echo 1 > new.txt; touch old.txt blank.txt; echo 2 > changed.txt; exit 1";
    const files = { "old.txt": "0.99", "changed.txt": "1", "reproduce.log": "committed" };
    const { code, record, read, home } = await run(subject, script, [], files);
    expect(record).toMatchObject({
      status: "failed",
      exit_code: 1,
      produced: ["changed.txt", "new.txt"],
      rewritten: ["old.txt"],
      empty: ["blank.txt"],
      sandbox_fault: null,
    });
    expect(code).toBe(1);
    expect(read("reproduce.log")).toBe("out\nerr\n");
    expect(existsSync(join(home, "out/files/reproduce.log"))).toBe(false);
    expect(readFileSync(join(home, "repo/changed.txt"), "utf8")).toBe("1");
  });

  test("an exit code that engines use for their own errors is still the script's", async () => {
    expect((await run(subject, "exit 125")).record).toMatchObject({ status: "failed", exit_code: 125 });
  });

  test("only named variables enter, and secrets are masked", async () => {
    const env = { HOST_ONLY: "unnamed", PLAIN: "it's\ntwo $lines", HF_TOKEN: "hf_0123456789" };
    const script = 'echo "[$HOST_ONLY] $PLAIN $HF_TOKEN"; echo $HF_TOKEN > raw';
    const { code, read } = await run(subject, script, ["--env", "PLAIN", "--secret", "HF_TOKEN"], {}, env);
    expect(read("reproduce.log")).toBe("[] it's\ntwo $lines [secret HF_TOKEN]\n");
    expect([code, read("files/raw")]).toEqual([0, "hf_0123456789\n"]);
  });

  test("a time-out ends background children, and keeps partial results", async () => {
    const seconds = uniqueSeconds();
    const { record } = await run(subject, withChildren(seconds), ["--timeout", "2s"]);
    expect(record).toMatchObject({ status: "timed_out", exit_code: null, produced: ["partial.txt"] });
    expect(processesWith(seconds)).toEqual([]);
  });

  test("a child that outlives the script is ended", async () => {
    const seconds = uniqueSeconds();
    const { record } = await run(subject, `setsid sleep ${seconds} & echo 1 > result`);
    expect(record.status).toBe("succeeded");
    expect(processesWith(seconds)).toEqual([]);
  });

  test.each(["SIGINT", "SIGKILL"] as const)("%s leaves nothing running", async (signal) => {
    const seconds = uniqueSeconds();
    const { child, done, leftovers } = begin(subject, { "reproduce.sh": withChildren(seconds) });
    await vi.waitFor(() => expect(processesWith(`sleep\0${seconds}`)).toHaveLength(3), { timeout: 50_000 });
    child.kill(signal);
    const { code, home } = await done;
    expect(code).toBe(signal === "SIGINT" ? 130 : null);
    const clean = () => expect([...processesWith(seconds), ...leftovers()]).toEqual([]);
    await (signal === "SIGINT" ? clean() : vi.waitFor(clean, { timeout: 30_000, interval: 300 }));
    expect(existsSync(join(home, "out/record.json"))).toBe(false);
  });

  test("a script that outgrows its memory is out_of_memory", async () => {
    const script = "echo 1 > early; held=$(yes | head -c 400000000); sleep 30";
    const { record } = await run(subject, script, ["--memory", "64m"]);
    expect(record).toMatchObject({ status: "out_of_memory", stopped_by: "memory", produced: ["early"] });
  });

  test("a script that forks without end fails at the process cap", async () => {
    const seconds = uniqueSeconds();
    // dash gives up at the first refused fork, where bash retries for a minute.
    const script = `exec sh -c 'while :; do sleep ${seconds} & sleep 0.01; done'`;
    const { record } = await run(subject, script, ["--pids", "40", "--timeout", "30s"]);
    expect(record.status).toBe("failed");
    expect(processesWith(seconds)).toEqual([]);
  });

  test("a script that writes too much is stopped", async () => {
    const { record } = await run(subject, "yes | head -c 5000000 > big; sleep 30", ["--max-output", "1m"]);
    expect(record).toMatchObject({ status: "failed", stopped_by: "output" });
  });

  // After a kill it runs once more, while the next command may be grading the same files.
  test("the clean-up touches no file if none needs it", async () => {
    const { home, read } = await run(subject, "command -p stat -c %.9Z reproduce.sh");
    const { ctimeNs } = statSync(join(home, "out/files/reproduce.sh"), { bigint: true });
    expect(read("reproduce.log").replace(".", "").trim()).toBe(String(ctimeNs));
  });

  test("a program that only others may run is made the owner's to run too", async () => {
    const { home } = await run(subject, "echo 1 > tool; chmod 611 tool");
    expect(statSync(join(home, "out/files/tool")).mode & 0o777).toBe(0o711);
  });

  test("a link to a host file is neither followed nor left, and odd modes are undone", async () => {
    const outside = join(readableFolder({ "host.txt": "host" }), "host.txt");
    const script = `ln -s ${outside} link; mkdir locked; echo 1 > locked/a; chmod 4000 locked/a; chmod 0 locked`;
    const { record, home } = await run(subject, script);
    expect(record).toMatchObject({ status: "succeeded", produced: ["locked/a"] });
    expect(readdirSync(join(home, "out/files"))).toEqual(["locked", "reproduce.sh"]);
    const { mode, uid } = statSync(join(home, "out/files/locked/a"));
    expect([mode & 0o7777, uid]).toEqual([0o600, subject.user?.id ?? process.getuid?.()]);
    expect(statSync(outside).mode & 0o777).toBe(0o644);
  });
}
