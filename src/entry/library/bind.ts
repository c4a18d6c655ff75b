import { HOW_TO_ADD_A_MODEL } from '../../config/chosen-model.ts'
import { DoornoteError } from '../../core/error.ts'
import type { Core } from '../../gateway/core.ts'
import { startAnswer } from '../../gateway/pending-answer.ts'
import { clientTools } from '../../tools/client-tools.ts'
import { fetchContent } from '../../tools/fetch-content.ts'
import { search } from '../../tools/retrieve.ts'
import { DEFAULT_RESULTS } from '../../tools/web-search.ts'
import { AskArguments, FetchArguments, readOptions, readText, SearchArguments, ToolsArguments } from './arguments.ts'
import type { Doornote } from './types.ts'

interface Defaults {
  model?: string | undefined
  /** With no model, `ask` gives the best passages and does not fail. */
  answersWithoutModel?: boolean
}

export function bind(core: Core, defaults: Defaults = {}): Doornote {
  let closing: Promise<void> | undefined
  function context() {
    if (closing)
      throw new DoornoteError('invalid_request', 'This Doornote is closed. Make another with createDoornote.')
    return { services: core.services, caller: core.access.local }
  }

  return {
    async search(query, options) {
      const { topN: count = DEFAULT_RESULTS, ...rest } = readOptions(SearchArguments, options)
      return search(context(), readText('query', query), { ...rest, count })
    },
    async fetch(url: string | URL, options) {
      const address = readText('url', url instanceof URL ? url.href : url)
      return fetchContent(context(), address, readOptions(FetchArguments, options))
    },
    ask: (question, options) =>
      startAnswer(options?.signal, async (listener) => {
        const text = readText('question', question)
        const { model = defaults.model, ...rest } = readOptions(AskArguments, options)
        if (model === undefined && !defaults.answersWithoutModel) {
          const message = `ask needs a model. Pass { model }. ${HOW_TO_ADD_A_MODEL}`
          throw new DoornoteError('model_not_found', message, { param: 'model' })
        }
        const { ask } = await import('../../gateway/ask.ts')
        return ask(core, context().caller, { ...rest, text, model }, listener)
      }),
    tools: (options) => clientTools(context(), readOptions(ToolsArguments, options)),
    close() {
      closing ??= core.close()
      return closing
    },
  }
}
