import type { JsonObject } from '../core/json.ts'
import type { FunctionTool, SearchDeclaration } from '../core/tool.ts'

export const DEFAULT_RESULTS = 5
export const MAX_RESULTS = 20

/** The first property is the one that is required. */
function define(name: string, description: string, properties: JsonObject): FunctionTool {
  const parameters = { type: 'object', properties, required: Object.keys(properties).slice(0, 1) }
  return { type: 'function', name, description, parameters }
}

const query = { type: 'string', description: 'A few keywords, in the language of the pages wanted' }

/** The date has no time of day, so that prompt caches hold all day. */
export function searchDefinition(today: string, declared: SearchDeclaration = {}): FunctionTool {
  const { name = 'web_search', description = 'Search the web for current facts and their sources.' } = declared
  return define(name, `${description} Today's date is ${today}.`, {
    query,
    top_n: { type: 'integer', description: `How many results (default ${DEFAULT_RESULTS})` },
  })
}

export function fetchDefinition(urlDescription: string): FunctionTool {
  return define('fetch_url', 'Read a web page or PDF.', {
    url: { type: 'string', description: urlDescription },
    max_content_length: { type: 'integer', description: 'The most characters to return' },
    start_index: { type: 'integer', description: 'Where to read on in a page that was cut' },
    query: { type: 'string', description: 'Return only the passages about this' },
  })
}

export function documentsDefinition(collections: readonly string[]): FunctionTool {
  return define('search_documents', `Search the user's private documents (${collections.join(', ')}).`, { query })
}

export function filterDefinition(): FunctionTool {
  return define(
    'filter_sources',
    'Run JavaScript over the full text of the sources found so far, and read what it prints. There is no network.',
    {
      code: {
        type: 'string',
        description: 'It sees `sources`, an array of {number, url, title, text}. Print with console.log',
      },
    },
  )
}
