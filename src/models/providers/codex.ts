import { existsSync } from "node:fs";
import { symlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { z } from "zod";
import { getOrInsert } from "../../common/collections.js";
import { tryJson } from "../../common/data.js";
import { missingKey } from "../../common/errors.js";
import type { Call, Completion, Provider } from "../provider.js";
import { apiRoot } from "../wire/address.js";
import { asOneTurn, hasTools, NO_BUDGET, UNPRICED, unstarted, usageLimit } from "../wire/coding-program.js";
import { count, read, unfinished, WireError } from "../wire/events.js";
import { inScratch, installed, type Launch, outputOf, recordsOf, type Scratch } from "../wire/program.js";

const TITLE = "Codex";
const VERSION = "0.177.3";
/** The context window that Codex allows most models, less the twentieth that it keeps back. */
const WINDOW = 258_000;
const MAX_CHARACTERS = 2 ** 20;
const program = (): string => installed("codex", TITLE, "@openai/codex");
const loginFile = (): string => resolve(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json");

const FEATURES_OFF = [
  ...["shell_tool", "unified_exec", "shell_snapshot", "code_mode_host", "apps", "plugins", "hooks", "memories"],
  ...["goals", "view_image", "image_generation", "browser_use", "computer_use", "sleep_tool", "tool_suggest"],
  ...["model_catalog_lookup", "model_catalog_in_context", "daemon_auto_start", "unbounded_connection_retries"],
  // Not every proxy reads a compressed request.
  "enable_request_compression",
];
const SWITCHED_OFF = [
  ...FEATURES_OFF.map((feature) => `features.${feature}`),
  ...["agents", "analytics", "cloud.skills", "skills.bundled"].map((part) => `${part}.enabled`),
  ...["experimental_request_user_input", "update_plan"].map((tool) => `tools.${tool}.enabled`),
  ...["apps", "collaboration_mode", "permissions"].map((topic) => `include_${topic}_instructions`),
  ...["include_environment_context", "skills.include_instructions"],
];

/** Some tools come with the model's entry in Codex's catalog, and no setting takes them away. */
const WITHOUT_TOOLS = {
  tool_mode: "direct",
  shell_type: "disabled",
  apply_patch_tool_type: null,
  multi_agent_version: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
  node_repl_disabled: true,
  model_messages: null,
  base_instructions: "Follow the instructions that come next.",
  upgrade: null,
};

const catalogSchema = z.object({ models: z.array(z.looseObject({ slug: z.string() })).min(1) });
const catalogs = new Map<string, Promise<z.infer<typeof catalogSchema>>>();

/** The model's entry, or that of Codex's first model if it does not know the name. */
async function entryOf(model: string, place: Omit<Launch, "argv">, signal: AbortSignal): Promise<object> {
  const path = program();
  const { models } = await getOrInsert(catalogs, path, async () => {
    const printed = await textOf(outputOf({ ...place, argv: [path, "debug", "models", "--bundled"] }, signal));
    return read(catalogSchema, tryJson(printed));
  }).catch((error: unknown) => {
    catalogs.delete(path);
    throw unstarted(error, TITLE, VERSION);
  });
  return { ...(models.find(({ slug }) => slug === model) ?? models[0]), ...WITHOUT_TOOLS, slug: model };
}

/** Dotted keys with JSON's values are TOML, once the one control character that JSON leaves bare is escaped. */
function configOf({ model, effort, baseUrl }: Call, instructions: string, catalog: string): string {
  const settings = {
    ...{ model, model_reasoning_effort: effort, model_catalog_json: catalog, developer_instructions: instructions },
    ...{ approval_policy: "never", sandbox_mode: "read-only", web_search: "disabled", project_doc_max_bytes: 0 },
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, false])),
    // Its built-in provider, but with no retries of its own.
    model_provider: "judge",
    "model_providers.judge.name": "OpenAI",
    "model_providers.judge.requires_openai_auth": true,
    "model_providers.judge.base_url": baseUrl,
    "model_providers.judge.request_max_retries": 0,
    "model_providers.judge.stream_max_retries": 0,
  };
  const given = Object.entries(settings).filter(([, value]) => value !== null);
  return given.map(([name, value]) => `${name} = ${JSON.stringify(value).replaceAll("\x7f", "\\u007f")}`).join("\n");
}

/**
 * Codex always reads the AGENTS.md of its home, and a skill that a submission names as `$skill`. So it gets a new home,
 * with only a link to the login. It renews a login by writing through that link.
 */
