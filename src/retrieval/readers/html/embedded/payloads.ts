import type { FlatDom } from '../flat-dom.ts'
import { isJsonLdNode, parseJson } from '../json-ld.ts'
import { ATTRIBUTE } from '../tags.ts'

/** Data that a page ships for its scripts. `resolve` follows a value that only refers to another. */
export interface Payload {
  roots: unknown[]
  resolve(value: unknown): unknown
}

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`
const FLIGHT_CHUNK = /^\s*self\.__next_f\.push\(\[1,\s*(".*")\]\)/s
const STATE = /^\s*window(?:\.|\[["'])_\w+(?:["']\])?\s*=\s*/
const STRING_FIELD = new RegExp(String.raw`[{,.]\s*"?(\w{1,40})"?\s*[:=]\s*(${STRING}|true|!0)`, 'g')

/** Where Discourse and Inertia put their data. */
const DATA_ATTRIBUTES = [ATTRIBUTE['data-preloaded'], ATTRIBUTE['data-page']]

const plain = (root: unknown): Payload => ({ roots: [root], resolve: (value) => value })

/** Reads JSON scripts such as `__NEXT_DATA__`, Nuxt's payload and Next's flight data. No script is run. */
export function readPayloads(dom: FlatDom): Payload[] {
  const payloads: Payload[] = []
  let flight = ''
  for (const node of dom.metadata) {
    if (node.tag.name !== 'script') continue
    const source = dom.source(node)
    const state = STATE.exec(source)?.[0]
    if (/^application\/json/i.test(dom.attribute(node, ATTRIBUTE.type))) {
      const data = parseJson(source)
      payloads.push(
        /nuxt/i.test(dom.attribute(node, ATTRIBUTE.id)) && Array.isArray(data) ? readNuxt(data) : plain(data),
      )
    } else if (state)
      payloads.push(plain(parseJson(source.slice(state.length).trim().replace(/;$/, '')) ?? readFields(source)))
    else if (source.slice(0, 40).includes('__next_f')) flight += parseJson(FLIGHT_CHUNK.exec(source)?.[1] ?? '') ?? ''
  }
  for (const node of dom.nodes) {
    for (const key of DATA_ATTRIBUTES) {
      if (dom.has(node, key)) payloads.push(readAttribute(dom.attribute(node, key, Number.POSITIVE_INFINITY)))
    }
  }
  return flight ? [...payloads, readFlight(flight)] : payloads
}

/** Each field may be JSON again. */
function readAttribute(json: string): Payload {
  const data = parseJson(json)
  return plain(
    Object.values(isJsonLdNode(data) ? data : {}).map((value) =>
      typeof value === 'string' && value.startsWith('{') ? parseJson(value) : value,
    ),
  )
}

/** Nuxt 3 lists each value once, and a number in an object or an array is a position in that list. */
function readNuxt(values: unknown[]): Payload {
  return { roots: [0], resolve: (value) => (typeof value === 'number' ? values[value] : value) }
}

/** Nuxt 2 ships a program. Its string fields are read in order, and a repeated key starts another record. */
function readFields(source: string): unknown[] {
  let record: Record<string, unknown> = {}
  const records = [record]
  for (const [, key = '', value = ''] of source.matchAll(STRING_FIELD)) {
    if (Object.hasOwn(record, key)) {
      record = {}
      records.push(record)
    }
    record[key] = value.startsWith('"') ? parseJson(value) : true
  }
  return records
}

/** A row is `id:JSON` and a line feed, or `id:Tlength,text` with the length in bytes. `"$id"` refers to a row. */
function readFlight(stream: string): Payload {
  const bytes = Buffer.from(stream)
  const rows = new Map<string, unknown>()
  for (let at = 0; at < bytes.length; ) {
    const [start = '', id = '', length] =
      /^([\da-f]*):(?:T([\da-f]+),)?/.exec(bytes.toString('latin1', at, at + 24)) ?? []
    const from = at + start.length
    const end = length ? from + Number.parseInt(length, 16) : bytes.indexOf(10, from)
    const to = end < 0 ? bytes.length : Math.min(end, bytes.length)
    const text = bytes.toString('utf8', from, to)
    rows.set(id, length ? text : /^[[{"]/.test(text) ? parseJson(text) : undefined)
    at = length ? to : to + 1
  }
  const resolve = (value: unknown) => {
    if (typeof value !== 'string' || !value.startsWith('$') || value === '$') return value
    return value.startsWith('$$') ? value.slice(1) : rows.get(value.replace(/^\$[L@]?/, ''))
  }
  return { roots: [...rows.values()].filter((row) => typeof row === 'object'), resolve }
}
