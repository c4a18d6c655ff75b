import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from './api/client.ts'
import type { Status } from './api/types.ts'
import { useLiveStatus } from './api/use-live-status.ts'
import { DocumentsView } from './documents/documents-view.tsx'
import { allowedTools, Checklist, type ToolSelection } from './explore/checklist.tsx'
import { Explore } from './explore/explore.tsx'
import { strings } from './i18n/strings.ts'
import logo from './logo.svg'
import { Playground } from './playground/playground.tsx'
import { StatusView } from './status/status-view.tsx'
import { Icon } from './ui/icon.tsx'
import { useNavigation, VIEWS } from './use-navigation.ts'

export const Brand = () => (
  <h1 class="brand">
    <img src={logo} alt="" width={26} height={26} />
    <span>Doornote</span>
  </h1>
)

/** The frame around the views. All but Status stay mounted, so that leaving one loses nothing. */
export function Shell({ api, status: first, onChangeKey }: { api: Api; status: Status; onChangeKey(): void }) {
  const [status, refreshStatus] = useLiveStatus(api, first)
  const navigation = useNavigation()
  const { view } = navigation
  const [ticked, setSelection] = useState<ToolSelection>({ tools: allowedTools(status), collections: [] })
  const selection = { ...ticked, collections: ticked.collections.filter((name) => status.collections.includes(name)) }
  const [drawerOpen, setDrawerOpen] = useState(false)
  const opener = useRef<HTMLButtonElement>(null)
  const explore = useRef<HTMLElement>(null)
  const inDrawer = drawerOpen && view === 'playground'

  useEffect(() => {
    if (!drawerOpen) return
    explore.current?.focus()
    return () => opener.current?.focus()
  }, [drawerOpen])

  const checklist = <Checklist status={status} selection={selection} onChange={setSelection} />
  return (
    <div class="shell">
      <header class="rail">
        <Brand />
        <nav aria-label={strings.views}>
          {VIEWS.map((each) => (
            <a key={each} href={`#${each}`} aria-current={each === view ? 'page' : undefined}>
              <Icon name={each} />
              {strings[each]}
            </a>
          ))}
        </nav>
        {!inDrawer && checklist}
        {status.key.required && (
          <div class="key">
            <span>
              {status.key.name} {status.key.admin && <span class="chip">{strings.admin}</span>}
            </span>
            <button type="button" class="link" onClick={onChangeKey}>
              {strings.changeKey}
            </button>
          </div>
        )}
      </header>
      <main class={inDrawer ? 'with-drawer' : undefined}>
        <section class="playground" aria-label={strings.playground} hidden={view !== 'playground'}>
          <Playground api={api} status={status} selection={selection}>
            <button type="button" ref={opener} aria-expanded={inDrawer} onClick={() => setDrawerOpen(!drawerOpen)}>
              <Icon name="globe" />
              {strings.webSearch}
            </button>
          </Playground>
        </section>
        <section
          ref={explore}
          class="explore"
          tabIndex={-1}
          aria-label={inDrawer ? strings.webSearch : strings.explore}
          hidden={view !== 'explore' && !inDrawer}
          onKeyDown={(event) => inDrawer && event.key === 'Escape' && !event.isComposing && setDrawerOpen(false)}
        >
          {inDrawer && (
            <div class="drawer-head">
              <h2>{strings.webSearch}</h2>
              <button type="button" class="quiet" aria-label={strings.close} onClick={() => setDrawerOpen(false)}>
                <Icon name="close" />
              </button>
              {checklist}
            </div>
          )}
          <Explore api={api} status={status} selection={selection} navigation={navigation} />
        </section>
        <DocumentsView api={api} status={status} navigation={navigation} onLoad={refreshStatus} />
        {view === 'status' && <StatusView api={api} />}
      </main>
    </div>
  )
}
