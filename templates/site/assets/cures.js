// Cures that fit the pasted versions, by the rules of triage.findings.cures.
const triageCures = (() => {
  const { compareVersions, isAffected, parseVersion, standing } = triageMatch;
  const MOST_MOVES = 3;
  const changed = (packages, changes) => new Map([...packages, ...Object.entries(changes)]);
  const stated = (bug, packages) =>
    bug.axes.filter((axis) => axis.package !== "python" && parseVersion(packages.get(axis.package) ?? ""));

  function leadsToABug(packages, changes, known) {
    const after = changed(packages, changes);
    return known
      .filter((bug) => !bug.isMinor && bug.axes.some((axis) => Object.hasOwn(changes, axis.package)))
      .some((bug) => isAffected(standing(bug, after)) && !isAffected(standing(bug, packages)));
  }

  function movesFor(bugs, packages) {
    return bugs.flatMap((bug) => stated(bug, packages)).flatMap((axis) => {
      const moves = axis.cures.map(([release, moved, isProven]) => ({
        name: axis.package,
        release,
        isProven,
        changes: { [axis.package]: release, ...moved },
        isDowngrade: compareVersions(release, packages.get(axis.package)) < 0,
      }));
      return [...moves.filter((move) => !move.isDowngrade), ...moves.filter((move) => move.isDowngrade).reverse()];
    });
  }

  function plan(wanted, packages, known, downward) {
    const uncured = (versions) => wanted.filter((bug) => standing(bug, versions) !== "good");
    let moves = [];
    for (let step = 0; step < MOST_MOVES; step++) {
      const left = uncured(packages);
      const [best] = movesFor(left, packages)
        .map((move) => ({ move, remaining: uncured(changed(packages, move.changes)).length }))
        .filter(({ move, remaining }) => remaining < left.length && !leadsToABug(packages, move.changes, known))
        .sort((a, b) => a.remaining - b.remaining || (a.move.isDowngrade !== downward) - (b.move.isDowngrade !== downward));
      if (!best) return [];
      moves = [...moves.filter(({ name }) => name !== best.move.name), best.move];
      packages = changed(packages, best.move.changes);
      if (!best.remaining) return moves;
    }
    return [];
  }

  function option(moves) {
    const changes = Object.entries(Object.assign({}, ...moves.map((move) => move.changes)));
    const words = moves.map((move) => `${move.isDowngrade ? "down" : "up"}grade ${move.name} to ${move.release}`).join(" and ");
    const apart = moves.length > 1 ? " (each was run, but not together)" : "";
    const caveat = moves.every((move) => move.isProven) ? "" : " (unproven: run with a stand-in for the GPU)";
    return {
      text: words[0].toUpperCase() + words.slice(1) + apart + caveat,
      command: `pip install ${changes.map(([name, version]) => `${name}==${version}`).join(" ")}`,
    };
  }

  function fitted(wanted, packages, known) {
    const [first] = wanted;
    const axes = stated(first, packages);
    if (wanted.length === 1 && axes.every((axis) => compareVersions(packages.get(axis.package), axis.start) === 0)) {
      const fitting = first.options.filter(({ changes }) => !leadsToABug(packages, changes, known));
      if (fitting.length || !axes.length) return fitting;
    }
    const plans = [false, true].map((downward) => plan(wanted, packages, known, downward)).filter((moves) => moves.length);
    const options = new Map(plans.map(option).map((each) => [each.command, each]));
    const supplements = first.options.filter(({ changes }) => wanted.length === 1 && first.suppliedBy.some((name) => name in changes));
    return [...supplements, ...options.values(), ...first.options.filter((each) => !each.command && wanted.length === 1)];
  }

  return { fitted };
})();
