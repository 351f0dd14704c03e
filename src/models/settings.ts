import { join } from "node:path";
import { z } from "zod";
import { readOptionalYaml, validate } from "../common/data.js";
import { badOption, missingKey } from "../common/errors.js";
import { tokensSchema } from "../common/written.js";
import { modelFactsSchema } from "./catalog.js";
import type { ModelsToJudge } from "./choice.js";
import { EFFORTS } from "./effort.js";
import type { ModelOptions } from "./options.js";
import { Pool } from "./pool.js";
import type { Provider } from "./provider.js";
import { PROVIDERS } from "./providers/index.js";
import { ownProviders, parseSpec, specOf, variable } from "./spec.js";

const count = z.number().int().positive();

/** The contents of judge.yaml. */
export const modelSettingsSchema = z
  .strictObject({
    model: z.string().min(1),
    base_url: z.string().min(1),
    effort: z.enum(EFFORTS),
    context_window: tokensSchema,
    max_output_tokens: tokensSchema,
    images: z.boolean(),
    concurrency: count,
    models: z.record(z.string(), modelFactsSchema),
  })
  .partial();

export type ModelSettings = z.infer<typeof modelSettingsSchema>;

/** With null for `cwd`, no file is read. */
export async function readModelSettings(cwd: string | null = process.cwd()): Promise<ModelSettings> {
  if (cwd === null) return {};
  const file = join(cwd, "judge.yaml");
  return validate(modelSettingsSchema, await readOptionalYaml(file), file);
}

/** JUDGE_MODEL, then judge.yaml, then a default for whichever provider's key is set. */
function defaultModelSpec(settings: ModelSettings = {}): string {
  const named = variable("JUDGE_MODEL") ?? settings.model;
  if (named) return named;
  const provider = PROVIDERS.find(({ defaultModel, keyVariable }) => defaultModel && variable(keyVariable));
  if (provider) return `${provider.id}/${provider.defaultModel}`;
  throw missingKey`No model is chosen and no key is set. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or give one of:
  {models: ["none"]}                              decide only the leaves that have rules
  {models: ["files"]}                             write the requests to a file, to be answered elsewhere
  {models: ["claude-code/NAME"]}                  your Claude Code login
  {models: ["codex/NAME"]}                        your Codex login
  {models: ["ollama/NAME"]}                       a local Ollama server
  {models: ["compatible/NAME"]} {baseUrl: "URL"}    llama.cpp, vLLM or any Chat Completions server
  {models: ["anthropic/NAME"]} {estimateGrade}          what a paid model would cost; this needs no key`;
}

/** A judge.yaml may have come with a submission, so it cannot send a vendor's key to another machine. */
function trustedBaseUrl(provider: Provider, url: string | undefined): string | undefined {
  // Only our own providers for the user's own server, such as `compatible`, may be directed anywhere.
  const directable = !provider.server || (!provider.vendor && PROVIDERS.includes(provider));
  if (!url || directable || /^(localhost|127\.0\.0\.1|\[::1\])$/.test(URL.parse(url)?.hostname ?? "")) return url;
  throw badOption`judge.yaml: "base_url" cannot say where ${provider.keyVariable ?? "your login"} is sent. Remove it, and give the address in ${provider.server?.urlVariable} or {baseUrl}.`;
}

/** Fills in what was not given from the environment and judge.yaml. The spec `none` passes through. */
export async function resolveModelOptions(
  given: Partial<ModelOptions> = {},
  cwd?: string | null,
): Promise<ModelOptions> {
  const settings = await readModelSettings(cwd);
  if (given.baseUrl && !(given.spec ?? variable("JUDGE_MODEL") ?? settings.model)) {
    throw badOption`{baseUrl} needs a model too: add {models: ["compatible/NAME"]}.`;
  }
  const spec = given.spec ?? defaultModelSpec(settings);
  if (spec === "none") return { spec };
  const providers = ownProviders(given.providers ?? []);
  const { provider, name } = parseSpec(spec, providers);
  // Settings that describe the file's own model must not leak onto another one.
  const own = settings.model === undefined || settings.model === spec ? settings : {};
  const sameServer = settings.model?.startsWith(`${provider.id}/`) ?? !provider.vendor;
  return {
    spec: provider.defaultModel ? `${provider.id}/${name}` : spec,
    providers,
    baseUrl: given.baseUrl ?? trustedBaseUrl(provider, sameServer ? settings.base_url : undefined),
    contextWindow: given.contextWindow ?? own.context_window,
    effort: given.effort ?? own.effort,
    tier: given.tier,
    agentKey: given.agentKey,
    maxOutputTokens: given.maxOutputTokens ?? own.max_output_tokens,
    images: given.images ?? own.images,
    requestTimeoutSeconds: given.requestTimeoutSeconds,
    prices: { ...settings.models, ...given.prices },
  };
}

/** With several providers, one base URL must not receive all their keys: it goes to the one that needs it. */
function ownerOfBaseUrl(specs: readonly string[], own: readonly Provider[]): Provider | undefined {
  const named = specs.filter((spec) => spec !== "none").map((spec) => parseSpec(spec, own).provider);
  const priority = ({ server }: Provider): number => server?.priority ?? 0;
  const [first, second] = [...new Set(named)].filter(({ server }) => server).sort((a, b) => priority(b) - priority(a));
  if (!first || !second || priority(first) > priority(second)) return first;
  throw badOption`{baseUrl} is ambiguous with two providers. Set ${first.server?.urlVariable} and ${second.server?.urlVariable} instead.`;
}

/** The options of each chosen model, or of the default one, and last of the model to escalate to. Never empty. */
export async function resolveModelChoice(
  { models = [], escalate, ...shared }: ModelsToJudge,
  cwd?: string | null,
): Promise<[ModelOptions, ...ModelOptions[]]> {
  if (escalate && models.length === 0) throw badOption`{escalate} needs a first model too: add {models}.`;
  const chosen = escalate ? [...models, escalate] : models;
  const providers = ownProviders([...(shared.providers ?? []), ...chosen.filter((one) => typeof one !== "string")]);
  const specs = chosen.map(specOf);
  const owner = shared.baseUrl ? ownerOfBaseUrl(specs, providers) : undefined;
  const resolve = (spec: string | undefined): Promise<ModelOptions> => {
    const baseUrl = spec === undefined || spec.split("/")[0] === owner?.id ? shared.baseUrl : undefined;
    return resolveModelOptions({ ...shared, spec, baseUrl, providers }, cwd);
  };
  return Promise.all([resolve(specs[0]), ...specs.slice(1).map(resolve)]);
}

/** The pool that was given, or a new one. Every feature gets its pool here, so that judge.yaml's `concurrency` holds. */
export async function poolFor(choice: ModelsToJudge, cwd?: string | null): Promise<Pool> {
  const { pool, concurrency, budgetUsd, confirmCost } = choice;
  return (
    pool ?? new Pool({ concurrency: concurrency ?? (await readModelSettings(cwd)).concurrency, budgetUsd, confirmCost })
  );
}
