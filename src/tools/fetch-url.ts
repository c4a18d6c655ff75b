import { DoornoteError } from '../core/error.ts'
import type { FetchDeclaration } from '../core/tool.ts'
import { cutToTokens, estimateTokens } from '../evidence/estimate-tokens.ts'
import { fetchDefinition } from './definitions.ts'
import { knownUrl } from './known-urls.ts'
import { oldestPage } from './page-age.ts'
import { viewPage } from './page-view.ts'
import { MAX_RANKED_CHARACTERS } from './read-top-pages.ts'
import { renderHeader } from './render-sources.ts'
import type { ServerTool, ToolContext } from './server-tool.ts'
import { numberArgument, requiredText, textArgument } from './tool-input.ts'

const WANTED_TOKENS = 6000
const NOTICE_TOKENS = 40

export function fetchUrl(declared: FetchDeclaration, context: ToolContext): ServerTool {
  const { services, caller, request, registry, question } = context
  const { domains, maxUses, maxContentTokens, maxUrlLength = Number.POSITIVE_INFINITY } = declared
  return {
    definition: fetchDefinition("A source's number, or a URL that you were shown"),
    wantedTokens: maxContentTokens ? maxContentTokens + 200 : WANTED_TOKENS,
    maxUses,
    async gather(input, signal) {
      const asked = requiredText(input, 'url')
      if (asked.length > maxUrlLength) {
        throw new DoornoteError('url_too_long', `The URL is longer than ${maxUrlLength} characters.`)
      }
      const { url, publicOnly } = knownUrl(asked, declared, context)
      const maxAgeSeconds = oldestPage(
        declared.fresh || request.fresh,
        `${textArgument(input, 'query') ?? ''} ${question}`,
      )
      const fetcher = await services.fetcher()
      const page = await fetcher.fetch(url, {
        caller,
        domains,
        publicOnly,
        maxAgeSeconds,
        store: request.store,
        signal,
      })
      const { title, date, retrievedAt } = page
      const source = {
        number: 0,
        url,
        title: title || url,
        retrievedAt,
        ...(date && { date }),
        ...(page.private && { private: true }),
      }

      return {
        report: { cached: page.cached },
        present(maxTokens) {
          const room = Math.max(50, maxTokens - estimateTokens(renderHeader(source)) - NOTICE_TOKENS)
          const startIndex = numberArgument(input, 'start_index', 0)
          const query = textArgument(input, 'query') ?? (startIndex === undefined ? question : undefined)
          const ranked = (startIndex ?? 0) + 5 * MAX_RANKED_CHARACTERS
          const { passages, notice } = viewPage(query ? { ...page, content: page.content.slice(0, ranked) } : page, {
            maxTokens: Math.min(room, maxContentTokens ?? room),
            maxCharacters: numberArgument(input, 'max_content_length', 1),
            startIndex,
            query,
            question,
          })
          // The client's copy must hold every passage, because citations point into it.
          const whole = cutToTokens(
            page.content.slice(0, MAX_RANKED_CHARACTERS),
            maxContentTokens ?? MAX_RANKED_CHARACTERS,
          )
          const texts = passages.map(({ text }) => text)
          const content = texts.every((text) => whole.includes(text)) ? whole : texts.join('\n\n')
          return { sources: [registry.add({ ...source, passages }, page.content)], notice, content }
        },
      }
    },
  }
}
