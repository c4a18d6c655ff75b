import type { CallStep, ModelStep, ResultStep, Source, Step } from '../api/types.ts'
import { count, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'
import type { Answer } from './run-answer.ts'

type Row = ModelStep | (CallStep & { result: ResultStep | undefined })

/** A round is reported when it ends, which is after the calls that it made and before their results. */
function rowsOf(steps: readonly Step[]): Row[] {
  const rows: Row[] = []
  for (const step of steps) {
    if (step.type === 'call') rows.push({ ...step, result: undefined })
    else if (step.type === 'model') {
      rows.splice(rows.findLastIndex((row) => row.type === 'model' || row.result) + 1, 0, step)
    } else {
      const call = rows.findLast((row) => row.type === 'call' && row.id === step.id)
      if (call?.type === 'call') call.result = step
    }
  }
  return rows
}

/** Only a provider's own search gives citations that we did not check. */
const providerSearched = ({ annotations }: Answer) => annotations.some(({ url_citation }) => !url_citation.match)

/** That no tool was called is known only at the end, and never of a provider, which need not tell. */
function summaryOf(answer: Answer, calls: number): string | undefined {
  if (calls > 0) return strings.calls(calls)
  if (providerSearched(answer)) return strings.providerSearched
  if (answer.state !== 'done') return undefined
  return answer.placement === 'provider' ? strings.noSearchReported : strings.calls(0)
}

function roundLabel(answer: Answer, next: Row | undefined, calls: number): string {
  if (next?.type === 'call') return strings.modelCalls
  if (next || answer.state !== 'done' || !answer.text.trim()) return strings.modelRound
  return calls === 0 && providerSearched(answer) ? strings.modelAnswersFromSearch : strings.modelAnswers
}

export function Timeline({ answer, sources }: { answer: Answer; sources: Map<string, Source> }) {
  const rows = rowsOf(answer.steps)
  const rounds = rows.filter((row) => row.type === 'model')
  const calls = rows.length - rounds.length
  const tokens = rounds.reduce((sum, round) => sum + round.input_tokens + round.output_tokens, 0)
  return (
    <details class="timeline" open>
      <summary>
        <strong>{strings.timeline}</strong>
        <span class="soft">
          {[summaryOf(answer, calls), tokens > 0 && strings.tokens(count(tokens))].filter(Boolean).join(' · ')}
        </span>
      </summary>
      <ol>
        {rows.map((row, index) =>
          row.type === 'call' ? (
            <Call key={index} call={row} result={row.result} running={answer.state === 'running'} numbered={sources} />
          ) : (
            <li key={index}>
              <div class="step">
                <span>{roundLabel(answer, rows[index + 1], calls)}</span>
                <Cost
                  tokens={strings.inAndOut(count(row.input_tokens), count(row.output_tokens))}
                  milliseconds={row.milliseconds}
                />
              </div>
            </li>
          ),
        )}
      </ol>
    </details>
  )
}

const Cost = ({ tokens, milliseconds }: { tokens: string | undefined; milliseconds: number | undefined }) => (
  <span class="cost">
    <span>{tokens}</span>
    <span>{milliseconds !== undefined && duration(milliseconds)}</span>
  </span>
)

interface CallProps {
  call: CallStep
  result: ResultStep | undefined
  running: boolean
  numbered: Map<string, Source>
}

function Call({ call, result, running, numbered }: CallProps) {
  const { engine, cached, masked = [], sources = [], error, text, tokens, milliseconds } = result ?? {}
  return (
    <li class={error ? 'call failed' : running && !result ? 'call waiting' : 'call'}>
      <div class="step">
        <span>
          <code class="tool">{call.tool}</code> {Object.values(call.input).join(' · ')}
        </span>
        <Cost tokens={tokens === undefined ? undefined : strings.tokens(count(tokens))} milliseconds={milliseconds} />
      </div>
      <p class="tags">
        <span class="chip">{result ? strings.ranBy[call.ran_by] : running ? strings.working : strings.noResult}</span>
        {engine && <span class="chip">{engine}</span>}
        {cached && <span class="chip warm">{strings.cached}</span>}
        {masked.length > 0 && <span class="chip warm">{strings.masked(masked)}</span>}
      </p>
      {error && (
        <p class="bad">
          <code>{error.code}</code> {strings.causes[error.code]} {error.message}
        </p>
      )}
      {sources.length > 0 && (
        <ul class="sources" aria-label={strings.sources}>
          {sources.map(({ number, url, title }, index) => (
            <li key={index}>
              <span class="number">{number || numbered.get(url)?.number}</span>
              <WebLink url={url}>{title || url}</WebLink>
              <span class="address">{readable(url).replace(/^https?:\/\//, '')}</span>
            </li>
          ))}
        </ul>
      )}
      {text !== undefined && (
        <details class="fold">
          <summary>{strings.modelRead}</summary>
          <pre class="verbatim boxed">{text}</pre>
          <CopyButton text={text} />
        </details>
      )}
      {result && text === undefined && <p class="soft">{strings.readHidden}</p>}
    </li>
  )
}
