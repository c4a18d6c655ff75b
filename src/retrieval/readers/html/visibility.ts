import { Controls } from './controls.ts'
import type { FlatDom, Node } from './flat-dom.ts'
import { isTypeset } from './formulas.ts'
import {
  backgroundOf,
  colorOf,
  compact,
  type Hiding,
  type HidingRule,
  hidingOf,
  isStruck,
  StyleSheet,
  textColorOf,
} from './hiding-styles.ts'
import { ATTRIBUTE, BloomFilter, extendKey, nameKey, STRUCK } from './tags.ts'

const conventions = (hiding: Hiding, names: string) => names.split(' ').map((name) => [nameKey(name), hiding] as const)

/** Classes that hide by wide convention. Their rules are in style sheets that are never fetched. */
const HIDING_CLASSES = new Map([
  ...conventions('collapsed', 'hidden hide d-none is-hidden u-hidden invisible display-none'),
  ...conventions('masked', 'sr-only sronly visually-hidden visuallyhidden u-visually-hidden screen-reader-text'),
  ...conventions('masked', 'screen-reader-only screenreader-only element-invisible offscreen off-screen show-for-sr'),
  ...conventions('masked', 'assistive-text v-visible-sr blind screen_out sound_only'),
])
const SHOWN_WHEN_WIDE = /(?:^|\s)(?:(?:sm|md|lg|xl|2xl):(?:block|flex|grid|inline|table|visible|not-sr)|d-\w\w-[bfgit])/
/** Classes that strike their text out by wide convention. */
const STRUCK_CLASSES = [
  ...['line-through', 'text-decoration-line-through', 'strike', 'strikethrough', 'strike-through', 'text-strike'],
  ...['a-text-strike', 'old-price', 'price-old', 'was-price', 'price-was', 'compare-at-price', 'price--compare'],
].map((name) => nameKey(name))
/** How many ancestors or descendants are searched for a background or a font size. */
const NEARBY = 24

const { class: CLASS, id: ID, style: STYLE, hidden: HIDDEN, color: COLOR } = ATTRIBUTE
const ARIA_HIDDEN = ATTRIBUTE['aria-hidden']

/** Tells which elements a reader cannot see, as far as the markup and the page's own style sheets say. */
export class Visibility {
  private readonly dom: FlatDom
  private readonly isPaywalled: boolean
  private readonly sheet: StyleSheet
  private readonly hidingClasses: BloomFilter
  /** A page has few styles, on many elements. */
  private readonly styles = new Map<string, { hiding: Hiding | undefined; textColor: string; struck: boolean }>()
  private readonly controls: Controls
  private placeholders: Set<string> | undefined
  private styledElsewhere: boolean | undefined

  /** On a paywalled page, collapsed content stays hidden, because only subscribers can expand it. */
  constructor(dom: FlatDom, isPaywalled: boolean) {
    this.isPaywalled = isPaywalled
    this.dom = dom
    this.sheet = new StyleSheet(dom)
    this.controls = new Controls(dom, this.isShown)
    for (const key of STRUCK_CLASSES) this.sheet.struck.add(key)
    this.hidingClasses = new BloomFilter([...HIDING_CLASSES.keys(), ...this.sheet.byClass.keys(), ...this.sheet.struck])
  }

  /** Since it reads the element's styles anyway, it also gives the `STRUCK` mark to one that they strike out. */
  hiding(element: Node): Hiding | undefined {
    const { name } = element.tag
    if (name === 'noscript') return 'collapsed'
    if (name === 'template') return this.dom.has(element, ATTRIBUTE.shadowrootmode) ? undefined : 'masked'
    if ((name === 'dialog' || name === 'details-dialog') && !this.dom.has(element, ATTRIBUTE.open)) return 'masked'
    if (element.attributesFrom === element.attributesTo) return undefined
    const hiding =
      this.visualHiding(element) ??
      (this.isAriaHidden(element) && !this.hasScreenReaderCopy(element) && !isTypeset(this.dom, element)
        ? 'collapsed'
        : undefined)
    if (!hiding || this.isMathmlCopy(element) || this.opensOnClick(element, hiding) || this.isStreamed(element))
      return undefined
    return hiding
  }

  /** Whether the element's own styles leave it on the screen, whatever it says to screen readers. */
  readonly isShown = (element: Node): boolean => this.visualHiding(element) === undefined

  /** Hidden from screen readers too, so its text is no label. */
  isCollapsed(element: Node): boolean {
    return this.visualHiding(element) === 'collapsed'
  }

  private visualHiding(element: Node): Hiding | undefined {
    const { attributes } = this.dom
    for (let at = element.attributesFrom; at < element.attributesTo; at += 3) {
      const key = attributes[at]
      const from = attributes[at + 1] ?? 0
      const to = attributes[at + 2] ?? 0
      let hiding: Hiding | undefined
      if (key === CLASS) hiding = this.byClasses(element, from, to)
      else if (key === STYLE) hiding = this.byStyle(element)
      else if (key === HIDDEN) hiding = 'collapsed'
      else if (key === COLOR) hiding = this.byColor(element, this.color(element, COLOR))
      else if (key === ID && this.sheet.byId.size > 0) {
        hiding = this.byRule(element, this.sheet.byId.get(nameKey(this.dom.html, from, to)))
      }
      if (hiding) return hiding
    }
    return undefined
  }

