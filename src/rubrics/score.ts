import { scoreOfVerdict } from "./doubt.js";
import { highestScore } from "./measure.js";
import { CATEGORIES, type Category, isLeaf, leavesOf, type Placed, type RubricNode, weightToEarn } from "./tree.js";
import type { Override, Verdict } from "./verdict.js";

/** The lowest and highest that a score can turn out to be. The top is null while an uncapped leaf is ungraded. */
export type Range = [lowest: number, highest: number | null];

export interface Scored {
  /** Null while any weight is ungraded. */
  score: number | null;
  range: Range;
}

/** A leaf's verdict and, if a person has labelled the leaf, the label that counts in its place. */
export interface Decision {
  verdict: Verdict;
  override?: Override;
}

/** Leaves carry a decision; branches carry only the roll-up. */
export interface GradedNode extends Omit<RubricNode, "sub_tasks">, Scored, Partial<Decision> {
  sub_tasks: GradedNode[];
}

export interface LeafCounts {
  total: number;
  met: number;
  unmet: number;
  ungraded: number;
}

type Part = Scored & Pick<RubricNode, "weight" | "penalty">;

/** The worst case of a penalty is that it is met, so its range turns round. */
function signed(part: Part): Part {
  if (!part.penalty) return part;
  const [lowest, highest] = part.range;
  return { ...part, score: part.score === null ? null : -part.score, range: [-(highest ?? 1), -lowest] };
}

/** The weighted mean, and 0 when the weights sum to 0, as in PaperBench. Penalties can take it below 0. */
export function weightedMean(parts: readonly Part[]): Scored {
  const counted = parts.filter((part) => part.weight > 0).map(signed);
  const total = weightToEarn(counted);
  const mean = (pick: (part: Scored) => number | null): number | null => {
    let sum = 0;
    for (const part of counted) {
      const value = pick(part);
      if (value === null) return null;
      sum += value * part.weight;
    }
    return total === 0 ? 0 : sum / total;
  };
  return {
    score: mean((part) => part.score),
    range: [mean((part) => part.range[0]) ?? 0, mean((part) => part.range[1])],
  };
}

export function rollUp(node: RubricNode, decide: (leaf: RubricNode) => Decision): GradedNode {
  const { sub_tasks: children, ...fields } = node;
  // In Node 20, a literal that starts with a spread and adds fields is many times slower than Object.assign.
  if (!isLeaf(node)) {
    const sub_tasks = children.map((child) => rollUp(child, decide));
    return Object.assign(fields, weightedMean(sub_tasks), { sub_tasks });
  }
  const { verdict, override } = decide(node);
  const score = override?.score ?? scoreOfVerdict(verdict);
  const highest = node.metric ? highestScore(node.metric) : 1;
  const range: Range = score === null ? [0, highest] : [score, score];
  return Object.assign(fields, { score, range, verdict, override, sub_tasks: [] });
}

/** A leaf with a partial score counts as met only at full marks. */
export function countLeaves(leaves: readonly Placed<GradedNode>[]): LeafCounts {
  const met = leaves.filter(({ node }) => node.score !== null && node.score >= 1).length;
  const ungraded = leaves.filter(({ node }) => node.score === null).length;
  return { total: leaves.length, met, unmet: leaves.length - met - ungraded, ungraded };
}

/** Those of the unmet leaves that earned something. */
export const countPartial = (leaves: readonly Placed<GradedNode>[]): number =>
  leaves.filter(({ node: { score } }) => score !== null && score > 0 && score < 1).length;

export interface CategoryScore extends Scored {
  category: Category;
  /** The fraction of the whole score that the category is worth. Its `score` is the part of that which was earned. */
  share: number;
  leaves: LeafCounts;
}

export function scoreByCategory(tree: GradedNode): CategoryScore[] {
  const all = leavesOf(tree);
  return CATEGORIES.flatMap((category) => {
    const leaves = all.filter(({ node }) => node.task_category === category);
    const parts = leaves.map(({ node, share }) => ({
      score: node.score,
      range: node.range,
      weight: share,
      penalty: node.penalty,
    }));
    if (parts.length === 0) return [];
    return { category, share: weightToEarn(parts), ...weightedMean(parts), leaves: countLeaves(leaves) };
  });
}

/** How well a leaf went for the submission: 1 for a penalty that is unmet, as for any other leaf that is met. */
export const creditFor = ({ penalty }: Pick<RubricNode, "penalty">, score: number | null): number | null =>
  penalty && score !== null ? 1 - score : score;

/** The fraction of the whole score that a decided leaf gave up. */
export const scoreLost = ({ node, share }: Placed<GradedNode>): number =>
  share * Math.max(0, 1 - (creditFor(node, node.score) ?? 1));
