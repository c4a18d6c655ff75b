/** Starts and ends a block of text. */
export const BLOCK = 1
export const VOID = 2
/** Its content is not markup, so the tokenizer can jump over it. */
export const RAW = 4
/** Its content is never part of what is read. */
export const IGNORED = 8
export const HEADING = 16
/** An end tag inside it closes nothing outside it. */
export const SCOPE = 32
export const LIST = 64
export const CELL = 128
/** `table` and the parts that hold its cells. */
export const TABLE_PART = 256
/** Says something about the page as a whole. */
export const METADATA = 512
/** Navigation, sidebars and footers. */
export const BOILERPLATE = 1024

export const STRONG = 1
export const EMPHASIS = 2
export const STRUCK = 4
export const SUPERSCRIPT = 8
export const SUBSCRIPT = 16
export const CODE = 32

export interface Tag {
  readonly name: string
  readonly key: number
  /** A small number, for tables indexed by tag. */
  readonly id: number
  readonly flags: number
  /** The inline styles that it gives to its text. */
  readonly marks: number
}

/** A case-insensitive hash of a tag, attribute or class name. Comparing hashes avoids allocating strings. */
export function nameKey(source: string, from = 0, to = source.length): number {
  let key = 0
  for (let at = from; at < to; at++) key = extendKey(key, source.charCodeAt(at))
  return key
}

export const extendKey = (key: number, code: number): number => (Math.imul(key, 131) + (code | 32)) & 0x3fffffff

const KINDS: [names: string, flags: number, marks?: number][] = [
  ['#text html head a span button label time small cite math u mark q abbr font', 0],
  ['body address article blockquote center dd details dialog div dl dt fieldset figcaption figure', BLOCK],
  ['form header hgroup legend li main p pre search section summary noscript frameset', BLOCK],
  ['aside footer nav', BLOCK | BOILERPLATE],
  ['h1 h2 h3 h4 h5 h6', BLOCK | HEADING],
  ['ul ol menu dir', BLOCK | LIST],
  ['table', BLOCK | SCOPE | TABLE_PART],
  ['thead tbody tfoot tr', BLOCK | TABLE_PART],
  ['td th', BLOCK | SCOPE | CELL],
  ['caption', BLOCK | SCOPE],
  ['hr', BLOCK | VOID],
  ['area br col embed img input param source track wbr', VOID],
  ['base frame link meta', VOID | METADATA],
  ['script style title iframe', RAW | IGNORED | METADATA],
  ['noembed noframes select textarea svg', RAW | IGNORED],
  ['xmp', RAW | BLOCK],
  ['template', SCOPE],
  ['audio canvas datalist object rp rt video', IGNORED],
  ['b strong', 0, STRONG],
  ['i em', 0, EMPHASIS],
  ['s del strike', 0, STRUCK],
  ['sup', 0, SUPERSCRIPT],
  ['sub', 0, SUBSCRIPT],
  ['code kbd samp tt', 0, CODE],
]

export const KNOWN_TAGS: ReadonlyMap<number, Tag> = new Map(
  KINDS.flatMap(([names, flags, marks = 0]) => names.split(' ').map((name) => ({ name, flags, marks }))).map(
    ({ name, flags, marks }, id) => [nameKey(name), { name, key: nameKey(name), id, flags, marks }],
  ),
)

export function tagNamed(name: string): Tag {
  const tag = KNOWN_TAGS.get(nameKey(name))
  if (!tag) throw new Error(`<${name}> is not in the table of tags.`)
  return tag
}

export const TEXT = tagNamed('#text')

const ATTRIBUTE_NAMES = [
  ...['alt', 'alttext', 'aria-controls', 'aria-hidden', 'aria-label', 'aria-labelledby', 'bgcolor', 'checked'],
  ...['class', 'color', 'colspan', 'content', 'data-lang', 'data-language', 'data-src', 'data-testid', 'datetime'],
  ...['display', 'encoding', 'height', 'hidden', 'href', 'http-equiv', 'id', 'itemprop', 'itemtype', 'lang', 'media'],
  ...['name', 'open', 'property', 'rel', 'role', 'rowspan', 'shadowrootmode', 'src', 'start', 'style', 'type'],
  ...['value', 'width', 'title', 'aria-expanded', 'aria-haspopup', 'data-target', 'data-bs-target', 'data-author'],
  ...['data-score', 'data-line-number', 'data-code-marker', 'data-path', 'data-tagsearch-path', 'data-file-path'],
  ...['data-c', 'data-latex', 'data-mml-node', 'transform', 'data-icon', 'data-preloaded', 'data-page'],
  ...['linethickness', 'mathvariant', 'disabled'],
] as const

/** A Bloom filter with one hash: no false negatives, few false positives, and a tenth of the cost of a `Set`. */
export class BloomFilter {
  private readonly marks = new Uint8Array(1024)

  constructor(keys: Iterable<number>) {
    for (const key of keys) this.marks[key & 1023] = 1
  }

  mayHave(key: number): boolean {
    return this.marks[key & 1023] === 1
  }
}

export const READ_ATTRIBUTES = new BloomFilter(ATTRIBUTE_NAMES.map((name) => nameKey(name)))

/** The key of each attribute that is read. */
export const ATTRIBUTE = Object.fromEntries(ATTRIBUTE_NAMES.map((name) => [name, nameKey(name)])) as Record<
  (typeof ATTRIBUTE_NAMES)[number],
  number
>
