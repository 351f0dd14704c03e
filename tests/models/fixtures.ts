import { afterEach, beforeEach, vi } from "vitest";
import { z } from "zod";
import {
  createModel,
  type Message,
  type Model,
  type ModelContext,
  type ModelOptions,
  type ModelRequest,
  Pool,
} from "../../src/models/index.js";
import { type Handler, type Seen, startProvider } from "../support/provider.js";

export const KEYS = {
  OPENAI_API_KEY: "openai-secret",
  ANTHROPIC_API_KEY: "anthropic-secret",
  AZURE_OPENAI_API_KEY: "azure-secret",
};

export function useKeys() {
  beforeEach(() => {
    for (const [name, value] of Object.entries(KEYS)) vi.stubEnv(name, value);
  });
  afterEach(() => vi.unstubAllEnvs());
}

export const SCHEMA = { name: "answer", zod: z.object({ met: z.boolean(), probability: z.number().min(0).max(1) }) };

export const message = (role: Message["role"], text: string, cache = false): Message => ({
  role,
  parts: [{ type: "text", text }],
  cache,
});

/** About `tokens` tokens of shared prefix, at four bytes each. */
export const prefix = (word: string, tokens = 2000) =>
  message("user", `${word.padEnd(3, "x").slice(0, 3)} `.repeat(tokens), true);

export const request = (question: string, ...shared: Message[]) => ({
  messages: [message("system", "Judge."), ...shared, message("user", question)],
  schema: SCHEMA,
  expectedOutputTokens: 100,
  attempt: "1",
});

export async function open(options: ModelOptions, context: Partial<ModelContext> = {}) {
  const warnings: string[] = [];
  const full = {
    pool: new Pool(),
    store: new Map(),
    dir: "unused",
    onProgress: (event) => event.type === "warning" && warnings.push(event.message),
    ...context,
  };
  return { model: await createModel(options, full), warnings, ...full };
}

export async function scripted(
  handler: Handler,
  options: Partial<ModelOptions> = {},
  context: Partial<ModelContext> = {},
) {
  const server = await startProvider(handler);
  return { ...server, ...(await open({ spec: "compatible/m", baseUrl: server.url, ...options }, context)) };
}

/** Asks as the judge does: everything, again and again, until a flush brings nothing new. */
export async function askAll(model: Model, requests: ModelRequest[]) {
  for (;;) {
    const answers = await Promise.all(requests.map((each) => model.ask(each)));
    if (!(await model.flush()))
      return answers.map((answer) => (answer.kind === "reply" ? answer.reply.text : answer.kind));
  }
}

export const questionOf = (seen: Seen) => seen.messages.at(-1)?.text ?? "";
