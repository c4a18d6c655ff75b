import { useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { createApi } from './api/client.ts'
import type { Status } from './api/types.ts'
import { useRequest } from './api/use-request.ts'
import { Brand, Shell } from './shell.tsx'
import { Form, textIn } from './ui/form.tsx'
import { Problem } from './ui/notices.tsx'
import { words } from './words/words.ts'

const STORED_KEY = 'doornote.key'

/** Asks for a key where the gateway needs one, and then shows the panel. */
export function Gate() {
  const [key, setKey] = useState(() => ({ value: sessionStorage.getItem(STORED_KEY) ?? '' }))
  const api = useMemo(() => createApi(key.value), [key])
  const [{ reply, failure }, start] = useRequest<{ status: Status; key: typeof key }>()
  const load = () => start(async (signal) => ({ status: await api.get<Status>('/status', signal), key }))
  // Before the next paint, or the last key's refusal would show for the new one, in a form about to be cleared.
  useLayoutEffect(() => void load(), [api])

  function enter(value: string) {
    sessionStorage.setItem(STORED_KEY, value)
    setKey({ value })
  }

  if (reply?.key === key) return <Shell api={api} status={reply.status} onChangeKey={() => enter('')} />
  if (!failure) return null
  return (
    <main class="gate">
      <Brand />
      {failure.code === 'invalid_api_key' ? (
        <Form class="card" onSubmit={(fields) => enter(textIn(fields, 'key'))}>
          <h2>{words.keyTitle}</h2>
          <p class="soft">{words.keyHint}</p>
          <label class="field">
            {words.apiKey}
            <input name="key" type="password" required autocomplete="off" ref={focus} />
          </label>
          {key.value && (
            <p role="alert" class="bad">
              {words.wrongKey}
            </p>
          )}
          <button type="submit" class="primary">
            {words.useKey}
          </button>
        </Form>
      ) : (
        <Problem title={words.statusFailed} failure={failure} onRetry={load} />
      )}
    </main>
  )
}

const focus = (input: HTMLInputElement | null) => input?.focus()
