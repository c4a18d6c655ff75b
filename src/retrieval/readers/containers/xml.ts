import { Parser } from 'htmlparser2'
import { tooLarge } from '../read-errors.ts'

export const MAX_XML_DEPTH = 256

export interface XmlElement {
  /** Without its namespace prefix, which each producer chooses freely. */
  name: string
  prefix: string
  /** By name without prefix. Of `id` and `r:id`, the one with a prefix is kept. */
  attributes: Record<string, string | undefined>
  nodes: (XmlElement | string)[]
}

type Parent = XmlElement | undefined

/** Called as each element ends. True takes it out of the tree, so that a large file is never held whole. */
export type Consume = (element: XmlElement) => boolean

function elementOf(tag: string, attributes: Record<string, string>): XmlElement {
  for (const key in attributes) {
    const colon = key.indexOf(':')
    if (colon > 0 && !key.startsWith('xmlns:')) attributes[key.slice(colon + 1)] = attributes[key] as string
  }
  const colon = tag.indexOf(':')
  return { name: tag.slice(colon + 1), prefix: colon < 0 ? '' : tag.slice(0, colon), attributes, nodes: [] }
}

/** The root element. No DTD is read, so no entity can expand or reach a file. */
export function parseXml(xml: string, consume?: Consume): XmlElement {
  const document = elementOf('', {})
  const open = [document]
  const handler = {
    onopentag(tag: string, attributes: Record<string, string>) {
      const element = elementOf(tag, attributes)
      open.at(-1)?.nodes.push(element)
      if (open.push(element) > MAX_XML_DEPTH) throw tooLarge(`Its XML is nested over ${MAX_XML_DEPTH} levels deep.`)
    },
    ontext: (text: string) => void open.at(-1)?.nodes.push(text),
    onclosetag() {
      const element = open.pop()
      if (element && consume?.(element)) open.at(-1)?.nodes.pop()
    },
  }
  new Parser(handler, { xmlMode: true }).end(xml)
  return children(document)[0] ?? document
}

export const children = (parent: Parent, name?: string): XmlElement[] =>
  parent?.nodes.filter((node): node is XmlElement => typeof node !== 'string' && (!name || node.name === name)) ?? []

/** The first element at a path of names. */
export function child(parent: Parent, ...path: string[]): XmlElement | undefined {
  let element = parent
  for (const name of path) {
    element = element?.nodes.find((node): node is XmlElement => typeof node !== 'string' && node.name === name)
  }
  return element
}

/** The outermost elements below `parent` that have one of `names`, in document order. */
export function descendants(parent: Parent, ...names: string[]): XmlElement[] {
  const found: XmlElement[] = []
  const visit = (element: Parent) => {
    for (const node of element?.nodes ?? []) {
      if (typeof node === 'string') continue
      if (names.includes(node.name)) found.push(node)
      else visit(node)
    }
  }
  visit(parent)
  return found
}

export function textOf(node: Parent | string): string {
  if (typeof node === 'string') return node
  let text = ''
  for (const inner of node?.nodes ?? []) text += textOf(inner)
  return text
}

export function numberOf(value: string | undefined, fallback: number): number {
  const number = Number.parseInt(value ?? '', 10)
  return Number.isNaN(number) ? fallback : number
}

export const isTrue = (value: string | undefined) => value === '1' || value === 'true' || value === 'on'

export const indexBy = (elements: XmlElement[], attribute: string) =>
  new Map(elements.map((element) => [element.attributes[attribute], element]))
