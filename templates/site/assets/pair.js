// Looks up any two releases on a pair's page.
async function lookUpPair() {
  const selects = [...byId("pair").querySelectorAll("select")];
  const bugs = (await loadBugs("../")).filter((bug) => JSON.parse(byId("pair").dataset.bugs).includes(bug.scenario));
  const words = {
    affected: "was run, and has this bug",
    inferred: "lies inside this bug's range",
    possible: "may have this bug, for which no fix is known",
    good: "does not have this bug",
  };
  const lines = bugs.map((bug) => {
    const packages = new Map([...Object.entries(bug.reported), ...selects.map((each) => [each.name, each.value])]);
    const said = words[triageMatch.standing(bug, packages)];
    return element("li", {}, `This pair ${said ?? "is not known to have or to lack this bug"}: `, element("a", { href: `../${bug.page}` }, bug.title));
  });
  byId("looked-up").replaceChildren(...lines);
}

byId("pair").hidden = false;
byId("pair").addEventListener("change", lookUpPair);
addEventListener("pageshow", lookUpPair);
