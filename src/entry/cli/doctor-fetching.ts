import type { Config } from '../../config/schema.ts'
import { type BrowserSettings, HOW_TO_TURN_ON } from '../../retrieval/pages/browser/find-browser.ts'
import { type CheckResult, check, type Outcome, ok } from './doctor-result.ts'

/** Says how pages that need JavaScript are read. */
export async function checkFetching({ browser, service }: Config['fetch']): Promise<CheckResult[]> {
  const results: CheckResult[] = []
  if (browser)
    results.push(
      await check('browser', 'Correct fetch.browser, or remove it.', () => tryBrowser(browser === true ? {} : browser)),
    )
  if (service) {
    // Trying it would cost a credit, and needs a public page to ask for.
    const message = `Public pages that need JavaScript may go to ${service.type}. It was not tried.`
    results.push({ subject: 'reader service', ...ok(message) })
  }
  if (results.length > 0) return results
  const message = `It is off, so pages that need JavaScript are refused. ${HOW_TO_TURN_ON}`
  return [{ subject: 'browser', ...ok(message) }]
}

async function tryBrowser(settings: BrowserSettings): Promise<Outcome> {
  const { startBrowser } = await import('../../retrieval/pages/browser/start-browser.ts')
  const browser = await startBrowser(settings, process.env)
  await browser.newPage().finally(() => browser.close())
  const sandbox = settings.sandbox === false && !settings.endpoint ? ' Its sandbox is off.' : ''
  return ok(`Version ${browser.version()} opens pages.${sandbox}`)
}
