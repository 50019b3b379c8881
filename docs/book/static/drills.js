// The page of drills. Each chapter's script, which docs/book/drills.py writes, adds its draws here.
const POOL = {};

(() => {
  const WEIGHTS = { missed: 4, unseen: 2, solved: 1 };
  const folder = new URL("drills/", document.currentScript.src);
  const page = document.querySelector("#drills");
  const [chooser, question, next, tally] = [".chapters", ".question", ".next", ".tally"].map(
    (name) => page.querySelector(name),
  );
  const boxes = [...chooser.querySelectorAll("input")];
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const chapterOf = (kind) => kind.slice(1).split(".")[0];
  // `current` is the question on the page, and `kinds` has each kind's last draw and outcome.
  const state = { chapters: [], current: null, kinds: {}, solved: 0, ...kept.get("drills") };

  function save() {
    kept.set("drills", state);
    tally.textContent = state.solved ? `Solved without the solution: ${state.solved}` : "";
  }

  const loads = new Map();
  function load(chapter) {
    const fetched = (onload, onerror) => {
      const src = new URL(`${chapter}.js`, folder);
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    };
    if (!loads.has(chapter)) loads.set(chapter, new Promise(fetched));
    return loads.get(chapter);
  }

  function pick() {
    const all = Object.keys(POOL).filter((kind) => state.chapters.includes(chapterOf(kind)));
    const others = all.filter((kind) => kind !== state.current?.kind);
    const tickets = (others.length ? others : all).flatMap((kind) =>
      Array(WEIGHTS[state.kinds[kind]?.outcome ?? "unseen"]).fill(kind),
    );
    const anyOf = (list) => Math.floor(Math.random() * list.length);
    const kind = tickets[anyOf(tickets)];
    // A kind's draws come in turn, so that none returns before the rest.
    const draw = ((state.kinds[kind]?.draw ?? anyOf(POOL[kind])) + 1) % POOL[kind].length;
    state.kinds[kind] = { ...state.kinds[kind], draw };
    state.current = { kind, draw };
  }

  async function show(wantsNew) {
    state.chapters = chosen();
    chooser.firstChild.textContent = `Chapters: ${state.chapters.join(", ") || "choose one or more"}`;
    next.hidden = !state.chapters.length;
    try {
      await Promise.all(state.chapters.map(load));
    } catch {
      loads.clear();
      question.textContent = "The questions could not be loaded. Check the network, and try again.";
      return;
    }
    // Another choice of chapters may have been made meanwhile, and that one sets the question.
    const isLoaded = (chapter) => Object.keys(POOL).some((kind) => chapterOf(kind) === chapter);
    if (!state.chapters.every(isLoaded)) return;
    if (!state.chapters.length) {
      question.replaceChildren();
      return save();
    }
    const { kind, draw } = state.current ?? {};
    const stays = !wantsNew && POOL[kind]?.[draw] && state.chapters.includes(chapterOf(kind));
    if (!stays) pick();
    save();
    if (stays && question.querySelector("form")) return;
    question.innerHTML = POOL[state.current.kind][state.current.draw];
    // A draw that comes round again starts blank.
    (stays ? answers.restore : answers.forget)(question.querySelector("form"));
    if (wantsNew) {
      question.focus({ preventScroll: true });
      question.scrollIntoView({ behavior: "instant" });
    }
    await window.MathJax?.startup?.promise;
    await window.MathJax?.typesetPromise?.([question]);
    question.dispatchEvent(new Event("filled", { bubbles: true }));
  }

  // A kind counts as missed if its draw had a wrong answer, or was given up for the solution.
  function record(isRight) {
    const { current } = state;
    if (current.isDone) return;
    if (!isRight) current.isMissed = true;
    else if (!current.hasLooked) state.solved += 1;
    current.isDone = isRight;
    state.kinds[current.kind].outcome = current.isMissed ? "missed" : "solved";
    save();
  }

  question.addEventListener("judged", ({ detail }) => {
    if (detail === "correct" || detail === "incorrect") record(detail === "correct");
  });
  question.addEventListener("click", ({ target }) => {
    if (!target.closest(".question > .exercise-solution > summary")) return;
    state.current.hasLooked = true;
    record(false);
  });
  chooser.addEventListener("change", () => show(false));
  next.addEventListener("click", () => {
    chooser.open = false;
    show(true);
  });

  // A chapter's link names it in the address, which must not undo a later choice on a reload.
  const linked = new URLSearchParams(location.search).get("chapter");
  if (linked) history.replaceState(null, "", location.pathname);
  for (const box of boxes) box.checked = (linked ? [linked] : state.chapters).includes(box.value);
  chooser.open = !chosen().length;
  addEventListener("load", () => show(false));
})();
