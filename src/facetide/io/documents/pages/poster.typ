#let facts = json(bytes(sys.inputs.facts))
#let (alert, ink, quiet) = (rgb("#b3121d"), luma(25), luma(85))

#set document(title: facts.title, description: facts.mark, date: none)
#set page(paper: facts.paper, margin: 13mm)
#set text(font: facts.fonts, fallback: false, fill: ink, size: 13pt)
#set align(center + horizon)

// The text at the largest size, up to `size`, at which it fits the width and `height`.
#let fitted(body, size, height, ..style) = layout(space => {
  let at(size) = text(size: size, top-edge: "bounds", bottom-edge: "bounds", ..style, body)
  let fits(size) = (
    measure(at(size), width: space.width).height <= height
      and body.split().all(word => measure(text(size: size, ..style, word)).width <= space.width)
  )
  let sizes = range(45).map(step => size * calc.pow(0.94, step))
  set par(leading: 0.45em)
  at(sizes.find(size => size == sizes.last() or fits(size)))
})

#let portraits = layout(space => {
  let (count, gap, label) = (facts.captions.len(), 5mm, 15mm)
  let columns = if count in (2, 4) { 2 } else { 3 }
  let rows = calc.ceil(count / columns)
  let room = (space.height - (rows - 1) * gap) / rows - label
  let width = calc.min((space.width - (columns - 1) * gap) / columns, 1.05 * room)
  let portrait((number, (what, when))) = stack(
    image(str(number) + ".jpg", width: width, height: calc.min(room, 1.33 * width), fit: "cover", alt: what),
    block(width: width, height: label, fill: if number == 0 { luma(232) } else { ink }, {
      set text(fill: if number == 0 { ink } else { white })
      stack(spacing: 2.4mm, text(weight: "bold", size: calc.min(15pt, width / 15), what), text(11pt, when))
    }),
  )
  stack(spacing: gap, ..facts.captions.enumerate().chunks(columns).map(row => {
    box(stack(dir: ltr, spacing: gap, ..row.map(portrait)))
  }))
})

#let detail((label, value)) = stack(
  spacing: 2.6mm,
  text(9.5pt, fill: quiet, tracking: 0.06em, upper(label)),
  block(height: 8mm, align(top, fitted(value, 15pt, 8mm, weight: "bold"))),
)

#let parts = (
  (30mm, block(width: 100%, height: 100%, fill: alert, inset: 5mm, {
    fitted(facts.heading, 70pt, 20mm, weight: "bold", fill: white)
  })),
  if facts.name != "" { (auto, pad(y: 2mm, fitted(facts.name, 38pt, 22mm, weight: "bold"))) },
  (1fr, portraits),
  if facts.details != () {
    (auto, grid(columns: (1fr,) * facts.details.len(), column-gutter: 4mm, ..facts.details.map(detail)))
  },
  if facts.contact != "" {
    (auto, block(width: 100%, stroke: 1.5pt + alert, inset: 5mm, stack(
      spacing: 4mm,
      text(fill: alert, weight: "bold")[If you have any information, contact],
      fitted(facts.contact, 24pt, 20mm, weight: "bold"),
    )))
  },
  (auto, text(9pt, fill: quiet, facts.caution)),
).filter(part => part != none)

#grid(columns: 100%, rows: parts.map(array.first), row-gutter: 5mm, ..parts.map(array.last))
