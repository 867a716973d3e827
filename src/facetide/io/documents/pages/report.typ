#let facts = json(bytes(sys.inputs.facts))
#let quiet = luma(85)

#set document(title: facts.title, description: facts.mark, date: none)
#set page(paper: facts.paper, margin: (x: 20mm, y: 16mm))
#set text(font: facts.fonts, fallback: false, fill: luma(25), size: 9pt)
#show heading.where(level: 1): set text(17pt)
#show heading.where(level: 2): set text(11pt)
#show heading.where(level: 2): set block(above: 6mm, below: 3mm)
#show raw: set text(8pt)

#let rows(pairs) = grid(
  columns: (36mm, 1fr),
  column-gutter: 3mm,
  row-gutter: 2.4mm,
  ..pairs.map(((label, value)) => (text(fill: quiet, label), value)).flatten(),
)

= #facts.title

#grid(
  columns: facts.captions.len(),
  column-gutter: 3mm,
  ..facts.captions.enumerate().map(((number, caption)) => {
    let width = calc.min(38mm, 170mm / facts.captions.len() - 3mm)
    block(width: width, stack(
      spacing: 2mm,
      image(str(number) + ".jpg", width: width, height: 1.15 * width, fit: "cover", alt: caption),
      text(8pt, caption),
    ))
  }),
)

#for (title, pairs) in facts.sections [
  == #title
  #rows(pairs)
]

== Files and their SHA-256
// A long file name has no spaces, so it is given other places to break.
#let breakable(name) = name.clusters().chunks(60).map(array.join).join(sym.zws)
#rows(facts.hashes.map(((role, name, hash)) => (role, [#breakable(name) \ #raw(hash)])))

== Limits
#list(..facts.limits)
