import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Message } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'
import { type Answer, type ModelChoice, newAnswer, runAnswer } from './run-answer.ts'

export interface Turn {
  question: string
  /** One for each side. */
  answers: Answer[]
}

/** Renders are batched: one for all tokens that arrive in this time. */
const RENDER_INTERVAL_MS = 40

/** Each side continues from its own answers, or from the first side's where it has none. */
function historyOf(turns: readonly Turn[], column: number, { placement }: ModelChoice) {
  const messages: Message[] = []
  let state: string | undefined
  for (const { question, answers } of turns) {
    const answer = answers[column] ?? answers[0]
    if (!answer?.text.trim()) continue
    // The gateway restores its own turns' sources from their text. The browser's loop must send its own again.
    const loop = placement === 'client' ? answer.loop : undefined
    messages.push(
      { role: 'user', content: question },
      ...(loop?.messages ?? [{ role: 'assistant', content: answer.text }]),
    )
    state = loop?.state ?? state
  }
  return { messages, state }
}

export function useChat(api: Api) {
  const [turns, setTurns] = useState<Turn[]>([])
  const running = useRef<AbortController | undefined>(undefined)
  const stop = () => running.current?.abort()
  useEffect(() => stop, [])

  function ask(question: string, choices: readonly ModelChoice[], selection: ToolSelection) {
    const controller = new AbortController()
    running.current = controller
    const answers = choices.map(newAnswer)
    const snapshot = () => [...turns, { question, answers: answers.map((answer) => ({ ...answer })) }]
    let due = false
    function onChange() {
      if (due) return
      due = true
      setTimeout(() => {
        due = false
        if (running.current === controller) setTurns(snapshot())
      }, RENDER_INTERVAL_MS)
    }
    setTurns(snapshot())
    for (const [column, answer] of answers.entries()) {
      const { messages, state } = historyOf(turns, column, answer)
      messages.push({ role: 'user', content: question })
      runAnswer({ api, answer, state, signal: controller.signal, onChange }, messages, selection)
    }
  }

  function clear() {
    stop()
    running.current = undefined
    setTurns([])
  }

  const busy = turns.at(-1)?.answers.some(({ state }) => state === 'running') ?? false
  return { turns, busy, ask, stop, clear }
}
