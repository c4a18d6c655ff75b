import type { Config } from '../../config/schema.ts'
import { messageOf } from '../../core/error.ts'
import { type BrowserSettings, HOW_TO_TURN_ON } from '../../retrieval/pages/browser/find-browser.ts'
import type { CheckResult } from './doctor-result.ts'

/** Says how pages that need JavaScript are read. */
export async function checkFetching({ browser, service }: Config['fetch']): Promise<CheckResult[]> {
  const results: CheckResult[] = []
  if (browser) results.push(await checkBrowser(browser === true ? {} : browser))
  if (service) {
    // Trying it would cost a credit, and needs a public page to ask for.
    const message = `Public pages that need JavaScript may go to ${service.type}. It was not tried.`
    results.push({ subject: 'reader service', verdict: 'ok', message })
  }
  if (results.length > 0) return results
  const message = `It is off, so pages that need JavaScript are refused. ${HOW_TO_TURN_ON}`
  return [{ subject: 'browser', verdict: 'ok', message }]
}

async function checkBrowser(settings: BrowserSettings): Promise<CheckResult> {
  const subject = 'browser'
  try {
    const { startBrowser } = await import('../../retrieval/pages/browser/start-browser.ts')
    const browser = await startBrowser(settings, process.env)
    await browser.newPage().finally(() => browser.close())
    const sandbox = settings.sandbox === false && !settings.endpoint ? ' Its sandbox is off.' : ''
    return { subject, verdict: 'ok', message: `Version ${browser.version()} opens pages.${sandbox}` }
  } catch (error) {
    return { subject, verdict: 'fail', message: messageOf(error), fix: 'Correct fetch.browser, or remove it.' }
  }
}
