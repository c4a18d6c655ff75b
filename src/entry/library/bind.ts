import { HOW_TO_ADD_A_MODEL } from '../../config/chosen-model.ts'
import { DoornoteError } from '../../core/error.ts'
import { startAsking } from '../../gateway/asking.ts'
import { clientTools } from '../../gateway/client-tools.ts'
import type { Core } from '../../gateway/core.ts'
import { fetchPage } from '../../gateway/fetch-page.ts'
import { search } from '../../gateway/search.ts'
import { DEFAULT_RESULTS } from '../../tools/definitions.ts'
import { AskArguments, FetchArguments, readOptions, readText, SearchArguments, ToolsArguments } from './arguments.ts'
import type { Doornote } from './types.ts'

export interface Defaults {
  model?: string | undefined
  /** With no model, `ask` gives the best passages and does not fail. */
  answersWithoutModel?: boolean
}

/** The library's methods on a wired core, as its one local user. */
export function bind(core: Core, defaults: Defaults = {}): Doornote {
  let closing: Promise<void> | undefined
  function caller() {
    if (closing)
      throw new DoornoteError('invalid_request', 'This Doornote is closed. Make another with createDoornote.')
    return core.access.local
  }

  return {
    async search(query, options) {
      const { topN: count = DEFAULT_RESULTS, ...rest } = readOptions(SearchArguments, options)
      return search(core, caller(), readText('query', query), { ...rest, count })
    },
    async fetch(url: string | URL, options) {
      const address = readText('url', url instanceof URL ? url.href : url)
      return fetchPage(core, caller(), address, readOptions(FetchArguments, options))
    },
    ask: (question, options) =>
      startAsking(options?.signal, async (listener) => {
        const text = readText('question', question)
        const { model = defaults.model, ...rest } = readOptions(AskArguments, options)
        if (model === undefined && !defaults.answersWithoutModel) {
          const message = `ask needs a model. Pass { model }. ${HOW_TO_ADD_A_MODEL}`
          throw new DoornoteError('model_not_found', message, { param: 'model' })
        }
        const { ask } = await import('../../gateway/ask.ts')
        return ask(core, caller(), { ...rest, text, model }, listener)
      }),
    tools: (options) => clientTools(core, caller(), readOptions(ToolsArguments, options)),
    close() {
      closing ??= core.close()
      return closing
    },
  }
}
