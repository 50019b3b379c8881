// The search page. MiniSearch ranks the sections that docs/book/search.py lists.
(() => {
  // A label such as 8.4 or A.1 is one word, and so is a name such as cross_validate.
  const WORD = /(?:\d+|\b[a-z])\.\d+|[\p{L}\p{N}_]+(?:['’]s\b)?/giu;
  const EXCERPT = { before: 70, length: 240 };
  const MOST_SHOWN = 40;
  const LONGEST_QUERY = 200;
  const CHAPTER = /^\s*(?:(?:chapter|chap|ch)\.?\s*(\d{1,2})|appendix\s+([a-z]))\s*$/i;

  const stemmer = new Stemmer();
  const stems = new Map();
  function stem(word) {
    if (!stems.has(word)) {
      const bare = word
        .toLowerCase()
        .normalize("NFKD")
        .replace(/\p{M}|['’]s$/gu, "")
        .replace("skedast", "scedast");
      // The stemmer knows only the American "-ize", and would take "standardize" for "standard".
      stems.set(word, stemmer.stemWord(bare.replace(/(?<=...[iy])z(?=e|ing|ation)/, "s")));
    }
    return stems.get(word);
  }
  const words = (text) => text.match(WORD) ?? [];

  // A lesson's own sections come before its tasks and lists, and before the manual.
  const teaches = ({ address, title }) =>
    /^notebooks\/\d/.test(address) &&
    !/^(Exercise|Problem|Recap|Glossary|Further reading)/.test(title);

  const index = new MiniSearch({
    fields: ["title", "text", "code"],
    tokenize: words,
    processTerm: stem,
  });
  index.addAll(SECTIONS.map((section, id) => ({ ...section, id })));

  const uses = new Map();
  for (const { title, text } of SECTIONS) {
    for (const word of words(`${title} ${text}`.toLowerCase())) {
      uses.set(word, (uses.get(word) ?? 0) + 1);
    }
  }

  // How many letters must be added, dropped, changed or swapped to turn one word into the other.
  function slips(from, to) {
    const rows = [[...Array(to.length + 1).keys()]];
    for (let i = 1; i <= from.length; i++) {
      const row = (rows[i] = [i]);
      for (let j = 1; j <= to.length; j++) {
        const changed = rows[i - 1][j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1);
        row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, changed);
        if (i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1]) {
          row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
        }
      }
    }
    return rows[from.length][to.length];
  }

  // A word that starts none of the book's is taken for the nearest, and of those the commonest.
  function respelt(typed) {
    if (!/^\p{L}{4}/u.test(typed) || index.search(typed, { prefix: true }).length) return typed;
    const word = typed.toLowerCase();
    if ([...uses.keys()].some((known) => known.startsWith(word))) return typed;
    const most = word.length > 4 ? 2 : 1;
    const [nearest] = [...uses]
      .filter(([known]) => Math.abs(known.length - word.length) <= most)
      .map(([known, count]) => ({ known, count, distance: slips(word, known) }))
      .filter(({ distance }) => distance <= most)
      .sort((a, b) => a.distance - b.distance || b.count - a.count);
    return nearest?.known ?? typed;
  }

  // For "chapter 8" or "appendix C", that page's sections in their order.
  function sectionsOfChapter(query) {
    const [, number, letter] = query.match(CHAPTER) ?? [];
    const numbered = (title) => (title.includes(" · ") ? [[0, title.indexOf(" ")]] : []);
    const start = `notebooks/${number?.padStart(2, "0") ?? letter?.toUpperCase()}_`;
    return SECTIONS.filter(
      ({ address, title }) => address.startsWith(start) && !/^(Exercise|Problem) /.test(title),
    ).map((section) => ({ section, find: (text) => (text === section.title ? numbered(text) : []) }));
  }

  // Where words that are in `terms` stand in a text, as runs of `length` words in order.
  function places(text, terms, length) {
    const all = [...text.matchAll(WORD)];
    const fits = (start) =>
      length === 1
        ? terms.includes(stem(all[start][0]))
        : terms.every((term, k) => all[start + k] && stem(all[start + k][0]) === term);
    return [...all.keys()].filter(fits).map((start) => {
      const last = all[start + length - 1];
      return [all[start].index, last.index + last[0].length];
    });
  }

  function search(query) {
    const chapter = sectionsOfChapter(query);
    if (chapter.length) return chapter;
    const phrase = words(query).map(stem);
    const telling = words(query).filter((word) => !stopwords.has(word.toLowerCase()));
    // Only a word that the book lacks is taken for the start of a word.
    const isUnknown = (term) =>
      /^\p{L}{3}/u.test(term) && !index.search(term, { processTerm: (t) => t }).length;
    const results = index.search(telling.join(" ") || query, {
      combineWith: "AND",
      boost: { title: 4, code: 0.3 },
      prefix: isUnknown,
    });
    const found = results.map(({ id, score, terms }) => {
      const section = SECTIONS[id];
      const count = (text) => (phrase.length > 1 ? places(text, phrase, phrase.length).length : 0);
      const phrases = 4 * count(section.title) + count(section.text) + count(section.code) / 2;
      const find = (text) =>
        phrases ? places(text, phrase, phrase.length) : places(text, terms, 1);
      return { section, find, phrases, score };
    });
    // A letter, as in "F test", means something only beside its word.
    const exact = found.filter((result) => result.phrases);
    const needsPhrase = exact.length && phrase.some((term) => term.length === 1 && term !== "a");
    const kept = needsPhrase ? exact : found;
    for (const result of kept) {
      const { section, phrases } = result;
      if (needsPhrase) result.score = 1;
      // The words together count for more than the words apart, most of all on a page about them.
      const nearby = exact.filter((other) => other.section.page === section.page).length;
      if (phrases) result.score *= Math.log2(2 + phrases) * Math.sqrt(nearby);
      if (teaches(section)) result.score *= 3;
      const defines = (term) => words(term).map(stem).join() === phrase.join();
      if (teaches(section) && section.terms.split("|").some(defines)) result.score *= 5;
      const title = words(section.title.replace("lmteach.", "")).map(stem);
      if (title.join() === phrase.join()) result.score *= 10;
    }
    return kept.sort((a, b) => b.score - a.score);
  }

  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  }

  // The text around the first match, with each match marked.
  function excerpt(text, spans) {
    const lead = text.length > EXCERPT.length ? (spans[0]?.[0] ?? 0) - EXCERPT.before : 0;
    const from = text.lastIndexOf(" ", lead) + 1;
    const to = `${text} `.indexOf(" ", Math.min(from + EXCERPT.length, text.length));
    const pieces = [from ? "… " : ""];
    let done = from;
    for (const [start, end] of spans) {
      if (start < done || end > to) continue;
      pieces.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
    return [...pieces, text.slice(done, to), to < text.length ? " …" : ""];
  }

  function item({ section, find }) {
    const { title, text, code, page, address } = section;
    const quoted = find(text).length || !find(code).length ? text : code;
    const matches = [title, text, code].flatMap((part) =>
      find(part).map((span) => part.slice(...span)),
    );
    const marks = new URLSearchParams([...new Set(matches)].map((match) => ["mark", match]));
    return element(
      "li",
      {},
      element("a", { href: address.replace("#", `?${marks}#`) }, ...excerpt(title, find(title))),
      element("span", { className: "page" }, page === title ? "" : page),
      element("p", { className: "excerpt" }, ...excerpt(quoted, find(quoted))),
    );
  }

  function show(typed) {
    const asked = typed.slice(0, LONGEST_QUERY);
    const query = asked.replace(WORD, respelt);
    const results = search(query);
    let summary = results.length === 1 ? "1 section matches." : `${results.length} sections match.`;
    if (results.length > MOST_SHOWN) summary += ` Here are the best ${MOST_SHOWN}.`;
    if (query !== asked) summary = `Searched for “${query}”. ${summary}`;
    if (!results.length)
      summary = query.trim() ? "Nothing matches. Try fewer words." : "Type what to look for.";
    document
      .querySelector("#search-results ol")
      .replaceChildren(...results.slice(0, MOST_SHOWN).map(item));
    document.querySelector(".search-summary").textContent = summary;
  }

  const field = document.querySelector(".bd-search-container input");
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  field.focus();
  field.addEventListener("input", () => {
    // The address keeps the query, for a reader who comes back from a result.
    history.replaceState(null, "", `?${new URLSearchParams({ q: field.value })}`);
    show(field.value);
  });
  show(field.value);
})();
