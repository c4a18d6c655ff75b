import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Status } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import type { Navigation, Opened } from '../use-navigation.ts'
import type { ToolSelection } from './checklist.tsx'
import { FetchTab } from './fetch-tab.tsx'
import { SearchTab } from './search-tab.tsx'

const TABS = { search: strings.search, fetch: strings.fetchUrl }

interface Props {
  api: Api
  status: Status
  selection: ToolSelection
  navigation: Navigation
}

export function Explore({ api, status, selection, navigation: { tab, opened, selectTab, open } }: Props) {
  const column = useRef<HTMLDivElement>(null)
  /** Where the reader was among the results when one was opened. */
  const place = useRef<{ top: number; button: HTMLElement } | undefined>(undefined)
  function openResult(target: Opened, button: HTMLElement) {
    place.current = { top: column.current?.parentElement?.scrollTop ?? 0, button }
    open(target)
  }
  useLayoutEffect(() => {
    if (tab !== 'search' || !place.current) return
    column.current?.parentElement?.scrollTo({ top: place.current.top })
    place.current.button.focus({ preventScroll: true })
    place.current = undefined
  }, [tab])

  const onOpen = status.tools.includes('fetch_url') ? openResult : undefined
  return (
    <div class="column" ref={column}>
      <Tabs id="explore" class="tabs" label={strings.explore} names={TABS} selected={tab} onSelect={selectTab} />
      <div {...panelOf('explore', 'search')} hidden={tab !== 'search'}>
        <SearchTab api={api} selection={selection} onOpen={onOpen} />
      </div>
      <div {...panelOf('explore', 'fetch')} hidden={tab !== 'fetch'}>
        <FetchTab api={api} opened={opened} readsWeb={selection.tools.includes('fetch_url')} />
      </div>
    </div>
  )
}
