import { tryJson } from "../../../../common/data.js";
import { badModel, FaultError, missingKey } from "../../../../common/errors.js";
import { createTranslator, type Fields, fieldsOf, type TranscriptEvent } from "../../../../inputs/transcripts/index.js";
import type { SandboxResult } from "../../../../reproduce/index.js";
import type { Assignment } from "../agent.js";
import type { Account } from "./account.js";
import { commandOf, howToInstall } from "./command.js";
import { splitLines } from "./lines.js";
import type { VendorSetup } from "./setup.js";
import type { ProviderError } from "./vendor.js";

const POLL_MS = 200;
const KEPT_COMPLAINT = 4000;
/** A wait of unknown length is given back until the agent is heard from, and for no longer than this. */
const MAX_UNSTATED_WAIT_MS = 60_000;
/** More than one reply is likely to ask for, so a reply's usage has had time to be written. */
const MAX_UNCOUNTED_RESULTS = 30;

/** One start of the program, from its prompt to its exit. */
export class VendorProcess {
  /** It has printed a record, so it is the right program and took our flags. */
  started = false;
  /** The model has said or done something. */
  answered = false;
  capped = false;
  end: Extract<TranscriptEvent, { type: "end" }> | undefined;
  lastWords = "";
  complaint = "";
  /** The provider's latest error. It is cleared once the model answers again. */
  setback: ProviderError | undefined;

  private readonly translate = createTranslator();
  private session: string | undefined;
  private results = 0;
  private waiting: { creditedTo: number; until: number; tokens: number } | undefined;

  constructor(
    private readonly setup: VendorSetup,
    private readonly assignment: Assignment,
    private readonly account: Account,
  ) {}

  async run(prompt: string): Promise<SandboxResult> {
    const { vendor, choice, listPrices } = this.setup;
    const budgetUsd = listPrices ? this.assignment.left().usd : null;
    const command = commandOf(vendor, { ...choice, session: this.account.session, budgetUsd });
    const streams = {
      stdout: splitLines((line) => this.read(line)),
      stderr: splitLines((line) => this.readComplaint(line)),
    };
    let failure: unknown;
    const timer = setInterval(() => {
      try {
        this.poll();
      } catch (error) {
        failure ??= error;
      }
    }, POLL_MS);
    const onOutput = (chunk: Buffer, stream: keyof typeof streams): void => {
      // Throwing from this callback stops the program, so an error from the timer is raised here.
      if (failure) throw failure;
      streams[stream].push(chunk);
    };
    try {
      return await this.assignment.run({ ...command, stdin: prompt, onOutput });
    } finally {
      clearInterval(timer);
      this.poll();
      for (const lines of Object.values(streams)) lines.flush();
    }
  }

  /** Throws if there is a budget and the program records no usage, since the budget could never stop it. */
  requireUsage(): void {
    if (this.assignment.left().usd === null) return;
    this.account.update();
    if (this.account.tokens > 0) return;
    const { vendor } = this.setup;
    throw new FaultError(
      `${vendor.title} is working but records no usage, so the budget cannot be held. Its server may leave usage out, or it may be another version. ${howToInstall(vendor)}`,
    );
  }

  private poll(): void {
    this.account.update();
    const { waiting } = this;
    if (!waiting) return;
    const now = Math.min(performance.now(), waiting.until);
    this.assignment.reportWait((now - waiting.creditedTo) / 1000);
    this.waiting = this.account.tokens === waiting.tokens ? { ...waiting, creditedTo: now } : undefined;
  }

  private readComplaint(line: string): void {
    this.complaint = `${this.complaint}${line}\n`.slice(-KEPT_COMPLAINT);
    this.assignment.emit({ type: "log", text: line });
  }

  private read(line: string): void {
    const record = fieldsOf(tryJson(line));
    this.started ||= "type" in record || "role" in record;
    this.session = this.setup.vendor.sessionOf(record) ?? this.session;
    this.waiting = undefined;
    for (const event of this.translate(line)) this.take(event);
    this.account.count(record);
    const total = this.setup.vendor.totalOf?.(record);
    if (total) this.account.raiseTo(total.usd);
    this.capped ||= total?.capped ?? false;
    this.noteSetback(record);
  }

  private take(event: TranscriptEvent): void {
    // `Account` reports usage instead: it learns of it sooner, and counts subagents too.
    if (event.type === "usage") return;
    this.assignment.emit(event);
    if (event.type === "end") this.end = event;
    if (event.type === "tool_result" && ++this.results === MAX_UNCOUNTED_RESULTS) this.requireUsage();
    const speaks = event.type === "message" && event.role === "assistant";
    if (speaks) this.lastWords = event.text;
    if (!speaks && event.type !== "tool_call") return;
    this.answered = true;
    this.setback = undefined;
    // The session is saved only once the model has answered: one stopped sooner may not hold the prompt.
    if (this.session) this.account.keepSession(this.session);
  }

  private noteSetback(record: Fields): void {
    const setback = this.setup.vendor.setbackOf(record);
    if (!setback) return;
    this.setback = setback;
    // The program would try a bad key for minutes.
    if (setback.status === 401) throw refusalOf(this.setup, setback);
    const now = performance.now();
    if (setback.waitSeconds !== undefined) this.assignment.pauseClock(setback.waitSeconds);
    else this.waiting = { creditedTo: now, until: now + MAX_UNSTATED_WAIT_MS, tokens: this.account.tokens };
  }
}

/** A provider's failure is never the agent's. */
export function refusalOf({ vendor, choice }: VendorSetup, { status, message }: ProviderError): Error {
  const problem = `${vendor.title} got no reply from ${choice.model} (${[status, message].filter(Boolean).join(": ")}).`;
  if (status === 401 || status === 403) return missingKey`${problem} Check the key in ${vendor.key}.`;
  if (status === 404) return badModel`${problem} Check {agentModel.spec} and {agentModel.baseUrl}.`;
  return new FaultError(`${problem} The work so far is kept: run the same command to continue.`);
}
