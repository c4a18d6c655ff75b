import type { ComponentChildren } from 'preact'
import type { Status } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'

const TOOLS = ['web_search', 'fetch_url'] as const

/** What Explore may use, and the playground's model gets. */
export interface ToolSelection {
  tools: string[]
  collections: string[]
}

export const allowedTools = (status: Status) => TOOLS.filter((tool) => status.tools.includes(tool))

const toggled = (list: string[], name: string) =>
  list.includes(name) ? list.filter((each) => each !== name) : [...list, name]

interface Props {
  status: Status
  selection: ToolSelection
  onChange(selection: ToolSelection): void
}

export function Checklist({ status, selection, onChange }: Props) {
  const allowed = allowedTools(status)
  const maySearch = status.tools.includes('search_documents')
  const all = allowed.length > 0 && selection.tools.length === allowed.length
  const box = (list: keyof ToolSelection, name: string, label: ComponentChildren, disabled = false) => (
    <label key={name}>
      <input
        type="checkbox"
        disabled={disabled}
        checked={selection[list].includes(name)}
        onChange={() => onChange({ ...selection, [list]: toggled(selection[list], name) })}
      />
      <span>{label}</span>
    </label>
  )
  return (
    <div class="checklist">
      <fieldset>
        <legend>
          <span>{strings.tools}</span>{' '}
          <span aria-live="polite">{strings.enabled(selection.tools.length, TOOLS.length)}</span>
        </legend>
        <label>
          <input
            type="checkbox"
            disabled={allowed.length === 0}
            checked={all}
            indeterminate={!all && selection.tools.length > 0}
            onChange={() => onChange({ ...selection, tools: all ? [] : allowed })}
          />
          {strings.selectAll}
        </label>
        {TOOLS.map((tool) => {
          const hint = allowed.includes(tool) ? strings.toolHints[tool] : strings.notForKey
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
            <span>{strings.collections}</span>
          </legend>
          {status.collections.map((name) =>
            box('collections', name, maySearch ? name : `${name} (${strings.notForKey})`, !maySearch),
          )}
        </fieldset>
      )}
    </div>
  )
}
