import { parseObject } from '../../../core/json.ts'
import { type PlainForm, plainFormsOf } from '../plain-forms.ts'
import type { PageFile } from './http.ts'
import { readOtherForm } from './other-form.ts'
import type { PageSourceFactory } from './page-source.ts'
import { readText } from './read-page.ts'

const GIT_LFS_POINTER = 'version https://git-lfs'

/** Reads a site's plain form of a page, such as a raw file, in place of its HTML. */
export const plainFormSource: PageSourceFactory = (context) => {
  async function read(file: PageFile, { isHtml, fromJson, title }: PlainForm, signal: AbortSignal) {
    if (fromJson) {
      const markdown = fromJson(parseObject(file.bytes.toString()) ?? {})
      if (!markdown) return undefined
      return readText(context.readers, { url: file.url, kind: 'markdown', bytes: Buffer.from(markdown) }, signal)
    }
    if (file.isLabelledHtml !== Boolean(isHtml)) return undefined
    if (file.bytes.toString('latin1', 0, GIT_LFS_POINTER.length) === GIT_LFS_POINTER) return undefined
    // The reader of a repository's .html file wants its source.
    const kind = file.kind === 'html' && !isHtml ? 'text' : file.kind
    const content = await readText(context.readers, { ...file, kind }, signal)
    return content && { ...content, title: title ?? content.title }
  }

  return {
    async load(checked, signal, visit) {
      for (const { url, form } of plainFormsOf(checked.url)) {
        const other = { url, read: (file: PageFile, inTime: AbortSignal) => read(file, form, inTime) }
        const content = await readOtherForm(context, checked, other, visit, signal)
        if (content) return { type: 'content', content }
      }
      return { type: 'next' }
    },
  }
}
