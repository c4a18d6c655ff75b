import { useMemo } from 'preact/hooks'
import type { Annotation, Source } from '../api/types.ts'
import { duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Citations, type CitationViews } from '../ui/markdown-inline.tsx'
import { Busy, Problem } from '../ui/notices.tsx'
import { CitationChip, CitationQuote } from './citation.tsx'
import { CopyAsCode } from './copy-as-code.tsx'
import type { Answer } from './run-answer.ts'
import { sourcesOf } from './sources.ts'
import { Timeline } from './timeline.tsx'

function statusMessage({ state, finishReason, text }: Answer): string | undefined {
  if (state === 'stopped') return strings.stopped
  if (state !== 'done') return undefined
  if (finishReason === 'length') return strings.tooLong
  if (finishReason === 'content_filter') return strings.filtered
  return text.trim() ? undefined : strings.noText
}

function citationViews(annotations: readonly Annotation[], sources: Map<string, Source>): CitationViews {
  function propsOf(index: number) {
    const citation = annotations[index]?.url_citation
    const source = citation && sources.get(citation.url)
    return source && { citation, source }
  }
  return {
    chip(index, label) {
      const props = propsOf(index)
      return props ? <CitationChip {...props} label={label} /> : label
    },
    quote(index) {
      const props = propsOf(index)
      return props && <CitationQuote {...props} />
    },
  }
}

interface Props {
  answer: Answer
  side: string | undefined
  needsKey: boolean
  /** Set on the last turn. */
  onRetry: (() => void) | undefined
}

export function AnswerView({ answer, side, needsKey, onRetry }: Props) {
  const { model, placement, text, reasoning, annotations, steps, state, request, failure, milliseconds } = answer
  const running = state === 'running'
  const sources = useMemo(() => sourcesOf([...answer.earlierSteps, ...steps], annotations), [steps, annotations])
  const citations = useMemo(() => citationViews(annotations, sources), [sources])
  const timeline = useMemo(() => steps.length > 0 && <Timeline answer={answer} sources={sources} />, [sources, state])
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
      <Citations.Provider value={citations}>
        {text && <Markdown text={text} annotations={annotations} growing={running} />}
      </Citations.Provider>
      {running && <Busy>{strings.working}</Busy>}
      {note && <p class="soft">{note}</p>}
      {failure && <Problem title={strings.answerFailed} failure={failure} />}
      {!running && (
        <footer>
          {onRetry && (state !== 'done' || !text.trim()) && (
            <button type="button" onClick={onRetry}>
              <Icon name="refresh" />
              {strings.retry}
            </button>
          )}
          {text && <CopyButton text={text} />}
          {request && <CopyAsCode request={request} needsKey={needsKey} />}
        </footer>
      )}
    </article>
  )
}
