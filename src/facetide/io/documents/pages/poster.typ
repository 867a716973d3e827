#import "common.typ": *

#let alert = rgb("#b3121d")
#let (width, height) = facts.size.zip(facts.margins).map(((length, margin)) => (length - 2 * margin) * 1pt)
// Sizes below are for A4. They shrink with the sheet, but no text goes under its least size.
#let unit = calc.min(width / 521pt, calc.pow(height / 768pt, 0.7), 1)
// The shares of the height for the pictures: words shrink to leave the first, and must leave the second.
#let (fair-room, least-room) = (if width == height { 0.55 } else { 0.42 }, 0.2)

#show: sheet.with(margin: (x: facts.margins.first() * 1pt, y: facts.margins.last() * 1pt))
#set text(lang: facts.language, dir: if facts.direction == "rtl" { rtl } else { ltr }, overhang: false)
#set align(center + horizon)
#set block(spacing: 0pt)

// The pictures, whole and equally high, in the rows that make them largest. Of equals, the shorter rows win.
#let portraits(room) = {
  let (gap, label) = (4mm * unit, 14mm * unit)
  let numbers = range(facts.aspects.len())
  let height-in(rows) = calc.min(
    (room - (rows.len() - 1) * gap) / rows.len() - label,
    ..rows.map(row => (width - (row.len() - 1) * gap) / row.map(number => facts.aspects.at(number)).sum()),
  )
  let rows = numbers.rev().map(number => numbers.chunks(number + 1)).sorted(key: height-in).last()
  let portrait(number) = {
    let ((what, when), side) = (facts.captions.at(number), height-in(rows) * facts.aspects.at(number))
    let (ground, colour) = if number == 0 { (luma(232), ink) } else { (ink, white) }
    stack(
      image(str(number) + ".jpg", width: side, height: height-in(rows), alt: what),
      block(width: side, height: label, fill: ground, inset: (x: 1mm), stack(
        spacing: 0.03 * label,
        fitted(what, 15pt * unit, 5pt, 0.48 * label, weight: "bold", fill: colour),
        fitted(when, 11pt * unit, 5pt, 0.42 * label, fill: colour),
      )),
    )
  }
  stack(spacing: gap, ..rows.map(row => grid(columns: row.len(), column-gutter: gap, ..row.map(portrait))))
}

#let banner(scale) = {
  let tall = 26mm * scale
  let heading = block(width: 100%, height: tall, fill: alert, inset: (x: 4mm), {
    set text(top-edge: "bounds", bottom-edge: "bounds")
    fitted(facts.heading, 66pt * scale, 11pt, 0.72 * tall, weight: "bold", fill: white)
  })
  if not facts.logo { return heading }
  let natural = measure(image("logo.png", height: tall, alt: "Logo")).width
  let logo = image("logo.png", width: calc.min(natural, width / 4), height: tall, fit: "contain", alt: "Logo")
  grid(columns: (auto, 1fr), column-gutter: 4mm * scale, logo, heading)
}

#let detail(label, value, scale, size: 13pt, weight: "bold") = stack(
  spacing: 1mm * scale,
  wrapped(label, size: calc.max(9.5pt * scale, 8pt), fill: quiet),
  wrapped(value, size: calc.max(size * scale, 9pt), weight: weight),
)

// Details side by side, each about as wide as its words.
#let details(row, scale) = {
  let natural((label, value)) = calc.max(measure(text(9.5pt, label)).width, measure(text(13pt, strong(value))).width)
  let share(pair) = calc.min(natural(pair) / width, 0.36) + 0.04
  grid(
    columns: row.map(pair => share(pair) * 1fr),
    column-gutter: 3mm * scale,
    align: center + top,
    ..row.map(pair => detail(..pair, scale)),
  )
}

#let contact(scale) = {
  let lines = stack(
    spacing: 2mm * scale,
    wrapped(facts.ask, size: calc.max(13pt * scale, 9pt), weight: "bold", fill: alert),
    ..if facts.contact != "" { (fitted(facts.contact, 24pt * scale, 11pt, 21mm * scale, weight: "bold"),) },
    ..if facts.link != "" { (wrapped(facts.link, size: calc.max(13pt * scale, 11pt)),) },
  )
  block(width: 100%, stroke: 1.5pt + alert, inset: 3.5mm * scale, if facts.code == none { lines } else {
    // Half a millimetre for each square of the code is enough for a phone.
    let code = image("code.svg", width: calc.max(facts.code * 0.5mm, 28mm), alt: facts.link)
    grid(columns: (1fr, auto), column-gutter: 2mm, lines, code)
  })
}

#let above(scale) = stack(
  spacing: 3.5mm * scale,
  banner(scale),
  ..if facts.name != "" { (fitted(facts.name, 38pt * scale, 12pt, 20mm * scale, weight: "bold"),) },
)

#let below(scale) = stack(
  spacing: 4.2mm * scale,
  ..facts.rows.map(row => details(row, scale)),
  ..facts.paragraphs.map(pair => detail(..pair, scale, size: 12pt, weight: "regular")),
  ..if facts.contact + facts.link != "" { (contact(scale),) },
  wrapped(facts.caution, size: calc.max(9pt * scale, 7pt), fill: quiet),
)

#context {
  let gap = 4mm * unit
  let room(scale) = height - 2 * gap - (above, below).map(part => measure(part(scale), width: width).height).sum()
  let scales = (1, 0.9, 0.8, 0.7).map(step => step * unit)
  let pair = if facts.aspects.len() == 2 { width / facts.aspects.sum() + 14mm * unit } else { height }
  let scale = scales.find(scale => scale == scales.last() or room(scale) >= calc.min(fair-room * height, pair))
  assert(room(scale) >= least-room * height, message: "the words leave too little room for the pictures. Shorten them.")
  grid(columns: 100%, rows: (auto, 1fr, auto), row-gutter: gap, above(scale), portraits(room(scale)), below(scale))
}
