import type { FlatDom } from './flat-dom.ts'
import { ATTRIBUTE, nameKey } from './tags.ts'

/**
 * How an element is hidden. A script may later show what is `collapsed`. What is `masked` (off screen, clipped, without
 * size or colour) is never meant to be seen. `tiny` is a zero font size, which a child may override.
 */
export type Hiding = 'collapsed' | 'masked' | 'tiny'

const property = (pattern: string) => new RegExp(`(?:^|[;\\s])(?:${pattern})`)
const ZERO = String.raw`(?:0*\.)?0+(?:[a-z]{1,4}|%)?(?:[;!]|$)`
const AT_MOST_ONE_PIXEL = String.raw`(?:${ZERO}|(?:0?\.\d+|1)p[xt](?:[;!]|$))`
const OFF_SCREEN = String.raw`(?:\d{4}|[5-9]\d\dp|\d{3}(?:r?em|v[wh]))`

const NOT_SHOWN = property('display:none|(?:content-)?visibility:(?:hidden|collapse)')
const TRANSPARENT = property(String.raw`opacity:(?:${ZERO}|0?\.0[0-4])|filter:opacity\(0%?\)`)
const ANIMATED = property('transform:|transition|will-change|animation')
const TINY = property(String.raw`font-size:(?:${AT_MOST_ONE_PIXEL}|0?\.0\d*r?em)|font:0(?:px)?[/a]`)
const POSITIONED = property('position:(?:absolute|fixed|relative)')
const MOVED_AWAY = property(String.raw`(?:left|top|right|bottom|inset):-${OFF_SCREEN}|(?:left|right):\d{4}\d*px`)
const FLAT = property(`(?:max-)?(?:height|width):${AT_MOST_ONE_PIXEL}`)
const NO_AREA = [property(`width:${ZERO}`), property(`height:${ZERO}`)]
const CLIPPED = property('overflow(?:-[xy])?:(?:hidden|clip)')
const PADDED = property(String.raw`padding(?:-top|-bottom)?:[\d.]+%`)
const MASKED = property(
  [
    `(?:text-indent|margin-left|margin-top):-${OFF_SCREEN}`,
    String.raw`clip:rect\((?:[01](?:px)?,?){4}\)`,
    String.raw`clip-path:(?:inset\((?:50|100)%|circle\(0(?:px|%)?\))`,
    String.raw`transform:(?:scale[xy]?\(0(?:,0)?\)|translate[xy]?\(-${OFF_SCREEN})`,
  ].join('|'),
)
const TRANSPARENT_TEXT = property(String.raw`color:(?:transparent|rgba\(\d+,\d+,\d+,0\))`)

