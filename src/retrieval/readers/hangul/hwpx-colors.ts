import { child, children, descendants, isTrue, numberOf, type XmlElement } from '../containers/xml.ts'
import { type Appearance, type Fill, hexColor, isBlank, WHITE } from '../document/visibility.ts'
import { borderShade, type HangulStyles } from './hangul-document.ts'

type FillOf = HangulStyles['fillOf']

const shadeOf = (color = 'none') => (/^(none|#f{8})$/i.test(color) ? 'transparent' : hexColor(color))

export const fillIdOf = (element: XmlElement | undefined) => numberOf(element?.attributes.borderFillIDRef, 0)

export function borderFillOf(element: XmlElement): Fill {
  const [brush, ...others] = children(child(element, 'fillBrush'))
  if (!brush) return 'transparent'
  const isPlain = brush.name === 'winBrush' && others.length === 0 && !brush.attributes.hatchStyle
  return isPlain ? shadeOf(brush.attributes.faceColor) : 'unknown'
}

export function appearanceOf(properties: XmlElement, fillOf: FillOf): Appearance {
  const { textColor, shadeColor, height } = properties.attributes
  const hasEffect = descendants(properties, 'outline', 'shadow', 'emboss', 'engrave').some(
    ({ attributes }) => attributes.type !== 'NONE',
  )
  return {
    color: hasEffect ? 'unknown' : hexColor(textColor),
    size: numberOf(height, 0) / 100,
    fills: [shadeOf(shadeColor), borderShade(fillOf(fillIdOf(properties)))],
  }
}

/** White, unless the page has a fill or a master page, or an object floats and so may be behind any text. */
export function pageColorOf(section: XmlElement | undefined, fillOf: FillOf): Fill {
  function mayColor(element: XmlElement | string): boolean {
    if (typeof element === 'string') return false
    const { name, attributes } = element
    if (name === 'pageBorderFill') return !isBlank(fillOf(fillIdOf(element)))
    const position = child(element, 'pos')
    const mayOverlap = name !== 'tbl' || /BEHIND|IN_FRONT/.test(attributes.textWrap ?? '')
    const floats = position && mayOverlap && !isTrue(position.attributes.treatAsChar)
    return floats || name === 'masterPage' || element.nodes.some(mayColor)
  }
  return !section || mayColor(section) ? 'unknown' : WHITE
}
