// Matches errors and versions to known bugs, by the rules of triage.findings.matching and triage.findings.affected.
// tests/site/vectors holds both sides to the same answers.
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

  const NAMES_SOMETHING = /['"`][A-Za-z_][\w.]*['"`]|\w_\w/;
  const WHERE_IT_LIES = /(?<=') \((?:[^()]*[/\\]|unknown location|[^()]*\.py\b|<path>).*/s;
  const WRONG_COUNT = /\(\) (?:missing \d+ required positional|takes .{1,30} positional)/;
  const CODE = new RegExp(
    "\\b(?:status|code|errno|winerror|error|HTTP|signal|response|returned)(?:_code)?" +
      "['\"]?[ :=\\[(]{1,3}(-?\\d{1,5})(?![\\w.]\\w)|^\\(?(\\d{1,5})(?:$|, ['\"]| (?:Client|Server) Error)",
    "gi",
  );
  const normal = (name) => name.toLowerCase().replace(/[-_.]+/g, "-");
  const essence = (exception, message) => gist(exception, message.replace(WHERE_IT_LIES, ""));
  const codesIn = (message) => [...message.matchAll(CODE)].map((found) => found[1] ?? found[2]);
  const moduleOf = (file) => normal(file.split("/")[0].replace(/\.py$/, "").replace(/^_+|_+$/g, ""));

  function callee(message) {
    const found = /^(?:[\w<>]+\.)*?(?:(\w+)\.)?(\w+)\(\) /.exec(message);
    return { owner: found?.[1] ?? "", name: found?.[2] ?? "" };
  }

  function isWordedAs(exception, known, quoted) {
    const [a, b] = [known, quoted].map(callee);
    if (["name", "owner"].some((part) => a[part] && b[part] && a[part] !== b[part])) return false;
    const [ours, theirs] = [essence(exception, known.replace(/…$/, "")), essence(exception, quoted)];
    const isSame = known.endsWith("…") ? theirs.startsWith(ours.slice(0, -20)) : ours === theirs;
    return isSame && codesIn(known).every((code, n) => code === codesIn(quoted)[n]);
  }

  function resemblance(bug, exception, message) {
    const symptom = bug.symptom ?? {};
    const declared = symptom.kind === "declared" && symptom.message && pattern(symptom.message);
    const { owner, name } = callee(message);
    if (declared) {
      const kinds = [(symptom.exception ?? exception).split(".").pop(), ...bug.errors.map(([kind]) => kind)];
      if (kinds.includes(exception) && [message, `${exception}: ${message}`].some((text) => declared.test(text))) {
        const isKnownOwner = bug.errors.some(([, text]) => [owner, ""].includes(callee(text).owner));
        return name === "__init__" && owner && !isKnownOwner ? null : "same";
      }
    }
    const known = bug.errors.filter(([kind, text]) => kind === exception && text).map(([, text]) => text);
    const quotations = [message, message.split("\n")[0]];
    if (known.some((text) => quotations.some((quoted) => isWordedAs(exception, text, quoted)))) return "same";
    const isTelling = name.replace(/^_+|_+$/g, "").includes("_") && WRONG_COUNT.test(message);
    return isTelling && known.some((text) => callee(text).name === name && WRONG_COUNT.test(text)) ? "alike" : null;
  }

  // "same", "alike" or null.
  function certainty(bug, { exception, message, files }, packages, where) {
    const words = resemblance(bug, exception, message);
    if (!words) return null;
    const [ours, theirs] = [bug.frames, files].map((all) => all.filter((file) => bug.modules.includes(moduleOf(file))));
    const inBoth = ours.length > 0 && theirs.length > 0;
    const samePlace = inBoth && (theirs.slice(-2).includes(ours.at(-1)) || ours.slice(-2).includes(theirs.at(-1)));
    const familiar = [...bug.frames.map(moduleOf), ...bug.modules];
    const elsewhere = files.length > 0 && !files.some((file) => familiar.includes(moduleOf(file)));
    const { owner } = callee(message);
    const namesIt =
      [...message.matchAll(/'(\w+)[\w.]*'/g)].some(([, name]) => bug.modules.includes(normal(name))) ||
      (owner !== "" && bug.errors.some(([, text]) => callee(text).owner === owner));
    if (words === "alike") {
      return elsewhere || ["absent", "good"].includes(where) ? null : isAffected(where) ? "same" : "alike";
    }
    if (where === "absent" || elsewhere || (inBoth && !samePlace)) return namesIt && where !== "absent" ? "alike" : null;
    if (where !== "unknown") return "same";
    if (!NAMES_SOMETHING.test(message)) return samePlace ? "alike" : null;
    return samePlace || namesIt || bug.modules.some((name) => packages.has(name)) ? "same" : "alike";
  }

  const isAffected = (where) => where === "affected" || where === "inferred";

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
    const [newest, result] = bug.latest ?? [{}, "?"];
    const isNewest = located.length === bug.axisCount && located.every(({ axis, release }) => newest[axis.package] === release);
    if (isNewest && located.length > 1 && "PB".includes(result)) return result;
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
    if (!unsearched.every(asReported)) return "unknown";
    if (cells.some((cell) => cell !== "b")) {
      const isPast = ({ axis }) => axis.unfixedAfter && compareVersions(packages.get(axis.package), axis.unfixedAfter) > 0;
      const mayHave = located.some(isPast) && located.every((each) => isPast(each) || each.cell.toLowerCase() === "b");
      return mayHave ? "possible" : "unknown";
    }
    return exact === "B" && needed.filter(isOther).filter(stated).every(asReported) ? "affected" : "inferred";
  }

  return { certainty, compareVersions, gist, isAffected, normal, parseVersion, resemblance, standing };
})();
