// The home page's box and filters. Text is only ever set as text.
const byId = (id) => document.getElementById(id);
const MOST_SHOWN = 20;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

let loading;
function loadBugs() {
  loading ??= new Promise((resolve, reject) => {
    document.head.append(element("script", { src: "data/search.js", onload: resolve, onerror: reject }));
  });
  return loading.then(() => window.knownBugs);
}

function reason({ byError, byWords, standing }) {
  const versions = {
    affected: "Your versions were run, and have it.",
    inferred: "Your versions lie inside its range.",
    good: "But your versions are known not to have it, so yours is probably something else.",
    absent: "But it needs a package that you do not list.",
  }[standing];
  return [byError ? "The same error." : byWords ? "Has those words." : "", versions ?? ""].join(" ");
}

function showMatch(match) {
  const { bug } = match;
  const item = element(
    "li",
    {},
    element("h2", {}, element("a", { href: bug.page }, bug.title)),
    element("p", { className: "quiet" }, reason(match)),
    element("p", {}, `${bug.headline[0].toUpperCase()}${bug.headline.slice(1)}.`),
  );
  for (const option of match.standing === "good" ? [] : bug.options) {
    item.append(element("p", { className: "quiet" }, option.text));
    if (option.command) {
      addCopyButton(item.appendChild(element("pre", { className: "command" }, element("code", {}, option.command))));
    }
  }
  return item;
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
  const matches = triageMatch.search(bugs, text);
  const found = matches.length === 1 ? "1 known bug matches." : `${matches.length || "No"} known bugs match.`;
  byId("summary").textContent = text.trim() ? found : "";
  byId("matches").replaceChildren(...matches.slice(0, MOST_SHOWN).map(showMatch));
}

function filter() {
  const [wanted, verdict] = [byId("package").value, byId("verdict").value];
  const rest = byId("filters").dataset.rest;
  if (rest && (wanted || verdict)) {
    location.href = `${rest}?${new URLSearchParams({ package: wanted, verdict })}#bugs`;
    return;
  }
  const rows = [...byId("list").children];
  for (const row of rows) {
    const hasPackage = !wanted || row.dataset.packages.split(" ").includes(wanted);
    row.hidden = !hasPackage || (verdict && row.dataset.verdict !== verdict);
  }
  byId("none").hidden = rows.some((row) => !row.hidden);
}

byId("box").hidden = byId("filters").hidden = false;
byId("pasted").addEventListener("input", answer);
for (const name of ["package", "verdict"]) {
  byId(name).value = new URLSearchParams(location.search).get(name) ?? "";
  byId(name).addEventListener("change", filter);
}
filter();
