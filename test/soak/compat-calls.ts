/** For a search and a fetch: each compat route, with its request, and the texts in its answer. */
export const COMPAT_CALLS = {
  searches: [
    ['/compat/open-webui/search', (query) => ({ query }), (results) => results.map(({ snippet }) => snippet)],
    ['/compat/searxng/search', (q) => ({ q, format: 'json' }), ({ results }) => results.map(({ content }) => content)],
    ['/compat/tavily/search', (query) => ({ query }), ({ results }) => results.map(({ content }) => content)],
    [
      '/compat/firecrawl/v2/search',
      (query) => ({ query }),
      ({ data }) => data.web.map(({ description }) => description),
    ],
    ['/api/web_search', (query) => ({ query }), ({ results }) => results.map(({ content }) => content)],
  ],
  fetches: [
    ['/compat/open-webui/load', (url) => ({ urls: [url] }), ([page]) => [page.page_content]],
    [
      '/compat/tavily/extract',
      (url) => ({ urls: [url] }),
      ({ results: [page], failed_results: [failed] }) => [page?.raw_content ?? failed.error],
    ],
    ['/compat/firecrawl/v2/scrape', (url) => ({ url }), ({ data }) => [data.markdown]],
    ['/api/web_fetch', (url) => ({ url }), ({ content }) => [content]],
  ],
}
