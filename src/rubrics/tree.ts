import { digestOf } from "../common/hash.js";
import type { Check } from "./check.js";
import type { Metric } from "./measure.js";
import type { Scale } from "./scale.js";

export const CATEGORIES = ["Code Development", "Code Execution", "Result Analysis"] as const;
export type Category = (typeof CATEGORIES)[number];

export const squash = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "");

const CATEGORY_BY_NAME = new Map(CATEGORIES.map((category) => [squash(category), category]));

/** Accepts any letter case, and `code_development` for "Code Development". */
export const categoryNamed = (name: string): Category | undefined => CATEGORY_BY_NAME.get(squash(name));

/** PaperBench's node, with its field names, so that its files load and save unchanged. */
export interface RubricNode {
  /** As written. Two official rubrics repeat ids. */
  id: string;
  /** The id, with `#2`, `#3`… on its repeats: unique in the tree, and the same after pruning. */
  key: string;
  requirements: string;
  weight: number;
  /** The leaf describes a fault. Its weight cannot be earned, and is taken off when the leaf is met. */
  penalty?: true;
  task_category: Category | null;
  finegrained_task_category: string | null;
  check?: Check;
  scale?: Scale;
  metric?: Metric;
  /** The id of the decider that this leaf is for, and fields that only that decider reads. */
  decider?: { id: string; [field: string]: unknown };
  /** Where the paper says it. For people: the judge is not shown it. */
  section?: string;
  /** A model wrote this node and those below it, and no person has vouched for them. */
  draft?: true;
  sub_tasks: RubricNode[];
}

/** A node with its place in the tree. */
export interface Placed<Node = RubricNode> {
  node: Node;
  /** The fraction of the whole score that this node is worth, or that a penalty can cost. */
  share: number;
  /** From the root down to the parent. */
  ancestors: readonly Node[];
  /** Among its siblings. */
  position: number;
}

export type Leaf = Placed;

interface Weighted<Node> {
  weight: number;
  penalty?: true;
  sub_tasks: Node[];
}

export const isLeaf = (node: { sub_tasks: readonly unknown[] }): boolean => node.sub_tasks.length === 0;

export const totalWeight = (nodes: readonly { weight: number }[]): number =>
  nodes.reduce((sum, node) => sum + node.weight, 0);

/** What siblings are scored out of. */
export const weightToEarn = (nodes: readonly { weight: number; penalty?: true }[]): number =>
  totalWeight(nodes.filter(({ penalty }) => !penalty));

export const isForModel = ({ check, metric, decider }: RubricNode): boolean => !check && !metric && !decider;

export const runsCommand = ({ check = [], metric }: RubricNode): boolean =>
  metric?.grader !== undefined || [check].flat().some((rule) => "command" in rule);

export const isDraft = (node: RubricNode): boolean => node.draft === true || node.sub_tasks.some(isDraft);

/** Every node, parents before their children. */
export function nodesOf<Node extends Weighted<Node>>(root: Node): Placed<Node>[] {
  const found: Placed<Node>[] = [];
  function visit(placed: Placed<Node>): void {
    found.push(placed);
    if (isLeaf(placed.node)) return;
    const total = weightToEarn(placed.node.sub_tasks);
    const ancestors = [...placed.ancestors, placed.node];
    placed.node.sub_tasks.forEach((node, position) => {
      visit({ node, share: total === 0 ? 0 : (placed.share * node.weight) / total, ancestors, position });
    });
  }
  visit({ node: root, share: 1, ancestors: [], position: 0 });
  return found;
}

export function leavesOf<Node extends Weighted<Node>>(root: Node): Placed<Node>[] {
  return nodesOf(root).filter(({ node }) => isLeaf(node));
}

/** Keeps the accepted leaves and drops branches that end up empty, so the weights that remain renormalise. */
export function prune<Node extends Weighted<Node>>(node: Node, keep: (leaf: Node) => boolean): Node | null {
  if (isLeaf(node)) return keep(node) ? node : null;
  const sub_tasks = node.sub_tasks.flatMap((child) => prune(child, keep) ?? []);
  return sub_tasks.length > 0 ? { ...node, sub_tasks } : null;
}

export function codeDevelopmentOnly<Node extends Weighted<Node> & Pick<RubricNode, "task_category">>(
  root: Node,
): Node | null {
  return prune(root, (leaf) => leaf.task_category === "Code Development");
}

/** Gives weight 0 to the leaves of these fine categories. As in PaperBench, their branches keep their own weight. */
export function maskCategories(node: RubricNode, fineCategories: readonly string[]): RubricNode {
  if (!isLeaf(node))
    return { ...node, sub_tasks: node.sub_tasks.map((child) => maskCategories(child, fineCategories)) };
  const own = node.finegrained_task_category?.toLowerCase();
  return fineCategories.some((name) => name.toLowerCase() === own) ? { ...node, weight: 0 } : node;
}

/** Changes with anything that could change a score, and not with how the file is written. */
export function rubricHash(root: RubricNode): string {
  const content = nodesOf(root).map(({ node: { id, key, section, draft, sub_tasks, ...scored } }) => [
    scored,
    sub_tasks.length,
  ]);
  return digestOf(content).slice(0, 16);
}
