// What makes a page comfortable to read: signs on wide tables, larger figures, copying and printing.
document.addEventListener("DOMContentLoaded", async () => {
  const article = document.querySelector("article");
  const button = (className, properties) =>
    Object.assign(document.createElement("button"), { type: "button", className, ...properties });

  // The page of drills fills itself with one question after another.
  function forEachNowAndLater(selector, action) {
    article.querySelectorAll(selector).forEach(action);
    article.addEventListener("filled", ({ target }) =>
      target.querySelectorAll(selector).forEach(action),
    );
  }

  function offerLargerFigures() {
    const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
    dialog.ariaLabel = "Enlarged figure";
    dialog.addEventListener("click", () => dialog.close());
    document.body.append(dialog);
    const offer = (image) => {
      const enlarge = button("enlarge", { title: "Enlarge this figure" });
      image.replaceWith(enlarge);
      enlarge.append(image);
      enlarge.addEventListener("click", () => {
        const copy = Object.assign(new Image(), { src: image.src, alt: image.alt });
        dialog.replaceChildren(button("close", { textContent: "Close" }), copy);
        dialog.showModal();
      });
    };
    forEachNowAndLater("img:not(a img, button img)", offer);
  }

  // The copy leaves out an example's prompts and outputs, so that it runs as it is pasted.
  function offerCopies() {
    const languages =
      ":is(.cell_input, .highlight-python, .highlight-pycon, .highlight-bash, .highlight-sh)";
    for (const code of article.querySelectorAll(`${languages} pre`)) {
      const copy = button("copy", { textContent: "Copy" });
      code.before(copy);
      copy.addEventListener("blur", () => (copy.textContent = "Copy"));
      copy.addEventListener("click", async () => {
        const typed = code.cloneNode(true);
        for (const shown of typed.querySelectorAll(".gp, .go")) shown.remove();
        await navigator.clipboard.writeText(typed.textContent.trim());
        copy.textContent = "Copied";
      });
    }
  }

  // A phone hides its scroll bars, and a table that ends at a column's edge looks complete.
  function signWhatScrolls() {
    const signs = new Map();
    const observer = new ResizeObserver((entries) => {
      const widths = entries.map(({ target }) => [target, target.scrollWidth - target.clientWidth]);
      for (const [box, hidden] of widths) {
        if (hidden > 1 && !signs.has(box)) {
          const sign = Object.assign(document.createElement("div"), { className: "more" });
          sign.textContent = "Scroll sideways for more →";
          signs.set(box, sign);
          box.before(sign);
          box.tabIndex = 0;
        } else if (hidden <= 1) {
          signs.get(box)?.remove();
          signs.delete(box);
        }
      }
    });
    const boxes = "pre, div.math, .pst-scrollable-table-container";
    forEachNowAndLater(boxes, (box) => observer.observe(box));
  }

  // Paper cannot scroll, so print.css shrinks what would be too wide for it, given its least width.
  function measureForPrint() {
    const boxes = [...article.querySelectorAll("table, pre.aligned")];
    for (const box of boxes) box.classList.add("measured");
    const widths = boxes.map((box) => box.offsetWidth);
    boxes.forEach((box, k) => {
      box.classList.remove("measured");
      box.style.setProperty("--least-width", widths[k] || 1);
    });
  }

  function printInLightTheme() {
    const { dataset } = document.documentElement;
    let theme;
    addEventListener("beforeprint", () => {
      theme ??= dataset.theme;
      dataset.theme = "light";
      measureForPrint();
    });
    addEventListener("afterprint", () => {
      dataset.theme = theme ?? dataset.theme;
      theme = undefined;
    });
  }

  function closeDrawersOnLeaving() {
    document.addEventListener(
      "click",
      ({ target }) => target.closest("dialog a")?.closest("dialog").close(),
      true,
    );
  }

  // A search result's address lists the words that it matched.
  function markMatches(section) {
    const matches = new URLSearchParams(location.search).getAll("mark").filter(Boolean);
    const mark = (texts, within) => {
      if (!texts.length || !within || within.querySelector("mark")) return;
      const escaped = texts.map((text) =>
        text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"),
      );
      const pattern = new RegExp(
        `(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`,
        "u",
      );
      const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
      const nodes = [];
      while (walker.nextNode()) nodes.push(walker.currentNode);
      for (const node of nodes) {
        if (!pattern.test(node.data) || node.parentElement.closest(".math, script, style"))
          continue;
        const marked = (textContent) =>
          Object.assign(document.createElement("mark"), { textContent });
        node.replaceWith(
          ...node.data.split(pattern).map((piece, k) => (k % 2 ? marked(piece) : piece)),
        );
      }
    };
    mark(matches, section);
    // A phrase may run across mathematics, or be split in the heading. Then each word is marked.
    const words = matches.flatMap((match) => match.match(/[\p{L}\p{N}_]{2,}/gu) ?? []);
    mark(words, section);
    mark([...words, ...words.map((word) => `${word}s`)], section.querySelector("h1, h2, h3"));
  }

  closeDrawersOnLeaving();
  if (!article) return;
  const target =
    location.hash && document.getElementById(decodeURIComponent(location.hash.slice(1)));
  offerLargerFigures();
  offerCopies();
  printInLightTheme();
  if (target) markMatches(target.closest("dl.py") ?? target);
  await new Promise((loaded) => addEventListener("load", loaded));
  await window.MathJax?.startup?.promise;
  signWhatScrolls();
  // Typesetting and figures have moved everything since the browser went to the section.
  if (target && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    // A glossary is long, so a search opens it at the term that matched.
    const term = target.id === "glossary" && target.querySelector("strong mark");
    const where = { behavior: "instant", block: term ? "center" : "start" };
    requestAnimationFrame(() => (term || target).scrollIntoView(where));
  }
});
