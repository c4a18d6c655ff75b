import { comparablePath } from '../../core/domain-rule.ts'
import { startsLike } from '../../core/wildcard.ts'

export interface RobotsRule {
  allow: boolean
  /** As `normalizePath` gives it, cut at each `*`. */
  pieces: string[]
  length: number
}

/** Replaces a final `$` in a pattern, and is appended to each path. `normalizePath` escapes any other newline. */
const END = '\n'
const RECORD = /^[ \t\xa0\uFEFF]*(user-agent|allow|disallow)[ \t]*:([^#\r\n]*)/gim
const NEEDS_ESCAPE = /[^\w.~\-/?&=%;:@+,]+/g

/** Gives equivalent paths the same form. A literal `*` or `$` is always escaped. */
function normalizePath(path: string): string {
  const escaped = path.replace(NEEDS_ESCAPE, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&'))
  return escaped.includes('%') ? comparablePath(escaped) : escaped
}

function toRule(allow: boolean, pattern: string): RobotsRule {
  const anchored = pattern.endsWith('$')
  const pieces = (anchored ? pattern.slice(0, -1) : pattern).split('*').map(normalizePath)
  if (anchored) pieces[pieces.length - 1] += END
  return { allow, pieces, length: pieces.join('*').length }
}

/** The rules of a robots.txt (RFC 9309) that apply to the product `token`, in order of precedence. */
export function parseRobots(text: string, token: string): RobotsRule[] {
  const ours = token.toLowerCase()
  const groups = new Map<string, RobotsRule[]>()
  let agents = new Set<string>()
  let inRules = false
  for (const [, field = '', padded = ''] of text.matchAll(RECORD)) {
    const name = field.toLowerCase()
    const value = padded.trim()
    if (name === 'user-agent') {
      if (inRules) agents = new Set()
      inRules = false
      const agent = /^\*(?!\S)|^[a-z_-]+/.exec(value.toLowerCase())?.[0]
      if (agent !== ours && agent !== '*') continue
      agents.add(agent)
      if (!groups.has(agent)) groups.set(agent, [])
    } else {
      inRules = true
      if (value) for (const agent of agents) groups.get(agent)?.push(toRule(name === 'allow', value))
    }
  }
  const rules = groups.get(ours) ?? groups.get('*') ?? []
  return rules.sort((a, b) => b.length - a.length || Number(b.allow) - Number(a.allow))
}

export function robotsAllow(rules: readonly RobotsRule[], url: URL): boolean {
  if (rules.length === 0 || url.pathname === '/robots.txt') return true
  // Taken from `href`, because `search` drops a bare `?`.
  const path = normalizePath(url.href.slice(url.origin.length, url.href.length - url.hash.length)) + END
  return rules.find(({ pieces }) => startsLike(path, pieces))?.allow ?? true
}
