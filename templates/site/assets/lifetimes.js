// Reads the pieces that triage/render/site/names.py writes. triage/model/lifetimes.py says what their letters mean.
const lifetimes = (() => {
  const piece = (name) => load(`data/names/${name}.js`);

  function crc32(text) {
    let crc = ~0;
    for (const byte of new TextEncoder().encode(text)) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc >>> 0;
  }

  // A name may be `constructor`, which every object has.
  const own = (table, key) => (table && Object.hasOwn(table, key) ? table[key] : undefined);

  // By package.
  async function recordsOf(holder) {
    const { count } = await piece("-index");
    return own(await piece(`-${crc32(holder) % count}`), holder) ?? {};
  }

  async function recordWith(name, holder, member) {
    const head = (await recordsOf(holder))[name] ?? {};
    return head.parts ? { ...head, ...(await recordsOf(`${holder} ${crc32(member) % head.parts}`))[name] } : head;
  }

  // One letter for each release.
  function spelled(lifetime, count) {
    const letters = Array(count);
    for (const [, start, letter] of lifetime.matchAll(/(\d*)(\D)/g)) letters.fill(letter, Number(start));
    return letters;
  }

  // In each release, the surest of what the class itself says and what its bases then say.
  async function inherited(name, holder, member, count, below = []) {
    const { base = { "": "o" }, attribute } = await recordWith(name, holder, member);
    const letters = spelled(own(attribute, member) ?? "n", count);
    const bases = Object.keys(base).filter((each) => each && !below.includes(each));
    const theirs = await Promise.all(bases.map((each) => inherited(name, each, member, count, [...below, holder])));
    bases.forEach((each, number) => {
      spelled(base[each], count).forEach((isBase, at) => {
        const letter = isBase === "y" ? theirs[number][at] : isBase;
        if ("yi?no".indexOf(letter) < "yi?no".indexOf(letters[at])) letters[at] = letter;
      });
    });
    return spelled(base[""], count).map((isThere, at) => (isThere === "y" ? letters[at] : isThere));
  }

  async function of(name, { kind, holder, member, onInstance }) {
    const [{ releases }, record] = await Promise.all([piece(name), recordWith(name, holder, member)]);
    const successors = own(record.successor, member) ?? {};
    if (kind !== "attribute") return { releases, successors, letters: spelled(own(record[kind], member) ?? "?", releases.length) };
    const letters = await inherited(name, holder, member, releases.length);
    return { releases, successors: {}, letters: letters.map((each) => (each === "i" && !onInstance ? "n" : each)) };
  }

  return { of, own, piece, recordsOf, spelled };
})();

const inWords = ({ kind, holder, member }) => {
  const dotted = [holder, member].filter(Boolean).join(".");
  return { keyword: `the keyword ${member} of ${holder}`, module: `the module ${dotted}` }[kind] ?? dotted;
};
