import {
  type Alias,
  Composer,
  type CST,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml'
import { faultAt, MAX_DEPTH, MAX_VALUES, type Place, pathTo, Setting } from './setting.ts'

const INDENT = 'Line it up with the keys beside it, and quote a value that holds ": "'
const TOO_DEEP = `is nested more than ${MAX_DEPTH} deep. Flatten it`
const QUOTE = 'Put the value in quotes'

/** The parser's own messages may quote the text, which may be a secret. */
const SYNTAX: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'is indented with a tab. Use spaces',
  BAD_INDENT: 'has wrong indentation or an unclosed bracket here. Line the key up with those beside it',
  BLOCK_AS_IMPLICIT_KEY: `has a key inside a value, here or on the next line. ${INDENT}`,
  MULTILINE_IMPLICIT_KEY: 'has a line that is not "key: value". Put a colon and a space after the key',
  MISSING_CHAR: 'lacks a closing quote, a comma, a dash or a colon and space here. Add it, or check the indentation',
  BAD_DQ_ESCAPE: 'has a backslash inside double quotes. Use single quotes',
  BAD_SCALAR_START: `has a value that starts with a character which YAML reserves. ${QUOTE}`,
  TAG_RESOLVE_FAILED: `has a value that starts with "!", which YAML reads as a tag. ${QUOTE}`,
}
const OTHER_SYNTAX = `is not valid YAML here. Check the indentation, and quote a \${NAME} that stands inside [ ] or { }`

/** Causes that the parser reports as something else, and often on another line. */
const HIDDEN_CAUSES: [RegExp, string][] = [
  [/^```/m, 'has a Markdown code fence. Remove the ``` lines'],
  [/^[ \t]*\/\//m, 'has a // comment. Start it with #, or remove it'],
  [/^(?:[ -]*|[^#\n:]*:)[^\S \t\n]/m, 'has a no-break or full-width space. Retype it as a plain space'],
]

/** What a word processor or a web page leaves in pasted text. YAML takes each as part of the name or value. */
const PASTED: [RegExp, string][] = [
  [/^[“”‘’„«].*[“”‘’»]$|^[“‘„]/s, 'is in curly quotes. Use straight quotes (") or none'],
  [/^[^\S \t\n]|[^\S \t\n]$|:[^\S \t\n]/, 'has a no-break or full-width space. Retype it as a plain space'],
  [/^[\u200B-\u200F\u2060]|[\u200B\u200E\u200F\u2060]$/, 'has an invisible character. Retype it'],
]

type PlaceAt = (offset: number, path?: string) => Place

/** The parser is fed by hand, as left alone it spends a gigabyte on a megabyte of brackets before it gives up. */
function* tokensOf(text: string, lineCounter: LineCounter, placeAt: PlaceAt): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine)
  lineCounter.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > 2 * MAX_DEPTH) throw faultAt(placeAt(parser.offset), TOO_DEEP)
  }
  yield* parser.end()
}

function syntaxTree(text: string, lineCounter: LineCounter, placeAt: PlaceAt): ParsedNode | null {
  // The parser's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false })
  const [document, second] = composer.compose(tokensOf(text, lineCounter, placeAt), true, text.length)
  const error = document?.errors[0] ?? document?.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED')
  if (error) {
    for (const [pattern, cause] of HIDDEN_CAUSES) {
      const found = pattern.exec(text)
      if (found) throw faultAt(placeAt(found.index), cause)
    }
    throw faultAt(placeAt(error.pos[0]), SYNTAX[error.code] ?? OTHER_SYNTAX)
  }
  if (second) throw faultAt(placeAt(second.range[0]), 'holds a second YAML document. Remove the "---" line')
  return document?.contents ?? null
}

/** YAML text as settings, with anchors and merge keys applied. */
export function parseYaml(text: string, file: string): Setting {
  const lineCounter = new LineCounter()
  const placeAt: PlaceAt = (offset, path = '') => ({ line: `${file}:${lineCounter.linePos(offset).line}`, path })
  const contents = syntaxTree(text, lineCounter, placeAt)

  const anchors = new Map<string, { setting: Setting; size: number; height: number }>()
  let values = 0
  let deepest = 0

  function count(place: Place, size: number, depth: number): void {
    values += size
    deepest = Math.max(deepest, depth)
    if (depth > MAX_DEPTH) throw faultAt(place, TOO_DEEP)
    if (values > MAX_VALUES) throw faultAt(place, `takes the file past ${MAX_VALUES} values. Use fewer aliases`)
  }

  function read(node: ParsedNode | null, place: Place, depth: number): Setting {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source)
      if (!anchor) throw faultAt(place, `starts with "*", but no anchor above has that name. ${QUOTE}`)
      count(place, anchor.size, depth + anchor.height)
      return anchor.setting
    }
    const before = { values, deepest }
    deepest = 0
    count(place, 1, depth)
    const setting = readValue(node, place, depth)
    if (node?.anchor) anchors.set(node.anchor, { setting, size: values - before.values, height: deepest - depth })
    deepest = Math.max(deepest, before.deepest)
    return setting
  }

  function readValue(node: Exclude<ParsedNode, Alias.Parsed> | null, place: Place, depth: number) {
    if (node === null) return new Setting(null, place)
    if (isScalar(node)) return readScalar(node, place)
    if (isMap(node)) return new Setting(readMap(node, place, depth), place)
    const items = node.items.map((item, index) =>
      read(item, placeAt(item.range?.[0] ?? node.range[0], pathTo(place.path, index)), depth + 1),
    )
    return new Setting(items, place)
  }

  function readMap(node: YAMLMap.Parsed, { path }: Place, depth: number): Map<string, Setting> {
    const own = new Map<string, Setting>()
    const merged = new Map<string, Setting>()
    for (const { key, value } of node.items) {
      const keyPlace = placeAt(key.range[0], path)
      const name = read(key, keyPlace, depth + 1).text
      if (name === undefined) throw faultAt(keyPlace, 'has a key that is not text. Put the key in quotes')
      if (value === null && /[:=]/.test(name))
        throw faultAt(keyPlace, 'has a key with no value. Put ": " between the two')
      const setting = read(value, { line: keyPlace.line, path: name === '<<' ? path : pathTo(path, name) }, depth + 1)
      if (name === '<<') {
        for (const [shared, item] of setting.items().flatMap((source) => source.entries())) {
          if (!merged.has(shared)) merged.set(shared, item)
        }
      } else if (own.has(name)) {
        throw faultAt({ line: keyPlace.line, path: pathTo(path, name) }, 'is given twice. Keep one, or join the two')
      } else own.set(name, setting)
    }
    return merged.size ? new Map([...merged, ...own]) : own
  }

  return read(contents, placeAt(contents?.range[0] ?? 0), 0)
}

function readScalar({ value, source, type }: Scalar.Parsed, place: Place): Setting {
  if (value === null) return new Setting(null, place)
  if (typeof value === 'number' || typeof value === 'boolean') return new Setting(value, place, { typed: source })
  if (type !== 'PLAIN') return new Setting(source, place)
  const pasted = PASTED.find(([pattern]) => pattern.test(source))
  if (pasted) throw faultAt(place, pasted[1])
  return new Setting(source, place, { typed: source })
}
