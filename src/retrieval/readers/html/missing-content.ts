import type { Block } from './blocks.ts'
import { isConsentWall } from './consent.ts'
import type { FlatDom, Node } from './flat-dom.ts'
import { type Head, toHttpUrl } from './metadata.ts'
import { isLoginPrompt, isPlaceholder, proseLength } from './prose.ts'
import { isHeadlineOnly, isShell } from './shell.ts'
import { ATTRIBUTE } from './tags.ts'

/** Why a page does not show its content. */
export type BlockedReason = 'challenge' | 'login' | 'consent' | 'script_shell'

export interface MissingContent {
  /** Where the content is, when this page is only a refresh or a frame around it. */
  forward?: string
  /** Set when the page is a bot challenge, a login or consent wall, or an empty script shell. */
  obstacle?: BlockedReason
}

/** A page with more prose than this is content, whatever else it has. */
const WALL_PROSE = 700
/** A consent wall lists its purposes, and so is longer. */
const CONSENT_PROSE = 3000
/** A page with less prose than this has nothing of its own but a notice. */
const NOTICE_PROSE = 200

const CHALLENGE_TITLE =
  /^(?:just a moment|attention required|access (?:to this page has been )?denied|pardon our interruption|(?:are you a )?(?:robot|human)(?: or human| check| verification)?\??$|security (?:check|verification)$|ddos-guard|vercel security checkpoint|making sure you're not a bot|client challenge|one more step|잠시만 기다리십시오)/i
const CHALLENGE_TEXT =
  /(?:verify(?:ing)?|confirm|prove|make sure|making sure) (?:that )?you(?: are|'re|’re) (?:not )?(?:a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)|enable javascript and cookies to continue|enable js and disable any ad blocker|unusual traffic from your|complete the (?:security check|captcha)|press (?:&|and) hold|you have been blocked|incapsula incident|(?:로봇이 아님|로봇이 아닙니다|사람인지 확인|자동 ?입력 방지|비정상적인 (?:접근|트래픽))/i
/** Markup of bot-challenge services. Ordinary pages have captchas too, so it counts only on an empty page. */
const CHALLENGE_MARKUP =
  /_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|AwsWafIntegration|anubis_challenge|sec-if-cpt/
const CAPTCHA = /class=["']?[^"'<>]{0,80}(?:g-recaptcha|h-captcha|cf-turnstile)/
const LOGIN_WORD = /\b(?:log|sign)[ -]?(?:in|on)\b|anmelden|connexion|iniciar sesión|로그인|ログイン|登录/i

/** Detects a page that only redirects to another, or that blocks access to its content. */
export function detectMissingContent(dom: FlatDom, head: Head, blocks: Block[], content: Block[]): MissingContent {
  const prose = proseLength(blocks, CONSENT_PROSE)
  const consent: MissingContent =
    prose < CONSENT_PROSE && isConsentWall(dom, head, blocks) ? { obstacle: 'consent' } : {}
  const otherwise: MissingContent =
    !consent.obstacle && isHeadlineOnly(dom, content) ? { obstacle: 'script_shell' } : consent
  if (prose >= WALL_PROSE) return otherwise
  const own = blocks.filter((block) => !block.owner.inBoilerplate && !isPlaceholder(block))
  if (isChallenge(dom, head, blocks, prose)) return { obstacle: 'challenge' }
  const hasStructure = own.some((block) => block.kind !== 'text')
  if (hasStructure) return otherwise
  const isBare = prose < NOTICE_PROSE && own.length < 12
  const forward = isBare ? (refreshTarget(head, prose) ?? frameTarget(dom, head, own)) : undefined
  if (forward) return { forward }
  if (isLoginWall(dom, head, own)) return { obstacle: 'login' }
  return isShell(dom, blocks, content.length > 0 || prose > 20 ? own : [], consent.obstacle !== undefined)
    ? { obstacle: 'script_shell' }
    : otherwise
}

function isChallenge(dom: FlatDom, head: Head, blocks: Block[], prose: number): boolean {
  if (blocks.length > 30) return false
  const says = blocks.some((block) => block.text.length < 300 && CHALLENGE_TEXT.test(block.text))
  const isTitled = CHALLENGE_TITLE.test(head.title)
  const isBuilt = CHALLENGE_MARKUP.test(dom.html)
  const signs = [says, isTitled, isBuilt || CAPTCHA.test(dom.html)].filter(Boolean).length
  return (
    signs > 1 ||
    (isBuilt && prose < NOTICE_PROSE) ||
    (isTitled && prose === 0) ||
    (says && blocks.length <= 4 && prose < NOTICE_PROSE)
  )
}

/** Ignores a refresh to the same URL, and a long-delayed refresh on a page that has text. */
function refreshTarget({ meta, base, url }: Head, prose: number): string | undefined {
  const refresh = meta.get('refresh')?.trim() ?? ''
  const [, delay, target] = /^([\d.]*)[\s;,]+(?:url\s*=\s*)?(.+)$/is.exec(refresh) ?? []
  const address = toHttpUrl(target?.replace(/^(['"])(.*?)(?:\1.*)?$/s, '$2'), base)
  return address === url || (Number(delay) > 15 && prose > 0) ? undefined : address
}

const NOT_CONTENT = /googletagmanager|doubleclick|googlesyndication|captcha|youtube|vimeo|\/(?:ads?|embed|plugins)\//i

function frameTarget(dom: FlatDom, { base, url }: Head, own: Block[]): string | undefined {
  const read = (node: Node, key: number) => dom.attribute(node, key)
  const frames = dom.metadata.filter(
    (node) =>
      /^i?frame$/.test(node.tag.name) &&
      node.parent?.block.tag.name !== 'noscript' &&
      !/^[01](?:px)?$/.test(read(node, ATTRIBUTE.width) || read(node, ATTRIBUTE.height)) &&
      !/display:\s*none/i.test(read(node, ATTRIBUTE.style)) &&
      !NOT_CONTENT.test(read(node, ATTRIBUTE.src)) &&
      ![undefined, url].includes(toHttpUrl(read(node, ATTRIBUTE.src), base)),
  )
  const named = frames.filter((node) =>
    /main|content|body/i.test(read(node, ATTRIBUTE.id) + read(node, ATTRIBUTE.name)),
  )
  const [frame, other] = named.length > 0 ? named : frames
  // Beside a sentence of the page's own, a frame is a map or a widget, unless its name says otherwise.
  if (!frame || other || (named.length === 0 && proseLength(own) > 20)) return undefined
  return toHttpUrl(read(frame, ATTRIBUTE.src), base)
}

function isLoginWall(dom: FlatDom, head: Head, own: Block[]): boolean {
  const field = dom.nodes.find(
    (node) =>
      node.tag.name === 'input' && !node.inBoilerplate && /^password$/i.test(dom.attribute(node, ATTRIBUTE.type)),
  )
  let form = field
  while (form && form.tag.name !== 'form') form = form.parent
  // Apps ship a hidden form for password managers.
  const isHidden =
    form &&
    (dom.has(form, ATTRIBUTE.hidden) ||
      /hidden|display:\s*none/.test(dom.attribute(form, ATTRIBUTE.id) + dom.attribute(form, ATTRIBUTE.style)))
  const password = field !== undefined && !isHidden
  const isAnnounced = [head.title, ...own.filter((block) => block.level > 0).map((block) => block.text)].some(
    (text) => text.length < 80 && LOGIN_WORD.test(text),
  )
  const isOfForm = (block: Block) => block.text.length < 80 && (form?.contains(block.holder) ?? block.text.length < 25)
  const rest = own.filter((block) => !isLoginPrompt(block) && !isOfForm(block))
  const prose = proseLength(rest)
  if (!password) return own.some(isLoginPrompt) && prose < 40 && rest.length < 12
  if (LOGIN_WORD.test(head.title) || own.some(isLoginPrompt)) return prose < (isAnnounced ? 2 : 0.5) * NOTICE_PROSE
  return rest.length < 12 && prose < (isAnnounced ? 40 : 1)
}
