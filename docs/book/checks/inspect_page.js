// Runs inside a page for scripts/check_book.py, and returns the faults that a reader would see.
(isPhone) => {
  const faults = [];
  const article = document.querySelector("article") ?? document.body;
  const brief = (text) => text.trim().replace(/\s+/g, " ").slice(0, 70);
  const describe = (element) => {
    const heading = element.closest("section")?.id ?? "the top";
    return `<${element.localName}> under ${heading}: ${brief(element.textContent)}`;
  };

  for (const error of article.querySelectorAll("[data-mjx-error]")) {
    faults.push(`MathJax error: ${error.dataset.mjxError} in ${brief(error.textContent)}`);
  }
  // Two prices, as in "$5 and $10", are not mathematics.
  const tex = /\\[()[\]]|\\[a-zA-Z]{2,}|\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)/;
  const texts = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const found = tex.exec(data);
    if (found && !parentElement.closest("pre, code, script, style, mjx-container")) {
      faults.push(`raw TeX: ${brief(data.slice(found.index))}`);
    }
  }

  for (const image of article.querySelectorAll("img")) {
    const source = brief(image.getAttribute("src") ?? "");
    if (!image.naturalWidth) faults.push(`broken image: ${source}`);
    // Where there is no alt text, Sphinx puts the file's path.
    if (!image.alt.trim() || /\.(png|svg|jpe?g|gif)$/.test(image.alt)) {
      faults.push(`no alt text: ${source}`);
    }
    if (tex.test(image.alt)) faults.push(`raw TeX in alt text: ${brief(image.alt)}`);
  }

  // A canvas blends translucent backgrounds, whatever notation their colours are in.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const remembered = (compute, keyOf = (argument) => argument) => {
    const known = new Map();
    return (argument) => {
      const key = keyOf(argument);
      if (!known.has(key)) known.set(key, compute(argument));
      return known.get(key);
    };
  };
  const luminance = remembered((layers) => {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((x) => (x / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }, String);
  const backgrounds = remembered((element) =>
    element
      ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor]
      : ["white"],
  );
  for (const element of article.querySelectorAll("p, li, th, td, code, pre, summary")) {
    if (!element.textContent.trim()) continue;
    const behind = backgrounds(element);
    const ratio = luminance([...behind, getComputedStyle(element).color]) / luminance(behind);
    if (Math.max(ratio, 1 / ratio) < 3) faults.push(`too faint to read: ${describe(element)}`);
  }

  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
  const column = article.getBoundingClientRect();
  const overflow = (element) => getComputedStyle(element).overflowX;
  const nearestClip = (element) =>
    element === article || overflow(element) !== "visible"
      ? element
      : nearestClip(element.parentElement);
  for (const element of article.querySelectorAll(
    "table, pre, img, p, li, dt, mjx-container > svg",
  )) {
    const box = element.getBoundingClientRect();
    const isFormula = element.localName === "svg";
    const holdsOverflow = !isFormula && overflow(element) === "visible";
    const right = holdsOverflow ? box.left + Math.max(box.width, element.scrollWidth) : box.right;
    const clip = nearestClip(element.parentElement);
    const frame = clip.getBoundingClientRect();
    const scrolls = clip !== article && ["auto", "scroll"].includes(overflow(clip));
    if (!box.width) continue;
    // Nobody can scroll to what starts left of its box.
    const isLost = box.left < frame.left - 1 || (!scrolls && right > frame.right + 1);
    if (isLost || frame.right > column.right + 1) {
      faults.push(`spills over: ${describe(isFormula ? element.parentElement : element)}`);
    }
  }
  for (const box of article.querySelectorAll("div, pre, table")) {
    if (overflow(box) === "visible" || box.scrollWidth <= box.clientWidth + 1) continue;
    if (!isPhone) faults.push(`too wide for a desktop: ${describe(box)}`);
    else if (!box.previousElementSibling?.matches(".more")) {
      faults.push(`no sign that there is more: ${describe(box)}`);
    }
  }

  const side = (cell) => getComputedStyle(cell).textAlign.replace("start", "left");
  for (const table of article.querySelectorAll("table:has(thead)")) {
    const headings = [...table.rows[0].cells].reverse();
    for (const row of table.querySelectorAll("tbody tr")) {
      [...row.cells].reverse().forEach((cell, place) => {
        if (!/^-?\d[\d.]*(e[-+]\d+)?$/.test(cell.textContent.trim())) return;
        const text = document.createRange();
        text.selectNodeContents(document.createTreeWalker(cell, NodeFilter.SHOW_TEXT).nextNode());
        if (text.getClientRects().length > 1) {
          faults.push(`a number is split over lines: ${describe(cell)}`);
        }
        if (headings[place] && side(cell) !== side(headings[place])) {
          faults.push(`numbers do not line up with their heading: ${describe(table)}`);
        }
      });
    }
  }

  if (document.body.textContent.includes("name not set")) faults.push("a placeholder for a name");
  for (const cell of article.querySelectorAll(".cell")) {
    if (/plot\.sliders\.\w+\(/.test(cell.textContent) && !cell.querySelector("img")) {
      faults.push(`a slider has no picture: ${describe(cell)}`);
    }
  }
  if (article.querySelector(".cell")) {
    const needsKernel =
      /Shift \+ Enter|Double-click|Restart Kernel and|lt\.solution\(|(Move|Drag) the [^.]*slider/;
    for (const paragraph of article.querySelectorAll("p")) {
      if (needsKernel.test(paragraph.textContent)) {
        faults.push(`needs the tag notebook-only: ${describe(paragraph)}`);
      }
    }
  }
  return faults;
};
