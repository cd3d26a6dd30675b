// analysis/known/terms.py and packages.py, function for function. Their comments explain it, and their data drives it.

const known = data.known;
const rule = Object.fromEntries(Object.entries(known.reading.rules).map(([name, pattern]) => [name, new RegExp(pattern)]));
const every = Object.fromEntries(Object.entries(known.reading.rules).map(([name, pattern]) => [name, new RegExp(pattern, "g")]));
const SYMPTOMS = known.reading.symptoms.map(([pattern, kinds]) => [new RegExp(pattern, "gi"), kinds]);
const PHRASES = Object.entries(known.reading.phrases).map(([word, pattern]) => [word, new RegExp(pattern, "gi")]);
const SYNONYMS = new Map(known.reading.synonyms);
const FILLER = new Set(known.reading.filler);
const findAll = (name, text) => text.match(every[name]) ?? [];

function stem(word) {
  const cut = word.toLowerCase().replace(/[_-]/g, "").replace(rule.ending, "");
  const bare = cut.replace(/(?<=[a-z]{3})e$/, "").replace(/([a-z])\1$/, "$1");
  return SYNONYMS.get(bare) ?? bare;
}

function termsOf(token) {
  const links = token.replace(every.underscored, "$1.").split(rule.link);
  const words = [];
  const names = links.slice(1).map((right, n) => `${stem(links[n])}.${stem(right)}`);
  for (const each of links) {
    const parts = each.match(every.part) ?? [each];
    words.push(...parts.filter((part) => part.length > 1 && !FILLER.has(part.toLowerCase())).map(stem));
    if (parts.length > 1) names.push(stem(each));
  }
  return { words, names };
}

// As judge/frames.py has it: what stands between the return type and the parameters.
function functionIn(declaration) {
  let depth = 0;
  const words = [""];
  for (const character of declaration) {
    if (depth === 0 && character === "(") break;
    if (character === "<") depth += 1;
    else if (character === ">" && depth > 0) depth -= 1;
    if (depth === 0 && character === " ") words.push("");
    else words[words.length - 1] += character;
  }
  const name = words.findLast((word) => word) ?? "";
  return depth > 0 && name.startsWith("std::enable_if") ? "" : name;
}

function termOfFrame(text) {
  const declaration = text.replaceAll("(anonymous namespace)::", "").replace(/ \([^()=]+\)$/, "").replace(every.location, "");
  let name = functionIn(declaration);
  while (rule.template.test(name)) name = name.replace(every.template, "");
  name = name.split(/[<.@]/)[0];
  const token = name.match(rule.token)?.[0];
  if (!token || rule.sharedByBugs.test(name) || rule.driver.test(name)) return null;
  return token.split(rule.link).slice(-2).map(stem).join(".");
}

function otherTermsOf(line, isInnermost) {
  const terms = [...line.matchAll(every.operation)].map(([, dialect, name]) => `${stem(dialect)}.${stem(name)}`);
  for (const [, name] of line.matchAll(every.pass)) terms.push(...termsOf(name).words);
  const library = line.match(rule.library);
  if (isInnermost && library && line.includes("??")) terms.push(`in ${library[1]}`);
  return terms;
}

// It counts characters as Python does, and not the halves of an emoji.
function withoutMiddle(text) {
  const most = known.reading.mostCharacters;
  const characters = text.length > most ? [...text] : [];
  return characters.length > most ? `${characters.slice(0, most / 2).join("")}\n${characters.slice(-most / 2).join("")}` : text;
}

function linesOf(text) {
  const plain = withoutMiddle(text).replaceAll("\u2019", "'").replace(/[^\n\r\x1b -~]+/g, " ");
  return plain.replace(every.warning, "\n").split(/[\r\n]+/).map((line) => line.replace(every.clutter, "").replace(rule.bareFrame, "#$1"));
}

const filesIn = (text) => findAll("file", text).map((name) => `file ${name}`);

