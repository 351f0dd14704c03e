import { stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../common/errors.js";
import { digestOf, sha256, sha256OfFile } from "../../common/hash.js";
import type { ReviewSubject } from "../../inputs/papers/index.js";
import { type SkippedEntry, type Snapshot, type SnapshotFile, signatureOf } from "../../inputs/submissions/index.js";
import {
  type Carried,
  hasRepeats,
  isStanding,
  type Reproduction,
  type ReproductionRecord,
  rewrittenOrCopied,
} from "../../reproduce/index.js";
import { asShown } from "./carried.js";
import { classify, isNamedAsCode, isNamedAsProgram, isReadme, isSettings } from "./classify.js";
import { EvidenceFile, type FileFacts, type Origin, readHead } from "./file.js";
import { shapeOf } from "./shape.js";

export const SCRIPT = "reproduce.sh";
export const LOG = "reproduce.log";
/** Tells what the run made of a file from the file as it was handed in. */
export const AFTER_RUN = " (after the run)";

export interface RunEvidence {
  record: Pick<ReproductionRecord, "status" | "exit_code" | "duration_seconds">;
  log: EvidenceFile | null;
  /** Produced and rewritten files. */
  outputs: EvidenceFile[];
  digest: string;
}

/** Everything that a verdict may rest on. */
export interface Evidence {
  /** The submission as it was handed in, less the results that the run went on to write. */
  source: EvidenceFile[];
  skipped: readonly SkippedEntry[];
  /** Of all that a model could be shown of the source, lookups included. */
  digest: string;
  run: RunEvidence | null;
  review?: ReviewEvidence;
}

/** A review runs nothing, so the paper and the results that came with the work are its evidence. */
export interface ReviewEvidence {
  paper: EvidenceFile | null;
  results: EvidenceFile[];
}

type Mask = (text: string) => string;

function open(
  snapshot: Snapshot,
  file: SnapshotFile,
  origin: Origin,
  mask: Mask,
  more: Partial<FileFacts> = {},
): EvidenceFile {
  const location = join(snapshot.root, file.path);
  const head = readHead(location);
  const kind = classify(file.path, file.size, head);
  const shape = kind === "data" || (kind === "code" && !isNamedAsCode(file.path)) ? shapeOf(head) : undefined;
  const facts = { path: file.path, size: file.size, sha256: file.sha256, kind, shape, origin, ...more };
  return new EvidenceFile(facts, { location }, mask);
}

/** Nothing of a binary file can be shown but its name. */
export const digestOfFiles = (files: readonly EvidenceFile[]): string =>
  digestOf(
    files.map(({ facts: { path, kind, sha256, origin, carried } }) => [
      path,
      kind === "binary" || sha256,
      origin,
      carried,
    ]),
  );

/** Code is judged as it was handed in, even when the script edits it later. */
const isAuthored = ({ facts }: EvidenceFile): boolean =>
  facts.kind === "code" || facts.kind === "notebook" || isReadme(facts.path);

async function openLog(location: string, carried: Carried | undefined, mask: Mask): Promise<EvidenceFile> {
  // The signature is taken first, so that it vouches for the hash and a long log is not hashed again.
  const [stats, hash] = [await stat(location), await sha256OfFile(location)];
  const facts = { path: LOG, size: stats.size, sha256: hash, kind: "log", origin: "log", carried } as const;
  return new EvidenceFile(facts, { location }, mask, signatureOf(stats));
}

/** A script's own reproduce.log says nothing more when it was written through `tee`. */
function isEchoOf(log: EvidenceFile, own: EvidenceFile): boolean {
  if (log.isStreamed || own.isStreamed) return log.facts.sha256 === own.facts.sha256;
  const printed = new Set(log.lines());
  return own.lines().every((line) => printed.has(line));
}

async function collectRun(
  reproduction: Reproduction,
  source: readonly EvidenceFile[],
  mask: Mask,
): Promise<RunEvidence> {
  const { record, files } = reproduction;
  const [produced, rewritten] = [new Set(record.produced), rewrittenOrCopied(record)];
  const authored = new Map(source.map(({ facts }) => [facts.path, facts]));
  const carriedBy = new Map(record.carried?.map((carried) => [carried.path, carried]));
  const log = reproduction.log === null ? null : await openLog(reproduction.log, record.carried_in_log, mask);
  const outputs = files.files.flatMap((file) => {
    const carried = carriedBy.get(file.path);
    if (!(produced.has(file.path) || rewritten.has(file.path)) || carried?.rest === "nothing") return [];
    const before = authored.get(file.path);
    // With no run there is one version of each file, and this one is shown as source.
    if (before && isStanding(reproduction)) return [];
    if (isNamedAsProgram(file.path) && before?.sha256 === file.sha256) return [];
    const origin =
      rewritten.has(file.path) || (hasRepeats(carried) && !isNamedAsProgram(file.path)) ? "rewritten" : "produced";
    const path = before || file.path === LOG ? file.path + AFTER_RUN : file.path;
    const output = open(files, file, origin, mask, { path, carried: carried && asShown(file.path, carried) });
    return file.path === LOG && log && isEchoOf(log, output) ? [] : output;
  });
  const digest = digestOf([record.status, record.exit_code, log?.facts.sha256, digestOfFiles(outputs)]);
  return { record, log, outputs, digest };
}

/** Judging a pointer in place of code would blame the submission for a checkout that went wrong. */
export function refuseMissingCode(submission: Snapshot): void {
  const suspects = submission.files.filter((file) => file.size < 200 && isNamedAsCode(file.path));
  const pointer = suspects.find((file) => open(submission, file, "committed", String).facts.kind === "lfs");
  if (!pointer) return;
  throw new InputError(
    `The submission's ${pointer.path} is a Git LFS pointer, not the file itself. Run "git lfs pull" in a clone, and grade that folder.`,
  );
}

export async function collectEvidence(
  submission: Snapshot,
  reproduction: Reproduction | null,
  mask: Mask = (text) => text,
): Promise<Evidence> {
  // A committed reproduce.log must not share a name with the log of the run that is being judged.
  const written = new Set(reproduction ? [LOG, ...reproduction.record.produced, ...reproduction.record.rewritten] : []);
  for (const path of reproduction?.record.undated?.paths ?? []) written.delete(path);
  // Once a run has been made in place, settings that were handed in cannot be told from those that it saved.
  const isAsHandedIn = submission.root !== reproduction?.files.root;
  const source = submission.files
    .map((file) => open(submission, file, "committed", mask))
    .filter(
      (file) => isAuthored(file) || (isAsHandedIn && isSettings(file.facts.path)) || !written.has(file.facts.path),
    );
  return {
    source,
    skipped: submission.skipped,
    digest: digestOfFiles(source),
    run: reproduction && (await collectRun(reproduction, source, mask)),
  };
}

export function fileOfText(path: string, text: string, origin: Origin): EvidenceFile {
  const facts = { path, size: Buffer.byteLength(text), sha256: sha256(text), kind: "prose", origin } as const;
  return new EvidenceFile(facts, { text }, String);
}

function fileOfPicture(path: string, png: string): EvidenceFile {
  const bytes = Buffer.from(png, "base64");
  const facts = { path, size: bytes.length, sha256: sha256(bytes), kind: "image", origin: "committed" } as const;
  return new EvidenceFile(facts, { text: png, encoding: "base64" }, String);
}

export function forReview(evidence: Evidence, subject: Pick<ReviewSubject, "paper" | "figures">): Evidence {
  const figures = (subject.figures ?? []).map(({ path, png }) => fileOfPicture(`paper:${path}`, png));
  const paper = subject.paper && fileOfText(`paper:${subject.paper.path}`, subject.paper.text, "committed");
  const files = evidence.source.filter(({ facts }) => facts.path !== subject.paper?.path);
  const isResult = ({ facts }: EvidenceFile): boolean => ["data", "log", "image"].includes(facts.kind);
  return {
    ...evidence,
    source: files.filter((file) => !isResult(file)),
    digest: digestOf([evidence.digest, paper?.facts, ...figures.map(({ facts }) => facts)]),
    review: { paper, results: [...figures, ...files.filter(isResult)] },
  };
}

export function allFiles({ source, run, review }: Evidence): EvidenceFile[] {
  const others = [run?.log, ...(run?.outputs ?? []), review?.paper, ...(review?.results ?? [])];
  return [...source, ...others.flatMap((file) => file ?? [])];
}

/** Stands in for a run that has not happened, so that its requests can be priced. It is never sent. */
export function withAssumedRun(evidence: Evidence): Evidence {
  const text = `${"x".repeat(77)}\n`.repeat(400);
  const facts = { path: LOG, size: text.length, sha256: "", kind: "data", origin: "log" } as const;
  const log = new EvidenceFile(facts, { text }, String);
  const record = { status: "succeeded", exit_code: 0, duration_seconds: null } as const;
  return { ...evidence, run: { record, log, outputs: [], digest: "assumed" } };
}
