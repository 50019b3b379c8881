// Answers back to an exercise's form. Every range and every verdict is in the form's own table,
// which docs/book/answers/ works out with the tutor. This script reads the entries and looks up.
const answers = (() => {
  // The ways to write the digits of a number: the pattern, and its decimal mark.
  const NOTATIONS = [
    [/^(\d+\.?\d*|\.\d+)$/, "."],
    [/^[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d*)?$/, "."],
    [/^\d*,\d+$/, ","],
    [/^[1-9]\d{0,2}([. ])\d{3}(\1\d{3})*,\d+$/, ","],
  ];
  const NUMERAL = /^([-+]?) ?(.+?)(?:(?:e| ?[x×*] ?10 ?(?:\^|\*\*) ?)([-+]?\d+))?$/;
  // Of two readings of an entry, the one with the earlier standing is the one that was meant.
  const STANDINGS = ["right", "mistake", "near", "wrong"];
  const HOW_TO_TYPE = "Type one number, such as -0.25, 1/3 or 2.5e-4, with no units.";

  const tidied = (text) =>
    text
      .toLowerCase()
      .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
      .replace(/[−\p{Pd}]/gu, "-")
      .replace(/\s+/g, " ")
      .trim();
  const escaped = (text) => new Option(text).innerHTML;

  // Every number that a numeral can mean. "1,195" has two, and a word has none.
  function numerals(text) {
    const [, sign, digits, power] = text.trim().match(NUMERAL) ?? [];
    return NOTATIONS.filter(([pattern]) => pattern.test(digits)).map(([, mark]) => {
      const pieces = digits.split(mark).map((piece) => piece.replace(/\D/g, ""));
      return Number(`${sign}${pieces.join(".")}e${power ?? 0}`);
    });
  }

  // The same for a numeral or a fraction, which may have a currency's sign.
  function numbers(text) {
    const pieces = text.replace(/^([-+]?) ?\p{Sc}|\p{Sc}$/u, "$1").split("/");
    const [tops, bottoms = [1]] = pieces.map(numerals);
    if (pieces.length > 2) return [];
    return tops.flatMap((top) => bottoms.map((bottom) => top / bottom)).filter(Number.isFinite);
  }

  // Each reader gives the entry's class as `id`, or else a `problem`.
  function readNumber(text, part, mentionsPercentage) {
    const { starts, classes } = part;
    const reading = (number) => {
      const id = classes[starts.findLastIndex((start) => start <= number)] ?? classes[0];
      return { id, standing: part.standing[id], shown: Number(number.toPrecision(12)) };
    };
    const typed = numbers(text.replace(/ ?%$/, ""));
    let readings = typed.map(reading);
    if (!readings.length) return { problem: HOW_TO_TYPE };
    if (text.endsWith("%")) {
      const shares = typed.map((number) => reading(number / 100));
      if (mentionsPercentage) readings.push(...shares);
      else if (readings.every(({ standing }) => standing !== "right")) readings = shares;
      else if (shares.some(({ standing }) => standing === "right")) readings = shares;
      else return { problem: "This question asks for no percentage. Type a number without %." };
    }
    readings.sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
    const [best, other] = readings;
    // If one reading of a comma is right and the other a known mistake, only the reader can say.
    if (typed.length > 1 && best.standing === "right" && other.standing === "mistake") {
      const [low, high] = typed.sort((a, b) => a - b);
      return { problem: `That could be ${low} or ${high}. Type it without a comma.` };
    }
    const isPlain = typed.length === 1 && !/[,%]/.test(text);
    return { id: best.id, note: isPlain ? "" : `${escaped(text)} was read as ${best.shown}.` };
  }

  function readWords(text, part) {
    const unquoted = text.replace(/["'“”‘’`{}[\]()]|\.$/g, "");
    const names =
      part.kind === "names"
        ? unquoted.split(/[\s,;+&]+/).filter((name) => name && name !== "and")
        : [unquoted.replaceAll(" ", "")];
    const unknown = names.find((name) => !part.names.includes(name));
    if (unknown !== undefined || !names.length) {
      const name = escaped(part.kind === "names" ? (unknown ?? text) : text);
      return { problem: `This page does not know the name “${name}”. Check its spelling.` };
    }
    const key = [...new Set(names)].sort().join();
    return { id: Object.hasOwn(part.known, key) ? part.known[key] : part.other };
  }

  const notChecked = (html) => ({
    status: "unanswered",
    title: "Not checked",
    colour: "#888888",
    html,
  });

  function lookUp(form) {
    const table = JSON.parse(form.querySelector("script").textContent);
    const fields = [...form.querySelectorAll("input[type=text], input:checked")];
    if (!fields.length) return notChecked("Choose an option first.");
    const entries = fields.map((field, place) => {
      const [text, part] = [tidied(field.value), table.parts[place]];
      if (!text) return { problem: "Fill in every box first." };
      return (part.kind === "number" ? readNumber : readWords)(text, part, table.mentionsPercentage);
    });
    const unread = entries.findIndex((entry) => entry.problem);
    if (unread >= 0) return { ...notChecked(entries[unread].problem), unread: fields[unread] };
    const fits = (allowed, place) => allowed === null || allowed.includes(entries[place].id);
    const verdict = table.verdicts[table.cases.find(([allowed]) => allowed.every(fits))[1]];
    const isCorrect = verdict.status === "correct";
    const right = entries.map(({ id }, k) => isCorrect || table.parts[k].standing[id] === "right");
    // Boxes that each pass alone can together be a known mistake. Then none is called right.
    const isMarked = fields.length > 1 && right.every(Boolean) === isCorrect;
    const notes = entries.map((entry) => entry.note).filter(Boolean);
    if (isMarked && !isCorrect && right.some(Boolean)) {
      const labels = [...form.querySelectorAll(".box label > span")].filter((_, k) => right[k]);
      notes.unshift(`Right so far: ${labels.map((label) => `“${label.innerHTML}”`).join(", ")}.`);
    }
    return { ...verdict, notes, right: isMarked ? right : [] };
  }

  // The total of the marks that a reader gave their own written answer, once each is chosen.
  function addUp(form) {
    const marks = [...form.querySelectorAll("select")].map((mark) => mark.value);
    if (marks.includes("")) return null;
    const total = marks.reduce((sum, mark) => sum + Number(mark), 0);
    const isFull = total === Number(form.dataset.points);
    return {
      status: isFull ? "correct" : "incorrect",
      title: `Your mark: ${total} of ${form.dataset.points}`,
      colour: isFull ? "#009e73" : "#e69f00",
      html: "",
    };
  }

  function show(form, verdict) {
    const panel = form.querySelector(".verdict");
    const notes = verdict?.notes?.length ? `<p class="notes">${verdict.notes.join(" ")}</p>` : "";
    panel.dataset.status = verdict?.status ?? "";
    panel.style.setProperty("--accent", verdict?.colour ?? "");
    panel.innerHTML = verdict
      ? `<strong>${verdict.title}</strong><div>${verdict.html}</div>${notes}`
      : "";
    form.querySelectorAll(".box").forEach((box, place) => {
      const [field, isRight] = [box.querySelector("input"), verdict?.right?.[place]];
      field.ariaInvalid = field === verdict?.unread;
      box.dataset.right = isRight ?? "";
      box.querySelector(".outcome").textContent = { true: "✓ right", false: "✗ not yet" }[isRight] ?? "";
    });
  }

  const fieldsOf = (form) => [...form.querySelectorAll("input, textarea, select")];
  const keyOf = (form) => `answer:${form.dataset.exercise}`;
  const entryOf = (field) => (field.type === "radio" ? field.checked : field.value);

  // Only the entries are kept. Their verdict is looked up again, in case the book has changed.
  function keep(form, isChecked) {
    kept.set(keyOf(form), { entries: fieldsOf(form).map(entryOf), isChecked });
  }

  function restore(form) {
    const [saved, fields] = [kept.get(keyOf(form)), fieldsOf(form)];
    const fits = (field, place) => typeof saved.entries[place] === typeof entryOf(field);
    if (saved?.entries?.length !== fields.length || !fields.every(fits)) return;
    fields.forEach((field, place) => {
      field[field.type === "radio" ? "checked" : "value"] = saved.entries[place];
    });
    show(form, saved.isChecked ? verdictOf(form) : null);
  }

  function forget(form) {
    kept.set(keyOf(form), null);
    form.reset();
    show(form, null);
  }

  const verdictOf = (form) => (form.matches(".written") ? addUp(form) : lookUp(form));

  function check(form) {
    const verdict = verdictOf(form);
    show(form, verdict);
    keep(form, true);
    verdict?.unread?.focus();
    form.dispatchEvent(new CustomEvent("judged", { bubbles: true, detail: verdict?.status }));
  }

  document.addEventListener("submit", (event) => {
    if (!event.target.matches("form.answer")) return;
    event.preventDefault();
    check(event.target);
  });
  document.addEventListener("input", ({ target: { form } }) => {
    if (!form?.matches(".answer")) return;
    if (form.matches(".written")) return check(form);
    // A verdict must not stay beside an answer that has changed.
    show(form, null);
    keep(form, false);
  });
  const restoreAll = () => document.querySelectorAll("form.answer").forEach(restore);
  document.addEventListener("DOMContentLoaded", restoreAll);
  addEventListener("pageshow", ({ persisted }) => persisted && restoreAll());
  return { restore, forget };
})();
