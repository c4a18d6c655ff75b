import { useEffect, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { SearchReply } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { day, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { Form, textIn } from '../ui/form.tsx'
import { Icon } from '../ui/icon.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Busy, Empty, Note, Problem } from '../ui/notices.tsx'
import { asTable, isPlainFile, sheetRowAsTable } from '../ui/passage.ts'
import { readable, WebLink } from '../ui/web-link.tsx'
import type { Opened } from '../use-navigation.ts'
import { CacheNote } from './cache-note.tsx'
import type { ToolSelection } from './checklist.tsx'

interface Props {
  api: Api
  selection: ToolSelection
  /** Set where the key may fetch. */
  onOpen: ((target: Opened, button: HTMLElement) => void) | undefined
}

export function SearchTab({ api, selection: { tools, collections }, onOpen }: Props) {
  const [prefersWeb, setPrefersWeb] = useState(false)
  // Once a collection is ticked, a query goes to the web only if the user then picks the web.
  useEffect(() => setPrefersWeb(false), [collections.join()])
  const mayUseWeb = tools.includes('web_search')
  const inDocuments = collections.length > 0 && !(prefersWeb && mayUseWeb)
  const maySearch = inDocuments || mayUseWeb
  const [{ reply, failure, busy, milliseconds = 0 }, start] = useRequest<SearchReply & { asked: object }>()
  const search = (asked: object) =>
    start(async (signal) => ({ ...(await api.post<SearchReply>('/search', asked, signal)), asked }))

  function onSubmit(fields: FormData) {
    const query = textIn(fields, 'query')
    const count = Number(textIn(fields, 'count'))
    if (query && maySearch) search({ query, max_results: count, ...(inDocuments && { collections }) })
  }
  const masked = (reply ?? failure)?.masked ?? []
  const isDocument = reply?.engine === 'documents'

  return (
    <>
      <Form class="asking" onSubmit={onSubmit}>
        <div class="main-row">
          <input name="query" aria-label={strings.query} placeholder={strings.queryPlaceholder} enterkeyhint="search" />
          <button type="submit" class="primary" disabled={!maySearch}>
            {inDocuments ? strings.searchDocuments : strings.searchWeb}
          </button>
        </div>
        <label class="option">
          {strings.resultCount}
          <input name="count" type="number" min={1} max={20} defaultValue={5} required />
        </label>
        {collections.length > 0 && (
          <label class="option">
            {strings.searchIn}
            <select
              value={inDocuments ? 'documents' : 'web'}
              onChange={(event) => setPrefersWeb(event.currentTarget.value === 'web')}
            >
              <option value="documents">{collections.join(', ')}</option>
              {mayUseWeb && <option value="web">{strings.web}</option>}
            </select>
          </label>
        )}
      </Form>

      <div role="status">
        {!maySearch && <Note icon="info">{strings.nothingToSearch}</Note>}
        {busy && <Busy>{strings.searching}</Busy>}
        {!busy && reply && (
          <p class="facts">
            <strong>{strings.results(reply.results.length)}</strong>
            <span>{strings.answeredBy(reply.engine)}</span>
            <span>{duration(milliseconds)}</span>
            {mayUseWeb && !isDocument && (
              <CacheNote
                reply={reply}
                refreshLabel={strings.searchUncached}
                onRefresh={() => search({ ...reply.asked, max_age: 0 })}
              />
            )}
          </p>
        )}
        {!busy && reply?.notice && <Note icon="info">{strings.serverNotice(reply.notice)}</Note>}
        {!busy && masked.length > 0 && (
          <Note icon="shield">
            <strong>{strings.masked(masked)}.</strong> {reply && `${strings.sentAs}: ${reply.query}`}
          </Note>
        )}
      </div>
      {failure && <Problem title={strings.searchFailed} failure={failure} />}
      {!busy && !failure && !reply?.results.length && (
        <Empty icon="explore">
          <p>{reply ? strings.noResults : strings.searchEmpty}</p>
        </Empty>
      )}
      {reply && reply.results.length > 0 && (
        <ol class="results" aria-busy={busy}>
          {reply.results.map((result, index) => (
            <li key={index}>
              <h2>
                <WebLink url={result.url}>{result.title || result.url}</WebLink>
              </h2>
              <p class="address">{readable(result.url)}</p>
              <Snippet {...result} isDocument={isDocument} />
              {onOpen && (
                <button
                  type="button"
                  class="quiet"
                  onClick={(event) => onOpen({ url: result.url, isDocument }, event.currentTarget)}
                >
                  <Icon name="page" />
                  {strings.openInFetch}
                </button>
              )}
            </li>
          ))}
        </ol>
      )}
    </>
  )
}

/** An engine's snippet is plain text. A document's passage is rendered, with the header of its table. */
function Snippet({
  title,
  snippet,
  context,
  date,
  isDocument,
}: SearchReply['results'][number] & { isDocument: boolean }) {
  const markdown =
    isDocument && !isPlainFile(title) && (sheetRowAsTable(snippet, title) ?? asTable(snippet, context) ?? snippet)
  return (
    <div class="snippet">
      {date && <span class="soft">{day(date)} · </span>}
      {markdown ? <Markdown text={markdown} /> : snippet}
    </div>
  )
}
