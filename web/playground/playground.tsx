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
import { ModelPicker } from './model-picker.tsx'
import { defaultChoice, sideFor } from './placements.ts'
import type { ModelChoice } from './run-answer.ts'
import { PageReader } from './source-dialog.tsx'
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
  // Side B's choice is kept while Compare is off.
  const [kept, setKept] = useState([defaultChoice(status, status.models[0]?.name ?? '')])
  const [comparing, setComparing] = useState(false)
  const [draft, setDraft] = useState('')
  const { turns, busy, ask, retry, stop, clear } = useChat(api)
  const choices = comparing ? kept : kept.slice(0, 1)
  const sides = kept.map((choice) => sideFor(choice, status, selection))
  const hasModels = choices.every(({ model }) => model.trim())

  function send() {
    if (busy || !hasModels || !draft.trim()) return
    ask(draft.trim(), sides.slice(0, choices.length))
    setDraft('')
  }

  /** With the side's present choice, which the user may have changed to mend the failure. */
  function retrySide(column: number) {
    const side = sides[column]
    if (side) retry(column, side)
  }

  function toggleCompare() {
    const opposite = (choice: ModelChoice): ModelChoice => ({
      ...choice,
      placement: choice.placement === 'none' ? 'gateway' : 'none',
    })
    if (kept.length === 1) setKept([...kept, ...kept.map(opposite)])
    setComparing(!comparing)
  }

  return (
    <>
      <div class="model-pickers">
        {choices.map((choice, index) => (
          <ModelPicker
            key={index}
            status={status}
            selection={selection}
            choice={choice}
            side={sideOf(index, choices.length)}
            onChange={(changed) => setKept(kept.with(index, changed))}
          />
        ))}
      </div>
      <PageReader.Provider value={status.tools.includes('fetch_url') ? api : undefined}>
        <Conversation turns={turns} status={status} onRetry={retrySide} />
      </PageReader.Provider>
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
          <button type="button" class="quiet" aria-pressed={comparing} onClick={toggleCompare}>
            <Icon name="compare" />
            <span>{strings.compare}</span>
          </button>
          <button type="button" class="quiet" disabled={turns.length === 0} onClick={clear}>
            <Icon name="plus" />
            <span>{strings.newChat}</span>
          </button>
          {/* Stop has a place of its own, so that the second click of a double click cannot land on it. */}
          {busy && (
            <button type="button" class="stop" onClick={stop}>
              <Icon name="stop" />
              <span>{strings.stop}</span>
            </button>
          )}
          <button type="button" class="primary" disabled={!hasModels} aria-disabled={busy || undefined} onClick={send}>
            <Icon name="send" />
            {strings.send}
          </button>
        </div>
      </Form>
    </>
  )
}

/** How near the end the reader must be for the view to follow a growing answer. */
const FOLLOW_PIXELS = 40

type OnRetry = (column: number) => void

function Conversation({ turns, status, onRetry }: { turns: Turn[]; status: Status; onRetry: OnRetry }) {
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
        <TurnView
          key={index}
          turn={turn}
          needsKey={status.key.required}
          onRetry={turn === turns.at(-1) ? onRetry : undefined}
        />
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

function TurnView({ turn, needsKey, onRetry }: { turn: Turn; needsKey: boolean; onRetry: OnRetry | undefined }) {
  const { question, answers } = turn
  // Preact skips an unchanged element, so streaming stays fast in a long chat.
  return useMemo(
    () => (
      <div class={answers.length > 1 ? 'turn paired' : 'turn'}>
        <h2 class="question">{question}</h2>
        {answers.map((answer, index) => (
          <AnswerView
            key={index}
            answer={answer}
            side={sideOf(index, answers.length)}
            needsKey={needsKey}
            onRetry={onRetry && (() => onRetry(index))}
          />
        ))}
      </div>
    ),
    [turn, onRetry],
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
