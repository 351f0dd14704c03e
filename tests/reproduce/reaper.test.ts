import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { inspectProcess } from "../../src/common/processes.js";
import { shellLine, startReaper } from "../../src/reproduce/reaper.js";
import { folder } from "../support/files.js";

afterEach(() => void vi.unstubAllEnvs());

/** What a reaper's lines print, in the order in which they run. */
async function printed(...lines: string[]) {
  const [reaper, file] = [startReaper(), join(folder(), "said")];
  for (const line of lines) reaper.defer(`{ ${line}; } >> ${shellLine([file])}`);
  await reaper.finish();
  return readFileSync(file, "utf8").trim().split("\n");
}

test("a shell that has finished serves the next reaper, and each line runs once, last first", async () => {
  const tally = join(folder(), "tally");
  const first = await printed("echo $$", `echo once >> ${shellLine([tally])}; echo last`);
  expect(await printed("echo $$", "echo last")).toEqual(first);
  expect([first[0], readFileSync(tally, "utf8")]).toEqual(["last", "once\n"]);
});

test("reapers that overlap, or have finished, cannot run or add to one another's lines", async () => {
  const dir = folder();
  const touch = (name: string) => shellLine(["touch", join(dir, name)]);
  const done = startReaper();
  await done.finish();
  const [open, other] = [startReaper(), startReaper()];
  open.defer(touch("open"));
  done.defer(touch("late"));
  await Promise.all([done.finish(), other.finish()]);
  expect(existsSync(join(dir, "open"))).toBe(false);
  await open.finish();
  expect(["open", "late"].map((name) => existsSync(join(dir, name)))).toEqual([true, false]);
});

test("lines see the variables that were set when their reaper started", async () => {
  for (const host of ["one", "two"]) {
    vi.stubEnv("DOCKER_HOST", host);
    expect(await printed("echo $DOCKER_HOST")).toEqual([host]);
  }
});

test("a line that prints or reads does not end the wait early", async () => {
  const [reaper, file] = [startReaper(), join(folder(), "done")];
  reaper.defer(`echo noise; cat; sleep 0.1; ${shellLine(["touch", file])}`);
  await reaper.finish();
  expect(existsSync(file)).toBe(true);
});

test("a shell that was killed while it waited is not used again", async () => {
  const pid = Number(await printed("echo $$"));
  process.kill(pid, "SIGKILL");
  await vi.waitFor(async () => expect(await inspectProcess(pid)).toBeNull(), { timeout: 30_000, interval: 100 });
  await new Promise((resolve) => setImmediate(resolve));
  expect(await printed("echo ran")).toEqual(["ran"]);
});
