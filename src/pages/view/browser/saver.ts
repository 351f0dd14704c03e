import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../../common/errors.js";
import type { GradedNode } from "../../../rubrics/index.js";
import type { Labelling, LabelParts } from "../data.js";
import { Outbox } from "./outbox.js";
import { post } from "./server.js";

export interface Saver {
  outbox: Outbox;
  /** The label as the person has left it, whether or not the server has answered yet. */
  labelOf(node: GradedNode): LabelParts & { isAnswerSaved: boolean; isSaved: boolean };
  change(node: GradedNode, part: Partial<LabelParts>): void;
  drawSample(size: number): Promise<void>;
  isDrawing: boolean;
  drawingProblem: string | null;
}

/** Null until there is something to label. */
export function useSaver(
  run: string,
  labelling: Labelling | null | undefined,
  refresh: () => Promise<void>,
): Saver | null {
  const [, setVersion] = useState({});
  const [isDrawing, setDrawing] = useState(false);
  const [drawingProblem, setDrawingProblem] = useState<string | null>(null);
  const folder = labelling?.folder;
  const outbox = useMemo(() => {
    const on = { change: () => setVersion({}), save: () => void (made?.waiting.length === 0 && refresh()) };
    const made: Outbox | null = folder ? new Outbox(run, `unsaved ${folder}`, on) : null;
    return made;
  }, [folder]);
  const leaves = useMemo(() => new Map(labelling?.leaves.map((leaf) => [leaf.key, leaf])), [labelling]);
  useEffect(() => {
    // The browser keeps unsaved changes for this address only, and the next viewer may get another port.
    const warn = (event: Event): void => void (outbox?.waiting.length && event.preventDefault());
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [outbox]);
  if (!outbox || !labelling) return null;

  const labelOf: Saver["labelOf"] = ({ key, override }) => {
    const [saved, leaf] = [outbox.saved.get(key), leaves.get(key)];
    const shown = { met: override ? override.score === 1 : null, note: leaf?.note ?? override?.note ?? "" };
    const isNewer = saved && saved.revision > labelling.revision && saved.fingerprint === leaf?.fingerprint;
    const { met, note } = isNewer ? saved : shown;
    const changes = outbox.waiting.flatMap(({ change }) => (change.key === key ? change : []));
    const answer = changes.findLast((change) => change.met !== undefined);
    return {
      met: answer?.met === undefined ? met : answer.met,
      note: changes.findLast((change) => change.note !== undefined)?.note ?? note,
      isAnswerSaved: !answer,
      isSaved: changes.length === 0,
    };
  };
  return {
    outbox,
    labelOf,
    change(node, part) {
      const { met, note } = labelOf(node);
      const was = part.note === undefined ? { met } : { note };
      outbox.add({ key: node.key, fingerprint: leaves.get(node.key)?.fingerprint ?? "", ...part, was });
    },
    async drawSample(size) {
      setDrawing(true);
      setDrawingProblem(await post("/api/sample", { run, size }).then(() => null, messageOf));
      await refresh();
      setDrawing(false);
    },
    isDrawing,
    drawingProblem,
  };
}
