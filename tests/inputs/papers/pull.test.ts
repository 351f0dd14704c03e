import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { getOrInsert } from "../../../src/common/collections.js";
import { sha256 } from "../../../src/common/hash.js";
import { createHttp, pullPapers } from "../../../src/inputs/papers/index.js";
import { judge } from "../../support/cli.js";
import { folder } from "../../support/files.js";

vi.stubEnv("no_proxy", "127.0.0.1");

const LARGE = {
  "papers/a/paper.md": "0123456789".repeat(5000),
  "papers/a-b/assets/fig #1.png": "figure",
  "judge_eval/a/0/submission.tar": "archive",
};
const PLAIN = {
  "papers/a/rubric.json": "r".repeat(2000),
  "papers/a/blacklist.txt": "",
  "papers/a-b/rubric.json": "{}",
  "papers/a-b/blacklist.txt": "",
  "judge_eval/a/0/grading/expected_result.json": "[]",
  "splits/all.txt": "a\na-b\n",
};
const PAPER = `/object/${sha256(LARGE["papers/a/paper.md"])}`;

/** Git itself works out the hashes, so that ours are checked against the real thing. */
function makeTree(large) {
  const pointers = Object.entries(large).map(([path, text]) => [
    path,
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(text)}\nsize ${text.length}\n`,
  ]);
  const blobs = { ...PLAIN, ...Object.fromEntries(pointers) };
  const options = { cwd: folder(blobs), env: { PATH: process.env.PATH } };
  const git = (...args: string[]) => execFileSync("git", args, options).toString().trim();
  git("init", "-qb", "main");
  git("add", "-A");
  const tree = git("write-tree");
  const entries = git("ls-tree", "-rtl", tree)
    .split("\n")
    .map((line) => {
      const [, mode, type, sha, size, path] = /(\S+) (\S+) (\S+) +(\S+)\t(.*)/.exec(line);
      return { path, mode, type, sha, ...(type === "blob" && { size: Number(size) }) };
    });
  return { blobs, tree, entries };
}

const trees = new Map();

/** `intercept` may answer a request itself, by returning something. */
async function github(intercept = (_request, _response, _count): unknown => undefined, large = LARGE) {
  const { blobs, tree, entries } = structuredClone(getOrInsert(trees, large, () => makeTree(large)));
  const [requests, batches] = [[], []];
  const objectsByUrl = new Map(Object.values(large).map((text) => [`/object/${sha256(text)}`, text]));
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    requests.push({ url, range: headers.range });
    if (intercept(request, response, requests.filter((seen) => seen.url === url).length)) return;
    if (url === `/api/v3/repos/o/r/git/trees/${tree}?recursive=1`)
      return response.end(JSON.stringify({ tree: entries }));
    if (url === "/o/r.git/info/lfs/objects/batch" && headers.accept === "application/vnd.git-lfs+json") {
      const objects = (await json(request)).objects.map((object) => ({
        ...object,
        actions: { download: { href: `${mirror}/object/${object.oid}`, header: { signed: `${batches.length}` } } },
      }));
      batches.push(objects.length);
      return response.end(JSON.stringify({ objects: objects.reverse() }));
    }
    const text = headers.signed
      ? objectsByUrl.get(url)
      : blobs[decodeURIComponent(url.replace("/raw/o/r/c0ffee/data/", ""))];
    const from = Number(/\d+/.exec(headers.range ?? "0")[0]);
    if (text === undefined) response.writeHead(404).end();
    else response.writeHead(headers.range ? 206 : 200).end(text.slice(from));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const [mirror, dir] = [`http://127.0.0.1:${server.address().port}`, folder()];
  const pin = { repository: "o/r", commit: "c0ffee", folders: [{ from: "data", tree, to: "" }] };
  const pull = (options = {}) => pullPapers({ mirror, dir, pin, firstRetryMs: 1, ...options });
  return { pull, dir, mirror, requests, batches, entries };
}

function filesIn(dir: string) {
  const paths = readdirSync(dir, { recursive: true }).filter((path) => /^[^.].*\.\w+$/.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), "utf8")]));
}

