import { engineType } from '../../retrieval/search/engine-types.ts'
import { didYouMean } from '../did-you-mean.ts'
import { engineVariables } from '../engine-variables.ts'
import { readsUnset, type Setting, toSetting } from '../setting.ts'
import type { TranslationContext } from './context.ts'

const TYPES = new Map([
  ['exa_ai', 'exa'],
  ['parallel_ai', 'parallel'],
])

/** Options that LiteLLM reads itself. An engine would refuse them, or take them for something else. */
const LITELLM_OPTIONS = new Set(
  'max_results search_domain_filter max_tokens_per_page country num_retries max_retries rpm tpm q query'.split(' '),
)

/** `search_tools` as engines: those of the loop first, and the others for requests that name them. */
export function translateSearchTools(context: TranslationContext): Setting[] {
  const engines = (context.top.take('search_tools')?.items() ?? []).map((entry) => translateSearchTool(entry, context))
  const nameOf = (engine: Setting) => engine.get('name')?.text ?? ''
  const chosen = chosenName([...new Set(engines.map(nameOf))], context)
  return [
    ...engines.filter((engine) => nameOf(engine) === chosen),
    ...engines.filter((engine) => nameOf(engine) !== chosen).map((engine) => engine.with({ on_request_only: true })),
  ]
}

function chosenName(names: string[], { interception, unsupported }: TranslationContext): string | undefined {
  const wanted = interception?.searchToolName
  if (!wanted) return names[0]
  if (wanted.text !== undefined && names.includes(wanted.text)) return wanted.text
  const cause = wanted.unset ? readsUnset(wanted) : `names "${wanted.text ?? ''}", which is not in search_tools`
  // Among several, a guess could send queries to a service that the operator did not mean.
  if (names.length > 1) throw wanted.error(`${cause}.${didYouMean(wanted.text ?? '', names) || ' Name one of them'}`)
  unsupported.warn(wanted, `${cause}. ${names.length ? `"${names[0]}" is used` : 'Add it there'}`)
  return names[0]
}

function translateSearchTool(entry: Setting, { unsupported, variables }: TranslationContext): Setting {
  const tool = unsupported.open(entry)
  const name = tool.required('search_tool_name')
  const options = tool.section('litellm_params')
  const provider = options.required('search_provider')
  const written = provider.text?.toLowerCase() ?? ''
  const type = TYPES.get(written) ?? written
  const usual = engineVariables(type)
  const engine = {
    type: provider.unset ? provider : type,
    name,
    base_url: options.take('api_base') ?? variables.find(usual.base_url),
    api_key: options.take('api_key') ?? variables.find(usual.api_key),
    headers: options.take('extra_headers'),
    timeout: options.optional('timeout'),
  }

  const supported = engineType(type)?.params
  const params = options.rest().filter(([key, option]) => {
    unsupported.rejectRestriction(key, option)
    // Without its filter the tool would return what the operator meant to keep out.
    if (key === 'search_domain_filter' && option.items().length) {
      throw option.error(
        'guards content, and Doornote has no such rule for one engine. Use allowed_domains at the top of the file',
      )
    }
    if (supported?.includes(key) ?? !LITELLM_OPTIONS.has(key)) return true
    unsupported.warn(option, `is ignored, as the ${type} engine does not support it`)
    return false
  })
  return toSetting({ ...engine, params: params.length ? new Map(params) : undefined }, entry.location)
}
