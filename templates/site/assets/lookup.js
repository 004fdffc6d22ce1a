// From pasted text to an answer: which known bugs it shows, and whether it was understood at all.
const triageLookUp = (() => {
  const { certainty, isAffected, normal, parseVersion, standing } = triageMatch;
  const MOST_ERRORS = 2000;

  // Each comes with the files below site-packages that stand between it and the error before.
  function readErrors(text) {
    const lines = text.replace(/\x1b?\[[0-9;]+m/g, "").split(/\r?\n/).map((line) => line.slice(0, 2000));
    const errors = [];
    let files = [];
    lines.forEach((line, number) => {
      if (line.includes("Traceback (most recent")) files = [];
      const names = [...line.matchAll(/(?<!\w)([A-Z]\w*[a-z]\w*): (?=\S)/g)];
      const raises = names.some(([, name]) => /(Error|Exception|Warning|Exit)$/.test(name));
      const file = !raises && /(?:site|dist)-packages[/\\]([^\s"':,]+\.py)/.exec(line);
      if (file) files = [...files.slice(-50), file[1].replaceAll("\\", "/")];
      for (const found of names) {
        const first = line.slice(found.index + found[0].length).replace(/\s*[`│]+\s*$/, "");
        // A message may have been wrapped, so it is tried with each of the next few lines added.
        for (let more = 0; more < 4 && errors.length < MOST_ERRORS; more++) {
          const message = [first, ...lines.slice(number + 1, number + 1 + more)].join("\n");
          errors.push({ exception: found[1], message, files, raises });
        }
      }
    });
    return errors;
  }

  function readPackages(text) {
    const packages = new Map();
    const locked = /"?name"?(?: =|:) "([\w.-]{1,60})",?\s+"?version"?(?: =|:) "([\w.+!]{1,40})"/g;
    const stated = /(?<![\w./-])([a-z][\w.-]{0,60})(?:\[[\w,]*\])?`?(?: version)?(?: \(GPU\?\))?(?:===?|:?[ \t]{1,60}|=)v?(\d+\.[\w.+]{1,40})/gi;
    const isLock = text.search(locked) >= 0;
    for (const [, name, version] of text.matchAll(isLock ? locked : stated)) {
      const known = normal(name).replace(/^pytorch$/, "torch");
      const trimmed = version.replace(/\.$/, "");
      if (!packages.has(known) && parseVersion(trimmed)) packages.set(known, trimmed);
    }
    return { packages, isLock };
  }

  function lookUp(all, text) {
    const bugs = all.filter((bug) => bug.axes.length);
    const [errors, { packages, isLock }] = [readErrors(text), readPackages(text)];
    const words = text.trim().toLowerCase();
    const hasError = errors.some((error) => error.raises);
    const isFragment = !hasError && !packages.size && words.length >= 3 && !words.includes("\n");
    const results = bugs.map((bug) => {
      const where = standing(bug, packages);
      const found = errors.map((error) => certainty(bug, error, packages, where));
      return {
        bug,
        standing: where,
        byError: ["same", "alike"].find((kind) => found.includes(kind)) ?? null,
        byWords: isFragment && [...bug.errors.flat(), bug.title, ...bug.modules].join(" ").toLowerCase().includes(words),
      };
    });
    const rank = (each) =>
      4 * (each.byError === "same") + 2 * isAffected(each.standing) + (each.byError === "alike" || each.standing === "possible");
    const matches = results.filter((each) => rank(each) || each.byWords).sort((a, b) => rank(b) - rank(a));
    const relevant = results.filter(({ bug }) => bug.axes.some((axis) => packages.has(axis.package) && axis.package !== "python"));
    const unsettled = relevant.filter((each) => ["unknown", "possible"].includes(each.standing)).length;
    const isFine = !hasError && relevant.length && !unsettled;
    const answer = matches.length ? "matches" : isFine ? "fine" : hasError || packages.size ? "not-known" : "not-understood";
    const has = matches.filter((each) => isAffected(each.standing)).map((each) => each.bug);
    const forAll = has.length > 1 ? triageCures.fitted(has, packages, bugs) : [];
    const curesOf = (each) =>
      each.standing === "good" || (forAll.length && has.includes(each.bug)) ? [] : triageCures.fitted([each.bug], packages, bugs);
    return { answer, matches, forAll, curesOf, hasError, isLock, read: packages.size, relevant: relevant.length, unsettled };
  }

  return lookUp;
})();
