// What the book keeps in the reader's browser, and the marks in the contents that show it.
const kept = (() => {
  const PREFIX = "lmteach:";
  // Where the browser refuses storage, the work lasts as long as the page does.
  const unsaved = new Map();
  return {
    get(key) {
      if (unsaved.has(key)) return unsaved.get(key);
      try {
        return JSON.parse(localStorage.getItem(PREFIX + key));
      } catch {
        return null;
      }
    },
    // A value of null forgets the key.
    set(key, value) {
      try {
        if (value === null) localStorage.removeItem(PREFIX + key);
        else localStorage.setItem(PREFIX + key, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
    },
  };
})();

(() => {
  if (typeof EXERCISES === "undefined") return;
  const root = new URL("..", document.currentScript.src);
  const isSolved = (id) => kept.get(`solved:${id}`);

  function markContents() {
    for (const link of document.querySelectorAll(".toctree-l1 > a")) {
      const ids = EXERCISES[link.pathname.slice(root.pathname.length)] ?? [];
      const count = ids.filter(isSolved).length;
      link.dataset.solved = count ? `✓ ${count} of ${ids.length}` : "";
    }
    for (const form of document.querySelectorAll("section[id^=exercise-] > form.answer")) {
      const section = form.parentElement;
      const entries = document.querySelectorAll(`.toc-entry > a[href="#${section.id}"]`);
      for (const title of [section.querySelector("h3"), ...entries]) {
        title.dataset.solved = isSolved(form.dataset.exercise) ? "✓ solved" : "";
      }
    }
  }

  function learn(changes) {
    for (const [id, solved] of Object.entries(changes)) kept.set(`solved:${id}`, solved || null);
    markContents();
  }

  // Pages that are opened from a disk share what is solved through solved.html, which says why.
  let sharedFrame;
  async function share(changes) {
    if (location.protocol !== "file:") return;
    sharedFrame ??= new Promise((onload) => {
      const src = new URL("_static/solved.html", root);
      const frame = Object.assign(document.createElement("iframe"), { src, hidden: true });
      frame.onload = () => onload(frame);
      document.body.append(frame);
      addEventListener("message", ({ source, data }) => source === frame.contentWindow && learn(data));
    });
    (await sharedFrame).contentWindow.postMessage(changes, "*");
  }

  function record(id, solved) {
    learn({ [id]: solved });
    share({ [id]: solved });
  }

  function offerToClear(forms) {
    const textContent = "Clear my answers on this page";
    const button = Object.assign(document.createElement("button"), { textContent });
    button.className = "clear";
    button.addEventListener("click", () => {
      if (!confirm("Clear your answers on this page? They cannot be brought back.")) return;
      for (const form of forms) {
        answers.forget(form);
        record(form.dataset.exercise, false);
      }
    });
    document.querySelector("article").append(button);
  }

  document.addEventListener("judged", ({ target, detail }) => {
    if (detail === "correct" && !target.closest("#drills")) record(target.dataset.exercise, true);
  });
  document.addEventListener("DOMContentLoaded", () => {
    const forms = document.querySelectorAll("form.answer:not(#drills *)");
    if (forms.length) offerToClear(forms);
    markContents();
  });
  // Back may show the page as it was left, and another tab may have solved more.
  addEventListener("pageshow", () => {
    markContents();
    share({});
  });
  addEventListener("storage", markContents);
})();
