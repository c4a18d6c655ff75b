import { isObject, type JsonObject, parseObject } from '../../../../core/json.ts'
import type { FunctionTool } from '../../../../core/tool.ts'

export interface LeakedCall {
  name: string
  /** JSON text. */
  arguments: string
}

type Tools = ReadonlyMap<string, FunctionTool>

/** How one model family writes a tool call as text. It leaks into the reply if the server does not parse it. */
export interface CallSyntax {
  opener: string
  /** Without one, the call runs to the end of the reply. */
  closer?: string
  /** It is a call only when the reply starts with it. */
  leading?: boolean
  /** Whether this much text can still turn into a call. Without it, the text is held to its closer. */
  mayBeCall?(body: string, tools: Tools): boolean
  parse(body: string, tools: Tools): LeakedCall[]
}

function parseJson(text: string): unknown {
  return parseObject(`{"value":${text}}`)?.value
}

function fromJson(text: string): LeakedCall[] {
  // Llama separates several calls with semicolons, and Qwen's small models double the braces.
  const value =
    parseJson(text) ??
    parseJson(`[${text.replace(/\}\s*(?:;\s*)?\{\s*"name"/g, '},{"name"')}]`) ??
    parseJson(text.trim().replace(/^\{(\{.*\})\}$/s, '$1'))
  return [value].flat().map((entry: unknown) => {
    const call = isObject(entry) && isObject(entry.function) ? entry.function : entry
    if (!isObject(call) || typeof call.name !== 'string') return { name: '', arguments: '' }
    const input = call.arguments ?? call.parameters ?? {}
    return { name: call.name, arguments: typeof input === 'string' ? input : JSON.stringify(input) }
  })
}

/** In the XML forms every value is bare text, and only the tool's schema says which are not strings. */
function fromPairs(name: string, pairs: Iterable<RegExpMatchArray>, tools: Tools): LeakedCall[] {
  const properties = tools.get(name)?.parameters.properties
  const entries = [...pairs].map(([, key = '', written = '']) => {
    const schema = isObject(properties) ? properties[key.trim()] : undefined
    const text = written.replace(/^\n|\n$/g, '')
    return [key.trim(), isObject(schema) && schema.type === 'string' ? text : (parseJson(text) ?? text)]
  })
  return [{ name, arguments: JSON.stringify(Object.fromEntries(entries)) }]
}

function fromFunctionTag(body: string, tools: Tools): LeakedCall[] {
  const [, name = '', rest = ''] = /^([\w.-]+)>([\s\S]*)$/.exec(body.replace(/<\/function>\s*$/, '')) ?? []
  if (parseObject(rest)) return [{ name, arguments: rest.trim() }]
  return fromPairs(name, rest.matchAll(/<parameter=([^>]{1,100})>([\s\S]*?)(?:<\/parameter>|$)/g), tools)
}

/** DeepSeek's DSML is the `<invoke>` form with a token before each tag's name. Some servers change its bars. */
const DSML_TOKENS = ['｜DSML｜', '｜｜DSML｜｜', '|DSML|']
const TAG_PREFIX = '(?:[|｜]{1,2}DSML[|｜]{1,2})?'
const INVOKE = new RegExp(String.raw`<${TAG_PREFIX}invoke name=["']?([\w.-]{1,100})["']? ?>`)
const PARAMETER = new RegExp(
  String.raw`<${TAG_PREFIX}parameter name=["']?([^"'<>]{1,100}?)["']?(?: string="(?:true|false)")? ?>([\s\S]*?)(?:</${TAG_PREFIX}(?:parameter|invoke)>|$)`,
  'g',
)

function fromInvokeTags(body: string, tools: Tools): LeakedCall[] {
  const [, ...pieces] = body.split(INVOKE)
  return pieces.flatMap((name, at) => {
    if (at % 2 === 1) return []
    const input = pieces[at + 1] ?? ''
    // DeepSeek may write the arguments as one JSON object in place of the tags.
    const json = input.slice(0, input.lastIndexOf('}') + 1).trim()
    return parseObject(json) ? [{ name, arguments: json }] : fromPairs(name, input.matchAll(PARAMETER), tools)
  })
}

