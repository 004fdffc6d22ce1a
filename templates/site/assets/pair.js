// A pair's page. The look-up and each cell of its maps give this one answer.
const pairForm = byId("pair");
const pairFields = [...pairForm.querySelectorAll("select")];
const pairTables = Promise.all([...document.querySelectorAll(".pair-table")].map(PairTable.load));
const BUG_WORDS = {
  affected: "was run, and has this bug",
  inferred: "lies inside this bug's range",
  possible: "may have this bug, for which no fix is known",
  good: "does not have this bug",
};

async function aboutBugs(pair) {
  const names = JSON.parse(pairForm.dataset.bugs);
  const known = names.length && (await KnownBugs.load());
  const bugs = known ? await Promise.all(known.bugs.filter((bug) => names.includes(bug.name)).map(known.whole)) : [];
  const lines = bugs.map((bug) => {
    const [standing] = known.standings(bug, new Map([...Object.entries(bug.reported), ...pair]));
    return element("li", {}, `This pair ${BUG_WORDS[standing] ?? "is not known to have or to lack this bug"}: `, bugLink(bug));
  });
  return lines.length ? [element("ul", {}, ...lines)] : [];
}

async function aboutPair(pair) {
  const tables = await pairTables;
  if (JSON.parse(pairForm.dataset.conflicts).includes(pairFields.map(({ name }) => pair.get(name)).join(" "))) {
    return [element("p", {}, element("b", {}, "They cannot be installed together:"), " their own requirements rule that out.")];
  }
  const isRuledOut = tables.some((table) => table.rulesOut(pair));
  return [...tables.flatMap((table) => table.about(pair)), ...(isRuledOut ? [] : await aboutBugs(pair))];
}

const lookUpPair = answering(byId("looked-up"), () => aboutPair(new Map(pairFields.map(({ name, value }) => [name, value]))));

async function openPair(pair) {
  pairFields.forEach((field) => (field.value = pair.get(field.name)));
  choose(Object.fromEntries(pair));
  lookUpPair();
  byId("cell-title").textContent = [...pair].map((each) => each.join(" ")).join(" with ");
  byId("cell-evidence").replaceChildren(...(await aboutPair(pair)).filter(Boolean));
  byId("cell").showPopover();
  byId("cell").querySelector("button").focus();
}

// Tab stops at one cell of a map, and the arrows go on from there.
for (const table of document.querySelectorAll(".map")) {
  const body = table.tBodies[0];
  const button = (row, column) => body.rows[row]?.cells[column]?.querySelector("button");
  const position = ({ parentElement: cell }) => [cell.parentElement.sectionRowIndex, cell.cellIndex];
  let stop = button(0, 1);
  if (stop) stop.tabIndex = 0;
  const moveTo = (next) => {
    stop.tabIndex = -1;
    (stop = next).tabIndex = 0;
    stop.focus({ preventScroll: true });
    stop.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  body.addEventListener("keydown", (event) => {
    const [row, column] = position(event.target);
    const place = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      Home: [row, 1],
      End: [row, body.rows[row].cells.length - 1],
      PageUp: [Math.max(row - 10, 0), column],
      PageDown: [Math.min(row + 10, body.rows.length - 1), column],
    }[event.key];
    if (!place) return;
    event.preventDefault();
    moveTo(button(...place) ?? stop);
  });
  body.addEventListener("click", ({ target }) => {
    const cell = target.closest("button");
    if (!cell) return;
    moveTo(cell);
    const [row, column] = position(cell);
    const releases = [body.rows[row].cells[0], table.tHead.rows[0].cells[column]].map((each) => each.lastChild.textContent.trim());
    openPair(new Map(table.dataset.packages.split(" ").map((name, side) => [name, releases[side]])));
  });
}

pairForm.hidden = false;
inTheAddress(pairFields, lookUpPair);
