import { MAX_XML_DEPTH } from '../containers/xml.ts'
import { type Block, renderDocument } from '../document/blocks.ts'
import { footnoteOf, type Piece, paragraphOf, type RunStyle } from '../document/paragraph.ts'
import { symbolIn } from '../document/symbol-fonts.ts'
import { createUnread } from '../document/unread.ts'
import { createVisibility } from '../document/visibility.ts'
import type { FileReader } from '../file-reader.ts'
import { tooLarge } from '../read-errors.ts'
import { CHARSET_CODE_PAGES, decodeCodePage } from './code-pages.ts'
import { type Drawing, PARAGRAPH_DRAWING, RUN_DRAWING, readRtfColors } from './rtf-colors.ts'
import { type RtfToken, rtfTokens } from './rtf-tokens.ts'
import { type CellLayout, createTextFlow, type TextFlow } from './text-flow.ts'
import { CHOICE_FIELD, PAGE_FIELD } from './word-fields.ts'

/** The body, a footnote, a text box or a page header: each has paragraphs of its own. */
interface Story {
  kind: string
  flow: TextFlow
  pieces: Piece[]
  label: string
  layout: CellLayout[]
  /** Some programs describe a row, and do not mark its paragraphs as a table's. */
  isInRow: boolean
  /** The cell that is being described. */
  cell: CellLayout
}

/** What holds until the end of a group. */
interface Group extends RunStyle {
  story: Story
  destination: 'text' | 'label' | 'fonts' | 'styles' | 'instruction' | 'skipped'
  hidden: boolean
  deleted: boolean
  run: Drawing
  paragraph: Drawing
  font: number
  /** The number of bytes after `\u` that stand in for it in old readers. */
  fallbackBytes: number
  tableDepth: number
  style: number
  outlineLevel: number | undefined
}

const CHARACTERS = new Map(
  Object.entries({
    line: '\n',
    tab: ' ',
    '~': ' ',
    _: '-',
    emdash: '—',
    endash: '–',
    emspace: ' ',
    enspace: ' ',
    bullet: '•',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
  }),
)
const STORIES = /^(footnote|shptxt|(header|footer)[lrf]?)$/
const SKIPPED = /^(colortbl|info|listtable|revtbl|nonshppict|nonesttables|shprslt|sp|xe|tc|pn)$/
/** A group that starts with `\*` is skipped, unless it is one of these or a story. */
const ENTERED = /^(fldinst|shpinst|shppict|nesttableprops)$/
const UNREAD = new Map(
  Object.entries({ pict: 'picture', object: 'embedded object', annotation: 'comment', mmath: 'equation' }),
)
const PLAIN = { hidden: false, deleted: false, struck: false, script: undefined, run: {} }
const FIRST_EUROPEAN_CODE_PAGE = 1250
const SYMBOL_CHARSET = 2
const BODY_TEXT_LEVEL = 9

const newStory = (kind: string): Story => ({
  kind,
  flow: createTextFlow(),
  pieces: [],
  label: '',
  layout: [],
  isInRow: false,
  cell: { left: 0, continues: false },
})

/** What a control word changes in its group. */
function formatOf(word: string, value: number | undefined, defaultFont: number): Partial<Group> | undefined {
  const isOn = value !== 0
  switch (word) {
    case 'plain':
      return { ...PLAIN, font: defaultFont }
    case 'pard':
      return { tableDepth: 0, style: 0, outlineLevel: undefined, paragraph: {} }
    case 'v':
      return { hidden: isOn }
    case 'deleted':
      return { deleted: isOn }
    case 'strike':
    case 'striked':
      return { struck: isOn }
    case 'super':
      return { script: 'sup' }
    case 'sub':
      return { script: 'sub' }
    case 'nosupersub':
      return { script: undefined }
    case 'f':
      return { font: value ?? 0 }
    case 'uc':
      return { fallbackBytes: Math.max(0, value ?? 1) }
    case 'intbl':
      return { tableDepth: 1 }
    case 'itap':
      return { tableDepth: value ?? 1 }
    case 's':
      return { style: value ?? 0 }
    case 'outlinelevel':
      return { outlineLevel: value }
    case 'fonttbl':
      return { destination: 'fonts' }
    case 'stylesheet':
      return { destination: 'styles' }
    case 'fldinst':
      return { destination: 'instruction' }
    case 'listtext':
    case 'pntext':
      return { destination: 'label' }
    default:
      return undefined
  }
}