function fromToolCallTag(written: string, tools: Tools): LeakedCall[] {
  const body = written.trim()
  if (body.startsWith('<function=')) return fromFunctionTag(body.slice('<function='.length), tools)
  if (/^[{[]/.test(body)) return fromJson(body)
  if (body.startsWith('<')) return fromInvokeTags(body, tools)
  const name = /^[\w.-]+(?=\s*(<arg_key>|$))/.exec(body)?.[0] ?? ''
  return fromPairs(
    name,
    body.matchAll(/<arg_key>([^<]{1,100})<\/arg_key>\s*<arg_value>([\s\S]*?)(?:<\/arg_value>|$)/g),
    tools,
  )
}

function fromMistral(body: string): LeakedCall[] {
  return body.split('[TOOL_CALLS]').flatMap((call) => {
    const [, name, input = ''] = /^\s*([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?(\{[\s\S]*)$/.exec(call) ?? []
    return name ? [{ name, arguments: input.trim() }] : fromJson(call)
  })
}

function fromChannel(body: string): LeakedCall[] {
  const [, name = '', input = ''] = /^([\w.-]+)(?![\w.-])[^{]*(\{[\s\S]*)$/.exec(body) ?? []
  return [{ name, arguments: input.trim() }]
}

const PYTHON_VALUE = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\[[^\]]*\]|\{[^}]*\}|[\w.+-]+`
const PYTHON_WORDS: Record<string, unknown> = { True: true, False: false, None: null }

function pythonValue(text: string): unknown {
  if (Object.hasOwn(PYTHON_WORDS, text)) return PYTHON_WORDS[text]
  const quoted = text.startsWith("'")
    ? `"${text
        .slice(1, -1)
        .replace(/\\'/g, "'")
        .replace(/(?<!\\)"/g, '\\"')}"`
    : text
  return parseJson(quoted) ?? parseJson(text.replaceAll("'", '"')) ?? text
}

/** `f(k="v"), g()]`: the opening bracket has been taken off. */
function fromPython(body: string): LeakedCall[] {
  const token = new RegExp(String.raw`\s*(?:([\w.-]+)\(|(\w+)\s*=\s*(${PYTHON_VALUE})|[,)]|(\])\s*$)`, 'y')
  const calls: { name: string; input: JsonObject }[] = []
  for (let found = token.exec(body); found; found = token.exec(body)) {
    const [, name, key, value = '', end] = found
    if (end) return calls.map((call) => ({ name: call.name, arguments: JSON.stringify(call.input) }))
    if (name) calls.push({ name, input: {} })
    if (key) Object.assign(calls.at(-1)?.input ?? {}, { [key]: pythonValue(value) })
  }
  return []
}

function startsAs(body: string, starts: string[]): boolean {
  const squeezed = body.slice(0, 200).replace(/\s+/g, '')
  return starts.some((start) => start.startsWith(squeezed) || squeezed.startsWith(start))
}

const jsonStarts = (tools: Tools) =>
  [...tools.keys()].flatMap((name) => [`"name":"${name}"`, `"type":"function","name":"${name}"`])

const TAG_PREFIXES = ['', ...DSML_TOKENS]
/** The tags that hold one or more `<invoke>` calls. */
const WRAPPERS = [
  'minimax:tool_call',
  ...TAG_PREFIXES.flatMap((prefix) => [`${prefix}function_calls`, `${prefix}tool_calls`]),
]

/** A model may close a wrapper that it never opened, or whose opener its server took. */
export const STRAY_CLOSERS = ['tool_call', ...WRAPPERS].map((tag) => `</${tag}>`)

export const CALL_SYNTAXES: readonly CallSyntax[] = [
  ...WRAPPERS.map((tag) => ({ opener: `<${tag}>`, closer: `</${tag}>`, parse: fromInvokeTags })),
  ...TAG_PREFIXES.map((prefix) => ({
    opener: `<${prefix}invoke name=`,
    closer: `</${prefix}invoke>`,
    parse: (body: string, tools: Tools) => fromInvokeTags(`<invoke name=${body}`, tools),
  })),
  { opener: '<tool_call>', closer: '</tool_call>', parse: fromToolCallTag },
  { opener: '<function=', closer: '</function>', parse: fromFunctionTag },
  { opener: '[TOOL_CALLS]', parse: fromMistral },
  {
    opener: '<|python_tag|>',
    closer: '<|eom_id|>',
    parse: (body) => (body.startsWith('[') ? fromPython(body.slice(1)) : fromJson(body)),
  },
  { opener: '<|start|>assistant<|channel|>commentary to=functions.', closer: '<|call|>', parse: fromChannel },
  { opener: '<|channel|>commentary to=functions.', closer: '<|call|>', parse: fromChannel },
  { opener: 'commentary to=functions.', leading: true, parse: fromChannel },
  {
    opener: '{',
    leading: true,
    mayBeCall: (body, tools) => startsAs(body, jsonStarts(tools)),
    parse: (body) => fromJson(`{${body}`),
  },
  {
    opener: '[',
    leading: true,
    mayBeCall: (body, tools) =>
      startsAs(body, [
        ...[...tools.keys()].map((name) => `${name}(`),
        ...jsonStarts(tools).map((start) => `{${start}`),
      ]),
    parse: (body) => (/^\s*\{/.test(body) ? fromJson(`[${body}`) : fromPython(body)),
  },
]
