// Tells whether a paper's folder in a suite is one submission or holds several. Pure.
import { isProjectFile, isReadme, isSource, namesAPart, namesARepeat, SCRIPT } from "../../inputs/submissions/index.js";

/** A folder or an archive in the paper's folder. */
export interface FolderMember {
  name: string;
  /** The names at its top. Null for an archive, or a link that leads nowhere. */
  top: string[] | null;
  hasCode: boolean;
  /** It holds a submission's archive or folder, beside the records of a harness. */
  wraps: boolean;
}

export type FolderReading = { kind: "one" } | { kind: "several" | "either"; submissions: FolderMember[] };

const isPart = ({ name, top }: FolderMember): boolean => top !== null && namesAPart(name);

/** It is a submission, whatever lies beside it. */
const isWhole = (member: FolderMember): boolean =>
  !isPart(member) &&
  (member.wraps || member.top?.includes(SCRIPT) === true || (member.hasCode && namesARepeat(member.name)));

/** It counts as a submission if others lie beside it: an agent that failed may have left an empty folder. */
const isLikeWhole = (member: FolderMember): boolean =>
  isWhole(member) || member.top === null || member.top.length === 0 || namesARepeat(member.name);

/** Repeats of one piece of work have a file in common, or each has the files that top a project. */
function areAlike(members: readonly FolderMember[]): boolean {
  const tops = members.map(({ top }) => top ?? []);
  if (tops.every((top) => top.some((name) => isReadme(name) || isProjectFile(name)))) return true;
  if (tops.some((top) => top.includes("__init__.py"))) return false;
  return (tops[0] ?? []).some((name) => tops.every((top) => top.includes(name)));
}

/** `names` are all the names in the paper's folder, and `members` the folders and archives among them. */
export function readPlace(names: readonly string[], members: readonly FolderMember[]): FolderReading {
  if (names.includes(SCRIPT)) return { kind: "one" };
  const submissions = members.filter((member) => !isPart(member));
  const isProject = names.some(isProjectFile) || members.some((member) => isPart(member) && member.hasCode);
  const hasReadme = names.some(isReadme);
  const unclear = submissions.filter((member) => !isLikeWhole(member));
  if (submissions.some(isWhole)) {
    const fits = !isProject && unclear.every(({ hasCode }) => hasCode && !hasReadme);
    return { kind: fits ? "several" : "either", submissions };
  }
  if (isProject || names.some(isSource) || submissions.length === 0) return { kind: "one" };
  if (unclear.length === 0) return { kind: "several", submissions };
  // With one folder there is one submission either way, and only its top is in question.
  const hasMore = hasReadme || submissions.length < members.length;
  if (submissions.length === 1 && hasMore && !unclear[0]?.top?.some(isReadme)) return { kind: "one" };
  const fits = submissions.length === 1 || (!hasMore && areAlike(unclear) && unclear.every(({ hasCode }) => hasCode));
  return { kind: fits ? "several" : "either", submissions };
}
