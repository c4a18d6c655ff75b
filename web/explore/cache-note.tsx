import { useEffect, useState } from 'preact/hooks'
import { fromNow } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'

interface Props {
  reply: { cached: boolean; retrieved_at: string }
  refreshLabel: string
  onRefresh(): void
}

export function CacheNote({ reply, refreshLabel, onRefresh }: Props) {
  const [, setNow] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 5000)
    return () => clearInterval(timer)
  }, [])
  if (!reply.cached) return <span>{strings.notCached}</span>
  return (
    <>
      <span class="chip warm" aria-live="off">
        {strings.cachedAt(fromNow(reply.retrieved_at, 'past'))}
      </span>
      <button type="button" class="link" onClick={onRefresh}>
        {refreshLabel}
      </button>
    </>
  )
}
