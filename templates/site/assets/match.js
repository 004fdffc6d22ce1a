// Matches errors and versions to known bugs, by the rules of matching.py, wordings.py and affected.py in triage/findings.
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
  const SHADOWED =
    /from '\w+' \((?![^()]*(?:-packages|\b[lL]ib[/\\]))(?:[/~]|\w:)[^()]*\.py\)|partially initialized module|consider renaming|is not a package/;
  const [SHORTEST_SENTENCE, SHORTEST_CUT] = [25, 70];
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

  const isOneWord = (name) => /^[A-Z][a-z\d]*$/.test(name);
  const isSameClass = (known, quoted) => known === quoted || !known || !quoted || (quoted.endsWith(known) && !isOneWord(known));

  function isWordedAs(exception, known, quoted) {
    const [a, b] = [known, quoted].map(callee);
    if ((a.name && b.name && a.name !== b.name) || !isSameClass(a.owner, b.owner)) return false;
    const whole = essence(exception, known.replace(/…$/, ""));
    const ours = known.endsWith("…") ? whole.slice(0, -20) : whole.replace(/\.+$/, "");
    const [shorter, longer] = [ours, essence(exception, quoted).replace(/[.…]+$/, "")].sort((x, y) => x.length - y.length);
    const rest = longer.slice(shorter.length);
    const isOpening = shorter.length >= (rest.startsWith(". ") ? SHORTEST_SENTENCE : SHORTEST_CUT);
    const isSame = longer.startsWith(shorter) && (!rest || (isOpening && !shorter.endsWith(":")));
    return isSame && codesIn(known).every((code, n) => code === (codesIn(quoted)[n] ?? code));
  }

  function resemblance(bug, exception, message) {
    const symptom = bug.symptom ?? {};
    const source = { declared: symptom.message, install: symptom.pattern }[symptom.kind];
    const declared = source && pattern(source);
    const { owner, name } = callee(message);
    if (declared) {
      const kinds = ["", (symptom.exception ?? exception).split(".").pop(), ...bug.errors.map(([kind]) => kind)];
      if (kinds.includes(exception) && [message, `${exception}: ${message}`].some((text) => declared.test(text))) {
        return name !== "__init__" || bug.errors.some(([, text]) => isSameClass(callee(text).owner, owner)) ? "same" : null;
      }
      if (/(?<![{,\w])\d+(?![\w,}])/.test(source)) return null;
    }
    const known = bug.errors.filter(([kind, text]) => [kind, ""].includes(exception) && text);
    const quotations = [message, message.split("\n")[0]];
    if (known.some(([kind, text]) => quotations.some((quoted) => isWordedAs(kind, text, quoted)))) return "same";
    const isTelling = name.replace(/^_+|_+$/g, "").includes("_") && WRONG_COUNT.test(message);
    return isTelling && known.some(([, text]) => callee(text).name === name && WRONG_COUNT.test(text)) ? "alike" : null;
  }

  function isAnotherFunction(bug, message) {
    const { owner, name } = callee(message);
    const fits = (other) => other.name === name && (name.includes("_") || isSameClass(other.owner, owner));
    return name !== "" && !bug.errors.some(([, text]) => fits(callee(text)));
  }

  function weightOf(bug, message) {
    const { owner, name } = callee(message);
    const hasLostItsClass = name && !owner && bug.errors.some(([, text]) => callee(text).owner);
    if (isAnotherFunction(bug, message) || (hasLostItsClass && !name.includes("_"))) return 0;
    return Math.max(bug.weight - (name === "__init__" && !owner), 0);
  }

  function speaksForItself(bug, { message, frames, traceback }) {
    let weight = weightOf(bug, message);
    const namesIt = [...message.matchAll(/'(\w+)[\w.]*'/g)].some(([, name]) => bug.modules.includes(normal(name)));
    if (!weight || !traceback || namesIt) return weight > 0;
    const called = bug.modules.filter((name) => !bug.callerModules.includes(name));
    if (bug.frames.length && called.includes(moduleOf(bug.frames.at(-1)[0])) && !callee(message).name) {
      if (frames.length) return called.includes(moduleOf(frames.at(-1)[0]));
      weight = 1;
    }
    const classes = bug.errors.map(([, text]) => callee(text).owner).filter((name) => name && !isOneWord(name));
    const text = traceback.toLowerCase().replaceAll("_", "-");
    return weight > 1 || [...called, ...classes].some((name) => text.includes(name.toLowerCase()));
  }

  function confirmed(bug, error, where, words, packages) {
    const [ours, theirs] = [bug.frames, error.frames].map((all) => all.filter(([file]) => bug.modules.includes(moduleOf(file))));
    const inBoth = ours.length > 0 && theirs.length > 0;
    const endsNear = (one, other) => other.slice(-2).some(([file]) => file === one.at(-1)[0]);
    const samePlace = inBoth && (endsNear(ours, theirs) || endsNear(theirs, ours));
    const familiar = [...bug.frames.map(([file]) => moduleOf(file)), ...bug.modules];
    const elsewhere = error.frames.length > 0 && !error.frames.some(([file]) => familiar.includes(moduleOf(file)));
    if (words === "alike") {
      return elsewhere || ["absent", "good"].includes(where) ? null : isAffected(where) ? "same" : "alike";
    }
    if (where === "absent" && !samePlace) return null;
    if (SHADOWED.test(error.message) && !bug.errors.some(([, text]) => SHADOWED.test(text))) return "alike";
    if (speaksForItself(bug, error)) return "same";
    if (elsewhere || (inBoth && !samePlace)) return weightOf(bug, error.message) ? "alike" : null;
    if (["unknown", "absent"].includes(where) && isAnotherFunction(bug, error.message)) return "alike";
    const sameFunction = samePlace && String(ours.at(-1)) === String(theirs.at(-1)) && ours.at(-1)[1] !== "<module>";
    if (!["unknown", "absent"].includes(where) || sameFunction) return "same";
    if (!NAMES_SOMETHING.test(error.message)) return samePlace ? "alike" : null;
    return samePlace || bug.modules.some((name) => packages.has(name)) ? "same" : "alike";
  }

  function forAnyCaller(bug) {
    const { package: name, headline, options } = bug.anyCaller;
    const axes = bug.axes.filter((axis) => axis.package === name);
    const reported = { [name]: axes[0].start };
    return { ...bug, headline, options, axes, reported, packages: [name], axisCount: 1, grids: [], latest: null };
  }

  // Null, or the bug as far as it holds for this caller, with the certainty "same" or "alike".
  function matchError(known, error, packages) {
    const words = resemblance(known, error.exception, error.message);
    if (!words) return null;
    const isItsCaller = error.frames.some(([file]) => known.callerModules.includes(moduleOf(file)));
    const isOtherCaller = Boolean(known.anyCaller && error.traceback && !isItsCaller);
    const bug = isOtherCaller ? forAnyCaller(known) : known;
    const where = standing(bug, packages);
    const byError = confirmed(known, error, where, words, packages);
    return byError && { bug, standing: where, byError, isOtherCaller, line: error.line };
  }

  const isAffected = (where) => where === "affected" || where === "inferred";

  // A cell is a letter: p for good, b for the bug, o for neither, ? for unknown. Upper case was run.
  function locate(axis, version) {
    const releases = axis.releases.split(" ");
    const minor = (text) => text.split(".").slice(0, 2).join(".");
    const isPython = axis.package === "python";
    const isSameMinor = (each) => minor(each) === minor(version);
    const patch = isPython ? releases.findLastIndex((each) => isSameMinor(each) && compareVersions(each, version) <= 0) : -1;
    const at = patch >= 0 ? patch : releases.findIndex((each) => (isPython ? isSameMinor(each) : compareVersions(each, version) >= 0));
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
    if (bug.suppliedBy.some((name) => packages.has(name))) return "good";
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
    const python = located.find(({ axis, cell }) => axis.package === "python" && cell.toLowerCase() === "p");
    const isMoved = (axis) => axis.package !== "python" && located.find((each) => each.axis === axis)?.release !== axis.start;
    if (bug.symptom?.kind === "install" && python && bug.axes.some(isMoved)) Object.assign(python, { release: null, cell: "?" });
    if (bug.causes) {
      const own = bug.causes.map((name) => located.find(({ axis }) => axis.package === name)?.cell.toLowerCase());
      return own.includes("b") ? "inferred" : own.every((cell) => cell === "p") ? "good" : "unknown";
    }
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

  return { compareVersions, gist, isAffected, matchError, normal, parseVersion, resemblance, standing };
})();
