import { settleAll } from "../../common/async.js";
import type { Paused } from "../../models/index.js";
import { findingsOf, leavesOf } from "../../rubrics/index.js";
import { ask, type Drafter } from "./ask.js";
import { askForRepair } from "./prompt.js";
import { type DraftNode, rubricOf, writtenForm } from "./tree.js";

const REPAIR_ROUNDS = 2;
/** The most leaves that one faulty leaf may be split into. */
const MAX_SPLIT = 4;

interface Complaint {
  leaf: DraftNode;
  text: string;
  isRepeat: boolean;
}

/** What the lint says of each branch's own leaves. */
function complaintsByBranch(root: DraftNode): Map<DraftNode, Complaint[]> {
  const { nodes } = writtenForm(root);
  const found = new Map<DraftNode, Complaint[]>();
  for (const { kind, at, detail, remedy } of findingsOf(rubricOf(root))) {
    const [leaf, branch] = [nodes.get(at.node.id), nodes.get(at.ancestors.at(-1)?.id ?? "")];
    if (!leaf || !branch || leaf.kind === "branch") continue;
    const isRepeat = kind === "duplicate_wording" || kind === "shared_wording";
    found.set(branch, [...(found.get(branch) ?? []), { leaf, text: `${detail} ${remedy}`, isRepeat }]);
  }
  return found;
}

/** A branch's children, with the faulty leaves replaced. The model cannot change or lose the others. */
async function repairBranch(
  drafter: Drafter,
  { task, children }: DraftNode,
  complaints: readonly Complaint[],
  spare: number,
  round: number,
): Promise<DraftNode[] | Paused> {
  if (!task) return children;
  const isFaulty = (child: DraftNode): boolean => complaints.some(({ leaf }) => leaf === child);
  const [faulty, kept] = [children.filter(isFaulty), children.filter((child) => !isFaulty(child))];
  const leaves = Math.min(faulty.length + spare, faulty.length * MAX_SPLIT);
  const mayBeEmpty = kept.length > 0 && complaints.every(({ isRepeat }) => isRepeat);
  const narrowed = { ...task, leaves, branches: false, mayBeEmpty };
  const findings = complaints.map(({ text }) => text);
  const question = askForRepair(narrowed, kept, faulty, findings);
  const answer = await ask(drafter, narrowed, question, round);
  if ("paused" in answer) return answer;
  if ("faults" in answer) return children;
  return kept.toSpliced(children.findIndex(isFaulty), 0, ...answer.children.map((leaf) => ({ ...leaf, children: [] })));
}

function withChildren(node: DraftNode, changed: ReadonlyMap<DraftNode, DraftNode[]>): DraftNode {
  return { ...node, children: (changed.get(node) ?? node.children).map((child) => withChildren(child, changed)) };
}

const countFindings = (root: DraftNode): number => findingsOf(rubricOf(root)).length;

/** Sends the lint's findings back to the model. A round that does not lessen them is dropped. */
export async function repair(drafter: Drafter, draft: DraftNode, maxLeaves: number): Promise<DraftNode | Paused> {
  let root = draft;
  for (let round = 0; round < REPAIR_ROUNDS; round++) {
    const found = [...complaintsByBranch(root)];
    if (found.length === 0) break;
    const spare = Math.floor((maxLeaves - leavesOf(rubricOf(root)).length) / found.length);
    const changed = new Map<DraftNode, DraftNode[]>();
    const pauses = await settleAll(
      found.map(async ([branch, complaints]) => {
        const answer = await repairBranch(drafter, branch, complaints, spare, round);
        if ("paused" in answer) return answer;
        changed.set(branch, answer);
      }),
    );
    const pause = pauses.find(Boolean);
    if (pause) return pause;
    const repaired = withChildren(root, changed);
    if (countFindings(repaired) < countFindings(root)) root = repaired;
  }
  return root;
}
