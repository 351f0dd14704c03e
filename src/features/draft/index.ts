export { type DraftOptions, draftRubric, estimateDraft } from "./draft.js";
export { initPaper } from "./init.js";
