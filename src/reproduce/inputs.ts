// What a result of the sandbox depends on. It is reused only while all of this stays the same.
import { scryptSync } from "node:crypto";
import { join } from "node:path";
import { digestOf } from "../common/hash.js";
import { digestOfFiles, fingerprintOf, layoutDigest, type Snapshot } from "../inputs/submissions/index.js";
import { allowedEngines } from "./choose-engine.js";
import { variablesOf, variableValue } from "./secrets.js";
import { isImagePath, type SandboxSettings } from "./settings.js";

export interface Inputs {
  /** The files' content and the settings. It is all that the first release stored, so its recipe must not change. */
  inputs: string;
  /** The files' layout, and what the mounts and an image on disk hold. */
  surroundings: string;
  /** The values of the variables; null when this shell does not set them all. */
  variables: string | null;
}

/** The engine and the GPUs are left out: a record names those that it used, and `store.ts` compares them. */
function settingsDigest(files: Snapshot, settings: SandboxSettings): string {
  const { image, timeoutSeconds, memoryBytes, cpus, pids, outputBytes, network, secrets, mounts, clean } = settings;
  const content = digestOfFiles(files.files);
  // Any line of a file of variables may be a secret, so those values go only into the slow digest.
  const env = settings.env.map((entry) => [entry, settings.variableFiles?.[entry] ? null : variableValue(entry)]);
  return digestOf([
    [content, image, timeoutSeconds, memoryBytes, cpus, pids, outputBytes, network, secrets, mounts, clean],
    [settings.dropUntracked, settings.salvage, env],
    ...(settings.workspace ? [settings.workspace] : []),
  ]);
}

function surroundingsDigest(files: Snapshot, { image, mounts, dropUntracked }: SandboxSettings): string {
  return digestOf([
    layoutDigest(files),
    mounts.map(({ source }) => fingerprintOf(source)),
    image !== null && isImagePath(image) ? fingerprintOf(image, 0) : null,
    dropUntracked ? fingerprintOf(join(files.root, ".git", "index")) : null,
  ]);
}

/** One grade asks for the same digest several times. */
let latest = { key: "", digest: "" };

/** A password can be short, so the digest is salted and slow: each guess at it takes 16 MB and tens of milliseconds. */
function variablesDigest(settings: SandboxSettings, salt: string): string | null {
  const values = Object.entries(variablesOf(settings)).sort(([a], [b]) => (a < b ? -1 : 1));
  if (values.some(([, value]) => value === undefined)) return null;
  if (values.length === 0) return "";
  const key = digestOf([salt, values]);
  if (key !== latest.key) latest = { key, digest: scryptSync(JSON.stringify(values), salt, 8).toString("hex") };
  return latest.digest;
}

export function inputsOf(files: Snapshot, settings: SandboxSettings): Inputs {
  const inputs = settingsDigest(files, settings);
  return { inputs, surroundings: surroundingsDigest(files, settings), variables: variablesDigest(settings, inputs) };
}

/** What the name of a chosen image stands for now, since a tag can be moved. Null where no engine here can say. */
export async function currentImage(settings: SandboxSettings): Promise<string | null> {
  const { image } = settings;
  if (image === null || isImagePath(image)) return null;
  for (const engine of await allowedEngines(settings)) {
    const digest = await engine.digestOf?.(image);
    if (digest) return digest;
  }
  return null;
}
