// The picker of a pair's table, and the evidence that each of its cells opens.
class PairTable {
  constructor(section) {
    Object.assign(this, window.pairTables[section.dataset.table]);
    this.addPicker(section.querySelector(".picker"));
    this.addCells(section.querySelector(".heat tbody"));
  }

  // A place is a pair of positions in `releases`.
  versions = (place) => place.map((at, side) => this.releases[side][at]);
  mark = ([row, column]) => this.marks[row]?.[column];
  run = (place) => this.runs[this.versions(place).join(" ")];
  label = (place) => this.versions(place).map((version, side) => `${this.packages[side]} ${version}`).join(" with ");

  addPicker(form) {
    const { side, version } = form.elements;
    const answer = () => form.querySelector(".picked").replaceChildren(...this.pick(+side.value, +version.value));
    const list = () => {
      const options = this.releases[side.value].map((text, value) => element("option", { value }, text));
      version.replaceChildren(...options.reverse());
      version.selectedIndex = 0;
      answer();
    };
    side.addEventListener("change", list);
    version.addEventListener("change", answer);
    list();
    form.hidden = false;
  }

  pick(side, at) {
    const other = this.packages[1 - side];
    const places = this.releases[1 - side].map((_, each) => (side ? [each, at] : [at, each]));
    const spans = (letters) => {
      const found = [];
      places.forEach((place, each) => {
        if (!letters.includes(this.mark(place))) return;
        const version = this.versions(place)[1 - side];
        if (each && letters.includes(this.mark(places[each - 1]))) found.at(-1)[1] = version;
        else found.push([version]);
      });
      return found.map((ends) => ends.join(" to ")).join(", ");
    };
    const failing = spans("Ff") && element("p", { className: "quiet" }, `Declared compatible, but fails: ${other} ${spans("Ff")}.`);
    const best = places.findLast((place) => this.mark(place) === "P");
    if (!best) return [element("p", {}, element("b", {}, `No ${other} is known to work with it.`)), failing];
    return [
      element("p", {}, element("b", {}, `It works with ${other} ${spans("Pp")}.`), ` The newest that was run with it is ${this.versions(best)[1 - side]}, on Python ${this.run(best).python}:`),
      ...this.installing(this.run(best)),
      failing,
    ];
  }

  installing(run) {
    const older = `Among newer packages it fails with ${run.error} So this command holds older ones.`;
    return [command(run.command), run.held.length ? element("p", { className: "quiet" }, older) : ""];
  }

  addCells(body) {
    const button = (row, column) => body.rows[row]?.cells[column]?.querySelector("button");
    const position = ({ parentElement: cell }) => [cell.parentElement.sectionRowIndex, cell.cellIndex];
    // Tab stops at one cell, and the arrows go on from there.
    let stop = button(0, 1);
    stop.tabIndex = 0;
    const moveTo = (next) => {
      stop.tabIndex = -1;
      (stop = next).tabIndex = 0;
      stop.focus();
    };
    body.addEventListener("keydown", (event) => {
      const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      const next = step && button(...position(event.target).map((at, axis) => at + step[axis]));
      if (!next) return;
      event.preventDefault();
      moveTo(next);
    });
    body.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      moveTo(target);
      const [row, column] = position(target);
      this.open([this.releases[0].length - 1 - row, this.releases[1].length - column]);
    });
  }

  open(place) {
    const mark = this.mark(place);
    const pins = this.versions(place).map((version, side) => `--package ${this.packages[side]}==${version}`);
    const evidence = this.run(place) ? this.ran(this.run(place)) : mark === this.ruledOut ? this.conflict(place) : this.neighbours(place);
    const again = [element("p", { className: "quiet" }, "To run this pair yourself:"), command(`triage grid ${this.word} ${pins.join(" ")} --afresh`)];
    byId("cell-title").textContent = this.label(place);
    byId("cell-evidence").replaceChildren(element("p", {}, element("b", {}, this.meanings[mark])), ...evidence, ...(mark === this.ruledOut ? [] : again));
    byId("cell").showPopover();
    byId("cell").querySelector("button").focus();
  }

  ran(run) {
    const older = run.triedOlder ? " It also fails among the packages of the older release's day." : "";
    return [
      ...(run.command ? this.installing(run) : [element("pre", { className: "wrapped" }, run.error)]),
      run.day && element("p", { className: "quiet" }, `Run on ${run.day} with Python ${run.python}, on ${this.device}.${older}`),
      run.lock && element("details", { className: "fold" }, element("summary", {}, "Lock"), element("pre", { tabIndex: 0 }, run.lock.replaceAll(" ", "\n"))),
    ];
  }

  conflict([row, column]) {
    let first = column;
    while (this.mark([row, first - 1]) === this.ruledOut) first--;
    const reason = this.conflicts[this.versions([row, first]).join(" ")];
    const example = first === column ? "" : ` The reason is kept for the first such pair in its row, ${this.label([row, first])}.`;
    return [element("p", {}, `They cannot be installed together, so nothing was run.${reason ? example : ""}`), reason ? element("pre", { className: "wrapped" }, reason) : ""];
  }

  neighbours(place) {
    const runs = this.marks.flatMap((letters, row) => [...letters].map((_, column) => [row, column])).filter(this.run);
    const distance = (other) => Math.hypot(...other.map((at, side) => at - place[side]));
    const alike = runs.filter((other) => this.mark(other) === this.mark(place).toUpperCase());
    const links = alike.sort((a, b) => distance(a) - distance(b)).slice(0, 4).map((other) => {
      const link = element("button", { type: "button", onclick: () => this.open(other) }, this.label(other));
      return element("li", {}, link, " ", this.run(other).command ? "" : this.run(other).error.slice(0, 120));
    });
    return [element("p", {}, "This pair was not run. The nearest runs that ended this way:"), element("ul", { className: "nearest" }, ...links)];
  }
}

function command(text) {
  const block = element("pre", { className: "command" }, element("code", {}, text));
  addCopyButton(block);
  return block;
}

document.querySelectorAll(".pair-table").forEach((section) => new PairTable(section));
