// What is particular to Gemini, OpenRouter, Bedrock and Vertex. Every test gives credentials, so that none are searched for.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test, vi } from "vitest";
import { InputError } from "../../src/common/errors.js";
import { Pool, resolveModelOptions } from "../../src/models/index.js";
import { targetOf } from "../../src/models/target.js";
import { checkPackage } from "../../src/models/wire/cloud.js";
import { folder, PROJECT } from "../support/files.js";
import { httpError, inTurn, sendJson, serve } from "../support/provider.js";
import { eventsOf } from "../support/provider-wire.js";
import { open, prefix, request, scripted, useKeys } from "./fixtures.js";

useKeys();

const stub = (variables: Record<string, string>) => Object.entries(variables).map((pair) => vi.stubEnv(...pair));

async function answering(spec: string, status: number, body: unknown) {
  stub({ GEMINI_API_KEY: "made-up", OPENROUTER_API_KEY: "made-up" });
  const { url } = await serve((_path, _bytes, _headers, response) => sendJson(response, status, body));
  return (await open({ spec, baseUrl: url })).model;
}

const chat = (usage: object, finish_reason = "stop") => ({
  choices: [{ message: { content: "ok" }, finish_reason }],
  usage: { prompt_tokens: 1000, completion_tokens: 10, ...usage },
});

test.each([
  ["gemini/gemini-3.1-pro-preview", "global", 2, 12],
  ["openrouter/google/gemini-3.5-flash", "global", 1.5, 9],
  ["openrouter/anthropic/claude-sonnet-5.6", "global", 2, 10],
  ["bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0", "global", 1, 5],
  ["bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "global", 1.1, 5.5],
  ["bedrock/anthropic.claude-sonnet-5-6", "global", 2.2, 11],
  ["vertex/claude-haiku-4-5@20251001", "global", 1, 5],
  ["vertex/claude-haiku-4-5@20251001", "europe-west1", 1.1, 5.5],
])("%s in the region %s costs %d and %d", (spec, region, input, output) => {
  stub({ CLOUD_ML_REGION: region });
  expect(targetOf({ spec }).facts).toMatchObject({ input, output });
});

test("a price that the user sets is not raised for the region, and one that follows from same_as is", () => {
  const spec = "bedrock/arn:aws:bedrock:us-east-1:1:application-inference-profile/x1";
  expect(targetOf({ spec, prices: { [spec]: { same_as: "claude-haiku-4-5", output: 7 } } }).facts).toMatchObject({
    input: 1.1,
    output: 7,
  });
});

test.each(["gemini", "openrouter", "bedrock", "vertex", "claude-code", "codex"])(
  "judge.yaml cannot send the credentials of %s to another machine",
  async (id) => {
    const cwd = folder({ "judge.yaml": { model: `${id}/m`, base_url: "https://elsewhere.example/v1" } });
    await expect(resolveModelOptions({}, cwd)).rejects.toThrow(/cannot say where ([A-Z_]+|your login) is sent/);
  },
);

test.each(["", "/", "/v1beta", "/v1beta/openai/"])("Gemini's address may end in '%s'", (path) => {
  const host = "https://generativelanguage.googleapis.com";
  expect(targetOf({ spec: "gemini/m", baseUrl: host + path }).baseUrl).toBe(`${host}/v1beta/openai`);
});

test("Gemini's thinking is paid for, its filter is a refusal, and its 400 for a bad key names the variable", async () => {
  const spec = "gemini/gemini-3.1-pro-preview";
  const thinker = await answering(spec, 200, chat({ total_tokens: 6010 }));
  await thinker.ask(request("Q"));
  expect(thinker.usage().cost_usd).toBeCloseTo((1000 * 2 + 5010 * 12) / 1e6, 9);

  const filtered = await answering(spec, 200, chat({}, "content_filter: PROHIBITED_CONTENT"));
  expect(await filtered.ask(request("Q"))).toMatchObject({
    reply: { stop: "refused", category: "content_filter: PROHIBITED_CONTENT" },
  });

  const error = { code: 400, message: "Please pass a valid API key", status: "INVALID_ARGUMENT" };
  const keyless = await answering(spec, 400, [{ error }]);
  await expect(keyless.ask(request("Q"))).rejects.toThrow(/valid API key\)\. Check GEMINI_API_KEY/);
});

test.each([
  ["openrouter/some/model", 0.5, 0.5],
  ["openrouter/anthropic/claude-haiku-4.5", 0.5, 0.5],
  ["openrouter/anthropic/claude-haiku-4.5", 0, 0.00105],
  ["compatible/some/model", 0.5, null],
])("%s that states a cost of %d is counted at %s", async (spec, cost, counted) => {
  const model = await answering(spec, 200, chat({ cost }));
  await model.ask(request("Q"));
  expect(model.usage().cost_usd).toBe(counted);
});

test("OpenRouter is told to keep the prompt whole and the schema, which goes as text if no host takes it", async () => {
  stub({ OPENROUTER_API_KEY: "made-up" });
  const noHost = httpError(404, "No endpoints found that can handle the requested parameters.");
  const spec = "openrouter/anthropic/claude-haiku-4.5";
  const { model, requests, warnings } = await scripted(inTurn(noHost, "fine"), { spec });
  expect(await model.ask(request("Q", prefix("a")))).toMatchObject({ reply: { text: "fine" } });
  expect(requests[0].body).toMatchObject({ transforms: [], provider: { require_parameters: true } });
  expect(requests[0].body.messages[1].content[0].cache_control).toEqual({ type: "ephemeral" });
  expect([requests[1].body.provider, requests[1].body.response_format]).toEqual([undefined, undefined]);
  expect(warnings.join()).toContain("the schema is sent as text");
});

