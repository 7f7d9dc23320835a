// The chosen theme. This is no module, so that it runs before anything is painted.

{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

  // A browser may be set to refuse storage. The theme then lasts until the next reload.
  const withStorage = (use) => {
    try {
      use(localStorage);
    } catch {}
  };

  withStorage((storage) => {
    if (storage.theme) root.dataset.theme = storage.theme;
  });

  document.addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    root.dataset.theme = (root.dataset.theme ?? system()) === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem("theme", root.dataset.theme));
  });
}
