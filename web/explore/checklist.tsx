import type { ComponentChildren } from 'preact'
import type { Status } from '../api/types.ts'
import { words } from '../words/words.ts'

const TOOLS = ['web_search', 'fetch_url'] as const

/** What the playground's model gets. */
export interface Ticked {
  tools: string[]
  collections: string[]
}

export const allowedTools = (status: Status) => TOOLS.filter((tool) => status.tools.includes(tool))

const toggled = (list: string[], name: string) =>
  list.includes(name) ? list.filter((each) => each !== name) : [...list, name]

interface Props {
  status: Status
  ticked: Ticked
  onChange(ticked: Ticked): void
}

export function Checklist({ status, ticked, onChange }: Props) {
  const allowed = allowedTools(status)
  const all = allowed.length > 0 && ticked.tools.length === allowed.length
  const box = (list: keyof Ticked, name: string, label: ComponentChildren, disabled = false) => (
    <label key={name}>
      <input
        type="checkbox"
        disabled={disabled}
        checked={ticked[list].includes(name)}
        onChange={() => onChange({ ...ticked, [list]: toggled(ticked[list], name) })}
      />
      <span>{label}</span>
    </label>
  )
  return (
    <div class="checklist">
      <fieldset>
        <legend>
          <span>{words.tools}</span> <span aria-live="polite">{words.enabled(ticked.tools.length, TOOLS.length)}</span>
        </legend>
        <label>
          <input
            type="checkbox"
            disabled={allowed.length === 0}
            checked={all}
            indeterminate={!all && ticked.tools.length > 0}
            onChange={() => onChange({ ...ticked, tools: all ? [] : allowed })}
          />
          {words.selectAll}
        </label>
        {TOOLS.map((tool) => {
          const hint = allowed.includes(tool) ? words.toolHints[tool] : words.notForKey
          const label = (
            <>
              <code>{tool}</code> <small>{hint}</small>
            </>
          )
          return box('tools', tool, label, !allowed.includes(tool))
        })}
      </fieldset>
      {status.collections.length > 0 && (
        <fieldset>
          <legend>
            <span>{words.collections}</span>
          </legend>
          {status.collections.map((name) => box('collections', name, name))}
        </fieldset>
      )}
    </div>
  )
}
