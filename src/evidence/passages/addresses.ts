/** Neither a letter nor a space, and never in real text. */
export const HIDDEN = '\x7f'

/** A link's target, which may hold one level of brackets and a title, or a bare address. */
const ADDRESS = /\]\((?:[^()\s]+|\([^()\s]*\)){1,50}(?: "[^"\n]{0,300}")?|https?:\/\/[!#-'*-;=?-Z^-z~]*[\w/=#-]/g

const hide = (address: string) => (address[0] === ']' ? '](' : '').padEnd(address.length, HIDDEN)

/** The text with each address overwritten by `HIDDEN`: it cannot match a query, and every offset stays the same. */
export const hideAddresses = (text: string) => text.replace(ADDRESS, hide)
