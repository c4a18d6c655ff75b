import { once } from '../../../core/once.ts'
import type { PageSourceFactory } from './page-source.ts'

/** Runs a page's scripts in a real browser. Nothing of it is loaded until a page needs it. */
export const browserSource: PageSourceFactory = (context) => {
  const { browser: settings } = context
  if (!settings) return undefined
  let isUsed = false
  const renderer = once(async () => {
    isUsed = true
    return (await import('../browser/renderer.ts')).createRenderer(settings, context)
  })
  return {
    runsScripts: true,
    load: async (...page) => (await renderer()).load(...page),
    close: async () => (isUsed ? (await renderer()).close() : undefined),
  }
}
