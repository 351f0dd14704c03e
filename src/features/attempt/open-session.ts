import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { FaultError } from "../../common/errors.js";
import { withLock } from "../../common/lock.js";
import { checkGrade } from "../../grade/index.js";
import { taskConfigOf } from "../../inputs/papers/index.js";
import {
  checkGraderVariables,
  runInSandbox,
  runsOnHost,
  sandboxSettings,
  withScratchFolder,
} from "../../reproduce/index.js";
import { caveatsOn } from "../../rubrics/index.js";
import { checkAuditInputs, readBlacklist } from "../audit/index.js";
import { chooseAgent } from "./agents/choose.js";
import { allowedEvaluations } from "./evaluation.js";
import { checkFolder, checkStart, limitsInForce, openFolder } from "./folder.js";
import { gradeOptionsFor } from "./grading.js";
import { instructionsFor } from "./instructions.js";
import { possibleJudges, withAgentKeys } from "./keys.js";
import { checkMachines, machineInstructions, machinesFor } from "./machines/plan.js";
import { type AttemptOptions, checkOptions, DEFAULT_TIME_LIMIT_SECONDS, type Prepared } from "./options.js";
import {
  ATTEMPT_FILES,
  ATTEMPT_FORMAT,
  type AttemptRecord,
  NO_SANDBOX,
  NO_USE,
  stepsAreCounted,
  writeRecord,
} from "./record.js";
import { planSandbox } from "./sandbox.js";
import type { AttemptSetup, Session } from "./session.js";
import { newHistory } from "./stages/history.js";
import { gatherMaterials, INSTRUCTIONS, writeTask } from "./task.js";
import { openTranscript } from "./transcript.js";
import { checkStarter } from "./workspace.js";

export async function planOf(given: Prepared): Promise<AttemptSetup> {
  checkOptions(given);
  const judges = await possibleJudges(given.grade, given.reviewers);
  const { paper, sandbox: withKeys } = withAgentKeys(given.paper, given.sandbox, judges);
  const dir = resolve(given.out);
  await checkFolder(dir, paper);
  const grade = given.grade ?? (given.gradeSnapshots ? {} : undefined);
  const options = { ...given, ...(await limitsInForce(dir, paper, given)), sandbox: withKeys, grade };
  const agent = await chooseAgent(options);
  const materials = await gatherMaterials(paper, options.hint);
  const sandbox = await planSandbox(paper, agent, dir, options);
  await checkMachines(paper, options);
  await checkStarter(paper, sandbox);
  // Now, and not after twelve hours of work.
  if (!options.codeDev) checkGraderVariables(sandbox, paper);
  if (options.grade) {
    await checkGrade(gradeOptionsFor({ options, paper }, dir), { sending: true });
    await checkAuditInputs({ paper: paper.dir });
  }
  const plan = { options, paper, agent, dir, sandbox, materials };
  await checkStart(dir, freshRecord(plan, ""), options.from);
  return plan;
}

/** Builds or fetches the image before the clock starts. */
async function startEngine({ sandbox: settings, options }: AttemptSetup): Promise<string> {
  const { status, engine } = await withScratchFolder((workspace) =>
    runInSandbox({ command: ["/bin/sh", "-c", ":"], workspace, settings }, options),
  );
  if (status !== "succeeded") throw new FaultError(`${engine} cannot run a shell under these limits (${status}).`);
  return (await runsOnHost(settings)) ? NO_SANDBOX : engine;
}

function freshRecord({ options, paper, agent }: AttemptSetup, engine: string): AttemptRecord {
  const caveats = options.codeDev ? [] : caveatsOn(paper.rubric, taskConfigOf(paper).scored);
  return {
    format: ATTEMPT_FORMAT,
    paper: paper.id,
    code_dev: options.codeDev ?? false,
    ...(caveats.length > 0 && { caveats }),
    agent: {
      name: agent.name,
      model: agent.model,
      effort: options.agentModel?.effort ?? null,
      command: options.command ?? null,
    },
    cost_source: agent.costSource,
    limits: {
      seconds: options.timeLimitSeconds ?? DEFAULT_TIME_LIMIT_SECONDS,
      usd: options.budgetUsd ?? null,
      evaluations: allowedEvaluations(paper, options),
      ...(options.maxSteps && { steps: options.maxSteps }),
    },
    ...NO_USE,
    tokens: { input: 0, cached: 0, written: 0, output: 0 },
    engine,
    started_at: new Date().toISOString(),
    branched_from: null,
    hint_seen_seconds: null,
    transcript_bytes: 0,
    steps: [],
    evaluations: [],
    graded: [],
    stages: options.plan && newHistory(options.plan, options.topic),
  };
}

function warnOfWeakLimits(record: AttemptRecord, { onProgress }: AttemptOptions): void {
  const { limits, cost_source, engine } = record;
  const warnings = [
    limits.usd !== null &&
      cost_source === "self_reported" &&
      'The budget holds only if the agent reports its costs with "attempt spend USD". What it does not report cannot be seen or limited.',
    limits.steps !== undefined &&
      !stepsAreCounted(record) &&
      `The limit of ${limits.steps} steps does not hold for a command agent, whose tool calls cannot be seen.`,
    engine === NO_SANDBOX &&
      "With no sandbox, the agent can read the rubric and the graders, and change its own record.",
  ];
  for (const message of warnings) if (message) onProgress?.({ type: "warning", message });
}

async function open(plan: AttemptSetup, fresh: AttemptRecord): Promise<Session> {
  const { options, paper, dir, materials } = plan;
  const record = await openFolder(plan, fresh);
  const reproductionSeconds = sandboxSettings(options.sandbox, paper).timeoutSeconds;
  const instructions =
    instructionsFor({
      task: taskConfigOf(paper),
      materials,
      record,
      hint: options.hint,
      reproductionSeconds,
    }) + machineInstructions(machinesFor(paper, options));
  const transcript = join(dir, ATTEMPT_FILES.transcript);
  await writeTask(paper, materials, join(dir, ATTEMPT_FILES.task));
  await writeFile(join(dir, ATTEMPT_FILES.task, INSTRUCTIONS), instructions);
  warnOfWeakLimits(fresh, options);
  const session: Session = {
    ...{ ...plan, record, instructions, engine: fresh.engine },
    copies: new Map(),
    blacklist: await readBlacklist([paper.dir]),
    evaluating: pLimit(1),
    emit: openTranscript(transcript),
    refresh() {},
    save() {
      session.refresh();
      record.transcript_bytes = statSync(transcript).size;
      writeRecord(dir, record);
    },
  };
  return session;
}

/** Checks the options, then starts, continues or branches the attempt in `out`, as its only writer. */
export async function withSession<Result>(
  options: Prepared,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const plan = await planOf(options);
  const fresh = freshRecord(plan, await startEngine(plan));
  return withLock(plan.dir, async () => work(await open(plan, fresh)));
}
