import { useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import { strings } from '../i18n/strings.ts'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import { FetchTab } from './fetch-tab.tsx'
import { SearchTab } from './search-tab.tsx'

const TABS = { search: strings.search, fetch: strings.fetchUrl }

export function Explore({ api, collections }: { api: Api; collections: string[] }) {
  const [tab, setTab] = useState<keyof typeof TABS>('search')
  const [opened, setOpened] = useState<{ url: string }>()
  function open(url: string) {
    setOpened({ url })
    setTab('fetch')
  }
  return (
    <div class="column">
      <Tabs id="explore" class="tabs" label={strings.explore} names={TABS} selected={tab} onSelect={setTab} />
      <div {...panelOf('explore', 'search')} hidden={tab !== 'search'}>
        <SearchTab api={api} collections={collections} onOpen={open} />
      </div>
      <div {...panelOf('explore', 'fetch')} hidden={tab !== 'fetch'}>
        <FetchTab api={api} opened={opened} />
      </div>
    </div>
  )
}
