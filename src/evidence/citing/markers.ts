import type { Source } from '../../core/source.ts'
import type { Lookahead } from './lookahead.ts'
import { type SourceUrls, sourceUrls } from './source-urls.ts'

export interface Marker {
  kind: 'number' | 'url' | 'link'
  end: number
  sources: Source[]
  /** It names results by ids that the model made up, so `sources` is a guess and its text means nothing to a reader. */
  isInvented?: boolean
}

/** The most characters between the brackets of a link or of a list of numbers. */
export const MAX_LABEL_LENGTH = 200
/** The most markers in a row that make one event. */
export const MAX_ADJACENT = 16
/** A number more than this above the last source's is not a mistaken citation, but other bracketed text. */
const MAX_NUMBER_OVERSHOOT = 4

const CLOSERS: Record<string, string> = { '[': ']', '【': '】', '［': '］', '〔': '〕', '(': ')', '（': '）', '<': '>' }
const IN_LABEL = /[^[\]【】［］〔〕\n`]/
const IN_ROUND_LABEL = /[\d\s,#:]|[sourceSOURCE출처]/
const IN_URL = /[^\s<>"]/
const SPACE = / /

/** ChatGPT's markers, which models learn: U+E200, `cite`, ids such as `turn0search0` after U+E202, and U+E201. */
export const PRIVATE_OPENER = '\ue200'
const PRIVATE_CLOSER = '\ue201'
const IN_PRIVATE_LABEL = /[\w\ue202-]/
const RESULT_ID = /turn\d+[a-z]+(\d+)/g
const RESULT_IDS = /^(?:cite:? ?)?turn\d+[a-z]+\d+(?:[,;] ?turn\d+[a-z]+\d+)*(?:†.*)?$/

const NAME =
  '(?:(?:sources?|src|refs?|references?|doc(?:ument)?s?|results?|web|cite|citation|출처|자료|참고|참조|문서|소스|来源|出典)\\.? ?:? ?)'
const ITEM = String.raw`${NAME}?[#^]?(\d{1,4})(?: ?[-–~] ?(\d{1,4}))?(?:번|(?::\d+)?†[^,]*)?`
const ONE_ITEM = new RegExp(`^ ?${ITEM} ?$`, 'i')
const SEPARATOR = /[,;、]| and | & /

/** The numbers that a label lists, such as `1, 3`, `^2`, `source 1` or `1-3`. */
function numbersIn(label: string): number[] | undefined {
  const numbers: number[] = []
  for (const item of label.normalize('NFKC').split(SEPARATOR)) {
    const [, first, last = first] = ONE_ITEM.exec(item) ?? []
    if (!first || Number(last) < Number(first) || Number(last) - Number(first) > MAX_ADJACENT) return undefined
    for (let number = Number(first); number <= Number(last); number++) numbers.push(number)
  }
  return numbers
}

/** Parses citation markers. Discard a result if `input.needsMore` is set afterwards. */
export class MarkerReader {
  readonly #input: Lookahead
  readonly #sources: readonly Source[]
  #urls: SourceUrls | undefined

  constructor(input: Lookahead, sources: readonly Source[]) {
    this.#input = input
    this.#sources = sources
  }

  get urls(): SourceUrls {
    this.#urls ??= sourceUrls(this.#sources)
    return this.#urls
  }

  /** The marker that starts at an offset. `before` is the text that leads up to it. */
  read(at: number, before: string): Marker | undefined {
    const first = this.#input.peek(at)
    if (first === PRIVATE_OPENER) return this.#privateUse(at)
    // The target of an image or of some other link, a link definition, an HTML attribute, or a part of a longer URL
    if (first === 'h') return /(?:[\w/=]|\]\(<?|\]: ?<?|=["'])$/.test(before) ? undefined : this.#url(at)
    if (first === '(' || first === '（' || first === '<')
      return /\]\(?$|\]: ?$/.test(before) ? undefined : this.#enclosed(at)
    const marker = this.#bracketed(at)
    if (marker?.kind === 'link') return before.endsWith('!') && !/\S!$/.test(before) ? undefined : marker
    return marker?.kind === 'number' && !marker.isInvented ? this.#withAdjacent(marker) : marker
  }

  /** The closer may be missing, as when the output limit cuts the answer. */
  #privateUse(at: number): Marker | undefined {
    const input = this.#input
    const end = input.skip(at + 1, IN_PRIVATE_LABEL, MAX_LABEL_LENGTH * 2)
    const label = input.text.slice(at + 1, end)
    if (!/^(?:file)?cite/.test(label)) return undefined
    return this.#invented(label, input.peek(end) === PRIVATE_CLOSER ? end + 1 : end)
  }

  /** The ids count from 0, and sources from 1. */
  #invented(label: string, end: number): Marker {
    const numbers = [...label.matchAll(RESULT_ID)].map(([, index]) => Number(index) + 1)
    const sources = this.#sources.filter(({ number }) => numbers.includes(number))
    return { kind: 'number', end, sources, isInvented: true }
  }

  #url(at: number): Marker | undefined {
    const input = this.#input
    if (!input.has(at, 'https://') && !input.has(at, 'http://')) return undefined
    const end = input.skip(at, IN_URL, this.urls.longest)
    const found = input.needsMore ? undefined : this.urls.sourceLeading(input.text.slice(at, end))
    return found && { kind: 'url', end: at + found.length, sources: [found.source] }
  }

  /** A URL, a link, numbers or `source 1` in round or angle brackets. */
  #enclosed(at: number): Marker | undefined {
    const input = this.#input
    const closer = CLOSERS[input.peek(at)]
    const labelEnd = closer === '>' ? at + 1 : input.skip(at + 1, IN_ROUND_LABEL, MAX_ADJACENT * 2)
    const label = input.text.slice(at + 1, labelEnd)
    const next = input.peek(labelEnd)
    // A bare (1) is list numbering, not a citation.
    if (next === closer) return /^\D{2}/.test(label) ? this.#numbered(label, labelEnd + 1) : undefined
    if (!/^(?:(?:sources?|출처) ?:? ?)?$/i.test(label)) return undefined
    const inner = next === 'h' || next === '[' ? this.read(labelEnd, '') : undefined
    return inner && input.peek(inner.end) === closer ? { ...inner, end: inner.end + 1 } : undefined
  }

  #bracketed(at: number): Marker | undefined {
    const input = this.#input
    const closer = CLOSERS[input.peek(at)] ?? ''
    const doubled = input.has(at, '[[') ? 1 : 0
    const labelEnd = input.skip(at + 1 + doubled, IN_LABEL, MAX_LABEL_LENGTH)
    if (!input.has(labelEnd, closer.repeat(1 + doubled))) return undefined
    const end = labelEnd + 1 + doubled
    const label = input.text.slice(at + 1 + doubled, labelEnd)
    if (closer === ']' && input.peek(end) === '(') {
      const target = this.#target(end + 1)
      if (target !== 'prose') return target
    }
    if (RESULT_IDS.test(label)) return this.#invented(label, end)
    const source = label.startsWith('http') ? this.urls.sourceAt(label) : undefined
    return source ? { kind: 'url', end, sources: [source] } : this.#numbered(label, end)
  }

  /** The link whose target starts at an offset, if it leads to a source; `prose` for a remark, as in `[1](2024년)`. */
  #target(at: number): Marker | 'prose' | undefined {
    const input = this.#input
    const isAngled = input.peek(at) === '<'
    const start = isAngled ? at + 1 : at
    let end = start
    for (let depth = 0; end - start < this.urls.longest && IN_URL.test(input.peek(end)); end++) {
      if (input.peek(end) === '(') depth++
      if (input.peek(end) === ')' && depth-- === 0) break
    }
    if (input.needsMore) return undefined
    const url = input.text.slice(start, end)
    const source = this.urls.sourceAt(url)
    if (!source) return /^[a-z]+:|^[#/]|^[\w-]+\.[a-z]/i.test(url) ? undefined : 'prose'
    if (isAngled) end++
    if (input.has(end, ' "')) end = input.skip(end + 2, /[^"\n]/, MAX_LABEL_LENGTH) + 1
    return input.peek(end) === ')' ? { kind: 'link', end: end + 1, sources: [source] } : undefined
  }

  #numbered(label: string, end: number): Marker | undefined {
    const numbers = this.#input.needsMore ? undefined : numbersIn(label)
    if (!numbers) return undefined
    const sources = numbers.flatMap((number) => this.#sources.find((source) => source.number === number) ?? [])
    if (sources.length === 0) return undefined
    if (sources.length < numbers.length) {
      const furthest = Math.max(...this.#sources.map(({ number }) => number)) + MAX_NUMBER_OVERSHOOT
      if (numbers.some((number) => number === 0 || number > furthest)) return undefined
    }
    return { kind: 'number', end, sources }
  }

  /** `[1][3]`, `[1] [3]` and `[1], [3]` are one marker. */
  #withAdjacent(first: Marker): Marker {
    const input = this.#input
    let { end, sources } = first
    for (let count = 1; count < MAX_ADJACENT; count++) {
      const at = input.skip(input.peek(end) === ',' ? end + 1 : end, SPACE, 1)
      const next = /[[【［〔]/.test(input.peek(at)) ? this.#bracketed(at) : undefined
      if (next?.kind !== 'number' || next.isInvented) break
      end = next.end
      sources = [...sources, ...next.sources]
    }
    return { kind: 'number', end, sources }
  }
}
