import { describe, expect, test, vi } from "vitest";
import { FaultError, InputError } from "../../src/common/errors.js";
import { Pool } from "../../src/models/index.js";
import { Limiter } from "../../src/models/limiter.js";
import { httpError, inTurn, rateLimited, serverError } from "../support/provider.js";
import { askAll, message, open, prefix, questionOf, request, scripted, useKeys } from "./fixtures.js";

useKeys();
const [paper, code, log] = ["paper", "code", "log"].map((word) => prefix(word));
const many = (count: number, ...shared) => Array.from({ length: count }, (_, index) => request(`Q${index}`, ...shared));
const shortly = () => new Promise((done) => setTimeout(done, 10));

describe("order and pace", () => {
  test("a rate-limited request keeps its place", async () => {
    const context = { pool: new Pool({ concurrency: 1 }) };
    const { model, requests } = await scripted(inTurn("ok", rateLimited(), "ok"), {}, context);
    await askAll(model, many(4, paper));
    expect(requests.map(questionOf)).toEqual(["Q0", "Q1", "Q1", "Q2", "Q3"]);
  });

  test("a burst of rate limits halves the width once, and successes restore it", async () => {
    const limiter = new Limiter(8);
    let running = 0;
    const sentAt = performance.now();
    for (let burst = 0; burst < 8; burst++) limiter.limited(sentAt, 1);
    for (let number = 0; number < 20; number++)
      limiter.enter({ number, signal: new AbortController().signal }).then(() => running++);
    await vi.waitUntil(() => running > 0);
    expect(running).toBe(4);
    for (let reply = 0; reply < 50; reply++) limiter.succeeded();
    limiter.leave();
    await shortly();
    expect(running).toBe(1 + 8);
  });

  test("each nested prefix is answered once before it is sent again, even when a warm-up fails", async () => {
    const answered = new Set();
    const cold: string[] = [];
    const { model } = await scripted(async (seen) => {
      if (questionOf(seen) === "bad") return httpError(400, "No");
      const prefixes = seen.messages.slice(1, -1).map(({ text }) => text.slice(0, 3));
      cold.push(...prefixes.filter((name) => !answered.has(name)));
      await shortly();
      for (const name of prefixes) answered.add(name);
      return "ok";
    });
    const answers = await askAll(model, [
      request("bad", paper, code),
      ...many(5, paper, code),
      ...many(5, paper, code, log),
    ]);
    expect(answers).toEqual(["failed", ...Array(10).fill("ok")]);
    expect(cold).toEqual(["pap", "cod", "log"]);
  });

  test("equal requests are paid for once, and another effort is another request", async () => {
    const { model, requests, store, url } = await scripted(() => "ok");
    await askAll(model, [request("Q"), request("Q")]);
    expect(requests).toHaveLength(1);
    await askAll((await open({ spec: model.spec, baseUrl: url, effort: "low" }, { store })).model, [request("Q")]);
    expect(requests).toHaveLength(2);
  });

  test("stored replies and estimates need no key", async () => {
    const { model, store, url } = await scripted(() => "ok", { spec: "openai/gpt-6-luna" });
    await askAll(model, [request("Q")]);
    vi.stubEnv("OPENAI_API_KEY", "");
    const { model: keyless } = await open({ spec: model.spec, baseUrl: url }, { store });
    expect(await askAll(keyless, [request("Q")])).toEqual(["ok"]);
    expect(keyless.estimate([request("Q"), request("new")]).requests).toBe(1);
    await expect(keyless.ask(request("new"))).rejects.toThrow("Set OPENAI_API_KEY");
  });

  test.each([
    [0, 1],
    [2000, 0],
  ])("with %i cached tokens a request there are %i warnings", async (cached, count) => {
    const { model, warnings } = await scripted(() => ({ text: "ok", usage: { input: 2100, cached, output: 1 } }));
    await askAll(model, many(12, paper));
    expect(warnings).toEqual(Array(count).fill(expect.stringContaining("from its cache")));
  });
});

