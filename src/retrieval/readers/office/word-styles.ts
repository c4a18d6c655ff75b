import { child, children, indexBy, isTrue, numberOf, type XmlElement } from '../containers/xml.ts'
import { createListCounters, type ListLevel, MAX_LIST_LEVELS } from '../document/numbering.ts'
import type { ParagraphStyle, RunStyle } from '../document/paragraph.ts'
import type { Appearance, Fill } from '../document/visibility.ts'
import { propertyOf } from './package.ts'
import { highlightOf, shadingOf, shadingsIn, TEXT_EFFECTS, textColorOf } from './word-colors.ts'

export type WordStyles = ReturnType<typeof createWordStyles>

type Properties = XmlElement | undefined

const MAX_STYLE_DEPTH = 20
const BODY_TEXT_LEVEL = 9

/** A switch with no value is on. */
export const isOn = (element: Properties) => element !== undefined && isTrue(element.attributes.val ?? '1')

/** The nearest setting of a property, in a list of property sets that has the nearest first. */
function inherited(sets: Properties[], ...path: string[]): Properties {
  for (const set of sets) {
    const found = child(set, ...path)
    if (found) return found
  }
  return undefined
}

const levelAt = (parent: Properties, name: string, level: number) =>
  children(parent, name).find(({ attributes }) => numberOf(attributes.ilvl, 0) === level)

function listLevelOf(level: Properties): ListLevel | undefined {
  return (
    level && {
      format: propertyOf(level, 'numFmt') ?? propertyOf(level, 'AlternateContent', 'Fallback', 'numFmt') ?? 'decimal',
      template: propertyOf(level, 'lvlText') ?? '',
      start: numberOf(propertyOf(level, 'start'), 1),
      legal: isOn(child(level, 'isLgl')),
      continuous: propertyOf(level, 'lvlRestart') === '0',
    }
  )
}

/** Resolves a Word file's styles and lists. It counts list items, so paragraphs must come in order. */
export function createWordStyles(stylesPart: Properties, numberingPart: Properties) {
  const styles = indexBy(children(stylesPart, 'style'), 'styleId')
  const defaultStyle = children(stylesPart, 'style').find(
    ({ attributes }) => attributes.type === 'paragraph' && isTrue(attributes.default),
  )
  const defaults = child(stylesPart, 'docDefaults')
  const lists = indexBy(children(numberingPart, 'num'), 'numId')
  const definitions = indexBy(children(numberingPart, 'abstractNum'), 'abstractNumId')
  const counterOf = createListCounters()
  const started = new Set<XmlElement>()
  const levelsByList = new Map<Properties, (ListLevel | undefined)[]>()

  /** A style, and those that it is based on. */
  function chainOf(id: string | undefined): XmlElement[] {
    const chain: XmlElement[] = []
    for (let next = id; next !== undefined && chain.length < MAX_STYLE_DEPTH; ) {
      const style = styles.get(next)
      if (style) chain.push(style)
      next = propertyOf(style, 'basedOn')
    }
    return chain
  }

  const paragraphChain = (properties: Properties) =>
    chainOf(propertyOf(properties, 'pStyle') ?? defaultStyle?.attributes.styleId)

  function definitionOf(list: Properties): Properties {
    const own = definitions.get(propertyOf(list, 'abstractNumId'))
    const [linked] = chainOf(propertyOf(own, 'numStyleLink'))
    return (
      (linked &&
        definitions.get(propertyOf(lists.get(propertyOf(linked, 'pPr', 'numPr', 'numId')), 'abstractNumId'))) ??
      own
    )
  }

  function listItemOf(sets: Properties[], styleId: string | undefined): ParagraphStyle {
    const listId = inherited(sets, 'numPr', 'numId')?.attributes.val
    const list = listId === undefined ? undefined : lists.get(listId)
    if (!list) return {}
    const definition = definitionOf(list)
    const ofStyle = children(definition, 'lvl').find((level) => styleId && propertyOf(level, 'pStyle') === styleId)
    const given =
      propertyOf(sets[0], 'numPr', 'ilvl') ??
      ofStyle?.attributes.ilvl ??
      inherited(sets, 'numPr', 'ilvl')?.attributes.val
    const indent = Math.max(0, Math.min(numberOf(given, 0), MAX_LIST_LEVELS))
    const levels =
      levelsByList.get(list) ??
      Array.from({ length: MAX_LIST_LEVELS }, (_, at) =>
        listLevelOf(child(levelAt(list, 'lvlOverride', at), 'lvl') ?? levelAt(definition, 'lvl', at)),
      )
    levelsByList.set(list, levels)
    // Lists with one definition count on from each other, unless one sets its own start.
    const counter = counterOf(definition)
    const restart = child(levelAt(list, 'lvlOverride', indent), 'startOverride')
    if (restart && !started.has(restart)) {
      started.add(restart)
      counter.restart(indent, numberOf(restart.attributes.val, 1))
    }
    return { indent, label: counter.next(levels, indent) }
  }

  function headingLevelOf(sets: Properties[], chain: XmlElement[], styleId = ''): number | undefined {
    // Korean Word gives its heading styles numbers for ids, so the name counts first.
    const name = propertyOf(chain[0], 'name') ?? styleId
    if (/^title$/i.test(name)) return 1
    const named = /^(?:heading|제목) ?([1-9])$/i.exec(name)?.[1]
    const level = named ? Number(named) - 1 : numberOf(inherited(sets, 'outlineLvl')?.attributes.val, BODY_TEXT_LEVEL)
    return level >= 0 && level < BODY_TEXT_LEVEL ? level + 1 : undefined
  }

  return {
    paragraph(properties: Properties): ParagraphStyle {
      const styleId = propertyOf(properties, 'pStyle')
      const chain = chainOf(styleId)
      const sets = [properties, ...chain.map((style) => child(style, 'pPr'))]
      return { headingLevel: headingLevelOf(sets, chain, styleId), ...listItemOf(sets, styleId) }
    },

    paragraphFill(properties: Properties): Fill {
      const sets = paragraphChain(properties).map((style) => child(style, 'pPr'))
      return shadingOf(inherited([properties, ...sets, child(defaults, 'pPrDefault', 'pPr')], 'shd'))
    },

    /** Every shading of a table and its style, whichever cells it is for. */
    tableFills: (properties: Properties) => shadingsIn(properties, ...chainOf(propertyOf(properties, 'tblStyle'))),

    run(properties: Properties, paragraph: Properties): RunStyle & { hidden: boolean; appearance: Appearance } {
      const chain = [...chainOf(propertyOf(properties, 'rStyle')), ...paragraphChain(paragraph)]
      const sets = [properties, ...chain.map((style) => child(style, 'rPr')), child(defaults, 'rPrDefault', 'rPr')]
      const alignment = inherited(sets, 'vertAlign')?.attributes.val
      const color = textColorOf(inherited(sets, 'color'))
      return {
        hidden: isOn(inherited(sets, 'vanish')),
        appearance: {
          color: color === 'unknown' || TEXT_EFFECTS.some((name) => isOn(inherited(sets, name))) ? 'unknown' : color,
          size: Number(inherited(sets, 'sz')?.attributes.val ?? 0) / 2,
          fills: [highlightOf(inherited(sets, 'highlight')), shadingOf(inherited(sets, 'shd'))],
        },
        struck: isOn(inherited(sets, 'strike')) || isOn(inherited(sets, 'dstrike')),
        script: alignment === 'superscript' ? 'sup' : alignment === 'subscript' ? 'sub' : undefined,
      }
    },
  }
}
