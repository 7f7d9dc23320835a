// The verdicts on some pairs. Each shows at once and is saved in its turn; one that is refused is taken off again.

import { post } from "./api.js";

let saving = Promise.resolve();
let unsaved = 0;

export const allSaved = () => saving;

window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

function fields(pair, { ruling, chosen }) {
  const was = pair.saved.ruling;
  return {
    old: pair.old.id,
    new: pair.new[chosen]?.id,
    ...ruling,
    was_verdict: was?.verdict,
    was_by: was?.by,
    was_reason: was?.reason,
  };
}

// It sends `change` when a write has ended, and `refused` before that if the write failed.
export class Verdicts extends EventTarget {
  #undoable = [];
  // The file of the last write, and what kept that from being passed on.
  path = null;
  notes = [];

  // In a pair, `chosen` is which of the new items its ruling is about, and `saved` is what the file has.
  constructor(pairs) {
    super();
    this.pairs = pairs.map((pair) => ({
      ...pair,
      chosen: 0,
      reason: pair.ruling?.reason ?? "",
      saved: { ruling: pair.ruling, chosen: 0 },
    }));
  }

  get canUndo() {
    return this.#undoable.length > 0;
  }

  get isSaving() {
    return unsaved > 0;
  }

  // With no verdict, it takes the pair's back.
  rule(pair, verdict) {
    const { ruling, chosen } = pair;
    const isSame = verdict === ruling?.verdict;
    // The reason for one verdict is none for another.
    if (!isSame && pair.reason === ruling?.reason) pair.reason = "";
    if (isSame && ruling.by === "person" && pair.reason === ruling.reason) return;
    this.#undoable.push({ pair, ruling, chosen });
    this.#set(pair, verdict ? { verdict, by: "person", reason: pair.reason, day: isSame ? ruling.day : "" } : null);
  }

  // Returns the pair that it concerns.
  undo() {
    const { pair, ruling, chosen } = this.#undoable.pop();
    pair.chosen = chosen;
    pair.reason = ruling?.reason ?? pair.reason;
    this.#set(pair, ruling);
    return pair;
  }

  #set(pair, ruling) {
    pair.ruling = ruling;
    pair.error = null;
    unsaved += 1;
    const wanted = { ruling, chosen: pair.chosen };
    saving = saving.then(() => this.#save(pair, wanted));
  }

  async #save(pair, wanted) {
    try {
      const { path, notes } = await post("rule", fields(pair, wanted));
      Object.assign(this, { path: path ?? this.path, notes });
      pair.saved = wanted;
      // After a refusal, the pair shows what was saved before this.
      if (pair.error) Object.assign(pair, wanted, { error: null });
    } catch (error) {
      Object.assign(pair, pair.saved, { error: error.message });
      this.#undoable = this.#undoable.filter((step) => step.pair !== pair);
      this.dispatchEvent(new CustomEvent("refused", { detail: pair }));
    }
    unsaved -= 1;
    this.dispatchEvent(new Event("change"));
  }
}
