// What Claude Code and Codex have in common as judges.
import { badModel, FaultError } from "../../common/errors.js";
import type { ModelFacts } from "../catalog.js";
import type { Message, Part } from "../model.js";
import { ProgramFailure } from "./program.js";

/** A login is paid for by the month, so the model's list prices say nothing of the bill. */
export const UNPRICED: ModelFacts = { input: undefined, output: undefined };

export const NO_BUDGET = "its program decides how many requests to send";

interface OneTurn {
  instructions: string;
  parts: Part[];
  /** How many of the parts other requests also begin with. */
  shared: number;
}

/** Anthropic refuses a block that is only white space, so the text goes into the first part if that is text. */
function led(lead: string, [first, ...rest]: readonly Part[]): Part[] {
  if (first?.type === "text") return [{ type: "text", text: lead + first.text }, ...rest];
  return first ? [first, ...rest] : [];
}

/** These programs take instructions and one message, so the model's earlier replies are quoted in that. */
export function asOneTurn(messages: readonly Message[]): OneTurn {
  const turn: OneTurn = { instructions: "", parts: [], shared: 0 };
  for (const { role, parts, cache } of messages) {
    const text = (): string => parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (role === "system") turn.instructions += `${turn.instructions && "\n\n"}${text()}`;
    else if (role === "user") turn.parts.push(...led(turn.parts.length > 0 ? "\n\n" : "", parts));
    else turn.parts.push({ type: "text", text: `\n\n[You replied:]\n${text()}\n[End of your reply]` });
    if (!cache) continue;
    // Claude Code drops a cache mark that stands on an image.
    if (turn.parts.at(-1)?.type === "image") turn.parts.push({ type: "text", text: "\n[End of the image]" });
    turn.shared = turn.parts.length;
  }
  // With no instructions, the program would use its own, which are a coding agent's.
  turn.instructions ||= "Answer as the message asks.";
  return turn;
}

export const usageLimit = (title: string, said: string): Error =>
  new FaultError(`${title} has reached its usage limit (${said}). When it resets, run the same command to continue.`, {
    code: "budget",
  });

export const hasTools = (title: string, tools: string): Error =>
  badModel`@models ${title} has tools that could not be switched off (${tools}), so it cannot be shown a submission. Choose another model.`;

/** A program that exits before it has started a session does not know our options, and trying again cannot help. */
export function unstarted(error: unknown, title: string, version: string): unknown {
  if (!(error instanceof ProgramFailure) || typeof error.exit !== "number") return error;
  return badModel`@models ${title} did not start (${error.message}). Update it: version ${version} is known to work.`;
}
