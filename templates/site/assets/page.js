// What the pages that look things up share. Text is only ever set as text.
const byId = (id) => document.getElementById(id);
const ROOT = new URL("..", document.currentScript.src);
const triageData = {};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const link = (path, text) => element("a", { href: new URL(path, ROOT) }, text);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function command(text) {
  const block = element("pre", { className: "command" }, element("code", {}, text));
  addCopyButton(block);
  return block;
}

// Data comes as scripts, since a page that is opened from file:// may not fetch.
const loading = new Map();
function load(path) {
  if (!loading.has(path)) {
    const loaded = new Promise((onload, onerror) => {
      document.head.append(element("script", { src: new URL(path, ROOT), onload, onerror }));
    });
    loading.set(path, loaded);
    loaded.catch(() => loading.delete(path));
  }
  return loading.get(path).then(() => triageData[path]);
}

// Only the latest call's answer is shown, however long an earlier one's data takes.
function answering(place, answer) {
  let latest = 0;
  return async () => {
    const own = ++latest;
    const shown = await answer().catch(() => [element("p", {}, "Its data could not be loaded. Try again.")]);
    if (own === latest) place.replaceChildren(...shown.filter(Boolean));
  };
}

// The page's address holds each choice, so that Back and a shared link give the same view.
const chosen = (name) => new URLSearchParams(location.search).get(name);
function choose(values, state = history.state) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  try {
    history.replaceState(state, "", address);
  } catch {
    // Safari limits how often this may be done. The next change is remembered.
  }
}

// The browser puts its own values into the fields before `pageshow`, and they may be another view's.
function inTheAddress(fields, show) {
  const first = fields.map((field) => field.value);
  for (const field of fields) {
    field.addEventListener("input", () => (choose(Object.fromEntries(fields.map((each) => [each.name, each.value]))), show()));
  }
  addEventListener("pageshow", () => {
    fields.forEach((field, at) => {
      field.value = chosen(field.name) ?? first[at];
      if (field.selectedIndex < 0) field.value = first[at];
    });
    show();
  });
}
