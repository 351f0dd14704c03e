import { z } from "zod";
import { isRecord, validate } from "../common/data.js";
import { InputError } from "../common/errors.js";
import { digestOf } from "../common/hash.js";
import { didYouMean, nearest } from "../common/suggest.js";
import { oneLine, truncate } from "../common/text.js";
import { parseNumber } from "../common/values.js";
import { checkSchema } from "./check.js";
import { childrenOf, excessOf } from "./limits.js";
import { metricSchema } from "./metric.js";
import { scaleSchema } from "./scale.js";
import { CATEGORIES, type Category, categoryNamed, type RubricNode, squash } from "./tree.js";

const MAX_WEIGHT = 1e15;

const WEIGHT_ADVICE =
  'must be a number, 0 or more; use 0 to leave the node out of the score, or "penalty: true" to take points off.';

function numberFromText(written: unknown, context: z.RefinementCtx): unknown {
  if (typeof written !== "string") return written;
  const parsed = parseNumber(written);
  if ("value" in parsed) return parsed.value;
  context.addIssue(parsed.problem);
  return written;
}

/** One node's own fields. Children are checked one by one, so that an error can name its node. */
export const nodeFieldsSchema = z.object({
  id: z.union([z.string(), z.number().transform(String)], "must be text.").nullish(),
  requirements: z
    .string("is missing or is not text. Say what must be true.")
    .regex(/\S/, "is empty. Say what must be true."),
  weight: z.preprocess(
    numberFromText,
    z.number(WEIGHT_ADVICE).min(0, WEIGHT_ADVICE).max(MAX_WEIGHT, "is too large; only ratios matter.").default(1),
  ),
  penalty: z.boolean("must be true or false. The weight says how much it costs.").nullish(),
  task_category: z.string().nullish(),
  finegrained_task_category: z.string().nullish(),
  check: checkSchema.optional(),
  scale: scaleSchema.optional(),
  metric: metricSchema.optional(),
  decider: z.looseObject({ id: z.string().min(1) }, "must be a mapping with the decider's id.").optional(),
  section: z.union([z.string(), z.number().transform(String)], "must be text, such as 4.1 Setup.").nullish(),
  draft: z.boolean("must be true or false. Remove it once a person has reviewed the rubric.").nullish(),
  sub_tasks: z.array(z.unknown(), "must be a list of nodes.").nullish(),
});

type NodeFields = z.infer<typeof nodeFieldsSchema>;

export const FIELD_NAMES = Object.keys(nodeFieldsSchema.shape);

/** Extra fields are allowed, as graded trees have them. A near miss is not: `wieght` would silently be weight 1. */
function normaliseKeys(written: Record<string, unknown>, where: string): Record<string, unknown> {
  let named = written;
  for (const key of Object.keys(written)) {
    const meant = FIELD_NAMES.includes(key) || GRADED_FIELDS.includes(key) ? undefined : nearest(key, FIELD_NAMES);
    if (!meant || meant in written) continue;
    if (squash(meant) !== squash(key))
      throw new InputError(`${where}: unknown field "${key}". Did you mean "${meant}"?`);
    named = { ...named, [meant]: written[key] };
  }
  return named;
}

export const GRADED_FIELDS = [
  "key",
  "score",
  "range",
  "valid_score",
  "explanation",
  "judge_metadata",
  "verdict",
  "override",
];

/** The fields that decide a leaf in some other way than a model's met or unmet. */
export const DECIDERS = ["check", "scale", "metric", "decider"] as const;

const CHOICES = CATEGORIES.map((name) => `"${name}"`).join(", ");

function categoryOf(fields: NodeFields, where: string): Category | null {
  if (fields.sub_tasks?.length) {
    const leafField = (["task_category", "penalty", ...DECIDERS] as const).find((name) => fields[name]);
    if (leafField)
      throw new InputError(`${where} has both sub_tasks and "${leafField}". Move "${leafField}" to its leaves.`);
    return null;
  }
  const [decider, second] = DECIDERS.filter((name) => fields[name]);
  if (second) throw new InputError(`${where} has both "${decider}" and "${second}". Make a leaf of each.`);
  if (fields.penalty && fields.metric) throw new InputError(`${where}: a metric cannot be a penalty. Remove one.`);
  if (!fields.task_category && decider && decider !== "check") return null;
  if (!fields.task_category)
    throw new InputError(`${where} is a leaf, so it needs a task_category: one of ${CHOICES}.`);
  const category = categoryNamed(fields.task_category);
  if (category === "Code Development" && fields.metric)
    throw new InputError(`${where}: a metric needs a run, so it is not Code Development. Remove its task_category.`);
  if (category) return category;
  const example = `{${JSON.stringify(fields.task_category)}: "Code Development"}`;
  const remedy = ` To keep a name of your own, say what it stands for at the top of the file: "category_map": ${example}.`;
  const hint = didYouMean(fields.task_category, CATEGORIES) || ` Use one of ${CHOICES}.`;
  throw new InputError(`${where}: unknown task_category "${fields.task_category}".${hint}${remedy}`);
}

