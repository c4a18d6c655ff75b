import { anyOf } from './any-of.ts'
import type { Block } from './blocks.ts'
import { collapseWhitespace, type FlatDom, type Node } from './flat-dom.ts'
import type { Head } from './metadata.ts'
import { proseLength } from './prose.ts'
import { ATTRIBUTE } from './tags.ts'

const NOTICE = anyOf(
  String.raw`\b(?:we|site|website|partners)\b.{0,60}\b(?:uses?|store|process)\b.{0,60}\b(?:cookies|personal data|information on)`,
  'your consent|(?:accept|reject) all|(?:privacy|cookie) (?:settings|policy|choices|preferences)|personali[sz]ed (?:ads|advertising|content)',
  '(?:verwende|nutze|utilis|utiliz|usamos).{0,40}cookies|einwilligung|consentement|consentimiento|쿠키.{0,30}(?:사용|동의|허용)',
)
const ACCEPT = anyOf(
  String.raw`^\W*(?:(?:yes,? )?(?:i )?(?:accept|agree|allow|consent)|got it)\b`,
  'akzeptieren|zustimmen|einverstanden|accepter|aceptar|accetta|동의|수락|허용',
)
const WALL_TITLE = anyOf(
  'before you continue|your privacy|privacy (?:settings|choices)|^(?:cookie )?consent|cookie (?:wall|consent)',
  'bevor (?:sie|du)|avant de continuer|antes de continuar|계속하기 전에|이동하기 전에|쿠키 (?:사용 )?동의',
)
const POLICY_TITLE = /policy|statement|richtlinie|erklärung|politique|política|정책|방침/i
/** Under a title of its own, any more text than this is the page, and the notice is only a banner. */
const OWN_PROSE = 10

export const isConsentNotice = ({ text }: Block): boolean => NOTICE.test(text)

/** Whether the page is nothing but a request to accept cookies. */
export function isConsentWall(dom: FlatDom, head: Head, blocks: Block[]): boolean {
  const notices = new Set(blocks.filter((block) => block.level === 0 && block.linked < 0.7 && isConsentNotice(block)))
  const noticeLength = proseLength([...notices])
  if (noticeLength < 50) return false
  const titles = [head.title, blocks.find((block) => block.level === 1)?.text ?? '']
  if (titles.some((title) => POLICY_TITLE.test(title)) || !dom.nodes.some((node) => isAcceptButton(dom, node)))
    return false
  const isButton = ({ pieces }: Block) =>
    pieces.some(({ parent }) => parent?.tag.name === 'button' || parent?.parent?.tag.name === 'button')
  const rest = blocks.filter((block) => !notices.has(block) && !isButton(block))
  if (titles.some((title) => WALL_TITLE.test(title))) return proseLength(rest) < 2 * noticeLength
  return proseLength(rest) < OWN_PROSE && rest.filter((block) => !block.owner.inBoilerplate).length < 8
}

function isAcceptButton(dom: FlatDom, node: Node): boolean {
  if (node.tag.name === 'input') return ACCEPT.test(dom.attribute(node, ATTRIBUTE.value, 60))
  const isButton = node.tag.name === 'button' || node.tag.name === 'a'
  return (
    isButton && node.size < 100 && node.end < node.index + 12 && ACCEPT.test(collapseWhitespace(dom.textInside(node)))
  )
}