async function launchOf(call: Call, { empty, files }: Scratch, signal: AbortSignal): Promise<Launch> {
  const place = { cwd: empty, env: { CODEX_HOME: files, HOME: files } };
  const write = async (name: string, content: string | Buffer): Promise<string> => {
    await writeFile(join(files, name), content);
    return join(files, name);
  };
  const { instructions, parts } = asOneTurn(call.messages);
  const images = parts.filter((part) => part.type === "image");
  // It puts the images before the text, and numbers them in this way.
  const input = parts
    .map((part) => (part.type === "text" ? part.text : `[Image #${images.indexOf(part) + 1}]`))
    .join("");
  if (input.length > MAX_CHARACTERS) throw new WireError("the input is too long for Codex", 413);
  const catalog = await write("catalog.json", JSON.stringify({ models: [await entryOf(call.model, place, signal)] }));
  await write("config.toml", configOf(call, instructions, catalog));
  await symlink(loginFile(), join(files, "auth.json"));
  const args = ["exec", "--json", "--ephemeral", "--skip-git-repo-check"];
  if (!call.quirks.has("json_schema"))
    args.push(`--output-schema=${await write("schema.json", JSON.stringify(call.schema.json))}`);
  for (const [index, { mediaType, base64 }] of images.entries())
    args.push(`--image=${await write(`${index + 1}.${mediaType.split("/")[1]}`, Buffer.from(base64, "base64"))}`);
  return { ...place, argv: [program(), ...args, "--", "-"], input };
}

const recordSchema = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().nullish() }).nullish(),
  error: z.object({ message: z.string() }).nullish().catch(null),
  usage: z
    .object({ input_tokens: count, cached_input_tokens: count, cache_write_input_tokens: count, output_tokens: count })
    .nullish(),
});

/** Codex words the server's errors itself. */
function ending(said: string): Completion {
  if (/incomplete.*max_output_tokens/i.test(said)) return { text: "", stop: "truncated" };
  if (/hit your .*limit|out of credits|quota exceeded/i.test(said)) throw usageLimit(TITLE, said.replace(/\.$/, ""));
  const status = /ran out of room/i.test(said) ? 413 : Number(/status:? (\d{3})/.exec(said)?.[1]);
  throw new WireError(said, status || (said.startsWith("{") ? 400 : undefined));
}

async function replyIn(records: AsyncIterable<unknown>, { pulse }: Call): Promise<Completion> {
  let [started, text] = [false, ""];
  try {
    for await (const value of records) {
      const { type, item, error, usage } = read(recordSchema, value);
      started = true;
      if (item && /command|file_change|tool|search/.test(item.type)) throw hasTools(TITLE, item.type);
      if (item?.type === "agent_message") text = item.text ?? "";
      pulse(text !== "", text.length);
      if (type === "turn.failed") return ending(error?.message ?? "it gave no reply");
      if (type !== "turn.completed") continue;
      const { input_tokens: input, output_tokens: output } = usage ?? {};
      const cache = { cached: usage?.cached_input_tokens ?? 0, written: usage?.cache_write_input_tokens ?? 0 };
      return { text, stop: "complete", tokens: input ? { input, output: output ?? 0, ...cache } : null };
    }
  } catch (error) {
    throw started ? error : unstarted(error, TITLE, VERSION);
  }
  throw unfinished();
}

function check(): void {
  program();
  if (process.env.CODEX_API_KEY || existsSync(loginFile())) return;
  throw missingKey`Codex has no login in ${loginFile()}. Run "codex login". If it keeps your login in a keyring, first put cli_auth_credentials_store = "file" in its config.toml.`;
}

/** The user's own Codex, with their login. */
export const codex: Provider = {
  id: "codex",
  limits: { contextWindow: WINDOW, images: true },
  send: (call, signal) =>
    inScratch(async (scratch) => replyIn(recordsOf(await launchOf(call, scratch, signal), signal), call)),
  // Not OPENAI_BASE_URL, which may name a gateway that must not see the login.
  server: { urlVariable: "CODEX_BASE_URL", tidy: apiRoot },
  vendor: true,
  ownLogin: true,
  noBudget: NO_BUDGET,
  check,
  facts: (_, { context_window = WINDOW }) => ({ ...UNPRICED, context_window: Math.min(context_window, WINDOW) }),
  advice: () => ({ unknownModel: "Check the name, and that your plan has it.", needsKey: 'Run "codex login".' }),
};
