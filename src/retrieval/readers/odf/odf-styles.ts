import { child, children, descendants, numberOf, type XmlElement } from '../containers/xml.ts'
import { type ListLevel, MAX_LIST_LEVELS } from '../document/numbering.ts'

const MAX_STYLE_DEPTH = 20

/** A format is written as its first numbers, as in "가, 나, 다, ...". */
const FORMATS = new Map(
  Object.entries({
    '': 'none',
    a: 'lowerLetter',
    A: 'upperLetter',
    i: 'lowerRoman',
    I: 'upperRoman',
    '0': 'decimalZero',
    '①': 'decimalEnclosedCircle',
    가: 'ganada',
    ㄱ: 'chosung',
    '㉮': 'ganadaCircle',
    '㉠': 'chosungCircle',
    일: 'koreanCounting',
    하: 'koreanLegal',
    一: 'chineseCounting',
  }),
)

function levelOf({ name, attributes }: XmlElement, level: number): ListLevel {
  const shown = Math.max(1, Math.min(numberOf(attributes['display-levels'], 1), level + 1))
  const path = Array.from({ length: shown }, (_, at) => `%${level + 2 - shown + at}`).join('.')
  const isNumbered = name === 'list-level-style-number' || name === 'outline-level-style'
  return {
    format: isNumbered ? (FORMATS.get(attributes['num-format']?.[0] ?? '') ?? 'decimal') : 'bullet',
    template: `${attributes['num-prefix'] ?? ''}${path}${attributes['num-suffix'] ?? ''}`,
    start: numberOf(attributes['start-value'], 1),
  }
}

const levelsOf = (style: XmlElement | undefined) => children(style).slice(0, MAX_LIST_LEVELS).map(levelOf)

export type OdfStyles = ReturnType<typeof readOdfStyles>

/** The styles in an OpenDocument file's parts. Of two with one name, that of the later part counts. */
export function readOdfStyles(parts: (XmlElement | undefined)[]) {
  const all = parts
    .flatMap((part) => [child(part, 'styles'), child(part, 'automatic-styles')])
    .flatMap((group) => children(group))
  const named = (kind: string) =>
    all.filter(({ name }) => name === kind).map((style) => [style.attributes.name, style] as const)
  const styles = new Map(named('style'))

  /** An element's style, and those that it inherits from. */
  function chainOf(element: XmlElement): XmlElement[] {
    const chain: XmlElement[] = []
    for (let key = element.attributes['style-name']; key !== undefined && chain.length < MAX_STYLE_DEPTH; ) {
      const style = styles.get(key)
      if (style) chain.push(style)
      key = style?.attributes['parent-style-name']
    }
    return chain
  }

  return {
    chainOf,
    pageLayouts: named('page-layout').map(([, layout]) => layout),
    lists: new Map(named('list-style').map(([name, style]) => [name, levelsOf(style)])),
    outline: levelsOf(descendants(parts[0], 'outline-style')[0]),
    /** A property of an element's style, or of the styles that it inherits from. */
    property(element: XmlElement, group: string, name: string): string | undefined {
      for (const style of chainOf(element)) {
        const value = child(style, `${group}-properties`)?.attributes[name]
        if (value !== undefined) return value
      }
      return undefined
    },
  }
}
