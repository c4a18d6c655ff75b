import { LRUCache } from 'lru-cache'
import { ClientHistory } from '../../tools/guard/client-history.ts'

/** Over HTTP there are no sessions, so the URLs and public text that a key has read are kept until it is idle this long. */
const KEY_HISTORY_MS = 60 * 60 * 1000
const MAX_REMEMBERED_KEYS = 1000

/** Gives the history of the key with that name. */
export type KeyHistories = (key: string) => ClientHistory

export function createKeyHistories(): KeyHistories {
  const histories = new LRUCache<string, ClientHistory>({
    max: MAX_REMEMBERED_KEYS,
    ttl: KEY_HISTORY_MS,
    updateAgeOnGet: true,
    memoMethod: () => new ClientHistory(),
  })
  return (key) => histories.memo(key)
}
