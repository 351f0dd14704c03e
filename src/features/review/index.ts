export { arenaPlace, isOwnWork, reviewerName } from "./authors.js";
export { estimateFolder, type FolderResult, type FolderReview, holdsManyPapers, reviewFolder } from "./folder.js";
export { loadPreset, type Preset } from "./preset.js";
export { checkReviewers, estimateReview, type ReviewOptions, type ReviewResult, review } from "./review.js";
export { OUTSIDE_FILE, REVIEWS_FILE, readReviews, type StoredReviews, storedDecision } from "./stored.js";
export { withReview } from "./subject.js";
