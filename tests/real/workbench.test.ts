import { expect, onTestFinished, test } from "vitest";
import { benchScene, served, servedRun, storedLabels } from "../pages/view/support.js";
import { writeFiles } from "../support/files.js";
import { browser, eventually, inChromium, textOf } from "../support/pages.js";
import { leaf } from "../support/rubrics.js";

/** Tabs of one browser profile. The test fails if one throws, breaks its policy or asks another host for anything. */
async function profile(viewport = { width: 1300, height: 800 }) {
  const context = await browser.newContext({ viewport });
  context.setDefaultTimeout(30_000);
  const problems = [];
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("console", (message) => message.text().includes("Content Security") && problems.push(message.text()));
  context.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || problems.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  return async ({ url }, hash = "view=label") => {
    const page = await context.newPage();
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto(`${url}?run=.#${hash}`);
    await page.waitForSelector(".workbench");
    return page;
  };
}

const open = async (viewer, hash?) => (await profile())(viewer, hash);

/** The text of the marked line or block in front, once it has been scrolled to. */
const marked = (page) =>
  eventually(() =>
    page.evaluate(() => {
      const element = document.querySelector(".front .marked");
      const [own, frame] = [element, element?.closest("[role=document]")].map((each) => each?.getBoundingClientRect());
      return own && own.top >= frame.top && own.top < frame.bottom
        ? `${element.dataset.line ?? ""} ${element.textContent}`.trim()
        : null;
    }),
  );

/** Makes the server slow: the requests wait until `release` is called. `held` lists them. */
async function hold(page, pattern) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const held = [];
  await page.route(pattern, (route) => {
    held.push(route);
    return released.then(() => route.continue()).catch(() => {});
  });
  return { release, held };
}

async function labelling(more = {}) {
  const { run } = await (await benchScene(more)).grade();
  const viewer = await served(run);
  return { run, viewer, page: await open(viewer), stored: () => eventually(() => storedLabels(run)) };
}

