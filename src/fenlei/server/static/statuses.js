import { message } from "./messages.js";

export const STATUSES = {
  accepted: message("Accepted"),
  review: message("Needs review"),
  "no-evidence": message("No evidence"),
};
