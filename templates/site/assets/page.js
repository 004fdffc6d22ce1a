// What the pages that look things up share. Text is only ever set as text.
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

let loading;
function loadBugs(root = "") {
  loading ??= new Promise((resolve, reject) => {
    document.head.append(element("script", { src: `${root}data/search.js`, onload: resolve, onerror: reject }));
  });
  return loading.then(() => window.knownBugs);
}

const STANDINGS = {
  affected: "Your versions were run, and have it.",
  inferred: "Your versions lie inside its range.",
  possible: "You may have it: your version is newer than the last that could be run, and no fix is known.",
};
