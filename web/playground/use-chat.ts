import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Message, Step } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'
import { type Answer, type ModelChoice, newAnswer, runAnswer } from './run-answer.ts'

export interface Turn {
  question: string
  /** One for each side. */
  answers: Answer[]
}

/** Renders are batched: one for all tokens that arrive in this time. */
const RENDER_INTERVAL_MS = 40

/**
 * Each side continues from its own answers, or from the first side's where it has none. A question with no answer
 * joins the next one, since some servers refuse two of the user's messages in a row.
 */
function historyOf(turns: readonly Turn[], column: number, { placement }: ModelChoice, question: string) {
  const messages: Message[] = []
  const steps: Step[] = []
  let unanswered = ''
  let state: string | undefined
  for (const turn of turns) {
    const answer = turn.answers[column] ?? turn.answers[0]
    if (!answer?.text.trim()) {
      unanswered += `${turn.question}\n\n`
      continue
    }
    // The gateway restores its own turns' sources from their text. The browser's loop must send its own again.
    const loop = placement === 'client' ? answer.loop : undefined
    messages.push(
      { role: 'user', content: unanswered + turn.question },
      ...(loop?.messages ?? [{ role: 'assistant', content: answer.text }]),
    )
    steps.push(...answer.steps)
    unanswered = ''
    state = loop?.state ?? state
  }
  messages.push({ role: 'user', content: unanswered + question })
  return { messages, steps, state }
}

/** What one side asks with. */
export interface Side {
  choice: ModelChoice
  selection: ToolSelection
}

export function useChat(api: Api) {
  const [turns, setTurns] = useState<Turn[]>([])
  /** One for each side of the last turn. */
  const running = useRef<AbortController[]>([])
  function stop() {
    for (const controller of running.current) controller.abort()
  }
  useEffect(() => stop, [])

  function start(earlier: readonly Turn[], question: string, column: number, { choice, selection }: Side): Answer {
    const controller = new AbortController()
    running.current[column] = controller
    const { messages, steps, state } = historyOf(earlier, column, choice, question)
    const answer = newAnswer(choice, steps)
    let due = false
    function onChange() {
      if (due) return
      due = true
      setTimeout(() => {
        due = false
        if (running.current[column] === controller) show(column, { ...answer })
      }, RENDER_INTERVAL_MS)
    }
    runAnswer({ api, answer, state, signal: controller.signal, onChange }, messages, selection)
    return { ...answer }
  }

  const show = (column: number, answer: Answer) =>
    setTurns((all) => {
      const last = all.at(-1)
      return last ? all.with(-1, { ...last, answers: last.answers.with(column, answer) }) : all
    })

  function ask(question: string, sides: readonly Side[]) {
    running.current = []
    setTurns([...turns, { question, answers: sides.map((side, column) => start(turns, question, column, side)) }])
  }

  /** Runs one side of the last turn again. */
  function retry(column: number, side: Side) {
    const last = turns.at(-1)
    if (last) show(column, start(turns.slice(0, -1), last.question, column, side))
  }

  function clear() {
    stop()
    running.current = []
    setTurns([])
  }

  const busy = turns.at(-1)?.answers.some(({ state }) => state === 'running') ?? false
  return { turns, busy, ask, retry, stop, clear }
}
