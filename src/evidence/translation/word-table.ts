import { readFileSync } from 'node:fs'
import { packageFile } from '../../runtime/package-files.ts'
import { CJK, HANGUL, LETTER, scriptOf } from '../words.ts'

export const TABLE_FILE = 'data/word-vectors.bin'

const HEADER_BYTES = 8
/** A stored weight is an inverse document frequency (IDF) in eighths of a bit. */
const WEIGHT_STEPS = 8
const STRENGTH_STEPS = 255

/**
 * Sparse word vectors for English, Korean, Japanese and Chinese, made by training/vectors/distil.py. Each word is a
 * row. Its vector is its `width` nearest English words, the nearest first, each with a strength from 0 to 1.
 */
export class WordTable {
  readonly width: number
  /** English words have the rows below this one. */
  readonly englishRows: number
  readonly #links: Uint16Array
  readonly #strengths: Uint8Array
  readonly #weights: Uint8Array
  /** For each English row, the other rows that link to it: `rows` from `starts[row]` to `starts[row + 1]`. */
  #backLinks: { starts: Uint32Array; rows: Uint32Array } | undefined
  /** The spellings of each row, parted by spaces, for each script. An English word is spelled as its stem. */
  readonly #sections: Map<number, { first: number; lines: string[]; rows?: Map<string, number> }>

  /** The file holds the counts of rows and links, the three arrays, and the spellings as three paragraphs of text. */
  constructor(file: Buffer) {
    const rows = file.readUInt32LE(0)
    this.width = file.readUInt32LE(4)
    const links = rows * this.width
    const strengthsAt = HEADER_BYTES + 2 * links
    const textAt = strengthsAt + links + rows
    this.#links = new Uint16Array(file.buffer, file.byteOffset + HEADER_BYTES, links)
    this.#strengths = file.subarray(strengthsAt, strengthsAt + links)
    this.#weights = file.subarray(strengthsAt + links, textAt)
    const paragraphs = file.toString('utf16le', textAt).split('\n\n')
    const [english = [], korean = [], unspaced = []] = paragraphs.map((text) => text.split('\n'))
    this.englishRows = english.length
    this.#sections = new Map([
      [LETTER, { first: 0, lines: english }],
      [HANGUL, { first: english.length, lines: korean }],
      [CJK, { first: english.length + korean.length, lines: unspaced }],
    ])
  }

  /** The row of a spelling, or -1. A script's spellings are indexed when the first of them is looked up. */
  rowOf(spelling: string): number {
    const section = this.#sections.get(scriptOf(spelling.charCodeAt(0)))
    if (!section) return -1
    if (!section.rows) {
      const rows = new Map<string, number>()
      section.lines.forEach((line, at) => {
        if (!line.includes(' ')) rows.set(line, section.first + at)
        else for (const each of line.split(' ')) rows.set(each, section.first + at)
      })
      section.rows = rows
    }
    return section.rows.get(spelling) ?? -1
  }

  spellingsOf(row: number): string[] {
    for (const { first, lines } of this.#sections.values())
      if (row < first + lines.length) return lines[row - first]?.split(' ') ?? []
    return []
  }

  /** The rows of a script: the first, and the one after the last. */
  rowsOf(script: number): [number, number] {
    const { first = 0, lines = [] } = this.#sections.get(script) ?? {}
    return [first, first + lines.length]
  }

  /** The rows of other languages whose vectors hold an English word, in order. They are indexed on first use. */
  rowsLinkedTo(english: number): Uint32Array {
    this.#backLinks ??= this.#invertLinks()
    const { starts, rows } = this.#backLinks
    return rows.subarray(starts[english], starts[english + 1])
  }

  /** A counting sort of the links by their target. */
  #invertLinks() {
    const { width, englishRows } = this
    const links = this.#links.subarray(englishRows * width)
    const starts = new Uint32Array(englishRows + 1)
    for (let at = 0; at < links.length; at++) (starts[links[at] as number] as number)++
    for (let row = 1; row <= englishRows; row++) (starts[row] as number) += starts[row - 1] as number
    const rows = new Uint32Array(links.length)
    for (let at = links.length - 1; at >= 0; at--)
      rows[--(starts[links[at] as number] as number)] = englishRows + Math.floor(at / width)
    return { starts, rows }
  }

  /** How rare the word is in general text, in bits. 0 for a particle or an ending. */
  weightOf = (row: number) => (this.#weights[row] as number) / WEIGHT_STEPS

  /** The row of a word's nth nearest English word. An English word's nearest is itself. */
  linkOf = (row: number, nth: number) => this.#links[row * this.width + nth] as number

  strengthOf = (row: number, nth: number) => (this.#strengths[row * this.width + nth] as number) / STRENGTH_STEPS
}

/** Read on first use, so that a program that never needs the table never pays for it. */
let shipped: WordTable | undefined

export function wordTable(): WordTable {
  shipped ??= new WordTable(readFileSync(packageFile(TABLE_FILE)))
  return shipped
}
