import { describe, expect, test, vi } from "vitest";
import { FaultError, InputError } from "../../src/common/errors.js";
import { Pool } from "../../src/models/index.js";
import {
  badKey,
  brokenStream,
  emptyAccount,
  httpError,
  inTurn,
  overflow,
  rateLimited,
  refusal,
  serve,
  serverError,
  stall,
  truncated,
} from "../support/provider.js";
import { KEYS, open, prefix, request, scripted, useKeys } from "./fixtures.js";

useKeys();

describe.each(["openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-6", "compatible/gpt-6.1-sol"])("%s", (spec) => {
  test("gives the answer without the thinking, priced by kind of token", async () => {
    const usage = { input: 10_000, cached: 6000, written: 3000, output: 200 };
    const { model, requests } = await scripted(() => ({ text: "héllo", thinking: "hmm", usage }), { spec });
    const cost = (1000 * 2 + 6000 * 0.1 + 3000 * 2.5 + 200 * 10) / 1e6;
    const used = { requests: 1, input_tokens: 10_000, cached_tokens: 6000, output_tokens: 200, cost_usd: cost };
    expect(await model.ask(request("Q"))).toEqual({
      kind: "reply",
      reply: { text: "héllo", stop: "complete", usage: used },
    });
    expect(model.usage()).toEqual(used);
    expect(requests[0].messages).toEqual([
      { role: "system", text: "Judge." },
      { role: "user", text: "Q" },
    ]);
    expect(requests[0].body).not.toHaveProperty("temperature");
  });

  test("reads a server that does not stream", async () => {
    const { model } = await scripted(() => ({ text: "whole", whole: true }), { spec });
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "whole", stop: "complete" } });
  });

  test.each([
    ["truncated", truncated()],
    ["refused", refusal()],
  ])("stores a %s reply with its cost, and a new attempt asks again", async (stop, reply) => {
    const { model, requests } = await scripted(inTurn(reply, "fine"), { spec });
    const first = await model.ask(request("Q"));
    expect(first).toMatchObject({ reply: { stop } });
    expect(model.usage().cost_usd).toBeGreaterThan(0);
    expect(await model.ask(request("Q"))).toEqual(first);
    expect(await model.ask({ ...request("Q"), attempt: "2", outputScale: 2 })).toMatchObject({
      reply: { text: "fine" },
    });
    const [cap, raised, ...others] = requests.map(({ body }) => body.max_tokens ?? body.max_output_tokens);
    expect([raised, others]).toEqual([2 * cap, []]);
  });

  test.each([
    ["a 500", serverError()],
    ["a 529", serverError(529)],
    ["a stream with no finish", brokenStream("ended")],
    ["a dropped connection", brokenStream("reset")],
    ["an error event", brokenStream("error")],
    ["an error in a 200", serverError(200)],
  ])("retries %s", async (_, fault) => {
    const { model, requests } = await scripted(inTurn(fault, fault, "fine"), { spec });
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "fine", stop: "complete" } });
    expect(requests).toHaveLength(3);
  });

  test.each(["before", "during"] as const)("retries a stall %s the reply", async (when) => {
    const { model } = await scripted(inTurn(stall(when), "fine"), { spec, requestTimeoutSeconds: 0.4 });
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "fine" } });
    expect(model.usage().estimated_requests).toBeGreaterThan(0);
  });

  test("outlasts more rate limits than it would faults", async () => {
    const { model, pool } = await scripted(({ index }) => (index < 12 ? rateLimited(5) : "fine"), { spec });
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "fine" } });
    expect(pool.rateLimitedSeconds()).toBeCloseTo(12 * 0.005);
  });

  test("gives up on a request that keeps failing, and stores nothing", async () => {
    const { model, requests, store } = await scripted(() => serverError(), { spec });
    expect(await model.ask(request("Q"))).toEqual({ kind: "failed", detail: "HTTP 500: Something broke" });
    expect(requests).toHaveLength(5);
    expect(store).toEqual(new Map());
  });

  test("reports an overflow with the window", async () => {
    const { model } = await scripted(() => overflow(8192), { spec });
    expect(await model.ask(request("Q"))).toMatchObject({ kind: "overflow", limit: 8192 });
  });

  test.each([
    ["a bad key", badKey(), InputError, /_API_KEY/],
    ["an unknown model", httpError(404, "model: nope"), InputError, /does not serve/],
    ["an empty account", emptyAccount(), FaultError, /out of credit/],
    ["an empty balance", httpError(400, "Your credit balance is too low"), FaultError, /out of credit/],
  ])("%s stops everything on the provider after one request", async (_, fault, type, words) => {
    const { model, requests, pool, url } = await scripted(
      () => fault,
      { spec },
      { pool: new Pool({ concurrency: 1 }) },
    );
    const other = await open({ spec: `${spec}-other`, baseUrl: url }, { pool });
    const asks = [model.ask(request("A")), model.ask(request("B", prefix("p"))), other.model.ask(request("C"))];
    for (const error of await Promise.all(asks.map((ask) => ask.catch((reason) => reason)))) {
      expect(error).toBeInstanceOf(type);
      expect(error.message).toMatch(words);
    }
    expect(requests).toHaveLength(1);
  });

  test("an abort ends requests in flight and in the queue with its reason", async () => {
    const stop = new AbortController();
    const context = { signal: stop.signal, pool: new Pool({ concurrency: 1 }) };
    const { model, requests } = await scripted(() => stall(), { spec }, context);
    const asks = Promise.allSettled([model.ask(request("A")), model.ask(request("B"))]);
    await vi.waitUntil(() => requests.length > 0, 30_000);
    stop.abort("stopped");
    expect(await asks).toEqual(Array(2).fill({ status: "rejected", reason: "stopped" }));
    expect(requests).toHaveLength(1);
  });
});

