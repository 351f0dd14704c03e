export { Card, Header, Table, Tags, Title } from "../components/parts.js";
export { StateNotes, StateTags } from "../components/state.js";
export type { StateNote } from "../data.js";
export { correctedHeadline, headlineOf } from "../describe.js";
export { judgedScore, type ReportLeaf } from "../leaves.js";
export { App } from "./app.js";
export { type Beside, BesideContext } from "./beside.js";
export { Judgement, Requirement } from "./detail.js";

export { useKeys } from "./keys.js";
export { useModel } from "./model.js";
export { Bar, Prose, Score, Sign, usePaged } from "./parts.js";
export { useKept, usePlace } from "./place.js";
export { amendRoute, linkTo, useRoute } from "./route.js";
