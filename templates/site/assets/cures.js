// Chooses among the moves that were run and cured a bug: those that fit the pasted versions and lead into no other.
function fittedCures(known, wanted, pasted) {
  const { compareVersions } = triageRules;
  const [first] = wanted;
  const own = (bug, name) => known.installedAs(bug, name, pasted);
  const renamed = (bug, changes) => Object.fromEntries(Object.entries(changes).map(([name, version]) => [own(bug, name), version]));
  const changed = (packages, changes) => new Map([...packages, ...Object.entries(changes)]);
  const has = (bug, packages) => isAffected(known.standings(bug, packages)[0]);
  const leadsToABug = (packages, changes) =>
    known.briefs.some((bug) => !bug.isMinor && has(bug, changed(packages, changes)) && !has(bug, packages));

  function movesFor(bug, packages) {
    const moves = bug.moves.filter(([name]) => packages.has(own(bug, name))).map(([name, release, moved, isProven]) => ({
      name: own(bug, name),
      release,
      isProven,
      changes: renamed(bug, { [name]: release, ...moved }),
      isDowngrade: compareVersions(release, packages.get(own(bug, name))) < 0,
    }));
    const nearestFirst = (each) => [...each.filter((move) => !move.isDowngrade), ...each.filter((move) => move.isDowngrade).reverse()];
    return Object.keys(bug.starts).flatMap((name) => nearestFirst(moves.filter((move) => move.name === own(bug, name))));
  }

  function plan(downward) {
    const uncured = (packages) => wanted.filter((bug) => known.standings(bug, packages)[0] !== "good");
    let [moves, packages] = [[], pasted];
    for (let step = 0; step < known.reading.mostMoves; step++) {
      const left = uncured(packages);
      const best = left
        .flatMap((bug) => movesFor(bug, packages))
        .map((move) => ({ ...move, remaining: uncured(changed(packages, move.changes)).length }))
        .sort((a, b) => a.remaining - b.remaining || (a.isDowngrade !== downward) - (b.isDowngrade !== downward))
        .find((move) => move.remaining < left.length && !leadsToABug(packages, move.changes));
      if (!best) break;
      moves = [...moves.filter(({ name }) => name !== best.name), best];
      packages = changed(packages, best.changes);
      if (!best.remaining) return [option(moves)];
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

  const inOwnNames = (text) => text?.replace(/[\w.-]+(?=(==| | to )\d)/g, (name) => (name in first.starts ? own(first, name) : name));
  const options = first.options.map(({ text, command, changes }) => ({
    text: inOwnNames(text),
    command: inOwnNames(command),
    changes: renamed(first, changes),
  }));
  const planned = () => new Map([...plan(false), ...plan(true)].map((each) => [each.command, each])).values();
  if (wanted.length > 1) return [...planned()];
  const stated = Object.entries(first.starts).filter(([name]) => pasted.has(own(first, name)));
  if (stated.every(([name, start]) => !compareVersions(pasted.get(own(first, name)), start))) {
    const fitting = options.filter(({ changes }) => !leadsToABug(pasted, changes));
    if (fitting.length) return fitting;
  }
  const supplements = options.filter(({ changes }) => first.suppliedBy?.some((name) => name in changes));
  const fitted = [...supplements, ...planned(), ...options.filter((each) => !each.command)];
  // Where every cure leads into another known bug, one that was run is still better than none.
  return fitted.length ? fitted : options;
}
