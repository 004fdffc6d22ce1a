// Matches pasted text to known bugs. It mirrors triage.model.symptom.gist, triage.findings.affected and
// triage.findings.matching.shows_symptom, and tests/site/vectors.json holds both sides to the same answers.
const triageMatch = (() => {
  const VERSION = new RegExp(
    "^v?(?:(\\d+)!)?(\\d+(?:\\.\\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\\d*))?" +
      "(?:-(\\d+)|[-_.]?(?:post|rev|r)[-_.]?(\\d*))?(?:[-_.]?dev[-_.]?(\\d*))?(?:\\+[a-z0-9._-]+)?$",
  );
  const PHASES = { a: 0, alpha: 0, b: 1, beta: 1, c: 2, rc: 2, pre: 2, preview: 2 };
  const COMPLETE_LIST = 10;

  // PEP 440's order as lists of numbers. The local part is dropped, since it never names a release.
  function parseVersion(text) {
    const parts = VERSION.exec(text.trim().toLowerCase());
    if (!parts) return null;
    const [, epoch, release, phase, pre, dashedPost, spelledPost, dev] = parts;
    const post = dashedPost ?? spelledPost;
    const onlyDev = phase === undefined && post === undefined && dev !== undefined;
    return {
      release: [Number(epoch ?? 0), ...release.split(".").map(Number)],
      suffix: [
        onlyDev ? -1 : (PHASES[phase] ?? 3),
        Number(pre ?? 0),
        post === undefined ? -1 : Number(post),
        dev === undefined ? Number.MAX_SAFE_INTEGER : Number(dev),
      ],
    };
  }

  function compareLists(left, right) {
    for (let n = 0; n < Math.max(left.length, right.length); n++) {
      const difference = (left[n] ?? 0) - (right[n] ?? 0);
      if (difference) return Math.sign(difference);
    }
    return 0;
  }

  function compareVersions(left, right) {
    const [a, b] = [left, right].map(parseVersion);
    return compareLists(a.release, b.release) || compareLists(a.suffix, b.suffix);
  }

  const QUOTED_NAME = "(?<!\\w)['\"`][A-Za-z_][\\w.\\[\\]-]*['\"`]";
  const VARYING = new RegExp(
    `(${QUOTED_NAME})` +
      "|((?<![\\w/])(?:~|\\.{1,2}|[A-Za-z]:)?[/\\\\][^\\s'\"`(),:;]+)" +
      "|(\\b0x[0-9a-fA-F]+\\b|\\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){1,30}[0-9a-f]{0,3}\\b)" +
      "|(?<![\\w.])[-+]?v?\\d+(?:\\.\\d+)*(?:e[-+]?\\d+|\\.?(?:a|b|rc|post|dev)\\d+|\\.(?=[,\\]]))?(?:\\+\\w+)?",
    "g",
  );

  function gist(exception, message) {
    let text = message.trim().split(/\s+/).join(" ").replace(/\.? Did you (mean|forget)\b.*/, "");
    text = text.replaceAll("(unknown location)", "(/x)");
    if (exception === "TypeError") {
      text = text.replace(/^(?:[\w<>]+\.)*([\w<>]+\(\) )/, new RegExp(QUOTED_NAME).test(text) ? "" : "$1");
    }
    text = text.replace(VARYING, (_, name, path, address) => name ?? (path ? "<path>" : address ? "<address>" : "<number>"));
    return text.replace(/<number>(,? <number>)+/g, "<number>");
  }

  // Null for the few Python patterns that JavaScript cannot read.
  function pattern(source) {
    const flags = /^\(\?([ims]+)\)/.exec(source);
    const body = source.slice(flags?.[0].length ?? 0).replaceAll("(?P<", "(?<");
    try {
      return new RegExp(body.replace(/\\(.)/g, (all, letter) => ({ A: "^", Z: "$" })[letter] ?? all), flags?.[1]);
    } catch {
      return null;
    }
  }

  function showsSymptom(bug, exception, message) {
    const symptom = bug.symptom ?? {};
    let [kind, ...rest] = (bug.error ?? "").split(": ");
    let wanted = gist(kind, rest.join(": "));
    const declared = symptom.kind === "declared" && symptom.message && pattern(symptom.message);
    if (declared) {
      const sameKind = [(symptom.exception ?? exception).split(".").pop(), kind].includes(exception);
      return sameKind && [message, `${exception}: ${message}`].some((text) => declared.test(text));
    }
    if (symptom.kind === "error") [kind, wanted] = [symptom.exception, symptom.gist];
    const candidates = [message, message.split("\n")[0]];
    return Boolean(wanted) && exception === kind && candidates.some((text) => gist(exception, text) === wanted);
  }

  // A cell is a letter: p for good, b for the bug, o for neither, ? for unknown. Upper case was run.
  function locate(axis, version) {
    const releases = axis.releases.split(" ");
    const minor = (text) => text.split(".").slice(0, 2).join(".");
    const isPython = axis.package === "python";
    const at = releases.findIndex((each) => (isPython ? minor(each) === minor(version) : compareVersions(each, version) >= 0));
    if (at >= 0 && (isPython || compareVersions(releases[at], version) === 0)) return [releases[at], axis.cells[at]];
    return [null, at > 0 && axis.cells.slice(at - 1, at + 1).toLowerCase() === "bb" ? "b" : "?"];
  }

  function crossing(bug, located) {
    const moved = located.filter(({ axis, release }) => release !== axis.start);
    if (moved.length <= 1) {
      const { release, cell } = moved[0] ?? located[0];
      return release ? cell : "?";
    }
    const release = (name) => moved.find(({ axis }) => axis.package === name)?.release;
    const grid = moved.length === 2 && bug.grids.find((each) => release(each.rows) && release(each.columns));
    return (grid && grid.cells[`${release(grid.rows)} ${release(grid.columns)}`]) || "?";
  }

  function standing(bug, packages) {
    const stated = (name) => packages.has(name) && parseVersion(packages.get(name)) !== null;
    const searched = bug.axes.map((axis) => axis.package);
    const needed = [...Object.keys(bug.reported), ...searched].filter((name) => name !== "python");
    const listed = packages.size - packages.has("python");
    if (listed >= COMPLETE_LIST && !needed.every((name) => packages.has(name))) return "absent";
    const located = bug.axes
      .filter((axis) => stated(axis.package))
      .map((axis) => {
        const [release, cell] = locate(axis, packages.get(axis.package));
        return { axis, release, cell };
      });
    if (!located.length) return "unknown";
    const exact = crossing(bug, located);
    const cells = (exact === "?" ? located.map(({ cell }) => cell) : [exact]).map((cell) => cell.toLowerCase());
    if (cells.includes("p")) return "good";
    const isOther = (name) => !located.some(({ axis }) => axis.package === name);
    const asReported = (name) =>
      stated(name) && Object.hasOwn(bug.reported, name) && compareVersions(packages.get(name), bug.reported[name]) === 0;
    const unsearched = [...bug.packages, ...searched].filter(isOther);
    if (!unsearched.every(asReported) || cells.some((cell) => cell !== "b")) return "unknown";
    return exact === "B" && needed.filter(isOther).filter(stated).every(asReported) ? "affected" : "inferred";
  }

  function readErrors(text) {
    const lines = text.replace(/\x1b?\[[0-9;]+m/g, "").split(/\r?\n/).map((line) => line.slice(0, 2000));
    const errors = [];
    lines.forEach((line, number) => {
      for (const found of line.matchAll(/(?<!\w)([A-Z]\w*[a-z]\w*): (?=\S)/g)) {
        const first = line.slice(found.index + found[0].length).replace(/\s*[`│]+\s*$/, "");
        // A message may have been wrapped, so it is tried with each of the next few lines added.
        for (let more = 0; more < 4 && errors.length < 2000; more++) {
          errors.push([found[1], [first, ...lines.slice(number + 1, number + 1 + more)].join("\n")]);
        }
      }
    });
    return errors;
  }

  function readPackages(text) {
    const packages = new Map();
    const stated = /(?<![\w./-])([a-z][\w.-]{0,60})(?:\[[\w,]*\])?`?(?: version)?(?: \(GPU\?\))?(?:===?|:?[ \t]{1,60}|=)v?(\d+\.[\w.+]{1,40})/gi;
    for (const [, name, version] of text.matchAll(stated)) {
      const normal = name.toLowerCase().replace(/[-_.]+/g, "-").replace(/^pytorch$/, "torch");
      const trimmed = version.replace(/\.$/, "");
      if (!packages.has(normal) && parseVersion(trimmed)) packages.set(normal, trimmed);
    }
    return packages;
  }

  // Bugs with the pasted error first, and then those that the pasted versions have.
  function search(bugs, text) {
    const [errors, packages] = [readErrors(text), readPackages(text)];
    const words = text.trim().toLowerCase();
    const isFragment = !errors.length && words.length >= 6 && !words.includes("\n");
    const results = bugs.filter((bug) => bug.axes.length).map((bug) => ({
      bug,
      byError: errors.some((error) => showsSymptom(bug, ...error)),
      byWords: isFragment && `${bug.error} ${bug.title}`.toLowerCase().includes(words),
      standing: standing(bug, packages),
    }));
    const has = ({ standing }) => standing === "affected" || standing === "inferred";
    const rank = (result) => 2 * result.byError + has(result);
    return results.filter((result) => rank(result) || result.byWords).sort((a, b) => rank(b) - rank(a));
  }

  return { compareVersions, gist, showsSymptom, standing, search };
})();
