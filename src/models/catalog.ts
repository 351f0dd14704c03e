import { readFileSync } from "node:fs";
import { z } from "zod";
import { validateStored } from "../common/data.js";
import { packagePath } from "../common/files.js";

const tokens = z.number().int().positive();
const price = z.number().nonnegative();

/** Prices are in dollars per million tokens. A model is priced once it has both `input` and `output`. */
export const modelFactsSchema = z
  .strictObject({
    /** The model behind a deployment's or a gateway's name, whose facts it then has. */
    same_as: z.string().min(1),
    /** How the end of a shared prefix is marked. By default it follows from the model's name. */
    cache_marks: z.enum(["openai", "anthropic", "none"]),
    context_window: tokens,
    max_input: tokens,
    max_output: tokens,
    reasoning: z.boolean(),
    images: z.boolean(),
    input: price,
    cached_input: price,
    cache_write: price,
    output: price,
    /** A prompt of more than `above` tokens makes the whole request dearer. */
    long_prompt: z.strictObject({ above: tokens, input_factor: price, output_factor: price }),
  })
  .partial();

export type ModelFacts = z.infer<typeof modelFactsSchema>;

let shipped: Map<string, ModelFacts> | undefined;

function catalog(): Map<string, ModelFacts> {
  if (!shipped) {
    const file = packagePath("data", "models.json");
    const schema = z.object({ models: z.record(z.string(), modelFactsSchema) });
    shipped = new Map(Object.entries(validateStored(schema, JSON.parse(readFileSync(file, "utf8")), file).models));
  }
  return shipped;
}

export function knownModels(): string[] {
  return [...catalog().keys()];
}

const undated = (name: string): string => name.replace(/[-@]\d{4}-?\d{2}-?\d{2}$/, "");

/** A model's name as its maker writes it, without what gateways and clouds add: `openai/…`, `us.anthropic.…-v1:0`, a date. */
export function makersName(name: string): string {
  const last = name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  const bare = undated(last.replace(/^(?:[\w-]+\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\d+)?)?$/, "$1"));
  return bare.startsWith("claude") ? bare.replaceAll(".", "-") : bare;
}

function givenFor(spec: string, overrides: Record<string, ModelFacts>): ModelFacts {
  const name = spec.slice(spec.indexOf("/") + 1);
  return { ...overrides[undated(name)], ...overrides[name], ...overrides[spec] };
}

/** The model that answers for a spec or a bare name. */
export const modelBehind = (spec: string, overrides: Record<string, ModelFacts> = {}): string =>
  makersName(givenFor(spec, overrides).same_as ?? spec);

/** Claude caches nothing without marks. From gpt-5.6 on, OpenAI's models cache only whole prompts without them. */
export function cacheMarksOf(model: string): NonNullable<ModelFacts["cache_marks"]> {
  if (model.startsWith("claude")) return "anthropic";
  return Number(/^gpt-(\d(?:\.\d+)?)\b/.exec(model)?.[1]) >= 5.6 ? "openai" : "none";
}

/** What is known of a spec or a bare name, and so of the model behind it. `providers` are the provider's own prices. */
export function factsOf(
  spec: string,
  overrides: Record<string, ModelFacts> = {},
  providers: ModelFacts = {},
): ModelFacts {
  const model = modelBehind(spec, overrides);
  return { ...catalog().get(model), ...providers, ...overrides[model], ...givenFor(spec, overrides) };
}
