import { useEffect, useRef, useState } from 'preact/hooks'
import { type Api, Failure } from '../api/client.ts'
import type { Page } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { count, day, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Form, textIn } from '../ui/form.tsx'
import { LongMarkdown } from '../ui/markdown.tsx'
import { Busy, Empty, Note, Problem } from '../ui/notices.tsx'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'
import type { Opened } from '../use-navigation.ts'
import { CacheNote } from './cache-note.tsx'

const DISPLAY_MODES = { rendered: strings.rendered, raw: strings.raw }

interface Asked {
  body: { url: string; max_content_length?: number; query?: string }
  /** Where each part that was read starts. The last one is shown. */
  starts: number[]
  fresh?: true
  isDocument: boolean
}

/** With a question, the passages come from anywhere in the page. */
function extentOf({ content, total_length: total, next_index: next }: Page, { body, starts }: Asked): string {
  if (body.query && next === undefined && starts.length === 1)
    return strings.partOfPage(count(content.length), count(total))
  return strings.rangeOfPage(count((starts.at(-1) ?? 0) + 1), count(next ?? total), count(total))
}

/** The gist of a notice, in the reader's language. */
const headlineOf = ({ truncated, unread, ocr }: Page) =>
  [(truncated || unread?.length) && strings.partNotice, ocr && strings.ocrNotice].filter(Boolean).join(' ')

/** What a notice tells a program about paging. Here the range and the buttons say it. */
const PAGING_ADVICE = /(?:The page was cut at character|To read (?:on|it in order),)[^.]*\./g

interface Props {
  api: Api
  opened: Opened | undefined
  /** Without it, only documents are opened. */
  readsWeb: boolean
}

export function FetchTab({ api, opened, readsWeb }: Props) {
  const [look, setLook] = useState<keyof typeof DISPLAY_MODES>('rendered')
  const [{ reply: page, failure, busy, milliseconds = 0 }, start] = useRequest<Page & { asked: Asked }>()
  const address = useRef<HTMLInputElement>(null)
  const facts = useRef<HTMLDivElement>(null)

  const read = ({ fresh, ...asked }: Asked) =>
    start(async (signal) => {
      if (!readsWeb && !asked.isDocument) throw new Failure(strings.fetchIsOff)
      const body = { ...asked.body, start_index: asked.starts.at(-1) || undefined, fresh }
      return { ...(await api.post<Page>('/fetch', body, signal)), asked }
    })

  async function readPart(starts: number[]) {
    if (page) await read({ ...page.asked, starts })
    facts.current?.focus({ preventScroll: true })
    facts.current?.scrollIntoView()
  }

  useEffect(() => {
    if (!opened || !address.current) return
    address.current.form?.reset()
    address.current.value = opened.url
    address.current.focus()
    address.current.form?.requestSubmit()
  }, [opened])

  function onSubmit(fields: FormData) {
    const url = textIn(fields, 'url')
    const length = Number(textIn(fields, 'length'))
    const body = { url, max_content_length: length || undefined, query: textIn(fields, 'question') || undefined }
    const isDocument = url.startsWith('doc://') || (url === opened?.url && opened.isDocument)
    if (url) read({ body, starts: [0], isDocument })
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

      <div role="status" ref={facts} tabIndex={-1}>
        {busy && <Busy>{strings.fetching}</Busy>}
        {!busy && page && (
          <p class="facts">
            <strong>{strings.tokens(count(page.tokens))}</strong>
            {page.content.length < page.total_length && <span>{extentOf(page, page.asked)}</span>}
            <span>{strings.readBy[page.ocr ? 'ocr' : page.asked.isDocument ? 'index' : page.read_by]}</span>
            <span>{duration(milliseconds)}</span>
            {!page.asked.isDocument && (
              <CacheNote
                reply={page}
                refreshLabel={strings.fetchUncached}
                onRefresh={() => read({ ...page.asked, fresh: true })}
              />
            )}
          </p>
        )}
        {!busy && page?.notice && (
          <Note icon="info">
            <strong>{headlineOf(page)}</strong> {strings.serverNotice(page.notice.replace(PAGING_ADVICE, ''))}
          </Note>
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
          </div>
          <footer>
            {page.asked.starts.length > 1 && (
              <button type="button" onClick={() => readPart(page.asked.starts.slice(0, -1))}>
                {strings.previousPart}
              </button>
            )}
            {page.next_index !== undefined && (
              <button type="button" onClick={() => readPart([...page.asked.starts, page.next_index ?? 0])}>
                {strings.readMore}
              </button>
            )}
          </footer>
        </article>
      )}
    </>
  )
}
