import { useEffect, useState } from 'preact/hooks'
import { strings } from '../i18n/strings.ts'
import { Icon } from './icon.tsx'

const SHOWN_MS = 2000

async function copy(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text)
  // A gateway on a plain http address has no Clipboard API.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  document.addEventListener('copy', fill, { once: true })
  if (!document.execCommand('copy')) throw new Error('The browser refused to copy.')
}

export function CopyButton({ text }: { text: string }) {
  const [state, setState] = useState<'copy' | 'copied' | 'copyFailed'>('copy')
  useEffect(() => {
    const timer = setTimeout(setState, SHOWN_MS, 'copy')
    return () => clearTimeout(timer)
  }, [state])
  const onClick = () =>
    copy(text).then(
      () => setState('copied'),
      () => setState('copyFailed'),
    )
  return (
    <button type="button" class="quiet" onClick={onClick}>
      <Icon name={state === 'copied' ? 'check' : 'copy'} />
      <span aria-live="polite">{strings[state]}</span>
    </button>
  )
}
