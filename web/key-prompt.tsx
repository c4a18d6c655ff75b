import { useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { createApi } from './api/client.ts'
import type { Status } from './api/types.ts'
import { useRequest } from './api/use-request.ts'
import { strings } from './i18n/strings.ts'
import { Brand, Shell } from './shell.tsx'
import { Form, textIn } from './ui/form.tsx'
import { Problem } from './ui/notices.tsx'

const STORED_KEY = 'doornote.key'

/** Asks for a key where the gateway needs one, and then shows the panel. */
export function KeyPrompt() {
  const [key, setKey] = useState(() => ({ value: sessionStorage.getItem(STORED_KEY) ?? '' }))
  const api = useMemo(() => createApi(key.value), [key])
  const [{ reply, failure }, start] = useRequest<{ status: Status; key: typeof key }>()
  const load = () => start(async (signal) => ({ status: await api.get<Status>('/status', signal), key }))
  // A layout effect, so that the previous key's error is never painted for the new key.
  useLayoutEffect(() => void load(), [api])

  function enter(value: string) {
    sessionStorage.setItem(STORED_KEY, value)
    setKey({ value })
  }

  if (reply?.key === key) return <Shell api={api} status={reply.status} onChangeKey={() => enter('')} />
  if (!failure) return null
  return (
    <main class="key-prompt">
      <Brand />
      {failure.code === 'invalid_api_key' ? (
        <Form class="card" onSubmit={(fields) => enter(textIn(fields, 'key'))}>
          <h2>{strings.keyTitle}</h2>
          <p class="soft">{strings.keyHint}</p>
          <label class="field">
            {strings.apiKey}
            <input name="key" type="password" required autocomplete="off" ref={focus} />
          </label>
          {key.value && (
            <p role="alert" class="bad">
              {strings.wrongKey}
            </p>
          )}
          <button type="submit" class="primary">
            {strings.useKey}
          </button>
        </Form>
      ) : (
        <>
          <Problem title={strings.statusFailed} failure={failure} onRetry={load} />
          {key.value && (
            <button type="button" onClick={() => enter('')}>
              {strings.changeKey}
            </button>
          )}
        </>
      )}
    </main>
  )
}

const focus = (input: HTMLInputElement | null) => input?.focus()
