import { anyOf } from './any-of.ts'
import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import type { Hiding } from './hiding-styles.ts'
import { isIcon } from './icons.ts'
import { ATTRIBUTE, BLOCK, HEADING } from './tags.ts'

const PANEL = /accord[ie][oa]n|faq|tab-?(?:pane|content)|collapsible/i
const FOLDED = /accord[ie][oa]n|collaps(?:ible|ed)|foldable|expandable|spoiler|\bfolded/i
/** These open on a click too, but are no part of the text. */
const POPUP = /menu|dropdown|nav|modal|popup|popover|tooltip|dialog|filter|search|cookie/i
const OPENING_LABEL = anyOf(
  String.raw`^\W*(?:(?:read|show|see|view) (?:the )?(?:more|all|rest|full \w+|answer|solution|details|spoiler)|continue reading|expand|more)\W*$`,
  String.raw`^\W*(?:(?:내용 ?)?더 ?보기|펼치기|펼쳐 ?보기|전체 ?보기|mehr (?:anzeigen|lesen)|weiterlesen|(?:voir|lire) (?:plus|la suite)|(?:ver|leer) más|もっと見る|続きを読む|展开)\W*$`,
)
const MAX_CONTROL_SIZE = 300
const MAX_CONTROL_NODES = 12
/** The control may follow the paragraph that ends in the folded text, or that paragraph's wrapper. */
const MAX_LEVELS = 3

/** Finds the visible tabs, titles and buttons with which a reader opens hidden text. */
export class Controls {
  private readonly dom: FlatDom
  private readonly isShown: (element: Node) => boolean
  private controlled: Set<string> | undefined
  private tabs: boolean | undefined

  constructor(dom: FlatDom, isShown: (element: Node) => boolean) {
    this.dom = dom
    this.isShown = isShown
  }

  /** Whether some control opens this hidden element. */
  open(element: Node, hiding: Hiding): boolean {
    if (element.tag.flags & BLOCK && this.isPanel(element)) return true
    if (hiding !== 'collapsed' || element.size === 0 || element.inBoilerplate) return false
    return this.hasControlBeside(element) && !POPUP.test(this.dom.className(element)) && !this.isMostlyLinks(element)
  }

  private isPanel(element: Node): boolean {
    const { dom } = this
    if (dom.attribute(element, ATTRIBUTE.role) === 'tabpanel' && this.hasTabs()) return true
    if (dom.attribute(element, ATTRIBUTE.hidden) === 'until-found') return true
    if (element.previous?.size && PANEL.test(dom.className(element))) return true
    const id = dom.attribute(element, ATTRIBUTE.id)
    if (!id) return false
    this.controlled ??= this.controlledIds()
    return this.controlled.has(id)
  }

  private controlledIds(): Set<string> {
    const { dom } = this
    const key = ATTRIBUTE['aria-controls']
    const controls = dom.nodes.filter((node) => node.size > 0 && dom.has(node, key) && this.isUsable(node))
    return new Set(controls.map((node) => dom.attribute(node, key)))
  }

  /** A tab says so by its role, by its name or its list's, or as a link to a place in the page. */
  private hasTabs(): boolean {
    const { dom } = this
    const isTab = (node: Node) =>
      (/^(?:a|button|li|label)$/.test(node.tag.name) &&
        /tab/i.test(dom.className(node) + dom.className(node.parent ?? node))) ||
      /^tab(?:list)?$/.test(dom.attribute(node, ATTRIBUTE.role)) ||
      (node.link === node && /^#./.test(dom.attribute(node, ATTRIBUTE.href, 2)))
    this.tabs ??= dom.nodes.some((node) => node.size > 0 && isTab(node) && this.isUsable(node))
    return this.tabs
  }

  private isUsable(control: Node): boolean {
    return !this.dom.has(control, ATTRIBUTE.disabled) && this.isShown(control)
  }

  private hasControlBeside(element: Node): boolean {
    const { previous, parent } = element
    if (previous && parent && this.isSmallAndShown(previous)) {
      const isTitle = !previous.previous && (previous.tag.flags & element.tag.flags & BLOCK) !== 0
      if (isTitle && FOLDED.test(this.dom.className(parent))) return true
      if (element.tag.flags & BLOCK && this.isAccordionTitle(previous)) return true
      if (this.holds(previous, (node) => this.isToggle(node, element) || this.saysMore(node))) return true
    }
    let last: Node | undefined = element
    for (let level = 0; last && level < MAX_LEVELS; level++, last = last.parent) {
      const next = this.dom.next(last)
      if (next) return this.isSmallAndShown(next) && this.holds(next, (node) => this.saysMore(node))
    }
    return false
  }

  /** A button or a heading with an icon, which is the arrow or the plus that invites a click. */
  private isAccordionTitle(title: Node): boolean {
    const parts = this.dom.subtree(title, MAX_CONTROL_NODES)
    const label = parts.find(({ tag, size }) => size === title.size && (tag.name === 'button' || tag.flags & HEADING))
    if (!label || parts.some((node) => node.link || this.dom.has(node, ATTRIBUTE['aria-haspopup']))) return false
    return parts.some((node) => node.tag.name !== 'img' && isIcon(this.dom, node))
  }

  private isSmallAndShown(element: Node): boolean {
    return (
      element.size > 0 &&
      element.size < MAX_CONTROL_SIZE &&
      element.end - element.index < MAX_CONTROL_SIZE &&
      this.isShown(element)
    )
  }

  private holds(element: Node, isControl: (node: Node) => boolean): boolean {
    return this.dom
      .subtree(element, MAX_CONTROL_NODES)
      .some((node) => node.size > 0 && isControl(node) && this.isShown(node))
  }

  private isToggle(node: Node, panel: Node): boolean {
    const { dom } = this
    if (dom.has(node, ATTRIBUTE['aria-haspopup'])) return false
    const target = dom.attribute(node, ATTRIBUTE['data-target']) || dom.attribute(node, ATTRIBUTE['data-bs-target'])
    if (target) return target === `#${dom.attribute(panel, ATTRIBUTE.id)}`
    return dom.attribute(node, ATTRIBUTE['aria-expanded']) === 'false'
  }

  /** A "Read more" that leads to another page opens nothing here. */
  private saysMore(node: Node): boolean {
    const { dom } = this
    const isClickable =
      /^(?:a|button|label|span)$/.test(node.tag.name) || /more|toggle|btn|button/i.test(dom.className(node))
    if (!isClickable || !OPENING_LABEL.test(collapseWhitespace(dom.textInside(node)))) return false
    return dom
      .subtree(node, MAX_CONTROL_NODES)
      .every(({ link }) => !link || /^(?:#|javascript:|$)/.test(dom.attribute(link, ATTRIBUTE.href)))
  }

  private isMostlyLinks(element: Node): boolean {
    const start = this.dom.subtree(element, 100).filter((node) => node.to > node.from)
    return start.reduce((sum, node) => sum + (node.link ? node.size : -node.size), 0) > 0
  }
}
