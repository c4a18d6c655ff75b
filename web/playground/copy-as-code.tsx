import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { API_URL } from '../api/client.ts'
import type { ChatRequest } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Icon } from '../ui/icon.tsx'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import { snippetsOf } from './snippets.ts'

const LANGUAGES = { curl: 'curl', python: 'Python', typescript: 'TypeScript' }

interface Props {
  request: ChatRequest
  needsKey: boolean
}

export function CopyAsCode(props: Props) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <button type="button" class="quiet" onClick={() => setOpen(true)}>
        <Icon name="code" />
        {strings.copyAsCode}
      </button>
      {open && <CodeDialog {...props} onClose={() => setOpen(false)} />}
    </>
  )
}

function CodeDialog({ request, needsKey, onClose }: Props & { onClose(): void }) {
  const id = useId()
  const dialog = useRef<HTMLDialogElement>(null)
  const [language, setLanguage] = useState<keyof typeof LANGUAGES>('curl')
  useLayoutEffect(() => dialog.current?.showModal(), [])
  const code = snippetsOf(request, API_URL, needsKey)[language]
  return (
    <dialog ref={dialog} class="card" aria-label={strings.copyAsCode} onClose={onClose}>
      <header>
        <Tabs
          id={id}
          class="segments"
          label={strings.codeLanguage}
          names={LANGUAGES}
          selected={language}
          onSelect={setLanguage}
        />
        <CopyButton text={code} />
        <button type="button" class="quiet" aria-label={strings.close} onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </header>
      {request.tools && <p class="soft">{strings.clientCode}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div {...panelOf(id, language)} tabIndex={0}>
        <pre class="verbatim boxed">{code}</pre>
      </div>
    </dialog>
  )
}
