/** Neither a letter nor a space, and never in real text. */
export const HIDDEN = '\x7f'

/** A link's target, which may hold one level of brackets and a title, or a bare address. */
const ADDRESS = /(?<=\]\()(?:[^()\s]+|\([^()\s]*\)){1,50}(?: "[^"\n]{0,300}")?|https?:\/\/[!#-'*-;=?-Z^-z~]*[\w/=#-]/g

/** The text with each address overwritten by `HIDDEN`: it cannot match a query, and every offset stays the same. */
export function hideAddresses(text: string): string {
  if (!text.includes('](') && !text.includes('://')) return text
  return text.replace(ADDRESS, (address) => HIDDEN.repeat(address.length))
}
