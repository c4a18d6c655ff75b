import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Page } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { count, day, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Form, textIn } from '../ui/form.tsx'
import { LongMarkdown } from '../ui/markdown.tsx'
import { Busy, Empty, Problem } from '../ui/notices.tsx'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'
import { CacheNote } from './cache-note.tsx'

const DISPLAY_MODES = { rendered: strings.rendered, raw: strings.raw }

/** `opened` is a search result that the user wants read. */
export function FetchTab({ api, opened }: { api: Api; opened: { url: string } | undefined }) {
  const [look, setLook] = useState<keyof typeof DISPLAY_MODES>('rendered')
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
            aria-label={strings.url}
            placeholder="https://example.com/page"
          />
          <button type="submit" class="primary">
            {strings.fetch}
          </button>
        </div>
        <label class="option">
          {strings.length}
          <input name="length" type="number" min={1} placeholder={strings.optional} />
        </label>
        <label class="option wide">
          {strings.question}
          <input name="question" placeholder={strings.questionPlaceholder} />
        </label>
      </Form>

      <div role="status">
        {busy && <Busy>{strings.fetching}</Busy>}
        {!busy && page && (
          <p class="facts">
            <strong>{strings.tokens(count(page.tokens))}</strong>
            {page.truncated && <span>{strings.partOfPage(count(page.content.length), count(page.total_length))}</span>}
            <span>{duration(milliseconds)}</span>
            <CacheNote
              reply={page}
              refreshLabel={strings.fetchUncached}
              onRefresh={() => read({ ...page.asked, fresh: true })}
            />
          </p>
        )}
      </div>
      {failure && <Problem title={strings.fetchFailed} failure={failure} />}
      {!busy && !failure && !page && (
        <Empty icon="page">
          <p>{strings.fetchEmpty}</p>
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
            <Tabs
              id="page"
              class="segments"
              label={strings.showAs}
              names={DISPLAY_MODES}
              selected={look}
              onSelect={setLook}
            />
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
                {strings.readMore}
              </button>
            )}
          </div>
        </article>
      )}
    </>
  )
}
