interface Props<Name extends string> {
  /** The prefix of the ids that link each tab to its panel. */
  id: string
  label: string
  class: 'tabs' | 'segments'
  names: Record<Name, string>
  selected: Name
  onSelect(name: NoInfer<Name>): void
}

export const panelOf = (id: string, name: string) =>
  ({ role: 'tabpanel', id: `${id}-${name}-panel`, 'aria-labelledby': `${id}-${name}` }) as const

export function Tabs<Name extends string>({ id, label, names, selected, onSelect, ...rest }: Props<Name>) {
  const all = Object.keys(names) as Name[]
  function onKeyDown(event: KeyboardEvent) {
    const at = all.indexOf(selected)
    const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: (at + 1) % all.length, Home: 0, End: -1 }
    const move = moves[event.key]
    const next = move === undefined ? undefined : all.at(move)
    if (!next) return
    event.preventDefault()
    onSelect(next)
    document.getElementById(`${id}-${next}`)?.focus()
  }
  return (
    <div {...rest} role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {all.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          id={`${id}-${name}`}
          aria-selected={name === selected}
          aria-controls={name === selected ? panelOf(id, name).id : undefined}
          tabIndex={name === selected ? 0 : -1}
          onClick={() => onSelect(name)}
        >
          {names[name]}
        </button>
      ))}
    </div>
  )
}
