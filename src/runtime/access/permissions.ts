import { DoornoteError } from '../../core/error.ts'
import type { ServerToolName } from '../../core/tool.ts'
import type { Caller } from './caller.ts'

export function checkTool(tool: ServerToolName, caller: Caller): void {
  if (!caller.mayUseTool(tool))
    throw new DoornoteError('forbidden', `The key "${caller.name}" may not use ${tool}. Add it to the key's tools.`)
}

export function checkCollections(collections: readonly string[], caller: Caller): void {
  checkTool('search_documents', caller)
  const barred = collections.find((name) => !caller.mayReadCollection(name))
  if (barred === undefined) return
  const message = `The key "${caller.name}" may not read the collection ${JSON.stringify(barred)}. Add it to the key's collections.`
  throw new DoornoteError('forbidden', message, { param: 'collections' })
}
