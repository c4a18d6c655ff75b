import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { strings } from '../i18n/strings.ts'
import { Icon } from './icon.tsx'

interface Props {
  label: string
  header: ComponentChildren
  children: ComponentChildren
  onClose(): void
}

/** A modal dialog, open for as long as it is mounted. */
export function Dialog({ label, header, children, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} class="card" aria-label={label} onClose={onClose}>
      <header>
        {header}
        <button type="button" class="quiet" aria-label={strings.close} onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  )
}
