// The address holds all that a view was asked, so that Back, a reload and a copied link show the same.

export const query = (asked) => new URLSearchParams(Object.entries(asked).filter(([, value]) => value));

export const link = (page, asked = {}) => `#/${page}?${query(asked)}`;

export function current() {
  const [, name, asked] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name, asked: Object.fromEntries(new URLSearchParams(asked)) };
}

// Puts a view's filters into the address, without a new step for Back.
export function remember(page, asked) {
  try {
    history.replaceState(history.state, "", link(page, asked));
  } catch {
    // Safari allows only so many a minute, and the next one catches up.
  }
}
