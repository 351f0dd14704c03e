// A request names a file by its path in the run's list. It never becomes a path on disk by itself.
import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { validate } from "../../../common/data.js";
import { InputError } from "../../../common/errors.js";
import { formatBytes } from "../../../common/format.js";
import { imageType, visibleText } from "../../../judge/index.js";
import type { ListedFile } from "../../../runs/index.js";
import type { ServedFiles } from "../catalog.js";
import { type HttpResponse, json, Refusal } from "../http.js";
import type { Handler } from "../routes.js";
import type { Bench, Benches } from "./bench.js";
import type { Contents, FileEntry, TextPart } from "./data.js";
import { contentsOf, listFolder, onShelf } from "./folders.js";
import { highlight } from "./highlight.js";
import { type Position, positionIn, readFilePart, readTextPart } from "./part.js";
import { search } from "./search.js";
import { endingOf, entryOf, plainPath, type Store } from "./store.js";
import { tableOf } from "./tables.js";

const LARGEST_PICTURE_BYTES = 64 * 2 ** 20;
/** A drawing can hold a script, which must not run if the picture is opened by itself. */
const PICTURE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const querySchema = z.object({
  run: z.string(),
  path: z.string().default(""),
  shelf: z.enum(["files", "log", "outputs"]).default("files"),
  most: z.coerce.number().int().positive().default(200),
  q: z.string().max(500).default(""),
  after: z
    .string()
    .regex(/^\d+:\d+$/)
    .nullable()
    .default(null),
  leaf: z.string().default(""),
  among: z.enum(["paper", "files"]).default("paper"),
});

type Query = z.infer<typeof querySchema> & { position: Position };
type Route = (bench: Bench, query: Query, request: IncomingMessage) => Promise<HttpResponse>;

function picture(body: Buffer): HttpResponse {
  if (body.toString("latin1", 0, 5) === "%PDF-") return { type: "application/pdf", body };
  const subtype = imageType(body)?.slice("image/".length) ?? "svg+xml";
  return { type: `image/${subtype}`, body, headers: { "content-security-policy": PICTURE_POLICY } };
}

async function partOf(store: Store, file: ListedFile, position: Position): Promise<TextPart> {
  const text = await store.text(file);
  if ("location" in text) {
    const part = await readFilePart(text.location, position, file.sha256);
    return { ...part, lines: part.lines.map(store.mask) };
  }
  const lines = text.lines.map(visibleText);
  const part = await readTextPart(Buffer.from(lines.map((line) => `${line}\n`).join("")), position);
  const first = (part.line ?? 1) - 1;
  return { ...part, markup: highlight(plainPath(file), lines)?.slice(first, first + part.lines.length) };
}

const ROUTES: Record<string, Route> = {
  async contents(bench) {
    try {
      return json(contentsOf((await bench.store()).list.files));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return json({ ...contentsOf([]), problem: error.message } satisfies Contents);
    }
  },

  paper: async (bench) => json(await bench.paper()),
  figure: async (bench, { path }) => picture(await bench.figure(path)),
  places: async (bench, { leaf, among }) => json(await bench.places(leaf, among)),

  async folder(bench, { shelf, path, most }) {
    return json(listFolder(onShelf((await bench.store()).list.files, shelf), path, most));
  },

  async file(bench, { path }) {
    const size = bench.citedDocument(path)?.length;
    if (size !== undefined) return json({ path, size, shelf: "files", form: "text" } satisfies FileEntry);
    return json(entryOf((await bench.store()).find(path)));
  },

  async text(bench, { path, position }) {
    const [store, document] = [await bench.store(), bench.citedDocument(path)];
    return json(
      await (document ? readTextPart(Buffer.from(document), position) : partOf(store, store.find(path), position)),
    );
  },

  async table(bench, { path }) {
    const store = await bench.store();
    const file = store.find(path);
    const text = await store.text(file);
    const lines = "lines" in text ? text.lines : (await partOf(store, file, {})).lines;
    return json(tableOf(endingOf(file), lines, "lines" in text));
  },

  async picture(bench, { path }) {
    const store = await bench.store();
    const file = store.find(path);
    if (!["picture", "pdf"].includes(entryOf(file).form)) throw new Refusal(400, `${path} is not a picture.`);
    if (file.size > LARGEST_PICTURE_BYTES)
      throw new Refusal(
        413,
        `${path} is ${formatBytes(file.size)}, and pictures are shown up to ${formatBytes(LARGEST_PICTURE_BYTES)}.`,
      );
    if (file.secret) throw new Refusal(403, `${path} may hold a secret, so it is not shown.`);
    return picture(await store.bytes(file));
  },

  async search(bench, { shelf, q: query, after }, { socket }) {
    if (query.trim() === "") throw new Refusal(400, "Give something to search for.");
    const store = await bench.store();
    return json(
      await search(store, onShelf(store.list.files, shelf), { query, after, isWanted: () => !socket.destroyed }),
    );
  },
};

export function workbenchRoutes(catalog: ServedFiles, benches: Benches): Record<string, Handler> {
  return Object.fromEntries(
    Object.entries(ROUTES).map(([name, route]) => [
      `GET /api/workbench/${name}`,
      async (written: URLSearchParams, request: IncomingMessage) => {
        const query = {
          ...validate(querySchema, Object.fromEntries(written), "The request"),
          position: positionIn(written),
        };
        return route(await benches.of(query.run, await catalog.run(query.run)), query, request);
      },
    ]),
  );
}
