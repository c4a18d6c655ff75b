import { child, children, type XmlElement } from '../containers/xml.ts'
import { type Appearance, backgroundOf, type Fill, hexColor, WHITE } from '../document/visibility.ts'
import type { OdfStyles } from './odf-styles.ts'

/** A style gives Latin and East Asian letters each a size. */
export interface OdfAppearance extends Appearance {
  asianSize?: number | undefined
}

const ASIAN = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u
const TEXT_EFFECTS = ['text-outline', 'text-shadow', 'font-relief', 'use-window-font-color']

const backgroundColor = (value = 'transparent') => (value === 'transparent' ? value : hexColor(value))
/** Zero, which hides nothing, for a size that is not in points. */
const pointsOf = (size: string | undefined) => (size === undefined ? undefined : Number(size.replace(/pt$/, '')) || 0)

export const appearanceFor = (text: string, appearance: OdfAppearance): Appearance =>
  ASIAN.test(text) ? { ...appearance, size: appearance.asianSize } : appearance

export function appearanceOf(element: XmlElement, outer: OdfAppearance, styles: OdfStyles): OdfAppearance {
  const property = (name: string) => styles.property(element, 'text', name)
  const [color, shading] = [property('color'), property('background-color')]
  const hasEffect = TEXT_EFFECTS.some((name) => !/^(none|false)$/.test(property(name) ?? 'none'))
  const own = property('opacity') === '0%' ? 'transparent' : color === undefined ? outer.color : hexColor(color)
  // A link has a colour of its own, and an effect holds for the spans inside.
  const isUnknown = hasEffect || element.name === 'a' || outer.color === 'unknown'
  return {
    color: isUnknown ? 'unknown' : own,
    size: pointsOf(property('font-size')) ?? outer.size,
    asianSize: pointsOf(property('font-size-asian')) ?? outer.asianSize,
    fills: shading ? [backgroundColor(shading)] : outer.fills,
  }
}

function drawnFill(property: (name: string) => string | undefined): Fill | undefined {
  const fill = property('fill')
  if (fill === 'solid' && (property('opacity') ?? '100%') === '100%') return hexColor(property('fill-color'))
  return fill === undefined ? undefined : fill === 'none' ? 'transparent' : 'unknown'
}

/** What a group of properties, other than those of text, paints. */
function fillsIn(properties: XmlElement): Fill[] {
  if (properties.name === 'text-properties') return []
  const { attributes } = properties
  const hasPicture = children(properties, 'background-image').some(
    (image) => image.attributes.href ?? image.nodes.length,
  )
  return [
    hasPicture ? 'unknown' : backgroundColor(attributes['background-color']),
    drawnFill((name) => attributes[name]) ?? 'transparent',
  ]
}

const below = (parent: XmlElement | undefined): XmlElement[] =>
  children(parent).flatMap((element) => [element, ...below(element)])

const drawnFillOf = (element: XmlElement, group: string, styles: OdfStyles) =>
  drawnFill((name) => styles.property(element, group, name))

function shapeFillOf(shape: XmlElement, styles: OdfStyles): Fill {
  // The shapes of a group count one by one.
  if (shape.name === 'g') return 'transparent'
  const hasPicture = shape.name === 'frame' && !child(shape, 'text-box')
  return (hasPicture ? undefined : drawnFillOf(shape, 'graphic', styles)) ?? 'unknown'
}

/** What a shape, paragraph, cell, row, table or section paints behind its text. */
export function fillsOf(element: XmlElement, styles: OdfStyles): Fill[] {
  if (element.attributes['default-cell-style-name'] || element.attributes['template-name']) return ['unknown']
  if (element.prefix === 'draw' && element.name !== 'text-box') return [shapeFillOf(element, styles)]
  return styles.chainOf(element).flatMap((style) => children(style).flatMap(fillsIn))
}

/** White, unless a page has a colour, or a drawing floats somewhere and so may be behind any text. */
export function pageColorOf(body: XmlElement | undefined, masterPages: XmlElement[], styles: OdfStyles): Fill {
  const floats = (parent: XmlElement | undefined): boolean =>
    children(parent).some((element) =>
      element.prefix === 'draw'
        ? element.attributes['anchor-type'] !== 'as-char' || element.name === 'g'
        : floats(element),
    )
  const fills = [
    ...styles.pageLayouts.flatMap(below).flatMap(fillsIn),
    ...masterPages.flatMap((page) => fillsOf(page, styles)),
  ]
  return [body, ...masterPages].some(floats) ? 'unknown' : backgroundOf(WHITE, fills)
}

/** The colour behind all text of a slide: unknown if a shape on it or its master has another. */
export function slideColorOf(slide: XmlElement, master: XmlElement | undefined, styles: OdfStyles): Fill {
  const fillsOn = (parent: XmlElement): Fill[] =>
    children(parent).flatMap((shape) => {
      if (shape.prefix !== 'draw') return []
      return shape.name === 'g' || shape.name === 'a' ? fillsOn(shape) : shapeFillOf(shape, styles)
    })
  if (!master) return 'unknown'
  const base = [slide, master]
    .map((page) => drawnFillOf(page, 'drawing-page', styles))
    .find((fill) => fill !== undefined)
  // A slide with no fill shows its master's in some programs, and white in others.
  const layers = [slide, master].flatMap(fillsOn)
  if (base !== 'transparent') return backgroundOf(base ?? WHITE, layers)
  return backgroundOf(WHITE, [drawnFillOf(master, 'drawing-page', styles) ?? base, ...layers])
}
