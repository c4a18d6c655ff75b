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

/** The styles in an OpenDocument file's parts. Of two with one name, that of the later part counts. */
export function readOdfStyles(parts: (XmlElement | undefined)[]) {
  const all = parts
    .flatMap((part) => [child(part, 'styles'), child(part, 'automatic-styles')])
    .flatMap((group) => children(group))
  const named = (kind: string) =>
    all.filter(({ name }) => name === kind).map((style) => [style.attributes.name, style] as const)
  const styles = new Map(named('style'))
  return {
    lists: new Map(named('list-style').map(([name, style]) => [name, levelsOf(style)])),
    outline: levelsOf(descendants(parts[0], 'outline-style')[0]),
    /** A property of an element's style, or of the styles that it inherits from. */
    property(element: XmlElement, group: string, name: string): string | undefined {
      let key = element.attributes['style-name']
      for (let depth = 0; key !== undefined && depth < MAX_STYLE_DEPTH; depth++) {
        const value = child(styles.get(key), `${group}-properties`)?.attributes[name]
        if (value !== undefined) return value
        key = styles.get(key)?.attributes['parent-style-name']
      }
      return undefined
    },
  }
}
