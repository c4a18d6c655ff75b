import { useEffect, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Collection, IndexedFile, List } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { count, moment } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { Busy, Note, Problem } from '../ui/notices.tsx'
import { Table } from '../ui/table.tsx'

const PAGE_SIZE = 50
const FILTERS = ['all', 'unread', 'partly_read'] as const

interface Props {
  api: Api
  collection: Collection
  /** Set where the key may fetch. */
  onOpen: ((url: string) => void) | undefined
}

/** Its files are asked for only once it is opened. */
export function CollectionCard({ startsOpen, ...props }: Props & { startsOpen: boolean }) {
  const {
    name,
    remote,
    files,
    unread_files: unread,
    partly_read_files: partly,
    progress,
    missing,
    error,
  } = props.collection
  const [open, setOpen] = useState(startsOpen)
  return (
    <details class="card collection" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{name}</strong>
        {!remote && <span class="soft">{strings.files(files, count(files))}</span>}
        {unread > 0 && <span class="chip conflict">{`${strings.fileStates.unread}: ${count(unread)}`}</span>}
        {partly > 0 && <span class="chip warm">{`${strings.fileStates.partly_read}: ${count(partly)}`}</span>}
        {progress && (
          <span class="chip">{`${strings.indexing} ${progress.total ? `${progress.done ?? 0}/${progress.total}` : ''}`}</span>
        )}
      </summary>
      {error && <p class="bad">{error}</p>}
      {missing.length > 0 && <Note icon="info">{strings.missingFolders(missing.join(', '))}</Note>}
      {remote ? <p class="soft">{strings.remoteCollection}</p> : open && <Files {...props} />}
    </details>
  )
}

function Files({ api, collection, onOpen }: Props) {
  const [{ filter, offset }, setPart] = useState({ filter: 'all', offset: 0 })
  const [{ reply, failure, busy }, start] = useRequest<List<IndexedFile>>()
  useEffect(() => {
    const query = `limit=${PAGE_SIZE}&offset=${offset}${filter === 'all' ? '' : `&state=${filter}`}`
    start((signal) => api.get(`/collections/${encodeURIComponent(collection.name)}/files?${query}`, signal))
  }, [collection, filter, offset])

  const rowOf = ({ name, url, state, read_at: readAt, unread, reason }: IndexedFile) => [
    url && onOpen ? (
      <button key="name" type="button" class="link" onClick={() => onOpen(url)}>
        {name}
      </button>
    ) : (
      name
    ),
    <>
      <span class={`health ${state}`}>{strings.fileStates[state]}</span>
      <small lang={reason ? 'en' : undefined}>{reason ?? strings.serverNotice(unread.join(', '))}</small>
    </>,
    readAt ? moment(readAt) : '–',
  ]
  const turnPage = (by: number) => () => setPart({ filter, offset: offset + by })
  return (
    <>
      <label class="option">
        {strings.show}
        <select value={filter} onChange={(event) => setPart({ filter: event.currentTarget.value, offset: 0 })}>
          {FILTERS.map((each) => (
            <option key={each} value={each}>
              {strings.fileStates[each]}
            </option>
          ))}
        </select>
      </label>
      {failure && <Problem title={strings.documentsFailed} failure={failure} />}
      {busy && !reply && <Busy>{strings.working}</Busy>}
      {reply?.data.length === 0 && <p class="soft">{strings.noFiles}</p>}
      {reply && reply.data.length > 0 && (
        <Table
          label={collection.name}
          head={[strings.file, strings.status, strings.readAt]}
          rows={reply.data.map(rowOf)}
        />
      )}
      {reply && (offset > 0 || reply.has_more) && (
        <p class="facts">
          <button type="button" disabled={offset === 0} onClick={turnPage(-PAGE_SIZE)}>
            {strings.previous}
          </button>
          <span role="status">{`${count(offset + 1)}–${count(offset + reply.data.length)} / ${count(reply.total)}`}</span>
          <button type="button" disabled={!reply.has_more} onClick={turnPage(PAGE_SIZE)}>
            {strings.next}
          </button>
        </p>
      )}
    </>
  )
}
