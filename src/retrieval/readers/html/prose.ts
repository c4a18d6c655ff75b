import { anyOf } from './any-of.ts'
import type { Block } from './blocks.ts'

const WAIT =
  'loading|fetching|preparing|initiali[sz]ing|please wait|one moment|redirecting|wird geladen|chargement|cargando'
const LOADING = anyOf(
  String.raw`\b(?:${WAIT})\b.{0,40}(?:\.\.\.|…)\W*$`,
  String.raw`^\W*(?:${WAIT})(?:,? (?:the|page|content|article|app|please wait))*\W*$`,
  '(?:로딩 ?중|불러오는 ?중|불러오고 있|잠시만 기다|이동 ?중|加载中|載入中|読み込み中).{0,12}$',
)
const NEEDS_SCRIPTS = anyOf(
  '(?:please|need to|must|^) ?(?:enable|turn on|activate) javascript',
  '(?:site|app|application|page) (?:requires|needs) javascript',
  'work (?:properly )?without javascript',
  'javascript (?:is|must be|seems to be|has been) (?:required|disabled|enabled (?:to|in)|not (?:available|enabled))',
  '(?:자바 ?스크립트|javascript).{0,12}(?:활성화|켜 ?주|허용해|필요합니다)',
)

/** A placeholder for content that a script will load. */
export const isPlaceholder = ({ text, kind, owner }: Block): boolean =>
  kind === 'text' &&
  text.length < 250 &&
  (NEEDS_SCRIPTS.test(text) ||
    (text.length < 60 && LOADING.test(text)) ||
    ((owner.tag.name === 'noscript' || owner.parent?.tag.name === 'noscript') &&
      /javascript|자바 ?스크립트/i.test(text)))

/** How much text the blocks hold outside menus, links, headings and placeholders. It stops counting at `enough`. */
export function proseLength(blocks: Block[], enough = Number.POSITIVE_INFINITY): number {
  let prose = 0
  for (const block of blocks) {
    if (block.owner.inBoilerplate || block.level > 0 || block.linked === 1 || isPlaceholder(block)) continue
    prose += block.text.length * (1 - block.linked)
    if (prose >= enough) break
  }
  return prose
}

/** A line that asks the reader to log in or to pay before reading on. */
export const isLoginPrompt = ({ text }: Block): boolean => text.length < 200 && LOGIN_PROMPT.test(text)

const LOGIN_PROMPT = anyOf(
  '(?:log ?in|sign ?in|subscribe)(?: now| or (?:sign up|register|log ?in|subscribe|create an account))? to (?:continue|keep reading|view|see|read|access)',
  '(?:must|need to|have to) (?:be )?(?:log(?:ged)?|sign(?:ed)?) ?in(?! to (?:post|comment|reply))',
  '(?:login|sign[- ]in) (?:is )?required',
  'for (?:subscribers|members) only',
  '로그인.{0,10}(?:필요|이용|볼 수|해 ?주세요)',
  '(?:유료 ?회원|구독자) ?전용',
)
