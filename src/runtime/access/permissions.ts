import { DoornoteError } from '../../core/error.ts'
import type { ServerToolName } from '../../core/tool.ts'
import type { Caller } from './caller.ts'

export function checkModel(name: string, caller: Caller): void {
  if (caller.mayUseModel(name)) return
  const message = `The key "${caller.name}" may not use the model ${JSON.stringify(name.slice(0, 100))}.`
  throw new DoornoteError('forbidden', message, { param: 'model' })
}

export function checkTool(tool: ServerToolName, caller: Caller): void {
  if (!caller.mayUseTool(tool))
    throw new DoornoteError('forbidden', `The key "${caller.name}" may not use ${tool}. Add it to the key's tools.`)
}

export function checkCollections(collections: readonly string[], caller: Caller): void {
  checkTool('search_documents', caller)
  const forbidden = collections.find((name) => !caller.mayReadCollection(name))
  if (forbidden === undefined) return
  const message = `The key "${caller.name}" may not read the collection ${JSON.stringify(forbidden)}. Add it to the key's collections.`
  throw new DoornoteError('forbidden', message, { param: 'collections' })
}
