import { useState } from 'preact/hooks'
import type { Status, Usage, UsageRow } from '../api/types.ts'
import { count, day, dollars, percent } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { Table } from '../ui/table.tsx'

export const DAYS = 30
const DAY_MS = 86_400_000

function totalOf(rows: readonly UsageRow[]) {
  const sum = (measure: (row: UsageRow) => number) => rows.reduce((total, row) => total + measure(row), 0)
  return {
    searches: sum((row) => row.searches),
    documentSearches: sum((row) => row.document_searches),
    fetches: sum((row) => row.fetches),
    spend: sum((row) => row.spend),
    tokens: sum((row) => row.input_tokens + row.output_tokens),
  }
}

const MEASURES = [strings.searches, strings.documentSearches, strings.fetches, strings.spend, strings.modelTokens]

function cellsOf(rows: readonly UsageRow[]): string[] {
  const { searches, documentSearches, fetches, spend, tokens } = totalOf(rows)
  return [count(searches), count(documentSearches), count(fetches), dollars(spend), count(tokens)]
}

const groupedBy = (field: 'day' | 'key', rows: readonly UsageRow[], show = (name: string) => name) =>
  [...Map.groupBy(rows, (row) => row[field])].map(([name, group]) => [show(name), ...cellsOf(group)])

export function UsageSection({ usage: { today, data }, status }: { usage: Usage; status: Status }) {
  const days = Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(Date.parse(today) - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10)
    return { date, ...totalOf(data.filter((row) => row.day === date)) }
  })
  const { hits, misses } = status.cache
  return (
    <>
      <dl class="tiles">
        {cellsOf(data).map((value, index) => (
          <div class="card" key={index}>
            <dt>{MEASURES[index]}</dt>
            <dd>{value}</dd>
          </div>
        ))}
        <div class="card">
          <dt>{strings.hitRate}</dt>
          <dd>
            {hits + misses > 0 ? percent(hits / (hits + misses)) : '–'}{' '}
            <small>{strings.lookups(count(hits), count(hits + misses))}</small>
          </dd>
        </div>
      </dl>
      <div class="pair">
        <Chart title={strings.searchesByDay} days={days} measure="searches" format={count} />
        <Chart title={strings.spendByDay} days={days} measure="spend" format={dollars} />
      </div>
      {data.length > 0 && (
        <details class="fold">
          <summary>{strings.asTable}</summary>
          <div class="card">
            <Table
              class="numbers"
              label={strings.day}
              head={[strings.day, ...MEASURES]}
              rows={groupedBy('day', data, day)}
            />
          </div>
        </details>
      )}
      {status.key.admin && status.key.required && data.length > 0 && (
        <section class="card">
          <h3>{strings.keys}</h3>
          <Table class="numbers" label={strings.keys} head={[strings.key, ...MEASURES]} rows={groupedBy('key', data)} />
        </section>
      )}
    </>
  )
}

interface ChartProps {
  title: string
  days: { date: string; searches: number; spend: number }[]
  measure: 'searches' | 'spend'
  format(value: number): string
}

function Chart({ title, days, measure, format }: ChartProps) {
  const [pointed, setPointed] = useState(-1)
  const most = Math.max(...days.map((each) => each[measure]))
  const shown = days.at(pointed)
  return (
    <figure class={`card chart ${measure}`}>
      <figcaption>
        <h3>{title}</h3>
        {shown && (
          <span class="soft">
            {day(shown.date, false)}: <strong>{format(shown[measure])}</strong>
          </span>
        )}
      </figcaption>
      <div class="scale">{most > 0 && format(most)}</div>
      <div class="bars" role="img" aria-label={title} onPointerLeave={() => setPointed(-1)}>
        {days.map((each, index) => (
          <div key={each.date} onPointerEnter={() => setPointed(index)}>
            {each[measure] > 0 && <div style={{ height: `${(100 * each[measure]) / most}%` }} />}
          </div>
        ))}
      </div>
      <div class="scale">
        {[days[0], days[DAYS / 2], days.at(-1)].map(
          (each) => each && <span key={each.date}>{day(each.date, false)}</span>,
        )}
      </div>
    </figure>
  )
}
