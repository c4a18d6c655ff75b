import { useId } from 'preact/hooks'
import type { Status } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'
import { strings } from '../i18n/strings.ts'
import { defaultChoice, obstacleTo, sideFor } from './placements.ts'
import { type ModelChoice, PLACEMENTS } from './run-answer.ts'

interface Props {
  status: Status
  selection: ToolSelection
  choice: ModelChoice
  /** Set when two models are compared. */
  side: string | undefined
  onChange(choice: ModelChoice): void
}

export function ModelPicker({ status, selection, choice, side, onChange }: Props) {
  const id = useId()
  function pickModel({ currentTarget: { value: model } }: { currentTarget: { value: string } }) {
    const chosen = choice.placement !== defaultChoice(status, choice.model).placement
    onChange(chosen ? { ...choice, model } : defaultChoice(status, model))
  }
  const { placement: shown } = sideFor(choice, status, selection).choice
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
          value={shown}
          onChange={(event) =>
            onChange({ ...choice, placement: PLACEMENTS[event.currentTarget.selectedIndex] ?? 'none' })
          }
        >
          {PLACEMENTS.map((placement) => {
            const obstacle = obstacleTo({ ...choice, placement }, status, selection)
            return (
              <option key={placement} value={placement} disabled={obstacle !== undefined}>
                {strings.placements[placement]}
                {obstacle && ` (${strings.obstacles[obstacle]})`}
              </option>
            )
          })}
        </select>
      </label>
      {!side && <span class="hint">{strings.placementHints[shown]}</span>}
    </fieldset>
  )
}
