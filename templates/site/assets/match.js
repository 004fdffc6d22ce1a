// The known bugs. This gathers the facts that their rules ask about, as triage/findings does.
class KnownBugs {
  static async load() {
    await load("assets/rules.js");
    return new KnownBugs(await load("data/signs.js"));
  }

  constructor({ reading, bugs, hasNames }) {
    // The briefs have each bug's table of versions, and are loaded only for a text that has some.
    Object.assign(this, { reading, bugs, hasNames, briefs: [] });
  }

  whole = (bug) => load(`data/bugs/${bug.name}.js`);
  family = (name) => name.replace(triageRules.pattern(this.reading.buildWords, "g"), "");

  // The name under which the package is installed, which may be another build's.
  installedAs(bug, name, packages) {
    if (packages.has(name) || bug.isOfOneBuild) return name;
    const taken = [...(bug.needs ?? []), ...(bug.suppliedBy ?? [])];
    const family = this.family(name);
    const builds = [...packages.keys()].filter((each) => each.startsWith(family.split("-")[0]) && this.family(each) === family);
    return builds.sort().find((each) => !taken.includes(each)) ?? name;
  }

  // Its standing beside an error, and by the versions alone.
  standings(bug, packages) {
    const versionOf = (name) => packages.get(this.installedAs(bug, name, packages));
    if (bug.suppliedBy?.some((name) => packages.has(name))) return ["good", "good"];
    const isComplete = packages.size - packages.has("python") >= this.reading.completeList;
    if (isComplete && bug.needs?.some((name) => !versionOf(name))) return ["absent", "absent"];
    const found = this.reading.standings[triageRules.cellOf(bug.table, versionOf)];
    const isInTable = (name) => bug.table.sides.some(([each]) => each === name);
    const isAsRun = (name) =>
      this.installedAs(bug, name, packages) === name &&
      (isInTable(name) || !packages.has(name) || !triageRules.compareVersions(packages.get(name), bug.reported[name]));
    return found[0] === "affected" && !(bug.needs ?? []).every(isAsRun) ? ["inferred", "inferred"] : found;
  }

  gist(exception, message) {
    const words = message.trim().split(/\s+/).join(" ");
    return this.reading.gist.reduce((text, step) => triageRules.rewritten(step, exception, text), words);
  }

  factsOf({ exception, message }) {
    const { callee, code, whereItLies } = this.reading;
    const [, owner = "", called = ""] = triageRules.pattern(callee).exec(message) ?? [];
    const quotations = [...new Set([message, message.split("\n")[0]])];
    const essence = (kind) => (text) => this.gist(kind, triageRules.rewritten(whereItLies, kind, text)).replace(/[.…]+$/, "");
    return {
      exception: [exception],
      message: [message],
      line: [message, `${exception}: ${message}`],
      owner: [owner],
      function: [called],
      codes: quotations.map((text) => [...text.matchAll(triageRules.pattern(code, "g"))].map((each) => each[1] ?? each[2]).join(" ")),
      essence: quotations.map(essence("")),
      "essence of a call": quotations.map(essence("TypeError")),
    };
  }

  tracebackFacts({ frames, traceback }, bug) {
    const moduleOf = ([file]) => normalName(file.split("/")[0].replace(/\.py$/, "").replace(/^_+|_+$/g, ""));
    const own = frames.filter((frame) => bug.modules.includes(moduleOf(frame)));
    return {
      traceback: traceback ? [traceback.toLowerCase().replaceAll("_", "-")] : [],
      modules: frames.map(moduleOf),
      "last module": frames.slice(-1).map(moduleOf),
      "last own files": own.slice(-2).map(([file]) => file),
      "last own file": own.slice(-1).map(([file]) => file),
      "last own function": own.slice(-1).map(([, name]) => name),
    };
  }

  // Null, or the bug as far as it holds for this caller, with the certainty "same" or "alike".
  match(whole, error, packages) {
    const words = triageRules.decide(whole.resemblance, error.facts);
    if (!words) return null;
    const facts = { ...error.facts, ...this.tracebackFacts(error, whole), words: [words], packages: [...packages.keys()] };
    const isOtherCaller = triageRules.holds(whole.isOtherCaller, facts);
    const bug = isOtherCaller ? { ...whole, ...whole.anyCaller } : whole;
    const [standing] = this.standings(bug, packages);
    const byError = triageRules.decide(whole.confirmation, { ...facts, standing: [standing] });
    return byError && { bug, standing, byError, isOtherCaller, line: error.line };
  }
}

const normalName = (name) => name.toLowerCase().replace(/[-_.]+/g, "-");
const isAffected = (standing) => standing === "affected" || standing === "inferred";
const bugLink = (bug) => link(`bugs/${bug.name}.html`, bug.title);
