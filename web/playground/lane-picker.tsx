import { useId } from 'preact/hooks'
import type { Status } from '../api/types.ts'
import { words } from '../words/words.ts'
import { type Lane, PLACEMENTS } from './run-answer.ts'

/** A lane that searches where the model's config says. */
export function laneFor(status: Status, model: string): Lane {
  const setting = status.models.find(({ name }) => name === model)?.web_search
  return { model, placement: setting === 'provider' ? 'provider' : setting === 'off' ? 'none' : 'gateway' }
}

interface Props {
  status: Status
  lane: Lane
  /** Where there are two lanes. */
  side: string | undefined
  onChange(lane: Lane): void
}

export function LanePicker({ status, lane, side, onChange }: Props) {
  const id = useId()
  const hostsSearch = (model: string) => status.models.find(({ name }) => name === model)?.provider_search ?? true
  function pickModel({ currentTarget: { value: model } }: { currentTarget: { value: string } }) {
    const chosen = lane.placement !== laneFor(status, lane.model).placement
    const keeps = chosen && (lane.placement !== 'provider' || hostsSearch(model))
    onChange(keeps ? { ...lane, model } : laneFor(status, model))
  }
  const models = status.models.map(({ name }) => <option key={name}>{name}</option>)
  return (
    <fieldset class="lane" aria-label={side && words.side(side)}>
      {side && <span class="side">{side}</span>}
      <label class="option" for={id}>
        <span>{words.model}</span>
        {status.serves_any_model ? (
          <input
            id={id}
            list={`${id}-names`}
            value={lane.model}
            placeholder="provider/name"
            spellcheck={false}
            onInput={pickModel}
          />
        ) : (
          <select id={id} value={lane.model} disabled={models.length === 0} onChange={pickModel}>
            {models}
          </select>
        )}
      </label>
      <datalist id={`${id}-names`}>{models}</datalist>
      <label class="option">
        <span>{words.placement}</span>
        <select
          value={lane.placement}
          onChange={(event) =>
            onChange({ ...lane, placement: PLACEMENTS[event.currentTarget.selectedIndex] ?? 'none' })
          }
        >
          {PLACEMENTS.map((placement) => (
            <option key={placement} value={placement} disabled={placement === 'provider' && !hostsSearch(lane.model)}>
              {words.placements[placement]}
            </option>
          ))}
        </select>
      </label>
      {!side && <span class="hint">{words.placementHints[lane.placement]}</span>}
    </fieldset>
  )
}
