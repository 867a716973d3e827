#import "common.typ": *

#show: sheet.with(margin: (x: 20mm, top: 14mm, bottom: 20mm))
// A page that gets loose still says whose it is.
#set page(footer: context {
  set text(7pt, fill: quiet)
  let own = facts.case.filter(((label, _)) => label in ("Case number", "Date of this record"))
  (own.map(array.last), counter(page).display("1 / 1", both: true)).flatten().join(" · ")
})
#set text(9pt)
#show heading.where(level: 1): set text(17pt)
#show heading.where(level: 2): set text(11pt)
#show heading.where(level: 2): set block(above: 4mm, below: 2mm)
#show raw: set text(8pt)

#let rows(pairs) = grid(
  columns: (46mm, 1fr),
  column-gutter: 3mm,
  row-gutter: 1.2mm,
  ..pairs.map(((label, value)) => (text(fill: quiet, label), grid.cell(breakable: false, value))).flatten(),
)

= #facts.title

#let case = rows(facts.case.map(((label, value)) => (label, wrapped(value, weight: "bold"))))
#let pictures = layout(space => {
  let gap = 3mm
  let height = calc.min(40mm, (space.width - (facts.aspects.len() - 1) * gap) / facts.aspects.sum())
  grid(
    columns: facts.aspects.map(aspect => aspect * height),
    column-gutter: gap,
    row-gutter: 1.2mm,
    ..facts.captions.enumerate().map(((number, caption)) => image(str(number) + ".jpg", height: height, alt: caption)),
    ..facts.captions.map(caption => text(8pt, caption)),
  )
})

#if facts.captions.len() > 2 { stack(spacing: 3mm, case, pictures) } else {
  grid(columns: (1fr, 66mm), column-gutter: 3mm, case, pictures)
}

#for (title, pairs) in facts.sections [
  == #title
  #rows(pairs)
]

#for (title, files) in facts.hashes [
  == #title
  #rows(files.map(((role, name, hash)) => (role, stack(spacing: 0.6mm, wrapped(name), raw(hash)))))
]

== Limits
#list(..facts.limits)
