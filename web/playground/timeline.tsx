import type { CallStep, ModelStep, ResultStep, Step } from '../api/types.ts'
import { count, duration } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { readable, WebLink } from '../ui/web-link.tsx'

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

export function Timeline({ steps, running }: { steps: Step[]; running: boolean }) {
  const rows = rowsOf(steps)
  const rounds = rows.filter((row) => row.type === 'model')
  const tokens = rounds.reduce((sum, round) => sum + round.input_tokens + round.output_tokens, 0)
  return (
    <details class="timeline" open>
      <summary>
        <strong>{strings.timeline}</strong>
        <span class="soft">
          {strings.calls(rows.length - rounds.length)} · {strings.tokens(count(tokens))}
        </span>
      </summary>
      <ol>
        {rows.map((row, index) =>
          row.type === 'call' ? (
            <Call key={row.id} call={row} result={row.result} running={running} />
          ) : (
            <li key={index}>
              <div class="step">
                <span>{rows[index + 1]?.type === 'call' ? strings.modelCalls : strings.modelAnswers}</span>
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

function Call({ call, result, running }: { call: CallStep; result: ResultStep | undefined; running: boolean }) {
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
        <span class="chip">{strings.ranBy[call.ran_by]}</span>
        {engine && <span class="chip">{engine}</span>}
        {cached && <span class="chip warm">{strings.cached}</span>}
        {masked.length > 0 && <span class="chip warm">{strings.masked(masked)}</span>}
      </p>
      {error && (
        <p class="bad">
          <code>{error.code}</code> {error.message}
        </p>
      )}
      {sources.length > 0 && (
        <ul class="sources" aria-label={strings.sources}>
          {sources.map(({ number, url, title }, index) => (
            <li key={index}>
              <span class="number">{number || index + 1}</span>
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