/** Character set 0 means Western, but European programs also write it for the file's own code page. */
function codePageOf(charset: number | undefined, ofFile: number): number {
  if (charset === undefined || (charset === 0 && ofFile >= FIRST_EUROPEAN_CODE_PAGE)) return ofFile
  return CHARSET_CODE_PAGES[charset] ?? ofFile
}

function describeRow(story: Story, word: string, value = 0): void {
  if (word === 'trowd') Object.assign(story, { isInRow: true, layout: [], cell: { left: 0, continues: false } })
  if (word === 'trleft') story.cell.left = value
  if (word === 'clvmrg') story.cell.continues = true
  if (word !== 'cellx') return
  story.layout.push(story.cell)
  story.cell = { left: value, continues: false }
}

function readRtf(source: string) {
  const unread = createUnread()
  const visibility = createVisibility(unread)
  const colors = readRtfColors(source)
  const margins: Block[][] = []
  const fonts = new Map<number, { charset?: number; name: string }>()
  const styleNames = new Map<number, string>()
  const outer: Group[] = []
  let group: Group = {
    ...PLAIN,
    story: newStory('body'),
    destination: 'text',
    paragraph: {},
    font: 0,
    fallbackBytes: 1,
    tableDepth: 0,
    style: 0,
    outlineLevel: undefined,
  }
  const defaults = { codePage: 1252, font: 0 }
  let pending = ''
  let instruction = ''
  let toSkip = 0
  let notes = 0
  let starred = false

  function write(text: string) {
    const { story, destination, hidden, deleted, script, struck } = group
    if (destination === 'label') story.label += text
    if (destination === 'instruction') instruction += text
    if (destination !== 'text' || deleted) return
    if (hidden) return unread.name('hidden text')
    const layers = colors.layersOf(group.paragraph, group.tableDepth > 0 || story.isInRow)
    story.pieces.push({ text: visibility.shown(text, colors.appearanceOf(group.run), layers), script, struck })
  }

  /** The bytes of one character may come as several tokens, so they are decoded together. */
  function flush() {
    if (!pending) return
    const bytes = pending
    const font = fonts.get(group.font)
    pending = ''
    if (group.destination === 'fonts')
      fonts.set(group.font, { ...font, name: (font?.name ?? '') + bytes.replace(';', '') })
    else if (group.destination === 'styles') styleNames.set(group.style, bytes)
    else if (font?.charset === SYMBOL_CHARSET)
      write([...bytes].map((byte) => symbolIn(font.name.trim(), byte.charCodeAt(0)) ?? byte).join(''))
    else write(decodeCodePage(bytes, codePageOf(font?.charset, defaults.codePage)))
  }

  function endParagraph(depth = group.tableDepth) {
    const { story, style, outlineLevel = BODY_TEXT_LEVEL } = group
    const name = styleNames.get(style) ?? ''
    const named = /^title;/i.test(name) ? 1 : Number(/^heading ([1-9])/i.exec(name)?.[1])
    const label =
      /[\p{L}\p{N}]/u.test(story.label) && !/^\s*o\s*$/.test(story.label) ? story.label.trim() : story.label && '-'
    const headingLevel = named || (outlineLevel >= 0 && outlineLevel < BODY_TEXT_LEVEL ? outlineLevel + 1 : undefined)
    story.flow.add(paragraphOf(story.pieces.splice(0), { label, headingLevel }), depth)
    story.label = ''
  }

  /** True if the word starts a part that is skipped, or a story. */
  function enter(word: string, isOptional: boolean): boolean {
    if (word === 'field') instruction = ''
    const field = word === 'fldrslt' ? instruction : ''
    const noun = CHOICE_FIELD.test(field) ? 'form field' : UNREAD.get(word)
    if (noun && !group.hidden && !group.deleted) unread.count(noun)
    if (STORIES.test(word)) Object.assign(group, { story: newStory(word), tableDepth: 0, script: undefined })
    else if (noun || PAGE_FIELD.test(field) || SKIPPED.test(word) || (isOptional && !ENTERED.test(word)))
      group.destination = 'skipped'
    else return false
    return true
  }

  function endPart(word: string) {
    const { story, tableDepth } = group
    const depth = word.startsWith('nest') ? Math.max(tableDepth, 2) : 1
    if (word === 'row') story.isInRow = false
    if (word === 'row' || word === 'nestrow') return story.flow.endRow(depth, story.layout)
    if (word !== 'cell' && word !== 'nestcell') return group.deleted ? undefined : endParagraph()
    endParagraph(depth)
    story.flow.endCell(depth)
  }

  function format(word: string, value: number | undefined) {
    if (RUN_DRAWING.test(word)) group.run = { ...group.run, [word]: value ?? 1 }
    else if (PARAGRAPH_DRAWING.test(word)) group.paragraph = { ...group.paragraph, [word]: value ?? 1 }
    else describeRow(Object.assign(group, formatOf(word, value, defaults.font)).story, word, value)
  }

  function onWord(word: string, value: number | undefined) {
    const isOptional = starred
    starred = word === '*'
    if (enter(word, isOptional)) return
    if (word === 'ansicpg') defaults.codePage = value ?? 1252
    else if (word === 'deff') defaults.font = group.font = value ?? 0
    else if (word === 'fcharset') fonts.set(group.font, { charset: value, name: '' })
    else if (/^(par|sect|page|(nest)?(cell|row))$/.test(word)) endPart(word)
    else if (word === 'u') write(String.fromCharCode(value ?? 0))
    else if (CHARACTERS.has(word)) write(CHARACTERS.get(word) ?? '')
    else format(word, value)
    toSkip = word === 'u' ? group.fallbackBytes : 0
  }

  function close() {
    const inner = group.story
    const next = outer.pop() ?? group
    if (inner !== next.story || outer.length === 0) endParagraph(0)
    group = next
    toSkip = 0
    if (inner === group.story || group.hidden || group.deleted) return
    const blocks = inner.flow.finish()
    if (inner.kind === 'footnote') group.story.pieces.push(...footnoteOf(++notes, blocks))
    else if (inner.kind === 'shptxt') group.story.pieces.push({ blocks, floats: true })
    else margins.push(blocks)
  }

  function open() {
    if (outer.push(group) > MAX_XML_DEPTH) throw tooLarge(`It is nested over ${MAX_XML_DEPTH} levels deep.`)
    group = { ...group }
  }

  function onToken(token: RtfToken) {
    if (token.type !== 'bytes') flush()
    if (token.type === 'open') return open()
    if (token.type === 'close') return close()
    if (group.destination === 'skipped' || outer.length === 0) return
    if (token.type === 'word') onWord(token.word, token.value)
    if (token.type !== 'bytes') return
    pending += token.bytes.slice(toSkip)
    toSkip = Math.max(0, toSkip - token.bytes.length)
  }

  function readAll() {
    for (const token of rtfTokens(source)) onToken(token)
    if (outer.length > 0) unread.name('the end of the file, which is missing')
    flush()
    while (outer.length > 0) close()
    return { sections: [{ text: renderDocument(margins.flat(), group.story.flow.finish()) }], unread: unread.list() }
  }

  return visibility.on(colors.page, readAll)
}

/** Rich Text Format, as it reads with all changes accepted. */
export const read: FileReader = async (bytes) => readRtf(bytes.toString('latin1'))