inChromium(() => {
  test("the keyboard reaches the paper, the code, the whole log and the outputs, and no verdict shows", async () => {
    const page = await open((await servedRun()).viewer);
    await marked(page).toBe("2. Method");
    expect(await page.locator(".paper math msup").count()).toBe(1);
    await textOf(page, ".paper section + section").toContain("Use one seed.");
    await page.getByRole("document").getByRole("button", { name: "Figure 1" }).first().click();
    await eventually(() => page.$eval(".paper .marked img", (image) => image.naturalWidth)).toBe(1);

    await page.keyboard.press("2");
    await marked(page).toBe("701 def clip_gradients(norm):");
    await textOf(page, ".front .marked .hljs-keyword >> nth=0").toBe("def");
    // The judge cited train.py.
    expect(await page.locator("main").innerHTML()).not.toMatch(/Scripted\.|likely to be met|model\.fit|class="cite"/);
    await page.keyboard.type("fimport torch\n");
    await marked(page).toBe("1 import torch");
    await page.keyboard.press("Escape");

    await page.keyboard.type("j3");
    await textOf(page, '.front [data-line="5000"]').toBe("step 5000");
    await eventually(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe("reproduce.log");
    await page.keyboard.press("Home");
    await textOf(page, ".front .line >> nth=0").toBe("step 1");
    // Scrolling brings every line once, and drops those that are far behind.
    const lines = () => page.$$eval(".front .line", (all) => all.map(({ dataset }) => Number(dataset.line)));
    await eventually(async () => {
      await page.$eval(".front .lines", (box) => box.scrollTo(0, box.scrollHeight));
      return (await lines())[0];
    }).toBeGreaterThan(1);
    const numbers = await lines();
    expect(numbers).toEqual(numbers.map((_, at) => numbers[0] + at));
    await page.keyboard.type("fstep 3333\n");
    await marked(page).toBe("3333 step 3333");
    await page.keyboard.press("Escape");

    await page.keyboard.press("4");
    await textOf(page, ".glance table").toMatch(/accuracy\s+small\s+0\.78/);
    await eventually(() => page.getByAltText("out/curve.svg").evaluate((image) => image.naturalWidth)).toBe(40);
    await page.keyboard.press("s");
    await page.waitForSelector(".front .marked img");
  });

  test("in the Leaves tab a citation opens its file at its line, also on a narrow screen", async () => {
    const { viewer } = await servedRun();
    for (const width of [1500, 360]) {
      const page = await (await profile({ width, height: 700 }))(viewer, "leaf=clip");
      await page.getByRole("button", { name: "train.py:4" }).click();
      await marked(page).toMatch(/^4 +return model\.fit/);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });

  test("a changed file is named as changed, and a failed request can be made again", async () => {
    const { grade, submission } = await benchScene();
    const viewer = await served((await grade()).run);
    writeFiles(submission, { "train.py": "later = True\n" });
    const page = await open(viewer, "leaf=clip");
    await page.keyboard.press("e");
    await textOf(page, ".front .notice").toContain("train.py has changed since it was graded");
    await page.route("**/workbench/text*", (route) => route.fulfill({ status: 500, body: "The disk failed." }));
    await page.getByRole("button", { name: "reproduce.sh", exact: true }).click();
    await textOf(page, ".front .notice").toContain("The disk failed.");
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await textOf(page, ".front .line >> nth=0").toContain("seq");
  });

  test("with a slow server, every key counts in its order, and the verdict waits for the save", async () => {
    const { page, stored } = await labelling();
    await page.keyboard.press("y");
    await textOf(page, ".reveal").toContain("Saved.");
    const { release } = await hold(page, "**/api/**");
    await page.keyboard.type("ncnever called\njycsee the log\njyu");
    // What is typed into the search must not be taken for answers.
    await page.keyboard.type("fyes or no");
    await page.keyboard.press("Escape");
    await page.keyboard.press("k");
    await textOf(page, ".reveal").toBe("Saving…");
    expect(await page.getByLabel("Note").inputValue()).toBe("see the log");
    release();
    await textOf(page, "aside h2").toBe("2 labels");
    await stored().toEqual({ clip: [false, "never called"], falls: [true, "see the log"], tidy: [null, ""] });
    await textOf(page, ".reveal").toContain("Saved. The judge disagrees");
  });

  test("a note on an unanswered leaf outlasts stepping away, another tab of the page and a reload", async () => {
    const { page, stored } = await labelling();
    await page.keyboard.type("jcask the author");
    await page.getByRole("link", { name: "Overview" }).click();
    await stored().toEqual({ falls: [null, "ask the author"] });
    await page.getByRole("link", { name: "Label", exact: true }).click();
    await page.reload();
    await textOf(page, ".requirement h2").toContain("loss falls");
    await textOf(page, ".reveal").toMatch(/note is saved.*stays hidden/);
    await page.keyboard.press("n");
    await stored().toEqual({ falls: [false, "ask the author"] });
  });

  test("a second tab that is behind erases no note, and replaces no answer unseen", async () => {
    const { page, viewer, stored } = await labelling();
    const behind = await open(viewer);
    const { release, held } = await hold(behind, "**/api/run?*");
    // Polls go one at a time. Until one is held, an earlier one could still bring the first tab's note.
    await eventually(() => held.length).toBeGreaterThan(0);
    await page.keyboard.type("ycfirst\njy");
    await stored().toEqual({ clip: [true, "first"], falls: [true, ""] });
    await behind.keyboard.type("ycsecond\njn");
    await textOf(behind, "[role=alert]").toMatch(/Not saved: the answer "unmet".*tester labelled it met/);
    await stored().toEqual({ clip: [true, "first | second"], falls: [true, ""] });
    release();
    await textOf(behind, ".answers [aria-pressed=true]").toContain("Met");
    await behind.keyboard.press("n");
    await stored().toMatchObject({ falls: [false, ""] });
  });

  test("with a failing server, changes are kept, even through a reload, until they are saved", async () => {
    const { page, run, viewer, stored } = await labelling();
    await page.route("**/api/label", (route) => route.fulfill({ status: 500, body: "The disk is full." }));
    await page.keyboard.type("ncwhy\njy");
    await textOf(page, "[role=alert]").toMatch(/Not saved yet: 3 changes.*The disk is full/);
    await page.reload();
    await textOf(page, "[role=alert]").toContain("Not saved yet: 3 changes");
    await textOf(page, ".reveal").toBe("Saving…");
    await viewer.close();
    await page.unrouteAll();
    await textOf(page, "[role=alert]").toMatch(/3 changes.*does not answer/);
    expect(storedLabels(run)).toEqual({});
    await served(run, Number(new URL(viewer.url).port));
    await stored().toEqual({ clip: [false, "why"], falls: [true, ""] });
    await page.waitForSelector("[role=alert]", { state: "detached" });
  });

  test("a tab that opens while saves are failing does not later undo what the first tab did next", async () => {
    const { run } = await (await benchScene()).grade();
    const [viewer, openTab] = [await served(run), await profile()];
    const first = await openTab(viewer);
    await first.context().route("**/api/label", (route) => route.abort());
    await first.keyboard.press("y");
    const second = await openTab(viewer);
    await textOf(second, "[role=alert]").toContain("1 change");
    await first.keyboard.press("u");
    await first.route("**/api/label", (route) => route.continue());
    await eventually(() => storedLabels(run)).toEqual({ clip: [null, ""] });
    await first.context().unrouteAll();
    await second.waitForSelector("[role=alert]", { state: "detached" });
    expect(storedLabels(run)).toEqual({ clip: [null, ""] });
  });

  test("one key does not replace a measured value", async () => {
    const metric = { value: { file: "out/results.csv", column: "accuracy" }, sota: 1, direction: "higher" };
    const { run, viewer } = await servedRun({
      leaves: [leaf("Accuracy.", { id: "accuracy", metric, task_category: "Result Analysis" })],
    });
    const page = await open(viewer);
    await page.keyboard.type("ycseen\n");
    await textOf(page, ".labeller [role=alert]").toMatch(/measured.*replace it with 1/);
    await eventually(() => storedLabels(run)).toEqual({ accuracy: [null, "seen"] });
    await page.keyboard.press("r");
    await eventually(() => storedLabels(run)).toEqual({ accuracy: [true, "seen"] });
  });
});
