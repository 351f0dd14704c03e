// Tells a run's results from what it downloaded or sampled. Depth says nothing: results often lie deeper than a data set.

import { posix } from "node:path";
import { byName } from "../../common/collections.js";
import { isNamedAsProgram } from "./classify.js";
import { CROWD, depthOf, familiesOf, folderAndType, withoutNumbers } from "./family.js";
import type { EvidenceFile } from "./file.js";

/** Best first. `many` are files made by the dozen, which may still be results. `bulk` is a data set or samples. */
const ROLES = ["result", "other", "many", "download", "bulk"] as const;
type Role = (typeof ROLES)[number];

export interface Output {
  file: EvidenceFile;
  /** One of a data set's files or of a run of samples, of which a few say as much as all. */
  isBulk: boolean;
  /** How many of its family come before it. */
  turn: number;
}

const wordAmong = (words: string): RegExp => new RegExp(`(?:^|[^a-z])(?:${words})(?:e?s)?(?![a-z])`);
const RESULT = wordAmong(
  "result|metric|score|eval|evaluation|acc|accuracy|loss|error|reward|curve|plot|fig|figure|chart|table|summary|report|comparison|ablation|history|performance|benchmark|stat|vs",
);
const DOWNLOAD = wordAmong("data|dataset|download|cache|raw|corpus|hub|huggingface|annotation|pretrained|third_party");
const SAMPLE = wordAmong("sample|generated|generation|frame|recon|reconstruction");
/** A data set with a folder for each class has few files in each, and many in all. */
const COUSINS = 100;
const KINDS = ["data", "prose", "notebook", "log", "drawing", "code"];

const lowered = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();

const isNamedAsResult = ({ facts }: EvidenceFile): boolean =>
  RESULT.test(lowered(posix.basename(facts.path))) && !isNamedAsProgram(facts.path);

function roleOf(file: EvidenceFile, isCrowd: boolean): Role {
  const { path, kind } = file.facts;
  const folders = lowered(posix.dirname(path)).split("/");
  // The nearest folder that says anything decides: data/results holds results, and results/data a data set.
  const telling = folders.findLast((name) => RESULT.test(name) || DOWNLOAD.test(name)) ?? "";
  const isDownload = DOWNLOAD.test(telling) && !RESULT.test(telling);
  if (isNamedAsResult(file)) return isDownload && isCrowd ? "many" : isDownload ? "other" : "result";
  if (kind === "image" && SAMPLE.test(lowered(path))) return isCrowd ? "bulk" : "many";
  if (isDownload || isNamedAsProgram(path)) return isCrowd ? "bulk" : "download";
  if (isCrowd) return "many";
  return telling ? "result" : "other";
}

/** Results first. Families take turns, so that a hundred plots of one kind leave room for the only one of another. */
export function resultsFirst(files: readonly EvidenceFile[]): Output[] {
  // The last of a series is the trained model's.
  const latestFirst = files.toSorted((a, b) => byName(b.facts.path, a.facts.path));
  const series = familiesOf(latestFirst, ({ facts }) => withoutNumbers(facts.path));
  const folders = familiesOf(latestFirst, folderAndType);
  const cousins = familiesOf(latestFirst, ({ facts: { path } }) =>
    path.split("/").length > 2 ? posix.join(path, "../../*", `*${posix.extname(path)}`) : path,
  );
  const turns = new Map<EvidenceFile[], number>();
  const ranked = latestFirst.map((file) => {
    const [own = [], folder = [], wider = []] = [series, folders, cousins].map((families) => families.get(file));
    const crowd = wider.length > COUSINS ? wider : folder.length > CROWD ? folder : own;
    const family = isNamedAsResult(file) ? own : crowd;
    const turn = turns.get(family) ?? 0;
    turns.set(family, turn + 1);
    const role = roleOf(file, family.length > CROWD);
    // Past its first few, a long series waits for the files that stand alone.
    const rank = Math.max(ROLES.indexOf(role), turn >= CROWD / 4 ? ROLES.indexOf("many") : 0);
    const keys = [rank, turn, KINDS.indexOf(file.facts.kind), depthOf(file), file.facts.size];
    return { file, isBulk: role === "bulk", turn, keys };
  });
  const compare = (a: number[], b: number[]): number => a.reduce((found, key, at) => found || key - (b[at] ?? 0), 0);
  return ranked.reverse().sort((a, b) => compare(a.keys, b.keys));
}
