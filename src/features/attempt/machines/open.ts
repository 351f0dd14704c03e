// Starts an attempt's machines as tasks of an executor, and sees that none outlives it.

import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { anySignal } from "../../../common/async.js";
import { FaultError, messageOf } from "../../../common/errors.js";
import { writeJson } from "../../../common/files.js";
import { plural } from "../../../common/format.js";
import { type Controls, warn } from "../../../common/progress.js";
import { sleep } from "../../../common/sleep.js";
import { EXECUTORS, JUDGE, pluginArgs, resourcesOf, type Task } from "../../../executors/index.js";
import type { Machine } from "../../../inputs/papers/index.js";
import { type SandboxSettings, shellLine, startReaper } from "../../../reproduce/index.js";
import { ATTEMPT_FILES, type MachineRecord } from "../record.js";
import { placeOf } from "../sandbox.js";
import type { Session } from "../session.js";
import { Link } from "./link.js";
import { machinesFor } from "./plan.js";
import { lossOf, type Member, Pool } from "./pool.js";
import { listing, MACHINE_FILE, OPEN, remove } from "./post.js";
import type { MachineFile } from "./serve.js";

/** Each start of an agent has a folder of its own, so clearing up after a killed one cannot touch the next. */
const FOLDER_PREFIX = ".machines-";
const LOOK_MS = 200;
/** Rate limits take time that is not the agent's. A machine that outlasts its job's limit all the same is submitted again. */
const WITH_WAITING = 1.1;

/** Ends the machines that were started from `folder`, running or queued, and removes it. */
export async function clearMachines(folder: string, controls: Controls = {}): Promise<void> {
  await remove(join(folder, OPEN));
  for (const load of Object.values(EXECUTORS)) await (await load()).queue?.cancel(folder, controls);
  await remove(folder);
}

const settingsOf = (own: SandboxSettings, { gpus = 0, cpus, memory }: Machine): SandboxSettings => ({
  ...own,
  gpus,
  cpus: cpus ?? own.cpus,
  memoryBytes: memory ?? own.memoryBytes,
});

/** Adds the machine to the attempt's record, keeping its counts of jobs and losses from any earlier start. */
function enrol(
  { record }: Session,
  { name, gpus = 0 }: Machine,
  { cpus, memoryBytes }: SandboxSettings,
): MachineRecord {
  const others = record.machines?.filter((each) => each.name !== name) ?? [];
  const { jobs = 0, losses = 0 } = record.machines?.find((each) => each.name === name) ?? {};
  const entry = { name, gpus, cpus, memory_bytes: memoryBytes, jobs, losses };
  record.machines = [...others, entry];
  return entry;
}

interface Prepared {
  member: Member;
  settings: SandboxSettings;
  task: Task;
  look(): Promise<void>;
}

async function prepare(session: Session, machine: Machine, folder: string, seconds: number): Promise<Prepared> {
  const { name, description = "" } = machine;
  const settings = settingsOf(session.sandbox, machine);
  const record = enrol(session, machine, settings);
  const link = new Link(join(folder, OPEN, name), () => {
    member.goneUpTo = record.jobs;
    record.losses++;
    session.emit({ type: "message", role: "system", text: lossOf(name) });
    warn(session.options, `The machine ${name} was lost. The agent goes on.`);
  });
  const member: Member = { link, record, description, goneUpTo: record.jobs, detail: "" };
  await mkdir(link.folder, { recursive: true });
  await writeJson(join(link.folder, MACHINE_FILE), { settings, place: placeOf(session, folder) } satisfies MachineFile);
  let [wasRunning, requeued] = [false, false];
  const task: Task = {
    name: `The machine ${name}`,
    args: ["machine", link.folder, ...pluginArgs(session.options.sandbox)],
    resources: resourcesOf({ ...settings, timeoutSeconds: Math.round(seconds * WITH_WAITING), salvage: false }),
    // One that comes from a file is read there. Under the same name, this process may hold the judge's key.
    secrets: settings.secrets.filter((secret) => !settings.variableFiles?.[secret]),
    log: join(session.dir, ATTEMPT_FILES.machines, `${name}.log`),
    continues: true,
    isDone: async () => (await listing(link.folder)) === null,
    onState({ running, detail }) {
      requeued ||= wasRunning && !running;
      [wasRunning, member.detail] = [running, detail];
    },
  };
  function look(): Promise<void> {
    const known = requeued;
    requeued = false;
    return link.look(known);
  }
  return { member, settings, task, look };
}

