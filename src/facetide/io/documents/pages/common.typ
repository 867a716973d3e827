// What the pages share: the facts, the fonts, and the breaking of users' text.

#let facts = json(bytes(sys.inputs.facts))
#let (ink, quiet) = (luma(25), luma(85))

#let sheet(margin: auto, body) = {
  let family(entry) = if type(entry) == str { entry } else {
    (name: entry.first(), covers: regex("[" + entry.last() + "]"))
  }
  set document(title: facts.title, description: facts.mark, date: none)
  set page(width: facts.size.first() * 1pt, height: facts.size.last() * 1pt, margin: margin)
  // Lines have room for the tall and deep letters of every script.
  set text(font: facts.fonts.map(family), fallback: false, fill: ink, top-edge: 0.85em, bottom-edge: -0.2em)
  set par(leading: 0.25em)
  // A telephone number, which `isolated` has marked, stays on one line.
  show regex("\u{202d}.+?\u{202c}"): number => "\u{202d}" + box(number) + "\u{202c}"
  body
}

// The words of a text that are wider than a line. Scripts without spaces break anywhere, so they have no words.
#let too-wide(body, width, ..style) = {
  let word = regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u{3000}-\u{30ff}\u{ff00}-\u{ffef}]+")
  body.matches(word).filter(found => measure(text(..style, found.text)).width > width)
}

// The text, with places to break inside any word that is wider than a line.
#let wrapped(body, ..style) = layout(space => {
  let start = 0
  let parts = for found in too-wide(body, space.width, ..style) {
    body.slice(start, found.start)
    found.text.clusters().map(text).join(h(0.001pt))
    start = found.end
  }
  text(..style, parts + body.slice(start))
})

// The text at the largest size from `most` to `least` at which it fits `height` and no word is broken.
#let fitted(body, most, least, height, ..style) = layout(space => {
  let fits(size) = (
    measure(text(size: size, ..style, body), width: space.width).height <= height
      and too-wide(body, space.width, size: size, ..style) == ()
  )
  let size = most
  while size > least and not fits(size) { size *= 0.93 }
  wrapped(body, size: calc.max(size, least), ..style)
})
