import { child, descendants, type XmlElement } from '../containers/xml.ts'
import { type Fill, hexColor, WHITE } from '../document/visibility.ts'

type Properties = XmlElement | undefined

/** These draw an edge, or another colour, so the letters show on any background. */
export const TEXT_EFFECTS = ['outline', 'shadow', 'emboss', 'imprint', 'textOutline', 'textFill', 'glow']

const HIGHLIGHTS: Record<string, Fill> = { none: 'transparent', black: 0, white: WHITE, yellow: 0xff_ff00 }

/** A theme's colour wins over the stored value. Only the theme's paper colour is trusted to agree with it. */
export function textColorOf(color: Properties): Fill {
  const { val, themeColor = 'background1' } = color?.attributes ?? {}
  return themeColor === 'background1' ? hexColor(val) : 'unknown'
}

export function highlightOf(highlight: Properties): Fill {
  const name = highlight?.attributes.val ?? 'none'
  return (Object.hasOwn(HIGHLIGHTS, name) ? HIGHLIGHTS[name] : undefined) ?? 'unknown'
}

export function shadingOf(shading: Properties): Fill {
  const { fill = 'auto', val = 'clear', themeFill = 'background1' } = shading?.attributes ?? {}
  if (val === 'nil') return 'transparent'
  if (val !== 'clear' || themeFill !== 'background1') return 'unknown'
  return fill === 'auto' ? 'transparent' : hexColor(fill)
}

/** Every shading that is set at or below these properties. */
export const shadingsIn = (...sets: Properties[]) => sets.flatMap((set) => descendants(set, 'shd').map(shadingOf))

/** The page's colour, unless a shape, picture or frame floats in one of the parts, and so may be behind any text. */
export function pageColorOf(document: XmlElement, parts: Properties[]): Fill {
  const floats = [document, ...parts].some((part) => descendants(part, 'anchor', 'pict', 'framePr').length > 0)
  const background = child(document, 'background')
  // Word shows a page's colour on screen only if a setting says so.
  const isWhite = !background || (hexColor(background.attributes.color) === WHITE && background.nodes.length === 0)
  return isWhite && !floats ? WHITE : 'unknown'
}
