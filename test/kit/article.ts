export const PARAGRAPHS = [
  'The harbour council voted on Tuesday to rebuild the northern sea wall, ending a dispute that had run for six years.',
  'Engineers had warned that the wall, built in 1911, would not survive another winter like the last, when waves twice flooded the fish market.',
  'Work is to begin in March and will take two years. Boats will use the southern quay in the meantime, and the ferry will keep its timetable.',
  'Shopkeepers welcomed the decision, though several said that they feared the loss of parking during the summer season.',
  'The cost will be shared between the town and the province, which agreed to its part after a visit by the governor in May.',
  'A public meeting on the design of the new promenade will be held at the library next month, and all residents may speak.',
]

export const paragraphs = (texts = PARAGRAPHS) => texts.map((text) => `<p>${text}</p>`).join('\n')

const links = (...names) => names.map((name) => `<li><a href="/${name.toLowerCase()}">${name}</a></li>`).join('')

/** A page with typical site boilerplate around `main`. */
export const sitePage = (main, head = '') => `<!doctype html><html lang="en">
  <head><title>Sea wall to be rebuilt | Harbour Post</title>${head}</head>
  <body><header class="site-header"><nav><ul>${links('Home', 'News', 'Sport', 'Weather', 'Contact')}</ul></nav></header>
  <main>${main}</main>
  <aside class="sidebar"><h3>Most read</h3><ul>${links('Ferry fares rise', 'New school opens', 'Storm warning')}</ul></aside>
  <footer><p>Copyright Harbour Post. All rights reserved.</p><ul>${links('Privacy', 'Terms')}</ul></footer></body></html>`

/** An article with `extra` in the middle of its text. */
export const article = (extra = '') =>
  `<article><h1>Sea wall to be rebuilt</h1>${paragraphs(PARAGRAPHS.slice(0, 3))}${extra}${paragraphs(PARAGRAPHS.slice(3))}</article>`
