import { DoornoteError } from '../core/error.ts'
import type { Source } from '../core/source.ts'
import { cutToTokens } from '../evidence/estimate-tokens.ts'
import { filterDefinition } from './definitions.ts'
import type { ServerTool, ToolContext } from './server-tool.ts'
import { requiredText } from './tool-input.ts'

const WANTED_TOKENS = 2000
const MIN_QUOTE_LENGTH = 12
const MAX_QUOTES = 100

export function filterSources({ services, registry }: ToolContext): ServerTool {
  const textOf = (source: Source) => registry.fullTextOf(source) ?? source.passages.map(({ text }) => text).join('\n')

  /** A printed line that stands in a source has now been read, so it can be quoted. */
  function quotedIn(output: string): Source[] {
    const lines = [...new Set(output.split('\n').map((line) => line.trim()))]
      .filter((line) => line.length >= MIN_QUOTE_LENGTH)
      .slice(0, MAX_QUOTES)
    return registry.all.flatMap((source) => {
      const text = textOf(source)
      const passages = lines.filter((line) => text.includes(line)).map((line) => ({ text: line }))
      return passages.length > 0 ? [registry.add({ ...source, passages })] : []
    })
  }

  return {
    definition: filterDefinition(),
    wantedTokens: WANTED_TOKENS,
    async gather(input, signal) {
      const code = requiredText(input, 'code')
      const sources = registry.all.map((source) => ({
        number: source.number,
        url: source.url,
        title: source.title,
        text: textOf(source),
      }))
      if (sources.length === 0)
        throw new DoornoteError('invalid_tool_input', 'There are no sources yet. Search or fetch first.')
      const { output, fault } = await (await services.sandbox()).run(code, sources, { signal })
      if (fault) throw new DoornoteError('invalid_tool_input', `The code failed: ${cutToTokens(fault, 200)}`)
      return {
        present(maxTokens) {
          const content = cutToTokens(output, maxTokens)
          const cut = content.length < output.length ? '\n(The output was cut. Print less.)' : ''
          return { sources: quotedIn(content), content, notice: content ? content + cut : 'The code printed nothing.' }
        },
      }
    },
  }
}
