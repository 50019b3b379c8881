// The layout of papers, keys and marking sheets. papers.py appends the calls.

#set document(date: none)
// As wide as A4 and as tall as US Letter, so that it prints at full size on both.
#set page(width: 210mm, height: 279mm, margin: (x: 20mm, top: 18mm, bottom: 20mm))
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 11pt, hyphenate: false)
#show raw: set text(size: 9pt)

#let small(body) = text(size: 9pt, body)

// Centres an exhibit, and shrinks one that would run off the page.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  let factor = calc.min(1, room.width / calc.max(width, 1pt)) * 100%
  align(center, scale(factor, reflow: true, box(width: width, body)))
})

// Each is in a box of its own, so that a right-to-left name does not reorder its neighbours.
#let person(name, id) = [#if name != "" [#box(name) #h(0.6em)]#box(raw(id))]

// One student's pages. Each starts on a fresh sheet, also when they are printed on both sides.
#let booklet(number, title, name, id, body) = {
  pagebreak(weak: true, to: "odd")
  let end = label("end-" + str(number))
  set page(footer: context small(grid(
    columns: (1fr, auto),
    gutter: 1em,
    [#box(title) #h(0.6em) #person(name, id)],
    [Page #counter(page).display() of #counter(page).at(end).first()],
  )))
  counter(page).update(1)
  heading(title)
  block(above: 1em, below: 1em, text(size: 13pt)[
    #if name == "" [Name: #box(width: 80mm, line(length: 100%, stroke: 0.5pt)) #h(0.6em)]
    #person(name, id)
  ])
  body
  [#metadata(none)#end]
}

// Stays on one page, unless no page could hold it.
#let together(body) = layout(room => block(
  width: 100%,
  breakable: measure(body, width: room.width).height > 235mm,
  body,
))

// An exam that states no points has 0 for each question.
#let worth(points) = if points == 1 [1 point] else if points > 1 [#points points]

#let titled(title, points, body) = {
  block(sticky: true, above: 1.2em, below: 0.7em, line(length: 100%, stroke: 0.4pt + gray))
  block(sticky: true, width: 100%)[#strong(title) #h(1fr) #worth(points)]
  body
}

// The boxes stand in a column on the right, and the room on their left is for working.
#let boxes(titles, width) = align(right, grid(
  columns: (50mm, width),
  gutter: 2mm,
  align: right + horizon,
  ..titles.map(title => (small(title), rect(width: width, height: 9mm, stroke: 0.6pt))).flatten(),
))

// Three ruled lines for each point. A long answer may run on to the next page.
#let ruled(points) = for k in range(3 * points) {
  let stroke = (bottom: (thickness: 0.5pt, dash: "dotted"))
  block(spacing: 0mm, width: 100%, height: 8mm, breakable: false, stroke: stroke)
}

// A page's spare room is shared out among its calculations, for working.
#let question(title, points, sort, titles, body) = if sort == "written" {
  together(titled(title, points, body + ruled(1)))
  ruled(points - 1)
  v(3mm)
} else if sort == "choice" {
  together(titled(title, points, body + boxes(titles, 14mm)))
} else {
  together(titled(title, points, {
    body
    boxes(titles, 32mm)
    v(calc.max(0mm, 26mm - 7mm * titles.len()))
  }))
  v(1fr)
}

#let topic(body) = block(sticky: true, above: 1.3em, strong(body))

#let rows(..cells) = table(columns: cells.at(0).len(), stroke: 0.4pt, ..cells.pos().flatten())

#let formula-sheet(body) = page(columns: 2, {
  set text(size: 9.5pt)
  set par(spacing: 0.8em)
  place(top, float: true, scope: "parent", heading[Formula sheet])
  body
})

#let options(..items) = for item in items.pos() {
  pad(left: 1em, par(hanging-indent: 1.5em, item))
}

#let answers(..items) = grid(
  columns: (1fr, 1fr, 1fr),
  gutter: 0.7em,
  ..items.pos().enumerate().map(((k, (answer, points))) => [
    *#(k + 1).* #answer #if points > 0 { box(small[(#worth(points))]) }
  ]),
)

#let marking(name, id, body) = block(breakable: false, above: 1.2em, {
  line(length: 100%, stroke: 0.4pt + gray)
  block(above: 0.6em, below: 0.7em, person(name, id))
  body
})
