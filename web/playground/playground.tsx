import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Status } from '../api/types.ts'
import type { Ticked } from '../explore/checklist.tsx'
import { Form } from '../ui/form.tsx'
import { Icon } from '../ui/icon.tsx'
import { Empty } from '../ui/notices.tsx'
import { words } from '../words/words.ts'
import { AnswerView } from './answer-view.tsx'
import { LanePicker, laneFor } from './lane-picker.tsx'
import type { Lane } from './run-answer.ts'
import { type Turn, useChat } from './use-chat.ts'

const sideOf = (index: number, lanes: number) => (lanes > 1 ? 'AB'[index] : undefined)

interface Props {
  api: Api
  status: Status
  ticked: Ticked
  /** Leads the bottom toolbar. */
  children: ComponentChildren
}

export function Playground({ api, status, ticked, children }: Props) {
  const [lanes, setLanes] = useState([laneFor(status, status.models[0]?.name ?? '')])
  const [draft, setDraft] = useState('')
  const { turns, busy, ask, stop, clear } = useChat(api)
  const hasModels = lanes.every(({ model }) => model.trim())

  function send() {
    if (busy || !hasModels || !draft.trim()) return
    ask(
      draft.trim(),
      lanes.map((lane) => ({ ...lane, model: lane.model.trim() })),
      ticked,
    )
    setDraft('')
  }

  function toggleCompare() {
    const opposite = (lane: Lane): Lane => ({ ...lane, placement: lane.placement === 'none' ? 'gateway' : 'none' })
    setLanes(lanes.length > 1 ? lanes.slice(0, 1) : [...lanes, ...lanes.map(opposite)])
  }

  return (
    <>
      <div class="lanes">
        {lanes.map((lane, index) => (
          <LanePicker
            key={index}
            status={status}
            lane={lane}
            side={sideOf(index, lanes.length)}
            onChange={(changed) => setLanes(lanes.with(index, changed))}
          />
        ))}
      </div>
      <Conversation turns={turns} status={status} />
      <p class="unseen" role="status">
        {busy ? words.working : turns.at(-1)?.answers.every(({ state }) => state === 'done') && words.answered}
      </p>
      <Form class="composer" onSubmit={send}>
        <textarea
          rows={1}
          value={draft}
          aria-label={words.message}
          placeholder={words.messagePlaceholder}
          onInput={(event) => setDraft(event.currentTarget.value)}
        />
        <div class="toolbar">
          {children}
          <button type="button" class="quiet" aria-pressed={lanes.length > 1} onClick={toggleCompare}>
            <Icon name="compare" />
            <span>{words.compare}</span>
          </button>
          <button type="button" class="quiet" disabled={turns.length === 0} onClick={clear}>
            <Icon name="plus" />
            <span>{words.newChat}</span>
          </button>
          <button type="button" class="primary" disabled={!busy && !hasModels} onClick={busy ? stop : send}>
            <Icon name={busy ? 'stop' : 'send'} />
            {busy ? words.stop : words.send}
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
    <section class="conversation" ref={scroller} aria-label={words.conversation} tabIndex={0}>
      {turns.map((turn, index) => (
        <TurnView key={index} turn={turn} needsKey={status.key.required} />
      ))}
      {turns.length === 0 && status.models.length === 0 && <NoModel canType={status.serves_any_model} />}
      {turns.length === 0 && status.models.length > 0 && (
        <Empty icon="playground">
          <h2>{words.chatEmpty}</h2>
          <p>{words.chatHint}</p>
        </Empty>
      )}
    </section>
  )
}

function TurnView({ turn, needsKey }: { turn: Turn; needsKey: boolean }) {
  const { question, answers } = turn
  // The same element again is not drawn again, so a long chat streams as lightly as a new one.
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
    <h2>{words.noModel}</h2>
    <p>{words.noModelCommand}</p>
    <pre class="verbatim boxed">npm start -- --model ollama/qwen3</pre>
    <p>{words.noModelConfig}</p>
    <pre class="verbatim boxed">{'models:\n  qwen:\n    model: ollama/qwen3'}</pre>
    {canType && <p>{words.noModelTyped}</p>}
  </div>
)
