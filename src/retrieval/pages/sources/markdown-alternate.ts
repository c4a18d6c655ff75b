import { nextUrl } from '../page-url.ts'
import { readOtherForm } from './other-form.ts'
import type { PageSourceFactory } from './page-source.ts'
import { readText } from './read-page.ts'

/** Reads the Markdown that a JavaScript shell names in `<link rel="alternate" type="text/markdown">`. */
export const markdownAlternateSource: PageSourceFactory = (context) => ({
  async load(checked, signal, visit) {
    const { markdownUrl } = visit
    // One shell serves all of an app's hash routes, so its link says nothing about this one.
    if (!markdownUrl || checked.url.hash) return { type: 'next' }
    const url = nextUrl(markdownUrl, checked.url)
    const content = await readOtherForm(
      context,
      checked,
      {
        url,
        // An app's server answers every unknown path with the shell.
        read: async (file, inTime) =>
          file.kind === 'markdown' || file.kind === 'text'
            ? readText(context.readers, { ...file, kind: 'markdown' }, inTime)
            : undefined,
      },
      visit,
      signal,
    )
    return content ? { type: 'content', content } : { type: 'next' }
  },
})
