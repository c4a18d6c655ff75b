import { useEffect } from 'preact/hooks'
import type { Api } from '../api/client.ts'
import type { Engine, Model, Status, Usage } from '../api/types.ts'
import { useRequest } from '../api/use-request.ts'
import { Icon } from '../ui/icon.tsx'
import { Busy, Problem } from '../ui/notices.tsx'
import { count, fromNow } from '../words/figures.ts'
import { words } from '../words/words.ts'
import { Table } from './table.tsx'
import { DAYS, UsageSection } from './usage-section.tsx'

export function StatusView({ api }: { api: Api }) {
  // Apart, because the engines' health is still wanted while the store that holds the usage is down.
  const [{ reply: status, failure, busy }, startStatus] = useRequest<Status>()
  const [usage, startUsage] = useRequest<Usage>()
  function load() {
    startStatus((signal) => api.get('/status', signal))
    startUsage((signal) => api.get(`/usage?days=${DAYS}`, signal))
  }
  useEffect(load, [api])
  const problem = failure ?? usage.failure

  return (
    <section class="status" aria-label={words.status}>
      <div class="column">
        <header>
          <h2>{words.status}</h2>
          <span class="soft">
            {status && (status.key.admin ? words.usageOfAll(DAYS) : words.usageOfKey(DAYS, status.key.name))}
          </span>
          <button type="button" class="quiet" onClick={load}>
            <Icon name="refresh" />
            {words.refresh}
          </button>
        </header>
        {problem && <Problem title={words.statusFailed} failure={problem} />}
        {busy && !status && <Busy>{words.working}</Busy>}
        {status && (
          <>
            {!status.store.connected && <p class="bad">{words.storeDown}</p>}
            {usage.reply && <UsageSection usage={usage.reply} status={status} />}
            <div class="pair">
              <Engines engines={status.engines} />
              <Models models={status.models} />
            </div>
            <p class="facts">
              <span>Doornote {status.version}</span>
              <span>{words.store(status.store.kind)}</span>
              <a href="openapi.json">OpenAPI</a>
            </p>
          </>
        )}
      </div>
    </section>
  )
}

const Health = ({ state, last_error: error, resting_until: until }: Engine) => (
  <>
    <span class={`health ${state}`}>{words.states[state]}</span>
    {state !== 'ok' && error && <small>{error}</small>}
    {until && <small>{words.backAt(fromNow(until, 'future'))}</small>}
  </>
)

const Engines = ({ engines }: { engines: Engine[] }) => (
  <section class="card">
    <h3>{words.engines}</h3>
    {engines.length === 0 ? (
      <p class="soft">{words.noEngines}</p>
    ) : (
      <Table
        label={words.engines}
        head={[words.name, words.type, words.health]}
        rows={engines.map((engine) => [engine.name, engine.type, <Health key={engine.name} {...engine} />])}
      />
    )}
  </section>
)

const Models = ({ models }: { models: Model[] }) => (
  <section class="card">
    <h3>{words.models}</h3>
    {models.length === 0 ? (
      <a href="#playground">{words.noModel}</a>
    ) : (
      <Table
        label={words.models}
        head={[words.name, words.provider, words.search, words.contextWindow]}
        rows={models.map(({ name, provider, web_search: search, context_window: context }) => [
          name,
          provider,
          words.searchSettings[search],
          context ? count(context) : '–',
        ])}
      />
    )}
  </section>
)
