import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Citation } from "../../../rubrics/index.js";
import type { GradeFields } from "../../../runs/index.js";
import { type Beside, useKeys, useModel } from "../../report/browser/index.js";
import type { Contents, FileEntry, Place, Shelf } from "../workbench/data.js";
import { Failure, Pending, type UrlOf, urlsOf, useFetched } from "./fetched.js";
import { openedAt, type Pane, paneOf, usePanes, whereIs } from "./panes.js";
import { PaperPane } from "./paper-pane.js";
import { useSearch } from "./search.js";
import { get, useIsLoaded } from "./server.js";
import { ShelfPane } from "./shelf-pane.js";

const PANES: [Pane, string][] = [
  ["paper", "Paper"],
  ["files", "Files"],
  ["log", "Log"],
  ["outputs", "Outputs"],
];
const NOTHING: Record<Shelf, string> = {
  files: "The submission has no files.",
  log: "This run has no log.",
  outputs: "This run wrote no files.",
};

/** Does nothing while the verdict is hidden, since the page then has no citations. */
function openNextCitation(): void {
  const links = [...document.querySelectorAll<HTMLElement>(".cite")];
  const next = links[(links.findIndex((link) => link.matches(":focus")) + 1) % links.length];
  next?.focus();
  next?.click();
}

interface WorkbenchProps {
  urlOf: UrlOf;
  /** The leaf's key. It is all that comes in of the leaf, so nothing here can give a verdict away. */
  leaf: string;
  /** The workbench puts its function for opening a citation here. */
  opener: RefObject<((citation: Citation) => void) | null>;
}

/** Puts the focus where the arrow keys scroll the pane in front, and back there when another file replaces that one. */
function useReadingFocus(box: RefObject<HTMLElement | null>): () => void {
  const [asked, setAsked] = useState<object>();
  useLayoutEffect(() => {
    if (!asked || !box.current) return;
    const focus = (): void =>
      box.current?.querySelector<HTMLElement>(".front [role=document]")?.focus({ preventScroll: true });
    const changes = new MutationObserver(() => document.activeElement === document.body && focus());
    changes.observe(box.current, { childList: true, subtree: true });
    focus();
    return () => changes.disconnect();
  }, [asked]);
  return () => setAsked({});
}