describe("a server in trouble", () => {
  test("a closed port ends the run", async () => {
    const { model, close } = await scripted(() => "ok");
    close();
    await expect(askAll(model, many(50))).rejects.toThrow(/cannot be reached.*ECONNREFUSED/);
  });

  test.each([
    [serverError(), FaultError],
    [httpError(400, "No"), InputError],
  ])("failing every request ends the run early", async (fault, type) => {
    const { model, requests } = await scripted(() => fault);
    await expect(askAll(model, many(500))).rejects.toThrow(type);
    expect(requests.length).toBeLessThan(60);
  });

  test("failing some requests does not", async () => {
    const { model } = await scripted((seen) => (/[02468]$/.test(questionOf(seen)) ? "ok" : serverError()));
    expect(await askAll(model, many(10))).toEqual(Array(5).fill(["ok", "failed"]).flat());
  });

  test.each([
    [rateLimited(86_400_000), /rate limited for 24h/],
    [httpError(429, "Request too large for m on tokens per min: Limit 30000"), /`contextWindow`/],
  ])("a rate limit that will not clear ends the run", async (fault, words) => {
    await expect((await scripted(() => fault)).model.ask(request("Q"))).rejects.toThrow(words);
  });

  test.each([
    ["Conversation roles must alternate", (body) => body.messages.length > 2, "pap pap"],
    ["System role not supported", (body) => body.messages[0].role === "system", "Judge."],
    ["response_format type is unavailable", (body) => body.response_format, "JSON Schema"],
    ["image input is not supported", (body) => JSON.stringify(body).includes("image_url"), "could not be shown"],
    ["Unknown field stream_options", (body) => body.stream_options, "data:image/png;base64,AAAA"],
    ["Unsupported parameter: 'max_tokens'", (body) => body.max_tokens, "max_completion_tokens"],
  ])("adapts once to: %s", async (complaint, offends, kept) => {
    const figure = {
      role: "user" as const,
      parts: [{ type: "image" as const, mediaType: "image/png", base64: "AAAA" }],
    };
    const { model, requests } = await scripted(({ body }) => (offends(body) ? httpError(400, complaint) : "ok"), {
      images: true,
    });
    expect(await askAll(model, many(3, paper, figure))).toEqual(["ok", "ok", "ok"]);
    expect(requests).toHaveLength(4);
    expect(JSON.stringify(requests[3].body)).toContain(kept);
  });

  test.each([
    [4096, "overflow"],
    [2050, "overflow"],
    [3000, "overflow"],
    [11_000, "ok"],
    [1000, "ok"],
    [10, "ok"],
    [0, "ok"],
  ])("a count of %i for 10,000 words is %s", async (input, expected) => {
    const { model } = await scripted(() => ({ text: "ok", usage: { input, output: 1 } }));
    expect(await askAll(model, [request("Q", prefix("the", 10_000))])).toEqual([expected]);
  });

  test("a prompt of long runs, which take few tokens, is not mistaken for a shortened one", async () => {
    const { model } = await scripted(() => ({ text: "ok", usage: { input: 4096, output: 1 } }));
    expect(await askAll(model, [request("Q", message("user", `x${"=".repeat(79)}\n`.repeat(1000)))])).toEqual(["ok"]);
  });
});

describe("money", () => {
  const priced = { prices: { m: { input: 2, cached_input: 0.2, cache_write: 2.5, output: 10 } } };

  test.each([0.03, 0.1, 0.37])(
    "a budget of $%f holds when nothing is cached and every reply reaches its cap",
    async (budgetUsd) => {
      const pool = new Pool({ budgetUsd });
      const greedy = ({ body }) => ({ text: "ok", usage: { input: 3000, written: 3000, output: body.max_tokens } });
      const runs = [await scripted(greedy, priced, { pool }), await scripted(greedy, priced, { pool })];
      const answers = await Promise.all(runs.map(({ model }) => askAll(model, many(20, paper))));
      expect(new Set(answers.flat())).toEqual(new Set(["ok", "over_budget"]));
      expect(pool.usage().cost_usd).toBeLessThanOrEqual(budgetUsd);
      expect(pool.usage().cost_usd).toBeGreaterThan(budgetUsd - 0.025);
    },
  );

  test("a budget below one full reservation still answers many cheap requests", async () => {
    const { model } = await scripted(() => "ok", priced, { pool: new Pool({ budgetUsd: 0.04 }) });
    expect(await askAll(model, many(20, paper))).toEqual(Array(20).fill("ok"));
  });

  test("an unknown model is unpriced, and refuses a budget", async () => {
    const { model } = await scripted(() => "ok");
    await askAll(model, many(1));
    expect([model.usage().cost_usd, model.estimate(many(2)).cost_usd]).toEqual([null, null]);
    const capped = await scripted(() => "ok", {}, { pool: new Pool({ budgetUsd: 5 }) });
    expect(() => capped.model.checkReady()).toThrow(/unpriced.*judge\.yaml/);
  });

  test("a reply with no counts is estimated, not free", async () => {
    const { model, warnings } = await scripted(() => ({ text: "ok", usage: null }), priced);
    await askAll(model, many(1, paper));
    expect(model.usage().cost_usd).toBeCloseTo((2000 * 2) / 1e6, 3);
    expect(warnings).toEqual([expect.stringContaining("no token counts")]);
  });

  test("a long prompt makes the whole request dearer", async () => {
    const usage = { input: 300_000, output: 1000 };
    const { model } = await scripted(() => ({ text: "ok", usage }), { spec: "openai/gpt-6.1-sol", tier: "flex" });
    await askAll(model, many(1));
    expect(model.usage().cost_usd).toBeCloseTo((0.3 * 2 * 2 + 0.001 * 10 * 1.5) / 2, 9);
  });

  test("the estimate writes each prefix once", async () => {
    const { model } = await open({ spec: "compatible/m", ...priced });
    const usage = model.estimate([...many(5, paper), ...many(5, paper, code)]);
    expect(usage.input_tokens / (5 * 2000 + 5 * 4000)).toBeCloseTo(1, 1);
    expect(usage.cached_tokens / (9 * 2000 + 4 * 2000)).toBeCloseTo(1, 1);
    expect(usage.cost_usd).toBeCloseTo((4000 * 2.5 + 26_000 * 0.2 + 1000 * 10) / 1e6, 2);
  });
});
