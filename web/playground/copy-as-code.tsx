import { useId, useState } from 'preact/hooks'
import { API_URL } from '../api/client.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Icon } from '../ui/icon.tsx'
import { panelOf, Tabs } from '../ui/tabs.tsx'
import type { FirstRequest } from './run-answer.ts'
import { snippetsOf } from './snippets.ts'

const LANGUAGES = { curl: 'curl', python: 'Python', typescript: 'TypeScript' }

interface Props {
  request: FirstRequest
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
  const [language, setLanguage] = useState<keyof typeof LANGUAGES>('curl')
  const code = snippetsOf(request, API_URL, needsKey)[language]
  const header = (
    <>
      <Tabs
        id={id}
        class="segments"
        label={strings.codeLanguage}
        names={LANGUAGES}
        selected={language}
        onSelect={setLanguage}
      />
      <CopyButton text={code} />
    </>
  )
  return (
    <Dialog label={strings.copyAsCode} header={header} onClose={onClose}>
      <p class="soft">
        {language === 'curl' && request.loop ? strings.needsJq : strings.runWith[language]}{' '}
        {needsKey && strings.needsKey}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div {...panelOf(id, language)} tabIndex={0}>
        <pre class="verbatim boxed">{code}</pre>
      </div>
    </Dialog>
  )
}
