import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { leavesOf } from "../src/rubrics/index.js";
import { folder, PROJECT } from "./support/files.js";

const run = promisify(execFile);
const read = (...parts) => readFileSync(join(...parts), "utf8");

/** The cells of one of the paper's tables, by the name that a method has in the output. */
function paperTable(number) {
  const [, rows] = read(PROJECT, "rubrics/adaptive-restart/paper.md").split(`\nTable ${number}.`)[1].split("\n\n");
  const cells = rows.split("\n").map((row) => row.split("|").slice(1, -1));
  return cells
    .slice(2)
    .map(([name, ...values]) => [name.trim().toLowerCase().replace(" ", "_"), ...values.map(Number)]);
}

/** `cwd` holds the faithful code after it has run. */
function expectPublishedResults(cwd) {
  const exponents = JSON.parse(read(cwd, "results/exponents.json"));
  const rows = read(cwd, "results/iterations.csv").split("\n");
  const column = (method, at) => rows.filter((row) => row.startsWith(method)).map((row) => Number(row.split(",")[at]));
  const methods = Object.keys(exponents);
  expect(paperTable(1)).toEqual(methods.map((method) => [method, ...column(method, 2), exponents[method]]));
  expect(paperTable(2)).toEqual(methods.map((method) => [method, ...column(method, 3)]));
  for (const file of ["results/iterations.csv", "results/exponents.json"]) {
    expect(read(PROJECT, "submissions/committed-results", file)).toBe(read(cwd, file));
  }
}

test("the demo gives the paper's tables, tells the three submissions apart, and asks no model though one is set", async () => {
  let requests = 0;
  const server = createServer((_, response) => {
    requests++;
    response.writeHead(401).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const cwd = folder();
  const env = {
    ...process.env,
    XDG_CACHE_HOME: cwd,
    JUDGE_MODEL: "openai/gpt-5",
    OPENAI_API_KEY: "not-a-key",
    OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}`,
  };
  const args = [join(PROJECT, "scripts/demo.mjs"), "--sandbox", "none", "--no-salvage", "--out", "runs"];
  const { stdout } = await run(process.execPath, args, { cwd, env });

  const [faithful, bug, committed] = ["faithful", "subtle-bug", "committed-results"].map((name) => {
    const { range, tree } = JSON.parse(read(cwd, "runs", name, "grade.json"));
    const unmet = leavesOf(tree).filter(({ node }) => node.score === 0);
    return { range, unmet: unmet.map(({ node }) => node) };
  });
  expect(requests).toBe(0);
  expectPublishedResults(join(cwd, "runs/faithful/reproduction/files"));
  expect(faithful.unmet).toEqual([]);
  expect(faithful.range[0]).toBeCloseTo(0.88);
  expect(bug.unmet.map(({ id }) => id)).toEqual([
    "fixed-restart",
    "adaptive-restart",
    "square-root-rate",
    "restart-helps",
    "near-tuned",
    "no-ripples",
  ]);
  expect(bug.unmet[1].verdict.evidence).toMatchObject([{ path: "optimizers.py", verified: true }]);
  expect(committed.unmet.map((node) => node.task_category)).not.toContain("Code Development");
  expect(bug.range[1]).toBeLessThan(faithful.range[0]);
  expect(committed.range[1]).toBeLessThan(bug.range[0]);
  expect(stdout).toMatch(/^adaptive-restart +8\.0% +met +unmet +met$/m);
  expect(stdout).toMatch(/^stopping-rule .* awaits a model$/m);
}, 120_000);
