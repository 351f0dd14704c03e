import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BATCH_LIMITS } from "../../src/models/batch.js";
import { Pool } from "../../src/models/index.js";
import { brokenStream, emptyAccount, httpError, overflow, serverError } from "../support/provider.js";
import { startBatches } from "./batch-server.js";
import { askAll, open, prefix, questionOf, request, useKeys } from "./fixtures.js";

useKeys();
const shared = prefix("p");
const requests = (questions: string) => [...questions].map((question) => request(question, shared));
const sizes = ({ batches }) => batches.map(({ lines }) => lines.length);

describe.each(["openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-6"])("%s", (spec) => {
  const batched = (server, context = {}) => open({ spec, baseUrl: server.url, tier: "batch" }, context);

  test("matches results to requests, at half price, through an outage", async () => {
    const server = await startBatches((seen) => ({ text: questionOf(seen), usage: { input: 2000, output: 100 } }));
    server.control.outages = 2;
    const { model } = await batched(server);
    expect(await askAll(model, requests("ABC"))).toEqual([..."ABC"]);
    expect(sizes(server)).toEqual([3]);
    expect(model.usage().cost_usd).toBeCloseTo((3 * (2000 * 2 + 100 * 10)) / 1e6 / 2, 9);
    expect(JSON.stringify(server.batches[0].lines)).not.toContain('"stream"');
  });

  async function interrupted(server) {
    server.control.hold = true;
    const stop = new AbortController();
    const { model, store } = await batched(server, { signal: stop.signal });
    const run = askAll(model, requests("AB"));
    await vi.waitUntil(() => server.batches[0]?.polls > 0, 30_000);
    stop.abort("stopped");
    await expect(run).rejects.toBe("stopped");
    server.control.hold = false;
    return store;
  }

  test("a restart returns to its batch, and submits only what is new", async () => {
    const server = await startBatches(questionOf);
    const store = await interrupted(server);
    expect((await open({ spec, baseUrl: server.url }, { store })).warnings).toEqual([
      expect.stringContaining('Add `tier: "batch"`'),
    ]);
    expect(await askAll((await batched(server, { store })).model, requests("ABC"))).toEqual([..."ABC"]);
    expect(sizes(server)).toEqual([2, 1]);
    expect((await open({ spec, baseUrl: server.url }, { store })).warnings).toEqual([]);
  });

  test("a batch that the provider lost is sent again", async () => {
    const server = await startBatches(questionOf);
    const store = await interrupted(server);
    server.control.lost.add("0");
    const { model, warnings } = await batched(server, { store });
    expect(await askAll(model, requests("AB"))).toEqual([..."AB"]);
    expect(warnings).toEqual([expect.stringContaining("no longer has batch 0")]);
    expect(model.usage()).toMatchObject({ requests: 4, estimated_requests: 2 });
  });

  test("a batch is not submitted again when a gateway timed out on it", async () => {
    const server = await startBatches(questionOf);
    server.control.timesOut = true;
    await expect(askAll((await batched(server)).model, requests("AB"))).rejects.toThrow(/HTTP 504.*may exist/);
    expect(sizes(server)).toEqual([2]);
  });

  test("resubmits faults a bounded number of times, and hopeless requests never", async () => {
    const invalid = httpError(400, "No", { type: "invalid_request_error" });
    const server = await startBatches((seen) => {
      const script = {
        B: seen.index === 0 ? serverError() : "B",
        C: brokenStream("ended"),
        D: overflow(9000),
        E: invalid,
      };
      return script[questionOf(seen)] ?? "A";
    });
    const answers = await askAll((await batched(server)).model, requests("ABCDE"));
    expect(answers).toEqual(["A", "B", "failed", "overflow", "failed"]);
    expect(sizes(server)).toEqual([5, 2, 1]);
  });

  test("keeps a batch's replies when the account empties during it", async () => {
    const server = await startBatches((seen) => (questionOf(seen) === "B" ? emptyAccount() : "A"));
    const { model } = await batched(server);
    await expect(askAll(model, requests("AB"))).rejects.toThrow("out of credit");
    expect(await askAll(model, requests("A"))).toEqual(["A"]);
  });

  test("splits by size", async () => {
    const { bytes } = BATCH_LIMITS;
    onTestFinished(() => void Object.assign(BATCH_LIMITS, { bytes }));
    BATCH_LIMITS.bytes = 20_000;
    const server = await startBatches(questionOf);
    expect(await askAll((await batched(server)).model, requests("ABCDE"))).toEqual([..."ABCDE"]);
    expect(sizes(server)).toEqual([2, 2, 1]);
  });

  test("stays within the budget when every reply reaches its cap", async () => {
    const server = await startBatches(({ body }) => ({
      text: "paid",
      usage: { input: 2100, written: 2000, output: body.max_tokens ?? body.max_output_tokens },
    }));
    const { model } = await batched(server, { pool: new Pool({ budgetUsd: 0.2 }) });
    expect(await askAll(model, requests("ABCDE"))).toEqual(["paid", "paid", "paid", "over_budget", "over_budget"]);
    expect(model.usage().cost_usd).toBeLessThanOrEqual(0.2);
  });
});

test("a full queue at OpenAI makes the batches smaller", async () => {
  const server = await startBatches(questionOf);
  server.control.mostQueued = 2;
  const { model } = await open({ spec: "openai/gpt-6.1-sol", baseUrl: server.url, tier: "batch" });
  expect(await askAll(model, requests("ABCDEF"))).toEqual([..."ABCDEF"]);
  expect(sizes(server).slice(0, 3)).toEqual([6, 3, 1]);
});
