import { DoornoteError } from '../core/error.ts'
import type { Page } from '../retrieval/pages/page.ts'
import { checkCollections } from '../runtime/access/permissions.ts'
import type { RetrievalContext } from './retrieve.ts'

/**
 * The private document that `target` names, or undefined if it is to be fetched from the web. A collection's `link`
 * opens the indexed text for those who may read it, and is an ordinary URL for everyone else.
 */
export async function openDocument(context: RetrievalContext, target: string): Promise<Page | undefined> {
  const { services, caller, guard, collections } = context
  const isOffered = (name: string) => collections?.some((each) => each.normalize('NFC') === name) ?? true
  const url = guard && collections?.length ? guard.shownUrl(target) : target
  for (const address of services.documentLinks.addressesOf(url)) {
    const { collection, isLink } = address
    const mayRead = caller.mayUseTool('search_documents') && caller.mayReadCollection(collection)
    if (isLink && !(mayRead && isOffered(collection))) continue
    checkCollections([collection], caller)
    if (!isOffered(collection)) {
      throw new DoornoteError('forbidden', `The collection ${JSON.stringify(collection)} is not part of this request.`)
    }
    const page = await (await services.collections()).open(address)
    if (page) return page
    if (!isLink) throw new DoornoteError('not_found', 'No indexed document has that address. Search for it first.')
  }
  return undefined
}
