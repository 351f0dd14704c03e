// Judges that are programs. PATH holds only stand-ins here: tests/real/logins.test.ts has the real ones.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FaultError, InputError } from "../../src/common/errors.js";
import { inspectProcess } from "../../src/common/processes.js";
import { Pool, resolveModelOptions } from "../../src/models/index.js";
import { asOneTurn } from "../../src/models/wire/coding-program.js";
import { folder } from "../support/files.js";
import { message, open, request, useKeys } from "./fixtures.js";

useKeys();

async function commanded(command: string, options = {}, context = {}) {
  vi.stubEnv("JUDGE_BACKOFF_MS", "1");
  vi.stubEnv("JUDGE_COMMAND", command);
  return (await open({ spec: "command/m", ...options }, context)).model;
}

test("a command gets the request in an empty folder that is then removed, and what it prints is the reply", async () => {
  const model = await commanded("pwd; ls -A; cat");
  const answer = await model.ask(request("$(touch x) é"));
  const [cwd, body, ...rest] = answer.reply.text.split("\n");
  expect([existsSync(cwd), rest]).toEqual([false, []]);
  expect(JSON.parse(body)).toMatchObject({
    model: "m",
    messages: [{ content: "Judge." }, { content: "$(touch x) é" }],
  });
  expect(model.usage()).toMatchObject({ estimated_requests: 1, cost_usd: null });
});

test("neither a model's name nor judge.yaml can supply the command", async () => {
  const marker = join(folder(), "ran");
  const options = await resolveModelOptions({}, folder({ "judge.yaml": { model: `command/touch ${marker}` } }));
  await expect((await open(options)).model.ask(request("Q"))).rejects.toThrow("Put it in JUDGE_COMMAND");
  await (await commanded("echo fine", options)).ask(request("Q"));
  expect(existsSync(marker)).toBe(false);
  const inFile = folder({ "judge.yaml": { model: "command", command: "true" } });
  await expect(resolveModelOptions({}, inFile)).rejects.toThrow(InputError);
});

test("another command is not served the first one's replies", async () => {
  const store = new Map();
  for (const word of ["one", "two"]) {
    const model = await commanded(`echo ${word}`, {}, { store });
    expect(await model.ask(request("Q"))).toMatchObject({ reply: { text: word } });
    expect(model.identity).not.toContain("echo");
  }
});

test.each([
  ["echo half; echo 'out of memory' >&2; exit 3", "it ended with exit code 3: out of memory"],
  ["echo half; kill -9 $$", "it ended with SIGKILL"],
  ["true", "the command printed nothing"],
])("what `%s` prints is no reply", async (command, detail) => {
  const unread = request("Q".repeat(200_000));
  expect(await (await commanded(command)).ask(unread)).toEqual({ kind: "failed", detail });
});

test.each(["./judge.sh", "cat prompt.txt"])("`%s` is told about the empty folder", async (command) => {
  vi.stubEnv("LC_ALL", "C");
  await expect((await commanded(command)).ask(request("Q"))).rejects.toThrow(/cannot be run.*whole paths/);
});

test("a command that is stopped takes what it started with it", async () => {
  const [file, stop] = [join(folder({ pid: "" }), "pid"), new AbortController()];
  const model = await commanded(`sleep 600 & echo $! > ${file}; wait`, {}, { signal: stop.signal });
  const asked = model.ask(request("Q")).catch((reason) => reason);
  await vi.waitUntil(() => readFileSync(file, "utf8"), 20_000);
  stop.abort("stopped");
  expect(await asked).toBe("stopped");
  await vi.waitUntil(async () => !(await inspectProcess(Number(readFileSync(file, "utf8")))), 20_000);
});

test("a conversation becomes one message, and the shared part ends where the last prefix does", () => {
  const turns = [message("user", "paper", true), message("user", "code", true), message("assistant", "A")];
  const { instructions, parts, shared } = asOneTurn([message("system", "Judge."), ...turns, message("user", "Q")]);
  expect([instructions, shared]).toEqual(["Judge.", 2]);
  expect(parts.map(({ text }) => text).join("")).toBe("paper\n\ncode\n\n[You replied:]\nA\n[End of your reply]\n\nQ");
});

const printing = (...records: object[]) =>
  `printf '%s\\n' ${records.map((record) => `'${JSON.stringify(record)}'`).join(" ")}`;

async function standIn(id: string, script: string | null, context = {}) {
  const name = id.replace("-code", "");
  const catalog = `[ "$1" != debug ] || { ${printing({ models: [{ slug: "m" }] })}; exit; }`;
  const bin = folder({ "auth.json": {}, ...(script && { [name]: `#!/bin/sh\n${catalog}\n${script}\n` }) });
  if (script) chmodSync(join(bin, name), 0o755);
  for (const variable of ["PATH", "HOME", "CODEX_HOME"]) vi.stubEnv(variable, bin);
  return (await open({ spec: `${id}/${id === "codex" ? "gpt-6.1-sol" : "claude-opus-5"}` }, context)).model;
}

const LIMITED = { type: "rate_limit_event", rate_limit_info: { status: "rejected", rateLimitType: "five_hour" } };

test.each([
  ["claude-code", null, InputError, "npm install -g @anthropic-ai/claude-code"],
  ["codex", null, InputError, "npm install -g @openai/codex"],
  ["claude-code", "echo unknown option >&2; exit 1", InputError, /unknown option\)\. Update it/],
  ["codex", "echo unexpected argument >&2; exit 2", InputError, /unexpected argument\)\. Update it/],
  ["claude-code", printing({ type: "system", subtype: "init", tools: ["Bash"] }), InputError, /tools.*\(Bash\)/],
  ["codex", printing({ type: "item.started", item: { type: "command_execution" } }), InputError, /has tools/],
  ["claude-code", printing({ type: "result", result: "Not logged in" }), InputError, "claude auth login"],
  ["claude-code", printing(LIMITED, { type: "result", result: "resets 5pm" }), FaultError, /5pm.*same command/],
  ["codex", printing({ type: "turn.failed", error: { message: "You hit your usage limit." } }), FaultError, "resets"],
])("%s ends the run in its own words (%#)", async (id, script, kind, words) => {
  const asked = (await standIn(id, script)).ask(request("Q"));
  await expect(asked).rejects.toThrow(kind);
  await expect(asked).rejects.toThrow(words);
});

test.each(["claude-code", "codex"])("%s is unpriced, though its model is not, and takes no budget", async (id) => {
  const model = await standIn(id, "exit 1", { pool: new Pool({ budgetUsd: 5 }) });
  expect(model.estimate([request("Q")]).cost_usd).toBeNull();
  expect(() => model.checkReady()).toThrow(/cannot be kept with/);
});

test("a shared part that ends in an image gets a text to carry its mark", () => {
  const figures = { role: "user", cache: true, parts: [{ type: "image", mediaType: "image/png", base64: "" }] };
  const { parts, shared } = asOneTurn([figures, message("user", "Q")]);
  expect(parts.slice(0, shared).map(({ type }) => type)).toEqual(["image", "text"]);
});
