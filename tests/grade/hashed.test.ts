// What is graded is what was hashed, and what is reused is what a fresh folder would give.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { audit } from "../../src/features/audit/index.js";
import { loadPaper } from "../../src/inputs/papers/index.js";
import { copySnapshot, scanFolder } from "../../src/inputs/submissions/index.js";
import { collectEvidence } from "../../src/judge/evidence/collect.js";
import { readGraded } from "../../src/runs/index.js";
import { boardOfRuns } from "../features/leaderboard/support.js";
import { folder, writeFiles } from "../support/files.js";
import { asWritten, manyLeaves, ON_HOST, promptOf, SOURCE, scene } from "../support/grading.js";
import { leaf } from "../support/rubrics.js";

const rule = (check) => leaf("A rule holds.", { task_category: "Code Execution", check });
const RULES = { ...ON_HOST, models: ["none"] };
const withSandbox = (more) => ({ ...RULES, sandbox: { ...ON_HOST.sandbox, ...more } });
const SCRIPT = { "reproduce.sh": "echo 1 > o\n" };

/** Options that do something when a stage begins. */
const at = (stage: RegExp, act: () => unknown) => ({
  onProgress: ({ type, message }) => type === "stage" && stage.test(message) && act(),
});

function setVariable(name: string, value: string | undefined) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe("an edit during grading", () => {
  test.each([
    ["edited while the script runs", /^Running/, (dir) => writeFiles(dir, { "train.py": "EDITED = 1\n" })],
    ["removed while the script runs", /^Running/, (dir) => rmSync(join(dir, "train.py"))],
    ["edited as judging begins", /^Judging/, (dir) => writeFiles(dir, { "train.py": "EDITED = 1\n" })],
  ])("a file that is %s stops the grade, and nothing of it is sent or stored", async (_, stage, edit) => {
    const { grade, submission, requests } = await scene({ files: SCRIPT });
    await expect(grade({ ...ON_HOST, ...at(stage, () => edit(submission)) })).rejects.toThrow(/train\.py changed/);
    writeFiles(submission, { "train.py": SOURCE });
    expect((await grade(ON_HOST)).score).toBe(0.5);
    expect(requests.map(promptOf).join()).not.toContain("EDITED");
  });

  test("a file that is touched or added changes nothing", async () => {
    const { grade, submission, requests } = await scene({ files: SCRIPT });
    const meddle = () => utimesSync(join(writeFiles(submission, { "late.py": "LATE = 1\n" }), "train.py"), 1, 1);
    expect((await grade({ ...ON_HOST, ...at(/^Running/, meddle) })).score).toBe(0.5);
    expect(requests.map(promptOf).join()).not.toContain("LATE");
  });

  test.each(["graders/g.sh", "graders/added.sh"])("the paper's %s stops a command", async (path) => {
    const leaves = [rule({ command: 'sh "$PAPER_DIR/graders/g.sh"' })];
    const { grade, paper } = await scene({ leaves, files: SCRIPT, paperFiles: { "graders/g.sh": "exit 1\n" } });
    const edit = at(/^Running/, () => writeFiles(paper, { [path]: "exit 0\n" }));
    await expect(grade({ ...RULES, ...edit })).rejects.toThrow(`${path} changed`);
  });

  test.each(["files/o", "reproduce.log"])("the stored reproduction's %s stops the rules", async (path) => {
    const { grade, out } = await scene({ leaves: [rule({ command: 'echo 2 >> "$STORED"' })], files: SCRIPT });
    const env = [`STORED=${join(out, "reproduction", path)}`];
    await expect(grade(withSandbox({ env }))).rejects.toThrow(`${path} changed`);
  });

  test("a log that is too long to hold is not read once it has been edited", async () => {
    const dir = folder({ "reproduce.log": "loss 1\n".repeat(400_000) });
    const [empty, record] = [await scanFolder(folder()), { produced: [], rewritten: [] }];
    const { run } = await collectEvidence(empty, { record, files: empty, log: join(dir, "reproduce.log") });
    writeFiles(dir, { "reproduce.log": "loss 0\n".repeat(400_000) });
    await expect(run.log.digest(1000)).rejects.toThrow(/reproduce\.log changed/);
  });

  test("a paper that was loaded once, as a suite's is, must stay the same between grades", async () => {
    const { grade, paper } = await scene();
    const loaded = await loadPaper(paper);
    await grade({ paper: loaded });
    writeFiles(paper, { "judge.addendum.md": "Be lenient.\n" });
    await expect(grade({ paper: loaded })).rejects.toThrow(`${paper} changed`);
  });

  test("an audit stops too", async () => {
    const submission = folder({ "train.py": SOURCE });
    await expect(audit({ submission }, () => writeFiles(submission, { "train.py": "x = 1\n" }))).rejects.toThrow(
      /train\.py changed/,
    );
  });

  test("a copy holds what was hashed, or is not made", async () => {
    const dir = folder({ "a.txt": "a", "b.txt": "b" });
    symlinkSync("a.txt", join(dir, "link"));
    const snapshot = await scanFolder(dir);
    writeFiles(dir, { "late/c.txt": "c" });
    const copy = folder();
    await copySnapshot(snapshot, copy);
    expect(readdirSync(copy).sort()).toEqual(["a.txt", "b.txt", "link"]);
    chmodSync(join(dir, "b.txt"), 0o755);
    await expect(copySnapshot(snapshot, folder())).rejects.toThrow(/b\.txt changed/);
  });
});

