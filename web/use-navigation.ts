import { useEffect, useState } from 'preact/hooks'

export const VIEWS = ['explore', 'playground', 'documents', 'status'] as const

export type ExploreTab = 'search' | 'fetch'

/** A result or a file that the user wants read. */
export interface Opened {
  url: string
  isDocument: boolean
}

const viewInAddress = () => VIEWS.find((view) => location.hash === `#${view}`) ?? 'explore'

export type Navigation = ReturnType<typeof useNavigation>

/** The view is in the address, and Explore's tab in the history's state, so that Back undoes an `open`. */
export function useNavigation() {
  const [view, setView] = useState(viewInAddress)
  const [tab, setTab] = useState<ExploreTab>('search')
  const [opened, setOpened] = useState<Opened>()
  function follow() {
    setView(viewInAddress())
    if (history.state?.tab) setTab(history.state.tab)
  }
  useEffect(() => {
    addEventListener('popstate', follow)
    return () => removeEventListener('popstate', follow)
  }, [])

  return {
    view,
    tab,
    opened,
    selectTab(selected: ExploreTab) {
      history.replaceState({ tab: selected }, '')
      follow()
    },
    open(target: Opened) {
      history.replaceState({ tab }, '')
      // The playground has Explore in its drawer.
      history.pushState({ tab: 'fetch' }, '', view === 'playground' ? '#playground' : '#explore')
      setOpened(target)
      follow()
    },
  }
}