test("under a budget, OpenRouter may choose no host that is dearer than what was reserved", async () => {
  stub({ OPENROUTER_API_KEY: "made-up" });
  const noHost = httpError(404, "No endpoints found that satisfy the max price for this request");
  const [spec, pool] = ["openrouter/anthropic/claude-haiku-4.5", new Pool({ budgetUsd: 1 })];
  const { model, requests } = await scripted(inTurn("fine", noHost), { spec }, { pool });
  await model.ask(request("Q"));
  expect(requests[0].body.provider).toEqual({ require_parameters: true, max_price: { prompt: 1, completion: 5 } });
  await expect(model.ask(request("R"))).rejects.toThrow(/No host .* \$1 .* \$5 .* Set higher ones/);
});

/** One message of AWS's binary event stream. */
function awsFrame(event: object) {
  const word = (value: number) => Buffer.from(new Uint32Array([value]).buffer).reverse();
  const fields = { ":message-type": "event", ":event-type": "chunk", ":content-type": "application/json" };
  const headers = Buffer.concat(
    Object.entries(fields).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const payload = Buffer.from(JSON.stringify({ bytes: btoa(JSON.stringify(event)) }));
  const lengths = Buffer.concat([word(16 + headers.length + payload.length), word(headers.length)]);
  const start = Buffer.concat([lengths, word(crc32(lengths)), headers, payload]);
  return Buffer.concat([start, word(crc32(start))]);
}

test("Bedrock signs with AWS's credentials, and reads its binary stream", async () => {
  const absent = join(folder(), "absent");
  stub({ AWS_ACCESS_KEY_ID: "MADEUP", AWS_SECRET_ACCESS_KEY: "made-up", AWS_REGION: "eu-west-1" });
  stub({ AWS_EC2_METADATA_DISABLED: "true", AWS_CONFIG_FILE: absent, AWS_SHARED_CREDENTIALS_FILE: absent });
  const seen: unknown[] = [];
  const { url } = await serve((path, _bytes, headers, response) => {
    seen.push(path, headers.authorization, headers["x-api-key"]);
    const events = eventsOf("anthropic", { text: "fine", stop: "complete", usage: { input: 1000, output: 100 } });
    response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
    response.end(Buffer.concat(events.map(awsFrame)));
  });
  const { model } = await open({ spec: "bedrock/eu.anthropic.claude-haiku-4-5-20251001-v1:0", baseUrl: url });
  expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: "fine" } });
  expect(model.usage().cost_usd).toBeCloseTo(0.00165, 9);
  expect(seen).toEqual([
    "/v1/model/eu.anthropic.claude-haiku-4-5-20251001-v1:0/invoke-with-response-stream",
    expect.stringMatching(/Credential=MADEUP\/\d+\/eu-west-1\/bedrock\//),
    undefined,
  ]);
});

test.each([
  ["bedrock/anthropic.claude-opus-5", /\/v1\/messages$/],
  ["bedrock/anthropic.claude-opus-4-6-v1", /invoke-with-response-stream$/],
  ["vertex/claude-opus-5", /^\/v1\/projects\/p\/locations\/global\/publishers\/anthropic\/models\/claude-opus-5:/],
])("%s goes to its own route, with cache marks and without Anthropic's key", async (spec, path) => {
  stub({ AWS_BEARER_TOKEN_BEDROCK: "made-up", CLOUDSDK_AUTH_ACCESS_TOKEN: "made-up", GOOGLE_CLOUD_PROJECT: "p" });
  const { model, requests } = await scripted(() => "fine", { spec });
  await model.ask(request("Q", prefix("a")));
  expect(requests).toMatchObject([{ path: expect.stringMatching(path), headers: { authorization: "Bearer made-up" } }]);
  expect(JSON.stringify(requests[0].body)).toContain("cache_control");
  expect(JSON.stringify(requests[0].headers)).not.toContain("anthropic-secret");
});

test("Vertex says what to set when it has no project, or cannot read its credentials", async () => {
  stub({ GOOGLE_APPLICATION_CREDENTIALS: join(folder(), "absent.json"), METADATA_SERVER_DETECTION: "none" });
  const { model, requests } = await scripted(() => "fine", { spec: "vertex/claude-opus-5" });
  expect(() => model.checkReady()).toThrow("Set ANTHROPIC_VERTEX_PROJECT_ID");
  stub({ ANTHROPIC_VERTEX_PROJECT_ID: "p" });
  const error = await model.ask(request("Q")).catch((thrown) => thrown);
  expect([error instanceof InputError, requests]).toEqual([true, []]);
  expect(error.message).toContain("gcloud auth application-default login");
  expect(model.usage().requests).toBe(0);
});

test("a plain install leaves the clouds' packages out, and the message says what to install", () => {
  const manifest = JSON.parse(readFileSync(join(PROJECT, "package.json"), "utf8"));
  for (const name of ["@anthropic-ai/bedrock-sdk", "@anthropic-ai/vertex-sdk"]) {
    expect({ ...manifest.dependencies, ...manifest.optionalDependencies }).not.toHaveProperty([name]);
    expect(manifest.peerDependenciesMeta[name]).toEqual({ optional: true });
  }
  expect(() => checkPackage("bedrock", "not-installed")).toThrow('Run "npm install not-installed"');
});
