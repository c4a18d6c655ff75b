import { useEffect, useRef, useState } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Message } from '../api/types.ts'
import type { Ticked } from '../explore/checklist.tsx'
import { type Answer, type Lane, newAnswer, runAnswer } from './run-answer.ts'

export interface Turn {
  question: string
  /** One for each lane. */
  answers: Answer[]
}

/** Tokens come faster than anyone reads, so the page is drawn once for all that came in this time. */
const DRAW_MS = 40

/** A lane goes on from its own answers, and from the first lane's where it had none yet. */
function historyOf(turns: readonly Turn[], lane: number): Message[] {
  return turns.flatMap(({ question, answers }): Message[] => {
    const text = (answers[lane] ?? answers[0])?.text
    if (!text?.trim()) return []
    return [
      { role: 'user', content: question },
      { role: 'assistant', content: text },
    ]
  })
}

export function useChat(api: Api) {
  const [turns, setTurns] = useState<Turn[]>([])
  const running = useRef<AbortController | undefined>(undefined)
  const stop = () => running.current?.abort()
  useEffect(() => stop, [])

  function ask(question: string, lanes: readonly Lane[], ticked: Ticked) {
    const controller = new AbortController()
    running.current = controller
    const answers = lanes.map(newAnswer)
    const snapshot = () => [...turns, { question, answers: answers.map((answer) => ({ ...answer })) }]
    let due = false
    function onChange() {
      if (due) return
      due = true
      setTimeout(() => {
        due = false
        if (running.current === controller) setTurns(snapshot())
      }, DRAW_MS)
    }
    setTurns(snapshot())
    for (const [lane, answer] of answers.entries()) {
      const messages: Message[] = [...historyOf(turns, lane), { role: 'user', content: question }]
      runAnswer({ api, answer, signal: controller.signal, onChange }, messages, ticked)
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
