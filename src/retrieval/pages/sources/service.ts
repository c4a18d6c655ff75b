import { messageOf } from '../../../core/error.ts'
import { objectIn, parseObject, stringIn } from '../../../core/json.ts'
import { withoutFragment } from '../../../core/without-fragment.ts'
import { createHttpClient } from '../../../runtime/http-client.ts'
import { nextUrl } from '../page-url.ts'
import { READER_SERVICES, type ServicePage } from '../reader-services.ts'
import { MAX_PAGE_BYTES, statusError } from './http.ts'
import type { PageSourceFactory } from './page-source.ts'
import { readPage } from './read-page.ts'

const MAX_ERROR_LENGTH = 200

/** Has the operator's reader service run a public page's scripts. */
export const serviceSource: PageSourceFactory = ({ service: settings, env, readers, timeoutMs }) => {
  if (!settings) return undefined
  const service = READER_SERVICES[settings.type]
  const baseUrl = (settings.base_url ?? service.baseUrl).replace(/\/+$/, '')
  // The variable holds a key to the hosted service, which another server must not see.
  const key = settings.api_key ?? (baseUrl === service.baseUrl ? env[service.keyVariable]?.trim() : undefined)
  // Not the guarded client: a service that the operator runs is usually on a private address.
  const http = createHttpClient(env)

  async function ask(url: URL, signal: AbortSignal): Promise<ServicePage> {
    const { path, headers, body } = service.request(url.href, timeoutMs)
    const json = 'application/json'
    const reply = await http.request({
      url: baseUrl + path,
      method: 'POST',
      headers: { ...headers, accept: json, 'content-type': json, ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      signal,
      timeoutMs,
    })
    const { data, error, message } = parseObject(await reply.text(2 * MAX_PAGE_BYTES)) ?? {}
    if (reply.status < 300 && data) return service.pageOf(objectIn(data))
    // Its own words about a refused key may repeat the key.
    if (reply.status === 401) throw new Error('HTTP 401. Check fetch.service.api_key')
    const detail = (stringIn(error) ?? stringIn(message) ?? 'no page in its reply').slice(0, MAX_ERROR_LENGTH)
    throw new Error(`HTTP ${reply.status}, ${JSON.stringify(detail)}`)
  }

  return {
    runsScripts: true,
    async load(checked, signal, { admission }) {
      const { url } = checked
      if (checked.space === 'private') {
        return { type: 'next', reason: 'A private page is never sent to the reader service.' }
      }
      let page: ServicePage
      try {
        page = await ask(url, signal)
      } catch (error) {
        signal.throwIfAborted()
        return { type: 'next', reason: `The reader service (${settings.type}) failed: ${messageOf(error)}.` }
      }
      const found = page.url ? nextUrl(page.url, url) : url
      // Text from another URL is read under that URL's own rules, and cited as it.
      if (withoutFragment(found.href) !== withoutFragment(url.href)) return { type: 'redirect', url: found }
      if (page.status && page.status >= 400) throw statusError(page.status, url)
      const text = page.html ?? page.markdown
      const empty = { type: 'next', reason: 'The reader service found no text in it.' } as const
      if (!text) return empty
      const kind = page.html ? 'html' : 'markdown'
      const outcome = await readPage(
        readers,
        { url: url.href, kind, charset: 'utf-8', bytes: Buffer.from(text), isApp: true },
        signal,
      )
      if (outcome.type !== 'content') return empty
      const title = outcome.content.title || page.title || ''
      return { type: 'content', content: { ...outcome.content, title, readBy: 'service', rules: admission.rules } }
    },
    close: http.close,
  }
}
