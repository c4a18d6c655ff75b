import type { ComponentChildren } from 'preact'

/** Safari ends an IME composition before it reports the key, so only this key code identifies it. */
const COMPOSING = 229

export const textIn = (fields: FormData, name: string) => String(fields.get(name) ?? '').trim()

interface Props {
  class: string
  children: ComponentChildren
  onSubmit(fields: FormData): void
}

/** Enter submits from any text field, unless it only confirms a Korean syllable. Shift+Enter breaks a line. */
export function Form({ onSubmit, ...rest }: Props) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit(new FormData(event.currentTarget))
      }}
      onKeyDown={(event) => {
        const inText = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement
        if (event.key !== 'Enter' || event.shiftKey || !inText) return
        event.preventDefault()
        if (!event.isComposing && event.keyCode !== COMPOSING) event.currentTarget.requestSubmit()
      }}
    />
  )
}
