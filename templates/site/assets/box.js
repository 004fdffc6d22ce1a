// The home page's box for an error or a list of packages.
const LARGEST_PASTE = 1e6;
const LONGEST_LINK = 4000;
const SHARED = "#pasted=";
const STANDINGS = {
  affected: "Your versions were run, and have it.",
  inferred: "Your versions lie inside its range.",
  possible: "You may have it: your version is newer than the last that could be run, and no fix is known.",
  good: "But your versions are known not to have it, so yours is probably something else.",
};
const CERTAINTIES = {
  same: "The same error.",
  alike: "This may be it: the error is alike, but nothing else in your paste confirms it.",
};

function reason({ bug, byError, byWords, isOtherCaller, otherBuilds, standing }) {
  return [
    CERTAINTIES[byError] ?? (byWords && "Has those words."),
    isOtherCaller && `In your case other code meets the same change in ${bug.table.sides[0][0]}.`,
    STANDINGS[standing],
    otherBuilds.length && `This was run with ${otherBuilds.join(" and ")}, another build of what you have.`,
  ].filter(Boolean).join(" ");
}

const showCures = (options) =>
  options.flatMap(({ text, command: line }, at) => [quiet(at ? `Or: ${text}` : text), line && command(line)]);

const showMatch = (match) =>
  element("li", {}, element("h2", {}, bugLink(match.bug)), quiet(reason(match)), element("p", {}, match.bug.headline), ...showCures(match.cures));

function showHistory({ package: name, symbol, change, last, first, now, cure, newest, version, isSure }) {
  const isRemoval = change === "removed";
  return element(
    "li",
    { className: "history" },
    element("h2", {}, link(`packages/${name}.html?${new URLSearchParams({ from: last, to: first })}`, `${name} ${first}`), ` ${change} ${inWords(symbol)}`),
    !isSure && quiet(`This is it only if your ${symbol.holder.split(".")[0]} comes from ${name}. Paste the whole traceback, or add your pip freeze.`),
    element("p", {}, `${last} ${isRemoval ? "is the last to have it" : "and those before it lack it"}.`, version && ` You have ${version}.`),
    ...showCures(cure ? [{ text: `${isRemoval ? "Downgrade" : "Upgrade"} ${name} to ${cure}`, command: `pip install ${name}==${cure}` }] : []),
    now && quiet(`Or change the code to use ${now}.`),
    quiet(`This was read from the source of the releases up to ${newest}, and not run. triage explain also says which release of the caller does without it.`),
  );
}

function named(heading, bugs) {
  const items = bugs.map((bug) => element("li", {}, bugLink(bug)));
  return bugs.length && element("div", {}, quiet(heading), element("ul", {}, ...items));
}

// The answer, and what to do next.
function summary({ matches, total = matches.length, told, hasError, isLock, read, avoided, unsettled, differences }) {
  const what = `${counted(read, "package")} in your ${isLock ? "lock file" : "list"}`;
  if (told.length) return [`${told[0].isSure ? "It is" : "It may be"} a name that some releases lack.`, ""];
  if (total) return [`${counted(total, "known bug")} ${total === 1 ? "matches" : "match"}.`, ""];
  if (hasError) return ["Not known: no known bug has this error.", "To find the release that brought it,"];
  if (!read) return ["Not understood: no error line and no version was found.", "Paste a traceback, a pip freeze or a lock file. Or"];
  if (unsettled.length) return [`Not known: ${counted(unsettled.length, "known bug")} cannot be ruled out for the ${what}.`, "If something fails,"];
  if (!avoided && !differences.length) return [`Not known: no known bug is about the ${what}.`, "If something fails,"];
  const unless = differences.length ? ", unless your code relies on what is listed below" : "";
  return [`Checked and fine: the ${what} ${read === 1 ? "has" : "have"} no known bug${unless}.`, "If something still fails,"];
}

async function viewOf(text) {
  if (!text.trim()) return { said: "" };
  if (new Blob([text]).size > LARGEST_PASTE) {
    return { said: "That is over 1 MB, so it was not read. Paste the part that failed, or give the whole file to triage explain." };
  }
  await load("assets/lookup.js");
  const found = await lookUp(text);
  const [said, next] = summary(found);
  const together = found.forAll.length && element("li", {}, element("h2", {}, "One fix for all of them"), ...showCures(found.forAll));
  const others = [
    named("Also matching:", found.matches.slice(MOST_SHOWN).map((each) => each.bug)),
    named("The runs settle nothing about your versions for:", found.unsettled),
    named("Your releases have dropped these, or do not have them yet:", found.differences),
  ];
  return { said, next, items: [...found.told.map(showHistory), together, ...found.matches.slice(0, MOST_SHOWN).map(showMatch)], others };
}

async function answer() {
  const text = byId("pasted").value;
  const { said, next, items = [], others = [] } = await viewOf(text).catch((error) => {
    console.error(error);
    return { said: "The list of bugs could not be loaded. Try again." };
  });
  if (text !== byId("pasted").value) return;
  byId("summary").textContent = said;
  byId("next").hidden = !next;
  byId("next").firstElementChild.textContent = next ?? "";
  byId("matches").replaceChildren(...items.filter(Boolean));
  byId("others").replaceChildren(...others.filter(Boolean));
  byId("share").hidden = !said || text.length > LONGEST_LINK;
  byId("shared").replaceChildren();
}

byId("box").hidden = false;
// A paste may hold secrets, so it goes into an address only when a link is asked for. No server is sent that part.
byId("pasted").addEventListener("input", () => (choose({}, { pasted: byId("pasted").value.slice(0, LARGEST_PASTE + 1) }), answer()));
byId("share").addEventListener("click", () => {
  const address = new URL(SHARED + encodeURIComponent(byId("pasted").value.toWellFormed()), location);
  byId("shared").replaceChildren(quiet("This link holds all that you pasted."), command(address.href));
});
for (const event of ["pageshow", "hashchange"]) {
  addEventListener(event, () => {
    const linked = location.hash.startsWith(SHARED) ? new URLSearchParams(location.hash.slice(1)).get("pasted") : null;
    byId("pasted").value = history.state?.pasted ?? linked ?? byId("pasted").value;
    answer();
  });
}
