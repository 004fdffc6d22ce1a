// Reads the errors and the installed versions in pasted text.
const readPaste = (() => {
  const MOST_ERRORS = 2000;

  const FRAME = /File "[^"]+", line \d|File \S+:\d|Cell In|<ipython-input|\.py:\d+:|\.py(?:\]\(\S*\))? in \S/;
  const IN_A_PACKAGE = /(?:site|dist)-packages[/\\]([^\s"':,]+[/\\][^\s"':,]+\.pyx?)(?:.*?\bin (?:[\w<>]+\.)*([\w<>]+))?/;
  const HAS_AN_ERROR = /\w:(?: |$)/;
  const MOST_FRAMES = 50;
  const LONGEST_TRACEBACK = 20000;

  // Each comes with the traceback that leads to it, and that one's files and functions below site-packages.
  function readErrors(text) {
    const lines = text.split(/\r?\n/).map((line) => line.slice(0, 2000));
    const errors = new Map();
    let [frames, traceback, hasEnded] = [[], "", false];
    const add = (error) => errors.size < MOST_ERRORS && errors.set(JSON.stringify([error.exception, error.message, error.frames]), error);
    function note(line) {
      const frame = IN_A_PACKAGE.exec(line);
      if (frame) frames = [...frames.slice(-MOST_FRAMES), [frame[1].replaceAll("\\", "/"), frame[2] ?? ""]];
      traceback = `${traceback.slice(-LONGEST_TRACEBACK)}\n${line}`;
    }
    lines.forEach((line, number) => {
      const names = HAS_AN_ERROR.test(line) ? [...line.matchAll(/(?<!\w)([A-Z]\w*[a-z]\w*):(?: (?=\S)|\s*$)/g)] : [];
      const raises = names.some(([, name]) => /(Error|Exception|Warning|Exit)$|Removed/.test(name));
      const isFrame = !raises && FRAME.test(line);
      if (line.includes("Traceback (most recent") || (hasEnded && (isFrame || raises))) [frames, traceback, hasEnded] = [[], "", false];
      if (isFrame || (traceback && !raises && !hasEnded)) note(line);
      // pytest's long form gives the innermost frame after the error.
      const after = raises && /(^|\s)E {3}/.test(line) && lines.slice(number + 1, number + 12).find((each) => FRAME.test(each));
      if (after && names.some(([, name]) => after.trimEnd().endsWith(`: ${name}`))) note(after);
      const complaint = /\berror(?:: | (?=in ))(.+)/i.exec(line);
      if (complaint) add(nameless(complaint[1], number));
      for (const found of names) {
        const first = line.slice(found.index + found[0].length).replace(/\s*[`│]+\s*$/, "");
        // A message may have been wrapped, so it is tried with each of the next few lines added.
        for (let more = 0; more < 4; more++) {
          const message = [first, ...lines.slice(number + 1, number + 1 + more)].join("\n").trim();
          add({ exception: found[1], message, frames, traceback, raises, line: number });
        }
        // A library that imports lazily quotes the real error's message in its own.
        if (/\berror\b.*:\s*$/.test(first)) add(nameless(lines[number + 1] ?? "", number));
      }
      hasEnded ||= raises && !/\b(raise|except)\b/.test(line.split(":")[0]);
    });
    // A class that the writer defines, with no base, is no library's.
    const own = new Set([...text.matchAll(/\bclass (\w+):/g)].map(([, name]) => name));
    const found = [...errors.values()].filter(({ message }) => !own.has(/(\w+)\.\w+\(\) /.exec(message.slice(0, 200))?.[1]));
    return found.some((error) => error.raises) ? found : [...found, nameless(text.trim().split("\n")[0].slice(0, 200), 0)];
  }

  const nameless = (message, line) => ({ exception: "", message, frames: [], traceback: "", raises: false, line });

  const NAME = "([a-z][\\w.-]{0,60})(?:\\[[\\w,]*\\])?";
  const VERSION = "v?(\\d+\\.[\\w.+!]{1,40})";
  const LOCKED = new RegExp(`"?name"?(?: =|:) "${NAME}",?\\s+"?version"?(?: =|:) "${VERSION}"`, "gi");
  const IN_A_PIPFILE_LOCK = new RegExp(`"${NAME}": \\{[^{}]{0,50000}?"version": "===?${VERSION}"`, "gi");
  const INSTALLED = new RegExp(`(?<= )${NAME}-${VERSION}(?= |$)`, "gi");
  const STATED = new RegExp(`(?<![\\w./-])${NAME}\`?(?: version)?(?: \\(GPU\\?\\))?(?: ?===? ?|:?[ \\t]{1,60}|=)${VERSION}`, "gi");
  // "Deprecated in NumPy 1.20" and "pip install numpy==1.20" do not say what is installed.
  const IS_ABOUT_ANOTHER = /\b(?:in|since|from|before|after|until|to|than|needs|requires?|install\b.*) ['"`]?$/i;

  function readPackages(text, errorLines) {
    const locked = [...text.matchAll(LOCKED), ...text.matchAll(IN_A_PIPFILE_LOCK)];
    const stated = (line, number) => {
      if (line.includes("Successfully installed ")) return [...line.matchAll(INSTALLED)];
      const found = errorLines.has(number) ? [] : [...line.matchAll(STATED)];
      return found.filter(({ index }) => !IS_ABOUT_ANOTHER.test(line.slice(Math.max(index - 200, 0), index)));
    };
    const inPaths = [...text.matchAll(/[/\\](python)(3\.\d+)[/\\]/g)];
    const packages = new Map();
    for (const [, name, version] of locked.length ? locked : [...text.split(/\r?\n/).flatMap(stated), ...inPaths]) {
      const known = normalName(name).replace(/^pytorch$/, "torch");
      const trimmed = version.replace(/\.$/, "");
      if (!packages.has(known) && triageRules.parseVersion(trimmed)) packages.set(known, trimmed);
    }
    return { packages, isLock: locked.length > 0 };
  }

  return (pasted) => {
    const text = pasted.replace(/\x1b?\[[0-9;]+m/g, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll("\u00a0", " ");
    const errors = readErrors(text);
    return { errors, ...readPackages(text, new Set(errors.filter((each) => each.raises).map((each) => each.line))) };
  };
})();
