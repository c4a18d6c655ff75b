import { useId } from 'preact/hooks'
import type { Status } from '../api/types.ts'
import { strings } from '../i18n/strings.ts'
import { type ModelChoice, PLACEMENTS } from './run-answer.ts'

/** The model with the search placement from its config. */
export function defaultChoice(status: Status, model: string): ModelChoice {
  const setting = status.models.find(({ name }) => name === model)?.web_search
  return { model, placement: setting === 'provider' ? 'provider' : setting === 'off' ? 'none' : 'gateway' }
}

interface Props {
  status: Status
  choice: ModelChoice
  /** Set when two models are compared. */
  side: string | undefined
  onChange(choice: ModelChoice): void
}

export function ModelPicker({ status, choice, side, onChange }: Props) {
  const id = useId()
  const hostsSearch = (model: string) => status.models.find(({ name }) => name === model)?.provider_search ?? true
  function pickModel({ currentTarget: { value: model } }: { currentTarget: { value: string } }) {
    const chosen = choice.placement !== defaultChoice(status, choice.model).placement
    const keeps = chosen && (choice.placement !== 'provider' || hostsSearch(model))
    onChange(keeps ? { ...choice, model } : defaultChoice(status, model))
  }
  const models = status.models.map(({ name }) => <option key={name}>{name}</option>)
  return (
    <fieldset class="model-picker" aria-label={side && strings.side(side)}>
      {side && <span class="side">{side}</span>}
      <label class="option" for={id}>
        <span>{strings.model}</span>
        {status.serves_any_model ? (
          <input
            id={id}
            list={`${id}-names`}
            value={choice.model}
            placeholder="provider/name"
            spellcheck={false}
            onInput={pickModel}
          />
        ) : (
          <select id={id} value={choice.model} disabled={models.length === 0} onChange={pickModel}>
            {models}
          </select>
        )}
      </label>
      <datalist id={`${id}-names`}>{models}</datalist>
      <label class="option">
        <span>{strings.placement}</span>
        <select
          value={choice.placement}
          onChange={(event) =>
            onChange({ ...choice, placement: PLACEMENTS[event.currentTarget.selectedIndex] ?? 'none' })
          }
        >
          {PLACEMENTS.map((placement) => (
            <option key={placement} value={placement} disabled={placement === 'provider' && !hostsSearch(choice.model)}>
              {strings.placements[placement]}
            </option>
          ))}
        </select>
      </label>
      {!side && <span class="hint">{strings.placementHints[choice.placement]}</span>}
    </fieldset>
  )
}
