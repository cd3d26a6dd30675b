// Search: analysis/known/index.py, function for function, and then the list of matches.

const MOST_WEAK = 5;
const MOST_IN_ADDRESS = 2000;
const WORDS = "words";
const RARITY = new Map(known.terms.map((term, n) => [term, known.rarity[n]]));
const termsAt = (places) => places.map((place) => known.terms[place]);
const entries = known.bugs.map((bug) => ({
  ...bug,
  titleTerms: new Set(termsAt(bug.titleTerms)),
  points: new Map(bug.points.map(([place, points]) => [known.terms[place], points])),
  names: new Set(termsAt(bug.names)),
  outputs: bug.outputs.map(([terms, stacks, sampled]) => ({ terms: termsAt(terms), stacks: stacks.map(termsAt), sampled })),
  windows: new Map(bug.windows),
}));

const sumOf = (terms, worth = RARITY) => terms.reduce((sum, term) => sum + worth.get(term), 0);
const innermostOf = (stack) => stack.slice(0, known.reading.innermost);
const kindsFound = (kinds) => Object.keys(kinds).filter((kind) => kinds[kind]);
const statesSymptom = (symptoms) => [...symptoms].some((symptom) => symptom !== known.vague);

function wordsOf(entry, passage) {
  const words = [...passage].filter((term) => entry.points.has(term));
  const names = [...passage].filter((term) => entry.names.has(term) && !entry.points.has(term));
  const rarest = names.sort((a, b) => RARITY.get(b) - RARITY.get(a) || (a < b ? -1 : 1)).slice(0, 1);
  return { score: sumOf(words, entry.points) + sumOf(rarest), words: [...words, ...rarest] };
}

const bestWords = (entry, passages) => passages.map((passage) => wordsOf(entry, passage)).reduce((best, next) => (next.score > best.score ? next : best));
const areAbout = (entry, words) => words.some((word) => entry.titleTerms.has(word) || (entry.names.has(word) && RARITY.get(word) === known.unique));

function likenessOf(output, reading) {
  const score = sumOf(output.terms.filter((term) => reading.terms.has(term)));
  return { score, missing: sumOf(output.terms) - score };
}

function hasSameFrames(stack, output) {
  const innermost = innermostOf(stack);
  return output.stacks.some((theirs) => {
    const shared = stack.filter((frame) => theirs.includes(frame));
    const hasMost = 2 * shared.filter((frame) => innermost.includes(frame)).length > innermost.length;
    const unique = shared.filter((frame) => RARITY.get(frame) === known.unique);
    return shared.length > 1 && innermostOf(theirs).includes(stack[0]) && hasMost && unique.length > Number(output.sampled);
  });
}

function doubtOf(entry, reading, named, places) {
  if (statesSymptom(reading.symptoms) && !entry.symptoms.some((symptom) => reading.symptoms.has(symptom))) {
    return "that bug has another symptom";
  }
  if (named.families.size && entry.families.length && !entry.families.some((family) => named.families.has(family))) {
    return "that bug has not been seen in this package";
  }
  return places.length && places.every((place) => place === "o") ? "that bug is not in this version" : null;
}

function doubtOfWords(entry, reading, named) {
  if (named.others.length && !named.families.size) return `that bug has not been seen in ${named.others[0]}`;
  if (!entry.operations.some((operation) => reading.terms.has(operation))) {
    const dialects = entry.operations.map((operation) => `${operation.split(".")[0]}.`);
    const isAnother = (name) => !entry.names.has(name) && dialects.some((dialect) => name.startsWith(dialect));
    if ([...reading.names].some(isAnother)) return "that bug is about another operation";
  }
  const theirs = new Set(entry.outputs.flatMap((output) => output.stacks.flatMap(innermostOf)));
  const mine = reading.stacks.filter((stack) => 2 * stack.length >= known.reading.innermost);
  const isSampled = entry.outputs.some((output) => output.sampled);
  return theirs.size && mine.length && !isSampled && !mine.some((stack) => theirs.has(stack[0])) ? "that bug has other frames" : null;
}

