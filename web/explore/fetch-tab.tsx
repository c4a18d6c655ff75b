import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Page } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Form, textIn } from '../ui/form.tsx'
import { LongMarkdown } from '../ui/markdown.tsx'
import { Busy, Empty, Problem } from '../ui/notices.tsx'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'
import { count, day, duration } from '../words/figures.ts'
import { words } from '../words/words.ts'
import { CacheNote } from './cache-note.tsx'

const LOOKS = { rendered: words.rendered, raw: words.raw }

/** `opened` is a search result that the user wants read. */
export function FetchTab({ api, opened }: { api: Api; opened: { url: string } | undefined }) {
  const [look, setLook] = useState<keyof typeof LOOKS>('rendered')
  const [{ reply: page, failure, busy, milliseconds = 0 }, start] = useRequest<Page & { asked: object }>()
  const address = useRef<HTMLInputElement>(null)
  const read = (asked: object) =>
    start(async (signal) => ({ ...(await api.post<Page>('/fetch', asked, signal)), asked }))

  useEffect(() => {
    if (!opened || !address.current) return
    address.current.value = opened.url
    address.current.focus()
    address.current.form?.requestSubmit()
  }, [opened])

  function onSubmit(fields: FormData) {
    const url = textIn(fields, 'url')
    const length = Number(textIn(fields, 'length'))
    if (url) read({ url, max_content_length: length || undefined, query: textIn(fields, 'question') || undefined })
  }

  return (
    <>
      <Form class="asking" onSubmit={onSubmit}>
        <div class="main-row">
          <input
            ref={address}
            name="url"
            inputMode="url"
            autocapitalize="off"
            spellcheck={false}
            aria-label={words.url}
            placeholder="https://example.com/page"
          />
          <button type="submit" class="primary">
            {words.fetch}
          </button>
        </div>
        <label class="option">
          {words.length}
          <input name="length" type="number" min={1} placeholder={words.optional} />
        </label>
        <label class="option wide">
          {words.question}
          <input name="question" placeholder={words.questionPlaceholder} />
        </label>
      </Form>

      <div role="status">
        {busy && <Busy>{words.fetching}</Busy>}
        {!busy && page && (
          <p class="facts">
            <strong>{words.tokens(count(page.tokens))}</strong>
            {page.truncated && <span>{words.partOfPage(count(page.content.length), count(page.total_length))}</span>}
            <span>{duration(milliseconds)}</span>
            <CacheNote reply={page} afresh={words.fetchAfresh} onAfresh={() => read({ ...page.asked, fresh: true })} />
          </p>
        )}
      </div>
      {failure && <Problem title={words.fetchFailed} failure={failure} />}
      {!busy && !failure && !page && (
        <Empty icon="page">
          <p>{words.fetchEmpty}</p>
        </Empty>
      )}
      {page && (
        <article class="card page" aria-busy={busy}>
          <header>
            <div>
              <h2>
                <WebLink url={page.url}>{page.title || page.url}</WebLink>
              </h2>
              <p class="address">
                {readable(page.url)}
                {page.date && ` · ${day(page.date)}`}
              </p>
            </div>
            <Tabs id="page" class="segments" label={words.showAs} names={LOOKS} selected={look} onSelect={setLook} />
            <CopyButton text={page.content} />
          </header>
          <div {...panelOf('page', look)}>
            {look === 'raw' || page.kind === 'json' || page.kind === 'text' ? (
              <pre class="verbatim">{page.content}</pre>
            ) : (
              <LongMarkdown text={page.content} />
            )}
            {page.next_index !== undefined && (
              <button type="button" onClick={() => read({ ...page.asked, start_index: page.next_index })}>
                {words.readOn}
              </button>
            )}
          </div>
        </article>
      )}
    </>
  )
}
