import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, renameSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isInUse, LockedError, withLock } from "../../src/common/lock.js";
import { folder, PROJECT } from "../support/files.js";

// Unlike other tests of the library, these take the kernel's lock.
vi.unmock("../../src/common/processes.js");

const take = (dir: string) => withLock(dir, async () => "taken");
const works = ([program, ...args]: string[]) => spawnSync(program, args).status === 0;
const CONTAINER = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"];

/** Starts a process and waits for its first output. It ends when its input closes. */
async function start([program, ...args]: string[]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  const said = String((await once(child.stdout, "data"))[0]).trim();
  return { child, said, closed };
}

const idleNode = () => start([process.execPath, "-e", "console.log(1); process.stdin.resume()"]);

function holder(dir: string, prefix: string[] = []) {
  const script = `
    const { withLock } = await import(${JSON.stringify(pathToFileURL(join(PROJECT, "dist/common/lock.js")))});
    const hold = () => new Promise((end) => console.log("taken", process.stdin.on("end", end).resume() && ""));
    await withLock(process.argv[1], hold).catch((error) => console.log(error.message));`;
  return start([...prefix, process.execPath, "--input-type=module", "-e", script, dir]);
}

function claimed(name: string, secondsAgo = 0) {
  const dir = folder({ [name]: "" });
  if (secondsAgo) utimesSync(join(dir, name), Date.now() / 1000 - secondsAgo, Date.now() / 1000 - secondsAgo);
  return dir;
}

async function expectFree(dir: string) {
  expect(await isInUse(dir)).toBe(false);
  expect(await take(dir)).toBe("taken");
  expect(readdirSync(dir)).toEqual([]);
}

describe.runIf(process.platform === "linux" && works(["flock", "--help"]))("with the kernel's lock", () => {
  test("a suspended holder blocks however long it is silent, and a killed one does not, whoever has its id now", async () => {
    const dir = folder();
    const { child, closed } = await holder(dir);
    const [name] = readdirSync(dir);
    child.kill("SIGSTOP");
    utimesSync(join(dir, name), 0, 0);
    await expect(take(dir)).rejects.toThrow(`in use by process ${child.pid}`);
    child.kill("SIGKILL");
    await closed;
    const reused = join(dir, name.replace(`@${child.pid}@`, `@${process.ppid}@`));
    renameSync(join(dir, name), reused);
    utimesSync(reused, new Date(), new Date());
    await expectFree(dir);
  });

  test.runIf(works([...CONTAINER, "true"]))("process 1 of a container blocks another until it is killed", async () => {
    const dir = folder();
    const first = await holder(dir, CONTAINER);
    expect(readdirSync(dir)).toEqual([expect.stringContaining("@1@")]);
    expect((await holder(dir, CONTAINER)).said).toContain("in use by process 1");
    first.child.kill("SIGKILL");
    await first.closed;
    expect((await holder(dir, CONTAINER)).said).toBe("taken");
  });
});

test("of several processes that find a dead one's lock, at most one wins", async () => {
  const dir = claimed(`.lock@${hostname()}@99999999@x`);
  const all = await Promise.all([holder(dir), holder(dir), holder(dir)]);
  const winners = all.filter(({ said }) => said === "taken");
  expect(winners.length).toBeLessThanOrEqual(1);
  expect(all.filter(({ said }) => said.includes("in use"))).toHaveLength(3 - winners.length);
});

describe("a lock from the first release", () => {
  const old = (pid, secondsAgo = 0) => claimed(`.lock@${hostname()}@${pid}@0a1b2c3d`, secondsAgo);

  test("blocks while its process is alive", async () => {
    await expect(take(old((await idleNode()).child.pid))).rejects.toThrow(LockedError);
  });

  test("holds nothing if it has this process's own id, as in a restarted container", () =>
    expectFree(old(process.pid)));

  test("holds nothing once its heartbeat has stopped", () => expectFree(old(process.ppid, 600)));

  test.runIf(process.platform === "linux")("holds nothing if its id has gone to a later process", async () => {
    await expectFree(old((await idleNode()).child.pid, 100));
    await expectFree(old((await start(["sh", "-c", "echo 1; read line"])).child.pid));
  });
});

test.each([".lock@", `.lock@${hostname()}`, `.lock@${hostname()}@`, `.lock@${hostname()}@0@x`, ".lock@other@-1@x"])(
  "%s names no process, and holds nothing",
  (name) => expectFree(claimed(name)),
);

test.each([
  ["another host", ".lock@other-node@1@0a1b2c3d"],
  ["another kernel under this host's name", `.lock@${hostname()}@1@0a1b2c3d@0123456789abcdef`],
])("a lock from %s blocks until its heartbeat has stopped", async (_, name) => {
  await expect(take(claimed(name))).rejects.toThrow("lapses within two minutes");
  await expectFree(claimed(name, 121));
});
