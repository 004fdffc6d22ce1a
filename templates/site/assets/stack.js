// The home page's picker of a whole set. The sets come newest first, so the first that fits is the answer.
(() => {
  const form = byId("stack");
  const sets = JSON.parse(form.dataset.sets);
  const fields = [...form.querySelectorAll("select")];

  async function answer() {
    const wanted = fields.filter((field) => field.value);
    const has = (set) => (field) => {
      const version = set.versions[fields.indexOf(field)];
      return version && [version, "any"].includes(field.value);
    };
    const found = sets.find((set) => wanted.every(has(set)));
    if (!found) {
      const word = ({ name, value }) => (name === "python" ? `--python ${value}` : value === "any" ? name : `${name}==${value}`);
      const said = element("b", {}, "No set that was run has all of that.");
      return [element("p", {}, said, " This looks for one by running:"), command(`triage stack ${wanted.map(word).join(" ")} --run`)];
    }
    const { command: line, remarks, basis, lock } = await load(found.data);
    const versions = fields.map(({ name }, at) => found.versions[at] && element("li", {}, `${name} `, element("b", {}, found.versions[at])));
    const download = Object.assign(link(lock, "download the lock"), { download: "requirements.txt" });
    return [
      element("ul", { className: "set" }, ...versions),
      command(line),
      element("p", {}, "Or ", download, ", and run ", element("code", {}, "pip install -r requirements.txt"), "."),
      ...[...remarks, basis].map((each) => quiet(each)),
    ];
  }

  form.hidden = false;
  inTheAddress(fields, answering(form.querySelector(".picked"), answer));
})();
