/** Neither a letter nor a space, and never in real text. */
export const HIDDEN = '\x7f'

/** A link's target, which may hold one level of brackets and a title, or a bare address. */
const URL_PATTERN = /\]\((?:[^()\s]+|\([^()\s]*\)){1,50}(?: "[^"\n]{0,300}")?|https?:\/\/[!#-'*-;=?-Z^-z~]*[\w/=#-]/g

const SURROGATE = /[\ud800-\udfff]/
const ALL_BUT_SURROGATES = /[^\ud800-\udfff]/g

function hide(address: string): string {
  if (address[0] !== ']') return HIDDEN.repeat(address.length)
  // Surrogate pairs stay visible, so that a long URL is never cut inside one.
  if (SURROGATE.test(address)) return `](${address.slice(2).replace(ALL_BUT_SURROGATES, HIDDEN)}`
  return ']('.padEnd(address.length, HIDDEN)
}

/** Overwrites each URL with `HIDDEN`, so that it cannot match a query. Offsets stay the same. */
export const hideUrls = (text: string) => text.replace(URL_PATTERN, hide)
