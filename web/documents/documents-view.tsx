import { useEffect } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Collection, List, Status } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { strings } from '../i18n/strings.ts'
import { Busy, Empty, Problem } from '../ui/notices.tsx'
import { ViewHeader } from '../ui/view-header.tsx'
import type { Navigation } from '../use-navigation.ts'
import { CollectionCard } from './collection-card.tsx'

interface Props {
  api: Api
  status: Status
  navigation: Navigation
  /** Lets the checklist learn of the same collections. */
  onLoad(): void
}

export function DocumentsView({ api, status, navigation: { view, open }, onLoad }: Props) {
  const [{ reply, failure, busy }, start] = useRequest<List<Collection>>()
  const shown = view === 'documents'
  function load() {
    start((signal) => api.get('/collections?limit=1000', signal))
    onLoad()
  }
  useEffect(() => {
    if (shown) load()
  }, [shown, status.collections.join()])
  const onOpen = status.tools.includes('fetch_url') ? (url: string) => open({ url, isDocument: true }) : undefined

  return (
    <section class="documents" aria-label={strings.documents} hidden={!shown}>
      <div class="column">
        <ViewHeader title={strings.documents} onRefresh={load} />
        {failure && <Problem title={strings.documentsFailed} failure={failure} />}
        {busy && !reply && <Busy>{strings.working}</Busy>}
        {reply?.total === 0 && (
          <Empty icon="documents">
            <h2>{strings.noCollection}</h2>
            <p>{strings.noCollectionHint}</p>
            <pre class="verbatim boxed">doornote index FOLDER --collection NAME</pre>
          </Empty>
        )}
        {reply?.data.map((collection) => (
          <CollectionCard
            key={collection.name}
            api={api}
            collection={collection}
            startsOpen={reply.total === 1}
            onOpen={onOpen}
          />
        ))}
      </div>
    </section>
  )
}
