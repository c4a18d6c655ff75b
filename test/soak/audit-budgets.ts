import { ENGINE_PRICES } from './mock-services.ts'

export const FETCH_PRICE = 0.002

const sum = (list, measure) => list.reduce((total, each) => total + measure(each), 0)

/**
 * Compares the gateway's usage rows with what the mock servers served. Whatever reached a model or a client must be
 * charged. An incomplete reply must not be, except for the `abandoned` calls of clients that disconnected. A query that
 * several keys send is charged to one of them, so it counts only in the totals.
 */
export function auditBudgets(rows, served, keys, abandoned, find) {
  const ledgers = {}
  for (const kind of ['searches', 'fetches']) {
    const replies = [...served.values()].filter((entry) => entry.kind === kind)
    const marks = new Set(replies.map(({ mark }) => mark))
    const unsent = abandoned.filter((call) => call.kind === kind && !(call.mark && marks.has(call.mark)))
    for (const key of [...Object.keys(keys), undefined]) {
      const ledger = {
        delivered: replies.filter((entry) => entry.delivered && (!key || entry.key === key)).length,
        charged: sum(rows, (row) => (!key || row.key === key ? row[kind] : 0)),
        sent: replies.filter((entry) => !key || !entry.key || entry.key === key).length,
        abandoned: unsent.filter((call) => !key || !call.mark || call.key === key).length,
      }
      if (ledger.charged < ledger.delivered || ledger.charged > ledger.sent + ledger.abandoned)
        find('a budget that does not add up', `${kind} of ${key ?? 'all keys'}: ${JSON.stringify(ledger)}`)
      ledgers[kind] = ledger
    }
  }
  for (const row of rows) {
    const byEngine = (price) => sum(Object.entries(row.engines), ([name, { searches }]) => searches * price(name))
    const spend = byEngine((name) => ENGINE_PRICES[name]) + row.fetches * FETCH_PRICE
    if (Math.abs(spend - row.spend) > 1e-7 || byEngine(() => 1) !== row.searches)
      find('a budget that does not add up', JSON.stringify(row))
    if (['searches', 'fetches', 'spend'].some((measure) => row[measure] > keys[row.key][`${measure}_per_day`]))
      find('a cap that was passed', JSON.stringify(row))
  }
  return ledgers
}
