// From pasted text to the known bugs that it shows, or else to the history of a name that it misses.
const MOST_SHOWN = 20;

async function lookUp(text) {
  await Promise.all(["match", "paste", "cures"].map((name) => load(`assets/${name}.js`)));
  const known = await KnownBugs.load();
  const { errors, packages, isLock } = readPaste(text);
  const hasError = errors.some((error) => error.raises);
  const byError = await matchErrors(known, errors, packages);
  if (packages.size && (byError.length || !hasError)) known.briefs = await load("data/briefs.js");
  const result = { hasError, isLock, read: packages.size, matches: byError, forAll: [], unsettled: [], differences: [], avoided: 0, told: [] };
  const words = text.trim().toLowerCase();
  if (!hasError && !byError.length && packages.size) Object.assign(result, await checkVersions(known, packages));
  else if (!hasError && !byError.length && words.length >= 3 && !words.includes("\n")) {
    const theirs = await load("data/words.js");
    const having = known.bugs.filter((_, at) => theirs[at].includes(words));
    const first = await Promise.all(having.slice(0, MOST_SHOWN).map(known.whole));
    Object.assign(result, { total: having.length, matches: first.map((bug) => ({ bug, byWords: true })) });
  }
  if (known.hasNames && !byError.some((each) => each.byError === "same" && each.standing !== "good") && (hasError || !packages.size)) {
    await load("assets/lifetimes.js");
    await load("assets/names.js");
    result.told = await explainNames(errors, text, packages, known);
  }
  const isCuredWithOthers = (each) => result.forAll.length && isAffected(each.standing);
  for (const each of result.matches.slice(0, MOST_SHOWN)) {
    each.cures = each.standing === "good" || isCuredWithOthers(each) ? [] : fittedCures(known, [each.bug], packages);
    each.otherBuilds = (each.bug.needs ?? []).filter((name) => known.installedAs(each.bug, name, packages) !== name);
  }
  return result;
}

async function matchErrors(known, errors, packages) {
  for (const error of errors) error.facts = known.factsOf(error);
  const best = async (bug) => {
    const alike = errors.filter((error) => triageRules.holds(bug.sign, error.facts));
    const whole = alike.length && (await known.whole(bug));
    const found = alike.map((error) => known.match(whole, error, packages)).filter(Boolean);
    return found.find((each) => each.byError === "same") ?? found[0];
  };
  const found = (await Promise.all(known.bugs.map(best))).filter(Boolean);
  // An error is explained once: by its own bug, or else by the first that shares its cause.
  const sure = found.filter((each) => each.byError === "same" && each.standing !== "good");
  const isNeeded = (each) => {
    const others = sure.filter(({ line }) => line === each.line);
    const first = others.find(({ isOtherCaller }) => !isOtherCaller) ?? others[0];
    return !first || first === each || (sure.includes(each) && !each.isOtherCaller);
  };
  const rank = (each) => 2 * (each.byError === "same") + isAffected(each.standing);
  return found.filter(isNeeded).sort((a, b) => rank(b) - rank(a));
}

async function checkVersions(known, packages) {
  const isAbout = (bug) => bug.table.sides.some(([name]) => name !== "python" && packages.has(known.installedAs(bug, name, packages)));
  const standings = new Map(known.briefs.filter(isAbout).map((bug) => [bug, known.standings(bug, packages)[1]]));
  const those = (...kinds) => [...standings.keys()].filter((bug) => kinds.includes(standings.get(bug)));
  // Every environment lacks something that older or newer code relies on, so those are only named.
  const bugs = (...kinds) => those(...kinds).filter((bug) => !bug.isDifference);
  const has = bugs("inferred").sort((a, b) => Boolean(a.isMinor) - Boolean(b.isMinor));
  const wholes = await Promise.all([...has, ...bugs("possible")].map(known.whole));
  return {
    matches: wholes.map((bug) => ({ bug, standing: known.standings(bug, packages)[1] })),
    forAll: has.length > 1 ? fittedCures(known, wholes.slice(0, has.length), packages) : [],
    unsettled: bugs("unknown"),
    differences: those("inferred", "possible").filter((bug) => bug.isDifference),
    avoided: bugs("good", "absent").length,
  };
}
