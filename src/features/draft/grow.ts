import { settleAll } from "../../common/async.js";
import type { Paused } from "../../models/index.js";
import { totalWeight } from "../../rubrics/index.js";
import { type Drafter, insist } from "./ask.js";
import { askForChildren, type BranchRequest } from "./prompt.js";
import { type DraftChild, leavesFor } from "./reply.js";
import type { DraftNode } from "./tree.js";

/** Levels below the root. */
const MAX_DEPTH = 4;
/** A branch with room for no more leaves than this is not divided into further branches. */
const SMALL_BRANCH = 6;

export function rootTask(title: string, leaves: number): BranchRequest {
  const path = [`The paper "${title}" has been replicated.`];
  return { path, elsewhere: [], share: 1, leaves, branches: leaves > SMALL_BRANCH };
}

/** The request for a branch. It depends only on the replies above it, so a resumed run asks the same thing. */
function taskOf(child: DraftChild, siblings: readonly DraftChild[], parent: BranchRequest): BranchRequest {
  const path = [...parent.path, child.requirements];
  const others = siblings.filter((sibling) => sibling !== child).map(({ requirements }) => requirements);
  const leaves = leavesFor(child);
  return {
    path,
    elsewhere: [...parent.elsewhere, ...others],
    share: (parent.share * child.weight) / totalWeight(siblings),
    leaves,
    branches: path.length < MAX_DEPTH && leaves > SMALL_BRANCH,
  };
}

async function growBranch(drafter: Drafter, node: DraftChild, task: BranchRequest): Promise<DraftNode | Paused> {
  const answer = await insist(drafter, task, askForChildren(task));
  if ("paused" in answer) return answer;
  const grown = await settleAll(
    answer.children.map(async (child): Promise<DraftNode | Paused> => {
      if (child.kind !== "branch") return { ...child, children: [] };
      return growBranch(drafter, child, taskOf(child, answer.children, task));
    }),
  );
  const children = grown.filter((child) => "children" in child);
  return grown.find((child) => "paused" in child) ?? { ...node, task, children };
}

/** Writes the tree from the top, as far as the replies allow. */
export function grow(drafter: Drafter, task: BranchRequest): Promise<DraftNode | Paused> {
  const requirements = task.path.join("");
  const root: DraftChild = { id: "root", section: "", requirements, kind: "branch", weight: 1, leaves: task.leaves };
  return growBranch(drafter, root, task);
}
