// Speaking to the server. Whatever goes wrong becomes an error that says what to do.

import { query } from "./address.js";

const STOPPED = "phasemem ui is no longer running. Start it again, and open the address that it prints.";
const RESTARTED = "phasemem ui has been started again, at a new address. Open the one that it printed.";

async function answerTo(path, options) {
  const stopped = () => Promise.reject(new Error(STOPPED));
  const response = await fetch(path, options).catch(stopped);
  const body = await response.text().catch(stopped);
  if (response.status === 401) throw new Error(RESTARTED);
  if (!response.headers.get("Content-Type")?.startsWith("application/json")) {
    throw new Error(response.status === 413 ? "That is too long to keep. One sentence will do." : STOPPED);
  }
  const answer = JSON.parse(body);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const api = (route, asked = {}) => answerTo(`api/${route}?${query(asked)}`);

export function post(route, fields) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  // Under the page's own policy, some browsers would give the origin as "null".
  return answerTo(`api/${route}`, { ...options, referrerPolicy: "strict-origin" });
}