function candidateOf(entry, reading, named) {
  const { score: wordScore, words } = bestWords(entry, reading.passages);
  const prose = bestWords(entry, reading.prose);
  const likenesses = entry.outputs.filter((output) => output.terms.length).map((output) => likenessOf(output, reading));
  let { score: outputScore, missing } = likenesses.sort((a, b) => b.score - a.score || a.missing - b.missing)[0] ?? { score: 0, missing: 0 };
  if (missing && outputScore < known.enough && !reading.hasFrames) outputScore = 0;
  const agreeing = entry.symptoms.filter((symptom) => reading.symptoms.has(symptom));
  const proofs = kindsFound({
    "issue number": entry.issues.some((number) => reading.terms.has(number)),
    message: entry.messages.some((message) => reading.passages.some((passage) => message.every((term) => passage.has(term)))),
    frames: reading.stacks.some((stack) => entry.outputs.some((output) => hasSameFrames(stack, output))),
    [WORDS]: agreeing.length > 0 && areAbout(entry, prose.words) && prose.score >= known.enough,
  });
  const places = named.builds.filter(([family]) => entry.windows.has(family)).map(([family, position]) => entry.windows.get(family)[position]);
  const hints = {
    symptom: statesSymptom(agreeing),
    version: places.includes("h"),
    "some words": !proofs.includes(WORDS) && wordScore >= (areAbout(entry, words) ? known.common : known.enough),
    "some output": !proofs.length && outputScore >= known.common,
  };
  const evidence = [...proofs, ...kindsFound(hints)];
  if (!evidence.length) return null;
  const isWordsAlone = proofs.every((proof) => proof === WORDS);
  const doubt = doubtOf(entry, reading, named, places) ?? (isWordsAlone ? doubtOfWords(entry, reading, named) : null);
  const score = wordScore + outputScore + known.unique * (hints.symptom + hints.version + proofs.length - Boolean(doubt));
  const likeness = agreeing.length ? wordScore + outputScore : 0;
  return { match: { title: entry.title, strong: proofs.length > 0 && !doubt, score, evidence, doubt }, likeness, isWordsAlone, missing };
}

function among({ match, likeness, isWordsAlone }, candidates) {
  const isCloser = (other) => !other.isWordsAlone || other.likeness > likeness;
  return match.strong && isWordsAlone && candidates.some(isCloser) ? { ...match, strong: false, doubt: "another bug is more like it" } : match;
}

function search(text) {
  const reading = read(text);
  const named = namedIn(reading);
  const candidates = entries.map((entry) => candidateOf(entry, reading, named)).filter(Boolean).sort((a, b) => a.missing - b.missing);
  return candidates.map((candidate) => among(candidate, candidates)).sort((a, b) => b.strong - a.strong || b.score - a.score);
}

// A long paste is searched whole, but only its end, where the error is, goes into the address.
const inAddress = (text) => text.slice(-MOST_IN_ADDRESS);

function matchItem({ title, strong, evidence, doubt }) {
  const row = all("#overview tbody tr").find((each) => each.dataset.bug === title);
  const about = row ? [1, 2, 3].flatMap((n) => [" ", muted([...row.cells[n].cloneNode(true).childNodes])]) : [];
  const why = make("div", `Alike in: ${evidence.join(", ")}${doubt ? `; but ${doubt}` : ""}.`, { className: "muted" });
  return make("li", [bugLink(title), ...about, why], { className: strong ? "strong" : "weak" });
}

function showMatches(text) {
  const matches = search(text);
  const strong = matches.filter((match) => match.strong);
  const weak = matches.slice(strong.length);
  const shown = weak.filter((match, place) => (strong.length ? place < 2 : place < MOST_WEAK || match.evidence.includes("symptom")));
  const parts = buildsNamedIn(inAddress(text)).slice(0, MOST_WEAK).map((build) => make("p", ["Build: ", build]));
  if (strong.length) parts.push(make("ul", strong.map(matchItem)));
  if (weak.length) {
    const words = strong.length ? "Weaker matches:" : "No strong match. These have something in common with it, and may be other bugs:";
    parts.push(make("p", words, { className: "muted" }), make("ul", shown.map(matchItem)));
  }
  const rest = weak.filter((match) => !shown.includes(match));
  if (rest.length) parts.push(make("details", [make("summary", count(rest.length, "more bug")), make("ul", rest.map(matchItem))]));
  if (!parts.length && text.trim()) {
    parts.push(make("p", ["No known bug matches. If you have a script that shows it, ", make("code", "repro-matrix triage FILE"), " finds where it began."]));
  }
  if (withoutMiddle(text) !== text) {
    parts.unshift(make("p", `The text is long, so only its first and last ${count(known.reading.mostCharacters / 2, "character")} were read.`));
  }
  byId("matches").replaceChildren(...parts);
}
