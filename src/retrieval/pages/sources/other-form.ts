import { DoornoteError } from '../../../core/error.ts'
import { withDeadline } from '../../../runtime/deadline.ts'
import type { CheckedUrl } from '../guarded-client.ts'
import { type PageFile, requestFile } from './http.ts'
import type { PageContent, SourceContext, Visit } from './page-source.ts'

const MAX_FORM_REDIRECTS = 3

export interface OtherForm {
  url: URL
  /** Gives nothing if the file is not what was expected, such as a login page. */
  read(file: PageFile, signal: AbortSignal): Promise<PageContent | undefined>
}

/**
 * Reads the same page from another URL. Gives nothing if a rule forbids that URL or it fails, and takes at most a third
 * of the fetch's time, so that the page can still be read in another way.
 */
export async function readOtherForm(
  { client, timeoutMs }: SourceContext,
  page: CheckedUrl,
  form: OtherForm,
  { admission, cookies }: Visit,
  signal: AbortSignal,
): Promise<PageContent | undefined> {
  async function read(inTime: AbortSignal) {
    let [from, url] = [page, form.url]
    for (let redirects = 0; redirects <= MAX_FORM_REDIRECTS; redirects++) {
      from = await admission.document(url, from, inTime)
      const { file } = await requestFile(client, from, cookies, inTime)
      if (!(file instanceof URL)) return form.read(file, inTime)
      url = file
    }
    return undefined
  }
  const timeoutError = () => new DoornoteError('page_unreachable', `${form.url.href} timed out.`)
  try {
    const content = await withDeadline({ ms: timeoutMs / 3, signal, timeoutError }, read)
    return content && { ...content, rules: admission.rules }
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof DoornoteError) return undefined
    throw error
  }
}
