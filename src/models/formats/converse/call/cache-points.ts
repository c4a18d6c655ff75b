import { isObject } from '../../../../core/json.ts'
import type { Extras } from '../../../../core/message.ts'
import { cacheControlIn } from '../../cache-control.ts'
import type { Block } from '../wire.ts'
import type { ConverseCapabilities } from './capabilities.ts'

export const MAX_CACHE_POINTS = 4

export function cachePointFor(extras: Extras | undefined, { cachePoints }: ConverseCapabilities): Block[] {
  if (!extras || cachePoints === 'nowhere') return []
  const control = cacheControlIn(extras)
  if (!isObject(control)) return []
  const ttl = cachePoints === 'everywhere' && control.ttl === '1h' ? control.ttl : undefined
  return [{ cachePoint: { type: 'default', ttl } }]
}

/**
 * Removes, in place, redundant cache points and the earliest ones above the limit. A later point covers everything
 * before it. `lists` are in the order of the prompt.
 */
export function limitCachePoints(lists: readonly { cachePoint?: unknown }[][]): void {
  let left = MAX_CACHE_POINTS
  for (const list of lists.toReversed()) {
    for (let at = list.length - 1; at >= 0; at--) {
      if (!list[at]?.cachePoint) continue
      if (at === 0 || list[at - 1]?.cachePoint || left-- <= 0) list.splice(at, 1)
    }
  }
}
