// The filters of the list of bugs.
(() => {
  const fields = [...byId("filters").querySelectorAll("input, select")];
  const values = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));

  function filter() {
    const wanted = values();
    const words = wanted.words.toLowerCase().split(/\s+/);
    const rows = [...byId("list").children];
    for (const row of rows) {
      const text = `${row.textContent} ${row.dataset.packages}`.toLowerCase();
      const hasPackage = !wanted.package || row.dataset.packages.split(" ").includes(wanted.package);
      const isOfItsKind = ["symptom", "verdict"].every((name) => !wanted[name] || row.dataset[name] === wanted[name]);
      row.hidden = !(hasPackage && isOfItsKind && words.every((word) => text.includes(word)));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    byId("none").hidden = shown > 0;
    byId("shown").textContent = shown && shown < rows.length ? `${shown} of ${rows.length}` : "";
  }

  const { rest } = byId("filters").dataset;
  byId("filters").hidden = false;
  if (!rest) return inTheAddress(fields, filter);
  // This page has only the first bugs, so filtering leads to the one that has all.
  byId("filters").addEventListener("change", () => (location.href = `${rest}?${new URLSearchParams(values())}#bugs`));
  addEventListener("pageshow", () => fields.forEach((field) => (field.value = "")));
})();
