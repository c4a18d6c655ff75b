import { type JsonObject, objectIn, stringIn } from '../../core/json.ts'

export interface ServiceSettings {
  type: 'firecrawl' | 'jina'
  base_url?: string | undefined
  api_key?: string | undefined
}

/** A page as a service saw it. */
export interface ServicePage {
  /** After redirects, where the service says. */
  url?: string | undefined
  /** The site's own status. */
  status?: number | undefined
  title?: string | undefined
  html?: string | undefined
  markdown?: string | undefined
}

interface ReaderService {
  baseUrl: string
  keyVariable: string
  /** One POST of JSON. It asks for HTML, so that our reader drops hidden text and sees walls as on any page. */
  request(url: string, timeoutMs: number): { path: string; headers?: Record<string, string>; body: JsonObject }
  pageOf(data: JsonObject): ServicePage
}

export const READER_SERVICES: Record<ServiceSettings['type'], ReaderService> = {
  firecrawl: {
    baseUrl: 'https://api.firecrawl.dev',
    keyVariable: 'FIRECRAWL_API_KEY',
    request: (url, timeoutMs) => ({
      path: '/v2/scrape',
      body: {
        url,
        formats: ['rawHtml', 'markdown'],
        timeout: Math.max(1000, timeoutMs),
        maxAge: 0,
        storeInCache: false,
        skipTlsVerification: false,
        // Its other proxies are there to get past challenges.
        proxy: 'basic',
      },
    }),
    pageOf(data) {
      const { url, statusCode, title } = objectIn(data.metadata)
      const status = typeof statusCode === 'number' ? statusCode : undefined
      const [html, markdown] = [stringIn(data.rawHtml), stringIn(data.markdown)]
      return { url: stringIn(url), status, title: stringIn(title), html, markdown }
    },
  },
  jina: {
    baseUrl: 'https://r.jina.ai',
    keyVariable: 'JINA_API_KEY',
    // In a GET, the route after a URL's # would be lost.
    request: (url) => ({ path: '/', headers: { 'x-respond-with': 'html', 'x-no-cache': 'true' }, body: { url } }),
    pageOf({ url, warning, title, html, content }) {
      // It answers 200 whatever the site did.
      const status = Number(/Target URL returned error (\d{3})/.exec(stringIn(warning) ?? '')?.[1]) || undefined
      return { url: stringIn(url), status, title: stringIn(title), html: stringIn(html), markdown: stringIn(content) }
    },
  },
}
