import { child, children, descendants, numberOf, type XmlElement } from '../containers/xml.ts'
import { type Appearance, type Fill, hexColor, WHITE } from '../document/visibility.ts'

/** The colour element that a theme has under a name, such as `bg1`. */
export type Scheme = (name: string) => XmlElement | undefined

const FILLS = /^(no|solid|grad|blip|patt|grp)Fill$/

export function colorOf(color: XmlElement | undefined, scheme?: Scheme): Fill {
  const changes = children(color).filter(({ name, attributes }) => name !== 'alpha' || attributes.val !== '100000')
  if (changes.some(({ name, attributes }) => name === 'alpha' && attributes.val === '0')) return 'transparent'
  if (!color || changes.length > 0) return 'unknown'
  const { val = '', lastClr } = color.attributes
  if (color.name === 'schemeClr') return colorOf(scheme?.(val))
  return val === 'white' ? WHITE : hexColor(lastClr ?? val)
}

/** Undefined where the properties set no fill. */
export function fillOf(properties: XmlElement | undefined, scheme: Scheme | undefined): Fill | undefined {
  const fill = children(properties).find(({ name }) => FILLS.test(name))
  if (fill?.name === 'solidFill') return colorOf(children(fill)[0], scheme)
  return fill && (fill.name === 'noFill' ? 'transparent' : 'unknown')
}

/** From a run's own properties. A link has the theme's colour, and an outline or effect shows on any background. */
export function appearanceOf(properties: XmlElement | undefined, scheme: Scheme | undefined): Appearance {
  const hasOutline = (fillOf(child(properties, 'ln'), scheme) ?? 'transparent') !== 'transparent'
  const hasEffect = descendants(properties, 'hlinkClick', 'outerShdw', 'innerShdw', 'prstShdw', 'glow').length > 0
  return {
    color: hasOutline || hasEffect ? 'unknown' : fillOf(properties, scheme),
    size: numberOf(properties?.attributes.sz, 0) / 100,
    fills: children(child(properties, 'highlight')).map((color) => colorOf(color, scheme)),
  }
}
