// Asks a model for defects, a round at a time, until there are enough.
import { z } from "zod";
import { badOption } from "../../common/errors.js";
import { digestOf } from "../../common/hash.js";
import type { Controls } from "../../common/progress.js";
import type { PaperTexts } from "../../inputs/papers/index.js";
import { type Evidence, readJson, SharedPrefix } from "../../judge/index.js";
import {
  askUntilDone,
  type Model,
  type ModelRequest,
  type ModelStore,
  noteGivingUp,
  type Paused,
  passUntilDone,
  pauseFor,
  timesGivenUp,
} from "../../models/index.js";
import { DEFECT_KINDS } from "../../runs/index.js";
import { Bed } from "./bed.js";
import type { Defect } from "./defects.js";
import { unfairness } from "./fairness.js";
import { drawOrder, type MetLeaf } from "./leaves.js";
import { answerSchema, instructionsFor, queryOf, requestOf, type Target } from "./prompt.js";

const MOST_IN_A_REQUEST = 25;
/** Some defects will be refused. A few to spare cost less than another request. */
const SPARE = 1.25;
const MAX_BARREN_ROUNDS = 3;

export interface Sowing extends Controls {
  model: Model;
  store: ModelStore;
  paper: PaperTexts;
  evidence: Evidence;
  leaves: readonly MetLeaf[];
  count: number;
  seed: number;
}

/** What is accepted: a missing line or list does no harm. */
const acceptedAnswer = answerSchema.extend({
  id: z.string().trim(),
  note: z.string().catch(""),
  edits: z.array(answerSchema.shape.edits.element.extend({ line: z.coerce.number().catch(0) })),
  also_touches: z.array(z.string().trim()).default([]),
});

type Answer = z.infer<typeof acceptedAnswer>;

function answersIn(reply: string | null): Answer[] {
  const json = readJson(reply ?? "", "defects");
  const items = typeof json !== "string" && json.defects;
  return Array.isArray(items) ? items.flatMap((item) => acceptedAnswer.safeParse(item).data ?? []) : [];
}

/** Every leaf that may be tried, in order. The kinds take turns. */
function targetsOf({ leaves, seed }: Sowing): Target[] {
  const kindAt = (index: number): Target["kind"] => DEFECT_KINDS[index % DEFECT_KINDS.length] ?? "value";
  return drawOrder(leaves, seed).map((leaf, index) => ({ leaf, kind: kindAt(index) }));
}

const roundSize = (needed: number, halvings = 0): number =>
  Math.ceil(Math.min(MOST_IN_A_REQUEST, needed * SPARE) / 2 ** halvings);

function sharedPrefixOf(sowing: Sowing): SharedPrefix {
  const { model, store, paper, evidence, leaves, count, onProgress } = sowing;
  const likely = targetsOf(sowing).slice(0, 2 * count);
  const input = {
    instructions: instructionsFor(leaves),
    paper,
    evidence,
    query: queryOf(likely.map(({ leaf }) => leaf)),
  };
  // The prefix's warnings are dropped: they are worded for a judge, which can look up the files that did not fit.
  return new SharedPrefix(input, model, store, (event) => event.type !== "warning" && onProgress?.(event));
}

const tooLong = ({ spec }: Model): Error =>
  badOption`${spec} has no room for the submission beside the paper and the rubric. Choose a model with a larger window, or set {contextWindow}.`;

async function currentPrefix(shared: SharedPrefix, model: Model): ReturnType<SharedPrefix["current"]> {
  const prefix = await shared.current();
  if (prefix.blind) throw tooLong(model);
  return prefix;
}

/** Plants the defect, or says why not. */
function plantAnswer(bed: Bed, leaves: readonly MetLeaf[], leaf: MetLeaf, answer: Answer): string | undefined {
  const unknown = answer.also_touches.find((id) => !leaves.some((other) => other.id === id));
  if (unknown !== undefined) return "Its also_touches must hold only ids from the list of criteria.";
  const touched = leaves.filter((other) => other !== leaf && answer.also_touches.includes(other.id));
  const { key, requirements } = leaf.node;
  const { kind, note, edits } = answer;
  const also_touches = touched.map(({ node }) => node.key);
  const placed = bed.place({ leaf: key, requirement: requirements, kind, note, also_touches, edits });
  if (typeof placed === "string") return placed;
  const fault = unfairness(bed, placed, leaf);
  if (!fault) bed.defects.push(placed);
  return fault;
}