/** Declarations in lower case, without white space or comments. */
export const compact = (declarations: string): string =>
  declarations.replace(/\s+|\/\*[^*]{0,200}\*\//g, '').toLowerCase()

/** One spelling for each colour that is commonly used to hide text. */
export function colorOf(value: string): string {
  if (value === 'white' || value === 'rgb(255,255,255)') return '#ffffff'
  if (value === 'black' || value === 'rgb(0,0,0)') return '#000000'
  // These name no colour of their own.
  if (/^(?:inherit|initial|unset|revert|transparent|none)$/.test(value)) return ''
  return value.length === 4 ? value.replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3') : value
}

export const textColorOf = (style: string): string => colorOf(/(?:^|;)color:([^;!]+)/.exec(style)?.[1] ?? '')
export const backgroundOf = (style: string): string =>
  colorOf(/(?:^|;)background(?:-color)?:([^;!]+)/.exec(style)?.[1] ?? '')

/** How some compacted declarations hide their element, if they do. */
export function hidingOf(style: string): Hiding | undefined {
  if (NOT_SHOWN.test(style)) return 'collapsed'
  if (MASKED.test(style) || (MOVED_AWAY.test(style) && POSITIONED.test(style))) return 'masked'
  // A flat box with padding in percent keeps a video's shape, and is seen.
  if (FLAT.test(style) && !PADDED.test(style)) {
    if (CLIPPED.test(style) || NO_AREA.every((side) => side.test(style))) return 'masked'
  }
  if (TRANSPARENT_TEXT.test(style) && !style.includes('background-clip')) return 'masked'
  const textColor = textColorOf(style)
  if (textColor && textColor === backgroundOf(style)) return 'masked'
  // Text that fades in as the reader scrolls starts out transparent.
  if (TRANSPARENT.test(style) && !ANIMATED.test(style)) return 'collapsed'
  return TINY.test(style) ? 'tiny' : undefined
}

export const isStruck = (style: string): boolean => /(?:^|;)text-decoration(?:-line)?:[^;]*line-through/.test(style)

/** A class or an id that a rule of the page's own style sheets hides. */
export interface HidingRule {
  selector: string
  tagName: string
  hiding: Hiding
}

/** Finds the few rules worth reading in a large sheet, and the groups of rules that hold only on a condition. */
const SUSPECT = new RegExp(
  [
    String.raw`:(?<=(?:display|visibility) ?:)\s*(?:none|hidden|collapse|/\*)`,
    String.raw`:(?<=(?:opacity|size|height) ?:)\s*(?:0?\.0|[01](?:[a-z]+)?\s*[;}!])`,
    String.raw`:(?<=[^-]color ?:)\s*(?:transparent|(?:white|#fff|#ffffff)\s*;\s*background)`,
    String.raw`:\s*(?:-\d{3}|rect\(|inset\(|circle\(|scale[xy]?\(0[,)])`,
    String.raw`:\s*line-through`,
    '@(?:media|container|keyframes|-)',
  ].join('|'),
  'gi',
)
const SIMPLE_SELECTOR = /^([a-z][a-z\d]*)?([.#][\w-]+)$/i
const SHOWN = /display:(?!none)|visibility:visible|opacity:(?:1|0?\.[1-9])|height:(?![01](?:px)?(?:[;!]|$))|animation/
/** After this many rules, a hiding rule applies without a search for one that overrides it. */
export const MAX_RULES_CHECKED = 64

/** The page's `<style>` elements. Only rules with one class or id, and no condition, are understood. */
export class StyleSheet {
  readonly byClass = new Map<number, HidingRule>()
  readonly byId = new Map<number, HidingRule>()
  /** The classes whose text is struck out. */
  readonly struck = new Set<number>()
  private readonly sheets: string[] = []
  private readonly overridden = new Map<HidingRule, boolean>()

  constructor(dom: FlatDom) {
    for (const node of dom.metadata) {
      if (node.tag.name !== 'style' || node.block.tag.name === 'noscript') continue
      if (/print|\(/.test(dom.attribute(node, ATTRIBUTE.media))) continue
      const css = dom.source(node)
      this.sheets.push(css)
      this.read(css)
    }
  }

  /** Whether another rule shows the element again: on a wide screen, on hover, or as an open tab. */
  isOverridden(rule: HidingRule): boolean {
    let overridden = this.overridden.get(rule)
    if (overridden === undefined && this.overridden.size < MAX_RULES_CHECKED) {
      overridden = this.sheets.some((css) => shows(css, rule.selector))
      this.overridden.set(rule, overridden)
    }
    return overridden ?? false
  }

  private read(css: string): void {
    SUSPECT.lastIndex = 0
    for (let match = SUSPECT.exec(css); match; match = SUSPECT.exec(css)) {
      if (match[0].startsWith('@')) {
        const open = css.indexOf('{', match.index)
        if (open < 0) return
        const always = /^@media\s+(?:only\s+)?(?:screen|all)\s*$/.test(css.slice(match.index, open))
        SUSPECT.lastIndex = always ? open : endOfGroup(css, open)
        continue
      }
      const close = css.indexOf('}', match.index)
      if (close < 0) return
      const start = css.lastIndexOf('}', match.index) + 1
      const [declarations = '', selectors = ''] = css.slice(start, close).split('{').reverse()
      this.add(selectors, declarations)
      SUSPECT.lastIndex = close
    }
  }

  private add(selectors: string, declarations: string): void {
    const afterComment = selectors.slice(Math.max(selectors.lastIndexOf('/'), selectors.lastIndexOf(';')) + 1)
    let style: string | undefined
    let hiding: Hiding | false | undefined
    for (const candidate of afterComment.split(',')) {
      const [, tagName = '', selector] = SIMPLE_SELECTOR.exec(candidate.trim()) ?? []
      if (!selector) continue
      style ??= compact(declarations)
      if (selector.startsWith('.') && isStruck(style)) this.struck.add(nameKey(selector, 1))
      hiding ??= hidingOf(style) ?? false
      if (!hiding) continue
      const rules = selector.startsWith('.') ? this.byClass : this.byId
      rules.set(nameKey(selector, 1), { selector, tagName: tagName.toLowerCase(), hiding })
    }
  }
}

function endOfGroup(css: string, open: number): number {
  let depth = 0
  for (let at = open; at < css.length; at++) {
    const code = css.charCodeAt(at)
    if (code === 123) depth++
    else if (code === 125 && --depth === 0) return at
  }
  return css.length
}

function shows(css: string, selector: string): boolean {
  for (let at = css.indexOf(selector); at >= 0; at = css.indexOf(selector, at + 1)) {
    if (/[\w-]/.test(css.charAt(at + selector.length))) continue
    const open = css.indexOf('{', at)
    const close = open < 0 ? -1 : css.indexOf('}', open)
    if (close < 0) return false
    const isSubject = /^[^\s>+~,]*\s*(?:,|$)/.test(css.slice(at, open))
    const style = compact(css.slice(open + 1, close))
    if (isSubject && SHOWN.test(style) && !hidingOf(style)) return true
    at = close
  }
  return false
}
