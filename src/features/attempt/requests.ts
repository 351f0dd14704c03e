import { readText } from "../../common/files.js";
import { hintFileOf } from "../../inputs/papers/index.js";
import { evaluateOnRequest, evaluationsLeft } from "./evaluation.js";
import { answerAboutMachines } from "./machines/command.js";
import { isMachineVerb, MACHINE_HELP } from "./machines/orders.js";
import type { Request, RequestAnswer } from "./mailbox.js";
import type { Meter } from "./meter.js";
import { stepsAreCounted, stepsLeft, useOf } from "./record.js";
import type { Session } from "./session.js";

const HELP = `attempt status      the seconds, dollars and evaluations that are left, as JSON
attempt spend USD   add to what this attempt has cost
attempt evaluate    have the submission scored as it stands
attempt hint        print the task's hint`;

const refusal = (text: string): RequestAnswer => ({ ok: false, text });

function status(session: Session, meter: Meter): RequestAnswer {
  const { seconds, usd } = meter.left();
  const left = {
    seconds_left: Math.floor(seconds),
    usd_left: usd === null ? null : Number(usd.toFixed(6)),
    evaluations_left: evaluationsLeft(session.record),
    ...(session.record.limits.steps && stepsAreCounted(session.record) && { steps_left: stepsLeft(session.record) }),
  };
  return { ok: true, text: JSON.stringify(left) };
}

function spend(session: Session, meter: Meter, words: string[]): RequestAnswer {
  if (session.agent.costSource !== "self_reported") return refusal("This agent's cost is counted for it.");
  const [amount = ""] = words;
  if (words.length !== 1 || !/^(?:\d{1,9}\.?\d*|\.\d+)(?:e-\d+)?$/i.test(amount)) {
    return refusal('Give the dollars spent since the last report, 0 or more, as in "attempt spend 0.042".');
  }
  meter.costUsd = (meter.costUsd ?? 0) + Number(amount);
  session.save();
  return status(session, meter);
}

async function hint(session: Session): Promise<RequestAnswer> {
  const { options, paper, record } = session;
  if (!options.hint) return refusal("No hint is on offer in this attempt.");
  const text = await readText(hintFileOf(paper));
  session.refresh();
  record.hint_seen_seconds ??= useOf(record).seconds;
  session.save();
  return { ok: true, text };
}

/** Answers one use of the `attempt` command inside the sandbox. */
export function answer(
  request: Request,
  session: Session,
  meter: Meter,
  signal: AbortSignal,
): RequestAnswer | Promise<RequestAnswer> {
  const [verb, ...rest] = request.words;
  if (isMachineVerb(verb)) return answerAboutMachines(request, session, meter, signal);
  if (verb === "status") return status(session, meter);
  if (verb === "spend") return spend(session, meter, rest);
  if (verb === "hint") return hint(session);
  if (verb === "evaluate") return session.evaluating(evaluateOnRequest, session, signal);
  return { ok: verb === "help" || verb === "--help", text: session.machines ? `${HELP}\n\n${MACHINE_HELP}` : HELP };
}
