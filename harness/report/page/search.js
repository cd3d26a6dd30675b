// Search. This is the reading of a text and the ranking of analysis/known/, with their rules as data.

const known = data.known;
const rule = Object.fromEntries(Object.entries(known.rules).map(([name, pattern]) => [name, new RegExp(pattern)]));
const everywhere = (name) => new RegExp(known.rules[name], "g");
const [NOISE, TOKEN, TEMPLATE] = ["noise", "token", "template"].map(everywhere);
const FILLER = new Set(known.filler.split(" "));
const MOST_MATCHES = 8;

function stem(word) {
  const bare = word.toLowerCase().replaceAll("_", "").replace(rule.ending, "");
  return bare.replace(/(?<=[a-z]{3})e$/, "").replace(/([a-z])\1$/, "$1");
}

const linksOf = (token) => (/^\d/.test(token) ? [token] : token.split(/\.|::~?/));
const pairOf = (links) => links.slice(-2).map(stem).join(".");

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
  return words.findLast((word) => word) ?? "";
}

function termOfFrame(text) {
  let name = functionIn(text.replaceAll("(anonymous namespace)::", "").replace(rule.location, ""));
  while (rule.template.test(name)) name = name.replace(TEMPLATE, "");
  name = name.split(/[<.@]/)[0];
  const token = name.match(rule.token)?.[0];
  return token && !rule.sharedByBugs.test(name) ? pairOf(linksOf(token)) : null;
}

function termsOf(text) {
  const terms = new Map();
  const add = (term, weight) => terms.set(term, Math.max(weight, terms.get(term) ?? 0));
  let [thread, depthWeight] = [new Set(), known.name];
  for (const whole of text.replace(/[^\n -~]+/g, " ").slice(0, known.mostCharacters).split("\n")) {
    const line = whole.slice(0, known.longestLine);
    const native = line.match(rule.frame);
    if (native) {
      if (Number(native[1]) === 0) [thread, depthWeight] = [new Set(), known.name];
      const name = termOfFrame(native[2]);
      if (name && !thread.has(name)) {
        thread.add(name);
        add(name, depthWeight);
        depthWeight *= known.fade;
      }
      continue;
    }
    const frame = line.match(rule.pythonFrame);
    const share = frame ? known.pythonFrame : 1;
    for (const token of (frame ? frame[1].replace(TEMPLATE, "") : line).replace(NOISE, " ").match(TOKEN) ?? []) {
      const links = linksOf(token);
      for (const word of links) {
        if (!FILLER.has(word.toLowerCase()) && word.length > 1) add(stem(word), share * (rule.name.test(word) ? known.name : 1));
      }
      if (links.length > 1 && links.at(-1).length > 1) add(pairOf(links), share * known.name);
    }
  }
  return terms;
}

const unpack = (groups) => new Map(groups.flatMap(([weight, terms]) => terms.split(" ").map((term) => [term, weight])));
const entries = known.bugs.map((bug) => ({ title: bug.title, terms: unpack(bug.terms), marks: bug.marks.map(unpack) }));

const bugsWith = (term) => entries.filter((entry) => entry.terms.has(term)).length;

function weigh(terms) {
  return [...terms].map(([term, weight]) => {
    const having = bugsWith(term);
    const rarity = Math.log(1 + (entries.length - Math.max(1, having) + 0.5) / (Math.max(1, having) + 0.5));
    return [term, rarity * (weight === 1 && !having ? known.unknownWord : weight)];
  });
}

function shareOf(weights, part) {
  const sum = (each) => weights.reduce((total, [term, weight]) => total + weight * each(term), 0);
  return sum(part) / sum(() => 1);
}

function search(text) {
  const terms = termsOf(text);
  const weights = weigh(terms);
  const matches = [];
  for (const entry of terms.size ? entries : []) {
    const score = shareOf(weights, (term) => entry.terms.get(term) ?? 0);
    const found = [...terms.keys()].filter((term) => entry.terms.has(term));
    const telling = found.filter((term) => !known.symptoms.includes(term));
    const pointed = telling.length < found.length && telling.some((term) => entry.terms.get(term) === known.chief && bugsWith(term) <= known.rare);
    const explains = (shareOf(weights, (term) => entry.terms.has(term)) + score) / 2 + (pointed ? known.pointed : 0);
    entry.weighed ??= entry.marks.map(weigh);
    const holds = Math.max(0, ...entry.weighed.map((mark) => shareOf(mark, (term) => terms.has(term))));
    const other = [...terms].some(([term, weight]) => term.includes(".") && weight === known.name && !entry.terms.has(term));
    const strong = holds >= known.holds.strong || (explains >= known.explains.strong && telling.length > 0 && !other);
    if (strong || explains >= known.explains.weak || holds >= known.holds.weak) {
      const total = score + (holds >= known.holds.weak ? holds : 0);
      matches.push({ title: entry.title, strong, score: Math.floor(total * 10000 + 0.4321) / 10000 });
    }
  }
  const best = Math.max(0, ...matches.filter((match) => match.strong).map((match) => match.score));
  for (const match of matches) match.strong &&= match.score >= known.rival * best;
  return matches.sort((a, b) => b.strong - a.strong || b.score - a.score);
}

function matchItem({ title, strong }) {
  const row = all("#overview tbody tr").find((each) => each.dataset.bug === title);
  const about = row ? [1, 2, 3].flatMap((n) => [" ", muted([...row.cells[n].cloneNode(true).childNodes])]) : [];
  return make("li", [bugLink(title), ...about], { className: strong ? "strong" : "weak" });
}

function showMatches(text) {
  const matches = search(text);
  const strong = matches.filter((match) => match.strong);
  const weak = matches.filter((match) => !match.strong).slice(0, strong.length ? 3 : MOST_MATCHES);
  const builds = buildsNamedIn(text).slice(0, MOST_MATCHES);
  const parts = builds.map((build) => make("p", ["Build: ", build]));
  if (strong.length) parts.push(make("ul", strong.map(matchItem)));
  if (weak.length) {
    const words = strong.length ? "Weaker matches:" : "No strong match. These have something in common with it, and may be other bugs:";
    parts.push(make("p", words, { className: "muted" }), make("ul", weak.map(matchItem)));
  }
  if (!parts.length && text.trim()) {
    parts.push(make("p", ["No known bug matches. If you have a script that shows it, ", make("code", "repro-matrix triage FILE"), " finds where it began."]));
  }
  byId("matches").replaceChildren(...parts);
}
