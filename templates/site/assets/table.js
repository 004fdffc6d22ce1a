// What a pair's table says of one pair, and of one release.
class PairTable {
  static load = async (section) => new PairTable(await load(section.dataset.table));

  constructor(data) {
    Object.assign(this, data);
  }

  // A place is a pair of positions in `releases`.
  versions = (place) => place.map((at, side) => this.releases[side][at]);
  mark = ([row, column]) => this.marks[row]?.[column];
  run = (place) => this.runs[this.versions(place).join(" ")];
  label = (place, names = this.packages) => this.versions(place).map((version, side) => `${names[side]} ${version}`).join(" with ");

  // A release that the table lacks goes by the last of its minor series that it has.
  position(side, version) {
    const minor = (text) => text.split(".").slice(0, 2).join(".");
    const own = this.releases[side].indexOf(version);
    return own >= 0 ? own : this.releases[side].findLastIndex((each) => minor(each) === minor(version));
  }

  place = (pair) => this.packages.map((name, side) => this.position(side, pair.get(name)));
  isExact = (pair) => this.packages.every((name, side) => this.releases[side].includes(pair.get(name)));
  rulesOut = (pair) => this.isExact(pair) && this.mark(this.place(pair)) === this.ruledOut && !this.withExtras.some((each) => each.includes("["));

  pick(side, version) {
    const [at, name, other] = [this.position(side, version), this.packages[side], this.packages[1 - side]];
    if (at < 0) return [element("p", {}, `The table has no release like ${name} ${version}.`)];
    const run = this.releases[side][at];
    const instead = run !== version && quiet(`${name} ${version} was not run. This is for ${run}, of the same minor release.`);
    const [working, failing] = this.partners[side][at];
    const fails = failing && quiet(`Declared compatible, but fails: ${other} ${failing}.`);
    if (!working) return [instead, element("p", {}, element("b", {}, `No ${other} is known to work with it.`)), fails];
    const best = this.releases[1 - side].map((_, each) => (side ? [each, at] : [at, each])).findLast((place) => this.mark(place) === "P");
    const newest = best && ` The newest that was run with it is ${this.versions(best)[1 - side]}, on Python ${this.run(best).python}:`;
    return [instead, element("p", {}, element("b", {}, `It works with ${other} ${working}.`), newest), ...(best ? this.installing(best) : []), fails];
  }

  installing(place) {
    const { command: line, error, isOlder } = this.run(place);
    const without = isOlder ? `Among newer packages it fails with ${error} So this command holds older ones.` : `Without that limit: ${error}`;
    return [command(line), error && quiet(without)];
  }

  about(pair) {
    const place = this.place(pair);
    if (place.includes(-1)) return [quiet(`“${this.title}” was not run with releases like these.`)];
    const mark = this.mark(place);
    const given = this.given[this.versions(place).join(" ")];
    const verdict = element("b", {}, this.meanings[mark] + (given ? `, given ${given}` : ""));
    const instead = this.isExact(pair) ? "" : ` was not run with this pair. With ${this.label(place)}, of the same minor releases`;
    const evidence = this.run(place) ? this.ran(place) : mark === this.ruledOut ? this.conflict(place) : this.neighbours(place);
    const pins = this.packages.map((name) => `--package ${name}==${pair.get(name)}`);
    const again = mark === this.ruledOut ? [] : [quiet("To run this pair yourself:"), command(`triage grid ${this.word} ${pins.join(" ")} --afresh`)];
    return [element("p", {}, `“${this.title}”${instead}: `, verdict), ...evidence, ...again];
  }

  ran(place) {
    const run = this.run(place);
    const older = run.triedOlder ? " It also fails among the packages of the older release's day." : "";
    return [
      ...(run.command ? this.installing(place) : [element("pre", { className: "wrapped" }, run.error)]),
      run.day && quiet(`Run on ${run.day} with Python ${run.python}, on ${this.device}.${older}`),
      run.lock && element("details", { className: "fold" }, element("summary", {}, "Lock"), element("pre", { tabIndex: 0 }, run.lock.replaceAll(" ", "\n"))),
    ];
  }

  conflict([row, column]) {
    let first = column;
    while (this.mark([row, first - 1]) === this.ruledOut) first--;
    const reason = this.conflicts[this.versions([row, first]).join(" ")];
    const example = first === column ? "" : ` The reason is kept for the first such pair in its row, ${this.label([row, first])}.`;
    const said = `${this.label([row, column], this.withExtras)} cannot be installed together, so nothing was run.`;
    return [element("p", {}, said, reason && example), reason && element("pre", { className: "wrapped" }, reason)];
  }

  neighbours(place) {
    const runs = this.marks.flatMap((letters, row) => [...letters].map((_, column) => [row, column])).filter(this.run);
    const distance = (other) => Math.hypot(...other.map((at, side) => at - place[side]));
    const alike = runs.filter((other) => this.mark(other) === this.mark(place).toUpperCase());
    const links = alike.sort((a, b) => distance(a) - distance(b)).slice(0, 4).map((other) => {
      const pair = new Map(this.versions(other).map((version, side) => [this.packages[side], version]));
      const button = element("button", { type: "button", onclick: () => openPair(pair) }, this.label(other));
      return element("li", {}, button, " ", this.run(other).command ? "" : this.run(other).error.slice(0, 120));
    });
    return [element("p", {}, "This pair was not run. The nearest runs that ended this way:"), element("ul", { className: "nearest" }, ...links)];
  }
}

for (const section of document.querySelectorAll(".pair-table")) {
  const form = section.querySelector(".picker");
  const field = form.querySelector("select");
  const answer = async () => {
    const [table, [name, version]] = [await PairTable.load(section), field.value.split(" ")];
    return table.pick(table.packages.indexOf(name), version);
  };
  form.hidden = false;
  inTheAddress([field], answering(form.querySelector(".picked"), answer));
}