test.each([
  ['{"met": tr', "truncated"],
  ['{"met": true}', "complete"],
])('a "completed" response %s that used its whole cap is %s', async (text, stop) => {
  const { model } = await scripted(() => ({ text, usage: { input: 9, output: 50 } }), {
    spec: "openai/m",
    maxOutputTokens: 50,
  });
  expect(await model.ask(request("Q"))).toMatchObject({ reply: { stop } });
});

describe("request bodies", () => {
  async function sent(options) {
    const { model, requests } = await scripted(() => "fine", options);
    await model.ask(request("Q", prefix("a"), prefix("b")));
    return requests[0];
  }

  test("OpenAI gets explicit breakpoints, a strict schema, the effort and the tier", async () => {
    const { body } = await sent({ spec: "openai/gpt-6.1-sol", tier: "flex", effort: "high" });
    const mark = { mode: "explicit" };
    expect(body.input.map(({ content }) => content[0].prompt_cache_breakpoint)).toEqual([
      undefined,
      mark,
      mark,
      undefined,
    ]);
    expect(body).toMatchObject({
      prompt_cache_options: mark,
      prompt_cache_key: expect.any(String),
      service_tier: "flex",
      store: false,
      reasoning: { effort: "high" },
      text: { format: { strict: true, schema: { required: ["met", "probability"], additionalProperties: false } } },
    });
  });

  test("OpenAI's older models get no breakpoints", async () => {
    expect(JSON.stringify((await sent({ spec: "openai/gpt-5-mini" })).body)).not.toContain("explicit");
  });

  test("Anthropic gets cache marks, an effort, and a schema without bounds", async () => {
    const { body } = await sent({ spec: "anthropic/claude-sonnet-5-6" });
    const mark = { type: "ephemeral" };
    expect(body.messages.map(({ content }) => content[0].cache_control)).toEqual([mark, mark, undefined]);
    expect(body.output_config.effort).toBe("medium");
    expect(body.output_config.format.schema.properties.probability).toEqual({ type: "number" });
  });

  test("a compatible server gets plain strings and only common fields", async () => {
    const { body } = await sent({});
    expect(body.messages.map(({ content }) => typeof content)).toEqual(Array(4).fill("string"));
    expect(Object.keys(body)).toEqual([
      "model",
      "messages",
      "response_format",
      "max_tokens",
      "stream",
      "stream_options",
    ]);
  });

  test.each([
    ["openai/m", "/v1/responses", ["openai-secret", "openai-org-secret", "openai-header-secret"]],
    ["anthropic/m", "/v1/messages", ["anthropic-secret"]],
    ["azure/m", "/v1/openai/v1/chat/completions", ["azure-secret"]],
    ["compatible/m", "/v1/chat/completions", ["own-secret"]],
    ["ollama/m", "/v1/chat/completions", []],
  ])("%s is sent its own key and no other", async (spec, expectedPath, secrets) => {
    vi.stubEnv("JUDGE_API_KEY", "own-secret");
    vi.stubEnv("OPENAI_ORG_ID", "openai-org-secret");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway: openai-header-secret");
    const { headers, path } = await sent({ spec });
    expect((JSON.stringify(headers).match(/[\w-]+-secret/g) ?? []).sort()).toEqual(secrets.sort());
    expect(path).toBe(expectedPath);
  });

  test("a key that the server echoes is not repeated", async () => {
    const { model } = await scripted(() => httpError(401, `Wrong key ${KEYS.OPENAI_API_KEY}`), { spec: "openai/m" });
    await expect(model.ask(request("Q"))).rejects.toThrow("Wrong key [key]");
  });
});

/** A server that sends `chunk` for as long as anyone listens. */
const endless = (chunk: string, type = "text/event-stream") =>
  serve((_path, _bytes, _headers, response) => {
    const go = () => !response.destroyed && response.write(chunk, () => setImmediate(go));
    response.writeHead(200, { "content-type": type });
    go();
  });

const AGAIN = "again ".repeat(1000);

test.each([
  ["compatible/looping", "message", { choices: [{ delta: { content: AGAIN } }] }],
  ["openai/looping", "response.output_text.delta", { delta: AGAIN }],
  ["anthropic/looping", "content_block_delta", { delta: { type: "text_delta", text: AGAIN } }],
  ["anthropic/pondering", "content_block_delta", { delta: { type: "thinking_delta", thinking: AGAIN } }],
])("a stream from %s that never ends is cut off", async (spec, type, event) => {
  const { url } = await endless(`event: ${type}\ndata: ${JSON.stringify({ type, ...event })}\n\n`);
  const { model } = await open({ spec, baseUrl: url });
  expect(await model.ask(request("Q"))).toMatchObject({ reply: { stop: "truncated" } });
});

test("a body that never ends is a fault", async () => {
  const { url } = await endless(" ".repeat(2 ** 20), "application/json");
  const { model } = await open({ spec: "compatible/m", baseUrl: url });
  expect(await model.ask(request("Q"))).toMatchObject({ kind: "failed", detail: expect.stringMatching(/MAX_SIZE/) });
});
