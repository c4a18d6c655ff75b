import { useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { SearchReply } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { day, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { Form, textIn } from '../ui/form.tsx'
import { Icon } from '../ui/icon.tsx'
import { Busy, Empty, Problem } from '../ui/notices.tsx'
import { readable, WEB_ADDRESS, WebLink } from '../ui/web-link.tsx'
import { CacheNote } from './cache-note.tsx'

interface Props {
  api: Api
  collections: string[]
  onOpen(url: string): void
}

export function SearchTab({ api, collections, onOpen }: Props) {
  const [collection, setCollection] = useState('')
  const [{ reply, failure, busy, milliseconds = 0 }, start] = useRequest<SearchReply & { asked: object }>()
  const search = (asked: object) =>
    start(async (signal) => ({ ...(await api.post<SearchReply>('/search', asked, signal)), asked }))

  function onSubmit(fields: FormData) {
    const query = textIn(fields, 'query')
    const count = Number(textIn(fields, 'count'))
    if (query) search({ query, max_results: count, ...(collection && { collections: [collection] }) })
  }

  return (
    <>
      <Form class="asking" onSubmit={onSubmit}>
        <div class="main-row">
          <input name="query" aria-label={strings.query} placeholder={strings.queryPlaceholder} enterkeyhint="search" />
          <button type="submit" class="primary">
            {collection ? strings.searchDocuments : strings.searchWeb}
          </button>
        </div>
        <label class="option">
          {strings.resultCount}
          <input name="count" type="number" min={1} max={20} defaultValue={5} required />
        </label>
        {collections.length > 0 && (
          <label class="option">
            {strings.searchIn}
            <select value={collection} onChange={(event) => setCollection(event.currentTarget.value)}>
              <option value="">{strings.web}</option>
              {collections.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
      </Form>

      <div role="status">
        {busy && <Busy>{strings.searching}</Busy>}
        {!busy && reply && (
          <p class="facts">
            <strong>{strings.results(reply.results.length)}</strong>
            <span>{strings.answeredBy(reply.engine)}</span>
            <span>{duration(milliseconds)}</span>
            <CacheNote
              reply={reply}
              refreshLabel={strings.searchUncached}
              onRefresh={() => search({ ...reply.asked, max_age: 0 })}
            />
          </p>
        )}
        {!busy && reply && reply.masked.length > 0 && (
          <p class="masked">
            <Icon name="shield" />
            <span>
              <strong>{strings.masked(reply.masked)}.</strong> {strings.sentAs}: {reply.query}
            </span>
          </p>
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
          {reply.results.map(({ title, url, snippet, date }, index) => (
            <li key={index}>
              <h2>
                <WebLink url={url}>{title || url}</WebLink>
              </h2>
              <p class="address">{readable(url)}</p>
              <p class="snippet">
                {date && <span class="soft">{day(date)} · </span>}
                {snippet}
              </p>
              {WEB_ADDRESS.test(url) && (
                <button type="button" class="quiet" onClick={() => onOpen(url)}>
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
