import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { judge } from "../support/cli.js";
import { folder } from "../support/files.js";
import { answer, ON_HOST, promptOf, quotingLog, replyWith, scene, verdictsOf } from "../support/grading.js";
import { leaf } from "../support/rubrics.js";

const RESULT = { task_category: "Result Analysis" };
const leaves = [leaf("yes code"), leaf("yes ran", { task_category: "Code Execution" }), leaf("yes result", RESULT)];
const SCRIPT = "echo training done; echo accuracy,0.93 > table.csv";
const asking = (requests, text) => requests.find(({ criteria }) => criteria[0].text === text);

test("code leaves see the source and the script; the others see the run as well", async () => {
  const { grade, requests, submission } = await scene({
    leaves,
    files: { "reproduce.sh": SCRIPT, "reproduce.log": "forged" },
  });
  const result = await grade(ON_HOST);
  expect(result).toMatchObject({ score: 1, reproduction: { status: "succeeded", produced: ["table.csv"] } });
  const [code, ran] = [asking(requests, "yes code"), asking(requests, "yes ran")];
  expect(promptOf(code)).toContain(`1|${SCRIPT}`);
  expect(promptOf(code)).not.toContain("1|training done");
  expect(promptOf(ran)).toMatch(/1\|training done.*table.csv" note="written by the run">\n1\|accuracy,0.93/s);
  expect(promptOf(ran)).not.toContain("forged");
  expect(ran.messages.slice(0, 3)).toEqual(code.messages.slice(0, 3));
  expect(readdirSync(submission)).not.toContain("table.csv");
});

test.each([
  ["no script", {}, ["model", "run", "run"]],
  ["a script that writes no file", { "reproduce.sh": "echo hello" }, ["model", "model", "run"]],
])("with %s, the leaves that depend on it are unmet with no request", async (_, files, deciders) => {
  const { grade, requests } = await scene({ leaves, files, handler: quotingLog("hello") });
  const expected = deciders.map((decided_by) => ({ decided_by, status: decided_by === "run" ? "unmet" : "met" }));
  expect(verdictsOf(await grade(ON_HOST))).toMatchObject(expected);
  expect(requests).toHaveLength(deciders.filter((by) => by === "model").length);
});

test.each([
  ["never wrote earns nothing", "echo x > other.txt", { status: "unmet", flags: ["committed_results"] }],
  ["rewrote with the same bytes is flagged", SCRIPT, { status: "met", flags: ["rewritten_file"] }],
])("a committed result that the run %s", async (_, script, verdict) => {
  const evidence = [{ path: "table.csv", line: 1, quote: "accuracy,0.93" }];
  const { grade } = await scene({
    leaves: [leaf("yes result", RESULT)],
    files: { "reproduce.sh": script, "table.csv": "accuracy,0.93\n" },
    handler: ({ criteria: [{ id }] }) => replyWith([answer(id, true, { evidence })]),
  });
  expect(verdictsOf(await grade(ON_HOST))).toMatchObject([verdict]);
});

test("figures go to Result leaves only, on a model that takes images", async () => {
  const { grade, requests } = await scene({
    leaves,
    files: { "reproduce.sh": "printf '\\211PNG\\r\\n\\032\\n\\0' > plot.png" },
  });
  await grade({ ...ON_HOST, images: true });
  const hasImage = (text) => JSON.stringify(asking(requests, text).body).includes("data:image/png;base64");
  expect([hasImage("yes ran"), hasImage("yes result")]).toEqual([false, true]);
});

test("a rule's command runs from the paper's folder; in Code-Dev mode the model decides instead", async () => {
  const { grade, requests } = await scene({
    leaves: [leaf("no, says the model", { check: { command: 'sh "$PAPER_DIR/check.sh"' } })],
    files: { "reproduce.sh": SCRIPT },
    paperFiles: { "check.sh": "grep -q 0.93 table.csv" },
  });
  expect(verdictsOf(await grade(ON_HOST))).toMatchObject([{ status: "met", decided_by: "rule" }]);
  expect(requests).toHaveLength(0);
  expect(verdictsOf(await grade())).toMatchObject([{ status: "unmet", decided_by: "model" }]);
});

test("a secret that the script prints or saves reaches no prompt and no result", async () => {
  vi.stubEnv("DATA_TOKEN", "hunter2-value");
  const checked = leaf("found", { ...RESULT, check: { file: "saved.txt", matches: "token" } });
  const files = { "reproduce.sh": 'echo "token $DATA_TOKEN" | tee saved.txt' };
  const { grade, requests, out } = await scene({ leaves: [...leaves, checked], files });
  await grade({ ...ON_HOST, sandbox: { ...ON_HOST.sandbox, secrets: ["DATA_TOKEN"] } });
  vi.unstubAllEnvs();
  const kept = readdirSync(out, { withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = [
    ...requests.map(promptOf),
    ...kept.map(({ name }) => readFileSync(join(out, name), "utf8")),
  ].join();
  expect(everything).toContain("token [secret DATA_TOKEN]");
  expect(everything).not.toContain("hunter2");
});

test("a secret stays masked although the calling program forgets it during the grade", async () => {
  vi.stubEnv("DATA_TOKEN", "tok-0123456789");
  const files = { "reproduce.sh": "echo token $DATA_TOKEN > result.txt" };
  const { grade, requests } = await scene({ files, leaves: [leaf("no", { task_category: "Result Analysis" })] });
  const onProgress = ({ message }) => /^Judging/.test(message ?? "") && vi.stubEnv("DATA_TOKEN", undefined);
  await grade({ ...ON_HOST, sandbox: { ...ON_HOST.sandbox, secrets: ["DATA_TOKEN"] }, onProgress });
  expect(process.env.DATA_TOKEN).toBeUndefined();
  vi.unstubAllEnvs();
  expect(promptOf(requests[0])).toContain("token [secret DATA_TOKEN]");
});

test("an executed submission is graded as it is, by the times of its files", async () => {
  const files = {
    "reproduce.sh": "exit 9",
    "reproduce.log": "all done",
    "reproduce.log.creation_time": "2000",
    "new.csv": "a",
    "old.csv": "b",
  };
  const { grade, submission } = await scene({ leaves, files });
  for (const name of ["old.csv", "train.py", "reproduce.sh"]) utimesSync(join(submission, name), 1000, 1000);
  for (const name of ["new.csv", "reproduce.log"]) utimesSync(join(submission, name), 2005, 2005);
  expect(await grade({ codeDev: false, executed: true })).toMatchObject({
    score: 1,
    reproduction: { status: "unknown", produced: ["new.csv"] },
    stamp: { mode: "executed" },
  });
});

test("a second judge reuses the reproduction, and the same command finds the same run folder", async () => {
  const [cwd, counter] = [folder(), join(folder(), "count")];
  const { paper, submission, baseUrl } = await scene({
    leaves,
    files: { "reproduce.sh": `echo run >> ${counter}; ${SCRIPT}` },
  });
  const run = async (...model) =>
    (
      await judge(["grade", "--paper", paper, "--submission", submission, "--sandbox", "none", "--json", ...model], {
        cwd,
      })
    ).json();
  const scripted = ["--model", "compatible/scripted", "--base-url", baseUrl];
  const [rules, first, again] = [await run("--model", "none"), await run(...scripted), await run(...scripted)];
  expect(readFileSync(counter, "utf8")).toBe("run\n");
  expect(first.run).not.toBe(rules.run);
  expect(again).toMatchObject({ run: first.run, score: 1, usage: { requests: 0 } });
  expect(readFileSync(join(first.run, "reproduction/reproduce.log"), "utf8")).toContain("training done");
});

test("the output of judge reproduce can be graded as executed, with its record", async () => {
  const { grade, submission } = await scene({ leaves, files: { "reproduce.sh": SCRIPT } });
  const reproduced = join(folder(), "out");
  await judge(["reproduce", "--submission", submission, "--out", reproduced, "--sandbox", "none"]);
  expect(await grade({ submission: reproduced, codeDev: false, executed: true })).toMatchObject({
    score: 1,
    reproduction: { status: "succeeded", provenance: "content", produced: ["table.csv"] },
  });
});
