import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Status } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'
import { strings } from '../i18n/strings.ts'
import { Form } from '../ui/form.tsx'
import { Icon } from '../ui/icon.tsx'
import { Empty } from '../ui/notices.tsx'
import { AnswerView } from './answer-view.tsx'
import { defaultChoice, ModelPicker } from './model-picker.tsx'
import type { ModelChoice } from './run-answer.ts'
import { type Turn, useChat } from './use-chat.ts'

const sideOf = (index: number, choices: number) => (choices > 1 ? 'AB'[index] : undefined)

interface Props {
  api: Api
  status: Status
  selection: ToolSelection
  /** Shown first in the bottom toolbar. */
  children: ComponentChildren
}

export function Playground({ api, status, selection, children }: Props) {
  const [choices, setChoices] = useState([defaultChoice(status, status.models[0]?.name ?? '')])
  const [draft, setDraft] = useState('')
  const { turns, busy, ask, stop, clear } = useChat(api)
  const hasModels = choices.every(({ model }) => model.trim())

  function send() {
    if (busy || !hasModels || !draft.trim()) return
    ask(
      draft.trim(),
      choices.map((choice) => ({ ...choice, model: choice.model.trim() })),
      selection,
    )
    setDraft('')
  }

  function toggleCompare() {
    const opposite = (choice: ModelChoice): ModelChoice => ({
      ...choice,
      placement: choice.placement === 'none' ? 'gateway' : 'none',
    })
    setChoices(choices.length > 1 ? choices.slice(0, 1) : [...choices, ...choices.map(opposite)])
  }

  return (
    <>
      <div class="model-pickers">
        {choices.map((choice, index) => (
          <ModelPicker
            key={index}
            status={status}
            choice={choice}
            side={sideOf(index, choices.length)}
            onChange={(changed) => setChoices(choices.with(index, changed))}
          />
        ))}
      </div>
      <Conversation turns={turns} status={status} />
      <p class="unseen" role="status">
        {busy ? strings.working : turns.at(-1)?.answers.every(({ state }) => state === 'done') && strings.answered}
      </p>
      <Form class="composer" onSubmit={send}>
        <textarea
          rows={1}
          value={draft}
          aria-label={strings.message}
          placeholder={strings.messagePlaceholder}
          onInput={(event) => setDraft(event.currentTarget.value)}
        />
        <div class="toolbar">
          {children}
          <button type="button" class="quiet" aria-pressed={choices.length > 1} onClick={toggleCompare}>
            <Icon name="compare" />
            <span>{strings.compare}</span>
          </button>
          <button type="button" class="quiet" disabled={turns.length === 0} onClick={clear}>
            <Icon name="plus" />
            <span>{strings.newChat}</span>
          </button>
          <button type="button" class="primary" disabled={!busy && !hasModels} onClick={busy ? stop : send}>
            <Icon name={busy ? 'stop' : 'send'} />
            {busy ? strings.stop : strings.send}
          </button>
        </div>
      </Form>
    </>
  )
}

/** How near the end the reader must be for the view to follow a growing answer. */
const FOLLOW_PIXELS = 40

function Conversation({ turns, status }: { turns: Turn[]; status: Status }) {
  const scroller = useRef<HTMLElement>(null)
  const seen = useRef({ turns: 0, height: 0 })
  useLayoutEffect(() => {
    const element = scroller.current
    if (!element) return
    const wasAtEnd = element.scrollTop + element.clientHeight > seen.current.height - FOLLOW_PIXELS
    if (wasAtEnd || turns.length !== seen.current.turns) element.scrollTop = element.scrollHeight
    seen.current = { turns: turns.length, height: element.scrollHeight }
  }, [turns])

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="conversation" ref={scroller} aria-label={strings.conversation} tabIndex={0}>
      {turns.map((turn, index) => (
        <TurnView key={index} turn={turn} needsKey={status.key.required} />
      ))}
      {turns.length === 0 && status.models.length === 0 && <NoModel canType={status.serves_any_model} />}
      {turns.length === 0 && status.models.length > 0 && (
        <Empty icon="playground">
          <h2>{strings.chatEmpty}</h2>
          <p>{strings.chatHint}</p>
        </Empty>
      )}
    </section>
  )
}

function TurnView({ turn, needsKey }: { turn: Turn; needsKey: boolean }) {
  const { question, answers } = turn
  // Preact skips an unchanged element, so streaming stays fast in a long chat.
  return useMemo(
    () => (
      <div class={answers.length > 1 ? 'turn paired' : 'turn'}>
        <h2 class="question">{question}</h2>
        {answers.map((answer, index) => (
          <AnswerView key={index} answer={answer} side={sideOf(index, answers.length)} needsKey={needsKey} />
        ))}
      </div>
    ),
    [turn],
  )
}

const NoModel = ({ canType }: { canType: boolean }) => (
  <div class="card no-model">
    <h2>{strings.noModel}</h2>
    <p>{strings.noModelCommand}</p>
    <pre class="verbatim boxed">npm start -- --model ollama/qwen3</pre>
    <p>{strings.noModelConfig}</p>
    <pre class="verbatim boxed">{'models:\n  qwen:\n    model: ollama/qwen3'}</pre>
    {canType && <p>{strings.noModelTyped}</p>}
  </div>
)
