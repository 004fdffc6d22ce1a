// From one release of a package to another: the known bugs that come and go, and the public names that go.
(() => {
  const MOST_NAMES = 200;
  const KINDS = { m: "module", n: "name", k: "keyword" };
  const form = byId("move");
  const [from, to, words] = form.querySelectorAll("select, input");

  async function showBugs() {
    const { releases, bugs } = await load(form.dataset.package);
    const marks = (bug) => [from, to].map(({ value }) => bug.marks[releases.indexOf(value)] ?? "?").join("");
    const item = (bug) => element("li", {}, link(bug.page, bug.title), bug.condition && ` (only with ${bug.condition})`);
    const lists = [
      ["You gain", ["ox"]],
      ["You lose", ["xo"]],
      ["You keep", ["xx"]],
      [`${to.value} has, and ${from.value} may have too,`, ["?x"]],
      [`The runs do not say whether ${to.value} has`, ["x?", "o?"]],
    ].map(([heading, kinds]) => [heading, bugs.filter((bug) => kinds.includes(marks(bug)))]).filter(([, found]) => found.length);
    function shown([heading, found]) {
      const [title, list] = [`${heading} ${counted(found.length, "known bug")}`, element("ul", {}, ...found.map(item))];
      return heading === "You keep" ? [element("details", {}, element("summary", {}, title), list)] : [element("h3", {}, title), list];
    }
    return lists.length ? lists.flatMap(shown) : [element("p", {}, "No known bug was seen in either release.")];
  }

  // Null where one of the two was not read. What a module that goes had in it is left out.
  async function namesThatGo(name) {
    await load("assets/lifetimes.js");
    const [{ having }, { releases, went, came }] = await Promise.all(["-index", name].map(lifetimes.piece));
    const [start, end] = [from, to].map(({ value }) => releases.findIndex(([each]) => each === value));
    if (start < 0 || end < 0) return null;
    const [way, ends] = start < end ? ["went", went] : ["came", came];
    const isOnTheWay = (last, number) => last > Math.min(start, end) && (ends[number - 1] ?? 0) < Math.max(start, end);
    const chunks = await Promise.all(ends.map((last, number) => (isOnTheWay(last, number) ? lifetimes.piece(`${name}--${way}-${number}`) : [])));
    const gone = new Map();
    for (const [kind, dotted, lifetime, now] of chunks.flat()) {
      const letters = lifetimes.spelled(lifetime, releases.length);
      const [, holder = "", member] = /^(?:(.*)\.)?(.*)$/.exec(dotted);
      // A module is also a name of the one above it.
      const isNew = kind === "m" || gone.get(dotted)?.kind !== "module";
      if (having.includes(letters[start]) && letters[end] === "n" && isNew) gone.set(dotted, { kind: KINDS[kind], holder, member, dotted, now });
    }
    const rank = ({ kind, dotted }) => dotted.split(".").length + (kind === "keyword") / 2;
    const outermost = [...gone.values()].filter(({ holder }) => gone.get(holder)?.kind !== "module");
    return outermost.sort((a, b) => rank(a) - rank(b) || a.dotted.localeCompare(b.dotted, "en"));
  }

  async function showNames() {
    const gone = await namesThatGo(form.dataset.names);
    if (!gone) return [element("p", {}, "The names of one of these releases were not read.")];
    if (!gone.length) return [element("p", {}, "No public name was found to go.")];
    const found = gone.filter(({ dotted }) => dotted.toLowerCase().includes(words.value.trim().toLowerCase()));
    const item = (each) => element("li", {}, inWords(each), each.now && element("span", { className: "quiet" }, ` → ${each.now}`));
    return [
      element("h3", {}, `${counted(gone.length, "public name")} ${gone.length === 1 ? "goes" : "go"}`),
      quiet("Modules, what they offer, and keywords. This was read from the source, and not run. For the lines of yours that it would break: triage check --upgrade"),
      element("ul", { className: "names" }, ...found.slice(0, MOST_NAMES).map(item)),
      found.length > MOST_NAMES && quiet(`And ${found.length - MOST_NAMES} more. Type a part of a name to find it.`),
      !found.length && quiet("None of them has that in its name."),
    ];
  }

  const views = [["moved-bugs", showBugs], ["moved-names", showNames]].filter(([id]) => byId(id)).map(([id, show]) => answering(byId(id), show));
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  inTheAddress([from, to, words].filter(Boolean), () => views.forEach((show) => show()));
})();
