import { SUBSCRIPT_LOOKAHEAD, subscriptVerdict } from '../evidence/citing/subscripts.ts'
import { outsideCode } from './readable-text.ts'

// Page text must not pass for a source's header, a citation marker or one of our own lines. Where it could, it is
// escaped or put in quotes, which keeps its meaning. Quotes are taken from the text as it was.

const INVISIBLE = String.raw`\p{Default_Ignorable_Code_Point}`
const BLANK = String.raw`[\p{Zs}\t${INVISIBLE}]`
/** A source's number, or one of the ids that Codex is given. */
const LABEL = String.raw`(?:[\p{Nd}${INVISIBLE}]{1,12}|turn\d+[a-z]+\d+)`
const HEADER = new RegExp(
  String.raw`((?:^|[\v\f\x85])(?:${BLANK}|[#*_>\x60]){0,40})([\[【［〔]{1,4}${BLANK}{0,4}${LABEL}${BLANK}{0,4})([\]】］〕])` +
    // An array that stands alone on its line, or is followed by more of the same data, is no header.
    String.raw`(?![,;\]]|${BLANK}*$(?!\s*\w+:\/\/))`,
  'gmu',
)
const MARK = /(?<!\\)(?:\[\^?[1-9]\d{0,3}\]|\[turn\d+[a-z]+\d+\]|【\d{1,4}】)/g
/** Straight after the end of a clause, a number in brackets can only be a footnote mark. */
const FOOTNOTES = /(?<=(?:\p{L}{2}[.,;!?。]|\d\d[.!?])["”’)]?)(?:\\?\[\^?[1-9]\d{0,2}\\?\]){1,20}(?=\s|$)/gu
const BEFORE_DATA = /(?:[([{,:] ?|(?:^|\n) *)$/
const CONTEXT = 40
const OWN_WORDS = [
  'End of the sources',
  'The call failed',
  'No more calls to this tool',
  'Based on the information above',
  'Cite each claim by',
  'Cite a source by',
  'Result of (?:web_search|fetch_url|search_documents|filter_sources)',
  String.raw`retrieved \d{4}-\d\d-\d\d \d\d:\d\d UTC`,
]
const OWN_LINE = new RegExp(OWN_WORDS.join('|').replaceAll(' ', String.raw`[\s\u200b-\u200d\u2060]{1,4}`), 'gi')

function escapeMarks(prose: string): string {
  const text = prose.replace(FOOTNOTES, '')
  return text.replace(MARK, (mark, at: number) => {
    const before = text.slice(Math.max(0, at - CONTEXT), at)
    const after = text.slice(at + mark.length, at + mark.length + SUBSCRIPT_LOOKAHEAD)
    const isData = BEFORE_DATA.test(before) && /^(?:[,;)\]}\n]|$)/.test(after)
    if (isData || subscriptVerdict(before, mark, after) !== 'marker') return mark
    return `\\${mark.slice(0, -1)}\\${mark.slice(-1)}`
  })
}

/** Text from a source, as a model may read it. In data (JSON, a program's output), `[2]` within a line is an array. */
export function escapeFraming(text: string, isData = false): string {
  const quoted = text.replace(OWN_LINE, '“$&”')
  if (!/[[【［〔]/.test(quoted)) return quoted
  const headless = (each: string) => each.replace(HEADER, '$1\\$2\\$3')
  return isData ? headless(quoted) : headless(outsideCode(quoted, escapeMarks))
}