const sendStart = (response, length: number) => response.write(LARGE["papers/a/paper.md"].slice(0, length)) || true;

test("fetches blobs and LFS objects, then only what is missing or changed", async () => {
  const { pull, dir, requests } = await github();
  const events = [];
  const result = await pull({ onProgress: (event) => events.push(event) });
  const total = Object.values({ ...PLAIN, ...LARGE }).join("").length;
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
  expect(result).toMatchObject({ papers: ["a", "a-b"], files: 9, fetched_files: 9, fetched_bytes: total });
  expect(events.at(-1)).toEqual({ type: "count", unit: "bytes", done: total, total });

  requests.length = 0;
  expect(await pull()).toMatchObject({ fetched_files: 0 });
  expect(requests).toEqual([]);

  writeFileSync(join(dir, "papers/a/rubric.json"), "x".repeat(2000));
  expect(await pull()).toMatchObject({ fetched_files: 1 });
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
});

test("can take some papers only, and leave out the archives", async () => {
  const { pull, dir } = await github();
  await pull({ papers: ["a"], archives: false });
  const expected = Object.keys({ ...PLAIN, ...LARGE }).filter((path) => !/a-b|\.tar/.test(path));
  expect(Object.keys(filesIn(dir)).sort()).toEqual(expected.sort());
  await expect(pull({ papers: ["a-c"] })).rejects.toThrow('no paper "a-c". Did you mean "a-b"?');
});

test("an interrupted pull shows no half paper, and continues from the byte where it stopped", async () => {
  const { pull, dir, requests } = await github(
    ({ url }, response, count) => url === PAPER && count === 1 && sendStart(response, 30_000),
  );
  const [controller, reason] = [new AbortController(), new Error("stop")];
  const onProgress = ({ unit, done }) => unit === "bytes" && done >= 30_000 && controller.abort(reason);
  await expect(pull({ signal: controller.signal, onProgress })).rejects.toBe(reason);
  expect(existsSync(join(dir, "papers/a/paper.md")) || existsSync(join(dir, "papers/a/rubric.json"))).toBe(false);
  await pull();
  expect(requests.filter(({ url }) => url === PAPER).map(({ range }) => range)).toEqual([undefined, "bytes=30000-"]);
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
});

test("gets past errors, a rate limit, a dropped connection, a cut reply and an ignored range", async () => {
  const { pull, dir } = await github(({ url }, response, count) => {
    if (url !== PAPER) return count === 1 && response.writeHead(503).end();
    if (count === 1) return response.writeHead(429, { "retry-after": "0" }).end();
    if (count === 2) return response.destroy();
    return response.end(LARGE["papers/a/paper.md"].slice(0, count === 3 ? 100 : undefined));
  });
  await pull();
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
});

test("asks Git LFS once for each hundred objects, and not again for a download that is repeated", async () => {
  const figures = Array.from({ length: 101 }, (_, n) => [`papers/a/assets/${n}.png`, `figure ${n}`]);
  const large = { ...LARGE, ...Object.fromEntries(figures), "papers/a/assets/copy.png": "figure 0" };
  const { pull, dir, batches } = await github(
    ({ url }, response, count) => url === PAPER && count === 1 && response.writeHead(503).end(),
    large,
  );
  await pull();
  expect(batches).toEqual([100, 4]);
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...large });
});

test("addresses that have expired are renewed by one call", async () => {
  const { pull, dir, batches } = await github(
    ({ headers }, response) => headers.signed === "0" && response.writeHead(403).end("Request has expired"),
  );
  await pull();
  expect(batches).toEqual([3, 3]);
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
});

