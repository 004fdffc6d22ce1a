// From an error that misses a name to the releases in which it came or went, as triage/questions/explain.py answers.
const explainNames = (() => {
  const MOST_ERRORS = 3;
  const MOST_OWNERS = 3;
  const { own, piece, recordsOf } = lifetimes;

  // Each thing that it may be. One without a `top` is a class or a function whose package the error does not name.
  function missingIn({ message, traceback }, wordings) {
    const find = (name, text = message) => triageRules.pattern(wordings[name]).exec(text);
    const inModule = (holder, member, more) => [{ kind: "name", holder, member, top: holder.split(".")[0], ...more }];
    let found;
    if ((found = find("notImported"))) {
      const [, member, holder, place] = found;
      const isDoubtful = place === "unknown location";
      return place && !isDoubtful && !find("installed", place) ? [] : inModule(holder, member, { isDoubtful });
    }
    if ((found = find("noModule"))) {
      const parts = found[1].split(".");
      return [{ kind: "module", holder: parts.slice(0, -1).join("."), member: parts.at(-1), top: parts[0] }];
    }
    if ((found = find("notInModule"))) return inModule(found[1] ?? found[3], found[2] ?? found[4]);
    if ((found = find("notInClass"))) {
      const parts = found[2].split(".");
      const top = parts.length > 1 && parts[0];
      return find("builtIn", parts.at(-1)) ? [] : [{ kind: "attribute", holder: parts.at(-1), member: found[3], top, onInstance: !found[1] }];
    }
    if (!(found = find("notTaken"))) return [];
    const [, called, member] = found;
    const lines = traceback.split("\n").slice(-9).reverse().join("\n");
    const inLines = called.includes(".") ? [] : [...lines.matchAll(triageRules.pattern(wordings.called, "g"))];
    const ofClasses = inLines.filter(([, , method = "__init__"]) => method === called).map(([, name]) => `${name}.${called}`);
    return [...ofClasses, called].map((each) => ({ kind: "keyword", holder: each.replace(/\.__(init|new)__$/, ""), member }));
  }

  // Neighbours, of which the good one has the name. Without the user's release: where it went, and where it came.
  function changesIn({ letters, releases }, version, { having, lacking, oldestInUse }) {
    const has = (at) => having.includes(letters[at]);
    const walk = (at, step, goesOn) => (letters[at] && goesOn(at) ? walk(at + step, step, goesOn) : at);
    const nearest = (from, step) => [walk(from, step, (at) => !has(at))].map((good) => ({ good, bad: good - step }))[0];
    const last = letters.length - 1;
    let found;
    if (version) {
      const next = releases.findIndex(([each]) => triageRules.compareVersions(each, version) >= 0);
      const start = next < 0 ? last : next;
      if (has(start) || letters[start] === "?" || triageRules.compareVersions(version, releases[0][0]) < 0) return [];
      found = [nearest(start, -1), nearest(start, 1)].sort((a, b) => Math.abs(a.good - start) - Math.abs(b.good - start));
    } else {
      const went = nearest(last, -1);
      const bad = walk(went.good, -1, has);
      const isRecent = Date.now() - Date.parse(releases[bad + 1]?.[1]) < oldestInUse * 864e5;
      found = [went, ...(isRecent ? [{ good: bad + 1, bad }] : [])];
    }
    // A keyword that `**kwargs` only swallows was not added.
    return found.filter(({ good, bad }) => has(good) && lacking.includes(letters[bad]) && (good < bad || letters[good] !== "s"));
  }

  function history(name, symbol, { letters, releases, successors }, { good, bad }, version, index) {
    const isRemoval = good < bad;
    let cure = good;
    while (releases[cure]?.[2]) cure += good - bad;
    return {
      package: name,
      symbol,
      change: isRemoval ? "removed" : "added",
      last: releases[Math.min(good, bad)][0],
      first: releases[Math.max(good, bad)][0],
      now: isRemoval ? successors[bad] : undefined,
      cure: index.having.includes(letters[cure]) && releases[cure][0],
      newest: releases.at(-1)[0],
      version,
    };
  }

  // The packages that the text shows, or else any that has such a class.
  async function ownersOf(symbol, shown, isComplete, index) {
    if (symbol.top) return [own(index.tops, symbol.top)].filter(Boolean);
    const having = Object.keys(await recordsOf(symbol.holder));
    const isPlain = symbol.kind === "keyword" && /^[a-z]+$/.test(symbol.holder);
    const known = shown.filter((each) => having.includes(each));
    return (known.length || isComplete || isPlain ? known : having).slice(0, MOST_OWNERS);
  }

  async function explained(error, text, packages, known, index) {
    const versions = new Map([...packages].map(([name, version]) => [known.family(name), version]));
    const tops = [...error.frames.map(([file]) => file.split("/")[0]).reverse(), ...[...text.matchAll(/\b(?:from|import) (\w+)/g)].map(([, top]) => top)];
    const shown = [...new Set([...tops.map((top) => own(index.tops, top)), ...versions.keys()])];
    for (const symbol of missingIn(error, index.wordings)) {
      if (!symbol.top && new RegExp(`^[ \\t\\d]*(class|def) ${symbol.holder.split(".")[0]}\\b`, "m").test(text)) return [];
      const told = [];
      for (const name of await ownersOf(symbol, shown, packages.size >= known.reading.completeList, index)) {
        const version = versions.get(name);
        const lifetime = await lifetimes.of(name, symbol);
        const isSure = Boolean(symbol.top) || shown.includes(name);
        const changes = symbol.isDoubtful && !version ? [] : changesIn(lifetime, version, index);
        told.push(...changes.map((sides) => ({ ...history(name, symbol, lifetime, sides, version, index), isSure })));
        if (isSure && told.length) break;
      }
      if (told.length) return told;
    }
    return [];
  }

  // The last error that has a history, since one before it may have been handled.
  return async (errors, text, packages, known) => {
    const index = await piece("-index");
    const distinct = new Map(errors.map((each) => [each.message.split("\n")[0], each]));
    const missing = [...distinct.values()].filter((each) => missingIn(each, index.wordings).length);
    for (const error of missing.slice(-MOST_ERRORS).reverse()) {
      const told = await explained(error, text, packages, known, index);
      if (told.length) return told;
    }
    return [];
  };
})();
