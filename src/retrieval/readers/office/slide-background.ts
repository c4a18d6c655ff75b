import { child, children, descendants, numberOf, type XmlElement } from '../containers/xml.ts'
import { backgroundOf, type Fill } from '../document/visibility.ts'
import { overlapX, overlapY } from '../pdf/geometry.ts'
import { colorOf, fillOf, type Scheme } from './drawing-colors.ts'
import { contentOf, type Part, partOf } from './package.ts'
import { boxOf } from './slide-order.ts'

/** With more filled shapes than this, a slide's background is taken as unknown. */
const MAX_LAYERS = 200
/** Six points: text may stand on a line as thick as this. */
const THICK_LINE = 76_200
const FIRST_BACKGROUND_STYLE = 1001

const shapesOn = (page: XmlElement | undefined) => contentOf(child(page, 'cSld', 'spTree'))

function fillsOf(shape: XmlElement, scheme: Scheme): Fill[] {
  const properties = child(shape, 'spPr')
  if (shape.name === 'grpSp') return contentOf(shape).flatMap((inner) => fillsOf(inner, scheme))
  if (shape.name.endsWith('Pr') || shape.name === 'extLst') return []
  if (!/^(sp|cxnSp)$/.test(shape.name) || numberOf(child(properties, 'ln')?.attributes.w, 0) >= THICK_LINE)
    return ['unknown']
  const isStyled = numberOf(child(shape, 'style', 'fillRef')?.attributes.idx, 0) > 0
  const fill = fillOf(properties, scheme) ?? (isStyled ? 'unknown' : 'transparent')
  return fill === 'transparent' ? [] : [fill]
}

function pageFillOf(background: XmlElement | undefined, theme: XmlElement | undefined, scheme: Scheme): Fill {
  const reference = child(background, 'bgRef')
  if (!reference) return fillOf(child(background, 'bgPr'), scheme) ?? 'unknown'
  const styles = children(descendants(theme, 'bgFillStyleLst')[0])
  const style = styles[numberOf(reference.attributes.idx, 0) - FIRST_BACKGROUND_STYLE]
  const own = children(style)[0]
  const isPlain = style?.name === 'solidFill' && own?.attributes.val === 'phClr' && children(own).length === 0
  return isPlain ? colorOf(children(reference)[0], scheme) : 'unknown'
}

/** Gives each slide's colour scheme, and the colour behind each of its shapes. A layout, master or theme is parsed once. */
export function createSlideColors() {
  const parsed = new Map<string, { part: Part; root: XmlElement | undefined }>()

  function linked(from: Part | undefined, type: string) {
    const name = from?.targetsOfType(type)[0]
    if (!from || !name) return undefined
    if (!parsed.has(name)) parsed.set(name, { part: partOf(from.zip, name), root: from.zip.xml(name) })
    return parsed.get(name)
  }

  return (part: Part, slide: XmlElement) => {
    const layout = linked(part, 'slideLayout')
    const master = linked(layout?.part, 'slideMaster')
    const theme = linked(master?.part, 'theme')?.root
    const pages = [slide, layout?.root, master?.root]
    const names = pages
      .map((page) => child(page, 'clrMapOvr', 'overrideClrMapping') ?? child(page, 'clrMap'))
      .find(Boolean)
    const isOverridden = [part, layout?.part].some((each) => each?.targetsOfType('themeOverride').length)
    const colors = isOverridden ? undefined : descendants(theme, 'clrScheme')[0]
    const scheme: Scheme = (name) => children(child(colors, names?.attributes[name] ?? name))[0]

    const layers = pages.flatMap((page) =>
      shapesOn(page).flatMap((shape) => {
        const fills = fillsOf(shape, scheme)
        // A placeholder hands its fill down to one that may have been moved.
        const isInherited = page !== slide && descendants(shape, 'ph').length > 0
        return fills.length > 0 ? { fills, box: isInherited ? undefined : boxOf(shape) } : []
      }),
    )
    const isUncertain =
      layers.length > MAX_LAYERS || descendants(slide, 'animClr', 'animMotion', 'animScale').length > 0
    const base = pageFillOf(pages.map((page) => child(page, 'cSld', 'bg')).find(Boolean), theme, scheme)

    /** For a shape that is in no group. */
    function behind(shape: XmlElement): Fill {
      if (isUncertain) return 'unknown'
      const own = boxOf(shape)
      const under = layers.filter(({ box }) => !box || !own || (overlapX(box, own) >= 0 && overlapY(box, own) >= 0))
      return backgroundOf(
        base,
        under.flatMap(({ fills }) => fills),
      )
    }
    return { scheme, behind }
  }
}
