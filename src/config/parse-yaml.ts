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
import { errorAt, MAX_DEPTH, MAX_VALUES, pathTo, Setting, type SourceLocation } from './setting.ts'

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

type LocationAt = (offset: number, path?: string) => SourceLocation

/** Checks the depth after each token. Without that, the parser uses a gigabyte of memory on a megabyte of brackets. */
function* tokensOf(text: string, lineCounter: LineCounter, locationAt: LocationAt): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine)
  lineCounter.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > 2 * MAX_DEPTH) throw errorAt(locationAt(parser.offset), TOO_DEEP)
  }
  yield* parser.end()
}

function syntaxTree(text: string, lineCounter: LineCounter, locationAt: LocationAt): ParsedNode | null {
  // The parser's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false })
  const [document, second] = composer.compose(tokensOf(text, lineCounter, locationAt), true, text.length)
  const error = document?.errors[0] ?? document?.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED')
  if (error) {
    for (const [pattern, cause] of HIDDEN_CAUSES) {
      const found = pattern.exec(text)
      if (found) throw errorAt(locationAt(found.index), cause)
    }
    throw errorAt(locationAt(error.pos[0]), SYNTAX[error.code] ?? OTHER_SYNTAX)
  }
  if (second) throw errorAt(locationAt(second.range[0]), 'holds a second YAML document. Remove the "---" line')
  return document?.contents ?? null
}

export function parseYaml(text: string, file: string): Setting {
  const lineCounter = new LineCounter()
  const locationAt: LocationAt = (offset, path = '') => ({ line: `${file}:${lineCounter.linePos(offset).line}`, path })
  const contents = syntaxTree(text, lineCounter, locationAt)

  const anchors = new Map<string, { setting: Setting; size: number; height: number }>()
  let values = 0
  let deepest = 0

  function count(location: SourceLocation, size: number, depth: number): void {
    values += size
    deepest = Math.max(deepest, depth)
    if (depth > MAX_DEPTH) throw errorAt(location, TOO_DEEP)
    if (values > MAX_VALUES) throw errorAt(location, `takes the file past ${MAX_VALUES} values. Use fewer aliases`)
  }

  function read(node: ParsedNode | null, location: SourceLocation, depth: number): Setting {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source)
      if (!anchor) throw errorAt(location, `starts with "*", but no anchor above has that name. ${QUOTE}`)
      count(location, anchor.size, depth + anchor.height)
      return anchor.setting
    }
    const before = { values, deepest }
    deepest = 0
    count(location, 1, depth)
    const setting = readValue(node, location, depth)
    if (node?.anchor) anchors.set(node.anchor, { setting, size: values - before.values, height: deepest - depth })
    deepest = Math.max(deepest, before.deepest)
    return setting
  }

  function readValue(node: Exclude<ParsedNode, Alias.Parsed> | null, location: SourceLocation, depth: number) {
    if (node === null) return new Setting(null, location)
    if (isScalar(node)) return readScalar(node, location)
    if (isMap(node)) return new Setting(readMap(node, location, depth), location)
    const items = node.items.map((item, index) =>
      read(item, locationAt(item.range?.[0] ?? node.range[0], pathTo(location.path, index)), depth + 1),
    )
    return new Setting(items, location)
  }

  function readMap(node: YAMLMap.Parsed, { path }: SourceLocation, depth: number): Map<string, Setting> {
    const own = new Map<string, Setting>()
    const merged = new Map<string, Setting>()
    for (const { key, value } of node.items) {
      const keyLocation = locationAt(key.range[0], path)
      const name = keyName(read(key, keyLocation, depth + 1), value !== null, keyLocation)
      const setting = read(
        value,
        { line: keyLocation.line, path: name === '<<' ? path : pathTo(path, name) },
        depth + 1,
      )
      if (name === '<<') mergeInto(merged, setting)
      else if (own.has(name)) {
        throw errorAt({ line: keyLocation.line, path: pathTo(path, name) }, 'is given twice. Keep one, or join the two')
      } else own.set(name, setting)
    }
    return merged.size ? new Map([...merged, ...own]) : own
  }

  return read(contents, locationAt(contents?.range[0] ?? 0), 0)
}

function keyName({ text }: Setting, hasValue: boolean, location: SourceLocation): string {
  if (text === undefined) throw errorAt(location, 'has a key that is not text. Put the key in quotes')
  if (!hasValue && /[:=]/.test(text)) throw errorAt(location, 'has a key with no value. Put ": " between the two')
  return text
}

/** Applies a merge key (`<<`). Of several maps, the first that has a key wins. */
function mergeInto(merged: Map<string, Setting>, sources: Setting): void {
  for (const [key, item] of sources.items().flatMap((source) => source.entries()))
    if (!merged.has(key)) merged.set(key, item)
}

function readScalar({ value, source, type }: Scalar.Parsed, location: SourceLocation): Setting {
  if (value === null) return new Setting(null, location)
  if (typeof value === 'number' || typeof value === 'boolean') return new Setting(value, location, { typed: source })
  if (type !== 'PLAIN') return new Setting(source, location)
  const pasted = PASTED.find(([pattern]) => pattern.test(source))
  if (pasted) throw errorAt(location, pasted[1])
  return new Setting(source, location, { typed: source })
}
