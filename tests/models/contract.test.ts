// What every provider that sends requests must do, ours and the manual's example alike.
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/common/errors.js";
import { Pool } from "../../src/models/index.js";
import { PROVIDERS } from "../../src/models/providers/index.js";
import { acme, startAcme } from "../support/plugin.js";
import {
  badKey,
  type Handler,
  httpError,
  inTurn,
  overflow,
  rateLimited,
  serverError,
  stall,
  startProvider,
  truncated,
} from "../support/provider.js";
import { open, request, useKeys } from "./fixtures.js";

useKeys();

const KEY = "a-key-of-some-length";

/** Passes a request on to the server, as a user's command for an HTTP API would. */
const RELAY = `python3 -IS -c '
import http.client, json, sys
server = http.client.HTTPConnection(sys.argv[1])
server.request("POST", "/v1/chat/completions", sys.stdin.buffer.read())
reply = server.getresponse()
print(json.dumps({**json.load(reply), "status": reply.status}))'`;

// Claude Code and Codex word the server's errors themselves: see tests/real/logins.test.ts.
describe.each([...PROVIDERS.filter(({ fileLine, noBudget }) => !fileLine && !noBudget), acme])("$id", (provider) => {
  async function scripted(handler: Handler, context = {}) {
    const { url, requests } = await (provider === acme ? startAcme : startProvider)(handler);
    vi.stubEnv(provider.server?.urlVariable ?? "ACME_URL", url);
    vi.stubEnv("JUDGE_COMMAND", `${RELAY} ${new URL(url).host}`);
    vi.stubEnv("ANTHROPIC_VERTEX_PROJECT_ID", "p");
    if (provider.keyVariable) vi.stubEnv(provider.keyVariable, KEY);
    const options = { spec: `${provider.id}/m`, providers: [acme], prices: { m: { input: 1, output: 10 } } };
    return { requests, ...(await open(options, context)) };
  }

  test("sends the model's name, the messages and the schema, and a reply is paid for once", async () => {
    const { model, requests } = await scripted(() => ({ text: "héllo", usage: { input: 1000, output: 200 } }));
    for (const _ of [1, 2])
      expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "héllo", stop: "complete" } });
    expect(requests).toMatchObject([{ model: "m", messages: [{ text: "Judge." }, { role: "user", text: "Q" }] }]);
    expect(JSON.stringify(requests[0].body)).toContain('"required":["met","probability"]');
    expect(model.usage()).toMatchObject({ requests: 1, input_tokens: 1000, output_tokens: 200, cost_usd: 0.003 });
  });

  test("never calls a reply that was cut off complete", async () => {
    const { model } = await scripted(() => truncated());
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { stop: "truncated" } });
  });

  test("outlasts a fault, and waits as long as a rate limit says", async () => {
    const { model, requests, pool } = await scripted(inTurn(serverError(), rateLimited(7), "fine"));
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "fine" } });
    expect(requests).toHaveLength(3);
    // A command has no headers to pass on.
    if (provider.id !== "command") expect(pool.rateLimitedSeconds()).toBeCloseTo(0.007, 3);
  });

  test("makes one request for each try, and stores no failure", async () => {
    const { model, requests, store } = await scripted(() => serverError());
    expect(await model.ask(request("Q"))).toMatchObject({ kind: "failed", detail: expect.stringContaining("broke") });
    expect([requests.length, store]).toEqual([5, new Map()]);
  });

  test("reports an overflow with the window", async () => {
    const { model } = await scripted(() => overflow(8192));
    expect(await model.ask(request("Q"))).toMatchObject({ kind: "overflow", limit: 8192 });
  });

  test("stops at a bad key", async () => {
    const { model, requests } = await scripted(() => badKey());
    await expect(model.ask(request("Q"))).rejects.toThrow(InputError);
    expect(requests).toHaveLength(1);
  });

  test.runIf(provider.keyVariable)("sends its key, and never repeats it", async () => {
    const { model, requests } = await scripted(() => httpError(401, `Wrong key ${KEY}`));
    await expect(model.ask(request("Q"))).rejects.toThrow("Wrong key [key]");
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
  });

  test("sends nothing that the budget does not cover", async () => {
    const { model, requests } = await scripted(() => "fine", { pool: new Pool({ budgetUsd: 1e-6 }) });
    expect([await model.ask(request("Q")), requests]).toEqual([{ kind: "over_budget" }, []]);
  });

  test("stops when it is aborted", async () => {
    const stop = new AbortController();
    const abortAndStall = () => {
      stop.abort("stopped");
      return stall("before");
    };
    const { model } = await scripted(abortAndStall, { signal: stop.signal });
    await expect(model.ask(request("Q"))).rejects.toBe("stopped");
  });
});
