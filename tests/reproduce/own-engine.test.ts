import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadPlugins } from "../../src/cli/flags/load-plugins.js";
import { grade, gradeSuite } from "../../src/index.js";
import { sandboxSettings } from "../../src/reproduce/index.js";
import { textOf } from "../docs/pages.js";
import { judge } from "../support/cli.js";
import { folder } from "../support/files.js";
import { runsScripts } from "./contract.js";

const EXAMPLE = /`polite.mjs`:\s+```js\n(.*?)^```/ms.exec(textOf("docs/extending.md"))?.[1] ?? "";
const { polite } = await import(`data:text/javascript;base64,${Buffer.from(EXAMPLE).toString("base64")}`);
const saved = () => join(folder({ "polite.mjs": EXAMPLE }), "polite.mjs");

/** The one leaf is met only if both the script and the rule's command ran at the lowest priority. */
function scene() {
  const check = { command: 'test "$(cat priority) $(nice)" = "19 19"' };
  const leaf = {
    id: "a",
    requirements: "It was polite.",
    weight: 1,
    sub_tasks: [],
    task_category: "Code Execution",
    check,
  };
  const root = folder({
    "quiet/paper.md": "# Quiet",
    "quiet/rubric.json": { id: "root", requirements: "All.", weight: 1, sub_tasks: [leaf] },
    "repo/reproduce.sh": "nice > priority",
  });
  return { root, paper: join(root, "quiet"), submission: join(root, "repo"), out: join(root, "out"), models: ["none"] };
}

describe.skipIf(process.platform !== "linux")("the manual's engine", () => {
  runsScripts({
    sharesProcess: true,
    get flags() {
      return ["--plugin", saved(), "--sandbox", "polite"];
    },
  });

  test("is short, and grades as a value, of which only the name is stored", async () => {
    expect(EXAMPLE.split("\n").length).toBeLessThan(40);
    const result = await grade({ ...scene(), sandbox: { engine: polite, gpus: 0 } });
    expect(result).toMatchObject({ score: 1, stamp: { engine: "polite" } });
    expect(result.warnings.join()).toContain("There is no sandbox");
    expect(JSON.parse(JSON.stringify(sandboxSettings({ engine: polite })))).toEqual({
      ...sandboxSettings(),
      engine: "polite",
    });
  });

  test("reaches a suite's attempts and reproductions", async () => {
    const { root, paper, out } = scene();
    const command = "nice > agent; echo 'nice > priority' > reproduce.sh";
    const source = join(
      folder({ "agents.yaml": { papers: [paper], agents: [{ name: "a", command }] } }),
      "agents.yaml",
    );
    const alone = gradeSuite({ source, out, models: ["none"], sandbox: { engine: polite } });
    await expect(alone).rejects.toThrow("sandbox.plugin");
    const flags = [
      "--out",
      out,
      "--model",
      "none",
      "--gpus",
      "0",
      "--plugin",
      saved(),
      "--sandbox",
      "polite",
      "--json",
    ];
    const result = await judge(["suite", source, ...flags], { cwd: root });
    expect(result.json().entries).toMatchObject([{ status: "done", score: 1 }]);
    expect(readFileSync(join(out, result.json().entries[0].run, "../submission/agent"), "utf8")).toBe("19\n");
  });
});

test.each([
  ["polite", 'There is no sandbox engine "polite"'],
  [{ ...polite, name: "docker" }, '"docker" is taken'],
  [{ ...polite, isolates: undefined }, '"isolates"'],
])("the engine %j is refused", (engine, words) => {
  expect(() => sandboxSettings({ engine })).toThrow(words);
});

test("a plugin's engine is checked, and --sandbox lists it among the choices", async () => {
  const broken = join(folder({ "p.mjs": 'export const engines = [{ name: "a" }];' }), "p.mjs");
  await expect(loadPlugins([broken], [])).rejects.toThrow("An engine in");
  const args = ["reproduce", "--submission", "repo", "--out", "out", "--plugin", saved(), "--sandbox", "polit"];
  expect(await judge(args)).toMatchObject({ code: 2, stderr: expect.stringContaining("bwrap, none, polite.") });
});
