import { useMemo } from 'preact/hooks'
import { duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Busy, Problem } from '../ui/notices.tsx'
import { CopyAsCode } from './copy-as-code.tsx'
import type { Answer } from './run-answer.ts'
import { Timeline } from './timeline.tsx'

function statusMessage({ state, finishReason, text }: Answer): string | undefined {
  if (state === 'stopped') return strings.stopped
  if (state !== 'done') return undefined
  if (finishReason === 'length') return strings.tooLong
  if (finishReason === 'content_filter') return strings.filtered
  return text.trim() ? undefined : strings.noText
}

interface Props {
  answer: Answer
  side: string | undefined
  needsKey: boolean
}

export function AnswerView({ answer, side, needsKey }: Props) {
  const { model, placement, text, reasoning, annotations, steps, request, failure, milliseconds } = answer
  const running = answer.state === 'running'
  const timeline = useMemo(() => steps.length > 0 && <Timeline steps={steps} running={running} />, [steps, running])
  const note = statusMessage(answer)
  return (
    <article class="answer" aria-busy={running}>
      <header>
        {side && <span class="side">{side}</span>}
        <strong>{model}</strong>
        <span class="chip">{strings.placements[placement]}</span>
        {milliseconds !== undefined && <span class="soft">{duration(milliseconds)}</span>}
      </header>
      {timeline}
      {reasoning && (
        <details class="fold">
          <summary>{strings.reasoning}</summary>
          <p class="reasoning">{reasoning}</p>
        </details>
      )}
      {text && <Markdown text={text} annotations={annotations} growing={running} />}
      {running && <Busy>{strings.working}</Busy>}
      {note && <p class="soft">{note}</p>}
      {failure && <Problem title={strings.answerFailed} failure={failure} />}
      {!running && (
        <footer>
          {text && <CopyButton text={text} />}
          {request && <CopyAsCode request={request} needsKey={needsKey} />}
        </footer>
      )}
    </article>
  )
}