  private byClasses(element: Node, from: number, to: number): Hiding | undefined {
    const { html } = this.dom
    let key = 0
    for (let at = from; at <= to; at++) {
      const code = at < to ? html.charCodeAt(at) : 32
      if (code > 32) key = extendKey(key, code)
      else if (!this.hidingClasses.mayHave(key)) key = 0
      else {
        if (this.sheet.struck.has(key)) element.marks |= STRUCK
        const hiding = HIDING_CLASSES.get(key) ?? this.byRule(element, this.sheet.byClass.get(key))
        if (hiding) return SHOWN_WHEN_WIDE.test(html.slice(from, to)) ? undefined : hiding
        key = 0
      }
    }
    return undefined
  }

  private byRule(element: Node, rule: HidingRule | undefined): Hiding | undefined {
    if (!rule || (rule.tagName && rule.tagName !== element.tag.name) || this.sheet.isOverridden(rule)) return undefined
    if (rule.hiding === 'tiny' && this.someDescendant(element, (node) => this.dom.has(node, CLASS))) return undefined
    return /display:(?!none)/.test(this.style(element)) && rule.hiding === 'collapsed' ? undefined : rule.hiding
  }

  private byStyle(element: Node): Hiding | undefined {
    const { hiding, textColor, struck } = this.readStyle(this.dom.attribute(element, STYLE, Number.POSITIVE_INFINITY))
    if (struck) element.marks |= STRUCK
    const setsSize = (node: Node) => /font-size:[1-9]/.test(this.style(node))
    if (hiding === 'tiny' && this.someDescendant(element, setsSize)) return undefined
    return hiding ?? this.byColor(element, textColor)
  }

  private readStyle(source: string) {
    let read = this.styles.get(source)
    if (!read) {
      const style = compact(source)
      read = { hiding: hidingOf(style), textColor: textColorOf(style), struck: isStruck(style) }
      this.styles.set(source, read)
    }
    return read
  }

  /**
   * Detects text in its background's colour. If the page has style sheets, only the element's own background counts.
   */
  private byColor(element: Node, textColor: string): Hiding | undefined {
    if (!textColor) return undefined
    this.styledElsewhere ??= this.dom.metadata.some(
      (node) =>
        (node.tag.name === 'style' && this.dom.source(node).includes('background')) ||
        (node.tag.name === 'link' && /stylesheet/i.test(this.dom.attribute(node, ATTRIBUTE.rel))),
    )
    let node: Node | undefined = element
    for (let steps = 0; node && steps < NEARBY; steps++, node = node.parent) {
      const background = backgroundOf(this.style(node)) || this.color(node, ATTRIBUTE.bgcolor)
      if (background) return background === textColor ? 'masked' : undefined
      if (this.styledElsewhere) return undefined
    }
    return !node && textColor === '#ffffff' ? 'masked' : undefined
  }

  private color(element: Node, key: number): string {
    return colorOf(compact(this.dom.attribute(element, key)))
  }

  private style(element: Node): string {
    return compact(this.dom.attribute(element, STYLE))
  }

  private someDescendant(element: Node, test: (node: Node) => boolean): boolean {
    return this.dom.nodes.slice(element.index + 1, Math.min(element.end, element.index + NEARBY)).some(test)
  }

  private isAriaHidden(element: Node | undefined): boolean {
    return element !== undefined && this.dom.attribute(element, ARIA_HIDDEN) === 'true'
  }

  private holdsFormula(element: Node): boolean {
    return this.dom.children(element).some((child) => child.tag.name === 'math' && child.size === element.size)
  }

  /** Formulas appear twice: as MathML for screen readers, and rendered. The MathML is kept. */
  private isMathmlCopy(element: Node): boolean {
    const isDrawing = (node: Node | undefined) => this.isAriaHidden(node) || node?.tag.name === 'svg'
    return (isDrawing(this.dom.next(element)) || isDrawing(element.previous)) && this.holdsFormula(element)
  }

  /** Prices and ratings often appear twice: once for screen readers, and once visibly with `aria-hidden`. */
  private hasScreenReaderCopy(element: Node): boolean {
    return [element.previous, this.dom.next(element)].some(
      (sibling) =>
        sibling !== undefined &&
        sibling.size >= element.size &&
        sibling.tag.name === 'span' &&
        !this.dom.has(sibling, STYLE) &&
        this.visualHiding(sibling) === 'masked' &&
        !this.holdsFormula(sibling),
    )
  }

  /** React streams late parts of a page into hidden elements, and a script moves each to its placeholder. */
  private isStreamed(element: Node): boolean {
    const id = /^S:([\da-f]+)$/.exec(this.dom.attribute(element, ID))?.[1]
    if (!id) return false
    this.placeholders ??= new Set(
      this.dom.nodes.filter((node) => node.tag.name === 'template').map((node) => this.dom.attribute(node, ID)),
    )
    return this.placeholders.has(`B:${id}`) || this.placeholders.has(`P:${id}`)
  }

  private opensOnClick(element: Node, hiding: Hiding): boolean {
    return !this.isPaywalled && this.controls.open(element, hiding)
  }
}