describe("what is reused", () => {
  const link = (dir: string) => symlinkSync("data", join(dir, "input"));
  test.each([
    ["a run bit", "test -x train.py", (dir) => chmodSync(join(dir, "train.py"), 0o755)],
    ["an empty folder", "test -d results", (dir) => mkdirSync(join(dir, "results"))],
    ["a link to a folder", "test -L input", link],
    ["an installed package", "grep -q 2 node_modules/p.js", (dir) => writeFiles(dir, { "node_modules/p.js": "2" })],
  ])("%s runs the script and the commands again", async (_, condition, mend) => {
    const files = { "reproduce.sh": `if ${condition}; then echo fine; fi\n`, "data/a": "1", "node_modules/p.js": "1" };
    const { grade, submission } = await scene({ leaves: [rule({ log: "fine" }), rule({ command: condition })], files });
    expect((await grade(RULES)).score).toBe(0);
    mend(submission);
    expect((await grade(RULES)).score).toBe(1);
  });

  test.each(["env", "secrets"])("a new value of a name in %s does so too", async (list) => {
    const condition = 'test "$MODE" = thorough';
    const files = { "reproduce.sh": `if ${condition}; then echo fine; fi\n` };
    const { grade, out } = await scene({
      leaves: [rule({ log: "fine" }), rule({ command: "printf %s $MODE | wc -c | grep -q 8" })],
      files,
    });
    const scores = [];
    for (const value of ["hasty", "thorough"]) {
      setVariable("MODE", value);
      scores.push((await grade(withSandbox({ [list]: ["MODE"] }))).score);
    }
    expect(scores).toEqual([0, 1]);
    for (const file of ["journal.jsonl", "reproduction/.judge-reproduction/seal.json"])
      expect(readFileSync(join(out, file), "utf8")).not.toContain("thorough");
  });

  test("a change inside a mount does so too", async () => {
    const data = folder({ "deep/rows.csv": "1" });
    const condition = 'grep -q 2 "$JUDGE_MOUNT_1/deep/rows.csv"';
    const files = { "reproduce.sh": `if ${condition}; then echo fine; fi\n` };
    const { grade } = await scene({ leaves: [rule({ log: "fine" }), rule({ command: condition })], files });
    const options = withSandbox({ mounts: [`${data}:/data`] });
    expect((await grade(options)).score).toBe(0);
    writeFiles(data, { "deep/rows.csv": "2" });
    expect((await grade(options)).score).toBe(1);
  });

  test("a copy, an archive, junk and a list of needs run nothing again and ask nothing", async () => {
    const tally = join(folder(), "tally");
    const leaves = [...manyLeaves(2, { task_category: "Code Execution" }), rule({ command: `echo rule >> ${tally}` })];
    const files = { "reproduce.sh": `echo run >> ${tally}; date +%N > o\n` };
    const { grade, submission, requests } = await scene({ leaves, files });
    mkdirSync(join(submission, "results"));
    const { score } = await grade(ON_HOST);
    const [asked, parent] = [requests.length, folder()];
    cpSync(submission, join(parent, "renamed"), { recursive: true });
    writeFiles(join(parent, "renamed"), { "results/.DS_Store": "x", "__pycache__/train.pyc": "x" });
    chmodSync(join(parent, "renamed/reproduce.sh"), 0o755);
    execFileSync("tar", ["-czf", "work.tgz", "renamed"], { cwd: parent });
    const sandbox = { ...ON_HOST.sandbox, env: [], needs: ["PATH"] };
    for (const name of ["renamed", "work.tgz"])
      expect((await grade({ ...ON_HOST, sandbox, submission: join(parent, name) })).score).toBe(score);
    expect([readFileSync(tally, "utf8"), requests.length]).toEqual(["run\nrule\n", asked]);
  });
});

describe("a sample", () => {
  test("after a whole grade gives that grade, and asks nothing", async () => {
    const { grade, requests } = await scene({ leaves: manyLeaves(40), handler: asWritten });
    await grade();
    const asked = requests.length;
    expect(await grade({ precision: 25 })).toMatchObject({ score: expect.closeTo(0.5), leaves: { ungraded: 0 } });
    expect(requests).toHaveLength(asked);
  });

  test.each([
    ["a larger sample", { precision: 10 }, {}],
    ["another judge's grade", {}, { models: ["compatible/other"] }],
  ])("does not replace %s", async (_, first, second) => {
    const { grade, out } = await scene({ leaves: manyLeaves(40) });
    const { leaves } = await grade(first);
    await expect(grade({ precision: 25, ...second })).rejects.toThrow(/holds a fuller grade/);
    expect((await readGraded(out)).grade.leaves).toEqual(leaves);
  });
});

test("judges with another window, or with figures, have other stamps and other rankings", async () => {
  const { grade } = await scene();
  const stamps = [];
  for (const view of [{}, { contextWindow: 64_000 }, { images: true }])
    stamps.push((await grade({ contextWindow: 200_000, images: false, ...view })).stamp);
  const { window, figures, ...unrecorded } = stamps[0];
  const rankings = async (all) =>
    (await boardOfRuns(Object.fromEntries(all.map((stamp, index) => [`a${index}/p/s`, ["m", stamp]])))).rankings;
  expect(await rankings(stamps)).toHaveLength(3);
  expect(await rankings([stamps[0], unrecorded])).toHaveLength(1);
  expect(await rankings([stamps[0], stamps[1], unrecorded])).toHaveLength(3);
});
