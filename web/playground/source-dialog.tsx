import { createContext } from 'preact'
import { useContext, useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Annotation, Page } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { strings } from '../i18n/strings.ts'
import { Dialog } from '../ui/dialog.tsx'
import { createHighlighter, type Span, spanOf, withHighlight } from '../ui/highlight.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Busy, Note } from '../ui/notices.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'

/** Set where the key may fetch. */
export const PageReader = createContext<Api | undefined>(undefined)

const MAX_PAGE_CHARACTERS = 2_000_000
/** Of a longer page, about this much is shown on each side of the quote. */
const AROUND_CHARACTERS = 20_000

function around(text: string, { start: at, end: quoteEnd }: Span): string {
  const start = at > AROUND_CHARACTERS ? text.lastIndexOf('\n\n', at - AROUND_CHARACTERS) : -1
  const end = text.indexOf('\n', quoteEnd + AROUND_CHARACTERS)
  return `${start > 0 ? '[…]' : ''}${text.slice(Math.max(0, start), end < 0 ? undefined : end)}${end < 0 ? '' : '\n\n[…]'}`
}

interface Props {
  citation: Annotation['url_citation']
  /** The passages that the model read. They stand in for a page that was not read, is gone or has changed. */
  read: string
  onClose(): void
}

export function SourceDialog({ citation: { url, title, content: quote = '', snippet }, read, onClose }: Props) {
  const api = useContext(PageReader)
  const [{ reply, failure }, start] = useRequest<Page>()
  const fetches = api && !snippet
  useLayoutEffect(() => {
    if (fetches) start((signal) => api.post('/fetch', { url, max_content_length: MAX_PAGE_CHARACTERS }, signal))
  }, [])
  const inPage = useMemo(() => reply && spanOf(quote, reply.content), [reply])
  const header = (
    <div>
      <h2>
        <WebLink url={url}>{title || url}</WebLink>
      </h2>
      <p class="address">{readable(url)}</p>
    </div>
  )
  return (
    <Dialog label={strings.source} header={header} onClose={onClose}>
      {fetches && !reply && !failure ? (
        <Busy>{strings.fetching}</Busy>
      ) : (
        <>
          {!inPage && <Note icon="info">{snippet ? strings.onlySnippet : strings.onlyPassages}</Note>}
          <SourceText
            text={reply && inPage ? around(reply.content, inPage) : read.includes(quote) ? read : quote}
            quote={quote}
            isPlain={snippet || reply?.kind === 'text' || reply?.kind === 'json'}
          />
        </>
      )}
    </Dialog>
  )
}

function SourceText({ text, quote, isPlain }: { text: string; quote: string; isPlain: boolean }) {
  const scroller = useRef<HTMLElement>(null)
  // A frame later, the dialog is open and has a height.
  useLayoutEffect(() => {
    requestAnimationFrame(() => scroller.current?.querySelector('mark')?.scrollIntoView({ block: 'center' }))
  }, [])
  const span = spanOf(quote, text)
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="source-text" ref={scroller} aria-label={strings.source} tabIndex={0}>
      {isPlain ? (
        <p class="verbatim">{createHighlighter()(withHighlight(text, span))}</p>
      ) : (
        <Markdown text={text} highlight={span} />
      )}
    </section>
  )
}
