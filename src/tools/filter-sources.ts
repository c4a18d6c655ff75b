import { DoornoteError } from '../core/error.ts'
import type { Source } from '../core/source.ts'
import { cutToTokens } from '../evidence/estimate-tokens.ts'
import type { ToolServices } from './retrieve.ts'
import { defineTool, type ServerTool } from './server-tool.ts'
import type { SourceRegistry } from './source-registry.ts'
import { requiredText } from './tool-input.ts'

const PREFERRED_TOKENS = 2000
const MIN_QUOTE_LENGTH = 12
const MAX_QUOTES = 100
const DESCRIPTION =
  'Run JavaScript over the full text of the sources found so far, and read what it prints. There is no network.'
const CODE_DESCRIPTION = 'It sees `sources`, an array of {number, url, title, text}. Print with console.log'

export function filterSources(services: ToolServices, registry: SourceRegistry): ServerTool {
  const textOf = (source: Source) => registry.fullTextOf(source) ?? source.passages.map(({ text }) => text).join('\n')

  /** A printed line that occurs in a source becomes a passage of that source, so it can be quoted. */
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
    definition: defineTool('filter_sources', DESCRIPTION, { code: { type: 'string', description: CODE_DESCRIPTION } }),
    preferredTokens: PREFERRED_TOKENS,
    async run(input, signal) {
      const code = requiredText(input, 'code')
      const sources = registry.all.map((source) => ({ ...source, text: textOf(source) }))
      if (sources.length === 0)
        throw new DoornoteError('invalid_tool_input', 'There are no sources yet. Search or fetch first.')
      const { output, fault } = await (await services.sandbox()).run(code, sources, { signal })
      if (fault) throw new DoornoteError('invalid_tool_input', `The code failed: ${cutToTokens(fault, 200)}`)
      return {
        toOutput(maxTokens) {
          const content = cutToTokens(output, maxTokens)
          const cut = content.length < output.length ? '\n(The output was cut. Print less.)' : ''
          return { sources: quotedIn(content), content, notice: content ? content + cut : 'The code printed nothing.' }
        },
      }
    },
  }
}
