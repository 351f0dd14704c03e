import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { formatDuration, listFiles } from "../common/format.js";
import type { Controls } from "../common/progress.js";
import { warnOfUnused } from "../common/unused.js";
import type { Reproduction } from "../reproduce/index.js";
import { addSandboxFlags, type SandboxFlags, sandboxOptionsOf } from "./flags/sandbox.js";
import { withExamples } from "./flags/values.js";
import { withProgress } from "./progress.js";
import { EXIT, type Line, type OutputFlags, printResult, styled, table } from "./terminal.js";

const LISTED_PATHS = 8;

interface Flags extends SandboxFlags, OutputFlags {
  submission: string;
  out: string;
  paper?: string;
  /** Whole sandbox settings as JSON, which is how a suite hands them to a job. */
  settings?: string;
}

const listPaths = (paths: readonly string[]): string => listFiles(paths, LISTED_PATHS);

function summary({ record, files, log }: Reproduction): Line[] {
  if (record.status === "no_script") return [styled("red", "The submission has no reproduce.sh at its top level.")];
  const outcome = record.status.replace("out_of", "ran out of").replaceAll("_", " ");
  const code = record.exit_code ? ` with exit code ${record.exit_code}` : "";
  const rows = [
    ["Produced", listPaths(record.produced) || "nothing"],
    ["Rewritten, same bytes", listPaths(record.rewritten)],
    ["Empty", listPaths(record.empty ?? [])],
    ["Sandbox", [record.engine, record.image, ...record.gpus.map((gpu) => gpu.model)].filter(Boolean).join(", ")],
    ["Not the script's fault", record.sandbox_fault ?? ""],
    ["Log", log ?? ""],
    ["Files", files.root],
  ].filter(([, value]) => value);
  return [
    [
      styled(record.status === "succeeded" ? "green" : "red", `reproduce.sh ${outcome}${code}`),
      ` after ${formatDuration(record.duration_seconds ?? 0)}.`,
    ],
    ...table(rows, "ll"),
  ];
}

async function warnOfNoRun(flags: Flags, controls: Controls): Promise<void> {
  const { sandboxFlags, variableFlags } = await import("../reproduce/index.js");
  const given = sandboxOptionsOf(flags);
  const forRun = { paper: flags.paper, ...sandboxFlags(given), ...variableFlags(given) };
  warnOfUnused(controls, [{ when: true, flags: forRun, because: "the submission has no reproduce.sh" }]);
}

async function run(flags: Flags): Promise<void> {
  const { hasScript, reproduce, sandboxSettings, sandboxSettingsSchema, unusedIgnores, withEngine } = await import(
    "../reproduce/index.js"
  );
  const { openSubmission } = await import("../inputs/submissions/index.js");
  const { loadPaper, refuseOwnRubric } = await import("../inputs/papers/index.js");
  if (flags.paper) await refuseOwnRubric(flags.paper, flags.submission);
  const paper = flags.paper ? await loadPaper(flags.paper) : undefined;
  const { parseJson, validate } = await import("../common/data.js");
  const settings = flags.settings
    ? withEngine(validate(sandboxSettingsSchema, parseJson(flags.settings, "--settings"), "--settings"), {
        engines: flags.plugins?.engines,
      })
    : sandboxSettings(sandboxOptionsOf(flags), paper);
  const reproduction = await withProgress(async (controls) => {
    const submission = await openSubmission(flags.submission, { exclude: [resolve(flags.out)], ...controls });
    try {
      warnOfUnused(controls, unusedIgnores(submission.snapshot, sandboxOptionsOf(flags)));
      if (!hasScript(submission.snapshot)) await warnOfNoRun(flags, controls);
      return await reproduce(submission.snapshot, flags.out, settings, controls);
    } finally {
      await submission.close();
    }
  });
  const { record, files, log } = reproduction;
  printResult(flags, { ...record, log, files: files.root }, () => summary(reproduction));
  if (record.sandbox_fault) process.exitCode = EXIT.incomplete;
  else if (record.status !== "succeeded") process.exitCode = EXIT.problems;
}

export function registerReproduce(program: Command): void {
  const command = program
    .command("reproduce")
    .description("run a submission's reproduce.sh in a sandbox, and record what it produced")
    .requiredOption("--submission <dir|archive|url>", "a folder, an archive or a git URL")
    .requiredOption("--out <dir>", "where the record, the log and the files go")
    .option("--paper <id|dir>", "take the sandbox settings from this paper's config.yaml")
    .option("--json", "print one JSON value")
    .addOption(new Option("--settings <json>").hideHelp())
    .action(run);
  withExamples(
    addSandboxFlags(command),
    "judge reproduce --submission ./repo --out executed",
    'judge reproduce --submission ./repo --out executed --gpus 1 --secret HF_TOKEN --clean "results/**"',
    "judge grade --paper rice --submission executed --executed",
  );
}