function takeApart(text) {
  const [prose, code, stacks, inFrames] = [[], [], [], new Set()];
  let isFenced = false;
  const keep = (terms) => terms.forEach((term) => inFrames.add(term));
  for (const line of linesOf(text)) {
    if (rule.fence.test(line)) isFenced = !isFenced;
    const short = line.slice(0, known.reading.longestFrame);
    const [python, frame] = [line.match(rule.pythonFrame), short.match(rule.frame)];
    if (python) {
      if (!rule.wrapper.test(python[1])) keep([...filesIn(python[1]), ...findAll("token", python[2]).flatMap((token) => termsOf(token).names)]);
    } else if (frame && Number(frame[1]) < 1000) {
      const isInnermost = Number(frame[1]) === 0;
      if (isInnermost || !stacks.length) stacks.push([]);
      const stack = stacks.at(-1);
      if (stack.length < known.reading.innermost) keep(otherTermsOf(short, isInnermost));
      const term = termOfFrame(frame[2]);
      if (term && !stack.includes(term) && stack.length < known.reading.mostFrames) stack.push(term);
    } else {
      (isFenced || rule.code.test(line) ? code : prose).push(line);
    }
  }
  return [prose.join("\n"), code.join("\n"), stacks, inFrames];
}

function passagesOf(said) {
  const symptoms = new Set();
  for (const [pattern, kinds] of SYMPTOMS) {
    if (said.search(pattern) >= 0) kinds.forEach((kind) => symptoms.add(kind));
    said = said.replace(pattern, " ");
  }
  for (const [word, pattern] of PHRASES) said = said.replace(pattern, ` ${word} `);
  const tokens = findAll("token", said).map(termsOf).filter(({ words, names }) => words.length || names.length);
  const [passages, step] = [[], known.reading.passage];
  for (let start = 0; start < Math.max(1, tokens.length - step); start += step) {
    passages.push(new Set(tokens.slice(start, start + 2 * step).flatMap(({ words, names }) => [...words, ...names])));
  }
  return { passages, names: tokens.flatMap(({ names }) => names), symptoms };
}

function read(text) {
  const [rawProse, rawCode, stacks, inFrames] = takeApart(text);
  const parts = [rawProse, rawCode].map((part) => part.replace(every.noise, " "));
  const lowered = parts.join("\n").toLowerCase().replaceAll("_", "-");
  const [prose, code] = parts.map(passagesOf);
  const whole = new Set([...inFrames, ...filesIn(`${rawProse}\n${rawCode}`), ...findAll("mismatch", rawProse)]);
  const passages = [...prose.passages, ...code.passages, whole];
  return {
    terms: new Set([...passages.flatMap((passage) => [...passage]), ...stacks.flat()]),
    names: new Set([...prose.names, ...code.names]),
    passages,
    prose: prose.passages,
    stacks: stacks.filter((stack) => stack.length),
    hasFrames: stacks.length > 0 || inFrames.size > 0,
    symptoms: new Set([...prose.symptoms, ...code.symptoms]),
    words: new Set(findAll("package", lowered)),
    versions: [...lowered.replace(every.goodVersion, " ").matchAll(every.version)].map(([, word, version]) => [word ?? "", version]),
  };
}

const FAMILIES = new Map(known.packages.names);
const HISTORIES = new Map(known.packages.histories);

function knownStart(name) {
  while (name && !FAMILIES.has(name)) name = name.slice(0, Math.max(0, name.lastIndexOf("-")));
  return name;
}

const familiesOf = (names) => new Set(names.flatMap((name) => FAMILIES.get(knownStart(name)) ?? []));
const numbersOf = (version) => (version.match(/[0-9]{1,15}/g) ?? []).map(Number);

function isAtMost(numbers, limit) {
  const differs = numbers.findIndex((number, n) => number !== limit[n]);
  return differs < 0 || numbers[differs] < limit[differs];
}

function positionOf(version, versions, exactly) {
  if (exactly || versions.includes(version)) return versions.indexOf(version);
  const cutShort = versions.findIndex((other) => other.startsWith(`${version}.`));
  if (cutShort >= 0) return cutShort;
  const wanted = numbersOf(version);
  return versions.map(numbersOf).findLastIndex((numbers) => numbers[0] > 9999 === wanted[0] > 9999 && isAtMost(numbers, wanted));
}

function namedIn(reading) {
  const words = [...reading.words].filter((word) => !known.packages.everywhere.includes(knownStart(word)));
  const builds = [];
  for (const [word, version] of reading.versions.filter(([word]) => word !== "python")) {
    const isBare = !word || FILLER.has(word);
    for (const family of isBare ? HISTORIES.keys() : familiesOf([word])) {
      const position = positionOf(version, HISTORIES.get(family), isBare);
      if (position < 0) continue;
      builds.push([family, position]);
      words.push(word);
    }
  }
  const others = known.packages.others.filter((name) => reading.words.has(name) && !FAMILIES.has(name));
  return { families: familiesOf(words), builds, others };
}