test.each([
  [429, {}, ""],
  [403, {}, '{"message":"API rate limit exceeded"}'],
  [403, { "retry-after": "0.06" }, ""],
])("a rate limit is waited out, and the wait is announced (%#)", async (status, headers, body) => {
  const times = [];
  const { pull, dir } = await github(
    ({ url }, response) =>
      url.endsWith("/batch") && times.push(performance.now()) === 1 && response.writeHead(status, headers).end(body),
  );
  const stages = [];
  await pull({ onProgress: ({ type, message }) => type === "stage" && stages.push(message) });
  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThan(50);
  expect(stages.filter((stage) => stage.startsWith("Rate limited"))).toHaveLength(1);
  expect(filesIn(dir)).toEqual({ ...PLAIN, ...LARGE });
});

test("a download that had begun before a rate limit also waits for its end", async () => {
  const order = [];
  const { mirror } = await github(({ url }, response) => response.writeHead(order.push(url) === 1 ? 429 : 200).end());
  let announce: () => void;
  const limited = new Promise<void>((resolve) => {
    announce = resolve;
  });
  const onProgress = ({ type }) => (type === "stage" ? announce() : order.push("waiting"));
  const http = await createHttp({ onProgress }, 5);
  onTestFinished(() => http.close());
  await Promise.all([
    http.retrying("one", () => http.request(`${mirror}/file`)),
    http.retrying("another", () => limited.then(() => http.request(`${mirror}/file`))),
  ]);
  expect(order).toEqual(["/file", "waiting", "waiting", "/file", "/file"]);
});

test.each([
  ["/batch", 403, "Forbidden", /answered 403\./],
  [PAPER, 200, "x".repeat(50_000), /paper\.md: what arrived does not match its hash/],
  [PAPER, 200, "x".repeat(50_001), /paper\.md: the reply is longer/],
  [PAPER, 500, "", /paper\.md: 127\S+ answered 500/],
  ["/papers/a/rubric.json", 200, "x".repeat(2000), /rubric\.json: what arrived does not match its hash/],
  ["/batch", 200, '{"objects":[{"error":{"code":403,"message":"over quota"}}]}', /does not offer it \(over quota\)/],
])("a file that never comes right is a fault (%#)", async (ending, status, body, message) => {
  const { pull, dir } = await github(
    ({ url }, response) => url.endsWith(ending) && response.writeHead(status).end(body),
  );
  await expect(pull()).rejects.toMatchObject({ name: "FaultError", message: expect.stringMatching(message) });
  expect({ ...PLAIN, ...LARGE }).toMatchObject(filesIn(dir));
  expect(existsSync(join(dir, "papers/a/rubric.json"))).toBe(false);
});

test.each([
  ["an escaping path", (entries) => entries.push({ ...entries.at(-1), path: "../out.txt" })],
  ["an added file", (entries) => entries.push({ ...entries.at(-1), path: "splits/more.txt" })],
  ["a missing file", (entries) => entries.pop()],
  ["another hash", (entries) => Object.assign(entries.at(-1), { sha: "0".repeat(40) })],
])("a listing with %s is refused before any download", async (_, change) => {
  const { pull, entries, requests } = await github();
  change(entries);
  await expect(pull()).rejects.toThrow("not that of the pinned commit");
  expect(requests).toHaveLength(1);
});

test("the command exits 3 on a long rate limit, and says how long", async () => {
  const { mirror, requests } = await github((_, response) => response.writeHead(403, { "retry-after": "1800" }).end());
  const { code, stderr } = await judge(["papers", "pull", "--mirror", mirror]);
  expect([code, requests.length]).toEqual([3, 1]);
  expect(stderr).toContain("asks for a wait of 30m");
});

test("the command lists pulled papers", async () => {
  const { pull } = await github();
  const cwd = folder();
  await pull({ dir: join(cwd, ".cache/rubric-judge/paperbench") });
  const { papers } = (await judge(["papers", "list", "--json"], { cwd })).json();
  expect(papers.filter(({ origin }) => origin === "pulled").map(({ id }) => id)).toEqual(["a", "a-b"]);
  expect((await judge(["papers", "list"], { cwd })).stdout).toMatch(/^a-b +pulled +a-b$/m);
});