const givingUpKey = ({ model, evidence, count, seed }: Sowing): string =>
  digestOf([model.identity, evidence.digest, count, seed]);

const attemptOf = (sowing: Sowing, round: number): string =>
  `${timesGivenUp(sowing.store, givingUpKey(sowing))}.${round}`;

const asWritten = ({ defects }: Bed): Defect[] =>
  defects.map((defect) => ({
    ...defect,
    edits: defect.edits.map((edit) => ({ path: edit.path, line: edit.lines[0], old: edit.old, new: edit.new })),
  }));

type Sown = { defects: Defect[] } | Paused;

/** Each round follows from the replies before it, so stored replies bring a later run to the same point. */
async function sowOnce(sowing: Sowing, shared: SharedPrefix): Promise<Sown> {
  const { model, store, leaves, count, onProgress } = sowing;
  const bed = new Bed(sowing.evidence.source);
  let waiting = targetsOf(sowing);
  let [round, lastFault] = [0, "Its replies held no defect."];

  /** A refused defect gets one more try. A leaf that the model cannot break gets none. */
  function take(targets: readonly Target[], answers: readonly Answer[]): void {
    const again = targets.flatMap((target) => {
      if (bed.defects.length >= count) return [];
      const answer = answers.find(({ id }) => id === target.leaf.id);
      if (answer?.edits.length === 0) return [];
      const fault = answer
        ? plantAnswer(bed, leaves, target.leaf, answer)
        : "It was missing, or not in the form asked for.";
      lastFault = fault ?? lastFault;
      return fault && !target.fault ? { ...target, fault } : [];
    });
    waiting = [...again, ...waiting.slice(targets.length)];
  }

  const ending = await askUntilDone(
    model,
    (tries) => tries >= MAX_BARREN_ROUNDS,
    async ({ truncations }) => {
      const before = bed.defects.length;
      const targets = waiting.slice(0, roundSize(count - before, truncations));
      if (targets.length === 0) return null;
      const prefix = await currentPrefix(shared, model);
      return {
        request: requestOf(prefix.messages.source, targets, bed.defects, attemptOf(sowing, round)),
        shrink: (window) => shared.shrink(prefix, window),
        async read(reply) {
          const answers = answersIn(reply);
          if (answers.length > 0) take(targets, answers);
          round++;
          onProgress?.({ type: "status", message: `Defects so far: ${bed.defects.length} of ${count}` });
          return bed.defects.length > before ? "more" : "unusable";
        },
      };
    },
  );
  if (ending.kind === "overflow") throw tooLong(model);
  if (ending.kind !== "done" && ending.kind !== "gave_up") return pauseFor(ending);
  if (bed.defects.length > 0) return { defects: asWritten(bed) };
  noteGivingUp(store, givingUpKey(sowing));
  return { paused: `${model.spec} wrote no usable defect. ${lastFault} The same command asks again.` };
}

export function sow(sowing: Sowing): Promise<Sown> {
  const shared = sharedPrefixOf(sowing);
  return passUntilDone(sowing.model, () => sowOnce(sowing, shared));
}

/** The requests that it takes if no defect is refused. Only the first is exactly what would be sent. */
export async function likelyRequests(sowing: Sowing): Promise<ModelRequest[]> {
  const { messages } = await currentPrefix(sharedPrefixOf(sowing), sowing.model);
  const waiting = targetsOf(sowing);
  const requests: ModelRequest[] = [];
  for (let needed = sowing.count; needed > 0 && waiting.length > 0; needed -= MOST_IN_A_REQUEST) {
    const targets = waiting.splice(0, roundSize(needed));
    requests.push(requestOf(messages.source, targets, [], attemptOf(sowing, requests.length)));
  }
  return requests;
}
