// The home page's box and filters.
const MOST_SHOWN = 20;
const FILTERS = ["words", "package", "symptom", "verdict"];

function reason({ bug, byError, byWords, isOtherCaller, standing }) {
  const error = {
    same: "The same error.",
    alike: "This may be it: the error is alike, but nothing else in your paste confirms it.",
  }[byError];
  const versions = STANDINGS[standing] ?? (standing === "good" ? "But your versions are known not to have it, so yours is probably something else." : "");
  const caller = isOtherCaller ? `In your case other code meets the same change in ${bug.packages[0]}.` : "";
  return [error ?? (byWords ? "Has those words." : ""), caller, versions].join(" ");
}

function withCures(item, options) {
  for (const option of options) {
    item.append(element("p", { className: "quiet" }, option.text));
    if (option.command) {
      addCopyButton(item.appendChild(element("pre", { className: "command" }, element("code", {}, option.command))));
    }
  }
  return item;
}

function showMatch(match, cures) {
  const { bug } = match;
  const item = element(
    "li",
    {},
    element("h2", {}, element("a", { href: bug.page }, bug.title)),
    element("p", { className: "quiet" }, reason(match)),
    element("p", {}, `${bug.headline[0].toUpperCase()}${bug.headline.slice(1)}.`),
  );
  return withCures(item, cures);
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// The answer, and what to do next.
function summary({ answer, matches, hasError, isLock, read, relevant, unsettled }) {
  const what = `${counted(read, "package")} in your ${isLock ? "lock file" : "list"}`;
  if (answer === "matches") {
    return [`${counted(matches.length, "known bug")} ${matches.length === 1 ? "matches" : "match"}.`, ""];
  }
  if (answer === "fine") {
    return [`Checked and fine: the ${what} avoid the ${counted(relevant, "known bug")} of theirs.`, "If something still fails,"];
  }
  if (answer === "not-understood") {
    return ["Not understood: no error line and no version was found.", "Paste a traceback, a pip freeze or a lock file. Or"];
  }
  if (hasError) return ["Not known: no known bug has this error.", "To find the release that brought it,"];
  const gap = unsettled ? `${counted(unsettled, "known bug")} cannot be ruled out for` : "no known bug is about";
  return [`Not known: ${gap} the ${what}.`, "If something fails,"];
}

function remember() {
  const view = Object.fromEntries(["pasted", ...FILTERS].map((name) => [name, byId(name).value.slice(0, 1e5)]));
  try {
    history.replaceState(view, "");
  } catch {
    // Safari limits how often this may be done. The next change is remembered.
  }
}

async function answer() {
  let bugs;
  try {
    bugs = await loadBugs();
  } catch {
    loading = undefined;
    byId("summary").textContent = "The list of bugs could not be loaded. Try again.";
    return;
  }
  const text = byId("pasted").value.slice(0, 1e6);
  const found = triageLookUp(bugs, text);
  const [said, next] = text.trim() ? summary(found) : ["", ""];
  byId("summary").textContent = said;
  byId("next").hidden = !next;
  byId("next").firstElementChild.textContent = next;
  const together = withCures(element("li", {}, element("h2", {}, "One fix for all of them")), found.forAll);
  const shown = found.matches.slice(0, MOST_SHOWN).map((match) => showMatch(match, found.curesOf(match)));
  byId("matches").replaceChildren(...(found.forAll.length ? [together] : []), ...shown);
}

function filter() {
  const chosen = Object.fromEntries(FILTERS.map((name) => [name, byId(name).value]));
  const rest = byId("filters").dataset.rest;
  if (rest && Object.values(chosen).some(Boolean)) {
    location.href = `${rest}?${new URLSearchParams(chosen)}#bugs`;
    return;
  }
  const words = chosen.words.toLowerCase().split(/\s+/);
  const rows = [...byId("list").children];
  for (const row of rows) {
    const text = `${row.textContent} ${row.dataset.packages}`.toLowerCase();
    const hasPackage = !chosen.package || row.dataset.packages.split(" ").includes(chosen.package);
    const isOfItsKind = ["symptom", "verdict"].every((name) => !chosen[name] || row.dataset[name] === chosen[name]);
    row.hidden = !(hasPackage && isOfItsKind && words.every((word) => text.includes(word)));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  byId("none").hidden = shown > 0;
  byId("shown").textContent = shown && shown < rows.length ? `${shown} of ${rows.length}` : "";
}

function restore() {
  const asked = new URLSearchParams(location.search);
  for (const name of ["pasted", ...FILTERS]) {
    byId(name).value = history.state?.[name] ?? (name === "pasted" ? byId(name).value : (asked.get(name) ?? ""));
  }
  filter();
  if (byId("pasted").value) answer();
}

byId("box").hidden = byId("filters").hidden = false;
byId("pasted").addEventListener("input", () => (remember(), answer()));
for (const name of FILTERS) {
  // Where filtering leads to another page, it waits until the words are complete.
  const event = name === "words" && !byId("filters").dataset.rest ? "input" : "change";
  byId(name).addEventListener(event, () => (byId("filters").dataset.rest || remember(), filter()));
}
// After Back, and after the browser has put its own values into the fields.
addEventListener("pageshow", restore);
