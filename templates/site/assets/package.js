// From one release of a package to another: the known bugs that come and go.
(() => {
  const form = byId("move");
  const [from, to] = form.querySelectorAll("select");

  async function answer() {
    const { releases, bugs } = await load(form.dataset.package);
    const marks = (bug) => [from, to].map(({ value }) => bug.marks[releases.indexOf(value)]).join("");
    const item = (bug) => element("li", {}, link(bug.page, bug.title), bug.condition && ` (only with ${bug.condition})`);
    const lists = [
      ["You gain", ["ox"]],
      ["You lose", ["xo"]],
      ["You keep", ["xx"]],
      [`${to.value} has, and ${from.value} may have too,`, ["?x"]],
      [`The runs do not say whether ${to.value} has`, ["x?", "o?"]],
    ].map(([heading, kinds]) => [heading, bugs.filter((bug) => kinds.includes(marks(bug)))]).filter(([, found]) => found.length);
    const shown = ([heading, found]) => [element("h3", {}, `${heading} ${counted(found.length, "known bug")}`), element("ul", {}, ...found.map(item))];
    return lists.length ? lists.flatMap(shown) : [element("p", {}, "No known bug was seen in either release.")];
  }

  form.hidden = false;
  inTheAddress([from, to], answering(form.querySelector(".picked"), answer));
})();
