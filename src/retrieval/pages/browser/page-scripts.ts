// These run inside the page. They are text, because a bundler's helpers would not exist there.

/** A timer of about this length is how a page puts off showing its text. */
const LATE_TEXT_MS = { min: 50, max: 3000 }

/** Runs in every frame before the page's own scripts. WebRTC is removed because its packets ignore a proxy. */
export const PREPARE = `(() => {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) delete window[name]
  const pending = new Set()
  const { setTimeout: set, clearTimeout: clear } = window
  window.setTimeout = function (run, ms, ...rest) {
    const id = set(run, ms, ...rest)
    if (ms >= ${LATE_TEXT_MS.min} && ms <= ${LATE_TEXT_MS.max}) {
      pending.add(id)
      set(() => pending.delete(id), ms)
    }
    return id
  }
  window.clearTimeout = function (id) {
    pending.delete(id)
    clear(id)
  }
  Object.defineProperty(window, '__pendingTimers', { get: () => pending.size })
})()`

/** The length of the page's text, negative while the page is parsed or waits for a timer. A page cannot make it large. */
export const PROGRESS = `(1 + +(document.body?.textContent.length ?? 0)) *
  (document.readyState === 'loading' || window.__pendingTimers ? -1 : 1)`

/**
 * The page as HTML, as it is shown: shadow trees are put in place, and what a style sheet hides is marked in its own
 * style, where the reader sees it. It runs in an isolated world, where the page cannot replace the DOM's methods.
 */
export const snapshotScript = (maxCharacters: number) => `(() => {
  const inert = document.implementation.createHTMLDocument()
  const HIDING = { display: 'none', visibility: 'hidden', fontSize: '0px' }
  function copy(node, isShown) {
    let clone = inert.importNode(node, false)
    if (node.nodeType !== Node.ELEMENT_NODE) return clone
    const name = node.localName
    if (name === 'noscript' || (name === 'script' && !node.type.includes('json'))) return clone
    if (isShown && clone.style && name !== 'script' && name !== 'style') {
      const style = getComputedStyle(node)
      // Apps lay out their text with styles: without this, the words of two boxes would run together.
      if (name === 'span' && !style.display.startsWith('inline')) clone.append(' ')
      // A heading's version badge is no block of code.
      if (name === 'pre' && node.closest('h1, h2, h3')) clone = inert.createElement('span')
      for (const key in HIDING) {
        // A font size of 0 also closes the gaps between children that set their own.
        if (style[key] === HIDING[key] && (key !== 'fontSize' || !node.firstElementChild)) clone.style[key] = HIDING[key]
      }
      if (style.textDecorationLine.includes('line-through')) clone.style.textDecoration = 'line-through'
      isShown = style.display !== 'none'
    }
    // The boxes of a row that opens, such as an API's method, path and summary, belong on one line.
    if (isShown && node.matches('button[aria-expanded]:has(div)')) {
      clone.append(node.innerText.replace(/\\s+/g, ' '))
      return clone
    }
    const slotted = name === 'slot' ? node.assignedNodes() : []
    for (const child of slotted.length > 0 ? slotted : (node.shadowRoot ?? node).childNodes) {
      clone.appendChild(copy(child, isShown || child === document.body))
    }
    return clone
  }
  return ('<!doctype html>' + copy(document.documentElement, false).outerHTML).slice(0, ${maxCharacters})
})()`