async function untilReady(members: Member[], { signal, onProgress }: Controls): Promise<void> {
  onProgress?.({ type: "stage", message: `Starting ${plural(members.length, "machine")}` });
  for (; ; await sleep(LOOK_MS, signal)) {
    const awaited = members.filter(({ link }) => link.boot === null);
    if (awaited.length === 0) return;
    const names = awaited.map(({ record, detail }) => record.name + (detail && ` (${detail})`));
    onProgress?.({ type: "status", message: `Waiting for ${names.join(", ")}` });
  }
}

async function runWith<Result>(
  session: Session,
  machines: Prepared[],
  folder: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const { executor = "local", slurm, signal, onProgress } = session.options;
  const [over, fault] = [new AbortController(), new AbortController()];
  const submissions = machines.map(({ task: { name, resources }, settings }) => ({
    ...{ label: name, source: "", settings, resources },
  }));
  const options = { slurm, jobs: machines.length, signal: over.signal, onProgress };
  const opened = await (await EXECUTORS[executor]()).open({ dir: folder, submissions }, options);

  function fail(name: string, error: unknown): void {
    const message = `${name} could not be kept running, which is not the agent's fault. ${messageOf(error)}`;
    if (!over.signal.aborted) fault.abort(new FaultError(message));
  }
  async function keepLooking({ look }: Prepared): Promise<void> {
    for (; ; await sleep(LOOK_MS, over.signal)) await look();
  }
  function release(): void {
    over.abort();
    for (const { member } of machines) member.link.release();
    // Only for speed: clearMachines follows, and reports what fails.
    remove(join(folder, OPEN)).catch(() => {});
  }

  const underway = machines.flatMap((machine) =>
    [opened.run(machine.task), keepLooking(machine)].map((each) =>
      each.catch((error) => fail(machine.task.name, error)),
    ),
  );
  const members = machines.map(({ member }) => member);
  try {
    await untilReady(members, { signal: anySignal(fault.signal, signal), onProgress });
    session.machines = new Pool(members, fault.signal, release, session.save);
    return await work();
  } finally {
    session.machines = undefined;
    release();
    await Promise.all(underway);
  }
}

/** Runs `work` once all of the agent's machines are there, as `session.machines`. `seconds` is the time that it has. */
export async function withMachines<Result>(
  session: Session,
  seconds: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const { dir, paper, options } = session;
  const clear = (folder: string): Promise<void> =>
    clearMachines(folder).catch((error: unknown) => {
      warn(options, `A machine's job may still be queued: ${messageOf(error)}`);
    });
  const left = (await listing(dir))?.filter((name) => name.startsWith(FOLDER_PREFIX)) ?? [];
  for (const name of left) await clear(join(dir, name));
  const wanted = machinesFor(paper, options);
  if (wanted.length === 0) return work();

  const folder = await mkdtemp(join(dir, FOLDER_PREFIX));
  const reaper = startReaper();
  reaper.defer(
    `[ ! -e ${shellLine([folder])} ] || ${shellLine([process.execPath, JUDGE, "machine", "--clear", folder])}`,
  );
  // The reaper runs this line first. It stops the work at once, where the one above takes a moment to start.
  reaper.defer(shellLine(["rm", "-rf", join(folder, OPEN)]));
  try {
    const machines: Prepared[] = [];
    for (const machine of wanted) machines.push(await prepare(session, machine, folder, seconds));
    return await runWith(session, machines, folder, work);
  } finally {
    await clear(folder);
    await reaper.finish();
  }
}
