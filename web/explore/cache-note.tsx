import { useEffect, useState } from 'preact/hooks'
import { fromNow } from '../words/figures.ts'
import { words } from '../words/words.ts'

interface Props {
  reply: { cached: boolean; retrieved_at: string }
  afresh: string
  onAfresh(): void
}

export function CacheNote({ reply, afresh, onAfresh }: Props) {
  const [, setNow] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 5000)
    return () => clearInterval(timer)
  }, [])
  if (!reply.cached) return <span>{words.notCached}</span>
  return (
    <>
      <span class="chip warm" aria-live="off">
        {words.cachedAt(fromNow(reply.retrieved_at, 'past'))}
      </span>
      <button type="button" class="link" onClick={onAfresh}>
        {afresh}
      </button>
    </>
  )
}
