// Evaluates the rules and the tables that triage/render/site/matcher.py writes. It knows nothing of any bug.
const triageRules = (() => {
  const VERSION = new RegExp(
    "^v?(?:(\\d+)!)?(\\d+(?:\\.\\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\\d*))?" +
      "(?:-(\\d+)|[-_.]?(?:post|rev|r)[-_.]?(\\d*))?(?:[-_.]?dev[-_.]?(\\d*))?(?:\\+[a-z0-9._-]+)?$",
  );
  const PHASES = { a: 0, alpha: 0, b: 1, beta: 1, c: 2, rc: 2, pre: 2, preview: 2 };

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

  // From Python's spelling. The few patterns that JavaScript cannot read match nothing.
  const patterns = new Map();
  function pattern(source, more = "") {
    if (!patterns.has(more + source)) {
      const [inline, flags] = /^\(\?([ims]+)\)/.exec(source) ?? ["", ""];
      const body = source.slice(inline.length).replaceAll("(?P<", "(?<");
      try {
        patterns.set(more + source, new RegExp(body.replace(/\\(.)/g, (all, letter) => ({ A: "^", Z: "$" })[letter] ?? all), flags + more));
      } catch {
        patterns.set(more + source, /[^\s\S]/g);
      }
    }
    return patterns.get(more + source);
  }

  function holds(rule, facts) {
    if (!Array.isArray(rule)) return Boolean(rule);
    const [operator, ...parts] = rule;
    const [fact, text, shortest] = parts;
    switch (operator) {
      case "all": return parts.every((each) => holds(each, facts));
      case "any": return parts.some((each) => holds(each, facts));
      case "not": return !holds(parts[0], facts);
      case "is": return facts[fact].some((each) => parts.includes(each, 1));
      case "has": return facts[fact].some((each) => pattern(text).test(each));
      case "begins": return facts[fact].some((each) => each.startsWith(text));
      case "opens": return facts[fact].some((each) => each.length >= shortest && text.startsWith(each));
    }
  }

  const decide = (cases, facts) => cases.find(([rule]) => holds(rule, facts))?.[1] ?? null;

  function rewritten([source, byGroup, onlyFor], exception, text) {
    if (onlyFor && onlyFor !== exception) return text;
    return text.replace(pattern(source, "g"), (_, ...groups) => {
      const at = byGroup.findIndex((_, n) => groups[n] !== undefined);
      return at < 0 ? "" : (byGroup[at] ?? groups[at]);
    });
  }

  // A side's kinds are for no version, for one before its first cut, and then for each cut and for one after it.
  function cellOf({ sides, cells }, versionOf) {
    let at = 0;
    for (const [name, cuts, kinds, count] of sides) {
      const version = parseVersion(versionOf(name) ?? "") && versionOf(name);
      const steps = version && cuts ? cuts.split(" ").map((cut) => compareVersions(version, cut) + 1) : [];
      at = at * count + kinds.charCodeAt(steps.reduce((sum, step) => sum + step, version ? 1 : 0)) - "A".charCodeAt(0);
    }
    return cells[at];
  }

  return { cellOf, compareVersions, decide, holds, parseVersion, pattern, rewritten };
})();
