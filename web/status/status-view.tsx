import { useEffect } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Engine, Model, Status, Usage } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { count, dollars, fromNow } from '../i18n/format.ts'
import { strings } from '../i18n/strings.ts'
import { Busy, Problem } from '../ui/notices.tsx'
import { Table } from '../ui/table.tsx'
import { ViewHeader } from '../ui/view-header.tsx'
import { DAYS, UsageSection } from './usage-section.tsx'

export function StatusView({ api }: { api: Api }) {
  // Loaded separately, so that engine health still shows while the usage store is down.
  const [{ reply: status, failure, busy }, startStatus] = useRequest<Status>()
  const [usage, startUsage] = useRequest<Usage>()
  function load() {
    startStatus((signal) => api.get('/status', signal))
    startUsage((signal) => api.get(`/usage?days=${DAYS}`, signal))
  }
  useEffect(load, [api])
  const problem = failure ?? usage.failure

  return (
    <section class="status" aria-label={strings.status}>
      <div class="column">
        <ViewHeader title={strings.status} onRefresh={load}>
          {status && (status.key.admin ? strings.usageOfAll(DAYS) : strings.usageOfKey(DAYS, status.key.name))}
        </ViewHeader>
        {problem && <Problem title={strings.statusFailed} failure={problem} />}
        {busy && !status && <Busy>{strings.working}</Busy>}
        {status && (
          <>
            {!status.store.connected && <p class="bad">{strings.storeDown}</p>}
            {usage.reply && <UsageSection usage={usage.reply} status={status} />}
            {usage.reply && status.key.required && <Caps caps={usage.reply.caps} status={status} />}
            <div class="pair">
              <Engines engines={status.engines} />
              <Models models={status.models} />
            </div>
            <p class="facts">
              <span>Doornote {status.version}</span>
              <span>{strings.store(status.store.kind)}</span>
              <a href="openapi.json">OpenAPI</a>
            </p>
          </>
        )}
      </div>
    </section>
  )
}

function Health({ state, last_error: error, last_answered_at: answeredAt, resting_until: until }: Engine) {
  // A refusal of one query starts no cooldown, and leaves the state as it was.
  const shown = error && (state === 'ok' || state === 'untried') ? 'refused' : state
  return (
    <>
      <span class={`health ${shown}`}>{strings.states[shown]}</span>
      {error && <small>{error}</small>}
      {shown !== 'untried' && (
        <small>{answeredAt ? strings.lastAnswered(fromNow(answeredAt, 'past')) : strings.neverAnswered}</small>
      )}
      {until && <small>{strings.nextTry(fromNow(until, 'future'))}</small>}
    </>
  )
}

const Engines = ({ engines }: { engines: Engine[] }) => (
  <section class="card">
    <h3>{strings.engines}</h3>
    {engines.length === 0 ? (
      <p class="soft">{strings.noEngines}</p>
    ) : (
      <Table
        label={strings.engines}
        head={[strings.name, strings.type, strings.health]}
        rows={engines.map((engine) => [engine.name, engine.type, <Health key={engine.name} {...engine} />])}
      />
    )}
  </section>
)

const Models = ({ models }: { models: Model[] }) => (
  <section class="card">
    <h3>{strings.models}</h3>
    {models.length === 0 ? (
      <a href="#playground">{strings.noModel}</a>
    ) : (
      <Table
        label={strings.models}
        head={[strings.name, strings.provider, strings.search, strings.contextWindow]}
        rows={models.map(({ name, provider, web_search: search, context_window: context }) => [
          name,
          provider,
          strings.searchSettings[search],
          context ? count(context) : '–',
        ])}
      />
    )}
  </section>
)

function Caps({ caps, status: { key } }: { caps: Usage['caps']; status: Status }) {
  const rate = key.limits.requests_per_minute
  const rows = caps.map(({ key: name, measure, cap, left }) => {
    const format = measure === 'spend' ? dollars : count
    return [name, strings.capNames[measure], format(cap), format(left)]
  })
  if (rate !== undefined) rows.push([key.name, strings.capNames.requests, count(rate), '–'])
  return (
    <section class="card">
      <h3>{strings.caps}</h3>
      {rows.length === 0 ? (
        <p class="soft">{strings.noCaps}</p>
      ) : (
        <Table
          class="numbers"
          label={strings.caps}
          head={[strings.key, strings.type, strings.cap, strings.leftToday]}
          rows={rows}
        />
      )}
    </section>
  )
}
