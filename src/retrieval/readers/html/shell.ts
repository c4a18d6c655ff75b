import type { Block } from './blocks.ts'
import { isConsentNotice } from './consent.ts'
import { isoDate } from './dates.ts'
import type { FlatDom, Node } from './flat-dom.ts'
import { isPlaceholder, proseLength } from './prose.ts'
import { ATTRIBUTE } from './tags.ts'

/** The elements that frameworks and documentation viewers render into. */
const MOUNT_ID =
  /^(?:_*(?:app|root|next|nuxt|gatsby|docusaurus|svelte)|(?:react|app|vue|q)-(?:app|root)|swagger-ui|redoc(?:-container)?)$/i
const MOUNT_TAG = /^(?:app-root|ion-app|redoc|rapi-doc|elements-api)$/
/** Beside an empty mount point, less text than this, with no sentence in it, is the app's name and its menu. */
const FRAME_PROSE = 120

/** Whether the page's content is yet to be brought by a script. `own` is what it shows outside menus and placeholders. */
export function isShell(dom: FlatDom, blocks: Block[], own: Block[], asksConsent: boolean): boolean {
  const isLoading = blocks.some(isPlaceholder)
  if (!runsScripts(dom)) return own.length === 0 && isLoading && blocks.length === 1
  if (own.length === 0) return true
  const mount = dom.nodes.find((node) => isEmptyMount(dom, node))
  if (asksConsent) return mount !== undefined
  const text = own.filter((block) => block.level === 0 && !mount?.contains(block.owner) && !isFrame(block))
  if (text.length === 0) return mount !== undefined || isLoading || isHeadlineOnly(dom, own)
  if (text.length >= 12) return false
  if (isLoading && proseLength(own) < 20) return true
  return (
    (mount !== undefined || isLoading) &&
    proseLength(text) < FRAME_PROSE &&
    !text.some(({ text }) => /[.!?。다요]$|\d/.test(text))
  )
}

/** Whether a page with scripts gives only its headline, and perhaps its byline. */
export function isHeadlineOnly(dom: FlatDom, content: Block[]): boolean {
  if (content.length > 8) return false
  const rest = content.filter((block) => !isFrame(block) && !isPlaceholder(block))
  const isHeadline = ({ level, text }: Block, at: number) => level > 0 && (at === 0 || !/[.!?。]$/.test(text))
  return content.length > 0 && rest.length <= 2 && rest.every(isHeadline) && runsScripts(dom) && !showsPicture(dom)
}

const runsScripts = (dom: FlatDom): boolean =>
  dom.metadata.some((node) => node.tag.name === 'script' && !/ld\+json/i.test(dom.attribute(node, ATTRIBUTE.type)))

/** What stands around an article without being any of it: a byline, a date, a copyright line or a cookie notice. */
export const isFrame = (block: Block): boolean =>
  (block.text.length < 600 && isConsentNotice(block)) ||
  (block.text.length < 80 && /^(?:By \p{Lu}|©|Copyright\b|Skip to )|\bmin read$/u.test(block.text)) ||
  (block.text.length < 20 && isoDate(block.text) !== undefined)

function isEmptyMount(dom: FlatDom, node: Node): boolean {
  if (
    node.size > 60 ||
    node.end - node.index > 200 ||
    !(MOUNT_TAG.test(node.tag.name) || MOUNT_ID.test(dom.attribute(node, ATTRIBUTE.id)))
  )
    return false
  return node.size === 0 || /^\s*loading\b/i.test(dom.textInside(node))
}

/** A headline over a described picture, as on a comic's page, is a whole page. */
const showsPicture = (dom: FlatDom): boolean =>
  dom.nodes.some(
    (node) =>
      node.tag.name === 'img' &&
      !node.inBoilerplate &&
      !node.link &&
      /^(?!.*(?:logo|loading)).{12}/i.test(dom.attribute(node, ATTRIBUTE.alt, 200)),
  )