function describe(written: Record<string, unknown>, route: readonly number[]): string {
  const place = route.length === 0 ? "the root" : `node ${route.join(".")}`;
  const name = [written.id, written.requirements].find((value) => ["string", "number"].includes(typeof value));
  return name ? `${place} ("${truncate(oneLine(String(name)), 60)}")` : place;
}

interface WrittenNode {
  written: Record<string, unknown>;
  where: string;
  fields: NodeFields;
  category: Category | null;
  isPercent: boolean;
}

function readNode(written: unknown, route: readonly number[], file: string): WrittenNode {
  if (!isRecord(written)) {
    throw new InputError(`${file}: ${describe({}, route)} must be an object with "requirements" and "sub_tasks".`);
  }
  const where = `${file}: ${describe(written, route)}`;
  const named = normaliseKeys(written, where);
  const fields = validate(nodeFieldsSchema, named, where);
  return { written, where, fields, category: categoryOf(fields, where), isPercent: String(named.weight).includes("%") };
}

/** The errors of up to `most` nodes, where `parseRubric` stops at the first. */
export function nodeErrors(data: unknown, file: string, most: number): string[] {
  const errors: string[] = [];
  function visit(value: unknown, route: readonly number[]): void {
    if (errors.length >= most) return;
    try {
      readNode(value, route, file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error.message);
    }
    for (const [index, child] of childrenOf(value).entries()) visit(child, [...route, index + 1]);
  }
  if (data !== undefined && !excessOf(data, file)) visit(data, []);
  return errors;
}

/** Called with each node and the fields that it was written with, for readers of graded trees. */
export type NodeVisitor = (node: RubricNode, written: Record<string, unknown>, where: string) => void;

export function parseRubric(data: unknown, file: string, visitor?: NodeVisitor): RubricNode {
  const idCounts = new Map<string, number>();
  const keys = new Set<string>();
  const inPercent = new Set<RubricNode>();

  function uniqueKey(id: string): string {
    let [key, count] = [id, idCounts.get(id) ?? 1];
    while (keys.has(key)) key = `${id}#${++count}`;
    idCounts.set(id, count);
    keys.add(key);
    return key;
  }

  function parseNode(value: unknown, route: readonly number[], parentId: string): RubricNode {
    const { written, where, fields, category, isPercent } = readNode(value, route, file);
    // An id made from the wording stays the same when other nodes are added or moved.
    const id = fields.id || `n${digestOf([parentId, fields.requirements]).slice(0, 8)}`;
    const key = uniqueKey(id);
    const node: RubricNode = {
      id: fields.id || key,
      key,
      requirements: fields.requirements,
      weight: fields.weight,
      task_category: category,
      finegrained_task_category: fields.finegrained_task_category ?? null,
      ...(fields.penalty && { penalty: true }),
      ...(fields.check && { check: fields.check }),
      ...(fields.scale && { scale: fields.scale }),
      ...(fields.metric && { metric: fields.metric }),
      ...(fields.decider && { decider: fields.decider }),
      ...(fields.section && { section: fields.section }),
      ...(fields.draft && { draft: true }),
      sub_tasks: (fields.sub_tasks ?? []).map((child, index) => parseNode(child, [...route, index + 1], id)),
    };
    if (isPercent) inPercent.add(node);
    // Beside 50%, a plain 30 could mean 30% or sixty times as much.
    if (new Set(node.sub_tasks.filter(({ weight }) => weight > 0).map((child) => inPercent.has(child))).size > 1)
      throw new InputError(`${where}: only some of its sub_tasks' weights are percentages. Write them all one way.`);
    visitor?.(node, written, where);
    return node;
  }

  if (data === undefined)
    throw new InputError(`${file} is empty. A rubric starts with "requirements" and "sub_tasks".`);
  const excess = excessOf(data, file);
  if (excess) throw new InputError(excess);
  return parseNode(data, [], "");
}