function Workbench({ urlOf, leaf, opener }: WorkbenchProps): VNode {
  const { grade } = useModel().run;
  const contents = useFetched<Contents>(urlOf("contents"));
  const inPaper = useFetched<Place[]>(urlOf("places", { leaf, among: "paper" }));
  // The first answer means reading the files, which must not hold up what can be shown at once.
  const isLoaded = useIsLoaded();
  const inFiles = useFetched<Place[]>(
    isLoaded && contents.data && !contents.data.problem ? urlOf("places", { leaf, among: "files" }) : null,
  );
  const places = [...(inPaper.data ?? []), ...(inFiles.data ?? [])];
  const { visited, shelf, where, bringUp, move } = usePanes(leaf, inPaper.data, inFiles.data);
  const [chosen, setChosen] = useState<Place>();
  const [typed, setTyped] = useState("");
  const search = useSearch(urlOf, shelf, typed.trim(), (hit) => move(shelf, openedAt(hit)));
  const [box, field] = [useRef<HTMLElement>(null), useRef<HTMLInputElement>(null)];
  const focusOnText = useReadingFocus(box);
  useLayoutEffect(() => setTyped(""), [leaf]);

  function show(pane: Pane): void {
    bringUp(pane);
    focusOnText();
  }
  function go(place: Place | undefined): void {
    if (!place) return;
    setChosen(place);
    setTyped("search" in place ? place.search : "");
    if (!("search" in place)) move(paneOf(place), whereIs(place));
    show(paneOf(place));
  }
  opener.current = async (citation) => {
    const file = await get<FileEntry>(urlOf("file", { path: citation.path })).catch(() => null);
    move(file?.shelf ?? "files", openedAt(citation, citation.quote.split("\n").length));
    box.current?.scrollIntoView({ block: "nearest" });
  };
  const place = chosen ? places.indexOf(chosen) : -1;
  useKeys({
    ...Object.fromEntries(PANES.map(([pane], at) => [at + 1, () => show(pane)])),
    // At once, or the next letters could be taken for answers.
    f() {
      field.current?.focus();
      field.current?.select();
    },
    e: openNextCitation,
    s: () => go(places[(place + 1) % places.length]),
    a: () => go(places.at(Math.max(0, place) - 1)),
  });
  function onSearchKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.shiftKey ? -1 : 1 }[event.key];
    if (step || event.key === "Escape") event.preventDefault();
    if (step) search.step(step);
    if (event.key !== "Escape") return;
    field.current?.blur();
    focusOnText();
  }

  function contentOf(pane: Pane): VNode {
    if (pane === "paper") return <PaperPane urlOf={urlOf} at={where.paper} />;
    if (!contents.data) return <Pending {...contents} />;
    if (contents.data.problem) return <Failure retry={contents.retry}>{contents.data.problem}</Failure>;
    if (contents.data.counts[pane] === 0 && !where[pane])
      return (
        <p class="empty">
          {grade?.reproduction || pane === "files" ? NOTHING[pane] : "Nothing was run for this grade."}
        </p>
      );
    const hits = pane === shelf ? search.list : null;
    return (
      <ShelfPane
        urlOf={urlOf}
        shelf={pane}
        contents={contents.data}
        opened={where[pane]}
        open={(to) => move(pane, to)}
        hits={hits}
      />
    );
  }
  const classOf = (pane: Pane): string =>
    `pane${pane === visited.at(-1) ? " front" : ""}${pane === shelf ? " second" : ""}`;
  const failed = [inPaper, inFiles].find(({ problem }) => problem);

  return (
    <section ref={box} class="card workbench" aria-label="The paper and the files">
      <div class="bench">
        <div class="panes">
          {PANES.map(([pane, name], at) => (
            <button key={pane} type="button" aria-pressed={pane === visited.at(-1)} onClick={() => show(pane)}>
              {name} <kbd>{at + 1}</kbd>
            </button>
          ))}
          <input
            ref={field}
            type="search"
            aria-label={`Find in the ${shelf}`}
            placeholder={`Find in the ${shelf} (f)`}
            maxLength={500}
            value={typed}
            onInput={({ currentTarget }) => {
              setTyped(currentTarget.value);
              bringUp(shelf);
            }}
            onKeyDown={onSearchKey}
          />
        </div>
        <div class="chips places">
          <span class="note">
            Look at <kbd>s</kbd>
          </span>
          {places.map((each, at) => (
            <button
              key={at}
              type="button"
              class={`chip ${"search" in each ? "word" : "block" in each ? "block" : "file"}`}
              title={each.why}
              aria-pressed={at === place}
              onClick={() => go(each)}
            >
              {each.name}
            </button>
          ))}
          {inPaper.data && inFiles.data && places.length === 0 && (
            <span class="note">The leaf's words point nowhere.</span>
          )}
          {failed && (
            <button type="button" class="chip" title={failed.problem} onClick={failed.retry}>
              Some places did not come. Ask again
            </button>
          )}
        </div>
        {PANES.map(([pane]) => (
          <div key={pane} class={classOf(pane)} data-pane={pane}>
            {visited.includes(pane) && contentOf(pane)}
          </div>
        ))}
      </div>
    </section>
  );
}

/** Null for a tree that another tool graded, which does not say where its files are. */
export function useBeside(run: string, grade: GradeFields | null | undefined): Beside | null {
  const opener = useRef<((citation: Citation) => void) | null>(null);
  if (!grade) return null;
  // Another grade in the same folder can have other files.
  const key = [grade.submission.digest, grade.stamp.rubric_hash, grade.reproduction?.duration_seconds].join();
  return {
    draw: ({ node }) => <Workbench key={key} urlOf={urlsOf(run)} leaf={node.key} opener={opener} />,
    open: (citation) => opener.current?.(citation),
  };
}
