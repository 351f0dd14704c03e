import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Call, Completion, Provider } from "../provider.js";
import { anthropicBlock, MessageStream } from "../wire/anthropic.js";
import { asOneTurn, hasTools, NO_BUDGET, UNPRICED, unstarted, usageLimit } from "../wire/coding-program.js";
import { read, unfinished, WireError } from "../wire/events.js";
import { inScratch, installed, type Launch, recordsOf, type Scratch } from "../wire/program.js";
import { anthropic } from "./anthropic.js";

const TITLE = "Claude Code";
const VERSION = "2.1.358";
const LOG_IN = 'Run "claude auth login".';
const program = (): string => installed("claude", TITLE, "@anthropic-ai/claude-code");

const ARGS = [
  ...["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"],
  ...["--include-partial-messages", "--no-session-persistence", "--max-turns=1"],
  // Not `--bare`, which would also leave out the login.
  ...["--safe-mode", "--tools=", "--strict-mcp-config", "--setting-sources=", "--disable-slash-commands"],
  "--permission-mode=dontAsk",
];

const ENV = {
  // Otherwise "@/some/path" in a submission makes it read that file, tools or no tools.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  // The model that is named answers the whole prompt, once, or nothing does.
  CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
  CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
  CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: "1",
  CLAUDE_CODE_DISABLE_REFUSAL_RETRY: "1",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  CLAUDE_CODE_MAX_RETRIES: "0",
  DISABLE_COMPACT: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // With a login it marks for an hour, and such a mark may not follow our shorter one.
  FORCE_PROMPT_CACHING_5M: "1",
  // These would overrule the effort that the run is stamped with.
  CLAUDE_CODE_EFFORT_LEVEL: undefined,
  MAX_THINKING_TOKENS: undefined,
  CLAUDECODE: undefined,
};

const recordSchema = z.object({
  type: z.string(),
  subtype: z.string().nullish(),
  tools: z.array(z.string()).nullish().catch(null),
  apiKeySource: z.string().nullish(),
  event: z.looseObject({ type: z.string() }).nullish().catch(null),
  rate_limit_info: z.object({ status: z.string(), rateLimitType: z.string().nullish() }).nullish().catch(null),
  result: z.string().nullish().catch(null),
  errors: z.array(z.string()).nullish().catch(null),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().nullish(),
});

async function launchOf(call: Call, { empty, files }: Scratch): Promise<Launch> {
  const { instructions, parts, shared } = asOneTurn(call.messages);
  const file = join(files, "instructions.md");
  await writeFile(file, instructions);
  // Claude Code itself uses three of the four cache marks that a request may have, which leaves us one.
  const mark = { cache_control: { type: "ephemeral" } };
  const content = parts.map((part, index) => ({ ...anthropicBlock(part), ...(index === shared - 1 && mark) }));
  // Claude Code's own option for a schema needs a tool, so the schema goes into the request's body instead.
  const format = call.quirks.has("json_schema") ? null : { type: "json_schema", schema: call.schema.unbounded };
  const effort = call.effort ? [`--effort=${call.effort}`] : [];
  return {
    argv: [program(), ...ARGS, `--model=${call.model}`, `--system-prompt-file=${file}`, ...effort],
    cwd: empty,
    env: {
      ...ENV,
      ANTHROPIC_BASE_URL: call.baseUrl ?? undefined,
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(call.maxOutputTokens),
      CLAUDE_CODE_EXTRA_BODY: format ? JSON.stringify({ output_config: { format } }) : undefined,
    },
    // `client_composed` says that no person typed this, so nothing in it is a command.
    input: `${JSON.stringify({ type: "user", client_composed: true, message: { role: "user", content } })}\n`,
  };
}

/** The reply is read from the API's own events, which it passes on. */
async function replyIn(records: AsyncIterable<unknown>, { pulse }: Call): Promise<Completion> {
  let [started, hasKey, limited] = [false, false, false];
  let stream = new MessageStream();
  let completion: Completion | undefined;
  try {
    for await (const value of records) {
      const { type, subtype, tools, event, ...record } = read(recordSchema, value);
      started = true;
      if (subtype === "init") {
        if (tools?.length) throw hasTools(TITLE, tools.join(", "));
        hasKey = (record.apiKeySource ?? "none") !== "none";
      }
      // A rejection that names none of the plan's limits is an ordinary rate limit, which is waited out.
      limited ||= record.rate_limit_info?.status === "rejected" && Boolean(record.rate_limit_info.rateLimitType);
      if (type === "stream_event" && event && !completion) {
        if (event.type === "message_start") stream = new MessageStream();
        pulse(true, stream.add(event).characters);
        // With no name, an alias such as "sonnet" is not given its model's list prices.
        if (event.type === "message_stop") completion = { ...stream.completion(), model: null };
        // Left to itself, it would ask for the rest three more times.
        if (completion?.stop === "truncated") return completion;
      }
      if (type !== "result") continue;
      if (completion) return { ...completion, costUsd: hasKey ? record.total_cost_usd : null };
      const said = record.result ?? record.errors?.join(" ") ?? "it gave no reply";
      throw limited ? usageLimit(TITLE, said) : new WireError(said, record.api_error_status ?? undefined);
    }
  } catch (error) {
    throw started ? error : unstarted(error, TITLE, VERSION);
  }
  throw unfinished();
}

/** The user's own Claude Code, with their login. */
export const claudeCode: Provider = {
  id: "claude-code",
  limits: { contextWindow: 200_000, images: true },
  send: (call, signal) => inScratch(async (scratch) => replyIn(recordsOf(await launchOf(call, scratch), signal), call)),
  server: { urlVariable: "ANTHROPIC_BASE_URL", tidy: anthropic.server?.tidy },
  vendor: true,
  ownLogin: true,
  noBudget: NO_BUDGET,
  efforts: anthropic.efforts,
  check: program,
  facts: () => UNPRICED,
  advice: () => ({ unknownModel: "Check the name, and that your plan has it.", needsKey: LOG_IN }),
  remedy: (said) => (/not logged in|run \/login/i.test(said) ? LOG_IN : null),
};
